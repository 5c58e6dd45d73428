package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
)

// Drift says what to do about a change made outside the configuration.
type Drift string

// The choices.
const (
	Revert Drift = "revert"
	Keep   Drift = "keep"
	Adopt  Drift = "adopt"
)

// byHand is what is left to do where a choice gives no fix.
var byHand = map[Drift]string{
	Keep:  "have this configuration own the value with --drift=adopt, or move what others manage into resources of its own",
	Adopt: "write the live value by hand, or undo the outside change where it was made",
}

// causeProblem returns the cause with its candidates, or nil if it is none to fix.
func (s *stack) causeProblem(c *cause.Cause, drift Drift) *Problem {
	if len(c.Changes) == 0 && !c.Stalls() {
		// Only outputs follow from it, and no fix aims at one.
		if c.Verdict != cause.Avoidable {
			return nil
		}
		return &Problem{Cause: c, Advice: strings.TrimSuffix(c.Advice, " (tfblame fix)")}
	}
	p := &Problem{Cause: c, Advice: c.Advice}
	var candidates []*Candidate
	switch c.Kind {
	case cause.DeferredRead:
		candidates = s.undefer(p)
	case cause.Normalization:
		candidates = s.respell(c)
	case cause.Unstable:
		candidates = []*Candidate{s.steady(p)}
	case cause.Conflict:
		candidates = s.keepOneOwner(c)
	case cause.Address:
		candidates = s.keepAddress(c)
	case cause.Trigger:
		candidates = []*Candidate{s.narrowTriggers(c)}
	case cause.ModuleUpgrade, cause.ProviderUpgrade:
		candidates = append(s.carryOver(c), s.keepObjects(c)...)
	case cause.Drift:
		switch drift {
		case Keep:
			candidates = s.keepDrift(c)
		case Adopt:
			candidates = s.adoptLive(c)
		}
	case cause.Import:
		if drift == Adopt {
			candidates = s.adoptLive(c)
		}
	}
	s.enqueue(p, candidates)
	asked := c.Kind == cause.Drift && drift != Revert || c.Kind == cause.Import && drift == Adopt
	if len(p.queue) == 0 && p.upstream == nil && c.Verdict != cause.Avoidable && !asked && !c.Stalls() {
		return nil
	}
	// The cause's own advice sends the reader here.
	if p.Advice = strings.TrimSuffix(p.Advice, " (tfblame fix)"); asked {
		p.Advice = byHand[drift]
	}
	return p
}

// hazardProblem returns the hazard with its candidates. Protection and loss of data have none.
func (s *stack) hazardProblem(h *hazard.Hazard) *Problem {
	p := &Problem{Hazard: h, Advice: h.Advice}
	switch h.Kind {
	case hazard.BlockedDestroy:
		s.enqueue(p, s.unblock(h))
	case hazard.NameCollision:
		s.enqueue(p, s.freeTheName(h))
	case hazard.LostChild:
		s.enqueue(p, s.keepChild(h))
	}
	return p
}

// enqueue keeps each distinct candidate, and sets aside those that edit a downloaded module.
func (s *stack) enqueue(p *Problem, candidates []*Candidate) {
	for _, c := range candidates {
		if c == nil {
			continue
		}
		if c.Ops = distinct(c.Ops); c.refusal == "" {
			c.refusal = s.foreseenHarm(p, c)
		}
		switch {
		case slices.ContainsFunc(p.queue, func(other *Candidate) bool { return slices.Equal(other.Ops, c.Ops) }):
		case slices.ContainsFunc(c.Ops, func(op edit.Op) bool { return s.downloaded(op.Place().Filename) }):
			if p.upstream == nil && c.refusal == "" {
				p.upstream = c
			}
		default:
			p.queue = append(p.queue, c)
		}
	}
}

// foreseenHarm applies those of the judge's rules that need no second plan. So a harmful fix costs no
// trial, and is not suggested where none is possible.
func (s *stack) foreseenHarm(p *Problem, c *Candidate) string {
	if p.Cause != nil && !c.neutral {
		for _, change := range p.Cause.Changes {
			if reason := s.stopsJob(p.Cause, change); reason != "" {
				return reason
			}
		}
	}
	// Two causes of one kind, such as two unstable calls in one text, go with the same entry.
	fixed := func(other *cause.Cause) bool { return p.Cause == nil || other.Kind == p.Cause.Kind }
	seen := map[string]bool{}
	for _, entry := range c.ignores {
		key := fmt.Sprint(entry.block.Addr, entry.path)
		if seen[key] {
			continue
		}
		seen[key] = true
		for _, instance := range s.world.Instances(entry.block) {
			change := cmp.Or(s.Index.Change(instance), &plan.Change{Addr: instance})
			if reason := s.ignoringHides(change, entry.path, entry.guarded, fixed); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// identity tells whether a later round's problem is one that was met before.
func (p *Problem) identity() []string {
	if p.Hazard != nil {
		return []string{fmt.Sprint(p.Hazard.Kind, p.Hazard.Addr)}
	}
	var keys []string
	for _, start := range p.Cause.Starts {
		keys = append(keys, fmt.Sprint(p.Cause.Kind, start.Change.Addr, start.Path))
	}
	// A lookup that waits acts on no argument directly.
	for _, lookup := range p.Cause.Lookups {
		keys = append(keys, fmt.Sprint(p.Cause.Kind, lookup))
	}
	if len(keys) == 0 {
		return []string{fmt.Sprint(p.Cause.Kind, p.Cause.Summary)}
	}
	return keys
}
