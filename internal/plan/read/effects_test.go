package read

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/plan"
)

// eachForm runs a test on every recorded form of a run.
func eachForm(t *testing.T, run string, test func(t *testing.T, p *plan.Plan)) {
	t.Helper()
	const runs = "../../../testdata/runs/"
	files, _ := filepath.Glob(runs + run + "/*/plan.*")
	if len(files) == 0 {
		t.Fatal("no recordings of", run)
	}
	for _, file := range files {
		t.Run(strings.TrimPrefix(filepath.ToSlash(file), runs), func(t *testing.T) { test(t, mustRead(t, content(t, file))) })
	}
}

// gaps prints the reasons why a plan is not seen whole.
func gaps(p *plan.Plan) string {
	var reasons []string
	for i, holds := range []bool{p.Errored, p.Incomplete && !p.Errored, p.Targeted, p.Deferred} {
		if holds {
			reasons = append(reasons, []string{"errored", "fragment", "targeted", "deferred"}[i])
		}
	}
	return strings.Join(append(reasons, p.Unread...), "; ")
}

func TestImportsMovesAndOutputs(t *testing.T) {
	eachForm(t, "effects", func(t *testing.T, p *plan.Plan) {
		var got []string
		for _, change := range listed(p) {
			got = append(got, strings.TrimSpace(heading(change)+" "+change.ImportID))
		}
		for _, output := range p.Outputs {
			got = append(got, output.Name+" "+string(output.Action))
		}
		same(t, "gaps", gaps(p), "")
		same(t, "effects", got, []string{
			"random_integer.other replace replace_because_cannot_update importing 7,1,9", "random_integer.same no-op importing 5,1,9",
			"terraform_data.new no-op from terraform_data.old", "terraform_data.web update", "gone delete", "port create", "release update",
		})
	})
}

func showActions(p *plan.Plan) (lines []string) {
	for _, action := range p.Actions {
		if lines = append(lines, action.Address); action.Event != "" {
			lines[len(lines)-1] += " " + action.Event + " " + action.Trigger.String()
		}
	}
	return lines
}

func TestActions(t *testing.T) {
	eachForm(t, "actions", func(t *testing.T, p *plan.Plan) {
		key := `["ops"]`
		if p.Form == plan.Text {
			key = ""
		}
		same(t, "gaps", gaps(p), "")
		same(t, "actions", showActions(p), []string{
			"action.local_command.drain before_update terraform_data.web", "action.local_command.notify" + key + " after_update terraform_data.web",
		})
	})
	eachForm(t, "invoke", func(t *testing.T, p *plan.Plan) {
		same(t, "actions and gaps", append(showActions(p), gaps(p)), []string{"action.local_command.restart", ""})
	})
	p := mustRead(t, `  # module.m[0].a.b will be created
  + resource "a" "b" {}

    # Actions to be invoked after this change in order:
    action "x" "first" {
    }
    # module.m[0].action.x.second[1]
    action "x" "second" {
    }

Plan: 1 to add, 0 to change, 0 to destroy. Actions: 3 to invoke.
`)
	same(t, "in a module, with one missing", append(showActions(p), gaps(p)), []string{
		"module.m[0].action.x.first after_create module.m[0].a.b", "module.m[0].action.x.second[1] after_create module.m[0].a.b", "fragment",
	})
}

