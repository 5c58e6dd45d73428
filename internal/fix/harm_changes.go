package fix

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// hiddenChanges finds the changes that should stay and are gone.
func (h *comparison) hiddenChanges() (found []objection) {
	for _, change := range h.baseline.Changes {
		if acts(change) && change.Deposed == "" {
			found = object(found, change.Addr, "", h.hidden(change))
		}
	}
	return found
}

// addedChanges finds what the trial does that the baseline does not.
func (h *comparison) addedChanges() (found []objection) {
	for _, change := range h.after.Plan.Changes {
		if acts(change) && change.Deposed == "" {
			reason := h.addedAction(change)
			if found = object(found, change.Addr, "", reason); reason == "" {
				found = append(found, h.addedValues(change)...)
			}
		}
	}
	return found
}

// clarified reports whether a neutral fix acts on the instance.
func (h *comparison) clarified(instance addr.Instance) bool {
	return slices.ContainsFunc(h.causesOf(instance), func(c *cause.Cause) bool { return h.fixed[c] != nil && h.fixed[c].neutral })
}

// hidden judges whether a change that should stay is still there.
func (h *comparison) hidden(was *plan.Change) string {
	if h.allowed.readdressed(was.Addr) || slices.Contains(h.allowed.spares, was.Addr) && was.Action != plan.Replace && h.onlyAltered(was) {
		return ""
	}
	is, causes := h.outcome(was), h.causesOf(was.Addr)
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
func (h *comparison) onlyAltered(was *plan.Change) bool {
	is := h.outcome(was)
	for key, after := range value.Members(was.After.Value()) {
		path := plan.Path{key}
		if was.Before != nil && after.IsWhollyKnown() && differs(was, path) && !differs(is, path) && !h.altered(was.Addr, path.Head()) {
			return false
		}
	}
	return true
}

func (h *comparison) addedAction(is *plan.Change) string {
	was, name := h.was.Change(is.OldAddr()), local(is.Addr.Resource)
	switch {
	case slices.Contains(h.allowed.adds, name):
		return ""
	case is.Destroys() && slices.Contains(h.allowed.imports, is.Addr):
		return fmt.Sprintf("%s would be replaced all the same", is.Addr)
	case is.Destroys() && !was.Destroys() && !h.mayDestroy(is):
		return fmt.Sprintf("it would %s %s", is.Action, is.Addr)
	case is.Action == plan.Forget && (slices.Contains(h.allowed.forgets, name) || was != nil && was.Action == plan.Forget):
		return ""
	case is.Action == plan.Forget:
		return fmt.Sprintf("it would forget %s", is.Addr)
	case is.Action != plan.Update && !acts(was) && !h.plannedAnew(is):
		return fmt.Sprintf("it would %s %s", is.Action, is.Addr)
	}
	return ""
}

// mayDestroy reports whether a fix declares that the object goes, by its old or its new address.
func (h *comparison) mayDestroy(is *plan.Change) bool {
	named := func(instance addr.Instance) bool { return instance == is.Addr || instance == is.OldAddr() }
	return slices.ContainsFunc(h.allowed.replaces, named) || slices.ContainsFunc(h.allowed.drops, named)
}

// plannedAnew reports whether the baseline says nothing of the values that the change should have.
func (h *comparison) plannedAnew(is *plan.Change) bool {
	return slices.Contains(h.allowed.replaces, is.Addr) || h.allowed.readdressed(is.Addr) || h.clarified(is.Addr) ||
		h.was.Change(is.OldAddr()) == nil && h.baseline.Errored
}

func (h *comparison) addedValues(is *plan.Change) (found []objection) {
	if slices.Contains(h.allowed.adds, local(is.Addr.Resource)) || h.plannedAnew(is) {
		return nil
	}
	was := h.was.Change(is.OldAddr())
	ripples := h.allowed.ripples || len(h.allowed.replaces) > 0
	for key, after := range value.Members(is.After.Value()) {
		path := plan.Path{key}
		switch {
		case !differs(is, path), ripples && !after.IsWhollyKnown():
		case h.altered(is.Addr, path.Head()) && (acts(was) || slices.Contains(h.allowed.updates, is.Addr)):
		case was != nil && agrees(value.At(was.After.Value(), key), after):
		case acts(was) && len(h.allowed.readdresses) > 0 && restores(value.At(is.Before.Value(), key), value.At(was.After.Value(), key), after):
		case acts(was) && !after.IsKnown() && h.configured(is.Addr, path) != nil && h.configured(is.Addr, path).Missing():
			// Which attributes a provider computes anew depends on which arguments change.
		default:
			found = object(found, is.Addr, path.Head(), fmt.Sprintf("it would change %s of %s", path.Head(), is.Addr))
		}
	}
	return found
}

// restores reports whether each part of a value is as it is stored, or as the baseline plans it, or
// is new and not yet known. Moves do that to a collection of all the instances of a block.
func restores(stored, planned, got cty.Value) bool {
	switch {
	case value.Alike(stored, got), agrees(planned, got), !got.IsKnown() && stored.IsNull():
		return true
	case value.IsMapping(got) && value.IsMapping(planned):
		for key := range value.Members(planned) {
			if _, kept := value.Member(got, key); !kept {
				return false
			}
		}
		for key, member := range value.Members(got) {
			if _, wanted := value.Member(planned, key); !wanted || !restores(value.At(stored, key), value.At(planned, key), member) {
				return false
			}
		}
		return true
	case value.IsSequence(got) && value.IsSequence(planned) && len(value.Elements(got)) == len(value.Elements(planned)):
		known := slices.Concat(value.Elements(stored), value.Elements(planned))
		return !slices.ContainsFunc(value.Elements(got), func(element cty.Value) bool {
			return element.IsWhollyKnown() && !slices.ContainsFunc(known, func(other cty.Value) bool { return value.Alike(other, element) })
		})
	}
	return false
}

func (h *comparison) altered(instance addr.Instance, name string) bool {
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
