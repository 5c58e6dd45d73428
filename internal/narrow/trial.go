package narrow

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Bounds that keep the tests of a large plan linear. What is not tested is taken at its weight.
const (
	maxTrialSteps = 3_000_000
	maxSampled    = 32 // questions on which one hypothesis is tried
	maxHypotheses = 6  // old values tried for one suspect
)

// An Observation is a fact about the old configuration: what an argument held, or which instances a block had.
type Observation struct {
	// Places lists where an edit could change it.
	Places func(*trace.World) []trace.Place
	// Measure says how far a world is from the fact.
	Measure func(*trace.World) Distance
	// Unchanged is set where the plan leaves it as it is.
	Unchanged bool

	base *Distance
}

// Distance counts differences: the hard ones that a plan would show, and soft ones that a provider may fill in.
type Distance struct {
	Hard, Soft int
	// Unknown is set where the world gives no value to measure.
	Unknown bool
}

// A candidate is one edit, with each old value that some question suggests for it.
type candidate struct {
	count      int
	sample     []*Question
	hypotheses []*hypothesis
}

type hypothesis struct {
	old   cty.Value
	exact bool
	// proposers counts the questions that suggest this value.
	proposers int

	tried            bool
	refuted, worsens bool
	cured            map[*Question]bool
	curedCount       int
}

func (c *candidate) add(question *Question, suspect *invert.Suspect) {
	if c.count++; len(c.sample) < maxSampled {
		c.sample = append(c.sample, question)
	}
	h := c.find(suspect.Assumption)
	if h == nil && len(c.hypotheses) < maxHypotheses {
		h = &hypothesis{old: suspect.Assumption}
		c.hypotheses = append(c.hypotheses, h)
	}
	if h != nil && suspect.Exact {
		// A removed member's value may be a stand-in.
		h.exact = h.exact || suspect.Kind != invert.Removed || suspect.Old != cty.NilVal
		h.proposers++
	}
}

func (c *candidate) find(old cty.Value) *hypothesis {
	for _, h := range c.hypotheses {
		if h.old == cty.NilVal && old == cty.NilVal || h.old != cty.NilVal && old != cty.NilVal && value.Same(h.old, old) {
			return h
		}
	}
	return nil
}

// hypothesesFor gives a suspect its own old value if it has one, and otherwise all that others found.
func (c *candidate) hypothesesFor(suspect *invert.Suspect) []*hypothesis {
	if h := c.find(suspect.Assumption); h != nil && suspect.Exact && suspect.Old != cty.NilVal {
		return []*hypothesis{h}
	}
	if exact := slices.DeleteFunc(slices.Clone(c.hypotheses), func(h *hypothesis) bool { return !h.exact }); len(exact) > 0 && !suspect.Exact {
		return exact
	}
	return c.hypotheses
}

// cures takes the sample's word for a question beyond it.
func (h *hypothesis) cures(question *Question) bool {
	if cured, sampled := h.cured[question]; sampled {
		return cured
	}
	return 2*h.curedCount > len(h.cured)
}

func (h *hypothesis) support(c *candidate) int {
	return max(h.proposers, c.count*h.curedCount/max(len(h.cured), 1))
}

// try undoes the edit in a world of its own, and asks the observations.
func (s *solver) try(site trace.Site, h *hypothesis, c *candidate) {
	if h.tried || s.Tracer.Steps() > s.stepLimit {
		return
	}
	h.tried, h.cured = true, map[*Question]bool{}
	world := s.World.Assume(site, h.old)
	for _, observation := range s.observations(site.Place) {
		base, now := observation.baseIn(s.World), observation.Measure(world)
		if base.Unknown || now.Unknown || now.Hard <= base.Hard {
			continue
		}
		if h.worsens = true; observation.Unchanged {
			h.refuted = true
			return
		}
	}
	for _, question := range c.sample {
		h.cured[question] = false
		if question.Observation == nil {
			continue
		}
		base, now := question.Observation.baseIn(s.World), question.Observation.Measure(world)
		if !now.Unknown && (now.Hard < base.Hard || now.Hard == base.Hard && now.Soft < base.Soft) {
			h.cured[question] = true
			h.curedCount++
		}
	}
}

func (o *Observation) baseIn(world *trace.World) Distance {
	if o.base == nil {
		base := o.Measure(world)
		o.base = &base
	}
	return *o.base
}

func (s *solver) observations(place trace.Place) []*Observation {
	if s.index == nil {
		s.index = map[trace.Place][]*Observation{}
		for _, observation := range s.Observations() {
			for _, at := range observation.Places(s.World) {
				if listed := s.index[at]; len(listed) == 0 || listed[len(listed)-1] != observation {
					s.index[at] = append(listed, observation)
				}
			}
		}
	}
	return s.index[place]
}
