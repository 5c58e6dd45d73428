package fix

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// An offer is a candidate on trial for its problem.
type offer struct {
	*Problem
	*Candidate
}

// A hearing compares the plan of some offers with that of the unchanged copy. Each of its
// judgments is the reason to reject them, or "".
type hearing struct {
	*stack
	baseline *plan.Plan
	after    *Analysis
	// was and is hold the two plans' changes by address, and became the second's by its object's old address.
	was, is, became map[addr.Instance]*plan.Change

	fixed   map[*cause.Cause]*Candidate
	allowed effects
}

func (s *stack) hear(baseline *plan.Plan, after *Analysis, offers []offer) *hearing {
	h := &hearing{
		stack: s, baseline: baseline, after: after, was: currentChanges(baseline), is: currentChanges(after.Plan),
		became: map[addr.Instance]*plan.Change{}, fixed: map[*cause.Cause]*Candidate{},
	}
	for _, change := range h.is {
		if change.Before != nil {
			h.became[object(change)] = change
		}
	}
	for _, o := range offers {
		h.allowed.add(o.effects)
		h.allowed.neutral = h.allowed.neutral || o.neutral
		if o.Cause != nil {
			h.fixed[o.Cause] = o.Candidate
		}
	}
	return h
}

// object is the address that the change's object has in the state.
func object(change *plan.Change) addr.Instance {
	if change.MovedFrom != nil {
		return *change.MovedFrom
	}
	return change.Addr
}

// outcome is what the trial does where the baseline has this change.
func (h *hearing) outcome(was *plan.Change) *plan.Change {
	if was != nil && was.Before != nil && h.became[object(was)] != nil {
		return h.became[object(was)]
	} else if was != nil {
		return h.is[was.Addr]
	}
	return nil
}

// harm judges what the offers do besides their purpose.
func (h *hearing) harm() string {
	for _, change := range h.baseline.Changes {
		if acts(change) && change.Deposed == "" {
			if reason := h.hidden(change); reason != "" {
				return reason
			}
		}
	}
	for _, change := range h.after.Plan.Changes {
		if acts(change) && change.Deposed == "" {
			if reason := h.added(change); reason != "" {
				return reason
			}
		}
	}
	for _, found := range h.after.Hazards {
		if found.Kind == hazard.IgnoredReset && h.altered(found.Addr, found.Path.Head()) {
			continue // the fix ignores the argument so that only a new object takes its value
		}
		// An edit that changes no value can only bring to light a hazard that was there.
		if !hasHazard(h.Hazards, found) && !h.allowed.readdressed(found.Addr) && !h.clarified(found.Addr) {
			return fmt.Sprintf("it brings a new hazard: %s of %s", found.Kind, found.Addr)
		}
	}
	return ""
}

func hasHazard(hazards []hazard.Hazard, wanted hazard.Hazard) bool {
	return slices.ContainsFunc(hazards, func(h hazard.Hazard) bool { return h.Kind == wanted.Kind && h.Addr == wanted.Addr })
}

// clarified reports whether a neutral fix acts on the instance.
func (h *hearing) clarified(instance addr.Instance) bool {
	return slices.ContainsFunc(h.causes[h.changes[instance]], func(c *cause.Cause) bool { return h.fixed[c] != nil && h.fixed[c].neutral })
}

// hidden judges whether a change that should stay is still there.
func (h *hearing) hidden(was *plan.Change) string {
	if h.allowed.readdressed(was.Addr) || slices.Contains(h.allowed.spares, was.Addr) && was.Action != plan.Replace && h.onlyAltered(was) {
		return ""
	}
	is, causes := h.outcome(was), h.causes[h.changes[was.Addr]]
	for _, c := range causes {
		// A neutral fix settles what the analysis could not.
		if h.fixed[c] != nil || h.allowed.neutral && (c.Kind == cause.Unexplained || c.Kind == cause.Recomputed) {
			continue
		}
		for _, start := range h.startsOn(c, was.Addr) {
			path := coarse(start.Path)
			switch {
			case !acts(is), len(path) == 0 && weight(is) < weight(was) && was.Reason != plan.Triggered:
				return fmt.Sprintf("it hides the %s of %s", was.Action, was.Addr)
			case len(path) == 0 || !differs(was, path):
			case !differs(is, path):
				return fmt.Sprintf("it hides the change to %s of %s", path.Head(), was.Addr)
			}
		}
	}
	if targeted := slices.ContainsFunc(causes, func(c *cause.Cause) bool { return h.fixed[c] != nil }); !targeted && !h.allowed.neutral && weight(is) < weight(was) {
		return fmt.Sprintf("it hides the %s of %s", was.Action, was.Addr)
	}
	return ""
}

