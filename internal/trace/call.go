package trace

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfblame/tfblame/internal/value"
)

// TemplateCall names the concatenation of a template's parts.
const TemplateCall = "template"

var operatorNames = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*",
	hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%", hclsyntax.OpNegate: "negate",
}

var operators = func() map[string]function.Function {
	byName := map[string]function.Function{}
	for operation, name := range operatorNames {
		byName[name] = operation.Impl
	}
	return byName
}()

func (e *env) call(expr *hclsyntax.FunctionCallExpr) *Node {
	name := strings.TrimPrefix(expr.Name, "core::")
	if name == "try" {
		return e.try(expr)
	}
	args := make([]*Node, 0, len(expr.Args))
	for _, arg := range expr.Args {
		args = append(args, e.eval(arg))
	}
	if last := len(args) - 1; expr.ExpandFinal && last >= 0 {
		if !args[last].IsSequence() {
			return e.opaque(expr, args...)
		}
		if name == "merge" || name == "concat" {
			return e.expanded(expr, name, args[:last], args[last])
		}
		args = append(args[:last:last], args[last].Members()...)
	}
	if n := e.special(expr, name, args); n != nil {
		return n
	}
	return e.apply(expr, name, args...)
}

// special evaluates the functions that pick or rearrange values, so that each member keeps its own
// derivation. It gives nil to leave the call to the function itself.
func (e *env) special(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	switch name {
	case "timestamp", "plantimestamp", "uuid", "bcrypt":
		return e.external(expr, &Source{Kind: Unstable, Name: name}, value.Unknown).marked(varies | unstable)
	case "abspath", "pathexpand":
		return e.machinePath(expr, name, args)
	}
	if len(args) == 0 {
		return nil
	}
	for _, family := range []func(*hclsyntax.FunctionCallExpr, string, []*Node) *Node{e.picker, e.rearranger, e.reader} {
		if n := family(expr, name, args); n != nil {
			return n
		}
	}
	return nil
}

func (e *env) machinePath(expr hclsyntax.Expression, name string, args []*Node) *Node {
	if len(args) != 1 {
		return e.failure(expr, args...)
	}
	if path, ok := args[0].Text(); ok && (strings.HasPrefix(path, "/") || name == "pathexpand" && !strings.HasPrefix(path, "~")) {
		return e.pass(expr, args[0])
	}
	machine := e.external(expr, &Source{Kind: Environment, Name: name + "()"}, value.Unknown).marked(unsure)
	return e.opaque(expr, machine, args[0])
}

// apply computes a function or an operator from its arguments' values.
func (e *env) apply(expr hclsyntax.Expression, name string, args ...*Node) *Node {
	n := e.computed(expr, name, value.Unknown, args...)
	if decided, ok := decide(name, args); ok {
		n.value, n.own = decided, n.own&^failed
		return n
	}
	if n.own&failed != 0 {
		return n
	}
	if presumed, ok := e.presume(name, args); ok {
		n.value = presumed
		return n
	}
	values := make([]cty.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value()
	}
	result, outcome := e.world.tracer.compute(name, values)
	n.value, n.isSet = result, result.Type().IsSetType()
	return n.marked(outcome)
}

// decide settles the operations that need only part of their arguments.
func decide(name string, args []*Node) (cty.Value, bool) {
	switch name {
	case "length":
		if len(args) == 1 && args[0].IsCollection() && (args[0].Core.Collection == nil || !args[0].Core.Collection.uniform) {
			return cty.NumberIntVal(int64(args[0].Len())), true
		}
	case "&&", "||":
		for _, arg := range args {
			if truth, ok := arg.Truth(); ok && truth == (name == "||") {
				return cty.BoolVal(truth), true
			}
		}
	case "==", "!=":
		left, right := args[0], args[1]
		if left.Known() && right.Known() && (left.IsNull() != right.IsNull() || typesDiffer(left.Core.Collection, right.Core.Collection)) {
			return cty.BoolVal(name == "!="), true
		}
	}
	return cty.NilVal, false
}

// typesDiffer is why `var.list == []` is false even for an empty list.
func typesDiffer(a, b *Collection) bool {
	return a != nil && b != nil && (a.Typed && b.Written || a.Written && b.Typed)
}

// compute calls a function on values. One that is not known gives an unknown, never an error.
func (t *Tracer) compute(name string, args []cty.Value) (cty.Value, marks) {
	if (name == "==" || name == "!=") && args[0].IsWhollyKnown() && args[1].IsWhollyKnown() {
		return cty.BoolVal(value.Same(args[0], args[1]) == (name == "==")), 0
	}
	implementation, ok := operators[name]
	if !ok {
		if implementation, ok = t.functions[name]; !ok {
			return value.Unknown, unsure
		}
	}
	params, converted := implementation.Params(), make([]cty.Value, len(args))
	for i, arg := range args {
		param := implementation.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			return value.Unknown, failed
		}
		var err error
		if converted[i], err = convert.Convert(arg, param.Type); err != nil {
			return value.Unknown, failed
		}
	}
	result, err := implementation.Call(converted)
	switch {
	case err != nil && strings.HasPrefix(name, "file"):
		// The plan was made, so the file was there, though it is not here.
		return value.Unknown, unsure
	case err != nil:
		return value.Unknown, failed
	case !result.IsKnown():
		return value.Unknown, 0
	}
	return result, 0
}
