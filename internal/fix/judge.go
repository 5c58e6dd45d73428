package fix

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
)

// An offer is a candidate on trial for its problem.
type offer struct {
	*Problem
	*Candidate
}

// A verdict holds the reason against each offer that is known to fail, or else one against them all.
// The zero verdict accepts them.
type verdict struct {
	all  string
	each map[*Problem]string
}

func (v verdict) holds() bool { return v.all == "" && len(v.each) == 0 }

// harms are all that a fix must not do to this stack. Each reads what a fix did from the two plans
// and the configurations in them, so it binds every kind of fix. What a fix may do to other stacks,
// no plan of this one shows: see callers.go.
var harms = []func(*comparison) []objection{
	(*comparison).wrongAddresses,
	(*comparison).stoppedJobs,
	(*comparison).ignoredEdits,
	(*comparison).lostOrderings,
	(*comparison).hiddenChanges,
	(*comparison).addedChanges,
	(*comparison).newHazards,
}

// An objection is a harm to one instance, and to one argument of it where that is known.
type objection struct {
	about            addr.Instance
	argument, reason string
}

// object adds an objection, unless the reason is "".
func object(found []objection, about addr.Instance, argument, reason string) []objection {
	if reason == "" {
		return found
	}
	return append(found, objection{about, argument, reason})
}

// judge says whether the offers remove their targets and do no harm. before is the user's plan,
// baseline the plan of an unchanged copy, and after the plan with the offers. It runs nothing.
func judge(before *stack, baseline *plan.Plan, after *stack, offers []offer) verdict {
	h := compare(before, baseline, after, offers)
	// Harm comes first, since one offer's harm can look like another's miss.
	if objections := h.harm(); len(objections) > 0 {
		return h.blame(objections)
	}
	v := verdict{each: map[*Problem]string{}}
	for _, o := range offers {
		if reason := h.missed(o); reason != "" {
			v.each[o.Problem] = reason
		}
	}
	return v
}

// A comparison sets the plan of some offers beside that of the unchanged copy.
type comparison struct {
	*stack
	baseline *plan.Plan
	after    *stack
	offers   []offer
	// was and is hold the two plans' changes.
	was, is *index.Index

	fixed   map[*cause.Cause]*Candidate
	allowed effects
}

func compare(before *stack, baseline *plan.Plan, after *stack, offers []offer) *comparison {
	h := &comparison{
		stack: before, baseline: baseline, after: after, offers: offers, was: index.New(baseline, before.Facts), is: after.Index,
		fixed: map[*cause.Cause]*Candidate{},
	}
	for _, o := range offers {
		h.allowed.add(o.effects)
		h.allowed.neutral = h.allowed.neutral || o.neutral
		if o.Cause != nil {
			h.fixed[o.Cause] = o.Candidate
		}
	}
	return h
}

// outcome is what the trial does where the baseline has this change.
func (h *comparison) outcome(was *plan.Change) *plan.Change {
	if was == nil {
		return nil
	}
	if is := h.is.ChangeFrom(was.OldAddr()); was.Before != nil && is != nil {
		return is
	}
	return h.is.Change(was.Addr)
}

// causesOf returns the causes of the user's plan for the change at an address.
func (s *stack) causesOf(instance addr.Instance) []*cause.Cause {
	return s.causes[s.Index.Change(instance)]
}

// harm returns what the offers do besides their purpose, the gravest first.
func (h *comparison) harm() (found []objection) {
	for _, find := range harms {
		found = append(found, find(h)...)
	}
	return found
}

// blame lays each objection at the one offer that can have earned it, which spares the trials that
// would find that out.
func (h *comparison) blame(objections []objection) verdict {
	v := verdict{all: objections[0].reason, each: map[*Problem]string{}}
	if len(h.offers) == 1 {
		return v
	}
	for _, objection := range objections {
		if suspects := h.suspects(objection); len(suspects) == 1 && v.each[suspects[0].Problem] == "" {
			v.each[suspects[0].Problem] = objection.reason
		}
	}
	return v
}

// suspects returns the offers that edit what feeds the argument, or else those that act on its instance.
func (h *comparison) suspects(against objection) []offer {
	feeds := argumentOf{against.about, against.argument}
	for _, involved := range []func(offer) bool{
		func(o offer) bool {
			return against.argument != "" && slices.ContainsFunc(o.Ops, func(op edit.Op) bool { return slices.Contains(h.fedBy(op.Place()), feeds) })
		},
		func(o offer) bool {
			return o.readdressed(against.about) || o.Hazard != nil && o.Hazard.Addr == against.about ||
				o.Cause != nil && (slices.Contains(h.causesOf(against.about), o.Cause) || slices.Contains(o.Cause.Lookups, against.about))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(h.offers), func(o offer) bool { return !involved(o) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// newHazards holds the trial's hazards to a subset of the plan's.
func (h *comparison) newHazards() (found []objection) {
	for _, fresh := range h.after.Hazards {
		if !h.hadHazard(fresh) {
			found = object(found, fresh.Addr, "", fmt.Sprintf("it brings a new hazard: %s of %s", fresh.Kind, fresh.Addr))
		}
	}
	return found
}

func (h *comparison) hadHazard(fresh hazard.Hazard) bool {
	old := fresh.Addr
	if fresh.Change != nil {
		old = fresh.Change.OldAddr()
	}
	switch {
	case fresh.Kind == hazard.IgnoredReset && h.altered(fresh.Addr, fresh.Path.Head()) && h.after.guarded(fresh.Addr, fresh.Path.Head()):
		return true // the fix ignores the argument so that only a new object takes its value
	case h.baseline.Errored && h.was.Change(old) == nil && !h.after.Plan.Errored:
		return true // the plan stopped before it came to this change
	}
	return slices.ContainsFunc(h.Hazards, func(had hazard.Hazard) bool {
		// Where instances slide, the plan has the hazard of the one that leaves under another index.
		slid := h.allowed.readdressed(had.Addr) && h.allowed.readdressed(old) && had.Addr.Static() == old.Static()
		return had.Kind == fresh.Kind && (had.Addr == old || had.Addr == fresh.Addr || slid)
	})
}

func hasHazard(hazards []hazard.Hazard, wanted hazard.Hazard) bool {
	return slices.ContainsFunc(hazards, func(h hazard.Hazard) bool { return h.Kind == wanted.Kind && h.Addr == wanted.Addr })
}
