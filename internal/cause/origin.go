package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Origin says whether a cause came with the edits since the Base.
type Origin uint8

// The origins. Where the changes under a cause disagree, the later one holds.
const (
	Pending Origin = iota + 1
	Untold
	SinceBase
)

// A beginning is a link that ends at a cause.
type beginning struct {
	*instanceChange
	*link
}

// splitByBase gives each cause its Origin.
func (a *analyzer) splitByBase(result *Result) {
	if a.past == nil || a.past.Plan != nil {
		return
	}
	beginnings := map[*Cause][]beginning{}
	note := func(ch *instanceChange) {
		for _, l := range ch.links {
			if l.cause != nil {
				beginnings[l.cause] = append(beginnings[l.cause], beginning{ch, l})
			}
		}
	}
	for _, ch := range a.changes {
		note(ch)
	}
	for _, ch := range a.answers {
		note(ch)
	}
	base := a.past.Revision
	var followers []*Cause
	for _, c := range result.Causes {
		switch {
		case c.Kind == Requested, c.Kind == MissingCommit:
			c.Origin = Untold
		case c.Kind == ProviderUpgrade, c.Kind == ModuleUpgrade:
			c.Origin = originBy(true, c.inBase || base.Touches(c.At))
		case c.Kind != Drift && c.Kind != Unexplained && base.Touches(c.At), c.Kind == Conflict && slices.ContainsFunc(c.Alternatives, base.Touches):
			c.Origin = SinceBase
		case c.Kind == DeferredRead, c.Kind == Trigger, c.Kind == Recomputed:
			followers = append(followers, c)
		default:
			c.Origin = Pending
			for _, b := range beginnings[c] {
				c.Origin = max(c.Origin, a.originAt(c, b))
			}
		}
	}
	for _, c := range followers {
		c.Origin = a.originBehind(c, result)
	}
}

func (a *analyzer) originAt(c *Cause, b beginning) Origin {
	base := a.past.Revision
	switch {
	case a.wasIgnored(base, b.instanceChange, b.path), c.Kind == Edit && b.question != nil && b.question.Best != nil && touched(base, b.question.Best):
		return SinceBase
	case c.Kind == Drift:
		return Pending
	case b.Action == plan.Create, b.Action == plan.Delete, b.Action == plan.Forget:
		has, known := base.Has(b.Addr)
		return originBy(has != (b.Action == plan.Create), known && (has != (b.Action == plan.Create) || !b.givenOutside()))
	case b.block == nil || base.World().Body(b.Addr) == nil:
		return Untold
	}
	then, now := base.World().Body(b.Addr), a.applied.Body(b.Addr)
	if b.path != nil {
		then, now = a.at(base.World(), b.instanceChange, b.path), a.at(a.applied, b.instanceChange, b.path)
	}
	if value.Render(then.Value()) == value.Render(now.Value()) {
		return originBy(false, a.records(base, now))
	}
	// Two edits can meet in one value, and then the other one may be all that is new.
	return originBy(!slices.ContainsFunc(b.links, func(other *link) bool {
		return other.cause != c && other.question != nil && other.question.Best != nil && other.path.Overlaps(b.path) && touched(base, other.question.Best)
	}), true)
}

func (b beginning) givenOutside() bool {
	return b.question != nil && b.question.Best != nil && b.question.Best.Kind == invert.Given
}

func originBy(differs, known bool) Origin {
	switch {
	case !known:
		return Untold
	case differs:
		return SinceBase
	}
	return Pending
}

// originBehind dates a cause on an old line, which acts only while something else changes. One
// such change that was pending already is enough to set it off.
func (a *analyzer) originBehind(c *Cause, result *Result) Origin {
	setsOff := map[addr.Resource]bool{}
	if len(c.Lookups) > 0 {
		for _, wait := range a.pendingWaits(c.Lookups[0].Resource) {
			for _, ch := range a.changes {
				block := ch.Addr.Static()
				setsOff[block] = setsOff[block] || wait.Covers(block)
			}
		}
	}
	if len(setsOff) == 0 && len(c.Changes) > 0 {
		for _, block := range a.Graph.Upstream(c.Changes[0].Addr.Resource) {
			setsOff[block] = true
		}
	}
	origin := Origin(0)
	for _, explained := range result.Changes {
		for _, reason := range explained.Reasons {
			if other := reason.Cause.Origin; other != 0 && setsOff[explained.Change.Addr.Static()] && (origin == 0 || other < origin) {
				origin = other
			}
		}
	}
	if origin == 0 {
		return Untold
	}
	return origin
}
