package invert

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// besideUnstable finds the edits in a value that also holds a call such as timestamp(), and the
// passing of time behind a date. It reports false where neither is the case.
func (v *inverter) besideUnstable(n *trace.Node, old cty.Value, trail *trace.Trail) ([]Alternatives, bool) {
	if source, longAgo := n.Clock(); source != nil {
		return either(nil, v.dated(n, source, longAgo, old, trail)...), true
	}
	if inner, decoded := n.Decoded(old); inner != nil {
		return v.was(inner, decoded, trail), true
	}
	if n.Function == "jsonencode" {
		return nil, false
	}
	// With no difference beside the call, it is the call's own part that has to be explained.
	if now, then, ok := n.Replayed(old); ok && !value.Same(now.Value(), then) {
		return v.scalar(now, then, trail), true
	}
	return nil, false
}

// dated explains a date, or a comparison with the time of the plan, that had another value.
func (v *inverter) dated(n *trace.Node, clock *trace.Source, longAgo, old cty.Value, trail *trace.Trail) []Suspect {
	var found []Suspect
	if wasEarlier(n.Value(), longAgo, old) {
		found = []Suspect{{Kind: Clock, Exact: true, At: clock.At, Module: n.Module(), Name: clock.Name, Old: old, Node: n, Source: clock, Trail: trail, Weight: weightClock}}
	}
	for i, input := range n.Inputs {
		if input.Dated() {
			continue
		}
		if guess, ok := guessArgument(n, i, old); ok {
			found = append(found, withoutOld(slices.Concat(v.was(input, guess, trail)...))...)
		}
	}
	if len(found) == 0 {
		return v.vague(n, trail)
	}
	return found
}

// gaveTime reports whether n is a call of timestamp or plantimestamp, and old is what such a call answers.
func gaveTime(n *trace.Node, old cty.Value) bool {
	source := n.Core.Source
	if old == cty.NilVal || source == nil || source.Kind != trace.Unstable || !strings.HasSuffix(source.Name, "timestamp") {
		return false
	}
	text, _ := value.Text(old)
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}

var dateField = regexp.MustCompile(`[0-9]+|[A-Za-z]+`)

// wasEarlier reports whether an earlier time could have given old, to judge by what a much earlier one gives.
func wasEarlier(now, longAgo, old cty.Value) bool {
	if longAgo.Type() == cty.String && longAgo.IsKnown() {
		shape := func(v cty.Value) string { text, _ := value.Text(v); return dateField.ReplaceAllString(text, "x") }
		then, _ := value.Text(old)
		today, known := value.Text(now)
		// A date that begins with its year sorts by time.
		later := known && strings.HasPrefix(longAgo.AsString(), "1999") && then > today
		return shape(longAgo) == shape(old) && !later
	}
	return longAgo.IsKnown() && !value.Same(now, longAgo)
}
