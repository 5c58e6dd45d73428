package fix

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// missed judges whether the offer's target is gone.
func (h *comparison) missed(o offer) string {
	if o.Hazard != nil {
		if was := h.was.Change(o.Hazard.Addr); was == nil || was.Action != o.Hazard.Change.Action {
			return notReproduced
		}
		if hasHazard(h.after.Hazards, *o.Hazard) {
			return "the hazard remains"
		}
		return ""
	}
	for _, imported := range o.imports {
		if is := h.is.Change(imported); is == nil || !is.Importing {
			return fmt.Sprintf("%s is not imported", imported)
		}
	}
	if o.only != nil {
		return h.missedPart(o)
	}
	// A trial that fails is never judged, so a cause that stopped the plan has let it finish.
	stalled := o.Cause.Stalls() && h.baseline.Errored
	reproduced, helped := stalled, stalled
	for _, change := range o.Cause.Changes {
		was := h.was.Change(change.Addr)
		// An upgrade's other changes are its purpose.
		upgrade := o.Cause.Kind == cause.ModuleUpgrade || o.Cause.Kind == cause.ProviderUpgrade
		if !acts(was) || change.Deposed != "" || upgrade && !o.readdressed(change.Addr) {
			continue
		}
		better, reason := h.progress(o, was)
		if reason != "" {
			return reason
		}
		reproduced, helped = true, helped || better
	}
	switch {
	case !reproduced:
		return notReproduced
	case !helped:
		return "the plan is no better"
	}
	return ""
}

// missedPart judges an offer that is about some starts of its cause.
func (h *comparison) missedPart(o offer) string {
	for _, start := range o.only {
		was := h.was.Change(start.Change.Addr)
		if !differs(was, start.Path) {
			return notReproduced
		}
		if is := h.outcome(was); differs(is, start.Path) {
			return fmt.Sprintf("the plan would still %s %s", is.Action, is.Addr)
		}
	}
	return ""
}

const notReproduced = "the unchanged copy does not plan this change, so a trial proves nothing"

// progress judges one change of the offer's cause.
func (h *comparison) progress(o offer, was *plan.Change) (better bool, reason string) {
	is := h.outcome(was)
	if weight(is) == 0 || slices.Contains(o.imports, was.Addr) {
		return true, ""
	}
	if o.neutral && is.Destroys() && (h.mayDestroy(is) || is.MovedFrom != nil && h.goesAnyway(is)) {
		return is.MovedFrom != nil && is.Action == plan.Replace, ""
	}
	better = weight(is) < weight(was) || is.OldAddr() != is.Addr
	remains := fmt.Sprintf("the plan would still %s %s", is.Action, is.Addr)
	starts := h.startsOn(o.Cause, was.Addr)
	for _, start := range starts {
		path := coarse(start.Path)
		before, after := value.At(was.After.Value(), path...), value.At(is.After.Value(), path...)
		switch {
		case len(path) == 0 || !differs(was, path):
		case !differs(is, path):
			better = true
		case is.Action == plan.Replace && h.kept(was):
			// A new object takes the configured value even of what is ignored.
			better = better || len(is.ReplacePaths) < len(was.ReplacePaths)
		case o.neutral || h.sharedWithKept(was.Addr, path):
			better = better || !agrees(after, before)
		default:
			return false, remains
		}
	}
	if o.neutral {
		better = better || clearer(was, is)
		// What is left is real, unless the new plan's own analysis blames the same kind of cause again.
		if slices.ContainsFunc(h.after.Causes, func(c *cause.Cause) bool { return recurs(o.Cause, c, is.Addr, starts) }) {
			return false, remains
		}
		return better, ""
	}
	if !h.kept(was) && !slices.Contains(h.allowed.replaces, is.Addr) {
		return false, remains
	}
	return better, ""
}

// kept reports whether the change has a cause that may outlive the offers.
func (h *comparison) kept(was *plan.Change) bool {
	return slices.ContainsFunc(h.causesOf(was.Addr), func(c *cause.Cause) bool { return h.fixed[c] == nil || h.fixed[c].neutral })
}

// clearer reports whether the second change knows an attribute that the first does not.
func clearer(was, is *plan.Change) bool {
	for key, after := range value.Members(was.After.Value()) {
		if !after.IsWhollyKnown() && value.At(is.After.Value(), key).IsWhollyKnown() {
			return true
		}
	}
	return false
}

// recurs reports whether a cause of the trial's plan acts on the instance as the old one did.
func recurs(old, fresh *cause.Cause, instance addr.Instance, starts []cause.Start) bool {
	if slices.ContainsFunc(fresh.Lookups, func(lookup addr.Instance) bool { return slices.Contains(old.Lookups, lookup) }) {
		return slices.ContainsFunc(fresh.Changes, func(change *plan.Change) bool { return change.Addr == instance })
	}
	return fresh.Kind == old.Kind && slices.ContainsFunc(fresh.Starts, func(again cause.Start) bool {
		return again.Change.Addr == instance && slices.ContainsFunc(starts, func(start cause.Start) bool { return start.Path.Overlaps(again.Path) })
	})
}

// sharedWithKept reports whether a cause that stays acts on the path too.
func (h *comparison) sharedWithKept(instance addr.Instance, path plan.Path) bool {
	return slices.ContainsFunc(h.causesOf(instance), func(c *cause.Cause) bool {
		return h.fixed[c] == nil && slices.ContainsFunc(h.startsOn(c, instance), func(start cause.Start) bool {
			return len(start.Path) > 0 && start.Path.Overlaps(path)
		})
	})
}

func (s *stack) startsOn(c *cause.Cause, instance addr.Instance) []cause.Start {
	return s.starts[startKey{c, instance}]
}

type startKey struct {
	cause    *cause.Cause
	instance addr.Instance
}
