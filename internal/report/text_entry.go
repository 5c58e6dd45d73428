package report

import (
	"cmp"
	"slices"
)

const (
	// pageWidth is the width that columns are laid out for when lines do not wrap.
	pageWidth = 120
	// maxSource is the length past which a source line is cut.
	maxSource = 160
)

// entry prints a cause, hazard or finding. The body, if any, goes before the next step.
func (t *textWriter) entry(e entry, body func()) {
	t.gap = true
	t.paragraph(labelSpans(e.label), bold.of(e.summary), tagSpan(e.tags))
	t.sourceLine(2, "", e.location)
	for _, n := range e.notes {
		switch {
		case n.location != nil:
			t.sourceLine(2, n.label+": ", n.location)
		case n.verbatim && n.label == "":
			t.paragraph([]span{spaces(4)}, plain.of(n.text))
		default:
			t.labelled(dim, n.label, n.text)
		}
	}
	if body != nil {
		body()
	}
	t.labelled(bold, e.adviceLabel(), e.advice)
	if e.fix != nil {
		t.fix(e.fix)
	}
	t.gap = true
}

func (t *textWriter) briefEntry(e entry, note string) {
	t.folded = true
	body := []span{plain.of(e.summary)}
	if e.location != nil {
		body = append(body, cyan.of("  "+e.location.String()))
	}
	t.paragraph(labelSpans(e.label), append(body, tagSpan(joinFilled("; ", e.tags, note)))...)
}

func tagSpan(tags string) span {
	if tags == "" {
		return span{}
	}
	return dim.of("  (" + tags + ")")
}

func (t *textWriter) labelled(s style, label, text string) {
	if text == "" {
		return
	}
	lead := []span{spaces(2)}
	if label != "" {
		lead = append(lead, s.of(label+": "))
	}
	t.wrap(lead, spaces(4), plain.of(text))
}

func (t *textWriter) sourceLine(indent int, label string, at *Location) {
	if at != nil {
		t.line(spaces(indent), dim.of(label), cyan.of(at.String()), spaces(3), plain.of(shorten(at.Source, maxSource)))
	}
}

func shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

func (t *textWriter) fix(f *Fix) {
	t.labelled(bold, f.label(), f.Title)
	edits := f.editsWithin(t.rows)
	for _, edit := range edits {
		t.sourceLine(4, "", edit.location())
		t.diffLines(spaces(4), edit.diff())
	}
	if left := len(f.Edits) - len(edits); left > 0 {
		t.folded = true
		t.line(spaces(4), dim.of("… and "+count(left, "more edit")))
	}
	t.labelled(dim, "Cost", f.Cost)
}

func (t *textWriter) diffLines(lead span, lines []string) {
	for _, line := range lines {
		t.line(lead, map[byte]style{'-': red, '+': green, ' ': dim}[(line + " ")[0]].of(line))
	}
}

// values prints what differs, a part a line.
func (t *textWriter) values(lead span, parts []Part) {
	shown, left := t.sample(parts)
	for _, part := range shown {
		under := span{lead.text + "  ", lead.style}
		t.wrap([]span{lead}, under, plain.of(joinFilled(": ", part.Path, arrow(part.Before, part.After))))
		t.diffLines(under, part.Diff[:min(len(part.Diff), t.rows)])
		t.folded = t.folded || len(part.Diff) > t.rows
	}
	if left > 0 {
		t.line(lead, dim.of("… and "+count(left, "more value")))
	}
}

// tree prints the changes under a cause. A tree of several lines is set off by blank ones.
func (t *textWriter) tree(s *section) {
	rows, left := s.rows(t.rows)
	markShown(t.shown, rows)
	roomy := len(rows) > 2
	t.gap = roomy
	t.rowLines(rows, s.Location)
	if len(left) > 0 {
		t.folded = true
		t.paragraph([]span{spaces(2)}, dim.of(restOfTree(left)))
	}
	t.gap = roomy
}

// rowLines prints rows with their locations in a column. It leaves out a location that the line
// above gives already.
func (t *textWriter) rowLines(rows []row, above *Location) {
	const gutter = 3
	width := cmp.Or(t.width, pageWidth)
	type layout struct {
		lead, head  []span
		text, place span
	}
	layouts := make([]layout, len(rows))
	column := 0
	for i, r := range rows {
		l := layout{lead: []span{dim.of("  " + r.lead)}, head: []span{plain.of(r.text())}}
		if len(r.changes) > 0 {
			l.head, l.text = changeSpans(r.changes, t.items), dim.of("  "+r.text())
		}
		if at := r.step.Location; at != nil && !sameLine(at, above) {
			l.place, above = cyan.of(at.String()), at
		}
		if used := widthOf(l.lead...) + widthOf(l.head...) + widthOf(l.text); l.place.text != "" && used+gutter+widthOf(l.place) <= width {
			column = max(column, used)
		}
		layouts[i] = l
	}
	for i, l := range layouts {
		body := append(slices.Clip(l.head), l.text)
		used := widthOf(l.lead...) + widthOf(body...)
		pad := max(min(column-used, width-used-gutter-widthOf(l.place)), 0) + gutter
		under := rows[i].under + "  "
		if len(rows[i].children) > 0 {
			under = rows[i].under + "│ "
		}
		t.wrap(l.lead, dim.of("  "+under+"  "), append(body, spaces(pad), l.place)...)
		t.values(dim.of("  "+under), rows[i].values)
	}
}
