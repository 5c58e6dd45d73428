package invert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

func isLoop(n *trace.Node) bool {
	switch n.Expr.(type) {
	case *hclsyntax.ForExpr, *hclsyntax.SplatExpr:
		return true
	}
	return false
}

// call finds the edits by which a function or an operator gave old.
func (v *inverter) call(n *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	if n.Known() && value.Same(n.Value(), old) {
		return nil
	}
	if questions, ok := v.besideUnstable(n, old, trail); ok {
		return questions
	}
	if questions := v.inverse(n, old, trail); len(questions) > 0 {
		return questions
	}
	var questions []Alternatives
	for i, input := range n.Inputs {
		if input.Core.Op == trace.OpFixed {
			continue
		}
		if guess, ok := guessArgument(n, i, old); ok {
			if found := v.was(input, guess, trail); len(questions) == 0 {
				questions = found
			} else {
				questions = either(questions, anyOf(factorLaterArgument, found)...)
			}
		}
	}
	if len(questions) > 0 {
		return questions
	}
	return either(nil, v.vague(n, trail)...)
}

// inverse runs backward the functions for which that takes more than a guess at one argument.
func (v *inverter) inverse(n *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	text, isText := value.Text(old)
	truth, isBool := value.Bool(old)
	switch args := n.Inputs; {
	case len(args) == 0:
	case n.Function == trace.TemplateCall && isText:
		return v.template(args, text, trail)
	case n.Function == "join" && isText && len(args) == 2 && args[1].IsSequence():
		return v.joined(args[0], args[1], text, trail)
	case n.Function == "format" && isText:
		if parts := formatParts(args); parts != nil {
			return v.template(parts, text, trail)
		}
	case n.Function == "jsonencode" && isText:
		if document, ok := value.FromJSON(text); ok {
			return v.document(args[0], document, trail)
		}
	case n.Function == "length" && args[0].IsCollection():
		return v.resized(args[0], old, trail)
	case !isBool:
	case n.Function == "&&" || n.Function == "||":
		return v.logic(args, truth, truth == (n.Function == "&&"), trail)
	case (n.Function == "alltrue" || n.Function == "anytrue") && args[0].IsSequence():
		return v.logic(args[0].Members(), truth, truth == (n.Function == "alltrue"), trail)
	case n.Function == "==" || n.Function == "!=":
		return v.equality(args[0], args[1], truth == (n.Function == "=="), trail)
	case n.Function == "can" && !truth:
		return v.was(args[0], value.Null, trail)
	case n.Function == "contains" && len(args) == 2 && args[0].IsSequence():
		return v.membership(args[0], args[1], truth, trail)
	}
	return nil
}

// logic gives the operands the value truth: all of them, or any one.
func (v *inverter) logic(operands []*trace.Node, truth, all bool, trail *trace.Trail) []Alternatives {
	var questions []Alternatives
	for _, operand := range operands {
		if now, known := operand.Truth(); !known || now != truth {
			questions = append(questions, v.was(operand, cty.BoolVal(truth), trail)...)
		}
	}
	if all {
		return questions
	}
	return either(nil, slices.Concat(questions...)...)
}

