// Package diff finds the smallest pieces in which two values differ. It pairs the elements of a set
// by what identifies them, and looks inside JSON documents. It masks nothing.
package diff

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// Part is a piece that differs. Before is null for what is new, and After for what goes.
type Part struct {
	Steps         []Step
	Before, After cty.Value
	// InDocument is set where the steps lead into a string that holds JSON.
	InDocument bool
}

// Step leads to a member. An element's key is its place in the new value, or in the old one if it goes.
type Step struct {
	Key addr.Key
	// Identity tells an element from the others, where something does.
	Identity []Field
}

// Path gives the keys of the steps.
func (p Part) Path() addr.Path {
	path := make(addr.Path, len(p.Steps))
	for i, step := range p.Steps {
		path[i] = step.Key
	}
	return path
}

func (p Part) into(step Step, before, after cty.Value) Part {
	return Part{append(slices.Clip(p.Steps), step), before, after, p.InDocument}
}

// Members splits an element that comes or goes into what it sets, less what identifies it already.
// Any other part is its own only member.
func (p Part) Members() (members []Part) {
	whole := p.After
	if whole.IsNull() {
		whole = p.Before
	}
	if len(p.Steps) == 0 || p.Before.IsNull() == p.After.IsNull() || !value.IsMapping(whole) {
		return []Part{p}
	}
	for key := range value.Members(Trim(whole)) {
		if !slices.ContainsFunc(p.Steps[len(p.Steps)-1].Identity, func(f Field) bool { return f.Path[0] == key }) {
			members = append(members, p.into(Step{Key: key}, value.At(p.Before, key), value.At(p.After, key)))
		}
	}
	if len(members) == 0 {
		return []Part{p}
	}
	return members
}

// Values lists the parts in which two values differ. A mere change of order has none.
func Values(before, after cty.Value) []Part { return Part{Before: before, After: after}.split(nil) }

// shortList is the length up to which a list of plain values reads best as a whole.
const shortList = 4

func (p Part) split(parts []Part) []Part {
	if p.InDocument && value.Same(p.Before, p.After) || !p.InDocument && value.Alike(p.Before, p.After) {
		return parts
	}
	if before, after, ok := documents(p.Before, p.After); ok {
		return Part{p.Steps, before, after, true}.split(parts)
	}
	both := func(is func(cty.Value) bool) bool {
		return (is(p.Before) || p.Before.IsNull()) && (is(p.After) || p.After.IsNull())
	}
	switch {
	case both(value.IsMapping):
		for _, key := range keysOfBoth(p.Before, p.After) {
			parts = p.into(Step{Key: key}, value.At(p.Before, key), value.At(p.After, key)).split(parts)
		}
		return parts
	case both(value.IsSequence):
		return p.splitElements(parts)
	}
	return append(parts, p)
}

// documents decodes two texts of JSON, of which one may be missing.
func documents(before, after cty.Value) (old, now cty.Value, ok bool) {
	old, wasDocument := value.Document(before)
	now, isDocument := value.Document(after)
	return old, now, wasDocument && (isDocument || value.Empty(after)) || isDocument && value.Empty(before)
}

func keysOfBoth(before, after cty.Value) []addr.Key {
	var names []string
	for _, side := range []cty.Value{before, after} {
		for key := range value.Members(side) {
			name, _ := key.Name()
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return addr.Attr(slices.Compact(names)...)
}

func (p Part) splitElements(parts []Part) []Part {
	before, after := value.Elements(p.Before), value.Elements(p.After)
	pairs := pair(before, after)
	plain := !slices.ContainsFunc(before, value.IsCollection) && !slices.ContainsFunc(after, value.IsCollection)
	if plain && len(pairs) > 0 && max(len(before), len(after)) <= shortList && !slices.ContainsFunc(after, isText) {
		return append(parts, p)
	}
	for _, paired := range pairs {
		element := p.into(Step{addr.IndexKey(paired.index), identify(paired.before, paired.after)}, paired.before, paired.after)
		if paired.before.IsNull() || paired.after.IsNull() {
			parts = append(parts, element)
		} else {
			parts = element.split(parts)
		}
	}
	return parts
}

// Trim leaves out the members that providers store for what is not set.
func Trim(v cty.Value) cty.Value {
	switch {
	case value.IsMapping(v):
		members := map[string]cty.Value{}
		for key, member := range value.Members(v) {
			name, _ := key.Name()
			if !value.Empty(member) || member.Type() == cty.Number {
				members[name] = Trim(member)
			}
		}
		return cty.ObjectVal(members)
	case value.IsSequence(v):
		elements := value.Elements(v)
		for i, element := range elements {
			elements[i] = Trim(element)
		}
		return cty.TupleVal(elements)
	}
	return v
}
