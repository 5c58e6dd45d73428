package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The open part of a comment is meant to fit one screen.
const (
	screenWidth    = 120
	screenHeight   = 34
	openAsideItems = 3
	// openNames is how many blocks, objects or values one line gives.
	openNames = 2
)

// opening says how much is in the open. lines counts those of hazards, risks and causes, and
// blocks is how many one list names before it counts the rest.
type opening struct{ lines, hazards, risks, leastCauses, blocks int }

// openings are tried in turn, until one fits the screen.
var openings = []opening{{14, 3, 6, 5, 60}, {14, 3, 6, 5, 20}, {12, 3, 5, 4, 10}, {9, 2, 4, 3, 6}, {7, 2, 2, 3, 3}, {4, 1, 1, 2, 1}}

// openPart gives the outcome and what stands under it, and how many risks have a line there.
func (m *markdownWriter) openPart() (text string, risks int) {
	for _, size := range openings {
		m.shown = map[*Change]bool{}
		m.title()
		risks = m.overview(size)
		m.openDestroys(size.blocks)
		if text = m.take(); screenLines(text) <= screenHeight {
			break
		}
	}
	return text, risks
}

// unseenMarkup is what takes no room once it is rendered.
var unseenMarkup = regexp.MustCompile("[`*]|\\]\\(<[^>]*>\\)")

func screenLines(text string) (lines int) {
	for line := range strings.Lines(unseenMarkup.ReplaceAllString(text, "")) {
		lines += 1 + utf8.RuneCountInString(line)/screenWidth
	}
	return lines
}

// overview gives a line to each hazard, risk and cause, as far as there is room.
func (m *markdownWriter) overview(size opening) (risks int) {
	room := m.full + m.brief
	hazards := min(len(m.hazards), size.hazards, room)
	lines := m.hazardLines(m.hazards[:hazards], m.hazards[hazards:])

	risks = min(len(m.risks), size.risks, room)
	lines = append(lines, m.riskLines(m.risks[:risks], m.risks[risks:], size.blocks)...)

	fresh := filter(m.sections, func(s **section) bool { return !(*s).Baseline.Known() })
	causes := min(len(fresh), max(size.lines-len(lines), size.leastCauses), room)
	for _, s := range fresh[:causes] {
		lines = append(lines, m.causeLine(s))
	}
	lines = append(lines, m.restOfCauseLines(fresh[causes:])...)
	if known, changes := gather(m.sections[len(fresh):]); known > 0 {
		lines = append(lines, labelled("⚪ Accepted", prose(joinFilled(", behind ", count(known, "known cause"), tally(changes)))))
	}
	m.add(bullets(lines))
	return risks
}

func (m *markdownWriter) riskLines(brief, rest []*riskGroup, blocks int) []string {
	var lines []string
	for _, group := range brief {
		e := group.entry(openNames)
		e.tags = ""
		lines = append(lines, m.briefEntry(e, group.resources(openNames)))
	}
	for _, line := range restOfRisks(rest, blocks) {
		lines = append(lines, m.restLine(labelRisk, line))
	}
	return lines
}

func (m *markdownWriter) hazardLines(brief, rest [][]*Hazard) []string {
	var lines []string
	for _, group := range brief {
		lines = append(lines, m.briefEntry(hazardEntry(group, m.items), briefHazardNote(group)))
	}
	if len(rest) > 0 {
		lines = append(lines, m.restLine(labelHazard, restOfHazards(rest)))
	}
	return lines
}

func (m *markdownWriter) restOfCauseLines(rest []*section) []string {
	var lines []string
	for _, same := range groupBy(rest, (*section).label) {
		lines = append(lines, m.restLine(same[0].label(), restOfCauses(same)))
	}
	return lines
}

// causeLine gives a cause with its values, its place, its author and what it destroys.
func (m *markdownWriter) causeLine(s *section) string {
	destroyed, others := m.destroyedBy(s)
	var effects []string
	for _, changes := range destroyed[:min(len(destroyed), openNames)] {
		effects = append(effects, markdownChange(changes, openNames))
		for _, change := range changes {
			m.shown[change] = true
		}
	}
	if rest := slices.Concat(destroyed[len(effects):]...); len(rest) > 0 {
		effects = append(effects, "**"+prose(tally(rest))+" more**")
	}
	// A lone change is named, unless another cause replaces it: "update" would then be false.
	if len(others) == 1 && slices.Contains(s.changes, others[0]) {
		effects = append(effects, markdownChange(others, 1))
	} else if len(others) > 0 {
		effects = append(effects, prose(tally(others)))
	}
	return joinFilled(" · ",
		labelled(markdownLabels[s.label()], prose(s.headline())), Code(s.firstValues(openNames)), m.place(s.Location),
		prose(s.Blame.author()), prose(s.tags()), strings.Join(effects, ", "))
}

// openDestroys names the first deleted or replaced blocks that no line above names, and counts the
// rest by their types.
func (m *markdownWriter) openDestroys(limit int) {
	blocks, title := m.destroysBesides(m.shown), destroysTitle(m.shown)
	var names []string
	for _, changes := range blocks[:min(len(blocks), limit)] {
		names = append(names, markdownChange(changes, openNames))
		for _, change := range changes {
			m.shown[change] = true
		}
	}
	if rest := slices.Concat(blocks[len(names):]...); len(rest) > 0 {
		names = append(names, "**"+restOfTree(rest)+":** "+prose(countByType(rest, limit)))
	}
	m.add(labelled(title, strings.Join(names, ", ")))
}

// closedDestroys names behind a click the blocks that the open part only counts. What does not fit
// the room is still counted.
func (m *markdownWriter) closedDestroys(room int) (text string, complete bool) {
	const lastWords = 300
	blocks := m.destroysBesides(m.shown)
	var names []string
	complete = true
	for i, changes := range blocks {
		name := markdownChange(changes, openNames)
		if room -= len(name) + len("\n- "); room < lastWords {
			names, complete = append(names, "**"+restOfTree(slices.Concat(blocks[i:]...))+"**"), false
			break
		}
		names = append(names, name)
	}
	m.closed("More that is deleted or replaced ("+count(len(blocks), "block")+")", func() { m.add(bullets(names)) })
	return m.take(), complete
}

// closedRisks gives the risks that the open part has no line for.
func (m *markdownWriter) closedRisks(groups []*riskGroup) {
	brief := min(len(groups), m.full+m.brief)
	m.closed("More risks ("+number(len(groups))+")", func() {
		m.add(bullets(m.riskLines(groups[:brief], groups[brief:], maxRiskBlocks)))
	})
}

func (m *markdownWriter) openAsides() {
	for _, a := range m.asides() {
		if a.rank != forReference {
			m.add("**"+a.title+"**", m.asideItems(a, min(openAsideItems, m.rows)))
		}
	}
}
