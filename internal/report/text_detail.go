package report

import (
	"slices"
	"strings"
)

// detail prints each change of a focused report in full.
func (t *textWriter) detail(wanted []string) {
	for _, address := range wanted {
		if !slices.ContainsFunc(t.changesAndOutputs(), func(c *Change) bool { return Within(c.Address, address) || Within(c.Block, address) }) {
			t.paragraph(nil, bold.of(address+" does not change in this plan."))
		}
	}
	t.hazardList()
	t.riskList()
	for _, change := range t.changesAndOutputs() {
		t.changeInFull(change)
	}
	t.findingList()
	t.asideLists(true)
	t.asideLists(false)
}

func (t *textWriter) changeInFull(change *Change) {
	t.gap = true
	t.paragraph(nil, append(changeSpans([]*Change{change}, 1), plain.of(" "+change.fate()))...)
	t.sourceLine(2, "", change.Location)
	t.gap = true
	for _, difference := range change.Differences {
		t.difference(difference, len(change.Causes) > 1)
	}
	for _, id := range change.Causes {
		cause := t.causes[id]
		if cause == nil {
			continue
		}
		e := (&section{Cause: cause}).entry(t.items)
		if len(change.Causes) > 1 {
			e.tags = id + ", " + e.tags
		}
		t.entry(e, func() { t.chain(change, id) })
	}
}

// fate says what the plan does with a change's object.
func (c *Change) fate() string {
	tense := "will be "
	if c.Comparison == ComparisonGone {
		tense = "was to be "
	}
	fate := tense + actionNamed(c.Action).done
	switch {
	case c.Action == actionRead:
		return fate + " during apply"
	case c.KeepsOld:
		return fate + " in the state, and the old object kept"
	case c.Action == actionReplace && c.CreateFirst:
		return fate + ", the new one first"
	default:
		return fate
	}
}

func (t *textWriter) difference(d Difference, nameCauses bool) {
	body := []span{plain.of(" = " + arrow(d.Before, d.After))}
	if len(d.Parts) > 0 {
		body = nil
	}
	if d.Forces {
		body = append(body, red.of("  # forces replacement"))
	}
	if nameCauses {
		body = append(body, tagSpan(strings.Join(d.Causes, ", ")))
	}
	t.wrap([]span{spaces(2), bold.of(d.Path)}, spaces(6), body...)
	t.values(spaces(4), d.Parts)
}

// chain prints every step from a cause to a change, each with its source line.
func (t *textWriter) chain(change *Change, cause string) {
	t.gap = true
	steps := change.steps(cause)
	for i, step := range steps {
		body := []span{plain.of(step.sentence())}
		if i == len(steps)-1 {
			body = append(changeSpans([]*Change{change}, 1), plain.of("  "+step.predicate()))
		}
		t.paragraph([]span{dim.of("  → ")}, body...)
		if i == 0 || !sameLine(step.Location, steps[i-1].Location) {
			t.sourceLine(6, "", step.Location)
		}
	}
	t.gap = true
}

func sameLine(a, b *Location) bool {
	return a != nil && b != nil && a.File == b.File && a.Line == b.Line
}