func TestTargetedPlans(t *testing.T) {
	eachForm(t, "targeted", func(t *testing.T, p *plan.Plan) {
		// The JSON of OpenTofu 1.11 shows it only where a stored object is left out.
		same(t, "targeted", p.Targeted, p.Form != plan.JSON || !p.Tofu)
	})
	const stored = `"prior_state":{"values":{"root_module":{"resources":[{"address":"a.b","values":{}},{"address":"a.c","values":{}}]}}}`
	source := func(repetition string) string {
		return `"resource_changes":[],"configuration":{"root_module":{"module_calls":{"m":{` + repetition + `"module":{"resources":[{"mode":"managed","type":"a","name":"b"}]}}}}}}`
	}
	for input, want := range map[string]string{
		`{"terraform_version":"1.9.1","errored":false,` + source(""):                                                                         "targeted",
		`{"terraform_version":"1.9.1","errored":false,` + source(`"count_expression":{},`):                                                   "",
		`{"terraform_version":"1.5.7",` + source(""):                                                                                         "whether an error or -target left module.m.a.b out",
		`{"terraform_version":"1.5.7","resource_changes":[],"checks":[{"instances":[{"status":"fail"}]}]}`:                                   "errored",
		`{"terraform_version":"1.9.1","errored":false,` + stored + `,"resource_changes":[{"address":"a.b","change":{"actions":["no-op"]}}]}`: "targeted",
		`{"complete":false,"errored":true,"resource_changes":[]}`:                                                                            "errored",
		"No changes. None.\n╷\n│ Warning: Resource targeting is in effect\n╵\n":                                                              "targeted",
		"No changes. None.\n\nWarnings:\n\n- Resource targeting is in effect\n":                                                              "targeted",
	} {
		same(t, input, gaps(mustRead(t, input)), want)
	}
}

func TestNoRecordingHoldsAnythingUnread(t *testing.T) {
	for _, pattern := range []string{"../../../testdata/cases/*/", "../../../testdata/runs/*/*/", "testdata/*/"} {
		plans, _ := filepath.Glob(pattern + "plan.*")
		applies, _ := filepath.Glob(pattern + "apply.*")
		for _, file := range append(plans, applies...) {
			p := mustRead(t, content(t, file))
			if len(p.Unread) > 0 || p.Deferred || p.Targeted && !strings.Contains(file, "target") {
				t.Errorf("%s: %s", file, gaps(p))
			}
		}
	}
}

func streamOf(records ...string) string {
	return `{"@level":"info",` + strings.Join(records, "}\n"+`{"@level":"info",`) + "}\n"
}

func plannedChange(address, action, more string) string {
	return fmt.Sprintf(`"type":"planned_change","change":{"resource":{"addr":%q},"action":%q%s}`, address, action, more)
}

func streamSummary(add, remove int) string {
	return fmt.Sprintf(`"type":"change_summary","changes":{"add":%d,"remove":%d,"operation":"plan"}`, add, remove)
}