// equality suspects the side that is not a constant written at the comparison.
func (v *inverter) equality(a, b *trace.Node, wereEqual bool, trail *trace.Trail) []Alternatives {
	var found []Suspect
	for _, sides := range [][2]*trace.Node{{a, b}, {b, a}} {
		side, other := sides[0], sides[1]
		factor, old := 1.0, cty.NilVal
		if side.Op == trace.OpLiteral {
			factor = factorConstantSide
		}
		number, isNumber := value.Number(side.Value())
		truth, isBool := side.Truth()
		switch {
		case side.Op == trace.OpLiteral && side.IsNull():
			continue
		case wereEqual && side.Op != trace.OpLiteral && value.Same(side.Value(), other.Value()):
			found = append(found, retyped(side, other.Value(), trail)...)
			continue
		case wereEqual && side.Op != trace.OpLiteral && typesClash(side.Value(), other.Value()):
			continue
		case wereEqual && other.Value().IsWhollyKnown():
			old = other.Value()
		case wereEqual:
		case isBool:
			old = cty.BoolVal(!truth)
		case isNumber && side.Core.Function == "length":
			old = cty.NumberFloatVal(number + 1)
		case !side.IsCollection() && side.Known():
			// Any other value will do, so the suspects can be tested but their old values are not known.
			found = append(found, withoutOld(anyOf(factor, v.was(side, probe(side.Value()), trail)))...)
			found = append(found, v.choseAnother(side, trail)...)
			continue
		}
		found = append(found, anyOf(factor, v.was(side, old, trail))...)
	}
	return either(nil, found...)
}

// retyped suspects a literal of having gained or lost its quotes, unless something on the way converts it.
func retyped(n *trace.Node, old cty.Value, trail *trace.Trail) []Suspect {
	for ; n.Op == trace.OpPass; n = n.Inner {
		if trail = trail.Through(n); !n.Value().Type().Equals(n.Core.Value().Type()) {
			return nil
		}
	}
	if n.Op != trace.OpLiteral {
		return nil
	}
	return []Suspect{changed(n, old, trail)}
}

// typesClash reports whether one value is a bool and the other a string or a number. No other value of either makes them equal.
func typesClash(a, b cty.Value) bool {
	return a.Type().IsPrimitiveType() && b.Type().IsPrimitiveType() && (a.Type() == cty.Bool) != (b.Type() == cty.Bool)
}

// choseAnother finds the edits by which a condition gave some known value other than n's.
func (v *inverter) choseAnother(n *trace.Node, trail *trace.Trail) (found []Suspect) {
	for at := n; at.Op == trace.OpPass; at = at.Inner {
		if trail = trail.Through(at); at.Choice != nil && at.Choice.Condition != nil {
			found = append(found, v.switched(at, trail, func(option *trace.Node) float64 {
				if option.Known() && !value.Same(option.Value(), n.Value()) {
					return factorPlausible
				}
				return 0
			})...)
		}
	}
	return found
}

func withoutOld(suspects []Suspect) []Suspect {
	for i := range suspects {
		suspects[i].Old = cty.NilVal
	}
	return suspects
}

func (v *inverter) membership(list, element *trace.Node, wasIn bool, trail *trace.Trail) []Alternatives {
	if wasIn {
		found := v.held(list, loss{value: element.Value()}, trail)
		for _, member := range list.Members() {
			if value.Same(member.Value(), element.Value()) {
				found = slices.Concat(found, retyped(element, member.Value(), trail), retyped(member, element.Value(), trail))
			}
		}
		if list.Len() > 0 {
			found = append(found, withoutOld(slices.Concat(v.was(element, list.Members()[0].Value(), trail)...))...)
		}
		return either(nil, found...)
	}
	found := withoutOld(slices.Concat(v.was(element, probe(element.Value()), trail)...))
	for _, member := range list.Members() {
		if value.Same(member.Value(), element.Value()) {
			found = append(found, v.absent(member, trail)...)
		}
	}
	return either(nil, found...)
}

// resized takes the members beyond the old length to be the new ones, as count does.
func (v *inverter) resized(collection *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	size, ok := value.Number(old)
	keys := collection.Keys()
	switch {
	case !ok || size < 0:
		return nil
	case int(size) > len(keys):
		return either(nil, v.held(collection, loss{}, trail)...)
	}
	var found []Suspect
	for i, key := range slices.Backward(keys[max(0, len(keys)-maxCompared):]) {
		factor := 1.0
		if i < int(size) {
			factor = factorEarlyElement
		}
		found = append(found, scaled(factor, v.absent(collection.Member(key), trail))...)
	}
	return either(nil, found...)
}
