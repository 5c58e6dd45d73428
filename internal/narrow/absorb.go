package narrow

import (
	"slices"

	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/trace"
)

// maxAbsorbing bounds the edits that are tried on other questions than their own.
const maxAbsorbing = 8

func (d *Question) isSure() bool {
	return d.Strong && d.Best.Kind == invert.Changed && d.Best.Exact && d.Best.Site != (trace.Site{})
}

// absorb lets an edit that one question is sure of settle another, if undoing it leaves nothing of that
// one's difference. The old value does not lead there where a provider's default had filled the gap.
func (s *solver) absorb() {
	var sure []*invert.Suspect
	for _, question := range s.Questions {
		if question.isSure() && len(sure) < maxAbsorbing && !slices.ContainsFunc(sure, func(other *invert.Suspect) bool { return other.Site == question.Best.Site }) {
			sure = append(sure, question.Best)
		}
	}
	for _, suspect := range sure {
		world := s.World.Assume(suspect.Site, suspect.Assumption)
		for _, question := range s.Questions {
			if question.isSure() || question.Observation == nil || question.Best != nil && question.Best.Site == suspect.Site || s.Tracer.Steps() > s.stepLimit {
				continue
			}
			if base, now := question.Observation.baseIn(s.World), question.Observation.Measure(world); base.Hard > 0 && now.Hard == 0 && !now.Unknown {
				adopted := *suspect
				adopted.Trail = nil
				question.Best, question.Rivals, question.Strong, question.Absorbed = &adopted, nil, true, true
			}
		}
	}
}
