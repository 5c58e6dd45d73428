package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/funcs"
)

// picker evaluates the functions that hand on one of their arguments, or a member of one.
func (e *env) picker(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	first := args[0]
	switch name {
	case "sensitive":
		return e.pass(expr, first).marked(sensitive)
	case "nonsensitive", "ephemeralasnull":
		// The mark stays: a value made from a secret is still not for printing.
		return e.pass(expr, first)
	case "tostring", "tonumber", "tobool":
		if converted, ok := e.retype(e.pass(expr, first), primitiveTypes[name[len("to"):]]); ok {
			return converted
		}
	case "coalesce":
		return e.coalesce(expr, args)
	case "coalescelist":
		if !slices.ContainsFunc(args, isNoList) {
			return e.firstOf(expr, args, func(n *Node) bool { return n.Len() == 0 })
		}
	case "lookup":
		return e.lookup(expr, args)
	case "element":
		return e.element(expr, args)
	case "one":
		if first.IsSequence() && first.Len() < 2 {
			member, _ := e.retype(first.Member(addr.IndexKey(0)), first.elementType())
			return member
		}
	}
	return nil
}

// isNoList reports whether the value is sure to be neither a list nor a tuple.
func isNoList(n *Node) bool {
	if n.IsNull() {
		return exactlyTyped(n) && !n.container().IsListType() && !n.Value().Type().IsTupleType()
	}
	return n.Known() && (!n.IsSequence() || n.Core.isSet)
}

// hint evaluates OpenTofu's assume functions. They tell the planner more of an unknown, and hand a known value on.
func (e *env) hint(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	kind, ok := funcs.AssumedType(name)
	if !ok {
		return nil
	}
	if checked := e.apply(expr, name, args...); checked.Failed() && exactlyTyped(args...) {
		return checked
	}
	n := args[0]
	if name == "assumeequal" && len(args) == 2 && (args[1].Known() || !n.Known()) {
		n = args[1]
	}
	if kind.IsCollectionType() && n.IsCollection() {
		return e.pass(expr, e.convertCollection(n, kind, nil))
	}
	n, _ = e.retype(e.pass(expr, n), kind)
	return n
}

func (e *env) coalesce(expr hclsyntax.Expression, args []*Node) *Node {
	n := e.firstOf(expr, args, (*Node).isBlank)
	if !n.Known() {
		return n
	}
	var types []cty.Type
	for _, arg := range args {
		if kind := arg.typeOf(); kind != cty.DynamicPseudoType {
			types = append(types, kind)
		}
	}
	if common := commonType(types...); common != cty.NilType {
		if converted, ok := e.retype(n, common); ok {
			return converted
		}
	}
	if exactlyTyped(args...) {
		return nil
	}
	return n.marked(untyped)
}

func (e *env) firstOf(expr hclsyntax.Expression, args []*Node, skip func(*Node) bool) *Node {
	for i, arg := range args {
		if !arg.Known() && !e.given(arg) {
			return e.opaque(expr, args...)
		}
		if arg.Known() && skip(arg) {
			continue
		}
		why := &Choice{Skipped: args[:i:i]}
		if i+1 < len(args) {
			why.Other = func() *Node { return args[i+1] }
		}
		return e.choose(expr, arg, why)
	}
	return e.failure(expr, args...)
}

func (e *env) lookup(expr hclsyntax.Expression, args []*Node) *Node {
	if len(args) < 2 {
		return nil
	}
	collection, selector := args[0], args[1]
	name, ok := selector.Text()
	switch {
	case !ok || collection.Known() && !collection.IsMapping():
		return nil
	case len(args) == 2:
		return e.index(expr, collection, selector)
	case !collection.Known() && e.world.age == static:
		return nil // the default may be the one
	}
	member := e.selected(expr, collection.Attr(name), selector)
	if member.Missing() {
		// The default takes the type of a map's elements.
		fallback, ok := e.retype(e.choose(expr, args[2], &Choice{Skipped: []*Node{member}}), collection.elementType())
		if !ok && exactlyTyped(args...) {
			return nil
		}
		return fallback.marked(collection.own & untyped)
	}
	member.Choice.Other = func() *Node { return args[2] }
	return member
}

func (e *env) element(expr hclsyntax.Expression, args []*Node) *Node {
	if len(args) != 2 || args[0].Len() == 0 || isNoList(args[0]) {
		return nil
	}
	sequence, selector := args[0], args[1]
	if !selector.Known() {
		return e.anyMember(expr, sequence, selector)
	}
	index, ok := wholeNumber(selector.Value())
	if !ok {
		return nil
	}
	size := sequence.Len()
	member := e.selected(expr, sequence.Member(addr.IndexKey((index%size+size)%size)), selector)
	member.Choice.Wraps = index >= size
	return member
}
