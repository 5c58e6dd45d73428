package report

import (
	"slices"
	"strings"
)

// Headline is the first line of the text form.
func (r *Report) Headline() string { return newOutline(r, true).headline() }

// headline sums up the report in a few short sentences, the worst news first.
func (o *outline) headline() string {
	var sentences []string
	if o.Gap == GapFailed {
		sentences = append(sentences, "Planning failed")
	}
	sentences = append(sentences, o.hazardSentence())
	if o.Command == CommandCheck || len(o.Findings) > 0 {
		sentences = append(sentences, o.findingSentence())
	}
	if o.Command != CommandCheck && (len(o.Changes) > 0 || len(o.Findings)+len(o.Applied) == 0) {
		sentences = append(sentences, o.changeSentences()...)
	}
	sentences = append(sentences, o.comparisonSentence(), o.stackSentence(), o.baselineSentence())
	return joinFilled(". ", sentences...) + "."
}

func (o *outline) hazardSentence() string {
	if len(o.Hazards) == 0 {
		return ""
	}
	return count(len(o.Hazards), "hazard")
}

func (o *outline) findingSentence() string {
	if len(o.Findings) == 0 {
		return "No findings"
	}
	return count(len(o.Findings), "finding")
}

// counted are the changes that a plan's own summary would count: reads are not among them.
func (o *outline) counted() []*Change {
	return slices.DeleteFunc(pointers(o.Changes), func(c *Change) bool {
		return c.Action == actionRead || c.Comparison == ComparisonGone
	})
}

func (o *outline) changeSentences() []string {
	changes := o.counted()
	if len(changes) == 0 {
		return []string{o.noChangeSentence()}
	}
	byVerdict := map[string][]*Change{}
	for _, change := range changes {
		verdict := o.verdict(change)
		byVerdict[verdict] = append(byVerdict[verdict], change)
	}
	sentences := []string{count(len(changes), "change") + ", " + count(len(filter(o.Causes, func(c *Cause) bool { return c.Comparison != ComparisonGone })), "cause")}
	say := func(changes []*Change, singular, plural string) {
		if len(changes) > 0 {
			sentences = append(sentences, tally(changes)+" "+agree(len(changes), singular, plural))
		}
	}
	say(byVerdict[verdictAvoidable], "is avoidable", "are avoidable")
	say(byVerdict[verdictReview], "needs review", "need review")
	say(slices.DeleteFunc(byVerdict[verdictIntended], func(c *Change) bool { return !c.destroys() }), "is intended", "are intended")
	if len(sentences) == 1 && o.allIntended() && o.whole() {
		sentences = append(sentences, "All intended")
	}
	if o.Gap == GapFragment {
		sentences = append(sentences, "The input is only part of a plan")
	}
	return sentences
}

// whole reports whether every plan was seen to its end. Only then may a headline reassure.
func (o *outline) whole() bool {
	return o.SeenWhole()
}

func (o *outline) noChangeSentence() string {
	switch {
	case o.whole():
		return "No changes"
	case o.Gap == GapFailed:
		return ""
	case o.Gap == GapFragment:
		return "The input is only part of a run, and shows no change"
	}
	return "No changes seen"
}

func (o *outline) allIntended() bool {
	return !slices.ContainsFunc(o.sections, func(s *section) bool { return s.Verdict != verdictIntended })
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
	if failed := filter(o.Stacks, (*Stack).failed); len(failed) > 0 {
		sentence = number(len(failed)) + " of " + sentence + " failed"
	}
	if cut := filter(o.Stacks, func(s *Stack) bool { return s.Error == "" && s.Gap == GapFragment }); len(cut) > 0 {
		sentence += ", " + number(len(cut)) + " seen only in part"
	}
	return sentence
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
