package report

import (
	"path"
	"slices"
	"strings"
)

// maxCommentSize is GitHub's limit on a comment. It counts characters; bytes are never fewer.
const maxCommentSize = 65536

// Marker is the first line of the Markdown of a root module, by which CI finds the comment to update.
func Marker(root string) string {
	if root = path.Clean(root); root == "." {
		return "<!-- tfblame -->"
	}
	return "<!-- tfblame " + escapePath(root) + " -->"
}

// markdownWriter renders an outline at one density, as blocks to be set apart by blank lines.
type markdownWriter struct {
	*outline
	density
	opts   Options
	blocks []string
	// shown holds the destroys that a reader sees without a click.
	shown map[*Change]bool
	// folded is set once something is left out even behind the click.
	folded bool
}

func renderMarkdown(r *Report, opts Options) string {
	o := newOutline(r, true)
	var comment string
	for _, d := range densities[1:] {
		m := &markdownWriter{outline: o, density: d, opts: opts}
		var fits bool
		if comment, fits = m.comment(); fits {
			break
		}
	}
	return comment
}

// comment also reports whether a higher density would be of no use.
func (m *markdownWriter) comment() (text string, fits bool) {
	open, risks := m.openPart()
	m.findingList()
	m.openAsides()
	above := open + m.take()

	m.closedRisks(m.risks[risks:])
	m.details()
	if m.folded {
		m.add("<sub>Shortened to fit. `--format html` shows every change.</sub>")
	}
	below := m.take()

	used := len(above) + len(below)
	destroys, complete := m.closedDestroys(maxCommentSize - used)
	// Past this point, squeezing the rest buys room for few more destroyed blocks.
	const worthSqueezing = maxCommentSize / 8
	text = strings.TrimSuffix(above+destroys+below, "\n")
	return text, len(text) <= maxCommentSize && (complete || used < worthSqueezing)
}

func (m *markdownWriter) add(blocks ...string) {
	m.blocks = append(m.blocks, filter(blocks, func(block *string) bool { return *block != "" })...)
}

// take returns the text of the blocks so far, and starts afresh.
func (m *markdownWriter) take() string {
	var text strings.Builder
	for _, block := range m.blocks {
		text.WriteString(block + "\n\n")
	}
	m.blocks = nil
	return text.String()
}

func (m *markdownWriter) title() {
	name := "tfblame"
	if root := path.Clean(m.opts.Root); root != "." {
		name += " in " + Code(root)
	}
	headline := m.headline
	title := "**" + name + ":** " + prose(headline[0])
	if len(headline) > 1 || len(m.sections)+len(m.hazards)+len(m.Findings) > 0 {
		title = joinFilled("\\\n", "### "+name+"\n\n**"+prose(headline[0])+"**", prose(strings.Join(headline[1:], "")))
	}
	m.add(Marker(m.opts.Root) + "\n" + title)
}

// details puts behind a click the chains, the evidence, the next steps and the longer lists.
func (m *markdownWriter) details() {
	m.closed("Chains, values and next steps", func() {
		m.hazardList()
		m.causeList()
	})
	for _, a := range m.asides() {
		if a.rank == forReference || len(a.items) > openAsideItems {
			m.closed(a.title+" ("+number(len(a.items))+")", func() {
				m.folded = m.folded || len(a.items) > m.rows
				m.add(m.asideItems(a, m.rows))
			})
		}
	}
}

// closed puts behind a click what body adds, if it adds anything.
func (m *markdownWriter) closed(title string, body func()) {
	start := len(m.blocks)
	if body(); len(m.blocks) > start {
		m.blocks = append(slices.Insert(m.blocks, start, "<details>\n<summary>"+title+"</summary>"), "</details>")
	}
}

func (m *markdownWriter) hazardList() {
	full, brief, rest := split(m.hazards, m.density)
	for _, group := range full {
		m.entry(hazardEntry(group, m.items), "")
	}
	m.shortened(m.hazardLines(brief, rest))
}

func (m *markdownWriter) causeList() {
	full, brief, rest := split(m.sections, m.density)
	for _, s := range full {
		m.entry(s.entry(m.items), m.tree(s))
	}
	var lines []string
	for _, s := range brief {
		lines = append(lines, m.briefEntry(s.entry(m.items), s.tally()))
	}
	m.shortened(append(lines, m.restOfCauseLines(rest)...))
}

// findingList is in the open, since findings are work to do.
func (m *markdownWriter) findingList() {
	full, brief, rest := split(m.findings(), m.density)
	for _, finding := range full {
		m.entry(finding.entry(m.items), "")
	}
	var lines []string
	for _, finding := range brief {
		lines = append(lines, m.briefEntry(finding.entry(m.items), ""))
	}
	if len(rest) > 0 {
		lines = append(lines, m.restLine(labelFinding, count(len(rest), "more finding")))
	}
	m.shortened(lines)
}

// shortened adds the lines that stand in for entries which have no room.
func (m *markdownWriter) shortened(lines []string) {
	m.folded = m.folded || len(lines) > 0
	m.add(bullets(lines))
}

func (m *markdownWriter) asideItems(a aside, limit int) string {
	var lines []string
	for _, item := range a.items[:min(len(a.items), limit)] {
		lines = append(lines, joinFilled(" · ", joinFilled(" ", Code(item.name), prose(item.text)), m.place(item.location)))
	}
	if left := len(a.items) - len(lines); left > 0 {
		lines = append(lines, "… and "+number(left)+" more")
	}
	return bullets(lines)
}

func bullets(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "- " + strings.Join(lines, "\n- ")
}
