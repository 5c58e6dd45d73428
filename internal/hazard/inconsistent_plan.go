package hazard

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

var inconsistentPlan = Description{
	Name:    InconsistentPlan,
	Summary: "The apply will not match the plan, as with an unknown value in default_tags.",
	Detail: "One unknown value makes the provider plan as if it had no default tags. During apply they are " +
		"back, the resource is planned again, and Terraform stops because the two differ. Default tags must " +
		"be known while planning. Terraform before 0.12 reported such a mismatch as \"diffs didn't match during apply\".",
	find: findInconsistentPlans,
}

const inconsistentError = "Provider produced inconsistent final plan"

func findInconsistentPlans(s *predictor) []Hazard {
	if s.Values == nil {
		return nil
	}
	var found []Hazard
	for _, change := range s.Index.Managed() {
		if !change.Creates() && change.Action != plan.Update {
			continue
		}
		fact := s.Facts.DefaultTags(change.Addr.Type)
		if fact == nil {
			continue
		}
		path := plan.Attr(fact.Provider...)
		where, pending := s.Values.Pending(change.Addr, path)
		if !pending {
			continue
		}
		for _, merged := range fact.Merged {
			if !s.plansExactly(change, merged) {
				continue
			}
			h := s.hazard(InconsistentPlan, change, plan.Attr(merged))
			h.Range, h.Error = where, inconsistentError
			h.Summary = fmt.Sprintf("%s is planned without the provider's %s, since one of them is unknown; its %s will differ during apply",
				change.Addr, path.Head(), merged)
			h.Advice = fmt.Sprintf("Keep %s known while planning: pass the value in as a variable, or set it in the %s of the resources that need it", path.Head(), fact.Own)
			s.stopsAt(&h, applyOf(change))
			found = append(found, h)
			break
		}
	}
	return found
}

// plansExactly reports whether the plan commits to the keys of the merged tags. An unknown agrees with anything.
func (s *predictor) plansExactly(change *plan.Change, merged string) bool {
	if _, has := s.Facts.Argument(change.Addr.Type, merged); has && s.hidden(change, merged) {
		return true
	}
	return value.IsMapping(value.Attr(change.After.Value(), merged))
}
