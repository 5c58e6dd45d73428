package check

import (
	"slices"
	"sync"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/trace"
)

// CoOwner is another instance that manages what an instance manages too. One of the two facts is set.
type CoOwner struct {
	Instance addr.Instance
	// Ownership is set where the parent sets Ownership.Argument inline, and the child is a resource of its own.
	Ownership *facts.Ownership
	// Rival is set where two resources of their own each set Rival.Owns.
	Rival *facts.Rival
}

// Owners tells, instance by instance, what the rule two-owners knows. It does no work until it is
// asked, and is not safe for concurrent use.
type Owners struct {
	checker func() *checker
	inline  func() map[addr.Instance][]CoOwner
	rivals  func() *claims
}

// NewOwners takes the tracer of a plan, so that inputs have the values that the plan was given.
func NewOwners(cfg *config.Config, known *facts.Facts, g *graph.Graph, tracer *trace.Tracer) *Owners {
	o := &Owners{checker: sync.OnceValue(func() *checker { return newChecker(cfg, known, g, tracer) })}
	o.rivals = sync.OnceValue(func() *claims { return o.checker().claims() })
	o.inline = sync.OnceValue(func() map[addr.Instance][]CoOwner {
		s, found := o.checker(), map[addr.Instance][]CoOwner{}
		for _, pair := range s.inlinePairs(s.static) {
			found[pair.parent.instance] = append(found[pair.parent.instance], CoOwner{Instance: pair.child.instance, Ownership: &pair.fact})
			found[pair.child.instance] = append(found[pair.child.instance], CoOwner{Instance: pair.parent.instance, Ownership: &pair.fact})
		}
		return found
	})
	return o
}

// Of lists the other owners of what the instance manages, in the order of the source.
func (o *Owners) Of(instance addr.Instance) []CoOwner {
	found := slices.Clone(o.inline()[instance])
	for _, own := range o.rivals().byInstance[instance] {
		for _, other := range o.rivals().claimants[own.opposite()] {
			if other.instance != instance {
				found = append(found, CoOwner{Instance: other.instance, Rival: &own.fact})
			}
		}
	}
	return found
}
