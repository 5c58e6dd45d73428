package report

import (
	"slices"
	"strings"
)

// entry is a cause, hazard or finding as every format for people shows it.
type entry struct {
	// label is the verdict, or one of the label constants.
	label, summary, tags string
	location             *Location
	notes                []note
	advice               string
	fix                  *Fix
}

// adviceLabel says "Fix" only of what is known to be wrong, and has no better fix.
func (e entry) adviceLabel() string {
	if e.fix != nil || e.label == verdictReview || e.label == labelEdit || e.label == labelNote {
		return "Next"
	}
	return "Fix"
}

// note is a line about an entry: a sentence, a labelled value, or a labelled place.
type note struct {
	label, text string
	location    *Location
	// verbatim is set on a line that another program printed.
	verbatim bool
}

const (
	labelHazard  = "hazard"
	labelFinding = "finding"
	labelRisk    = "risk"
	labelEdit    = "edit"
	labelNote    = "note"
	labelOther   = "other"
)

// notes collects the notes of an entry. Lists are cut to limit items.
type notes struct {
	list  []note
	limit int
}

func (n *notes) add(label, text string) {
	if text != "" {
		n.list = append(n.list, note{label: label, text: text})
	}
}

func (n *notes) sentences(sentences []string) {
	for _, sentence := range sentences[:min(len(sentences), n.limit)] {
		n.add("", sentence)
	}
}

func (n *notes) places(label string, locations []Location) {
	for i := range min(len(locations), n.limit) {
		n.list = append(n.list, note{label: label, location: &locations[i]})
	}
	if left := len(locations) - n.limit; left > 0 {
		n.add(label, count(left, "more line"))
	}
}

// errorLines gives each line of an error a note, so that none runs into the next.
func (n *notes) errorLines(text string) {
	label := "Error"
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			n.list, label = append(n.list, note{label: label, text: line, verbatim: true}), ""
		}
	}
}

func (n *notes) hops(hops []Hop) {
	for _, hop := range hops {
		if hop.Location == nil {
			n.add("", "→ "+hop.Text)
		} else {
			n.list = append(n.list, note{label: "→ " + hop.Text, location: hop.Location})
		}
	}
}

func (n *notes) accepted(baseline *Baseline) {
	if baseline.Known() {
		n.add("Accepted", baseline.Reason)
	}
}

func (s *section) entry(limit int) entry {
	n := notes{limit: limit}
	n.places("Or", s.Alternatives)
	if s.Blame != nil {
		n.add("Blame", s.Blame.String())
	}
	n.sentences(s.Evidence)
	for _, cause := range s.alike[:min(len(s.alike), limit)] {
		n.add("Likewise", cause.Summary)
	}
	if left := len(s.alike) - limit; left > 0 {
		n.add("Likewise", count(left, "more cause")+" on this line")
	}
	stacks := slices.Clone(s.Stacks)
	for _, cause := range s.alike {
		stacks = append(stacks, cause.Stacks...)
	}
	slices.Sort(stacks)
	stacks = slices.Compact(stacks)
	n.add(agree(len(stacks), "Stack", "Stacks"), some(stacks, limit))
	n.accepted(s.Baseline)
	return entry{s.label(), s.Summary, s.tags(), s.Location, n.list, s.Advice, s.Fix}
}

// hazardEntry shows the first of a group of like hazards, and names the others.
func hazardEntry(group []*Hazard, limit int) entry {
	h := group[0]
	n := notes{limit: limit}
	n.add("Resource", unlessNamed(h.Address, h.Summary))
	n.add("Involves", some(filter(h.Related, func(address *string) bool { return unlessNamed(*address, h.Summary) != "" }), limit))
	n.errorLines(h.Error)
	n.hops(h.Steps)
	n.add("Destroyed by then", some(h.Destroyed, limit))
	var others []string
	for _, other := range group[1:] {
		others = append(others, joinFilled(" ", other.Address, inStack(other.Stack)))
	}
	n.add("Likewise", some(others, limit))
	n.accepted(h.Baseline)
	return entry{labelHazard, h.Summary, h.tags(), h.Location, n.list, h.Advice, h.Fix}
}

func (f *Finding) entry(limit int) entry {
	n := notes{limit: limit}
	n.add("Resource", unlessNamed(f.Address, f.Summary))
	n.hops(f.Steps)
	n.places("See", f.Related)
	n.accepted(f.Baseline)
	return entry{labelFinding, f.Summary, f.tags(), f.Location, n.list, f.Advice, f.Fix}
}

// findings puts those that the baseline accepts last.
func (o *outline) findings() []*Finding {
	return slices.SortedStableFunc(slices.Values(pointers(o.Findings)), func(a, b *Finding) int {
		return falseFirst(a.Baseline.Known(), b.Baseline.Known())
	})
}

// headline is a section's summary, with a count of the causes that are folded into it.
func (s *section) headline() string {
	if len(s.alike) == 0 {
		return s.Summary
	}
	return s.Summary + ", and " + number(len(s.alike)) + " more like it"
}
