package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// What --fail-on takes besides verdicts, actions and kinds.
const (
	anyHazard     = "hazard"
	anyRisk       = "risk"
	anyImport     = "import"
	anyIncomplete = "incomplete"
)

func failOnNames() []string {
	names := []string{
		string(cause.Avoidable), string(cause.Review), string(cause.Intended), anyHazard, anyRisk, anyIncomplete,
		string(plan.Create), string(plan.Update), string(plan.Replace), string(plan.Delete), anyImport,
	}
	for _, kind := range cause.Kinds() {
		if string(kind.Name) != anyImport {
			names = append(names, string(kind.Name))
		}
	}
	for _, kind := range hazard.Kinds() {
		names = append(names, string(kind.Name))
	}
	return names
}

func checkFailOn(names []string) error {
	for _, name := range names {
		if known := failOnNames(); !slices.Contains(known, name) {
			return fmt.Errorf("--fail-on does not know %q: use %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// fails reports whether the report fails a gate on the names. A failed plan fails every gate, since
// what is missing from it could match.
func fails(r *report.Report, names []string) bool {
	if len(names) == 0 {
		return false
	}
	if r.Gap == report.GapFailed || slices.ContainsFunc(r.Stacks, func(s report.Stack) bool { return s.Gap == report.GapFailed }) {
		return true
	}
	found := matchable(r)
	return slices.ContainsFunc(names, func(name string) bool { return found[name] })
}

// matchable gives the names of all that is new in the report: not in the baseline, nor in the older plan.
func matchable(r *report.Report) map[string]bool {
	found := map[string]bool{anyIncomplete: !r.SeenWhole()}
	known := map[string]bool{}
	for _, c := range r.Causes {
		if known[c.ID] = c.Baseline.Known(); !known[c.ID] && isNew(c.Comparison) {
			found[c.Kind], found[c.Verdict] = true, true
		}
	}
	for _, h := range r.Hazards {
		if !h.Baseline.Known() {
			found[h.Kind], found[anyHazard] = true, true
		}
	}
	accepted := func(causes []string) bool {
		return len(causes) > 0 && !slices.ContainsFunc(causes, func(id string) bool { return !known[id] })
	}
	acceptedChanges := map[[2]string]bool{}
	for i := range r.Changes {
		change := &r.Changes[i]
		if accepted(change.Causes) {
			acceptedChanges[[2]string{change.Stack, change.Address}] = true
			continue
		}
		found[change.Action] = found[change.Action] || isNew(change.Comparison)
		if isNew(change.Comparison) && slices.ContainsFunc(change.Risks, func(risk report.Risk) bool { return !accepted(risk.Causes) }) {
			found[anyRisk] = true
		}
	}
	for _, imported := range r.Imports {
		if isNew(imported.Comparison) && !acceptedChanges[[2]string{imported.Stack, imported.Address}] {
			found[anyImport] = true
		}
	}
	return found
}

func isNew(c report.Comparison) bool { return c != report.ComparisonGone && c != report.ComparisonSame }
