package fix

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
)

// stoppedJobs finds the provisioners and triggers that the baseline fires on purpose and the trial does not.
func (h *comparison) stoppedJobs() (found []objection) {
	for _, was := range h.baseline.Changes {
		if !acts(was) || was.Deposed != "" {
			continue
		}
		is := h.outcome(was)
		if weight(is) >= weight(was) && (h.after.purpose.Fires(is) || !h.purpose.Fires(was)) {
			continue
		}
		for _, c := range h.causesOf(was.Addr) {
			if h.fixed[c] != nil && !h.fixed[c].neutral {
				found = object(found, was.Addr, "", h.stopsJob(c, was))
			}
		}
	}
	return found
}

// stopsJob says why a change of the cause must not be taken out of the plan, or gives "".
func (s *stack) stopsJob(c *cause.Cause, change *plan.Change) string {
	switch c.Kind {
	case cause.Normalization, cause.Drift, cause.Conflict, cause.DeferredRead, cause.Address, cause.Import, cause.ProviderUpgrade, cause.ModuleUpgrade:
		return "" // nobody wrote these to have something run
	}
	if !c.KeepsRunning(change, s.purpose) {
		return ""
	}
	return meantToRun(change.Addr.Static())
}

func meantToRun(job addr.Resource) string {
	return fmt.Sprintf("%s looks meant to run, and would no longer", job)
}
