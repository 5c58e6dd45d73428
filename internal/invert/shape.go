package invert

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A loss is a member that a collection once had. Its key, its value or both may be unknown (zero).
type loss struct {
	key   addr.Key
	value cty.Value
}

// absent finds the edits by which a member was not in its collection.
func (v *inverter) absent(member *trace.Node, trail *trace.Trail) []Suspect {
	if member == nil || member.Within == nil || v.spent() {
		return nil
	}
	collection := member.Within
	lacks := func(option *trace.Node) float64 {
		switch {
		case !option.Known():
			return factorVague
		case option.IsMapping() && option.Member(member.Key).Missing(), option.Len() == 0:
			return factorPlausible
		case option.IsMapping(), slices.ContainsFunc(option.Members(), func(m *trace.Node) bool { return value.Same(m.Value(), member.Value()) }):
			return 0
		}
		return factorOtherLength
	}
	var found []Suspect
	inner := trail
	for n := collection; n.Op == trace.OpPass; n = n.Inner {
		inner = inner.Through(n)
		if n.Choice != nil {
			found = append(found, v.switched(n, inner, lacks)...)
			found = append(found, v.displaced(n, inner)...)
		}
		if n.Within != nil {
			// The whole collection may be new, or come from a parent that another choice picked.
			found = append(found, scaled(factorNewParent, v.admitted(n, inner))...)
			found = append(found, v.rerouted(n, nil, inner, lacks)...)
		}
	}
	return append(found, v.admitted(member, trail)...)
}

// displaced finds the edits by which an option that is now skipped stood in the taken one's place.
func (v *inverter) displaced(n *trace.Node, trail *trace.Trail) []Suspect {
	var found []Suspect
	for _, skipped := range n.Choice.Skipped {
		if missing := skipped.Core; missing.Op == trace.OpMissing && missing.Source != nil {
			found = append(found, unpassed(missing, cty.NilVal, trail))
		} else if missing.Op == trace.OpMissing {
			found = append(found, scaled(factorVague, v.held(missing.Within, loss{key: missing.Key}, trail))...)
		}
	}
	return found
}

// rerouted finds the edits by which a choice above a member picked a collection whose part at path rates well.
func (v *inverter) rerouted(member *trace.Node, path addr.Path, trail *trace.Trail, rate func(*trace.Node) float64) []Suspect {
	path = append(addr.Path{member.Key}, path...)
	var found []Suspect
	for n := member.Within; n.Op == trace.OpPass && !v.spent(); n = n.Inner {
		if n.Choice != nil {
			found = append(found, v.switched(n, trail, func(option *trace.Node) float64 { return rate(option.At(path...)) })...)
		}
		if n.Within != nil {
			found = append(found, v.rerouted(n, path, trail, rate)...)
		}
	}
	return found
}

// admitted finds the edits, at the collection itself, by which it lacked the member.
func (v *inverter) admitted(member *trace.Node, trail *trace.Trail) []Suspect {
	n := member.Within
	for ; n.Op == trace.OpPass; n = n.Inner {
		trail = trail.Through(n)
	}
	if n.Op != trace.OpCollection {
		if !n.IsCollection() || n.Op == trace.OpFixed {
			return nil
		}
		return slices.Concat(v.atCore(n, value.With(n.Value(), addr.Path{member.Key}, cty.NilVal), trail)...)
	}
	i, ok := n.Collection.Find(member.Key)
	if !ok || v.spent() {
		return nil
	}
	b, s := n.Collection, &n.Collection.Entries[i]
	var found []Suspect
	if b.Written && s.From == nil {
		found = append(found, added(n, i, trail))
	}
	if s.Guard != nil {
		found = append(found, slices.Concat(v.was(s.Guard, cty.False, trail)...)...)
	}
	if s.Label != nil && b.Grouped != nil {
		found = append(found, anyOf(factorRegrouped, v.was(s.Label, cty.NilVal, trail))...)
	} else if s.Label != nil && s.Label.Core.Op != trace.OpFixed && (b.Rekeyed || b.Written && s.Label.Op != trace.OpLiteral) {
		found = append(found, anyOf(factorVague, v.was(s.Label, cty.NilVal, trail))...)
	}
	if b.Wrapped != nil {
		found = append(found, slices.Concat(v.scalar(b.Wrapped, value.Null, trail)...)...)
	}
	for _, from := range append(slices.Clip(s.Factors), s.From) {
		found = append(found, v.absent(from, trail)...)
	}
	if b.ByValue && s.From != nil && !s.From.IsCollection() {
		found = append(found, anyOf(factorWasBlank, v.was(s.From, value.Null, trail))...)
	}
	for _, input := range b.Inputs {
		if b.Counted {
			found = append(found, slices.Concat(v.was(input, cty.NumberIntVal(int64(i)), trail)...)...)
		} else {
			found = append(found, v.nudged(input, -1, trail)...)
		}
	}
	return found
}

