package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// picker evaluates the functions that hand on one of their arguments, or a member of one.
func (e *env) picker(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	first := args[0]
	switch name {
	case "can":
		return e.can(expr, first)
	case "sensitive":
		return e.pass(expr, first).marked(sensitive)
	case "nonsensitive", "ephemeralasnull":
		// The mark stays: a value made from a secret is still not for printing.
		return e.pass(expr, first)
	case "tostring", "tonumber", "tobool":
		if first.Known() && !first.IsNull() && !first.IsCollection() {
			return e.primitive(first, primitiveTypes[name[len("to"):]])
		}
		return e.pass(expr, first)
	case "coalesce":
		return e.firstOf(expr, args, func(n *Node) bool { text, ok := n.Text(); return n.IsNull() || ok && text == "" })
	case "coalescelist":
		return e.firstOf(expr, args, func(n *Node) bool { return n.Len() == 0 })
	case "lookup":
		return e.lookup(expr, args)
	case "element":
		return e.element(expr, args)
	case "one":
		if first.IsSequence() && first.Len() < 2 {
			return first.Member(addr.IndexKey(0))
		}
	}
	return nil
}

func (e *env) try(expr *hclsyntax.FunctionCallExpr) *Node {
	why := &Choice{}
	for i, arg := range expr.Args {
		option := e.eval(arg)
		if option.Failed() {
			why.Skipped = append(why.Skipped, option)
			continue
		}
		rest := expr.Args[i+1:]
		if !option.Known() && e.world.age == static {
			// With no plan an unknown may yet be an error, so any later option may be the one.
			options := append(why.Skipped, option)
			for _, later := range rest {
				options = append(options, e.eval(later))
			}
			n := e.opaque(expr, options...)
			n.own &^= failed
			return n
		}
		if len(rest) > 0 {
			why.Other = e.later(rest[0])
		}
		return e.choose(expr, option, why)
	}
	return e.failure(expr, why.Skipped...)
}

func (e *env) can(expr hclsyntax.Expression, arg *Node) *Node {
	n := e.computed(expr, "can", cty.BoolVal(!arg.Failed()), arg)
	if !arg.Failed() && !arg.Known() {
		n.value = value.Unknown
	}
	n.own &^= failed
	return n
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
		return e.choose(expr, args[2], &Choice{Skipped: []*Node{member}})
	}
	return member
}

func (e *env) element(expr hclsyntax.Expression, args []*Node) *Node {
	if len(args) != 2 || args[0].Len() == 0 || !args[0].IsSequence() {
		return nil
	}
	sequence, selector := args[0], args[1]
	index, ok := value.Number(selector.Value())
	if !ok {
		return e.anyMember(expr, sequence, selector)
	}
	size := sequence.Len()
	member := e.selected(expr, sequence.Member(addr.IndexKey((int(index)%size+size)%size)), selector)
	member.Choice.Wraps = int(index) >= size
	return member
}
