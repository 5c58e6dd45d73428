package read

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/plan"
)

// unplanned gathers the signs of runs that printed no plan. Without them a log of many stacks would
// be judged by those alone that came through.
type unplanned struct {
	failed, cutOff []*plan.Plan
	// counted is set by a summary that counts changes, and stands apart from any list of them.
	counted bool
	// verdict is Terragrunt's word that a run of many units failed.
	verdict *plan.Plan
}

// noteUnfinished keeps a run that began, and shows neither a plan nor an error.
func (r *textReader) noteUnfinished() {
	// A CI system may put the error output ahead of the rest of the same run.
	if last := len(r.plans) - 1; last >= 0 && r.plans[last].Errored && r.plans[last].Name == r.run.Name {
		return
	}
	p := r.run.Plan
	if p.Previous = p.Prior; p.Errored {
		r.left.failed = append(r.left.failed, p)
	} else if r.run.refreshing || p.Incomplete {
		p.Incomplete, r.left.cutOff = true, append(r.left.cutOff, p)
	}
}

// noteErrors takes Terragrunt's own errors for the failure of a unit that has no plan. Beside a plan
// they may be those of a try that was repeated, or of -detailed-exitcode.
func (l *unplanned) noteErrors(u *unit, planned bool) {
	var own []string
	for _, line := range u.errors {
		if strings.HasPrefix(line, "Run failed") {
			l.verdict = failedUnit(u.name, []string{strings.TrimSuffix(line, ":")})
			break
		}
		if !strings.Contains(line, " invocation failed") {
			own = append(own, line)
		}
	}
	// The lines with no unit's name are those of the whole run.
	if len(own) > 0 && !planned && u.name != "" && len(own) == len(u.errors) {
		l.failed = append(l.failed, failedUnit(u.name, own))
	}
}

func failedUnit(name string, lines []string) *plan.Plan {
	lines[0] = "Error: " + strings.TrimPrefix(lines[0], "Error: ")
	reader := textReader{cursor: cursor{lines: lines}, name: name, left: &unplanned{}}
	if reader.read(); len(reader.plans) == 0 {
		return &plan.Plan{Name: name, Form: plan.Text, Errored: true}
	}
	reader.plans[0].Errored = true
	return reader.plans[0]
}

// addTo gives the plans, and one more for each run that they do not account for.
func (l *unplanned) addTo(plans []*plan.Plan) []*plan.Plan {
	plans = append(plans, l.failed...)
	hasError := func(p *plan.Plan) bool { return p.Errored || p.Log != nil && len(p.Log.Failures) > 0 }
	if l.verdict != nil && !slices.ContainsFunc(plans, hasError) {
		plans = append(plans, l.verdict)
	}
	if len(plans) == 0 { // the input is refused
		return nil
	}
	if l.counted && !slices.ContainsFunc(plans, func(p *plan.Plan) bool { return len(p.Changes)+len(p.Drift) > 0 }) {
		plans[len(plans)-1].Incomplete = true
	}
	failed := map[string]bool{}
	for _, p := range l.failed {
		failed[p.Name] = true
	}
	return append(plans, slices.DeleteFunc(l.cutOff, func(p *plan.Plan) bool { return p.Name != "" && failed[p.Name] })...)
}
