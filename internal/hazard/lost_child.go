package hazard

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/plan"
)

var lostChild = Description{
	Name:    LostChild,
	Summary: "Replacing a parent drops something that the plan shows as unchanged.",
	Detail: "A child that names its parent by a name that stays the same sees no change, but the API " +
		"deletes it with the parent. The apply succeeds, and the child is missing until the next one. " +
		"replace_triggered_by on the parent's id has it created again.",
	find: findLostChildren,
}

func findLostChildren(s *predictor) []Hazard {
	var found []Hazard
	seen := map[*plan.Change]bool{}
	for _, parent := range s.Index.Managed() {
		if !s.deletes(parent) {
			continue
		}
		for _, fact := range s.Facts.LostChildren(parent.Addr.Type) {
			for _, p := range s.pointersTo(parent, fact.Target, typedArgument{fact.Child, fact.Link}) {
				if s.keeps(p, fact.Link) && p.from.Action != plan.Forget && !seen[p.from] {
					seen[p.from] = true
					h := s.lost(p, parent, fact.Target)
					h.Proven = !fact.Inferred
					found = append(found, h)
				}
			}
		}
	}
	return found
}

func (s *predictor) lost(child pointer, parent *plan.Change, target string) Hazard {
	h := s.hazard(LostChild, child.from, child.path)
	h.Links = []Link{{Change: parent, Path: child.path, Target: target}}
	h.Summary = fmt.Sprintf("%s goes with %s, which is %s, and the plan does not create it again", h.Addr, parent.Addr, fate(parent))
	switch {
	case parent.Action == plan.Delete:
		h.Advice = fmt.Sprintf("Remove it with %s. If that only changes its address, add a moved block", parent.Addr)
	case parent.Addr.Module == h.Addr.Module:
		h.Advice = fmt.Sprintf("Add replace_triggered_by = [%s.%s%s.id] to it. For this plan alone, pass -replace for it",
			parent.Addr.Type, parent.Addr.Name, parent.Addr.Key)
	default:
		h.Advice = fmt.Sprintf("Pass -replace for it. To settle it for good, set %s from the id of %s", child.path.Pattern(), parent.Addr)
	}
	return h
}
