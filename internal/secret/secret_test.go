package secret

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/value"
)

var canary = regexp.MustCompile(`(?i:canary)|Y2FuYXJ5|NhbmFye|jYW5hcn|\bcn[12]\b`)

func load(t *testing.T, dir string) *config.Config {
	t.Helper()
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// Every line and every value is asked for, and not just those that a report happens to show.
func TestNoLineOrValueHoldsACanary(t *testing.T) {
	for _, name := range []string{"by-name", "by-mark"} {
		c, err := casefile.Load("../../testdata/secrets/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, form := range []string{casefile.SavedPlan, casefile.PlanJSON, casefile.PlanText} {
			plans, err := read.File(c.Path(form))
			if err != nil {
				t.Fatal(err)
			}
			m := New(load(t, c.Unpack(t)), plans[0], facts.Builtin())
			var shown []string
			for file, text := range c.Files(casefile.After) {
				for i, line := range strings.Split(text, "\n") {
					shown = append(shown, m.MaskLine(file, i+1, line))
				}
			}
			for _, change := range plans[0].Changes {
				for _, side := range []*plan.Object{change.Before, change.After} {
					for key, member := range value.Members(side.Value()) {
						shown = append(shown, change.Addr.String()+key.String()+m.Show(change, addr.Path{key}, member))
					}
				}
			}
			for _, text := range shown {
				if canary.MatchString(text) {
					t.Errorf("%s/%s shows %s", name, form, text)
				}
			}
			if !slices.ContainsFunc(shown, func(text string) bool { return strings.Contains(text, "large-and-shown") }) {
				t.Errorf("%s/%s hides what is no secret", name, form)
			}
		}
	}
}

func TestNames(t *testing.T) {
	for name := range strings.FieldsSeq("secret_key aws_secret_access_key secret_key_base DB_PASS adminPassword X-Api-Key password_wo private_key_pem github_token client_secret psk") {
		if !isSecretName(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for name := range strings.FieldsSeq("key public_key kms_key_id hash_key secret_id secret_name password_length http_tokens creation_token bypass") {
		if isSecretVariable(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

// Each line stands before its masked form, where that differs.
func TestLines(t *testing.T) {
	lines := [][2]string{
		{`variable "env" { default = "production" }`},
		{`provider "a" { token = local.given }`},
		{`locals { given = "canary" }`, `locals { given = (sensitive)`},
		{`locals { password = var.env == "production" ? "one" : "two" }`, `locals { password = var.env == "production" ? (sensitive)`},
		{`locals { api_key = file("key.txt") }`},
		{`locals { secret = lookup(var.all, "name", "fallback") }`, `locals { secret = lookup(var.all, "name", (sensitive)`},
		{`locals { require_password = true }`},
		{`locals { arn = "arn:aws:secretsmanager:eu-west-1:1:secret:db-AbC" }`},
		{`locals { url = "https://${var.user}:${var.pass}@example.com" }`},
		{`module "m" { source = "git::https://bot:canary-2@example.com/m" }`, `module "m" { source = "git::https://bot:(sensitive)@example.com/m" }`},
		{`resource "aws_efs_file_system" "it" { creation_token = var.env }`},
	}
	source := "-- key.txt --\nkey\n-- all.tf --\nvariable \"all\" { default = {} }\n-- main.tf --\n"
	for _, line := range lines {
		source += line[0] + "\n"
	}
	m := New(load(t, casefile.Parse("", source).Unpack(t)), nil, facts.Builtin())
	for i, line := range lines {
		if got := m.Line("main.tf", i+1); got != line[1] && (got != line[0] || line[1] != "") {
			t.Errorf("%s gives\n%s", line[0], got)
		}
	}
}

func TestASensitiveArgumentDoesNotMakeItsInputsSecret(t *testing.T) {
	m := New(load(t, casefile.Parse("", `-- main.tf --
		variable "env" { default = "dev" }
		resource "aws_ssm_parameter" "it" { value = var.env }
		resource "aws_sqs_queue" "it" { name = "${var.env}-jobs" }`).Unpack(t)), nil, facts.Builtin())
	for typeName, argument := range map[string]string{"aws_ssm_parameter": "value", "aws_sqs_queue": "name"} {
		change := &plan.Change{Addr: addr.Resource{Type: typeName, Name: "it"}.Instance(addr.Key{})}
		if got := m.Hides(change, addr.Attr(argument)); got != (argument == "value") {
			t.Errorf("the %s is hidden: %v", argument, got)
		}
	}
}

func TestWhatWasSecretEarlierStaysSo(t *testing.T) {
	c := casefile.Parse("", "-- main.tf --\nvariable \"v\" {\n sensitive = true #| a\n default = \"canary-old\" #| b\n}\n")
	old := t.TempDir()
	c.Write(t, casefile.Before, old)
	m := New(load(t, c.Unpack(t)), nil, facts.Builtin())
	if got := m.Earlier(load(t, old), nil).Line("main.tf", 2) + m.Redact(" was canary-old"); got != "default = (sensitive) was (sensitive)" {
		t.Error(got)
	}
}

func TestTheKeysOfASensitiveMapAreHidden(t *testing.T) {
	before, _ := value.FromJSON(`{"data": {"kept": "1"}, "tags": {"a": "1"}}`)
	after, _ := value.FromJSON(`{"data": {"kept": "1", "stripe": "2", "new_key": "3"}, "tags": {"a": "2"}}`)
	change := &plan.Change{Action: plan.Update, Before: plan.NewObject(before, addr.Attr("data")), After: plan.NewObject(after, addr.Attr("data"))}
	m := New(nil, &plan.Plan{Changes: []*plan.Change{change}}, facts.Builtin())
	got := m.ShownPath(change, addr.Attr("data", "kept")).String() + " " + m.ShownPath(change, addr.Attr("tags", "a")).String() +
		m.Redact(` v.stripe v["stripe"] new_key new_keys a stripe`)
	if want := "data tags.a v.(sensitive) v[(sensitive)] (sensitive) new_keys a stripe"; got != want || !m.HidesKey("stripe") {
		t.Error(got)
	}
}

func knowing(secrets ...string) *Masker {
	m := New(nil, nil, nil)
	for _, text := range secrets {
		m.texts.add(text)
	}
	return m
}

func TestGateMasksEveryFieldButThoseThatIdentify(t *testing.T) {
	type part struct{ Later []string }
	document := struct {
		Kind, Summary string
		Part          *part
		ByName        map[string]part
	}{"drift", `"a\"b\nc" drift`, &part{[]string{"YSJiCmM="}}, map[string]part{"k": {[]string{"drift"}}}}
	gate := NewGate()
	gate.Learn(knowing("drift", "a\"b\nc", "sensitive"))
	for range 2 {
		gate.Writer(io.Discard).Document(&document)
	}
	got := []string{document.Kind, document.Summary, document.Part.Later[0], document.ByName["k"].Later[0]}
	if !slices.Equal(got, []string{"drift", `"(sensitive)" (sensitive)`, Mask, Mask}) {
		t.Errorf("got %q", got)
	}
}

func TestRelayHoldsValuesBackUntilSecretsAreKnown(t *testing.T) {
	var out strings.Builder
	stream := NewGate().Writer(&out)
	relay := stream.Relay()
	for _, text := range []string{"Enter a value: ", "Refreshing\nTerraform will perform the following actions:\n x = \"can", "ary\"\n"} {
		_, _ = io.WriteString(relay, text)
	}
	if out.String() != "Enter a value: Refreshing\n" {
		t.Errorf("at once it prints %q", out.String())
	}
	stream.Learn(knowing("canary"))
	if _, _ = io.WriteString(stream, "then canary"); !strings.HasSuffix(out.String(), " x = \"(sensitive)\"\nthen (sensitive)") {
		t.Errorf("in the end it prints %q", out.String())
	}
}

func TestScriptHidesWhatFollowsTheNameOfASecret(t *testing.T) {
	got := Script([]string{"login --password hunter2", "token:", "  abc", "run", "-----BEGIN PRIVATE KEY-----", "abc", "-----END", "done"})
	if want := []string{"login --password " + Mask, "token " + Mask, "  " + Mask, "run", Mask, Mask, Mask, "done"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
