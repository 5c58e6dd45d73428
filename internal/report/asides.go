package report

import (
	"cmp"
	"slices"
)

// aside is a titled list that stands beside the causes, such as the warnings.
type aside struct {
	title string
	rank  asideRank
	items []asideItem
}

// asideRank says how much a list matters to a decision.
type asideRank int

const (
	aboveCauses asideRank = iota
	belowCauses
	// forReference may go behind a click.
	forReference
)

func (a *aside) leads() bool { return a.rank == aboveCauses }

type asideItem struct {
	// name is an address or the like, which text then speaks of.
	name, text string
	location   *Location
}

func (o *outline) asides() []aside {
	all := []aside{
		newAside("Stacks that failed", aboveCauses, o.stacksWithErrors(), func(s Stack) asideItem {
			return asideItem{name: s.Name, text: s.Error}
		}),
		newAside("Already done when the apply failed", aboveCauses, o.appliedByHarm(), func(a Applied) asideItem {
			return asideItem{name: a.Address, text: joinFilled(" ", actionNamed(a.Action).done, inStack(a.Stack))}
		}),
		newAside("What differs between the two runs", aboveCauses, o.RunDifferences, func(d RunDifference) asideItem {
			return asideItem{text: joinFilled(": ", d.Summary, arrow(d.Before, d.After)), location: d.Location}
		}),
		newAside("Actions that the apply runs", aboveCauses, o.Actions, func(a Invocation) asideItem {
			return effectItem(a.Address, a.Summary, a.Stack, a.Comparison, a.Location)
		}),
		newAside("Imports", aboveCauses, o.importsByHarm(), func(i Import) asideItem {
			return effectItem(i.Address, i.Summary, i.Stack, i.Comparison, i.Location)
		}),
		newAside("What keeps it from changing", belowCauses, o.Masks, func(m Mask) asideItem {
			return asideItem{joinFilled(".", m.Address, m.Path), m.Summary, m.Location}
		}),
		newAside("Moves", forReference, o.Moves, func(m Move) asideItem {
			return effectItem(m.Address, "was "+m.From, m.Stack, m.Comparison, nil)
		}),
		newAside("Changed outside, and left so", belowCauses, o.Drift, func(d KeptDrift) asideItem {
			return effectItem(d.Address, joinFilled(": ", d.Summary, d.values()), d.Stack, "", d.Location)
		}),
		newAside("Resolved since the baseline", forReference, o.Resolved, func(r Resolved) asideItem {
			return asideItem{name: r.Kind, text: joinFilled(" ", cmp.Or(r.Summary, r.Fingerprint), inStack(r.Stack))}
		}),
		newAside("Stacks with no changes", forReference, o.quietStacks(), func(name string) asideItem { return asideItem{name: name} }),
		newAside("Warnings", belowCauses, o.warnings(), func(warning string) asideItem { return asideItem{text: warning} }),
	}
	return filter(all, func(a *aside) bool { return len(a.items) > 0 })
}

func newAside[T any](title string, rank asideRank, list []T, item func(T) asideItem) aside {
	a := aside{title: title, rank: rank}
	for _, element := range list {
		a.items = append(a.items, item(element))
	}
	return a
}

func effectItem(address, summary, stack string, comparison Comparison, at *Location) asideItem {
	if comparison != "" {
		comparison = "(" + comparison + ")"
	}
	return asideItem{unlessNamed(address, summary), joinFilled(" ", summary, inStack(stack), string(comparison)), at}
}

func (d *KeptDrift) values() string {
	const limit = 3
	var texts []string
	for _, difference := range pointers(d.Differences) {
		for _, part := range difference.parts() {
			texts = append(texts, part.oneLine())
		}
	}
	return some(texts, limit)
}

// warnings begins with what was not seen, unless the outcome or a warning says so already.
func (o *outline) warnings() []string {
	var all []string
	for _, unseen := range o.Unseen {
		if text := joinFilled(": ", unseen.Stack, unseen.Summary); unseen.Kind != UnseenFailed && (unseen.Kind != UnseenFragment || unseen.Stack != "") && !slices.Contains(o.Warnings, text) {
			all = append(all, text)
		}
	}
	return append(all, o.Warnings...)
}

func (o *outline) appliedByHarm() []Applied {
	return slices.SortedStableFunc(slices.Values(o.Applied), func(a, b Applied) int {
		return cmp.Compare(actionRank(a.Action), actionRank(b.Action))
	})
}

func (o *outline) importsByHarm() []Import {
	return slices.SortedStableFunc(slices.Values(o.Imports), func(a, b Import) int { return falseFirst(!a.Destroys, !b.Destroys) })
}
