package report

import (
	"math"
	"slices"
	"strings"
)

// maxTextLines is the length that the text of a plan stays within, however large the plan.
const maxTextLines = 99

// density says how much of a report to show.
type density struct {
	// full entries come first, then brief ones of a line or two. The rest are only counted.
	full, brief int
	// rows is the length of a tree, of a fix's diff, and of a list of warnings or the like.
	rows int
	// items is the length of a list within an entry.
	items int
}

var everything = density{math.MaxInt / 2, 0, math.MaxInt, math.MaxInt}

// densities are tried in turn, until the report fits.
var densities = []density{
	{200, 0, 200, 8}, {100, 0, 25, 5}, {40, 40, 12, 5}, {12, 30, 8, 3}, {8, 24, 8, 3}, {6, 16, 6, 3}, {4, 14, 6, 3},
	{3, 10, 6, 2}, {2, 8, 5, 2}, {1, 6, 4, 1}, {0, 6, 2, 1}, {0, 2, 1, 1},
}

// split cuts a list into what is shown in full, what is shown in brief, and the rest.
func split[T any](list []T, d density) (full, brief, rest []T) {
	first, second := min(len(list), d.full), min(len(list), d.full+d.brief)
	return list[:first], list[first:second], list[second:]
}

// textWriter renders an outline at one density.
type textWriter struct {
	terminal
	*outline
	density
	shown map[*Change]bool
	// folded is set once something is left out.
	folded bool
	// findingLines do not count toward the limit: findings are work to do, so all are shown.
	findingLines int
}

func renderText(r *Report, opts Options) string {
	o := newOutline(r, !opts.Full && len(opts.Detail) == 0)
	render := func(d density, body func(*textWriter)) *textWriter {
		t := &textWriter{outline: o, density: d, shown: map[*Change]bool{}}
		t.color, t.width = opts.Color, opts.Width
		body(t)
		return t
	}
	if len(opts.Detail) > 0 {
		return render(everything, func(t *textWriter) { t.detail(opts.Detail) }).text.String()
	}
	if opts.Full {
		return render(everything, (*textWriter).summary).text.String()
	}
	var t *textWriter
	for _, d := range densities {
		if t = render(d, (*textWriter).summary); t.lines-t.findingLines <= maxTextLines {
			break
		}
	}
	return t.text.String()
}

func (t *textWriter) summary() {
	t.paragraph(nil, bold.of(t.headline[0]))
	for _, line := range t.headline[1:] {
		t.paragraph(nil, plain.of(line))
	}
	t.hazardList()
	t.riskList()
	t.asideLists(true)
	t.causeList()
	t.otherDestroys()
	t.findingList()
	t.asideLists(false)
	if t.folded {
		t.gap = true
		t.paragraph(nil, dim.of("Shortened to fit. Add --full for everything, or an address for one resource."))
	}
}

func (t *textWriter) hazardList() {
	full, brief, rest := split(t.hazards, t.density)
	for _, group := range full {
		t.entry(hazardEntry(group, t.items), nil)
	}
	t.gap = true
	for _, group := range brief {
		t.briefEntry(hazardEntry(group, t.items), briefHazardNote(group))
	}
	if len(rest) > 0 {
		t.restLine(labelHazard, restOfHazards(rest))
	}
}

func (t *textWriter) riskList() {
	t.gap = true
	shown := t.risks[:min(len(t.risks), t.full+t.brief)]
	for _, group := range shown {
		e := group.entry(t.items)
		t.paragraph(labelSpans(e.label), bold.of(e.summary), tagSpan(e.tags))
		body := []span{plain.of(group.resources(t.items))}
		if e.location != nil {
			body = append(body, dim.of("   from "), cyan.of(e.location.String()))
		}
		t.paragraph([]span{spaces(2)}, body...)
	}
	for _, line := range restOfRisks(t.risks[len(shown):], maxRiskBlocks) {
		t.restLine(labelRisk, line)
	}
}

func (t *textWriter) causeList() {
	full, brief, rest := split(t.sections, t.density)
	for _, s := range full {
		t.entry(s.entry(t.items), func() { t.tree(s) })
	}
	t.gap = true
	for _, s := range brief {
		t.briefEntry(s.entry(t.items), joinFilled("; ", s.firstValues(1), s.tally()))
	}
	for _, same := range groupBy(rest, (*section).label) {
		t.restLine(same[0].label(), restOfCauses(same))
	}
}

func (t *textWriter) findingList() {
	before := t.lines
	for _, finding := range t.findings() {
		t.entry(finding.entry(t.items), nil)
	}
	t.findingLines = t.lines - before
}

func (t *textWriter) restLine(label, text string) {
	t.folded = true
	t.paragraph(labelSpans(label), dim.of("… and "+text))
}

// otherDestroys names every block that is deleted or replaced and has not been shown yet.
func (t *textWriter) otherDestroys() {
	const maxParagraphs = 10
	blocks := t.destroysBesides(t.shown)
	if len(blocks) == 0 {
		return
	}
	t.gap = true
	t.line(boldRed.of(destroysTitle(t.shown)))
	for chunk := range slices.Chunk(blocks, (len(blocks)+maxParagraphs-1)/maxParagraphs) {
		var body []span
		for i, changes := range chunk {
			if i > 0 {
				body = append(body, plain.of(", "))
			}
			body = append(body, changeSpans(changes, t.items)...)
		}
		t.paragraph([]span{spaces(2)}, body...)
	}
}

func (t *textWriter) asideLists(leading bool) {
	for _, a := range t.asides() {
		if a.leads() != leading {
			continue
		}
		t.gap = true
		t.line(bold.of(a.title))
		shown := a.items[:min(len(a.items), t.rows)]
		for _, item := range shown {
			body := []span{plain.of(joinFilled("  ", item.name, item.text))}
			t.wrap([]span{spaces(2)}, spaces(4), body...)
			t.sourceLine(4, "", item.location)
		}
		if left := len(a.items) - len(shown); left > 0 {
			t.folded = true
			t.line(spaces(2), dim.of("… and "+number(left)+" more"))
		}
	}
}

func labelSpans(label string) []span {
	const column = len(verdictAvoidable) + 2
	styles := map[string]style{
		labelHazard: boldRed, labelRisk: boldRed, labelFinding: boldAmber,
		verdictAvoidable: boldAmber, verdictReview: boldCyan, labelEdit: bold, labelNote: bold,
	}
	word := styles[label].of(strings.ToUpper(label))
	return []span{word, spaces(max(column-widthOf(word), 1))}
}

// changeSpans names folded instances: "-/+ aws_instance.web ×3". It names at most limit of their objects.
func changeSpans(changes []*Change, limit int) []span {
	first := changes[0]
	styles := map[string]style{actionCreate: green, actionUpdate: yellow, actionRead: cyan, actionForget: magenta}
	symbol, name := styles[first.Action], plain
	if first.destroys() {
		symbol, name = boldRed, bold
	}
	if first.Comparison == ComparisonGone {
		symbol, name = dim, dim
	}
	spans := []span{symbol.of(first.symbol()), name.of(" " + foldedName(changes))}
	if note := foldedNote(changes); note != "" {
		spans = append(spans, name.of(" "+note))
	}
	if names := objectNames(changes, limit); names != "" {
		spans = append(spans, plain.of(" "+names))
	}
	return spans
}
