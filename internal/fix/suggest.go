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
	for _, p := range newRun(Options{Drift: Revert}, everything).problems(s) {
		if p.Cause != nil {
			r.Causes[slices.Index(a.Causes, p.Cause)].Fix = s.suggestion(p)
			continue
		}
		for i := range a.Hazards {
			if p.Hazard == &a.Hazards[i] {
				r.Hazards[i].Fix = s.suggestion(p)
			}
		}
	}
}

// SuggestForFindings returns the mechanical fix of each finding, or nil in its place, with no trial.
func SuggestForFindings(cfg *config.Config, known *facts.Facts, findings []check.Finding) []*report.Fix {
	s := newStack(Unplanned(cfg, known))
	var fixes []*report.Fix
	for _, p := range s.findingProblems(findings, everything) {
		fixes = append(fixes, s.suggestion(p))
	}
	return fixes
}

func everything(*Problem) bool { return true }

// suggestion is the first candidate whose edits can be made.
func (s *stack) suggestion(p *Problem) *report.Fix {
	for _, c := range p.queue {
		if _, reason := s.applied([]offer{{p, c}}); reason == "" && c.refusal == "" {
			p.Chosen, p.Standing = c, Unproven
			break
		}
	}
	return p.report(s.Config.Sources, s.Secrets)
}
