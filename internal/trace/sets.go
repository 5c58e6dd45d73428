package trace

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/value"
)

// PickedByRank reports whether n was taken by its index from a list, such as a sorted one, whose members'
// values decide their order. An edit to any other member can then put another value at that index.
func (n *Node) PickedByRank() bool {
	if !n.indexed || n.Within == nil || !n.Within.IsSequence() {
		return false
	}
	b := n.Within.Core.Collection
	for b != nil && !b.ByValue && len(b.Bases) == 1 {
		b = b.Bases[0].Core.Collection // tolist and the like keep the order
	}
	return b != nil && b.ByValue
}

// dropRepeats keeps the first of the members that are equal.
func (b *Collection) dropRepeats() {
	seen := map[string]bool{}
	b.Entries = slices.DeleteFunc(b.Entries, func(entry Entry) bool {
		v := entry.node.Value()
		text := value.Render(v)
		repeat := seen[text] && v.IsWhollyKnown()
		seen[text] = true
		return repeat
	})
}

// arrangeAsSet gives the members the order in which Terraform goes through a set.
func (b *Collection) arrangeAsSet() {
	for i := range b.Entries {
		b.Entries[i].Value()
	}
	b.ByValue, b.Rekeyed = true, true
	b.dropRepeats()
	if !slices.ContainsFunc(b.Entries, func(entry Entry) bool { return entry.node.IsCollection() }) {
		b.sortPrimitives()
		return
	}
	// The order of other values is go-cty's own, and the only way to learn it is to make a set of them.
	values := make([]cty.Value, len(b.Entries))
	for i, entry := range b.Entries {
		values[i] = entry.node.Value()
		if typed, err := convert.Convert(values[i], b.container.ElementType()); err == nil {
			values[i] = typed
		}
	}
	if !cty.CanSetVal(values) {
		return
	}
	entries := map[string][]Entry{}
	for i, v := range values {
		text := value.Render(v)
		entries[text] = append(entries[text], b.Entries[i])
	}
	b.Entries = b.Entries[:0]
	for _, v := range cty.SetVal(values).AsValueSlice() {
		text := value.Render(v)
		b.Entries, entries[text] = append(b.Entries, entries[text]...), nil
	}
}

// sortPrimitives orders numbers by size and the rest as text. Unknowns come first, and nulls last.
func (b *Collection) sortPrimitives() {
	slices.SortStableFunc(b.Entries, func(x, y Entry) int {
		left, right := x.node.Value(), y.node.Value()
		switch {
		case left.IsNull() && right.IsNull():
			return 0
		case left.IsNull():
			return 1
		case right.IsNull():
			return -1
		case left.Type() == cty.Number && right.Type() == cty.Number && left.IsKnown() && right.IsKnown():
			return left.AsBigFloat().Cmp(right.AsBigFloat())
		}
		first, _ := value.Text(left)
		second, _ := value.Text(right)
		return cmp.Compare(first, second)
	})
}

// commonMembers draws the members of each sequence, all converted to one type.
func (e *env) commonMembers(sequences []*Node) (members [][]Entry, element cty.Type, ok bool) {
	var types []cty.Type
	for _, sequence := range sequences {
		entries, own, ok := e.uniformMembers(sequence)
		if !ok {
			return nil, cty.NilType, false
		}
		if members = append(members, entries); len(entries) > 0 || own != cty.DynamicPseudoType {
			types = append(types, own)
		}
	}
	if element = commonType(types...); element == cty.NilType {
		return members, cty.DynamicPseudoType, !exactlyTyped(sequences...)
	}
	for _, entries := range members {
		if !e.retypeMembers(entries, element) && exactlyTyped(sequences...) {
			return nil, cty.NilType, false
		}
	}
	return members, element, true
}

// setOperation evaluates toset, setunion, setsubtract and setintersection.
func (e *env) setOperation(expr hclsyntax.Expression, name string, args []*Node) *Node {
	members, element, ok := e.commonMembers(args)
	if !ok {
		return nil
	}
	if name == "toset" || name == "setunion" {
		return e.collection(expr, &Collection{container: cty.Set(element), Bases: args, Entries: slices.Concat(members...)})
	}
	b := &Collection{container: cty.Set(element), Bases: args[:1], Inputs: args[1:], Entries: members[0]}
	for _, others := range members[1:] {
		held := map[string]bool{}
		for _, other := range others {
			held[value.Render(other.node.Value())] = true
		}
		b.keep(func(member *Node) bool { return held[value.Render(member.Value())] == (name == "setintersection") })
	}
	return e.collection(expr, b)
}

// product evaluates setproduct, which gives a list unless one of its arguments is a set.
func (e *env) product(expr hclsyntax.Expression, args []*Node) *Node {
	rows, containerOf := [][]Entry{nil}, cty.List
	var types []cty.Type
	for _, arg := range args {
		if len(rows)*arg.Len() > maxMembers {
			return e.tooLarge(expr, limitMembers, args...)
		}
		entries, element, ok := e.uniformMembers(arg)
		if !ok {
			return nil
		}
		if types = append(types, element); arg.Core.isSet {
			containerOf = cty.Set
		}
		var longer [][]Entry
		for _, row := range rows {
			for _, entry := range entries {
				longer = append(longer, append(slices.Clip(row), entry))
			}
		}
		rows = longer
	}
	b := &Collection{container: containerOf(cty.Tuple(types)), Rekeyed: true, Bases: args}
	for _, row := range rows {
		entry := Entry{node: e.collection(expr, &Collection{Entries: row})}
		for _, factor := range row {
			entry.Factors = append(entry.Factors, factor.From)
		}
		b.Entries = append(b.Entries, entry)
	}
	return e.collection(expr, b)
}
