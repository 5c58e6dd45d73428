package hazard

import (
	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// step stands for one operation on the instances of a block that are treated alike. Terraform orders
// by block, so the steps of a plan number by its blocks, however many instances they have.
type step struct {
	block    addr.Resource // without keys
	destroys bool          // else it creates or updates
	replaces bool
	late     bool // the old object goes last: create_before_destroy
}

// order is the order of an apply, as Terraform's DestroyEdgeTransformer and CBDEdgeTransformer set it.
type order struct {
	s       *predictor
	steps   map[addr.Resource][]step
	members map[step][]*plan.Change
	local   map[localStep][]*plan.Change
	// waits holds what each step waits for directly, and earlier all that it waits for.
	waits   map[step][]step
	earlier map[step]*stepSet
}

type localStep struct {
	step
	module addr.Module
}

type stepSet struct {
	has  map[step]bool
	list []step
}

func newOrder(s *predictor) *order {
	o := &order{
		s: s, steps: map[addr.Resource][]step{}, members: map[step][]*plan.Change{},
		local: map[localStep][]*plan.Change{}, waits: map[step][]step{}, earlier: map[step]*stepSet{},
	}
	var all []step
	for _, change := range s.Index.Managed() {
		for _, own := range o.stepsOf(change) {
			if o.members[own] == nil {
				o.steps[own.block] = append(o.steps[own.block], own)
				all = append(all, own)
			}
			o.members[own] = append(o.members[own], change)
			here := localStep{own, change.Addr.Module}
			o.local[here] = append(o.local[here], change)
		}
	}
	for _, own := range all {
		o.connect(own)
	}
	return o
}

func (o *order) step(change *plan.Change, destroys bool) step {
	return step{change.Addr.Static(), destroys, change.Action == plan.Replace, o.s.destroysLast(change)}
}

func (o *order) stepsOf(change *plan.Change) []step {
	var steps []step
	if change.Destroys() {
		steps = append(steps, o.step(change, true))
	}
	if change.Creates() || change.Action == plan.Update {
		steps = append(steps, o.step(change, false))
	}
	return steps
}

func (o *order) connect(own step) {
	wait := func(later, earlier step) { o.waits[later] = append(o.waits[later], earlier) }
	// Between a destroy and a create or update, the destroy goes first unless it is late.
	pair := func(destroy, apply step) {
		if destroy.late {
			wait(destroy, apply)
		} else {
			wait(apply, destroy)
		}
	}
	for _, other := range o.stepsIn(o.recorded(own)) {
		switch {
		case own.destroys && other.destroys:
			wait(other, own)
		case own.destroys:
			pair(own, other)
		case other.destroys:
			pair(other, own)
		}
	}
	if own.destroys {
		return
	}
	for _, other := range o.stepsIn(o.s.dependencies(own.block)) {
		if !other.destroys {
			wait(own, other)
		}
	}
}

// recorded returns the blocks that the step's old objects depend on.
func (o *order) recorded(own step) []addr.Resource {
	var blocks []addr.Resource
	seen := map[addr.Resource]bool{own.block: true}
	for _, change := range o.members[own] {
		for _, block := range o.s.recordedDependencies(change) {
			if !seen[block] {
				seen[block] = true
				blocks = append(blocks, block)
			}
		}
	}
	return blocks
}

func (o *order) stepsIn(blocks []addr.Resource) []step {
	var steps []step
	for _, block := range blocks {
		steps = append(steps, o.steps[block]...)
	}
	return steps
}

// otherHalf returns the half of a replacement that comes before the given one.
func otherHalf(own step) (step, bool) {
	half := own
	half.destroys = !own.destroys
	return half, own.replaces && own.destroys == own.late
}

// before returns the steps that are complete when the given one starts. An instance waits for the
// other half of its own replacement, but not for that of its siblings, so that half is left out.
func (o *order) before(start step) *stepSet {
	if found := o.earlier[start]; found != nil {
		return found
	}
	found := &stepSet{has: map[step]bool{}}
	var visit func(own step, whole bool)
	visit = func(own step, whole bool) {
		if whole {
			if found.has[own] {
				return
			}
			found.has[own], found.list = true, append(found.list, own)
		}
		if half, ok := otherHalf(own); ok {
			visit(half, whole)
		}
		for _, next := range o.waits[own] {
			visit(next, true)
		}
	}
	visit(start, false)
	o.earlier[start] = found
	return found
}

// operation is one half of a change.
type operation struct {
	change   *plan.Change
	destroys bool
}

func destroyOf(change *plan.Change) operation { return operation{change, true} }
func applyOf(change *plan.Change) operation   { return operation{change, false} }

// precedes reports whether Terraform finishes first before it starts second.
func (o *order) precedes(first, second operation) bool {
	a, b := first.change.Addr.Module, second.change.Addr.Module
	if a != b && a.Static() == b.Static() {
		return false // instances of one module do not wait for each other
	}
	return o.before(o.step(second.change, second.destroys)).has[o.step(first.change, first.destroys)]
}

// destroyedBefore returns up to maxListed objects that are gone when the operation starts, and their number.
func (o *order) destroyedBefore(op operation) (gone []addr.Instance, count int) {
	start, module := o.step(op.change, op.destroys), op.change.Addr.Module
	if half, ok := otherHalf(start); ok && half.destroys && op.change.Destroys() {
		gone, count = append(gone, op.change.Addr), 1
	}
	for _, earlier := range o.before(start).list {
		if !earlier.destroys || earlier.block == start.block {
			continue
		}
		members := o.members[earlier]
		if earlier.block.Module == start.block.Module {
			members = o.local[localStep{earlier, module}]
		}
		count += len(members)
		for _, change := range members[:min(len(members), maxListed-len(gone))] {
			gone = append(gone, change.Addr)
		}
	}
	return gone, count
}
