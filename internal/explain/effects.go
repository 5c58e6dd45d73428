package explain

import (
	"strings"

	"github.com/tfblame/tfblame/internal/report"
)

// unseen gives each reason why the plan may do more than the report shows.
func (r reporter) unseen() []report.Unseen {
	var reasons []report.Unseen
	add := func(holds bool, kind report.UnseenKind, summary string) {
		if holds {
			reasons = append(reasons, report.Unseen{Kind: kind, Summary: summary})
		}
	}
	p := r.Plan
	add(p.Errored, report.UnseenFailed, "Planning failed, so what depends on the failure is missing from this plan")
	add(p.Incomplete && !p.Errored, report.UnseenFragment, "The input is only part of a run's output")
	add(p.Targeted || len(p.Targets)+len(p.Excludes) > 0, report.UnseenTargeted, "This plan was limited with -target or -exclude, so more may be pending")
	add(p.Deferred, report.UnseenDeferred, "This plan leaves some changes to a later one")
	add(len(p.Unread) > 0, report.UnseenUnread, r.Secrets.Redact("The plan may do more than is shown, since tfblame cannot read "+strings.Join(p.Unread, ", ")))
	return reasons
}
