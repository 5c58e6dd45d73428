package report

import (
	"strings"
)

var markdownLabels = map[string]string{
	labelHazard: "🔴 Hazard", labelRisk: "🔴 Risk", labelFinding: "🟠 Finding", labelOther: "⚪ Other",
	verdictAvoidable: "🟠 Avoidable", verdictReview: "🔵 Review", labelEdit: "⚪ Edit", labelNote: "⚪ Note",
}

func (m *markdownWriter) entry(e entry, body string) {
	m.add("#### "+markdownLabels[e.label]+": "+prose(e.summary), joinFilled(" · ", m.place(e.location), prose(e.tags)))
	if e.location != nil && e.location.Source != "" {
		m.add(CodeBlock("hcl", []string{shorten(e.location.Source, maxSource)}))
	}
	var lines []string
	for _, n := range e.notes {
		text := prose(n.text)
		switch {
		case n.location != nil:
			text = joinFilled(" ", m.place(n.location), Code(shorten(n.location.Source, maxSource)))
		case n.verbatim:
			text = Code(n.text)
		}
		lines = append(lines, labelled(prose(n.label), text))
	}
	m.add(strings.Join(lines, "\\\n"), body, labelled(e.adviceLabel(), prose(e.advice)))
	if e.fix != nil {
		m.fix(e.fix)
	}
}

func labelled(label, text string) string {
	if label == "" || text == "" {
		return text
	}
	return "**" + label + ":** " + text
}

func (m *markdownWriter) briefEntry(e entry, note string) string {
	return joinFilled(" · ", labelled(markdownLabels[e.label], prose(e.summary)), m.place(e.location), prose(e.tags), prose(note))
}

func (m *markdownWriter) restLine(label, text string) string {
	return labelled(markdownLabels[label], longProse("… and "+text))
}

func (m *markdownWriter) fix(f *Fix) {
	m.add(labelled(f.label(), prose(f.Title)))
	edits := f.editsWithin(m.rows)
	for _, edit := range edits {
		m.add(m.place(edit.location()), CodeBlock("diff", edit.diff()))
	}
	if left := len(f.Edits) - len(edits); left > 0 {
		m.folded = true
		m.add("… and " + count(left, "more edit"))
	}
	m.add(labelled("Cost", prose(f.Cost)))
}

// tree is the changes under a cause as a nested list.
func (m *markdownWriter) tree(s *section) string {
	rows, left := s.rows(m.rows)
	var lines []string
	above := s.Location
	for _, r := range rows {
		text := prose(r.text())
		if len(r.changes) > 0 {
			text = joinFilled(" ", markdownChange(r.changes, m.items), text)
		}
		if at := r.step.Location; at != nil && !sameLine(at, above) {
			text, above = text+" · "+m.place(at), at
		}
		lines = append(lines, strings.Repeat("  ", r.depth)+"- "+text+m.values(strings.Repeat("  ", r.depth+1), r.values))
	}
	if len(left) > 0 {
		m.folded = true
		lines = append(lines, "- "+prose(restOfTree(left)))
	}
	return strings.Join(lines, "\n")
}

// values continues a list item with a block of what differs.
func (m *markdownWriter) values(indent string, parts []Part) string {
	if len(parts) == 0 {
		return ""
	}
	var lines []string
	shown, left := m.sample(parts)
	for _, part := range shown {
		lines = append(lines, part.lines()...)
	}
	if left > 0 {
		lines = append(lines, "… and "+count(left, "more value"))
	}
	return strings.ReplaceAll("\n"+CodeBlock("diff", lines), "\n", "\n"+indent)
}

// markdownChange names the action in a word, since a reviewer may not know Terraform's symbols.
func markdownChange(changes []*Change, limit int) string {
	verb := prose(changes[0].Action)
	if changes[0].destroys() {
		verb = "**" + verb + "**"
	}
	return joinFilled(" ", verb, Code(foldedName(changes)), prose(foldedNote(changes)), Code(objectNames(changes, limit)))
}

func (m *markdownWriter) place(at *Location) string {
	if at == nil {
		return ""
	}
	name := Code(m.opts.inRepository(*at).String())
	if link := m.opts.link(*at); link != "" && len(link) <= maxMarkdownText {
		return "[" + name + "](<" + link + ">)"
	}
	return name
}
