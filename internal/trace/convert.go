package trace

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/addr"
)

var primitiveTypes = map[string]cty.Type{"string": cty.String, "number": cty.Number, "bool": cty.Bool}

// constrained is the type that a constraint spells, or any type if it spells none.
func (t *Tracer) constrained(constraint hclsyntax.Expression) cty.Type {
	kind, seen := t.constraints[constraint]
	if seen {
		return kind
	}
	// A variable's type may be a bare list or map, from before these took an element type.
	switch hcl.ExprAsKeyword(constraint) {
	case "list":
		kind = cty.List(cty.DynamicPseudoType)
	case "map":
		kind = cty.Map(cty.DynamicPseudoType)
	default:
		kind, _, _ = typeexpr.TypeConstraintWithDefaults(constraint)
		kind = kind.WithoutOptionalAttributesDeep()
	}
	t.constraints[constraint] = kind
	return kind
}

// convert applies a type constraint member by member. It reads the constraint's syntax beside its
// type, so that an optional attribute's default keeps its line.
func (e *env) convert(n *Node, constraint hclsyntax.Expression) *Node {
	if constraint == nil || !n.Known() {
		return n
	}
	kind := e.world.tracer.constrained(constraint)
	if n.IsNull() {
		n, _ = e.retype(n, kind)
		return n
	}
	var inner hclsyntax.Expression
	if call, ok := constraint.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 {
		inner = call.Args[0]
	}
	switch inner := inner.(type) {
	case *hclsyntax.ObjectConsExpr:
		if n.IsMapping() {
			return e.convertObject(n, inner)
		}
	case *hclsyntax.TupleConsExpr:
		if n.IsSequence() && n.Len() == len(inner.Exprs) {
			return e.collection(nil, e.convertMembers(n, func(i int) hclsyntax.Expression { return inner.Exprs[i] }))
		}
	}
	switch {
	case kind.IsPrimitiveType():
		return e.primitive(n, kind)
	case kind.IsMapType() && n.IsMapping(), (kind.IsListType() || kind.IsSetType()) && n.IsSequence():
		return e.convertCollection(n, kind, inner)
	}
	return n
}

func (e *env) primitive(n *Node, kind cty.Type) *Node {
	if n.IsCollection() {
		return n
	}
	converted, ok := e.retype(n, kind)
	if !ok {
		return e.failure(nil, n)
	}
	return converted
}

func (e *env) convertMembers(n *Node, constraint func(i int) hclsyntax.Expression) *Collection {
	b := &Collection{Named: n.IsMapping(), Bases: []*Node{n}}
	b.draw(n)
	for i := range b.Entries {
		entry := &b.Entries[i]
		member := entry.node
		entry.node, entry.lazy = nil, func() *Node { return e.convert(member, constraint(i)) }
	}
	return b
}

func (e *env) convertCollection(n *Node, kind cty.Type, element hclsyntax.Expression) *Node {
	b := e.convertMembers(n, func(int) hclsyntax.Expression { return element })
	if b.container = kind; kind.HasDynamicTypes() {
		fallback := kind.ElementType()
		if fallback == cty.DynamicPseudoType {
			fallback = n.elementType()
		}
		common, _ := e.unifyMembers(b.Entries, fallback)
		b.container = sameContainer(kind, common)
	}
	return e.collection(nil, b)
}

// sameContainer is the list, set or map type like kind that has other elements.
func sameContainer(kind, element cty.Type) cty.Type {
	switch {
	case kind.IsListType():
		return cty.List(element)
	case kind.IsSetType():
		return cty.Set(element)
	}
	return cty.Map(element)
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

// convertCall evaluates convert(value, type), whose second argument is no value.
func (e *env) convertCall(expr *hclsyntax.FunctionCallExpr) *Node {
	n, constraint := e.eval(expr.Args[0]), expr.Args[1]
	kind, _, problems := typeexpr.TypeConstraintWithDefaults(constraint)
	if problems.HasErrors() {
		return e.failure(expr, n)
	}
	if exactlyTyped(n) {
		if _, err := convert.Convert(n.Value(), kind); err != nil {
			return e.failure(expr, n)
		}
	}
	return e.pass(expr, e.convert(n, constraint))
}
