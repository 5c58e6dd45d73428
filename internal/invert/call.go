package invert

import (
	"math"
	"net/netip"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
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
				questions = either(questions, anyOf(0.9, found)...)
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
	return either(nil, anyOf(1, questions)...)
}

// equality suspects the side that is not a constant written at the comparison.
func (v *inverter) equality(a, b *trace.Node, wereEqual bool, trail *trace.Trail) []Alternatives {
	var found []Suspect
	for _, sides := range [][2]*trace.Node{{a, b}, {b, a}} {
		side, other := sides[0], sides[1]
		factor, old := 1.0, cty.NilVal
		if side.Op == trace.OpLiteral {
			factor = factorVague
		}
		number, isNumber := value.Number(side.Value())
		truth, isBool := side.Truth()
		switch {
		case side.Op == trace.OpLiteral && side.IsNull():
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

// choseAnother finds the edits by which a condition gave some known value other than n's.
func (v *inverter) choseAnother(n *trace.Node, trail *trace.Trail) (found []Suspect) {
	for at := n; at.Op == trace.OpPass; at = at.Inner {
		if trail = trail.Through(at); at.Choice != nil && at.Choice.Condition != nil {
			found = append(found, v.switched(at, trail, func(option *trace.Node) float64 {
				if option.Known() && !value.Same(option.Value(), n.Value()) {
					return 1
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
		if list.Len() > 0 {
			found = append(found, withoutOld(anyOf(1, v.was(element, list.Members()[0].Value(), trail)))...)
		}
		return either(nil, found...)
	}
	found := withoutOld(anyOf(1, v.was(element, probe(element.Value()), trail)))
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
			factor = 0.5
		}
		found = append(found, anyOf(factor, either(nil, v.absent(collection.Member(key), trail)...))...)
	}
	return either(nil, found...)
}

// guessArgument finds a value for one argument with which the call gives old.
func guessArgument(n *trace.Node, i int, old cty.Value) (cty.Value, bool) {
	args := make([]cty.Value, len(n.Inputs))
	for j, input := range n.Inputs {
		args[j] = input.Value()
	}
	t := n.Tracer()
	for _, candidate := range candidates(n, args, i, old) {
		args[i] = candidate
		if value.Same(t.Call(n.Function, args...), old) {
			return candidate, true
		}
	}
	return cty.NilVal, false
}

func candidates(n *trace.Node, args []cty.Value, i int, old cty.Value) []cty.Value {
	current := args[i]
	if truth, ok := value.Bool(current); ok {
		return []cty.Value{cty.BoolVal(!truth)}
	}
	var found []cty.Value
	if number, ok := value.Number(current); ok {
		for _, candidate := range numberCandidates(n, args, number, old) {
			if !math.IsNaN(candidate) && !math.IsInf(candidate, 0) {
				found = append(found, cty.NumberFloatVal(candidate))
			}
		}
	}
	if current.IsKnown() && current.Type() == cty.String && !current.IsNull() {
		for _, candidate := range textCandidates(n, args, current.AsString(), old) {
			found = append(found, cty.StringVal(candidate))
		}
	}
	if value.IsSequence(current) && value.IsSequence(old) {
		found = append(found, elementwise(n, current, old)...)
	}
	if inverse, ok := inverses[n.Function]; ok {
		found = append(found, n.Tracer().Call(inverse, old))
	}
	return append(found, old)
}

// inverses names the function that undoes another.
var inverses = map[string]string{
	"base64encode": "base64decode", "base64decode": "base64encode",
	"yamlencode": "yamldecode", "yamldecode": "yamlencode", "jsondecode": "jsonencode",
}

func numberCandidates(n *trace.Node, args []cty.Value, current float64, old cty.Value) []float64 {
	var found []float64
	then, numeric := value.Number(old)
	if now, ok := value.Number(n.Value()); ok && numeric {
		found = append(found, current+then-now, current-then+now, current*then/now, current*now/then, then)
	}
	for _, arg := range args {
		if other, ok := value.Number(arg); ok {
			found = append(found, other, other-1, other+1)
		}
	}
	if value.IsSequence(old) {
		found = append(found, current+float64(old.LengthInt()-n.Len()))
	}
	if strings.HasPrefix(n.Function, "cidr") {
		for number := range 256 {
			found = append(found, float64(number))
		}
	}
	return found
}

func textCandidates(n *trace.Node, args []cty.Value, current string, old cty.Value) []string {
	var found []string
	now, then := differingTexts(n.Value(), old)
	if prefix, suffix := value.SharedEnds(now, then); len(now) == len(current) {
		// A function that maps letter by letter, such as lower. The old argument was in the present one's case.
		switch current {
		case strings.ToLower(current):
			found = append(found, strings.ToLower(then))
		case strings.ToUpper(current):
			found = append(found, strings.ToUpper(then))
		}
		found = append(found, current[:prefix]+then[prefix:len(then)-suffix]+current[len(current)-suffix:])
	}
	for _, width := range []int{0, 2, 8} {
		if gone, came := differingSpan(now, then, width); gone != "" {
			found = append(found, strings.Replace(current, gone, came, 1))
		}
	}
	if separator, ok := value.Text(args[0]); ok && n.Function == "split" {
		var pieces []string
		for _, element := range value.Elements(old) {
			piece, _ := value.Text(element)
			pieces = append(pieces, piece)
		}
		found = append(found, strings.Join(pieces, separator))
	}
	return append(found, networksAround(current, now, then)...)
}

// differingTexts returns two texts, or the first elements of two sequences that differ.
func differingTexts(a, b cty.Value) (string, string) {
	for key, member := range value.Members(a) {
		if other := value.At(b, key); !value.Same(member, other) {
			return differingTexts(member, other)
		}
	}
	left, _ := value.Text(a)
	right, _ := value.Text(b)
	return left, right
}

// differingSpan cuts away what two texts share at their ends, but for width bytes.
func differingSpan(a, b string, width int) (string, string) {
	prefix, suffix := value.SharedEnds(a, b)
	prefix, suffix = max(0, prefix-width), max(0, suffix-width)
	return a[prefix : len(a)-suffix], b[prefix : len(b)-suffix]
}

// elementwise guesses the list that a function such as formatlist mapped to old.
func elementwise(n *trace.Node, current, old cty.Value) []cty.Value {
	inputs, outputs := value.Elements(current), value.Elements(n.Value())
	if len(inputs) != len(outputs) || len(inputs) == 0 {
		return nil
	}
	input, _ := value.Text(inputs[0])
	output, _ := value.Text(outputs[0])
	before, after, _ := strings.Cut(output, input)
	guess := cty.EmptyTupleVal
	for i, element := range value.Elements(old) {
		text, _ := value.Text(element)
		guess = value.With(guess, []addr.Key{addr.IndexKey(i)}, cty.StringVal(strings.TrimSuffix(strings.TrimPrefix(text, before), after)))
	}
	return []cty.Value{guess}
}

// networksAround guesses the network from which the old subnet or host was cut.
func networksAround(current, now, then string) []string {
	network, err := netip.ParsePrefix(current)
	address, _, _ := strings.Cut(then, "/")
	host, hostErr := netip.ParseAddr(address)
	if err != nil || hostErr != nil {
		return nil
	}
	bits := network.Bits()
	if subnet, err := netip.ParsePrefix(now); err == nil {
		if old, err := netip.ParsePrefix(then); err == nil {
			bits += old.Bits() - subnet.Bits()
		}
	}
	return []string{netip.PrefixFrom(host, bits).Masked().String()}
}

func otherNetwork(text string) (string, bool) {
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return "", false
	}
	octets := network.Addr().AsSlice()
	octets[0] ^= 1
	address, _ := netip.AddrFromSlice(octets)
	return netip.PrefixFrom(address, network.Bits()).String(), true
}
