// Package narrow picks, among the edits that could each explain a change, the one that fits the
// whole plan. It undoes each suspect in a world of its own: one that would also have changed
// something that the plan leaves alone is cleared, and one that explains more changes wins.
package narrow

import (
	"cmp"
	"math"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/trace"
)

// A Question is one difference from what was applied, with the edits that could explain it.
type Question struct {
	Suspects invert.Alternatives
	// Observation measures the difference. It may be nil.
	Observation *Observation

	// Solve sets the rest. Best is nil if there are no suspects.
	Best *invert.Suspect
	// Rivals are nearly as good, best first.
	Rivals []*invert.Suspect
	// Strong is set where Best gives back the old value, and nothing in the plan speaks against it.
	Strong bool
	// Absorbed is set where Best is another question's, and says nothing of this one's value.
	Absorbed bool
}

// Problem is all the questions of one plan.
type Problem struct {
	Tracer *trace.Tracer
	// World is the old world, in which the questions arose.
	World     *trace.World
	Questions []*Question
	// Observations lists what else the plan says of the old configuration. It is called at most once.
	Observations func() []*Observation
	// Prior scales a suspect's weight by what is known from outside the plan.
	Prior func(*invert.Suspect) float64
}

// maxRivals is how many other suspects are named beside the best.
const maxRivals = 4

type solver struct {
	Problem
	// candidates gathers each suspect across all questions.
	candidates map[identity]*candidate
	index      map[trace.Place][]*Observation
	stepLimit  int
}

// identity is the same for the same edit, whichever question it arose from.
type identity struct {
	site trace.Site
	at   hcl.Range
	kind invert.SuspectKind
	name string
}

func identify(s *invert.Suspect) identity {
	if s.Site != (trace.Site{}) {
		return identity{site: s.Site, at: s.At}
	}
	return identity{at: s.At, kind: s.Kind, name: s.Name}
}

// Solve settles every question.
func Solve(p Problem) {
	s := &solver{Problem: p, candidates: map[identity]*candidate{}, stepLimit: p.Tracer.Steps() + maxTrialSteps}
	for _, question := range p.Questions {
		s.enter(question)
	}
	for _, question := range p.Questions {
		s.settle(question)
	}
	s.absorb()
}

// enter leaves each suspect in the question once, heaviest first, and files it under its candidate.
func (s *solver) enter(question *Question) {
	suspects := slices.Clone(question.Suspects)
	for i := range suspects {
		suspects[i].Weight *= s.Prior(&suspects[i])
	}
	slices.SortStableFunc(suspects, func(a, b invert.Suspect) int { return cmp.Compare(untested(&b), untested(&a)) })
	seen := map[identity]bool{}
	question.Suspects = slices.DeleteFunc(suspects, func(suspect invert.Suspect) bool {
		id := identify(&suspect)
		again := seen[id]
		seen[id] = true
		return again
	})
	for i := range question.Suspects {
		suspect := &question.Suspects[i]
		id := identify(suspect)
		if s.candidates[id] == nil {
			s.candidates[id] = &candidate{}
		}
		s.candidates[id].add(question, suspect)
	}
}

func untested(s *invert.Suspect) float64 {
	if s.Exact {
		return s.Weight
	}
	return s.Weight * invert.FactorUntried
}

// breadth favours the edit that explains more.
func breadth(questions int) float64 {
	return 1 + invert.FactorBreadth*math.Log(float64(max(questions, 1)))
}

type scored struct {
	suspect *invert.Suspect
	score   float64
	strong  bool
}

func (s *solver) settle(question *Question) {
	var ranking []scored
	best := 0.0
	for i := range question.Suspects {
		suspect := &question.Suspects[i]
		c := s.candidates[identify(suspect)]
		if suspect.Weight*breadth(c.count) < best*invert.RivalShare {
			continue
		}
		entry := scored{suspect, suspect.Weight, suspect.Exact}
		if len(question.Suspects) > 1 {
			entry = s.judge(question, suspect, c)
		}
		ranking, best = append(ranking, entry), max(best, entry.score)
	}
	if len(ranking) == 0 {
		return
	}
	slices.SortStableFunc(ranking, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	question.Best, question.Strong = ranking[0].suspect, ranking[0].strong
	lines := []line{lineOf(question.Best)}
	for _, entry := range ranking[1:] {
		if at := lineOf(entry.suspect); entry.score >= best*share(entry.suspect) && len(question.Rivals) < maxRivals && !slices.Contains(lines, at) {
			question.Rivals, lines = append(question.Rivals, entry.suspect), append(lines, at)
		}
	}
}

// share is how near to the best a suspect must come to be named.
func share(s *invert.Suspect) float64 {
	if s.Kind == invert.Redirected {
		return invert.RivalShareReference
	}
	return invert.RivalShare
}

type line struct {
	file   string
	number int
}

func lineOf(s *invert.Suspect) line { return line{s.At.Filename, s.At.Start.Line} }

// judge scores a suspect by the best of the old values that any question gives it.
func (s *solver) judge(question *Question, suspect *invert.Suspect, c *candidate) scored {
	if suspect.Unfounded() {
		return scored{suspect, untested(suspect) * breadth(min(c.count, invert.MostUnfounded)), suspect.Exact}
	}
	if suspect.Site == (trace.Site{}) {
		return scored{suspect, untested(suspect) * breadth(c.count), suspect.Exact}
	}
	best := scored{suspect: suspect}
	for _, h := range c.hypothesesFor(suspect) {
		s.try(suspect.Site, h, c)
		factor, cures := 1.0, h.cures(question)
		switch {
		case !h.tried && suspect.Exact:
		case h.refuted && h.exact:
			factor = invert.FactorRefuted
		case h.refuted:
			factor = invert.FactorRefutedProbe
		case !cures && suspect.Exact:
			factor = invert.FactorPartial
		case !cures:
			factor = invert.FactorUntried
		}
		if h.worsens && h.exact {
			factor *= invert.FactorWorsens
		}
		if score := suspect.Weight * factor * breadth(h.support(c)); score > best.score {
			best.score, best.strong = score, !h.refuted && (cures || suspect.Exact)
		}
	}
	return best
}
