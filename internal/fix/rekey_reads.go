package fix

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// leftBehind refuses where a member reads, by its own index, a counted block that is neither in the
// family nor sliding by itself. An element that slid would then get its neighbour's value for good.
func (o *oldIndexSearch) leftBehind(oldIndexes map[string][]int) (refusal string) {
	follows := map[addr.Declaration]bool{}
	for name := range oldIndexes {
		follows[addr.Declaration{In: o.in, Name: name}] = true
	}
	for _, c := range o.Causes {
		for _, move := range c.Moves {
			if _, to, ok := shift(move); ok && c.Shifted {
				follows[addr.Declaration{In: to.in, Name: to.name}] = true
			}
		}
	}
	for _, m := range o.family.members {
		for index, from := range oldIndexes[m.name] {
			if from == index || from == newcomer {
				continue
			}
			for _, change := range o.slots[slot{o.in, m.name, index}] {
				if read := o.readByIndex(change.Addr, m.name, index, from, follows); read != nil {
					return fmt.Sprintf("%s reads %s by its index, so %q would get the value of its neighbour", m.name, read.Static(), o.keys[index])
				}
			}
		}
	}
	return ""
}

// readByIndex returns a resource of which an instance reads the one at its index and not the one at its old index, or nil.
func (o *oldIndexSearch) readByIndex(instance addr.Instance, name string, index, old int, follows map[addr.Declaration]bool) *addr.Resource {
	body := o.world.Body(instance)
	if body == nil {
		return nil
	}
	// What the instance at the old index reads too, such as the first of some subnets, is not read by index.
	readByOld := map[slot]bool{}
	if other := o.slots[slot{o.in, name, old}]; len(other) > 0 && o.world.Body(other[0].Addr) != nil {
		for _, source := range o.world.Body(other[0].Addr).Sources() {
			for _, sl := range slots(source.Instance) {
				readByOld[sl] = true
			}
		}
	}
	readers := map[slot]*addr.Resource{}
	var order []slot
	for _, source := range body.Sources() {
		for _, sl := range slots(source.Instance) {
			if source.Instance.Mode == addr.Managed && !follows[addr.Declaration{In: sl.in, Name: sl.name}] {
				readers[sl], order = &source.Instance.Resource, append(order, sl)
			}
		}
	}
	for _, sl := range order {
		neighbour := slot{sl.in, sl.name, old}
		if sl.index == index && readers[neighbour] == nil && o.occupied(neighbour, *readers[sl]) && !readByOld[sl] {
			return readers[sl]
		}
	}
	return nil
}

// occupied reports whether the block has an object in the slot.
func (o *oldIndexSearch) occupied(sl slot, block addr.Resource) bool {
	return slices.ContainsFunc(o.Index.Instances(block.Static()), func(c *plan.Change) bool { return exists(c) && slices.Contains(slots(c.Addr), sl) })
}
