package report

import (
	"slices"
	"strings"
)

// The words for what a format has no room to show in full.

func briefHazardNote(group []*Hazard) string {
	note := unlessNamed(group[0].Address, group[0].Summary)
	if len(group) > 1 {
		note = joinFilled(" ", note, "and "+number(len(group)-1)+" more like it")
	}
	return note
}

func restOfHazards(groups [][]*Hazard) string {
	hazards := slices.Concat(groups...)
	var kinds []string
	for _, same := range groupBy(hazards, func(h *Hazard) string { return h.Kind }) {
		kinds = append(kinds, number(len(same))+" "+same[0].Kind)
	}
	return count(len(hazards), "more hazard") + ": " + series(kinds)
}

// restOfRisks gives a line for each kind, which still names so many blocks.
func restOfRisks(groups []*riskGroup, blocks int) []string {
	var lines []string
	for _, same := range groupBy(groups, func(g *riskGroup) string { return g.Kind }) {
		var all riskGroup
		for _, group := range same {
			all.changes = append(all.changes, group.changes...)
		}
		lines = append(lines, count(len(same), "more "+same[0].Kind+" risk")+", in "+all.resources(blocks))
	}
	return lines
}

// maxRiskBlocks keeps the names of the blocks behind one kind of risk to a paragraph.
const maxRiskBlocks = 100

func restOfCauses(sections []*section) string {
	causes, changes := gather(sections)
	return joinFilled(", behind ", count(causes, "more cause"), tally(changes))
}

// gather counts the causes of sections, and lists each of their changes once.
func gather(sections []*section) (causes int, changes []*Change) {
	seen := map[*Change]bool{}
	for _, s := range sections {
		causes += 1 + len(s.alike)
		for _, change := range s.changes {
			if !seen[change] {
				seen[change] = true
				changes = append(changes, change)
			}
		}
	}
	return causes, changes
}

func restOfTree(left []*Change) string {
	return "… and " + tally(left) + " in " + count(len(groupBy(left, (*Change).block)), "block")
}

// countByType gives "3 aws_subnet, 2 aws_route and 7 of other types", in the order of the changes.
func countByType(changes []*Change, limit int) string {
	var counts []string
	left := len(changes)
	groups := groupBy(changes, (*Change).typeName)
	for _, same := range groups[:min(len(groups), limit)] {
		counts, left = append(counts, number(len(same))+" "+same[0].typeName()), left-len(same)
	}
	if left > 0 {
		counts = append(counts, number(left)+" of other types")
	}
	return series(counts)
}

func (c *Change) typeName() string {
	names := strings.Split(c.block(), ".")
	return names[max(len(names)-2, 0)]
}

func destroysTitle(shown map[*Change]bool) string {
	for change := range shown {
		if change.destroys() {
			return "Also deleted or replaced"
		}
	}
	return "Deleted or replaced"
}