func TestWhatIsNotKnownIsNotPassedOver(t *testing.T) {
	const (
		opening = "Terraform will perform the following actions:\n\n"
		summary = "\nPlan: 0 to add, 0 to change, 0 to destroy"
	)
	jsonOf := func(entry, change string) string {
		return `{"resource_changes":[{"address":"a.b",` + entry + `"change":{` + change + `"actions":["create"],"after":{"say":"\"x\": 1","y":{"z":1}}}}]}`
	}
	for name, test := range map[string]struct{ input, want string }{
		"saved: field":             {savedOf(version3+protoField(77, "x"), emptyState), "field 77 of the saved plan"},
		"saved: field of a change": {savedOf(version3+protoField(3, protoField(13, "a.b")+protoField(40, "x")+protoField(9, protoField(2, ""))), emptyState), "field 40 of a change"},
		"saved: action":            {savedOf(version3+protoChange("\x63", "\x80"), emptyState), "action 99 on a.b"},
		"saved: mode":              {savedOf(version3+"\x88\x01\x07", emptyState), "planning mode 7"},
		"saved: deferred":          {savedOf(version3+protoField(27, ""), emptyState), "deferred"},
		"saved: bookkeeping":       {savedOf(version3+protoField(firstExperimentalField, "x"), emptyState), ""},

		"JSON: key":             {`{"resource_changes":[], "reboots" : [1]}`, `the key "reboots"`},
		"JSON: empty keys":      {`{"resource_changes":[],"a":[ ],"b":{},"c":null,"d":false}`, ""},
		"JSON: values":          {jsonOf("", ""), ""},
		"JSON: key of an entry": {jsonOf(`"drain":true,`, ""), `the key "drain"`},
		"JSON: key of a change": {jsonOf("", `"exporting":{"id":"x"},`), `the key "exporting"`},
		"JSON: action":          {`{"resource_changes":[{"address":"a.b","change":{"actions":["x"]}}]}`, `the action "x" on a.b`},
		"JSON: output":          {`{"resource_changes":[],"output_changes":{"o":{"actions":["x"]}}}`, `the action "x" on output.o`},
		"JSON: no entry": {
			`{"terraform_version":"1.11.5","errored":false,"resource_changes":[],"prior_state":{"values":{"root_module":{"resources":[{"address":"a.b","values":{}}]}}}}`,
			"whether -refresh-only or -target left a.b out",
		},
		"JSON: deferred": {`{"resource_changes":[],"complete":false,"deferred_changes":[{"reason":"x"}]}`, "deferred"},

		"stream: type":         {streamOf(`"type":"planned_reboot"`, streamSummary(0, 0)), `the message "planned_reboot"`},
		"stream: action":       {streamOf(plannedChange("a.b", "x", ""), streamSummary(0, 0)), `the action "x" on a.b`},
		"stream: output":       {streamOf(streamSummary(0, 0), `"type":"outputs","outputs":{"o":{"action":"x"}}`), `the action "x" on output.o`},
		"stream: progress":     {streamOf(`"type":"action_start","hook":{"action":{}}`, `"type":"init_output"`, streamSummary(0, 0)), ""},
		"stream: CR line ends": {strings.ReplaceAll(streamOf(`"type":"log"`, streamSummary(0, 0)), "\n", "\r"), ""},
		"stream: cut line":     {streamOf(streamSummary(0, 0)) + `{"@level":"info","type":"outp`, "fragment"},

		"text: header":   {opening + "  # a.b will be rebooted\n  * resource \"a\" \"b\" {\n    }\n" + summary, "that a.b will be rebooted"},
		"text: block":    {opening + "  + task \"a\" \"b\" {\n    }\n" + summary, `a block of the kind "task"`},
		"text: count":    {opening + summary + ", 2 to reboot.", `"2 to reboot" in the summary`},
		"text: section":  {opening + summary + ".\n\nChanges to Secrets:\n", `the section "Changes to Secrets:"`},
		"text: imports":  {opening + "Plan: 1 to import, 0 to add, 0 to change, 0 to destroy.", "fragment"},
		"text: prose":    {"# main.tf is new\n" + opening + summary + ".\n# a.b will be rebooted by hand\n", ""},
		"text: deferred": {"No current changes. More to come.\n\n  # a.b was deferred\n  # (because)\n  + resource \"a\" \"b\" {\n    }\n", "deferred"},
	} {
		p := mustRead(t, test.input)
		same(t, name, gaps(p), test.want)
		if strings.HasPrefix(name, "text") && len(p.Changes) > 0 {
			t.Errorf("%s: read as %s", name, headings(p.Changes))
		}
	}
}

func TestReplacementThatKeepsTheOldObject(t *testing.T) {
	const tofu, forced = `"type":"version","tofu":"1.12.6"`, `,"reason":"cannot_update"`
	for name, test := range map[string]struct{ input, want string }{
		"OpenTofu's stream":  {streamOf(tofu, plannedChange("a.b", "noop", forced), streamSummary(1, 0)), "[a.b replace replace_because_cannot_update keeps-old] "},
		"moved too":          {streamOf(tofu, plannedChange("a.b", "move", forced), streamSummary(1, 0)), "[a.b replace replace_because_cannot_update keeps-old] "},
		"only moved":         {streamOf(tofu, plannedChange("a.b", "move", ""), streamSummary(0, 0)), "[a.b no-op] "},
		"Terraform's stream": {streamOf(plannedChange("a.b", "replace", ""), streamSummary(0, 0)), "[a.b replace create-first keeps-old] "},
		"one of two": {
			streamOf(plannedChange("a.b", "replace", ""), plannedChange("a.c", "replace", ""), streamSummary(1, 1)),
			"[a.b replace a.c replace] which of the replacements keep the old object",
		},
		"Terraform's text": {
			" # a.b must be replaced, but the existing object will not be destroyed\n # (destroy = false is set in the configuration)\n" +
				" +/. resource \"a\" \"b\" {\n    }\nPlan: 1 to add, 0 to change, 0 to destroy.",
			"[a.b replace replace_because_cannot_update create-first keeps-old] ",
		},
		"OpenTofu's text": {
			"  # a.b must be replaced - older instance will not be destroyed (lifecycle.destroy = false)\n" +
				"./+ resource \"a\" \"b\" {\n    }\nPlan: 1 to add, 0 to change, 0 to destroy, 1 to forget.",
			"[a.b replace replace_because_cannot_update keeps-old] ",
		},
	} {
		p := mustRead(t, test.input)
		same(t, name, fmt.Sprint(headings(p.Changes), " ", gaps(p)), test.want)
	}
}