// nudged suspects a bound of being one off, or else any other value.
func (v *inverter) nudged(bound *trace.Node, by float64, trail *trace.Trail) []Suspect {
	if number, ok := value.Number(bound.Value()); ok && number+by > 0 {
		return anyOf(factorOffByOne, v.was(bound, cty.NumberFloatVal(number+by), trail))
	}
	return anyOf(factorVague, v.was(bound, cty.NilVal, trail))
}

func added(n *trace.Node, i int, trail *trace.Trail) Suspect {
	s, member := &n.Collection.Entries[i], n.Collection.Member(i)
	suspect := Suspect{Kind: Added, Exact: true, At: member.Range(), Module: n.Module(), Name: s.Name, Node: member, Trail: trail, Weight: weightAdded}
	if n.Expr != nil {
		suspect.Site = trace.Site{Place: n.Place(), Member: n.Collection.Key(i)}
	}
	switch {
	case s.Label != nil:
		suspect.At = s.Label.Range()
	case member.Collection != nil && member.Collection.Block && !member.Collection.Named && len(member.Collection.Entries) > 0:
		suspect.At = member.Collection.Member(0).Range()
	}
	suspect.At = startOf(suspect.At)
	return suspect
}

// held finds the edits by which a collection had one more member.
func (v *inverter) held(collection *trace.Node, lost loss, trail *trace.Trail) []Suspect {
	if v.spent() {
		return nil
	}
	has := func(option *trace.Node) float64 {
		_, named := lost.key.Name()
		switch {
		case !option.Known():
			return factorVague
		case named && option.IsMapping() && option.Member(lost.key).Missing(), option.Len() == 0:
			return 0
		case named && option.IsMapping(), slices.ContainsFunc(option.Members(), func(m *trace.Node) bool { return trace.Fits(m, lost.value) }):
			return factorConfirmed
		case option.Len() > collection.Len():
			return factorPlausible
		}
		return factorVague
	}
	var found []Suspect
	n := collection
	for ; n.Op == trace.OpPass; n = n.Inner {
		trail = trail.Through(n)
		if n.Choice != nil {
			found = append(found, v.switched(n, trail, has)...)
			for _, skipped := range n.Choice.Skipped {
				found = append(found, v.held(skipped, lost, trail)...)
			}
		}
		if n.Within != nil {
			found = append(found, v.rerouted(n, nil, trail, has)...)
		}
	}
	if n.Op != trace.OpCollection {
		return append(found, v.heldByValue(n, lost, trail)...)
	}
	return append(found, v.heldByCollection(n, lost, trail)...)
}

func (v *inverter) heldByValue(n *trace.Node, lost loss, trail *trace.Trail) []Suspect {
	if n.Op == trace.OpFixed || n.Op == trace.OpCall && !n.Known() && !n.Failed() {
		return nil
	}
	key := lost.key
	if key.IsNone() {
		key = addr.IndexKey(n.Len())
	}
	member := lost.value
	if member == cty.NilVal {
		member = standIn(n)
	}
	found := slices.Concat(v.atCore(n, value.With(n.Value(), addr.Path{key}, member), trail)...)
	for i := range found {
		found[i].Exact = found[i].Exact && lost.value != cty.NilVal
	}
	return found
}

func (v *inverter) heldByCollection(n *trace.Node, lost loss, trail *trace.Trail) []Suspect {
	b := n.Collection
	var found []Suspect
	if b.Written {
		found = append(found, removed(n, lost, trail))
	}
	name, named := lost.key.Name()
	for i := range b.Dropped[:min(len(b.Dropped), maxCompared)] {
		s := &b.Dropped[i]
		switch {
		case s.DroppedForItsValue() && lost.value != cty.NilVal:
			found = append(found, slices.Concat(v.was(s.Guard, lost.value, trail)...)...)
		case s.DroppedForItsValue():
			found = append(found, anyOf(factorVague, v.was(s.Guard, cty.NilVal, trail))...)
		case named && b.Named && s.Name == name, !b.Named && trace.Fits(s.Value(), lost.value):
			found = append(found, anyOf(factorConfirmed, v.was(s.Guard, cty.True, trail))...)
		case !named || !b.Named:
			found = append(found, anyOf(factorOtherDropped, v.was(s.Guard, cty.True, trail))...)
		}
	}
	found = append(found, v.regrouped(b, lost, trail)...)
	for _, base := range b.Bases[:min(len(b.Bases), maxCompared)] {
		found = append(found, v.held(base, lossIn(n, lost), trail)...)
	}
	for _, input := range b.Inputs {
		if b.Counted {
			found = append(found, slices.Concat(v.was(input, cty.NumberIntVal(int64(len(b.Entries)+1)), trail)...)...)
		} else {
			found = append(found, v.nudged(input, 1, trail)...)
		}
	}
	return found
}

