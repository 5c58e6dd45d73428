package invert

import (
	"math"
	"net/netip"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// guessArgument finds a value for one argument with which the call gives old.
func guessArgument(n *trace.Node, i int, old cty.Value) (cty.Value, bool) {
	args := make([]cty.Value, len(n.Inputs))
	for j, input := range n.Inputs {
		args[j] = input.Value()
		if input.Dated() {
			args[j] = input.AtPlanTime()
		}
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
	if n.Function == "timecmp" && len(args) == 2 {
		// The other time may have been at, long before or long after any moment.
		return []cty.Value{args[1-i], cty.StringVal("1970-01-01T00:00:00Z"), cty.StringVal("9999-01-01T00:00:00Z")}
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
	"transpose": "transpose",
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
		guess = value.With(guess, addr.Path{addr.IndexKey(i)}, cty.StringVal(strings.TrimSuffix(strings.TrimPrefix(text, before), after)))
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
