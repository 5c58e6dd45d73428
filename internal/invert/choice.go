package invert

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// maxOutranked is the longest sorted list whose every member is suspected for the one that is picked from it.
const maxOutranked = 16

// rechosen finds the edits by which the choice at n took another option, whose part at path was old.
func (v *inverter) rechosen(n *trace.Node, path addr.Path, old cty.Value, trail *trace.Trail) []Suspect {
	c := n.Choice
	if c == nil {
		return nil
	}
	found := v.switched(n, trail, func(option *trace.Node) float64 {
		switch part := option.At(path...); {
		case trace.Fits(part, old) && !value.Empty(old):
			return factorConfirmed
		case trace.Fits(part, old):
			return factorPlausible
		case gaveTime(part, old):
			return factorConfirmed
		case !part.Known() && !part.Failed():
			return factorVague
		}
		return 0
	})
	if c.Condition == nil && c.Other != nil && !value.Empty(old) && trace.Fits(c.Other().At(path...), old) {
		found = append(found, v.unlisted(n, trail)...)
	}
	if c.Wraps && len(path) == 0 {
		// The list may have been long enough for the index.
		found = append(found, v.held(n.Within, loss{value: old}, trail)...)
	}
	for _, skipped := range c.Skipped {
		if !old.IsNull() {
			found = append(found, slices.Concat(v.was(skipped.At(path...), old, trail)...)...)
		}
	}
	return found
}

// unlisted finds the edits by which the key of a lookup, or of an index in try, matched nothing, so that the default was taken.
func (v *inverter) unlisted(n *trace.Node, trail *trace.Trail) []Suspect {
	for ; n.Op == trace.OpPass && trail.Through(n) == trail; n = n.Inner {
		if c := n.Choice; c != nil && c.Selector != nil && c.Selector.Op != trace.OpLiteral && c.Selector.Known() {
			return withoutOld(anyOf(factorUnlistedKey, v.was(c.Selector, probe(c.Selector.Value()), trail)))
		}
	}
	return nil
}

// outranked finds the edits by which another member of a sorted list stood at the member's index.
func (v *inverter) outranked(member *trace.Node, old cty.Value, trail *trace.Trail) []Suspect {
	if member.Within.Len() > maxOutranked || member.IsCollection() {
		return nil
	}
	var found []Suspect
	for _, other := range member.Within.Members() {
		if other.Key != member.Key {
			found = append(found, anyOf(factorOutranked, v.was(other, old, trail))...)
		}
	}
	return found
}

// switched finds the edits by which a condition or a key chose another option. rate says how well
// an option fits the old value, with 0 for not at all.
func (v *inverter) switched(n *trace.Node, trail *trace.Trail, rate func(option *trace.Node) float64) []Suspect {
	c := n.Choice
	if c.Condition != nil && c.Other != nil {
		truth, _ := c.Condition.Truth()
		if factor := rate(c.Other()); factor > 0 {
			return anyOf(factor, v.was(c.Condition, cty.BoolVal(!truth), trail))
		}
	}
	if c.Selector == nil || c.Selector.Core.Op == trace.OpFixed {
		return nil
	}
	var found []Suspect
	if n.Within != nil && n.Within.Len() <= maxCompared {
		for _, key := range n.Within.Keys() {
			if key == n.Key || len(found) > 0 {
				continue
			}
			if factor := rate(n.Within.Member(key)); factor >= factorPlausible {
				found = anyOf(factor, v.was(c.Selector, value.OfKey(key), trail))
			}
		}
	}
	if len(found) == 0 {
		return anyOf(factorVague, v.was(c.Selector, cty.NilVal, trail))
	}
	return found
}
