package hazard

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Values evaluates a configuration. What it cannot evaluate is unknown.
type Values interface {
	// Argument returns a top-level argument of the instance, given the old values of all that it
	// refers to. One that is not set is null.
	Argument(instance addr.Instance, name string) cty.Value
	// Pending reports whether the value at path in the instance's provider block has a part that
	// Terraform knows only during apply, and where that part is written.
	Pending(instance addr.Instance, path plan.Path) (hcl.Range, bool)
}

// part is a value with its place in an object.
type part struct {
	path  plan.Path
	value cty.Value
}

// parts returns the plain values at a pattern, through every list on the way and at its end. An
// unknown stands for all that lies inside it.
func parts(path plan.Path, within cty.Value, names []string) []part {
	switch {
	case value.IsSequence(within):
		var found []part
		for key, element := range value.Members(within) {
			found = append(found, parts(path.With(key), element, names)...)
		}
		return found
	case within.IsNull():
		return nil
	case len(names) == 0 || !within.IsKnown():
		return []part{{path, within}}
	}
	key := addr.NameKey(names[0])
	return parts(path.With(key), value.At(within, key), names[1:])
}

// leaves returns every plain value inside a value.
func leaves(path plan.Path, within cty.Value) []part {
	if !value.IsCollection(within) {
		return []part{{path, within}}
	}
	var found []part
	for key, member := range value.Members(within) {
		found = append(found, leaves(path.With(key), member)...)
	}
	return found
}

// oldParts returns the values at a pattern in the old object.
func (s *predictor) oldParts(change *plan.Change, pattern string) []part {
	return s.partsOf(change, change.Before, pattern)
}

// newParts returns the values at a pattern in the planned object.
func (s *predictor) newParts(change *plan.Change, pattern string) []part {
	return s.partsOf(change, change.After, pattern)
}

// partsOf asks the configuration for what plan text hides: that is unchanged, and so as configured.
func (s *predictor) partsOf(change *plan.Change, object *plan.Object, pattern string) []part {
	if object == nil {
		return nil
	}
	names := strings.Split(pattern, ".")
	if s.Values == nil || !s.hidden(change, pattern) {
		return parts(nil, object.Value(), names)
	}
	configured := parts(plan.Attr(names[0]), s.Values.Argument(change.Addr, names[0]), names[1:])
	return slices.DeleteFunc(configured, func(p part) bool { return !p.value.IsKnown() })
}

// hidden reports whether plan text leaves the argument out. It shows all of a create or a delete.
func (s *predictor) hidden(change *plan.Change, pattern string) bool {
	if !s.Plan.Partial() || change.Before == nil || change.After == nil {
		return false
	}
	names := strings.Split(pattern, ".")
	return len(parts(nil, change.Before.Value(), names))+len(parts(nil, change.After.Value(), names)) == 0
}

// first returns the first of the parts, or a null.
func first(found []part) part {
	if len(found) == 0 {
		return part{value: value.Null}
	}
	return found[0]
}

// text returns a plain value as text, and "" for any other.
func (p part) text() string {
	text, _ := value.Text(p.value)
	return text
}

// deletes reports whether the change ends the old object: it destroys it, and the provider is not set
// to merely forget it.
func (s *predictor) deletes(change *plan.Change) bool {
	return change.Destroys() && !s.holdsAny(change, s.Facts.Abandonments(change.Addr.Type))
}

// setsAny reports whether any of the old object's arguments has a value.
func (s *predictor) setsAny(change *plan.Change, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return first(s.oldParts(change, pattern)).text() != "" })
}

// holdsAny reports whether any of the old object's arguments has the value given for it.
func (s *predictor) holdsAny(change *plan.Change, values map[string]string) bool {
	for pattern, wanted := range values {
		if first(s.oldParts(change, pattern)).text() == wanted {
			return true
		}
	}
	return false
}
