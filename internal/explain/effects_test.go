package explain

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

const recordedRuns = "../../testdata/runs/"

// reportOfText explains an input against the configuration in dir, or against none.
func reportOfText(t *testing.T, input, dir string) *report.Report {
	t.Helper()
	plans, err := read.Plans(strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	in := Input{Plan: plans[0], Facts: facts.Builtin()}
	if dir != "" {
		if in.Config, err = config.Load(dir, config.Options{Snapshot: in.Plan.Snapshot}); err != nil {
			t.Fatal(err)
		}
	}
	return Run(in).Report()
}

func reportOfRun(t *testing.T, run, form string) *report.Report {
	t.Helper()
	input, err := os.ReadFile(filepath.Join(recordedRuns, run, "terraform-1.15.5", form))
	if err != nil {
		t.Fatal(err)
	}
	return reportOfText(t, string(input), recordedRuns+run)
}

// outputCauses prints each output with the kinds and lines of its causes.
func outputCauses(r *report.Report) (lines []string) {
	for _, output := range r.Outputs {
		line := output.Address + " " + output.Action
		for _, c := range r.Causes {
			if !strings.Contains(" "+strings.Join(output.Causes, " ")+" ", " "+c.ID+" ") {
				continue
			}
			if line += " " + c.Kind; c.Location != nil {
				line += fmt.Sprint(":", c.Location.Line)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestOutputsAreExplainedLikeArguments(t *testing.T) {
	for run, want := range map[string][]string{
		"outputs": {"output.token update edit:6", "output.url update edit:2"},
		"effects": {"output.gone delete edit", "output.port create edit:36", "output.release update edit:2"},
	} {
		for _, form := range []string{"plan.tfplan", "plan.json", "plan.txt"} {
			if diff := cmp.Diff(want, outputCauses(reportOfRun(t, run, form))); diff != "" {
				t.Errorf("%s/%s: %s", run, form, diff)
			}
		}
	}
}

func TestEveryFormatShowsWhatAPlanDoesBesidesChanges(t *testing.T) {
	const unread = `{"resource_changes":[],"reboots":[1]}`
	const drift = `{"resource_changes":[],"resource_drift":[{"address":"aws_security_group.web","change":{"actions":["update"],
		"before":{"id":"sg-1","ingress":[]},"after":{"id":"sg-1","ingress":[{"from_port":3389}]}}}]}`
	for name, test := range map[string]struct {
		report *report.Report
		want   []string
	}{
		"outputs":  {reportOfRun(t, "outputs", "plan.tfplan"), []string{"output.url", "example.org"}},
		"imports":  {reportOfRun(t, "effects", "plan.txt"), []string{"random_integer.same", "destroys the imported object"}},
		"actions":  {reportOfRun(t, "actions", "plan.jsonl"), []string{"action.local_command.drain", "runs before"}},
		"invoked":  {reportOfRun(t, "invoke", "plan.json"), []string{"action.local_command.restart"}},
		"targeted": {reportOfRun(t, "targeted", "plan.json"), []string{"-target"}},
		"failed":   {reportOfRun(t, "precondition", "plan.txt"), []string{"A cluster needs a spare replica", "The value is given here"}},
		"cycle":    {reportOfRun(t, "cycle", "plan.txt"), []string{"refers to"}},
		"unread":   {reportOfText(t, unread, ""), []string{"reboots"}},
		"drift":    {reportOfText(t, drift, ""), []string{"aws_security_group.web", "ingress"}},
	} {
		for _, format := range report.Formats() {
			var out bytes.Buffer
			if err := report.Write(&out, test.report, report.Options{Format: report.Format(format)}); err != nil {
				t.Fatal(err)
			}
			text := strings.Join(strings.Fields(strings.ReplaceAll(out.String(), `\`, "")), " ")
			for _, want := range test.want {
				if !strings.Contains(text, want) {
					t.Errorf("%s: %s lacks %q", name, format, want)
				}
			}
			if strings.Contains(text, "-secret") || name != "drift" && strings.Contains(text, "No changes.") {
				t.Errorf("%s: %s shows a secret or says that nothing changes", name, format)
			}
		}
	}
}

func TestOnlyAWholePlanIsCalledAPlanToDestroy(t *testing.T) {
	const (
		refresh = "a.b: Refreshing state... [id=b]\n"
		change  = "  # a.b will be destroyed\n  - resource \"a\" \"b\" {\n      - id = \"b\" -> null\n    }\n"
		summary = "Plan: 0 to add, 0 to change, 1 to destroy.\n"
	)
	for input, want := range map[string]bool{
		refresh + change + summary: true,
		change:                     false,
		"a.c: Refreshing state... [id=c]\n" + refresh + change + summary:                       false,
		`{"resource_changes":[{"address":"a.b","change":{"actions":["delete"],"before":{}}}]}`: false,
	} {
		if got := reportOfText(t, input, "").Causes[0].Summary; strings.Contains(got, "plan to destroy") != want {
			t.Errorf("%s\ngives %q", input, got)
		}
	}
}

func TestAdviceOnAHazardFitsTheCause(t *testing.T) {
	const replaced = `  # aws_dynamodb_table.t must be replaced
-/+ resource "aws_dynamodb_table" "t" {
      %s # forces replacement
    }
`
	for _, test := range []struct{ argument, line, want string }{
		{"", `- range_key = "day" -> null`, `To keep aws_dynamodb_table.t, write the stored value: range_key = "day"`},
		{"range_key = uuid()", `~ range_key = "day" -> (known after apply)`, "Mend the avoidable cause (unstable"},
		{`range_key = "hour"`, `~ range_key = "day" -> "hour"`, "Remove what causes the replacement"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte("resource \"aws_dynamodb_table\" \"t\" {\n"+test.argument+"\n}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := reportOfText(t, fmt.Sprintf(replaced, test.line), dir).Hazards[0].Advice; !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q", test.line, got)
		}
	}
}

func TestAnOutputOrAnActionCanBeAskedAbout(t *testing.T) {
	r := &report.Report{Outputs: []report.Change{{Address: "output.url"}}, Actions: []report.Invocation{{Address: "action.a.b[0]"}}}
	a := Run(Input{Plan: &plan.Plan{}, Facts: facts.Builtin()})
	if got, err := a.Focus(r, []string{"output.url", "action.a.b"}); err != nil || strings.Join(got, " ") != "output.url action.a.b" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnEmptyForEachIsNoSignOfATarget(t *testing.T) {
	const input = `{"format_version": "1.2", "terraform_version": "1.9.1", "errored": false, "planned_values": {},
		"configuration": {"root_module": {"resources": [{"mode": "managed", "type": "a_b", "name": "c"}]}}}`
	for body, whole := range map[string]bool{`for_each = toset([])`: true, `for_each = toset(["a"])`: false, ``: false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`resource "a_b" "c" { `+body+` }`), 0o600); err != nil {
			t.Fatal(err)
		}
		if r := reportOfText(t, input, dir); r.SeenWhole() != whole {
			t.Errorf("%q: the report leaves unseen %v", body, r.Unseen)
		}
	}
}

func TestARefreshOnlyPlanSaysThatItLeavesEditsOut(t *testing.T) {
	r := reportOfText(t, "No changes. Your infrastructure still matches the configuration.\n", "")
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "only refreshes") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}
