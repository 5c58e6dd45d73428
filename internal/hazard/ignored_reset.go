package hazard

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

var ignoredReset = Description{
	Name:    IgnoredReset,
	Summary: "A replacement resets a value that ignore_changes was keeping.",
	Detail: "ignore_changes covers updates only. A new object takes the configured value, so what was " +
		"set outside Terraform, such as a capacity that an autoscaler raised, is lost. Copy the live value " +
		"into the configuration before the replacement.",
	find: findIgnoredResets,
}

// reset is a kept value that the new object will not have.
type reset struct {
	lifecycle.Ignored
	old, configured cty.Value
}

func findIgnoredResets(s *predictor) []Hazard {
	var found []Hazard
	for _, change := range s.Index.Managed() {
		if change.Action != plan.Replace {
			continue
		}
		var resets []reset
		for _, entry := range lifecycle.IgnoredPaths(s.block(change.Addr.Resource), s.Facts) {
			old, configured := value.At(change.Before.Value(), entry.Path...), value.At(change.After.Value(), entry.Path...)
			resets = append(resets, s.resets(change, entry, old, configured)...)
		}
		if len(resets) > 0 {
			found = append(found, s.resetHazard(change, resets))
		}
	}
	return found
}

func (s *predictor) resetHazard(change *plan.Change, resets []reset) Hazard {
	chief := resets[0]
	h := s.hazard(IgnoredReset, change, chief.Path)
	h.Range = chief.At
	h.Summary = fmt.Sprintf("Replacing %s resets %s from %s to %s: ignore_changes does not cover a new object",
		change.Addr, chief.Path, s.show(change, chief.Path, chief.old), s.show(change, chief.Path, chief.configured))
	if len(resets) > 1 {
		h.Summary += fmt.Sprintf(". So it is with %d more of the ignored values, such as %s", len(resets)-1, resets[1].Path)
	}
	h.Advice = fmt.Sprintf("Copy the live value of %s into the configuration before you apply, or avoid the replacement", chief.Path)
	return h
}

// resets compares what was kept with what the new object gets. An unknown may turn out the same, and
// a value that is only added loses nothing.
func (s *predictor) resets(change *plan.Change, entry lifecycle.Ignored, old, configured cty.Value) []reset {
	if old.IsNull() || !old.IsKnown() || survives(old, configured) || s.respelled(change, entry.Path, old, configured) {
		return nil
	}
	single := value.IsSequence(old) && value.IsSequence(configured) && old.LengthInt() == 1 && configured.LengthInt() == 1
	if !value.IsMapping(old) && !single {
		return []reset{{entry, old, configured}}
	}
	var found []reset
	for key, member := range value.Members(old) {
		found = append(found, s.resets(change, lifecycle.Ignored{Path: entry.Path.With(key), At: entry.At}, member, value.At(configured, key))...)
	}
	return found
}

// survives reports whether all of the old value may be in the new one. Lists count as sets.
func survives(old, configured cty.Value) bool {
	switch {
	case !configured.IsKnown() || old.IsNull() || value.Alike(old, configured):
		return true
	case value.IsMapping(old):
		for key, member := range value.Members(old) {
			if !survives(member, value.At(configured, key)) {
				return false
			}
		}
		return true
	case value.IsSequence(old):
		elements := value.Elements(configured)
		return !slices.ContainsFunc(value.Elements(old), func(kept cty.Value) bool {
			return !slices.ContainsFunc(elements, func(element cty.Value) bool { return survives(kept, element) })
		})
	}
	return false
}

// respelled reports whether the entry was there to hide another spelling of the configured value.
func (s *predictor) respelled(change *plan.Change, path plan.Path, old, configured cty.Value) bool {
	object := change.Before.Value()
	return s.Facts.Respelled(facts.Spelling{
		Type: change.Addr.Type, Argument: path.Pattern(), Configured: configured, Stored: old,
		Holder: value.At(object, path[:len(path)-1]...), Object: object,
		Owner: func(id string) []cty.Value {
			if owner := s.owner(cty.StringVal(id)); owner != nil {
				return []cty.Value{owner.Before.Value()}
			}
			return nil
		},
	}) != nil
}
