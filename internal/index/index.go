// Package index finds the objects of a plan by address, block, type and id. One index serves all
// who ask about a plan. The slices that it gives are shared, and must not be changed.
package index

import (
	"cmp"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// Index is safe for concurrent use. It builds each table on first use, since most plans need few.
type Index struct {
	plan  *plan.Plan
	facts *facts.Facts

	changes, drift, movedFrom func() map[addr.Instance]*plan.Change
	objects                   func() *objects
	instances                 func() map[addr.Resource][]*plan.Change
	owners                    func() map[string]*plan.Change
	names                     func() map[string][]addr.Instance
}

type objects struct {
	managed []*plan.Change
	byType  map[string][]*plan.Change
	byBlock map[addr.Resource][]*plan.Change
}

// New indexes a plan, which must not change afterwards. A nil plan is taken for an empty one.
func New(p *plan.Plan, known *facts.Facts) *Index {
	x := &Index{plan: cmp.Or(p, &plan.Plan{}), facts: known}
	x.changes = sync.OnceValue(func() map[addr.Instance]*plan.Change { return byAddress(x.plan.Changes) })
	x.drift = sync.OnceValue(func() map[addr.Instance]*plan.Change { return byAddress(x.plan.Drift) })
	x.movedFrom, x.objects = sync.OnceValue(x.byOldAddress), sync.OnceValue(x.group)
	x.instances = sync.OnceValue(x.currentByBlock)
	x.owners, x.names = sync.OnceValue(x.byID), sync.OnceValue(x.byIdentifier)
	return x
}

// Change gives the plan's entry for the current object of an instance, which may be a no-op, or nil.
func (x *Index) Change(instance addr.Instance) *plan.Change { return x.changes()[instance] }

// Current lists all that Change gives, in the plan's order.
func (x *Index) Current() []*plan.Change {
	return slices.DeleteFunc(slices.Clone(x.plan.Changes), func(change *plan.Change) bool { return change.Deposed != "" })
}

// Drift gives what the refresh found of the current object of an instance, or nil.
func (x *Index) Drift(instance addr.Instance) *plan.Change { return x.drift()[instance] }

// ChangeFrom gives the entry for the object that had the address before the plan's moves, or nil.
func (x *Index) ChangeFrom(old addr.Instance) *plan.Change { return x.movedFrom()[old] }

// Managed lists every managed object, deposed ones included, in the plan's order. An object that
// is only in the state, as under -target, comes last as a no-op.
func (x *Index) Managed() []*plan.Change { return x.objects().managed }

// OfType lists those of Managed that have the type.
func (x *Index) OfType(typeName string) []*plan.Change { return x.objects().byType[typeName] }

// OfBlock lists those of Managed, or the reads, that belong to a block, in any instance of its module.
func (x *Index) OfBlock(block addr.Resource) []*plan.Change {
	return x.objects().byBlock[block.Static()]
}

// Instances lists those of OfBlock that Change gives: the plan's own entries for current objects.
func (x *Index) Instances(block addr.Resource) []*plan.Change { return x.instances()[block.Static()] }

// Stored gives the old object of a change, with what the state records of it.
func (x *Index) Stored(change *plan.Change) *plan.Object {
	if object := x.plan.Prior[change.Addr]; object != nil && change.Deposed == "" {
		return object
	}
	return change.Before
}

// Live gives an instance's attributes after the refresh, or null.
func (x *Index) Live(instance addr.Instance) cty.Value {
	if change := x.Change(instance); change != nil && change.Before != nil {
		return change.Before.Value()
	}
	return x.plan.Prior[instance].Value()
}

func byAddress(changes []*plan.Change) map[addr.Instance]*plan.Change {
	current := make(map[addr.Instance]*plan.Change, len(changes))
	for _, change := range changes {
		if change.Deposed == "" {
			current[change.Addr] = change
		}
	}
	return current
}

func (x *Index) byOldAddress() map[addr.Instance]*plan.Change {
	movedFrom := map[addr.Instance]*plan.Change{}
	for _, change := range x.plan.Changes {
		if change.Deposed == "" && change.Before != nil {
			movedFrom[change.OldAddr()] = change
		}
	}
	return movedFrom
}

func (x *Index) currentByBlock() map[addr.Resource][]*plan.Change {
	byBlock := map[addr.Resource][]*plan.Change{}
	for _, change := range x.Current() {
		block := change.Addr.Static()
		byBlock[block] = append(byBlock[block], change)
	}
	return byBlock
}

func (x *Index) group() *objects {
	changes := x.plan.Changes
	if !x.plan.Errored { // what a failed plan leaves out was never planned
		changes = slices.Concat(changes, x.Unlisted())
	}
	o := &objects{byType: map[string][]*plan.Change{}, byBlock: map[addr.Resource][]*plan.Change{}}
	for _, change := range changes {
		block := change.Addr.Static()
		o.byBlock[block] = append(o.byBlock[block], change)
		if block.Mode == addr.Managed {
			o.managed, o.byType[block.Type] = append(o.managed, change), append(o.byType[block.Type], change)
		}
	}
	return o
}

// Unlisted makes a no-op for each managed object in the state for which the plan has no entry.
func (x *Index) Unlisted() []*plan.Change {
	var changes []*plan.Change
	for instance, object := range x.plan.Prior {
		if instance.Mode == addr.Managed && x.Change(instance) == nil && x.ChangeFrom(instance) == nil {
			changes = append(changes, &plan.Change{Addr: instance, Action: plan.NoOp, Before: object, After: object})
		}
	}
	slices.SortFunc(changes, func(a, b *plan.Change) int { return a.Addr.Compare(b.Addr) })
	return changes
}
