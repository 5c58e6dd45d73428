package report

import (
	"cmp"
	"slices"
	"strings"
)

// outcome says what the apply does or did, the worst first. It never approves a plan: tfblame knows
// where a change comes from, and not that anyone wants it.
func (o *outline) outcome() string {
	sentences := []string{o.planFailure(), o.applyFailure(), o.stackFailure(), o.destruction()}
	if len(o.risks) > 0 {
		sentences = append(sentences, o.loosening())
	}
	sentences = append(append(sentences, o.forgetting()), o.unseenSentences()...)
	if text := paragraph(sentences...); text != "" || len(o.counted()) == 0 || len(o.Hazards) > 0 {
		return text
	}
	return "Nothing is deleted or replaced."
}

// paragraph joins the sentences that are not empty, and ends each with a full stop.
func paragraph(sentences ...string) string {
	if text := joinFilled(". ", sentences...); text != "" {
		return text + "."
	}
	return ""
}

func (o *outline) planFailure() string {
	if o.Gap == GapFailed {
		return "Planning failed"
	}
	return ""
}

func (o *outline) applyFailure() string {
	unplanned := map[string]bool{"": o.Gap == GapFailed}
	for _, stack := range o.Stacks {
		unplanned[stack.Name] = stack.Gap == GapFailed
	}
	failures := filter(o.Hazards, func(h *Hazard) bool { return h.fails() && !unplanned[h.Stack] })
	for _, degree := range []struct {
		holds    func(*Hazard) bool
		sentence string
	}{
		{func(h *Hazard) bool { return h.Happened }, "The apply failed"},
		{func(h *Hazard) bool { return h.Confidence != confidenceLikely }, "The apply will fail"},
		{func(*Hazard) bool { return true }, "The apply will likely fail"},
	} {
		var stacks []string
		for _, same := range groupBy(filter(failures, degree.holds), func(h Hazard) string { return h.Stack }) {
			stacks = append(stacks, same[0].Stack)
		}
		if len(stacks) > 0 {
			return joinFilled(" ", degree.sentence, inStack(some(stacks, namedInOutcome)))
		}
	}
	return ""
}

func (o *outline) stackFailure() string {
	failed := filter(o.Stacks, (*Stack).failed)
	if len(failed) == 0 {
		return ""
	}
	return number(len(failed)) + " of " + count(len(o.Stacks), "stack") + " failed"
}

// namedInOutcome is how many blocks, objects or stacks the outcome names before it only counts.
const namedInOutcome = 2

// destruction names what is deleted or replaced, beginning with what holds data.
func (o *outline) destruction() string {
	blocks := o.destroysBesides(nil)
	if len(blocks) == 0 {
		return ""
	}
	verb := "destroys"
	if o.Gap == GapFailed {
		verb = "would destroy"
	}
	return joinFilled(". ", "The plan "+verb+" "+nameDestroyed(blocks), o.dataLoss())
}

// dataLoss says no more than the surest hazard knows. A delete that is refused loses nothing, and
// neither does one that a failed run never reached.
func (o *outline) dataLoss() string {
	refused, failed := map[instance]bool{}, map[string]bool{"": o.Gap == GapFailed}
	for _, stack := range o.Stacks {
		failed[stack.Name] = stack.Gap == GapFailed
	}
	for _, h := range pointers(o.Hazards) {
		key := instance{h.Stack, h.Address}
		refused[key] = refused[key] || slices.Contains(refusedDeletes, h.Kind)
		failed[h.Stack] = failed[h.Stack] || h.Happened && h.fails()
	}
	sentences := []string{"", "Data would likely be lost", "Data would be lost", "Data is likely lost", "Data is lost"}
	surest := 0
	for _, h := range filter(o.Hazards, func(h *Hazard) bool { return h.Kind == kindDataLoss }) {
		degree := 1
		if h.Confidence != confidenceLikely {
			degree++
		}
		if h.Happened || !refused[instance{h.Stack, h.Address}] && !failed[h.Stack] {
			degree += 2
		}
		surest = max(surest, degree)
	}
	return sentences[surest]
}

// forgetting names the objects that leave the state and go on existing.
func (o *outline) forgetting() string {
	blocks := groupBy(slices.DeleteFunc(o.counted(), func(c *Change) bool { return !c.KeepsOld && c.Action != actionForget }), (*Change).fold)
	if len(blocks) == 0 {
		return ""
	}
	return "The plan stops managing " + nameDestroyed(blocks)
}

// nameDestroyed names the first of some blocks with their objects, and counts the rest.
func nameDestroyed(blocks [][]*Change) string {
	var names []string
	for _, changes := range blocks[:min(len(blocks), namedInOutcome)] {
		names = append(names, joinFilled(" ", foldedName(changes), foldedNote(changes), formerNames(changes, namedInOutcome)))
	}
	if rest := slices.Concat(blocks[len(names):]...); len(rest) > 0 {
		names = append(names, count(len(rest), "more object"))
	}
	return series(names)
}

// riskPhrases say what each kind of risk does, in the order in which risks are shown.
var riskPhrases = []struct{ kind, phrase string }{
	{"public", "makes something public"},
	{"network", "opens the network wider"},
	{"wildcard", "grants a wildcard"},
	{"principal", "lets in a new principal"},
	{"encryption", "weakens encryption"},
	{"protection", "lifts a protection"},
	{"backup", "turns off backups"},
	{"retention", "shortens retention"},
}

// riskKind gives a kind's place in that order, and its phrase. A later version may write other kinds.
func riskKind(kind string) (rank int, phrase string) {
	for i, known := range riskPhrases {
		if known.kind == kind {
			return i, known.phrase
		}
	}
	return len(riskPhrases), "loosens something else"
}

func (o *outline) loosening() string {
	var phrases []string
	for _, group := range o.risks {
		_, phrase := riskKind(group.Kind)
		phrases = append(phrases, phrase)
	}
	return "The plan " + series(slices.Compact(phrases))
}

func (o *outline) unseenSentences() []string {
	words := map[UnseenKind]string{
		UnseenFragment:  "The input is only part of a plan",
		UnseenTargeted:  "The plan is limited to some targets",
		UnseenDeferred:  "The plan leaves some changes for later",
		UnseenUnplanned: "Not every stack was planned",
	}
	var sentences []string
	add := func(kind UnseenKind, stack string) {
		sentence := cmp.Or(words[kind], "The plan may do more than is shown")
		if stack != "" {
			sentence = "Not every stack was seen whole"
		}
		// A failure has a sentence of its own.
		if (kind != UnseenFailed || stack == "" && o.Gap != GapFailed) && !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
	}
	if o.Gap == GapFragment {
		add(UnseenFragment, "")
	}
	for _, stack := range o.Stacks {
		if stack.Gap == GapFragment {
			add(UnseenFragment, stack.Name)
		}
	}
	for _, unseen := range o.Unseen {
		add(unseen.Kind, unseen.Stack)
	}
	return sentences
}

// Headline is the outcome and the totals, on one line.
func (r *Report) Headline() string { return strings.Join(newOutline(r, true).headline, " ") }
