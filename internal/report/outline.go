package report

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	verdictAvoidable = "avoidable"
	verdictReview    = "review"
	verdictIntended  = "intended"

	confidenceLikely = "likely"
	confidenceProven = "proven"

	kindEdit = "edit"

	actionCreate  = "create"
	actionUpdate  = "update"
	actionReplace = "replace"
	actionDelete  = "delete"
	actionRead    = "read"
	actionForget  = "forget"
)

// verdicts are in the order in which they are shown.
var verdicts = []string{verdictAvoidable, verdictReview, verdictIntended}

// alikeLimit is how many causes of one kind on one line are still shown one by one.
const alikeLimit = 3

// outline is a report in the order and shape in which people read it.
type outline struct {
	*Report
	// headline is the outcome and then the totals, or the one of them that has something to say.
	headline []string
	// hazards holds one group for each kind and block, those not yet accepted first.
	hazards [][]*Hazard
	// endangered holds the worst hazard of each instance that has one.
	endangered map[instance]harm
	dataLost   map[instance]bool
	risks      []*riskGroup
	sections   []*section
	causes     map[string]*Cause
	changes    map[instance]*Change
}

type instance struct{ stack, address string }

// section is a cause with the tree of changes that hang under it.
type section struct {
	*Cause
	// alike are further causes of the same kind on the same line, such as one for each instance.
	alike   []*Cause
	ids     map[string]bool
	changes []*Change
	tree    node
	harm    harm
	// risk grows with the gravest risk that the cause brings, whatever worse harm it does. It is 0 for none.
	risk int
}

// owns reports whether any of the ids is that of one of the section's causes.
func (s *section) owns(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return s.ids[id] })
}

func newOutline(r *Report, mergeAlike bool) *outline {
	o := &outline{Report: r, causes: map[string]*Cause{}, changes: make(map[instance]*Change, len(r.Changes))}
	for _, cause := range pointers(r.Causes) {
		o.causes[cause.ID] = cause
	}
	for _, change := range o.changesAndOutputs() {
		// A chain leads through the current object of the newer plan, where there is one.
		key := instance{change.Stack, change.Address}
		if o.changes[key] == nil || change.Deposed == "" && change.Comparison != ComparisonGone {
			o.changes[key] = change
		}
	}
	o.groupHazards()
	o.hangChanges(o.openSections(mergeAlike))
	for _, s := range o.sections {
		s.tree.sort(s)
		o.weigh(s)
	}
	slices.SortStableFunc(o.sections, compareSections)
	o.groupRisks()
	o.headline = slices.DeleteFunc([]string{o.outcome(), o.totals()}, func(line string) bool { return line == "" })
	return o
}

func (o *outline) changesAndOutputs() []*Change {
	return append(pointers(o.Changes), pointers(o.Outputs)...)
}

// identifier matches the words in which two errors of one sort differ: names, ids and addresses.
var identifier = regexp.MustCompile(`"[^"]*"|\S*[\d\[]\S*`)

// wording is a hazard's error and advice, without what is particular to its object.
func (h *Hazard) wording() string {
	return identifier.ReplaceAllLiteralString(strings.ReplaceAll(h.Error+"\n"+h.Advice, h.Address, ""), "")
}

func (o *outline) groupHazards() {
	type key struct {
		kind, block, confidence, wording string
		known, happened                  bool
	}
	o.hazards = groupBy(pointers(o.Hazards), func(h *Hazard) key {
		block := h.Address
		if change := o.changes[instance{h.Stack, h.Address}]; change != nil {
			block = change.block()
		} else if h.Location != nil {
			block = h.Location.String()
		}
		return key{h.Kind, block, h.Confidence, h.wording(), h.Baseline.Known(), h.Happened}
	})
	slices.SortStableFunc(o.hazards, func(a, b []*Hazard) int {
		return cmp.Or(falseFirst(a[0].Baseline.Known(), b[0].Baseline.Known()), cmp.Compare(b[0].harm(), a[0].harm()))
	})
	o.endangered, o.dataLost = map[instance]harm{}, map[instance]bool{}
	for _, h := range pointers(o.Hazards) {
		key := instance{h.Stack, h.Address}
		o.endangered[key] = max(o.endangered[key], h.harm())
		o.dataLost[key] = o.dataLost[key] || h.Kind == kindDataLoss
	}
}

// openSections makes the sections, and returns them by the ids of their causes.
func (o *outline) openSections(mergeAlike bool) map[string]*section {
	type key struct {
		kind, verdict, confidence, place string
		origin                           Origin
		known                            bool
	}
	byCause := make(map[string]*section, len(o.Causes))
	for _, alike := range groupBy(pointers(o.Causes), func(c *Cause) key {
		place := c.ID
		if c.Location != nil {
			place = c.Location.String() + ":" + strconv.Itoa(c.Location.Column)
		}
		return key{c.Kind, c.Verdict, c.Confidence, place, c.Origin, c.Baseline.Known()}
	}) {
		size := 1
		if mergeAlike && len(alike) > alikeLimit {
			size = len(alike)
		}
		for causes := range slices.Chunk(alike, size) {
			s := &section{Cause: causes[0], alike: causes[1:], ids: map[string]bool{}}
			o.sections = append(o.sections, s)
			for _, cause := range causes {
				byCause[cause.ID], s.ids[cause.ID] = s, true
			}
		}
	}
	return byCause
}

func (o *outline) hangChanges(byCause map[string]*section) {
	orphans := map[bool]*section{}
	for _, change := range o.changesAndOutputs() {
		hung := false
		for _, id := range change.Causes {
			if s := byCause[id]; s != nil {
				o.hang(s, change, id)
				hung = true
			}
		}
		if hung {
			continue
		}
		gone := change.Comparison == ComparisonGone
		if orphans[gone] == nil {
			orphans[gone] = &section{Cause: &Cause{Summary: "Changes with no cause on record"}}
			if gone {
				orphans[gone].Summary = "Changes that only the older plan has"
			}
			o.sections = append(o.sections, orphans[gone])
		}
		o.hang(orphans[gone], change, "")
	}
}

func compareSections(a, b *section) int {
	return cmp.Or(
		falseFirst(a.Baseline.Known(), b.Baseline.Known()),
		cmp.Compare(b.harm, a.harm),
		cmp.Compare(b.risk, a.risk),
		cmp.Compare(verdictRank(a.Verdict), verdictRank(b.Verdict)),
		falseFirst(a.Origin == OriginPending, b.Origin == OriginPending),
		cmp.Compare(len(b.changes), len(a.changes)),
	)
}

func verdictRank(verdict string) int {
	if i := slices.Index(verdicts, verdict); i >= 0 {
		return i
	}
	return len(verdicts)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// verdict judges a change: avoidable if it would go with its avoidable causes, intended if nothing
// about it needs review. A replacement is judged by what forces it.
func (o *outline) verdict(change *Change) string {
	verdict := ""
	for _, id := range change.Causes {
		cause := o.causes[id]
		switch {
		case cause == nil || change.ridesAlong(func(ids []string) bool { return slices.Contains(ids, id) }):
		case cause.Verdict == verdictReview:
			return verdictReview
		case verdict != verdictIntended:
			verdict = cause.Verdict
		}
	}
	return cmp.Or(verdict, verdictReview)
}

func (c *Change) block() string { return cmp.Or(c.Block, c.Address) }

// fold is what instances must share to stand on one line.
type fold struct {
	block, symbol     string
	deposed, keepsOld bool
	comparison        Comparison
}

func (c *Change) fold() fold {
	return fold{c.block(), c.symbol(), c.Deposed != "", c.KeepsOld, c.Comparison}
}
