// Package identity finds which object is which when addresses change: the objects that a plan
// deletes under one address and creates under another, and those that slide within a count.
//
// A pair rests on evidence of identity, never on how names sort or resemble each other. Where the
// evidence fits several pairings, there is a Tie and no pair.
package identity

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// maxPasses bounds how often the pairing starts over without pairs that its own result speaks against.
const maxPasses = 6

// Input is a plan and what is known around it.
type Input struct {
	Plan  *plan.Plan
	Index *index.Index
	Facts *facts.Facts
	// Config and Tracer are nil where there is no configuration.
	Config *config.Config
	Tracer *trace.Tracer
	// Relabellings are what history says, if anything.
	Relabellings Relabellings
}

// Evidence is what a pair rests on.
type Evidence uint8

// The kinds of evidence, strongest first.
const (
	// UniqueName is the type's unique name in its scope, or the provider's resource identity.
	UniqueName Evidence = iota
	// Users held a value of the old object, and now refer to the new address.
	Users
	// History shows the block with its old label.
	History
	// Siblings in the same block or module are known to have moved the same way.
	Siblings
	// Arguments agree, and no other object's agree as well.
	Arguments
)

// Pair is one object's old and new address.
type Pair struct {
	From, To addr.Instance
	Evidence Evidence
	// MayBeReplaced marks an object that another change may replace at its new address too.
	MayBeReplaced bool
	// Edited is set in a Shift. It lists the parts that differ for another reason than the index.
	Edited []plan.Path
}

// Result says which object is which. Its lists are in the plan's order.
type Result struct {
	Renames []Pair
	Shifts  []Shift
	Ties    []Tie
}

// OldAddresses maps the new address of each renamed object to its old one.
func (r *Result) OldAddresses() map[addr.Instance]addr.Instance {
	old := make(map[addr.Instance]addr.Instance, len(r.Renames))
	for _, pair := range r.Renames {
		old[pair.To] = pair.From
	}
	return old
}

// Find pairs the old and new addresses of a plan.
func Find(in Input) *Result {
	s := newScene(in)
	result := &Result{Shifts: s.findShifts()}
	if !s.enlist(result.Shifts) {
		return result
	}
	refuted := map[candidate]bool{}
	for pass := 1; ; pass++ {
		m := s.match(refuted)
		result.Ties = m.ties()
		wrong := m.refutations(result.Ties)
		for _, c := range wrong {
			refuted[c] = true
		}
		if len(wrong) == 0 {
			result.Renames = m.pairs()
			return result
		}
		if pass == maxPasses {
			// Any weaker pair may rest on a refuted one.
			result.Renames = slices.DeleteFunc(m.pairs(), func(p Pair) bool {
				return p.Evidence != UniqueName || slices.ContainsFunc(wrong, func(c candidate) bool { return c.new.Addr == p.To })
			})
			return result
		}
	}
}
