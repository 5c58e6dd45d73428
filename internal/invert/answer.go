package invert

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// BehindAnswer returns the edits to the arguments n by which a data source that merely rearranges
// them, such as a policy document, answered old and not current. It finds the arguments by value.
func BehindAnswer(n *trace.Node, current, old cty.Value) []Alternatives {
	v := &inverter{tracer: n.Tracer()}
	parts := v.partsOf(n)
	var questions []Alternatives
	if old != cty.NilVal {
		now, isDocument := value.Document(current)
		if then, wasDocument := value.Document(old); isDocument && wasDocument {
			for _, mismatch := range trace.Mismatches(trace.Fixed(now), then, cty.NilVal) {
				questions = append(questions, either(nil, v.behindMismatch(parts, mismatch)...)...)
			}
		} else {
			questions = either(nil, v.behindText(parts, current, old)...)
		}
	}
	if len(questions) == 0 {
		return v.was(n, cty.NilVal, nil)
	}
	return questions
}

// partsOf lists a value and all that it holds, outermost first.
func (v *inverter) partsOf(n *trace.Node) []*trace.Node {
	parts := []*trace.Node{n}
	for i := 0; i < len(parts); i++ {
		if len(parts) >= maxInversion {
			v.abridge()
			break
		}
		parts = append(parts, parts[i].Members()...)
	}
	return parts
}

func (v *inverter) behindMismatch(parts []*trace.Node, m trace.Mismatch) []Suspect {
	held := value.Texts(m.Node.Value())
	// Among equal values, the one that stands beside the same others is meant.
	var around []string
	if m.Node.Within != nil {
		around = value.Texts(m.Node.Within.Value())
	}
	var found []Suspect
	for _, part := range parts[1:] {
		own := value.Texts(part.Value())
		if len(own) == 0 || slices.ContainsFunc(own, func(text string) bool { return !slices.Contains(held, text) && part.Core.Collection == nil }) {
			continue
		}
		share := overlap(own, held)
		factor := share * (1 - shareOfNeighbours + shareOfNeighbours*overlap(value.Texts(part.Within.Value()), around))
		switch {
		case share < leastOverlap:
		case m.Kind == trace.Lacking && part.IsSequence():
			found = append(found, scaled(factor, v.held(part, loss{value: m.Stored}, nil))...)
		case m.Kind == trace.Lacking:
		case m.Stored.IsNull() && part.IsCollection() == m.Node.IsCollection():
			found = append(found, scaled(factor, v.absent(part, nil))...)
		case !part.IsCollection() && value.IsSequence(m.Stored):
			found = append(found, anyOf(factor, v.was(part.Within, m.Stored, nil))...)
		case !part.IsCollection() && !m.Node.IsCollection():
			found = append(found, anyOf(factor, v.was(part, m.Stored, nil))...)
		}
	}
	return found
}

func (v *inverter) behindText(parts []*trace.Node, current, old cty.Value) []Suspect {
	now, _ := value.Text(current)
	then, _ := value.Text(old)
	prefix, suffix := value.SharedEnds(now, then)
	var found []Suspect
	for _, part := range parts {
		text, _ := part.Text()
		start := strings.Index(now, text)
		if end := len(now) - start - len(text); text != "" && start >= 0 && start <= prefix && end <= suffix {
			found = append(found, slices.Concat(v.was(part, cty.StringVal(then[start:len(then)-end]), nil)...)...)
		}
	}
	return found
}

// overlap is the share of the longer list that the two have in common.
func overlap(a, b []string) float64 {
	shared := 0
	for _, text := range a {
		if slices.Contains(b, text) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a), len(b), 1))
}

// AgainstAnswer is BehindAnswer where the new answer is not known either: the suspects are the
// arguments that the old document does not hold, and the lists that have lost what it does hold.
func AgainstAnswer(n *trace.Node, document cty.Value) []Alternatives {
	v := &inverter{tracer: n.Tracer()}
	held, parts := wordsOf(document), v.partsOf(n)
	given := wordsOf(n.Value())
	var questions []Alternatives
	var strays []*trace.Node
	for _, part := range parts {
		text, _ := part.Text()
		if _, nested := value.Document(part.Value()); text != "" && !nested && part.Value().Type() == cty.String && !held[spelled(text)] {
			strays = append(strays, part)
		}
	}
	for _, part := range strays {
		text, _ := part.Text()
		suspects := v.absent(part, nil)
		if old, ok := nearestLost(text, document, part, given); ok {
			suspects = slices.Concat(v.was(part, cty.StringVal(old), nil)...)
		}
		questions = append(questions, either(nil, suspects...)...)
	}
	if len(questions) > 0 || !n.Value().IsWhollyKnown() {
		return questions
	}
	for _, part := range parts {
		if lost := lostBeside(document, part, given); len(lost) > 0 {
			return either(nil, v.held(part, loss{value: cty.StringVal(lost[0])}, nil)...)
		}
	}
	return nil
}

// spelled undoes the one rewriting that a policy document applies to its arguments.
func spelled(text string) string { return strings.ReplaceAll(text, "&{", "${") }

// wordsOf holds every key and plain value of v, and of the documents in it.
func wordsOf(v cty.Value) map[string]bool {
	words := map[string]bool{}
	var add func(cty.Value)
	add = func(v cty.Value) {
		if text, ok := value.Text(v); ok {
			words[spelled(text)] = true
		}
		if nested, ok := value.Document(v); ok {
			v = nested
		}
		for key, member := range value.Members(v) {
			name, _ := key.Name()
			words[name] = true
			add(member)
		}
	}
	add(v)
	return words
}

// nearestLost is the old value that no argument gives any more and that most resembles text.
func nearestLost(text string, document cty.Value, part *trace.Node, given map[string]bool) (old string, ok bool) {
	least := leastResemblance
	if part.Within.Len() == 1 {
		least = leastInSoleElement
	}
	for _, candidate := range value.Texts(document) {
		if resemblance := value.Resemblance(text, candidate); !given[candidate] && resemblance > least {
			old, ok, least = candidate, true, resemblance
		}
	}
	return old, ok
}

// lostBeside returns what a list in the document holds beyond the members of list, if it holds all of them.
func lostBeside(document cty.Value, list *trace.Node, given map[string]bool) []string {
	if !list.IsSequence() || list.Len() == 0 || list.Members()[0].IsCollection() {
		return nil
	}
	if elements := value.Elements(document); len(elements) > 0 && !value.IsCollection(elements[0]) {
		texts := value.Texts(document)
		if slices.ContainsFunc(value.Texts(list.Value()), func(text string) bool { return !slices.Contains(texts, spelled(text)) }) {
			return nil
		}
		return slices.DeleteFunc(texts, func(text string) bool { return given[text] })
	}
	for _, member := range value.Members(document) {
		if lost := lostBeside(member, list, given); len(lost) > 0 {
			return lost
		}
	}
	return nil
}
