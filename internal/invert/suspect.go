package invert

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A Suspect is one edit that would explain a mismatch.
type Suspect struct {
	Kind SuspectKind
	// Site and Assumption undo the edit in a World. The Site is zero where it cannot be undone.
	Site       trace.Site
	Assumption cty.Value
	// Exact is set where the old value follows from the stored one. Otherwise Assumption is a made-up value to try.
	Exact bool

	At     hcl.Range
	Module *config.Module // the module in which At lies
	// Name is the key, argument or variable that was added, removed or given.
	Name string
	// Old is cty.NilVal where it is not known.
	Old cty.Value
	// Node is the present value, and Source where it comes from, for an Answer, a Given, a Clock or a Redirected.
	Node   *trace.Node
	Source *trace.Source
	Trail  *trace.Trail
	// Weight is how likely such an edit is, before any test. A changed literal has 1.
	Weight float64
}

// SuspectKind says what was done at a Suspect's place.
type SuspectKind uint8

// The kinds of suspect.
const (
	Changed    SuspectKind = iota // a literal has another value
	Added                         // a member, a block or an argument is new
	Removed                       // one is gone
	Redirected                    // a reference names something else
	Given                         // a root variable that no file gives has another value
	Answer                        // a data source answers otherwise, in a plan that lacks its old answer
	Clock                         // time has passed, so a date or a comparison made from plantimestamp() is another
)

// Unfounded reports whether nothing speaks for the suspect but that it is a reference on the way.
func (s *Suspect) Unfounded() bool { return s.Kind == Redirected && s.Weight <= weightReference }

// Switches reports whether the edit turns something on or off, rather than sizes or lists it.
func (s *Suspect) Switches() bool {
	if s.Kind != Changed && s.Kind != Given {
		return false
	}
	_, isNumber := value.Number(s.Node.Value())
	return !isNumber && !s.Node.IsCollection()
}

// Alternatives lists suspects of which one is enough. Where a function returns several, each needs its answer.
type Alternatives []Suspect

// either adds the alternatives to each question.
func either(questions []Alternatives, alternatives ...Suspect) []Alternatives {
	if len(questions) == 0 && len(alternatives) > 0 {
		return []Alternatives{alternatives}
	}
	for i := range questions {
		questions[i] = append(slices.Clip(questions[i]), alternatives...)
	}
	return questions
}

// anyOf flattens questions into alternatives, scaled by factor.
func anyOf(factor float64, questions []Alternatives) []Suspect {
	return scaled(factor, slices.Concat(questions...))
}

// scaled multiplies the suspects' weights by factor, in place.
func scaled(factor float64, suspects []Suspect) []Suspect {
	for i := range suspects {
		suspects[i].Weight *= factor
	}
	return suspects
}
