package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

// analysed explains a plan in JSON, given without its braces, of a configuration of one file.
func analysed(t *testing.T, source, fields string) *explain.Analysis {
	t.Helper()
	plans, err := read.Plans(strings.NewReader(`{"format_version": "1.2", "planned_values": {}, ` + fields + `}`))
	if err != nil {
		t.Fatal(err)
	}
	snapshot := &plan.Snapshot{Modules: []plan.SnapshotModule{{Files: map[string][]byte{"main.tf": []byte(source)}}}}
	cfg, err := config.Load(t.TempDir(), config.Options{Snapshot: snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return explain.Run(explain.Input{Plan: plans[0], Config: cfg, Facts: facts.Builtin()})
}

func compared(older, newer *explain.Analysis) *report.Report {
	r := newer.Report()
	Report(older, newer, r)
	return r
}

func update(name, before, after, more string) string {
	return fmt.Sprintf(`{"address": "a_b.%s", %s "change": {"actions": ["update"], "before": {"x": %q}, "after": {"x": %q}}}`, name, more, before, after)
}

func TestEachEffectIsNewGoneOrTheSame(t *testing.T) {
	const source = `
		resource "a_b" "gone" { x = "b" }
		resource "a_b" "same" { x = "b" }
		resource "a_b" "new" { x = "b" }`
	output := func(name string) string {
		return fmt.Sprintf(`"output_changes": {%q: {"actions": ["update"], "before": 1, "after": 2}}`, name)
	}
	r := compared(
		analysed(t, source, output("gone")+`, "resource_changes": [`+update("gone", "1", "b", `"previous_address": "a_b.was",`)+", "+update("same", "2", "b", "")+"]"),
		analysed(t, source, output("new")+`, "resource_changes": [`+update("same", "2", "b", "")+", "+update("new", "3", "b", `"previous_address": "a_b.other",`)+"]"),
	)
	causes := map[string]report.Cause{}
	for _, c := range r.Causes {
		causes[c.ID] = c
	}
	for _, change := range slices.Concat(r.Changes, r.Outputs) {
		if !strings.HasSuffix(change.Address, "."+string(change.Comparison)) {
			t.Errorf("%s is called %s", change.Address, change.Comparison)
		}
		for _, id := range change.Causes {
			if causes[id].Comparison != change.Comparison {
				t.Errorf("the cause of %s is called %s", change.Address, causes[id].Comparison)
			}
		}
	}
	var moves []string
	for _, move := range r.Moves {
		moves = append(moves, move.Address+" "+string(move.Comparison))
	}
	if len(r.Changes) != 3 || len(r.Outputs) != 2 || !slices.Equal(moves, []string{"a_b.new new", "a_b.gone gone"}) {
		t.Errorf("%d changes, %d outputs and the moves %q", len(r.Changes), len(r.Outputs), moves)
	}
}

func TestWhatDiffersBetweenTheRuns(t *testing.T) {
	run := func(n int, drift string) *explain.Analysis {
		source := fmt.Sprintf(`
			variable "sizes" {}
			variable "api_token" {}
			data "a_b" "image" {}
			resource "a_b" "it" { x = "b" }
			locals { n = %d }`, n)
		return analysed(t, source, strings.ReplaceAll(`"terraform_version": "1.#.0",
			"variables": {"sizes": {"value": {"db": 1, "web": #}}, "api_token": {"value": "canary-#"}},
			"prior_state": {"values": {"root_module": {"resources": [
				{"address": "data.a_b.image", "values": {"id": "#", "name": "image-#"}},
				{"address": "a_b.it", "values": {"x": "live-#"}}]}}}`+drift, "#", fmt.Sprint(n)))
	}
	drift := `, "resource_drift": [` + update("it", "b", "live-9", "") + `], "resource_changes": [` + update("it", "live-9", "b", "") + "]"
	var got []string
	for _, d := range compared(run(8, ""), run(9, drift)).RunDifferences {
		got = append(got, strings.TrimSpace(d.Summary+" "+d.Before+" "+d.After))
	}
	want := []string{
		"The version of Terraform or OpenTofu 1.8.0 1.9.0", "main.tf is edited", "var.api_token (sensitive) (sensitive)", "var.sizes.web 8 9",
		`data.a_b.image answers with another name "image-8" "image-9"`, "a_b.it changed outside this configuration",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPlansThatCannotBeComparedWarn(t *testing.T) {
	run := func(name string) *explain.Analysis {
		return analysed(t, "", `"errored": true, "prior_state": {"values": {"root_module": {"resources": [{"address": "a_b.`+name+`", "values": {}}]}}}`)
	}
	warnings := strings.Join(compared(run("one"), run("other")).Warnings, "\n")
	for _, want := range []string{"The older plan failed", "The newer plan failed", "no resource in common"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("%q lacks %q", warnings, want)
		}
	}
}

func TestARiskIsTheSameOnlyWithItsValues(t *testing.T) {
	opened := func(port int, cidr string) *explain.Analysis {
		return analysed(t, `resource "aws_security_group" "web" {}`, fmt.Sprintf(`"resource_changes": [{"address": "aws_security_group.web", "change": {
			"actions": ["update"], "before": {"ingress": []},
			"after": {"ingress": [{"from_port": %d, "to_port": %[1]d, "protocol": "tcp", "cidr_blocks": [%q]}]}}}]`, port, cidr))
	}
	for want, olders := range map[report.Comparison][]*explain.Analysis{
		report.ComparisonSame: {opened(22, "0.0.0.0/0")},
		report.ComparisonNew:  {opened(3389, "0.0.0.0/0"), opened(22, "10.0.0.0/16")},
	} {
		for _, older := range olders {
			if change := compared(older, opened(22, "0.0.0.0/0")).Changes[0]; change.Comparison != want || len(change.Risks) == 0 {
				t.Errorf("a change with the risks %v is called %s, want %s", change.Risks, change.Comparison, want)
			}
		}
	}
}
