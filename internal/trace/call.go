package trace

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfblame/tfblame/internal/funcs"
	"github.com/tfblame/tfblame/internal/value"
)

// TemplateCall names the concatenation of a template's parts.
const TemplateCall = "template"

func (e *env) call(expr *hclsyntax.FunctionCallExpr) *Node {
	name := strings.TrimPrefix(expr.Name, "core::")
	switch {
	case name == "try":
		return e.try(expr)
	case name == "can" && len(expr.Args) == 1:
		return e.can(expr)
	case name == "convert" && len(expr.Args) == 2:
		return e.convertCall(expr)
	}
	args := make([]*Node, 0, len(expr.Args))
	for _, arg := range expr.Args {
		args = append(args, e.eval(arg))
	}
	if last := len(args) - 1; expr.ExpandFinal && last >= 0 {
		switch {
		case !args[last].Known():
			return e.opaque(expr, args...)
		case !args[last].IsSequence():
			return e.failure(expr, args...)
		case name == "merge" || name == "concat":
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
		return e.unstableCall(expr, name, args)
	case "abspath", "pathexpand":
		return e.machinePath(expr, name, args)
	}
	if len(args) == 0 {
		return nil
	}
	for _, family := range []func(*hclsyntax.FunctionCallExpr, string, []*Node) *Node{e.picker, e.rearranger, e.reader, e.hint} {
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
	if n := e.apply(expr, name, args...); n.Known() && value.Same(n.Value(), args[0].Value()) {
		return e.pass(expr, args[0])
	} else if n.Known() || n.Failed() {
		return n
	}
	machine := e.external(expr, &Source{Kind: Environment, Name: name + "()"}, value.Unknown).marked(unsure)
	return e.opaque(expr, machine, args[0])
}

// apply computes a function or an operator from its arguments' values.
func (e *env) apply(expr hclsyntax.Expression, name string, args ...*Node) *Node {
	n := e.computed(expr, name, value.Unknown, args...)
	if name == "length" && len(args) == 1 && args[0].IsCollection() && (args[0].Core.Collection == nil || !args[0].Core.Collection.uniform) {
		n.value, n.own = cty.NumberIntVal(int64(args[0].Len())), n.own&^failed
		return n
	}
	if n.own&failed != 0 {
		return n
	}
	values := make([]cty.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value()
	}
	result, outcome := e.world.tracer.compute(name, values)
	n.value, n.isSet = result, result.Type().IsSetType()
	if n.marked(outcome); n.own&dated != 0 && outcome == 0 {
		return e.steadied(n)
	}
	return n
}

// compute calls a function on values. One that is not known gives an unknown, never an error.
func (t *Tracer) compute(name string, args []cty.Value) (cty.Value, marks) {
	implementation, ok := t.functions[name]
	if operation := operators[name]; operation != nil {
		implementation = operation.Impl
	} else if !ok {
		return value.Unknown, unsure
	}
	converted, ok := convertArguments(implementation, args)
	if !ok {
		return value.Unknown, failed
	}
	result, err := implementation.Call(converted)
	switch {
	case funcs.IsLimit(err):
		t.meet(limitResult)
		return value.Unknown, unsure
	case err != nil && strings.HasPrefix(name, "file"):
		// The plan was made, so the file was there, though it is not here.
		return value.Unknown, unsure
	case err != nil:
		return value.Unknown, failed
	case !result.IsKnown():
		return value.Unknown, 0
	case result.Type() == cty.String && !result.IsNull() && len(result.AsString()) > maxText:
		t.meet(limitText)
		return value.Unknown, unsure
	}
	return result, 0
}

func convertArguments(f function.Function, args []cty.Value) ([]cty.Value, bool) {
	params, converted := f.Params(), make([]cty.Value, len(args))
	for i, arg := range args {
		param := f.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			return nil, false
		}
		var ok bool
		if converted[i], ok = convertValue(arg, param.Type); !ok {
			return nil, false
		}
	}
	return converted, true
}
