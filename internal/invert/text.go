package invert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// template finds the parts of a text that differed in old.
func (v *inverter) template(parts []*trace.Node, old string, trail *trace.Trail) []Alternatives {
	texts := make([]string, len(parts))
	for i, part := range parts {
		text, known := part.Text()
		if texts[i] = text; !known {
			return v.aroundUnknowns(parts, old, trail)
		}
	}
	return v.align(parts, texts, trace.InLayoutOf(strings.Join(texts, ""), old, true), trail)
}

func (v *inverter) aroundUnknowns(parts []*trace.Node, old string, trail *trace.Trail) []Alternatives {
	stray := trace.StrayParts(parts, old)
	if len(stray) == 0 {
		stray = slices.DeleteFunc(slices.Clone(parts), (*trace.Node).Known)
	}
	var found []Suspect
	for _, part := range stray {
		found = append(found, anyOf(partFactor(part), v.was(part, cty.NilVal, trail))...)
	}
	return either(nil, found...)
}

// partFactor ranks the text between interpolations below what they insert.
func partFactor(part *trace.Node) float64 {
	if part.Op == trace.OpLiteral {
		return factorTemplateText
	}
	return 1
}

func (v *inverter) align(parts []*trace.Node, texts []string, old string, trail *trace.Trail) []Alternatives {
	current := strings.Join(texts, "")
	if current == old || len(parts) == 0 {
		return nil
	}
	if v.spent() {
		v.abridge()
		return nil
	}
	// Any one part explains it all if the text before it and after it is still there.
	var questions []Alternatives
	start := 0
	for i, part := range parts {
		before, after := current[:start], current[start+len(texts[i]):]
		if start += len(texts[i]); len(before)+len(after) > len(old) || !strings.HasPrefix(old, before) || !strings.HasSuffix(old, after) {
			continue
		}
		then := old[len(before) : len(old)-len(after)]
		if split := v.part(part, then, trail); len(questions) == 0 {
			questions = split
		} else {
			questions = either(questions, slices.Concat(split...)...)
		}
	}
	if len(questions) > 0 {
		return questions
	}
	// Several parts differ. The longest one that is still there divides them.
	anchor, at := -1, 0
	for i, text := range texts {
		found := strings.Index(old, text)
		if i == len(texts)-1 {
			found = strings.LastIndex(old, text)
		}
		fitsEnds := (i > 0 || found == 0) && (i < len(texts)-1 || found+len(text) == len(old))
		if text != "" && found >= 0 && fitsEnds && (anchor < 0 || len(text) > len(texts[anchor])) {
			anchor, at = i, found
		}
	}
	if anchor >= 0 {
		return append(v.align(parts[:anchor], texts[:anchor], old[:at], trail),
			v.align(parts[anchor+1:], texts[anchor+1:], old[at+len(texts[anchor]):], trail)...)
	}
	// The text of a for directive differs in every turn, so it is the parts of the turns that are still there.
	if finer := spliced(parts); len(finer) > len(parts) {
		return v.template(finer, old, trail)
	}
	var found []Suspect
	for _, part := range parts {
		found = append(found, anyOf(partFactor(part), v.was(part, cty.NilVal, trail))...)
	}
	return either(nil, found...)
}

// spliced puts the parts of each inner template in its place.
func spliced(parts []*trace.Node) []*trace.Node {
	var finer []*trace.Node
	for _, part := range parts {
		if part.Core.Function == trace.TemplateCall {
			finer = append(finer, part.Core.Inputs...)
		} else {
			finer = append(finer, part)
		}
	}
	return finer
}

func (v *inverter) part(part *trace.Node, old string, trail *trace.Trail) []Alternatives {
	questions := v.was(part, cty.StringVal(old), trail)
	for _, question := range questions {
		for i := range question {
			question[i].Weight *= partFactor(part)
			if part.Op != trace.OpLiteral && part.Core == question[i].Node && gainsLines(part, old) {
				question[i].Weight *= factorHeldLines
			}
		}
	}
	return questions
}

// gainsLines reports whether a text of one line would have had several.
func gainsLines(part *trace.Node, old string) bool {
	text, _ := part.Text()
	return text != "" && !strings.Contains(text, "\n") && strings.Contains(old, "\n")
}

func (v *inverter) joined(separator, list *trace.Node, old string, trail *trace.Trail) []Alternatives {
	glue, ok := separator.Text()
	if !ok {
		return nil
	}
	var parts []*trace.Node
	var texts []string
	simple := glue != ""
	for i, member := range list.Members() {
		if i > 0 {
			parts = append(parts, trace.Fixed(cty.StringVal(glue)))
		}
		text, known := member.Text()
		parts, texts = append(parts, member), append(texts, text)
		simple = simple && known && !strings.Contains(text, glue)
	}
	if other, ok := separatorIn(old, texts); ok && other != glue && separator.Core.Op != trace.OpFixed {
		// A longer separator of which the present one is part looks just like an edit at a member's end.
		if found := v.was(separator, cty.StringVal(other), trail); len(texts) > 2 || !strings.Contains(other, glue) {
			return found
		}
	}
	if simple && (strings.Contains(old, glue) || list.Len() < 3) {
		var pieces []cty.Value
		for piece := range strings.SplitSeq(old, glue) {
			if old != "" {
				pieces = append(pieces, cty.StringVal(piece))
			}
		}
		questions := v.was(list, cty.TupleVal(pieces), trail)
		if len(pieces) > list.Len() {
			// One member may have held the separator itself.
			questions = either(questions, anyOf(factorHeldSeparator, v.template(parts, old, trail))...)
		}
		return questions
	}
	// The old text may have had a member more or less, which no alignment of the present ones shows.
	var reshaped []Suspect
	current := strings.Join(texts, glue)
	for _, member := range list.Members() {
		if text, _ := member.Text(); text != "" && (strings.Replace(current, text+glue, "", 1) == old || strings.Replace(current, glue+text, "", 1) == old) {
			reshaped = append(reshaped, scaled(factorConfirmed, v.absent(member, trail))...)
		}
	}
	if prefix, suffix := value.SharedEnds(current, old); prefix+suffix == len(current) {
		reshaped = append(reshaped, scaled(factorLostFromJoin, v.held(list, loss{value: lostFromJoin(texts, glue, old)}, trail))...)
	}
	return either(v.template(parts, old, trail), append(reshaped, anyOf(factorVague, v.was(separator, cty.NilVal, trail))...)...)
}

