package report

import (
	"slices"
	"strings"
)

// totals counts what the report holds, in a few short sentences.
func (o *outline) totals() string {
	sentences := []string{countIfAny(len(o.Hazards), "hazard"), countIfAny(len(o.risks), "risk"), countIfAny(len(o.Findings), "finding")}
	switch {
	case o.Command == CommandCheck && len(o.Findings) == 0:
		sentences = append(sentences, "No findings")
	case o.Command == CommandCheck:
	case len(o.counted()) > 0:
		sentences = append(sentences, o.changeSentences()...)
	case len(o.Changes) > 0 || len(o.Findings)+len(o.Applied) == 0:
		sentences = append(sentences, o.noChangeSentence())
	}
	return paragraph(append(sentences, o.effectSentence(), o.driftSentence(), o.comparisonSentence(), o.stackSentence(), o.baselineSentence())...)
}

func countIfAny(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return count(n, noun)
}

// counted are the changes that a plan's own summary would count: reads are not among them.
func (o *outline) counted() []*Change {
	return slices.DeleteFunc(pointers(o.Changes), func(c *Change) bool {
		return c.Action == actionRead || c.Comparison == ComparisonGone
	})
}

func (o *outline) changeSentences() []string {
	changes := o.counted()
	byVerdict := map[string][]*Change{}
	for _, change := range changes {
		verdict := o.verdict(change)
		byVerdict[verdict] = append(byVerdict[verdict], change)
	}
	causes := filter(o.Causes, func(c *Cause) bool { return c.Comparison != ComparisonGone })
	sentences := []string{count(len(changes), "change") + ", " + count(len(causes), "cause")}
	say := func(changes []*Change, singular, plural string) {
		if len(changes) > 0 {
			sentences = append(sentences, tally(changes)+" "+agree(len(changes), singular, plural))
		}
	}
	say(byVerdict[verdictAvoidable], "is avoidable", "are avoidable")
	say(byVerdict[verdictReview], "needs review", "need review")
	return append(sentences, editSentence(changes, causes))
}

// editSentence says how many changes come from edits, and how many of the edits history confirms.
func editSentence(changes []*Change, causes []Cause) string {
	// With no history at hand, an edit is proven only where the state lacks a block, or has one more.
	edits, confirmed, dated := map[string]bool{}, 0, false
	for _, cause := range filter(causes, func(c *Cause) bool { return c.Kind == kindEdit }) {
		if edits[cause.ID] = true; cause.Confidence == confidenceProven {
			confirmed, dated = confirmed+1, dated || cause.Blame != nil || cause.Origin != ""
		}
	}
	edited := len(filter(changes, func(c **Change) bool {
		return slices.ContainsFunc((*c).Causes, func(id string) bool { return edits[id] })
	}))
	if edited == 0 {
		return ""
	}
	subject := count(edited, "change")
	if len(edits) == len(causes) && edited == len(changes) {
		subject = agree(edited, "The change", "The changes")
	}
	sentence := subject + agree(edited, " comes from ", " come from ") + count(len(edits), "edit")
	source := "the state"
	if dated {
		source = "history"
	}
	switch confirmed {
	case len(edits):
		return sentence + ", which " + source + " confirms"
	case 0:
		return sentence + ", which history does not confirm"
	}
	return sentence + ", of which " + source + " confirms " + number(confirmed)
}

// noChangeSentence says "No changes" only of a plan that was seen whole and does nothing at all.
func (o *outline) noChangeSentence() string {
	reads := slices.ContainsFunc(o.Changes, func(c Change) bool { return c.Comparison != ComparisonGone })
	switch {
	case o.Gap == GapFailed, o.SeenWhole() && len(o.Hazards) > 0:
		return "" // The outcome or the count of hazards says more.
	case !o.SeenWhole():
		return "No change to a resource was seen"
	case o.HasEffects() || reads:
		return "No resource is created, updated or destroyed"
	}
	return "No changes"
}

