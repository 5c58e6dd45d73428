package keptdrift

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

func change(t *testing.T, action plan.Action, address, before, after string) *plan.Change {
	t.Helper()
	object := func(attributes string) *plan.Object {
		expr, problems := hclsyntax.ParseExpression([]byte("{"+attributes+"}"), "", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatal(problems)
		}
		v, _ := expr.Value(nil)
		return plan.NewObject(v)
	}
	instance, err := addr.ParseInstance(address)
	if err != nil {
		t.Fatal(err)
	}
	return &plan.Change{Addr: instance, Action: action, Before: object(before), After: object(after)}
}

func rule(port int, cidrs string) string {
	return fmt.Sprintf(`{from_port = %d, to_port = %[1]d, protocol = "tcp", cidr_blocks = [%s], description = "", self = false}`, port, cidrs)
}

func TestFind(t *testing.T) {
	const world, office = `"0.0.0.0/0"`, `"10.0.0.0/8"`
	children := map[string]string{
		"aws_security_group_rule.https":           `security_group_id = "it", from_port = 443, to_port = 443, protocol = "tcp", cidr_blocks = ["0.0.0.0/0"]`,
		"aws_vpc_security_group_ingress_rule.ssh": `security_group_id = "it", from_port = 22, to_port = 22, ip_protocol = "tcp", cidr_ipv4 = "10.0.0.0/8"`,
		"aws_sqs_queue_policy.p":                  `queue_url = "it", policy = "{\"a\": 1}"`,
		"other_member.m":                          `group = "it", user = "ann"`,
	}
	const group = "aws_security_group"
	for name, test := range map[string]struct{ typeName, body, stored, live, planned, want string }{
		"rules of its children": {typeName: group, stored: `ingress = []`, live: `ingress = [` + rule(443, world) + `,` + rule(22, office) + `]`},
		"a rule added": {
			typeName: group, stored: `ingress = []`, live: `ingress = [` + rule(443, world) + `,` + rule(3389, world) + `]`, want: `ingress null > 3389`,
		},
		"a range added to a child's port": {
			typeName: group, stored: `ingress = [` + rule(22, office) + `]`, live: `ingress = [` + rule(22, office+","+world) + `]`, want: `0.0.0.0/0`,
		},
		"a rule that the plan takes away": {typeName: group, stored: `ingress = []`, live: `ingress = [` + rule(3389, world) + `]`, planned: `ingress = []`},
		"a child that was deleted":        {typeName: group, stored: `ingress = [` + rule(80, world) + `]`, live: `ingress = []`},
		"a rule lost, and ignored": {
			typeName: group, body: "ingress = []\nlifecycle { ignore_changes = [ingress] }", stored: `ingress = [` + rule(80, world) + `]`, live: `ingress = []`, want: "ignored",
		},
		"computed":             {typeName: "aws_iam_policy", stored: `attachment_count = 1`, live: `attachment_count = 2`},
		"null against nothing": {typeName: group, stored: `tags = null`, live: `tags = {}`},
		"filled in":            {typeName: "aws_instance", stored: `key_name = ""`, live: `key_name = "k"`},
		"a child's document":   {typeName: "aws_sqs_queue", stored: `policy = "{\"a\":0}"`, live: `policy = "{\"a\":1}"`},
		"reverted":             {typeName: "aws_instance", stored: `instance_type = "a"`, live: `instance_type = "b"`, planned: `instance_type = "a"`},
		"adopted":              {typeName: "aws_instance", body: `instance_type = "b"`, stored: `instance_type = "a"`, live: `instance_type = "b"`},
		"left to the API":      {typeName: "aws_instance", stored: `instance_type = "a"`, live: `instance_type = "b"`, want: `instance_type "a" > "b"`},
		"in a block": {
			typeName: "aws_instance", stored: `root_block_device = [{volume_size = 8, volume_id = "a"}]`, live: `root_block_device = [{volume_size = 80, volume_id = "b"}]`,
			want: "root_block_device[0].volume_size 8 > 80",
		},
		"one tag of two stays": {
			typeName: group, body: `lifecycle { ignore_changes = [tags["a"]] }`,
			stored: `tags = null, tags_all = {}`, live: `tags = {a = "1", b = "2"}, tags_all = {a = "1", b = "2"}`, planned: `tags = {a = "1"}, tags_all = {a = "1"}`,
			want: `tags.a null > "1" ignored`,
		},
		"no schema, not set": {typeName: "other_group", stored: `etag = "a"`, live: `etag = "b"`},
		"no schema, ignored": {typeName: "other_group", body: "size = 1\nlifecycle { ignore_changes = [size] }", stored: `size = 1`, live: `size = 5`, want: "size 1 > 5 ignored"},
		"no schema, members": {typeName: "other_group", stored: `users = ["old"]`, live: `users = ["old", "ann", "eve"]`, want: `users null > "eve"`},
	} {
		t.Run(name, func(t *testing.T) {
			address, id := test.typeName+".it", `id = "it", `
			p := &plan.Plan{Form: plan.Saved, Drift: []*plan.Change{change(t, plan.Update, address, id+test.stored, id+test.live)}}
			if p.Changes = []*plan.Change{change(t, plan.NoOp, address, id+test.live, id+test.live)}; test.planned != "" {
				p.Changes[0] = change(t, plan.Update, address, id+test.live, id+test.planned)
			}
			for child, attributes := range children {
				p.Changes = append(p.Changes, change(t, plan.NoOp, child, attributes, attributes))
			}
			got := strings.Join(partsOf(t, p, fmt.Sprintf("resource %q \"it\" {\n%s\n}\n", test.typeName, test.body)), "\n")
			for piece := range strings.SplitSeq(test.want, " > ") {
				if !strings.Contains(got, piece) || (got == "") != (test.want == "") || strings.Contains(got, "\n") {
					t.Errorf("got %q, want one part with %q", got, test.want)
				}
			}
			if p.Changes[0].Action = plan.Replace; len(partsOf(t, p, "")) > 0 {
				t.Error("drift outlasts a replacement")
			}
		})
	}
}

func partsOf(t *testing.T, p *plan.Plan, source string) (lines []string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range Find(Input{Plan: p, Index: index.New(p, facts.Builtin()), Facts: facts.Builtin(), Config: cfg}) {
		for _, part := range object.Parts {
			line := fmt.Sprint(part.Path, " ", value.Render(Filled(part.Stored)), " > ", value.Render(Filled(part.Live)))
			if part.Ignored {
				line += " ignored"
			}
			lines = append(lines, line)
		}
	}
	return lines
}