// lostFromJoin is the one more member with which the texts join into old, or cty.NilVal.
func lostFromJoin(texts []string, glue, old string) cty.Value {
	current := strings.Join(texts, glue) + glue
	old += glue
	prefix, _ := value.SharedEnds(current, old)
	start := 0
	for _, text := range texts {
		if start+len(text)+len(glue) > prefix {
			break
		}
		start += len(text) + len(glue)
	}
	if lost, ok := strings.CutSuffix(old[start:], glue+current[start:]); ok {
		return cty.StringVal(lost)
	}
	return cty.NilVal
}

// separatorIn finds what joins the very same texts into old.
func separatorIn(old string, texts []string) (string, bool) {
	if len(texts) < 2 {
		return "", false
	}
	start, spare := len(texts[0]), len(old)-len(strings.Join(texts, ""))
	if spare < 0 {
		return "", false
	}
	separator := old[start : start+spare/(len(texts)-1)]
	return separator, strings.Join(texts, separator) == old
}

var formatVerb = regexp.MustCompile(`%[-+# 0-9.]*[a-zA-Z%]`)

// formatParts reads a call of format as a template, or gives nil if a verb does more than insert.
// The text between the verbs is left to a guess.
func formatParts(args []*trace.Node) []*trace.Node {
	layout, _ := args[0].Text()
	verbs := formatVerb.FindAllString(layout, -1)
	if len(verbs) != len(args)-1 {
		return nil
	}
	var parts []*trace.Node
	for i, between := range formatVerb.Split(layout, -1) {
		parts = append(parts, trace.Fixed(cty.StringVal(between)))
		if i == len(verbs) {
			break
		}
		if !slices.Contains([]string{"%s", "%d", "%v"}, verbs[i]) {
			return nil
		}
		parts = append(parts, args[i+1])
	}
	return parts
}

// literalEdits suspects a literal. One of many lines gives a question for each run of lines that differs.
func literalEdits(n *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	suspect := changed(n, old, trail)
	current, isText := n.Text()
	then, wasText := value.Text(old)
	if !isText || !wasText || suspect.At.Start.Line == suspect.At.End.Line {
		return []Alternatives{{suspect}}
	}
	var questions []Alternatives
	first := n.FirstLine()
	for _, line := range differingLines(current, trace.InLayoutOf(current, then, true)) {
		one := suspect
		if line += first; line > suspect.At.Start.Line {
			one.At.Start = hcl.Pos{Line: min(line, suspect.At.End.Line), Column: 1}
		}
		one.At = startOf(one.At)
		questions = append(questions, Alternatives{one})
	}
	if len(questions) == 0 {
		return []Alternatives{{suspect}}
	}
	return questions
}

// differingLines returns the first line of each run of lines in current that old lacks, or else
// the first line at which the two part.
func differingLines(current, old string) []int {
	counts := map[string]int{}
	for line := range strings.SplitSeq(old, "\n") {
		counts[strings.TrimRight(line, ",\r")]++
	}
	prefix, suffix := value.SharedEnds(current, old)
	first, last := strings.Count(current[:prefix], "\n"), strings.Count(current[:len(current)-suffix], "\n")
	lines := strings.Split(current, "\n")
	for _, line := range slices.Concat(lines[:first], lines[last+1:]) {
		counts[strings.TrimRight(line, ",\r")]--
	}
	var starts []int
	inRun := false
	for i := first; i <= last; i++ {
		line := strings.TrimRight(lines[i], ",\r")
		counts[line]--
		if counts[line] < 0 && !inRun {
			starts = append(starts, i)
		}
		inRun = counts[line] < 0
	}
	if len(starts) == 0 {
		return []int{first}
	}
	return starts
}

// document finds the edits inside a JSON document. Keys that only the stored one has may be a
// provider's defaults, so they count only where nothing else differs.
func (v *inverter) document(n *trace.Node, stored cty.Value, trail *trace.Trail) []Alternatives {
	planned := cty.NilVal
	if v.planned != cty.NilVal {
		if document, ok := value.Document(v.planned); ok {
			planned = document
		}
	}
	v.planned = cty.NilVal
	mismatches := trace.Mismatches(n, stored, planned)
	if slices.ContainsFunc(mismatches, trace.Mismatch.IsSet) {
		mismatches = slices.DeleteFunc(mismatches, func(m trace.Mismatch) bool { return m.Kind == trace.Unset })
	}
	if len(mismatches) == 0 {
		return v.was(n, stored, trail)
	}
	return v.each(mismatches, trail)
}