// onlyAltered reports whether the change is a create, or all that it sets anew may be altered.
func (h *hearing) onlyAltered(was *plan.Change) bool {
	is := h.outcome(was)
	for key, after := range value.Members(was.After.Value()) {
		path := plan.Path{key}
		if was.Before != nil && after.IsWhollyKnown() && differs(was, path) && !differs(is, path) && !h.altered(was.Addr, path.Head()) {
			return false
		}
	}
	return true
}

// added judges whether the trial does something that the baseline did not.
func (h *hearing) added(is *plan.Change) string {
	was, name := h.was[object(is)], local(is.Addr.Resource)
	replaced := slices.Contains(h.allowed.replaces, is.Addr)
	switch {
	case slices.Contains(h.allowed.adds, name):
		return ""
	case destroys(is) && slices.Contains(h.allowed.imports, is.Addr):
		return fmt.Sprintf("%s would be replaced all the same", is.Addr)
	case destroys(is) && !destroys(was) && !replaced && !slices.Contains(h.allowed.drops, object(is)):
		return fmt.Sprintf("it would %s %s", is.Action, is.Addr)
	case is.Action == plan.Forget && (slices.Contains(h.allowed.forgets, name) || was != nil && was.Action == plan.Forget):
		return ""
	case is.Action == plan.Forget:
		return fmt.Sprintf("it would forget %s", is.Addr)
	case replaced, h.allowed.readdressed(is.Addr), h.clarified(is.Addr), was == nil && h.baseline.Errored:
		return ""
	case is.Action != plan.Update && !acts(was):
		return fmt.Sprintf("it would %s %s", is.Action, is.Addr)
	}
	ripples := h.allowed.ripples || len(h.allowed.replaces) > 0
	for key, after := range value.Members(is.After.Value()) {
		path := plan.Path{key}
		switch {
		case !differs(is, path), ripples && !after.IsWhollyKnown():
		case h.altered(is.Addr, path.Head()) && (acts(was) || slices.Contains(h.allowed.updates, is.Addr)):
		case was != nil && agrees(value.At(was.After.Value(), key), after):
		case acts(was) && !after.IsKnown() && h.configured(is.Addr, path) != nil && h.configured(is.Addr, path).Missing():
			// Which attributes a provider computes anew depends on which arguments change.
		default:
			return fmt.Sprintf("it would change %s of %s", path.Head(), is.Addr)
		}
	}
	return ""
}

func (h *hearing) altered(instance addr.Instance, name string) bool {
	block := h.Config.Resource(instance.Resource)
	if block == nil {
		return false
	}
	if tags := h.Facts.DefaultTags(instance.Type); tags != nil && slices.Contains(tags.Merged, name) {
		name = tags.Own
	}
	return slices.Contains(h.allowed.alters, argument{block.Header, name})
}

// coarse cuts a path at its first index, since the position of a set's element means nothing.
func coarse(path plan.Path) plan.Path {
	for i, step := range path {
		if _, indexed := step.Index(); indexed {
			return path[:i]
		}
	}
	return path
}

// differs reports whether the change gives the path another value, or an unknown one.
func differs(change *plan.Change, path plan.Path) bool {
	if !acts(change) {
		return false
	}
	return !value.Alike(value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...))
}

// weight orders changes by how much they disturb.
func weight(change *plan.Change) int {
	if !acts(change) {
		return 0
	}
	return slices.Index([]plan.Action{plan.Forget, plan.Update, plan.Create, plan.Delete, plan.Replace}, change.Action)
}
