package report

import (
	"slices"
	"strings"
)

// The open part of a comment is meant to fit one screen.
const (
	openLines       = 14
	openHazards     = 3
	openRisks       = 6
	leastOpenCauses = 5
	openAsideItems  = 3
	// openNames is how many blocks, objects or values one line gives.
	openNames = 2
)

// overview gives a line to each hazard, risk and cause, as far as there is room.
func (m *markdownWriter) overview() {
	room := m.full + m.brief
	hazards := min(len(m.hazards), openHazards, room)
	lines := m.hazardLines(m.hazards[:hazards], m.hazards[hazards:])

	risks := min(len(m.risks), openRisks, room)
	for _, group := range m.risks[:risks] {
		e := group.entry(openNames)
		e.tags = ""
		lines = append(lines, m.briefEntry(e, group.resources(openNames)))
	}
	for _, line := range restOfRisks(m.risks[risks:]) {
		lines = append(lines, m.restLine(labelRisk, line))
	}

	fresh := filter(m.sections, func(s **section) bool { return !(*s).Baseline.Known() })
	causes := min(len(fresh), max(openLines-len(lines), leastOpenCauses), room)
	for _, s := range fresh[:causes] {
		lines = append(lines, m.causeLine(s))
	}
	lines = append(lines, m.restOfCauseLines(fresh[causes:])...)
	if known, changes := gather(m.sections[len(fresh):]); known > 0 {
		lines = append(lines, labelled("⚪ Accepted", prose(joinFilled(", behind ", count(known, "known cause"), tally(changes)))))
	}
	m.add(bullets(lines))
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

// destroyList names each deleted or replaced block that no line above names. What does not fit the
// room is still counted.
func (m *markdownWriter) destroyList(room int) (text string, complete bool) {
	const lastWords = 200
	blocks := m.destroysBesides(m.shown)
	if len(blocks) == 0 {
		return "", true
	}
	var list strings.Builder
	list.WriteString("**" + destroysTitle(m.shown) + ":**")
	separator := " "
	for i, changes := range blocks {
		name := separator + markdownChange(changes, openNames)
		if list.Len()+len(name)+lastWords > room {
			return list.String() + " **" + restOfTree(slices.Concat(blocks[i:]...)) + "**\n\n", false
		}
		list.WriteString(name)
		separator = ", "
	}
	return list.String() + "\n\n", true
}

func (m *markdownWriter) openAsides() {
	for _, a := range m.asides() {
		if a.rank != forReference {
			m.add("**"+a.title+"**", m.asideItems(a, min(openAsideItems, m.rows)))
		}
	}
}
