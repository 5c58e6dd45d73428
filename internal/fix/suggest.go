package fix

import (
	"slices"

	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/report"
)

// Suggest gives each cause and hazard of the analysis's report its first candidate, with no trial.
// The report's entries must still be in the analysis's order.
func Suggest(a *explain.Analysis, r *report.Report) {
	if a.Config == nil || a.Plan.Partial() {
		return
	}
	s := newStack(AnalysisOf(a))
	reporter := newReporter(s.Analysis)
	for _, p := range newRun(Options{Drift: Revert}, everything).problems(s) {
		if p.Cause != nil {
			r.Causes[slices.Index(a.Causes, p.Cause)].Fix = reporter.suggestion(p)
			continue
		}
		for i := range a.Hazards {
			if p.Hazard == &a.Hazards[i] {
				r.Hazards[i].Fix = reporter.suggestion(p)
			}
		}
	}
}

// SuggestForFindings returns the mechanical fix of each finding, or nil in its place, with no trial.
func SuggestForFindings(cfg *config.Config, known *facts.Facts, findings []check.Finding) []*report.Fix {
	s := newStack(Unplanned(cfg, known))
	reporter := newReporter(s.Analysis)
	var fixes []*report.Fix
	for _, p := range s.findingProblems(findings, everything, Options{}) {
		fixes = append(fixes, reporter.suggestion(p))
	}
	return fixes
}

func everything(*Problem) bool { return true }

// suggestion is the first candidate whose edits can be made.
func (r *reporter) suggestion(p *Problem) *report.Fix {
	for _, c := range p.queue {
		if c.refusal != "" {
			continue
		}
		if changes, err := r.editor.Changes(c.Ops); err == nil {
			p.Chosen, p.Standing = c, Unproven
			return r.describe(p, changes)
		}
	}
	return nil
}