// regrouped finds the edits by which an element of another group was in this one, or in the group that is lost.
func (v *inverter) regrouped(b *trace.Collection, lost loss, trail *trace.Trail) []Suspect {
	if len(b.Grouped) == 0 {
		return nil
	}
	group, named := lost.key.Name()
	members := []cty.Value{lost.value}
	switch {
	case !b.Named:
		group = b.Entries[0].Name
	case !named:
		return nil
	case lost.value != cty.NilVal:
		members = value.Elements(lost.value)
	}
	var found []Suspect
	for i := range b.Grouped[:min(len(b.Grouped), maxCompared)] {
		entry := &b.Grouped[i]
		// An element that is grouped whole holds its key too, which then differs.
		wasMember := func(member cty.Value) bool {
			return member == cty.NilVal || !slices.ContainsFunc(trace.ExactMismatches(entry.Value(), member), func(m trace.Mismatch) bool {
				return m.Node.Core != entry.Label.Core
			})
		}
		if entry.Name != group && slices.ContainsFunc(members, wasMember) {
			found = append(found, anyOf(factorRegrouped, v.was(entry.Label, cty.StringVal(group), trail))...)
		}
	}
	return found
}

// lossIn is what a loss from the collection says of its bases.
func lossIn(n *trace.Node, lost loss) loss {
	b := n.Collection
	if b.Rekeyed {
		lost.key = addr.Key{}
	}
	switch {
	case b.Block || isLoop(n) && len(b.Entries) == 0:
		lost.value = cty.NilVal
	case isLoop(n) && !value.Same(b.Member(0).Value(), b.Entries[0].From.Value()):
		lost.value = unwrapped(lost.value, b.Entries[0].From, b.Member(0))
	}
	return lost
}

// unwrapped takes from a text what a loop puts around each element, as one input and its output show.
// It is cty.NilVal where the loop does more than that.
func unwrapped(lost cty.Value, input, output *trace.Node) cty.Value {
	inner, _ := input.Text()
	outer, _ := output.Text()
	before, after, wraps := strings.Cut(outer, inner)
	if lost == cty.NilVal || inner == "" || !wraps {
		return cty.NilVal
	}
	text, _ := value.Text(lost)
	text, starts := strings.CutPrefix(text, before)
	if text, ends := strings.CutSuffix(text, after); starts && ends && text != "" {
		return cty.StringVal(text)
	}
	return cty.NilVal
}

func removed(n *trace.Node, lost loss, trail *trace.Trail) Suspect {
	name, named := lost.key.Name()
	s := Suspect{Kind: Removed, At: startOf(n.Range()), Module: n.Module(), Name: name, Old: lost.value, Exact: true, Node: n, Trail: trail, Weight: weightRemoved}
	if n.Collection.Block && len(n.Collection.Bases) > 0 {
		s.Weight *= factorHasDynamic
	}
	if n.Expr == nil {
		return s
	}
	key := addr.IndexKey(len(n.Collection.Entries))
	if n.Collection.Named {
		if key = lost.key; !named {
			key = addr.NameKey("removed")
		}
	}
	if s.Site, s.Assumption = (trace.Site{Place: n.Place(), Member: key}), lost.value; lost.value == cty.NilVal {
		s.Assumption = standIn(n)
	}
	return s
}

// standIn is a member that the collection might have had.
func standIn(collection *trace.Node) cty.Value {
	keys := collection.Keys()
	if len(keys) == 0 {
		return cty.StringVal("x")
	}
	return probe(collection.Member(keys[len(keys)-1]).Value())
}

// encloses reports whether inner starts within outer.
func encloses(outer, inner hcl.Range) bool {
	return outer.Filename == inner.Filename && outer.ContainsOffset(inner.Start.Byte)
}
