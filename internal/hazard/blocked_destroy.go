package hazard

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

var blockedDestroy = Description{
	Name:    BlockedDestroy,
	Summary: "An object is deleted while something that the plan keeps is still attached to it.",
	Detail: "Terraform destroys a replaced or removed object before it updates what depends on it. " +
		"Where the API refuses to delete an object that is in use, the apply stops halfway, often after " +
		"many minutes of retries. An attached child needs replace_triggered_by on its parent's id, so that " +
		"it goes first. An object that is merely in use needs create_before_destroy, so that it goes last.",
	find: findBlockedDestroys,
}

// blocker is an object that is still attached when another is deleted.
type blocker struct {
	Link
	stays   bool // the plan never detaches it
	ordered bool // the delete is known to come before the update that detaches it
	proven  bool
}

func findBlockedDestroys(s *predictor) []Hazard {
	var found []Hazard
	for _, change := range s.Index.Managed() {
		if !s.deletes(change) {
			continue
		}
		if blockers := s.blockers(change); len(blockers) > 0 {
			found = append(found, s.blocked(change, blockers))
		}
	}
	return found
}

// blockers returns what holds the target back, the proven ones first.
func (s *predictor) blockers(target *plan.Change) []blocker {
	var proven, likely []blocker
	seen := map[*plan.Change]bool{}
	for _, fact := range s.Facts.Blockings(target.Addr.Type) {
		if len(s.Index.OfType(fact.Blocker)) == 0 || s.holdsAny(target, fact.Unless) {
			continue
		}
		for _, p := range s.pointersTo(target, fact.Target, typedArgument{fact.Blocker, fact.Link}) {
			b, blocks := s.judge(target, p, fact)
			if !blocks || seen[p.from] {
				continue
			}
			if seen[p.from] = true; b.proven {
				proven = append(proven, b)
			} else {
				likely = append(likely, b)
			}
		}
	}
	return append(proven, likely...)
}

func (s *predictor) judge(target *plan.Change, p pointer, fact *facts.Blocking) (blocker, bool) {
	b := blocker{Link: Link{Change: p.from, Path: p.path, Target: fact.Target, Blocking: fact}}
	late := s.destroysLast(target)
	switch {
	case p.from.Destroys():
		// A dependent goes first. With nothing to order the two, the provider's retries outlast the race.
		return b, false
	case s.keeps(p, fact.Link):
		// A new object that takes the same name first never gets as far as the delete.
		b.stays, b.proven = true, !fact.Inferred
		return b, !late || !s.renews(target, fact.Target)
	case late:
		return b, false
	}
	// Only a saved plan says whether a removed block had create_before_destroy.
	orderKnown := target.Action == plan.Replace || s.Plan.Form == plan.Saved || s.block(target.Addr.Resource) != nil
	b.ordered = orderKnown && s.order().precedes(destroyOf(target), applyOf(p.from))
	b.proven = b.ordered && !fact.Inferred
	return b, true
}

func (s *predictor) blocked(target *plan.Change, blockers []blocker) Hazard {
	h, chief := s.hazard(BlockedDestroy, target, nil), blockers[0]
	for _, b := range blockers[:min(len(blockers), maxListed)] {
		h.Links = append(h.Links, b.Link)
	}
	h.Proven, h.Error, h.Advice = chief.proven, chief.Blocking.Error, s.unblock(target, chief)
	when := "the update that lets go of it comes after the delete"
	if chief.stays {
		when = "nothing in the plan lets go of it"
	} else if !chief.ordered {
		when = "nothing shows that the update that lets go of it comes first"
	}
	h.Summary = fmt.Sprintf("%s cannot be deleted: it is still the %s of %s, and %s",
		target.Addr, chief.Path.Pattern(), andOthers(h.Links, len(blockers)), when)
	if h.Range.Filename == "" {
		h.Range = s.hazard(BlockedDestroy, chief.Change, chief.Path).Range
	}
	s.stopsAt(&h, destroyOf(target))
	return h
}

func (s *predictor) unblock(target *plan.Change, b blocker) string {
	parent, child := target.Addr, b.Change.Addr
	switch {
	case target.Action == plan.Delete && b.stays:
		return fmt.Sprintf("Take %s off %s, or delete the two together", parent, child)
	case target.Action == plan.Delete:
		return fmt.Sprintf("Apply in two steps: first the change to %s with %s still in the configuration, then the removal", child, parent)
	case b.Blocking.Attached && parent.Module == child.Module:
		return fmt.Sprintf("Add replace_triggered_by = [%s.%s%s.id] to %s, so that it is destroyed first. For this plan alone, pass -replace for it",
			parent.Type, parent.Name, parent.Key, child.Static())
	case b.Blocking.Attached:
		return fmt.Sprintf("Pass -replace for %s, so that it is destroyed first. To settle it for good, let a terraform_data in its module "+
			"carry the id of %s, and name that in its replace_triggered_by", child, parent)
	case b.stays && s.destroysLast(target):
		return fmt.Sprintf("Set %s of %s by a reference to %s, and do not ignore its changes", b.Path.Pattern(), child, parent)
	}
	advice := fmt.Sprintf("Set create_before_destroy = true on %s", parent.Static())
	if name := s.Facts.UniqueName(parent.Type); name != nil && s.renews(target, name.Argument) {
		advice += ", and " + freeName(name)
	}
	if b.stays {
		advice += fmt.Sprintf(". Then %s must take %s from a reference to it", child, b.Path.Pattern())
	}
	return advice
}