// effectSentence counts what the apply does besides changing resources.
func (o *outline) effectSentence() string {
	var parts []string
	say := func(verb string, n int, noun string) {
		if n > 0 {
			parts = append(parts, verb+" "+count(n, noun))
		}
	}
	say("runs", len(filter(o.Actions, func(a *Invocation) bool { return a.Comparison != ComparisonGone })), "action")
	say("imports", len(filter(o.Imports, func(i *Import) bool { return i.Comparison != ComparisonGone })), "object")
	say("moves", len(filter(o.Moves, func(m *Move) bool { return m.Comparison != ComparisonGone })), "object")
	say("changes", len(filter(o.Outputs, func(c *Change) bool { return c.Comparison != ComparisonGone })), "output")
	if len(parts) == 0 {
		return ""
	}
	return "The plan " + series(parts)
}

func (o *outline) driftSentence() string {
	if len(o.Drift) == 0 {
		return ""
	}
	return count(len(o.Drift), "object") + agree(len(o.Drift), " was changed outside, and stays so", " were changed outside, and stay so")
}

func (o *outline) comparisonSentence() string {
	counts := map[Comparison]int{}
	for _, change := range o.Changes {
		if change.Comparison != "" && change.Action != actionRead {
			counts[change.Comparison]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "Against the older plan: " + number(counts[ComparisonNew]) + " new, " +
		number(counts[ComparisonGone]) + " gone, " + number(counts[ComparisonSame]) + " the same"
}

func (o *outline) stacksWithErrors() []Stack {
	return filter(o.Stacks, func(s *Stack) bool { return s.Error != "" })
}

func (s *Stack) failed() bool { return s.Error != "" || s.Gap == GapFailed }

func (o *outline) stackSentence() string {
	if len(o.Stacks) == 0 {
		return ""
	}
	sentence := count(len(o.Stacks), "stack")
	if cut := filter(o.Stacks, func(s *Stack) bool { return s.Error == "" && s.Gap == GapFragment }); len(cut) > 0 {
		sentence += ", " + number(len(cut)) + " seen only in part"
	}
	if quiet := o.quietStacks(); len(quiet) > 0 && len(quiet) < len(o.Stacks) {
		sentence += ", " + number(len(quiet)) + " unchanged"
	}
	return sentence
}

// quietStacks names the stacks whose plans were seen whole, and do nothing.
func (o *outline) quietStacks() []string {
	if o.Command == CommandCheck {
		return nil
	}
	busy := map[string]bool{}
	for _, change := range o.changesAndOutputs() {
		busy[change.Stack] = true
	}
	markStacks(busy, o.Hazards, func(h *Hazard) string { return h.Stack })
	markStacks(busy, o.Findings, func(f *Finding) string { return f.Stack })
	markStacks(busy, o.Applied, func(a *Applied) string { return a.Stack })
	markStacks(busy, o.Actions, func(a *Invocation) string { return a.Stack })
	markStacks(busy, o.Imports, func(i *Import) string { return i.Stack })
	markStacks(busy, o.Moves, func(m *Move) string { return m.Stack })
	markStacks(busy, o.Unseen, func(u *Unseen) string { return u.Stack })
	var names []string
	for _, stack := range o.Stacks {
		if !busy[stack.Name] && stack.Error == "" && stack.Gap == "" && !stack.Incomplete {
			names = append(names, stack.Name)
		}
	}
	return names
}

func markStacks[T any](marked map[string]bool, list []T, stack func(*T) string) {
	for i := range list {
		marked[stack(&list[i])] = true
	}
}

func (o *outline) baselineSentence() string {
	counts := map[BaselineStatus]int{}
	note := func(b *Baseline) {
		if b != nil {
			counts[b.Status]++
		}
	}
	for i := range o.Causes {
		note(o.Causes[i].Baseline)
	}
	for i := range o.Hazards {
		note(o.Hazards[i].Baseline)
	}
	for i := range o.Findings {
		note(o.Findings[i].Baseline)
	}
	if len(counts)+len(o.Resolved) == 0 {
		return ""
	}
	return "Baseline: " + strings.Join([]string{
		number(counts[BaselineNew]) + " new", number(counts[BaselineKnown]) + " known", number(len(o.Resolved)) + " resolved",
	}, ", ")
}
