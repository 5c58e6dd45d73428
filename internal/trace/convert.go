package trace

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

var primitiveTypes = map[string]cty.Type{"string": cty.String, "number": cty.Number, "bool": cty.Bool}

// convert applies a type constraint member by member. It reads the constraint's syntax rather than
// its type, so that an optional attribute's default keeps its line.
func (e *env) convert(n *Node, constraint hclsyntax.Expression) *Node {
	if constraint == nil || !n.Known() || n.IsNull() {
		return n
	}
	call, ok := constraint.(*hclsyntax.FunctionCallExpr)
	if !ok || len(call.Args) == 0 {
		return e.primitive(n, primitiveTypes[hcl.ExprAsKeyword(constraint)])
	}
	inner := call.Args[0]
	attributes, isObject := inner.(*hclsyntax.ObjectConsExpr)
	switch {
	case call.Name == "object" && isObject && n.IsMapping():
		return e.convertObject(n, attributes)
	case call.Name == "set" && n.IsSequence():
		return e.toSet(nil, e.convertMembers(n, inner))
	case call.Name == "list" && n.IsSequence(), call.Name == "map" && n.IsMapping():
		return e.convertMembers(n, inner)
	}
	return n
}

func (e *env) primitive(n *Node, kind cty.Type) *Node {
	if kind == cty.NilType || n.IsCollection() || n.Value().Type() == kind {
		return n
	}
	converted, err := convert.Convert(n.Value(), kind)
	if err != nil {
		return e.failure(nil, n)
	}
	pass := e.pass(nil, n)
	pass.value = converted
	return pass
}

func (e *env) convertMembers(n *Node, constraint hclsyntax.Expression) *Node {
	b := &Collection{Named: n.IsMapping(), Typed: true, Bases: []*Node{n}}
	for _, member := range n.Members() {
		s := drawn(member)
		s.node, s.lazy = nil, func() *Node { return e.convert(member, constraint) }
		b.Entries = append(b.Entries, s)
	}
	return e.collection(nil, b)
}

func (e *env) convertObject(n *Node, attributes *hclsyntax.ObjectConsExpr) *Node {
	b := &Collection{Named: true, Entries: make([]Entry, len(attributes.Items))}
	for i, item := range attributes.Items {
		name := hcl.ExprAsKeyword(item.KeyExpr)
		b.Entries[i] = Entry{Name: name, lazy: func() *Node { return e.convertAttribute(n.Member(addr.NameKey(name)), item.ValueExpr) }}
	}
	return e.collection(nil, b).marked(n.own & inherited)
}

func (e *env) convertAttribute(member *Node, constraint hclsyntax.Expression) *Node {
	optional, ok := constraint.(*hclsyntax.FunctionCallExpr)
	if !ok || optional.Name != "optional" || len(optional.Args) == 0 {
		return e.convert(member, constraint)
	}
	if len(optional.Args) > 1 && member.IsNull() {
		member = e.choose(nil, e.eval(optional.Args[1]), &Choice{Skipped: []*Node{member}})
	}
	return e.convert(member, optional.Args[0])
}

func (e *env) toSet(expr hclsyntax.Expression, sequences ...*Node) *Node {
	b := &Collection{Typed: true, Rekeyed: true, Bases: sequences}
	for _, sequence := range sequences {
		b.draw(sequence)
	}
	b.dropRepeats()
	b.sortByValue()
	n := e.collection(expr, b)
	n.isSet = true
	return n
}

func (b *Collection) draw(sequence *Node) {
	for _, member := range sequence.Members() {
		b.Entries = append(b.Entries, drawn(member))
	}
}

func (b *Collection) dropRepeats() {
	seen := map[string]bool{}
	b.Entries = slices.DeleteFunc(b.Entries, func(s Entry) bool {
		v := s.node.Value()
		text := value.Render(v)
		repeat := seen[text] && v.IsWhollyKnown()
		seen[text] = true
		return repeat
	})
}

// sortByValue orders strings and numbers as a set does. Other members keep their order.
func (b *Collection) sortByValue() {
	slices.SortStableFunc(b.Entries, func(x, y Entry) int {
		left, right := x.node.Value(), y.node.Value()
		if left.Type() == cty.Number && right.Type() == cty.Number {
			first, _ := value.Number(left)
			second, _ := value.Number(right)
			return cmp.Compare(first, second)
		}
		first, _ := value.Text(left)
		second, _ := value.Text(right)
		return cmp.Compare(first, second)
	})
}
