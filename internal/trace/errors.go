package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// An error matters only inside try and can: anywhere else there would be no plan. There, HCL fails
// an expression for an error in any part of it, even one that the result does not use.

// raise tells the enclosing try or can, if there is one, of an error.
func (e *env) raise(n *Node) *Node {
	if e.raised != nil && *e.raised == nil {
		*e.raised = n
	}
	return n
}

// quiet is e for an expression that HCL does not evaluate, or whose errors it drops.
func (e *env) quiet() *env {
	if e.raised == nil {
		return e
	}
	inner := *e
	inner.raised = nil
	return &inner
}

// catch evaluates an expression, and gives a failure if any part of it met an error.
func (e *env) catch(expr hclsyntax.Expression) *Node {
	var raised *Node
	inner := *e
	inner.raised = &raised
	n := inner.eval(expr)
	if raised != nil && !n.Failed() {
		return e.failure(expr, n, raised)
	}
	return n
}

// attempt evaluates an operand whose errors count only if its value does.
func (e *env) attempt(expr hclsyntax.Expression) *Node {
	if e.raised == nil {
		return e.eval(expr)
	}
	return e.catch(expr)
}

func (e *env) try(expr *hclsyntax.FunctionCallExpr) *Node {
	why := &Choice{}
	for i, arg := range expr.Args {
		option := e.catch(arg)
		if option.Failed() {
			why.Skipped = append(why.Skipped, option)
			continue
		}
		rest := expr.Args[i+1:]
		if !option.Known() && e.world.age == static {
			// With no plan an unknown may yet be an error, so any later option may be the one.
			options := append(why.Skipped, option)
			for _, later := range rest {
				options = append(options, e.quiet().eval(later))
			}
			n := e.opaque(expr, options...)
			n.own &^= failed
			return n
		}
		if len(rest) > 0 {
			why.Other = e.quiet().later(rest[0])
		}
		return e.choose(expr, option, why)
	}
	return e.failure(expr, why.Skipped...)
}

func (e *env) can(expr *hclsyntax.FunctionCallExpr) *Node {
	arg := e.catch(expr.Args[0])
	n := e.computed(expr, "can", cty.BoolVal(!arg.Failed()), arg)
	if !arg.Failed() && !arg.Known() {
		n.value = value.Unknown
	}
	n.own &^= failed
	return n
}
