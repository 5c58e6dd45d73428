package explain

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/trace"
)

var edited = addr.Instance{Resource: addr.Resource{Type: "acme_thing", Name: "this"}}

func configWith(t *testing.T, body string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	source := "locals {\n  name = \"shop\"\n}\n\nresource \"acme_thing\" \"this\" {\n" + body + "\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// editOf gives the input for an update of one resource, from one body to another.
func editOf(t *testing.T, before, after string, sensitive ...addr.Path) (in Input, old *config.Config) {
	t.Helper()
	old, now := configWith(t, before), configWith(t, after)
	object := func(cfg *config.Config) *plan.Object {
		return plan.NewObject(trace.New(cfg, &plan.Plan{}).Planned().Body(edited).Value(), sensitive...)
	}
	change := &plan.Change{Addr: edited, Action: plan.Update, Before: object(old), After: object(now)}
	state := plan.State{edited: change.Before}
	p := &plan.Plan{Form: plan.Saved, Changes: []*plan.Change{change}, Prior: state, Previous: state, Variables: map[string]cty.Value{}}
	return Input{Plan: p, Config: now, Facts: facts.Builtin()}, old
}

func written(t *testing.T, r *report.Report, format report.Format) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, r, report.Options{Format: format, Full: true}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSummariesAreTrueAndWhole(t *testing.T) {
	for _, test := range []struct{ before, after, unconfirmed, confirmed string }{
		{`size = 2`, `size = 3`, "size: the object has 2; this line gives 3", "size changes from 2 to 3"},
		{
			`description = "${local.name}"`, `description = "${local.name} (managed)"`,
			`description has the text " (managed)", which the object lacks`, `description gains the text " (managed)"`,
		},
		{`offset = length(local.name) + 1`, `offset = length(local.name) + 10`, "Within offset, the state implies 1; this line gives 10", "Within offset, 1 becomes 10"},
		{`labels = { a = 1 }`, `labels = { a = 1, b = 2, c = 3 }`, "labels.b and labels.c are set here, and not in the state", "labels.b and labels.c are new"},
		{`model = { a = 1, b = 2, c = 3 }`, `model = { a = 1 }`, "model.b and model.c are in the state, and not set here", "model.b and model.c are no longer set"},
		{`model = jsonencode({ a = 1, b = 2, c = 3 })`, `model = jsonencode({ a = 1 })`, "model lacks b and c, which the state has", "model no longer has b and c"},
		{`zones = ["a"]`, `zones = ["a", "b", "c"]`, `zones has "b" and "c", which the state lacks`, `zones gains "b" and "c"`},
		{
			`task = jsonencode({ log = "info" })`, `task = jsonencode({ log = "debug" })`,
			`task.log: the state implies "info"; this line gives "debug"`, `task.log changes from "info" to "debug"`,
		},
	} {
		in, old := editOf(t, test.before, test.after)
		if causes := Run(in).Report().Causes; len(causes) != 1 || causes[0].Summary != test.unconfirmed {
			t.Errorf("%s with no history: got %+v, want %s", test.after, causes, test.unconfirmed)
		}
		if test.confirmed == "" {
			test.confirmed = test.unconfirmed
		}
		in.Base = cause.BaseOf("main", old, in.Config)
		if causes := Run(in).Report().Causes; len(causes) != 1 || causes[0].Summary != test.confirmed {
			t.Errorf("%s: got %+v, want %s", test.after, causes, test.confirmed)
		}
	}
}

func partsOf(r *report.Report) (parts []string) {
	for _, d := range r.Changes[0].Differences {
		for _, p := range d.Parts {
			parts = append(parts, p.Path+": "+p.Before+">"+p.After+strings.Join(p.Diff, "|"))
		}
	}
	return parts
}

func TestParts(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, test := range []struct {
		before, after string
		want          []string
	}{
		{`size = 1`, `size = 2`, nil},
		{
			`tag = [{ key = "A", value = "1" }, { key = "B", value = "2", note = "" }]`, `tag = [{ key = "A", value = "1" }]`,
			[]string{`tag[key = "B"]: { key = "B", value = "2" }>`},
		},
		{
			`rule = []`, `rule = [{ name = "ssh", description = "` + long[:90] + `", source = "10.0.0.0/8" }]`,
			[]string{`rule[name = "ssh"].description: >"` + long[:90] + `"`, `rule[name = "ssh"].source: >"10.0.0.0/8"`},
		},
		{`zones = ["a", "b", "c", "d", "e"]`, `zones = ["a", "b", "d", "e"]`, []string{`zones[]: "c">`}},
		{
			`policy = jsonencode({ Statement = [{ Sid = "Read", Action = ["a:b"] }] })`, `policy = jsonencode({ Statement = [{ Sid = "Read", Action = ["a:c"] }] })`,
			[]string{`policy.Statement[Sid = "Read"].Action: ["a:b"]>["a:c"]`},
		},
		{`script = "1\n2\n3\n4\n5\n6\n7\n"`, `script = "one\n2\n3\n4\n5\n6\nseven\n"`, []string{"script: >- 1|+ one|  2|  …|  6|- 7|+ seven"}},
		{`script = base64encode("#!/bin/sh\nls\n")`, `script = base64encode("#!/bin/sh\nls -l\n")`, []string{"script: >  #!/bin/sh|- ls|+ ls -l"}},
		{`url = "` + long + `1"`, `url = "` + long + `2"`, []string{`url: "…` + long[:24] + `1">"…` + long[:24] + `2"`}},
	} {
		in, _ := editOf(t, test.before, test.after)
		if got := partsOf(Run(in).Report()); !slices.Equal(got, test.want) {
			t.Errorf("%s:\n got %q\nwant %q", test.after, got, test.want)
		}
	}
}

// A value is often secret in the state alone, where no line of the configuration shows that it is.
func TestPartsShowNoSecret(t *testing.T) {
	pad := strings.Repeat("a long line to push the rest out of sight ", 4)
	for _, test := range []struct {
		value     string
		sensitive []addr.Path
	}{
		{value: `jsonencode([{ name = "app", environment = [{ name = "DB_PASSWORD", value = "SECRET" }, { name = "LOG", value = "info" }] }])`},
		{value: `[{ name = "API_TOKEN", value = "SECRET" }]`},
		{value: `jsonencode({ db = { password = "SECRET" } })`},
		{value: strconv.Quote("#!/bin/sh\nexport API_TOKEN=SECRET\nrun\n")},
		{value: `base64encode("#!/bin/sh\nlogin --password SECRET\n")`},
		{value: strconv.Quote("env:\n- name: DB_PASSWORD\n  value: SECRET\n")},
		{value: strconv.Quote("pull\nconnect postgres://app:SECRET@db\n")},
		{value: strconv.Quote("cat <<E\n-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----\n")},
		{value: strconv.Quote(pad + "token=SECRET")},
		{strconv.Quote("one\nSECRET\n"), []addr.Path{addr.Attr("input")}},
		{`[{ a = 1, b = "x" }, { a = 2, b = "SECRET" }]`, []addr.Path{addr.Attr("input").With(addr.IndexKey(1))}},
	} {
		for _, after := range []string{strings.ReplaceAll(test.value, "SECRET", "other"), `"gone"`, "null"} {
			in, _ := editOf(t, "input = "+strings.ReplaceAll(test.value, "SECRET", "hunter2"), "input = "+after, test.sensitive...)
			r := Run(in).Report()
			r.Causes[0].Summary = "" // It quotes the literals of the configuration, which is tested with the causes.
			if out := written(t, r, report.FormatJSON); strings.Contains(out, "hunter2") {
				t.Errorf("from %s to %s shows the secret:\n%s", test.value, after, out)
			}
		}
	}
}

func TestARiskNamesOnlyTheCauseThatBringsIt(t *testing.T) {
	in, _ := editOf(t, "size = 1\nencrypted = true", "size = 2\nencrypted = false")
	r := Run(in).Report()
	at := slices.IndexFunc(r.Causes, func(c report.Cause) bool { return strings.HasPrefix(c.Summary, "encrypted") })
	if risks := r.Changes[0].Risks; len(risks) != 1 || risks[0].Kind != "encryption" || !slices.Equal(risks[0].Causes, []string{r.Causes[at].ID}) {
		t.Errorf("got %+v of the causes %+v", risks, r.Causes)
	}
}

func TestAnAbandonedObjectIsNotDestroyed(t *testing.T) {
	for skips, want := range map[bool]string{true: "The plan stops managing", false: "The plan destroys"} {
		group := addr.Instance{Resource: addr.Resource{Type: "aws_cloudwatch_log_group", Name: "app"}}
		old := plan.NewObject(cty.ObjectVal(map[string]cty.Value{"skip_destroy": cty.BoolVal(skips)}))
		p := &plan.Plan{Form: plan.Saved, Changes: []*plan.Change{{Addr: group, Action: plan.Delete, Before: old}}}
		if got := Run(Input{Plan: p, Facts: facts.Builtin()}).Report().Headline(); !strings.HasPrefix(got, want) {
			t.Errorf("with skip_destroy = %t: %s", skips, got)
		}
	}
}

func TestALiteralBesideASecretNameIsInNoOutput(t *testing.T) {
	for _, shape := range []string{
		`[{ name = "API_TOKEN", value = "SECRET" }]`,
		`[{ value = "SECRET", name = "API_TOKEN" }]`,
		"[{\nname = \"API_TOKEN\"\nvalue = \"SECRET\"\n}]",
		`[{ "name" : "API_TOKEN", "value" : "x-${local.name}-SECRET" }]`,
		`[{ key = "db.password", value = "SECRET" }]`,
		`jsonencode([{ Name = "API_TOKEN", Value = "SECRET" }])`,
		`[{ parameter_key = "DbPassword", parameter_value = "SECRET" }]`,
		`[{ name = "API_TOKEN", values = ["SECRET"] }]`,
		`[{ header_name = "X-Api-Key", header_value = "SECRET" }]`,
		`["--password", "SECRET-long-enough"]`,
		`["API_TOKEN=SECRET"]`,
		strconv.Quote(`[{"name": "API_TOKEN", "value": "SECRET"}]`),
		"<<E\n[{\n  \"name\": \"API_TOKEN\",\n  \"value\": \"SECRET\"\n}]\nE",
		"<<E\nenv:\n- name: API_TOKEN\n  value: SECRET\nE",
	} {
		with := func(text string) string { return "input = " + strings.ReplaceAll(shape, "SECRET", text) }
		for _, step := range [][2]string{{with("zq1"), with("zq2")}, {"input = []", with("zq2")}, {with("zq1"), "input = []"}} {
			for _, confirmed := range []bool{false, true} {
				in, old := editOf(t, step[0], step[1])
				if confirmed {
					in.Base = cause.BaseOf("main", old, in.Config)
				}
				if out := written(t, Run(in).Report(), report.FormatJSON); strings.Contains(out, "zq") {
					at := strings.Index(out, "zq")
					t.Errorf("%q to %q (%t) shows the secret in %s", step[0], step[1], confirmed, out[max(at-70, 0):at+3])
				}
			}
		}
	}
}