func TestOldTextKeepsResourcesWithNoAttributes(t *testing.T) {
	for _, opening := range []string{"Terraform will perform the following actions:", "The Terraform execution plan has been generated and is shown below."} {
		p := mustRead(t, "- main.tf\n"+opening+"\n\n  - a.b[2]\n\n  ~ a.c\n\n + a.d\n\n <= data.a.e\n\nPlan: 1 to add, 1 to change, 1 to destroy.\n+ notes.md\n")
		same(t, opening, append(headings(p.Changes), gaps(p)), []string{"data.a.e read", "a.b[2] delete", "a.c update", "a.d create", ""})
	}
	same(t, "no changes", gaps(mustRead(t, "This plan does nothing.\n")), "")
}

func TestDriftOfTerraform10(t *testing.T) {
	p := mustRead(t, `{"terraform_version":"1.0.0","resource_drift":[
	  {"module_address":"module.m","type":"a","name":"b","change":{"actions":["update"],"before":{"id":"y","n":1},"after":{"id":"y","n":2}}},
	  {"type":"a","name":"c","change":{"actions":["update"],"before":{"id":"z"},"after":null}}],
	"resource_changes":[{"address":"a.c[3]","change":{"actions":["create"],"after":{}}}],
	"prior_state":{"values":{"root_module":{"resources":[
	  {"address":"module.m.a.b[0]","values":{"id":"x"}},{"address":"module.m.a.b[1]","values":{"id":"y","n":2}}]}}}}`)
	same(t, "drift", headings(p.Drift), []string{"a.c[3] delete", "module.m.a.b[1] update"})
}

func TestImportByIdentity(t *testing.T) {
	identity := protoField(1, "\x82\xa1b\xa1x\xa1a\x07")
	for _, input := range []string{
		`{"resource_changes":[{"address":"a.b","change":{"actions":["no-op"],"importing":{"identity":{"b":"x","a":7,"c":null}}}}]}`,
		savedOf(version3+protoField(3, protoField(13, "a.b")+protoField(9, protoField(2, "")+protoField(5, protoField(3, identity)))), emptyState),
		savedOf(version3+protoField(3, protoField(13, "a.b")+protoField(9, protoField(2, "")+protoField(5, protoField(2, identity)))), emptyState),
	} {
		same(t, "identity", mustRead(t, input).Changes[0].ImportID, "a=7, b=x")
	}
}

func TestFailedPlansSaySoInEveryForm(t *testing.T) {
	for _, run := range []string{"validation", "root-validation", "precondition", "remote-output", "provider-error", "cycle", "syntax"} {
		eachForm(t, run, func(t *testing.T, p *plan.Plan) {
			same(t, "gaps", gaps(p), "errored")
			if p.Partial() && run != "cycle" && (p.Log.Failures[0].File == "" || p.Log.Failures[0].Line == 0) {
				t.Errorf("the error has no line: %+v", p.Log.Failures[0])
			}
		})
	}
	eachForm(t, "precondition", func(t *testing.T, p *plan.Plan) {
		if p.Partial() {
			same(t, "block", p.Log.Failures[0].Block, `resource "terraform_data" "cluster"`)
		} else {
			same(t, "checks", p.FailedChecks, []plan.FailedCheck{{Address: "terraform_data.cluster", Message: "A cluster needs a spare replica."}})
		}
	})
	for input, want := range map[string]bool{
		"Error: creating A (x): taken":                                    false,
		"Error: A (x): StatusCode: 409, taken":                            false,
		"a.b: Refreshing state...\nError: reading A (x): StatusCode: 403": true,
		"Error: Error refreshing state: 1 error(s) occurred:\n* a.b: no":  true,
		"Error: Error acquiring the state lock":                           true,
	} {
		same(t, input, mustRead(t, input).Errored, want)
	}
}
