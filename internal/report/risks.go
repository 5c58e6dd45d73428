package report

import (
	"cmp"
	"slices"
)

// riskGroup is one risk, with every change that has it in the same words and from the same line.
type riskGroup struct {
	Risk
	// cause is the first that brings the risk, or nil.
	cause   *Cause
	changes []*Change
}

func (o *outline) groupRisks() {
	type key struct {
		kind, summary string
		cause         *Cause
	}
	groups := map[key]*riskGroup{}
	for _, change := range pointers(o.Changes) {
		if change.Comparison == ComparisonGone {
			continue
		}
		for _, risk := range change.Risks {
			k := key{risk.Kind, risk.Summary, o.causes[cmp.Or(risk.Causes...)]}
			if groups[k] == nil {
				groups[k] = &riskGroup{Risk: risk, cause: k.cause}
				o.risks = append(o.risks, groups[k])
			}
			groups[k].changes = append(groups[k].changes, change)
		}
	}
	slices.SortStableFunc(o.risks, func(a, b *riskGroup) int {
		first, _ := riskKind(a.Kind)
		second, _ := riskKind(b.Kind)
		return cmp.Compare(first, second)
	})
}

// resources names the first blocks that have the risk.
func (g *riskGroup) resources(limit int) string {
	var names []string
	for _, changes := range groupBy(g.changes, (*Change).fold) {
		changes = slices.Compact(changes)
		names = append(names, joinFilled(" ", foldedName(changes), foldedNote(changes)))
	}
	return some(names, limit)
}

// entry places a risk at the line that brings it, since that is what a reviewer can change.
func (g *riskGroup) entry(limit int) entry {
	n := notes{limit: limit}
	n.add("Resource", g.resources(limit))
	location := g.changes[0].Location
	if g.cause != nil {
		location = cmp.Or(g.cause.Location, location)
		n.add("Cause", g.cause.Summary)
		if g.cause.Blame != nil {
			n.add("Blame", g.cause.Blame.String())
		}
	}
	return entry{label: labelRisk, summary: g.Summary, tags: g.Kind, location: location, notes: n.list}
}
