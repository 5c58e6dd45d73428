package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/history"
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

// Past is what is known of when a cause arose.
type Past struct {
	// Origin is zero without a Base that the user named.
	Origin Origin
	// Lineless is set where the commit of the cause's line says nothing of it: for a removal, and
	// for a value that no file gives.
	Lineless bool
	// Gone is the line of the Base that a removal took away, if it is known.
	Gone history.Place
}

// A beginning is a link that ends at a cause.
type beginning struct {
	*instanceChange
	*link
}

// date fills in the Past of each cause.
func (a *analyzer) date(result *Result) {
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
	for _, c := range result.Causes {
		if c.Kind == Edit && len(beginnings[c]) > 0 && a.Config != nil {
			a.findRemoval(c, beginnings[c][0])
		}
	}
	if p := a.past; p != nil && !p.Guessed && p.Plan == nil {
		p.split(result, beginnings)
	}
}

func (a *analyzer) findRemoval(c *Cause, b beginning) {
	p := a.past
	if b.question == nil || b.question.Best == nil {
		// A removed block has no text to span, unless the configuration has a removed block for it.
		if c.Lineless = b.block == nil && c.At.Start == c.At.End; c.Lineless && p != nil {
			levels := a.levels(b.Addr)
			if meta, _ := p.meta(levels[len(levels)-1]); meta != nil {
				c.Gone = history.Place{File: meta.Header.Filename, Line: meta.Header.Start.Line}
			}
		}
		return
	}
	best := b.question.Best
	c.Lineless = best.Kind == invert.Given || best.Kind == invert.Removed && !p.touches(c.At) || c.At != best.At && c.At == b.header()
	if p != nil && best.Kind == invert.Removed && c.Lineless {
		c.Gone = p.removal(best)
	}
}

// split tells what the edits since the base cause from what was pending before them.
func (p *past) split(result *Result, beginnings map[*Cause][]beginning) {
	var followers []*Cause
	for _, c := range result.Causes {
		switch {
		case c.Kind == Requested:
			c.Origin = Untold
		case c.Kind == ProviderUpgrade, c.Kind == ModuleUpgrade:
			c.Origin = originBy(true, c.Compared || p.touches(c.At))
		case c.Kind != Drift && c.Kind != Unexplained && p.touches(c.At), c.Kind == Conflict && slices.ContainsFunc(c.Alternatives, p.touches):
			c.Origin = SinceBase
		case c.Kind == DeferredRead, c.Kind == Trigger, c.Kind == Recomputed:
			followers = append(followers, c)
		default:
			c.Origin = Pending
			for _, b := range beginnings[c] {
				c.Origin = max(c.Origin, p.originAt(c, b))
			}
		}
	}
	for _, c := range followers {
		c.Origin = p.originBehind(c, result)
	}
}

func (p *past) originAt(c *Cause, b beginning) Origin {
	switch {
	case p.ignored(b.instanceChange, b.link), c.Kind == Edit && b.question != nil && b.question.Best != nil && p.touched(b.question.Best):
		return SinceBase
	case c.Kind == Drift:
		return Pending
	case b.Action == plan.Create, b.Action == plan.Delete, b.Action == plan.Forget:
		has, known := p.has(b.instanceChange)
		return originBy(has != (b.Action == plan.Create), known && (has != (b.Action == plan.Create) || !b.givenOutside()))
	case b.block == nil || p.world().Body(b.Addr) == nil:
		return Untold
	}
	then, now := p.world().Body(b.Addr), p.a.applied.Body(b.Addr)
	if b.path != nil {
		then, now = p.a.at(p.world(), b.instanceChange, b.path), p.a.at(p.a.applied, b.instanceChange, b.path)
	}
	if value.Render(then.Value()) == value.Render(now.Value()) {
		return originBy(false, p.knows(now))
	}
	// Two edits can meet in one value, and then the other one may be all that is new.
	return originBy(!slices.ContainsFunc(b.links, func(other *link) bool {
		return other.cause != c && other.question != nil && other.question.Best != nil && other.path.Overlaps(b.path) && p.touched(other.question.Best)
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
func (p *past) originBehind(c *Cause, result *Result) Origin {
	setsOff := map[addr.Resource]bool{}
	if len(c.Lookups) > 0 {
		for _, wait := range p.a.pendingWaits(c.Lookups[0].Resource) {
			for _, ch := range p.a.changes {
				block := ch.Addr.Static()
				setsOff[block] = setsOff[block] || wait.Covers(block)
			}
		}
	}
	if len(setsOff) == 0 && len(c.Changes) > 0 {
		for _, block := range p.a.Graph.Upstream(c.Changes[0].Addr.Resource) {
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
