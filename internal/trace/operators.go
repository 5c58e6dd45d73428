package trace

import (
	"math"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

var operatorNames = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*",
	hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%", hclsyntax.OpNegate: "negate",
}

var operators = func() map[string]*hclsyntax.Operation {
	byName := map[string]*hclsyntax.Operation{}
	for operation, name := range operatorNames {
		byName[name] = operation
	}
	return byName
}()

func (e *env) binary(expr *hclsyntax.BinaryOpExpr) *Node {
	switch name := operatorNames[expr.Op]; name {
	case "&&", "||":
		return e.logical(expr, name)
	case "==", "!=":
		return e.equality(expr, name, e.eval(expr.LHS), e.eval(expr.RHS))
	default:
		return e.apply(expr, name, e.eval(expr.LHS), e.eval(expr.RHS))
	}
}

// logical evaluates && and ||. An operand that decides the result alone hides an error in the other.
func (e *env) logical(expr *hclsyntax.BinaryOpExpr, name string) *Node {
	operands := []*Node{e.attempt(expr.LHS), e.attempt(expr.RHS)}
	decisive, decided := name == "||", false
	for i, operand := range operands {
		converted, ok := e.retype(operand, cty.Bool)
		if !ok {
			return e.failure(expr, operands...)
		}
		// For this purpose HCL takes null as false.
		truth, known := converted.Truth()
		operands[i], decided = converted, decided || (known || converted.IsNull()) && truth == decisive
	}
	if !decided {
		return e.apply(expr, name, operands...)
	}
	n := e.computed(expr, name, cty.BoolVal(decisive), operands...)
	n.own &^= failed
	return n
}

func (e *env) equality(expr hclsyntax.Expression, name string, left, right *Node) *Node {
	n := e.computed(expr, name, value.Unknown, left, right)
	if equal, known := e.equal(left, right); known {
		n.value, n.own = cty.BoolVal(equal == (name == "==")), n.own&^failed
	}
	return n
}

// equal is HCL's ==, under which values of different types differ: true is not "true", and no list is [].
func (e *env) equal(a, b *Node) (equal, known bool) {
	switch {
	case e.given(a) && b.isBlank(), e.given(b) && a.isBlank():
		return false, !a.Failed() && !b.Failed()
	case !a.Known() || !b.Known():
		return false, false
	case a.IsNull() || b.IsNull():
		return a.IsNull() && b.IsNull(), true
	case exactlyTyped(a, b):
		return a.Value().Equals(b.Value()).True(), true
	case a.container() != cty.NilType && b.isBracketed(), b.container() != cty.NilType && a.isBracketed():
		return false, true
	case a.isAssumedText() || b.isAssumedText():
		return value.Same(a.Value(), b.Value()), true
	}
	return equalUntyped(a.Value(), b.Value())
}

func (n *Node) isBlank() bool {
	return n.IsNull() || !n.IsCollection() && value.Same(n.Value(), cty.StringVal(""))
}

// isBracketed reports whether the value is a tuple or an object as it was written out.
func (n *Node) isBracketed() bool {
	return n.Core.Collection != nil && n.Core.Collection.Written && !n.retyped
}

// isAssumedText reports whether the value is a guess that was cut from a text, and so may stand for a number or a bool.
func (n *Node) isAssumedText() bool {
	return n.Core.Op == OpFixed && n.Core.own&untyped != 0 && n.Value().Type() == cty.String
}

// equalUntyped compares values from a plan, which tells strings from numbers and bools, but no list from a tuple.
func equalUntyped(a, b cty.Value) (equal, known bool) {
	switch {
	case !a.IsKnown() || !b.IsKnown():
		return false, false
	case !value.IsCollection(a) || !value.IsCollection(b):
		return value.Same(a, b) && (a.IsNull() || a.Type() == b.Type() || isSpelledOut(a)), true
	case value.IsMapping(a) != value.IsMapping(b) || a.LengthInt() != b.LengthInt():
		return false, true
	}
	known = true
	elements := value.Elements(b)
	for key, member := range value.Members(a) {
		var other cty.Value
		index, found := key.Index()
		if found {
			other = elements[index]
		} else if other, found = value.Member(b, key); !found {
			return false, true
		}
		same, sure := equalUntyped(member, other)
		if sure && !same {
			return false, true
		}
		known = known && sure
	}
	return known, known
}

// isSpelledOut reports whether a saved plan may hold the number as a string, as it does those that no float64 holds exactly.
func isSpelledOut(v cty.Value) bool {
	number, ok := value.Number(v)
	return ok && (number != math.Trunc(number) || math.Abs(number) >= 1<<53)
}

func (e *env) conditional(expr *hclsyntax.ConditionalExpr) *Node {
	condition := e.asCondition(e.eval(expr.Condition))
	truth, ok := condition.Truth()
	if !ok {
		quiet := e.quiet()
		n := e.opaque(expr, condition, quiet.eval(expr.TrueResult), quiet.eval(expr.FalseResult))
		n.own = n.own&^failed | condition.marks()&failed
		return n
	}
	taken, other := expr.TrueResult, expr.FalseResult
	if !truth {
		taken, other = other, taken
	}
	n := e.choose(expr, e.eval(taken), &Choice{Condition: condition})
	// A string stays one whatever the other branch gives, which then matters only if a clash can be caught.
	if !n.Known() || e.raised == nil && !n.IsCollection() && n.Value().Type() == cty.String {
		n.Choice.Other = e.quiet().later(other)
		return n
	}
	unused := e.catch(other)
	n.Choice.Other = func() *Node { return unused }
	return e.unifyBranches(expr, n, unused)
}

// unifyBranches converts the result of a conditional to the type that both of its branches convert to.
func (e *env) unifyBranches(expr hclsyntax.Expression, n, other *Node) *Node {
	ours, theirs := n.typeOf(), other.typeOf()
	if other.own&untyped != 0 || !other.Known() && !other.Failed() {
		n.marked(untyped)
	}
	common := theirs
	switch {
	case theirs == cty.DynamicPseudoType:
		return n
	case ours != cty.DynamicPseudoType:
		common = commonType(ours, theirs)
	}
	converted, ok := n, false
	if common != cty.NilType {
		converted, ok = e.retype(n, common)
	}
	switch {
	case ok && other.Value().IsWhollyKnown():
		return converted
	case ok, !exactlyTyped(n.Inner, other):
		return converted.marked(untyped)
	}
	return e.failure(expr, n, other)
}
