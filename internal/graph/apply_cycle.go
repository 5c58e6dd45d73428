package graph

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/lifecycle"
)

// maxApplyCycle bounds the blocks among which a circle of creates and destroys is looked for.
const maxApplyCycle = 40

// operation is the destroy of a block's old objects, or else the create or update of its new ones.
type operation struct {
	block   addr.Resource
	destroy bool
}

func (o operation) String() string {
	if o.destroy {
		return "the destroy of " + o.block.String()
	}
	return "the create or update of " + o.block.String()
}

type wait struct {
	from, to operation
	why      string
}

type dependency struct{ user, used addr.Resource }

// applyOrder is the order of the operations that an error lists, by the rules of Terraform's
// DestroyEdgeTransformer and CBDEdgeTransformer.
type applyOrder struct {
	*Graph
	operations []operation
	// late holds the blocks whose old objects go last, by create_before_destroy.
	late map[addr.Resource]bool
	// now holds the dependencies in the configuration, and stored those of the old objects.
	now, stored map[dependency]bool
}

// applyCycle explains a circle that holds a destroy. Those come from the state: Terraform orders
// destroys by the dependencies and the create_before_destroy that the last apply recorded. Where the
// state is not at hand, it looks for the one recorded dependency that would close a circle.
func (g *Graph) applyCycle(members []CycleMember, recorded func(addr.Instance) []addr.Resource) (Cycle, bool) {
	o := g.newApplyOrder(members, recorded)
	if way := o.circle(); way != nil {
		return o.cycle(way, recorded != nil), true
	}
	// A block that is gone is the likeliest to have been depended on.
	for _, gone := range []bool{true, false} {
		for _, used := range o.operations {
			for _, user := range o.operations {
				guess := dependency{user.block, used.block}
				if (g.config.Resource(used.block) == nil) != gone || user.block == used.block || o.stored[guess] || o.stored[dependency{used.block, user.block}] {
					continue
				}
				o.stored[guess] = true
				if way := o.circle(); way != nil {
					return o.cycle(way, false), true
				}
				delete(o.stored, guess)
			}
		}
	}
	return Cycle{}, false
}

func (g *Graph) newApplyOrder(members []CycleMember, recorded func(addr.Instance) []addr.Resource) *applyOrder {
	o := &applyOrder{Graph: g, late: map[addr.Resource]bool{}, now: map[dependency]bool{}, stored: map[dependency]bool{}}
	createFirst := lifecycle.SpreadCreateFirst(g.config, g.Upstream)
	for _, member := range members {
		op := operation{member.Instance.Static(), member.Destroy}
		if op.block.Type == "" || len(o.operations) == maxApplyCycle {
			continue
		}
		if !slices.Contains(o.operations, op) {
			o.operations = append(o.operations, op)
		}
		_, spread := createFirst.SetBy(op.block)
		o.late[op.block] = o.late[op.block] || member.Deposed || spread && op.destroy
		for _, used := range g.Upstream(op.block) {
			o.now[dependency{op.block, used}] = true
		}
		if recorded != nil {
			for _, used := range recorded(member.Instance) {
				o.stored[dependency{op.block, used}] = true
			}
		}
	}
	return o
}

// waits says why one operation waits for another, or gives "".
func (o *applyOrder) waits(from, to operation) string {
	depended := func(user, used addr.Resource) string {
		if o.stored[dependency{user, used}] {
			return fmt.Sprintf("the state records that %s depends on %s", user, used)
		}
		return ""
	}
	switch {
	case from == to:
		return ""
	case from.destroy && to.destroy:
		return depended(to.block, from.block)
	case !from.destroy && !to.destroy && o.now[dependency{from.block, to.block}]:
		return fmt.Sprintf("%s depends on %s", from.block, to.block)
	case !from.destroy && !to.destroy:
		return ""
	}
	destroyed := to.block
	if from.destroy {
		destroyed = from.block
	}
	related := max(depended(from.block, to.block), depended(to.block, from.block))
	if from.block == to.block {
		related = "it is replaced"
	}
	switch {
	case related == "" || o.late[destroyed] != from.destroy:
		return ""
	case from.destroy:
		return fmt.Sprintf("%s, and %s has create_before_destroy", related, destroyed)
	}
	return fmt.Sprintf("%s, and %s lacks create_before_destroy", related, destroyed)
}

// circle gives the shortest one through the first destroy that is in any, or nil.
func (o *applyOrder) circle() []wait {
	next := func(from operation) (waits []wait) {
		for _, to := range o.operations {
			if why := o.waits(from, to); why != "" {
				waits = append(waits, wait{from, to, why})
			}
		}
		return waits
	}
	for _, start := range o.operations {
		if !start.destroy {
			continue
		}
		if way := shortestWay(start, start, next, func(w wait) (from, to operation) { return w.from, w.to }); way != nil {
			return way
		}
	}
	return nil
}

func (o *applyOrder) cycle(way []wait, certain bool) Cycle {
	// The circle is cut where a new object waits for an old one to go.
	cut := max(0, slices.IndexFunc(way, func(w wait) bool { return !w.from.destroy && w.to.destroy }))
	way = slices.Concat(way[cut:], way[:cut])
	cycle := Cycle{Certain: certain, Advice: "Apply the change in two steps, so that the state records the new dependencies before anything is replaced or removed"}
	if first := way[0]; !first.from.destroy && first.to.destroy {
		cycle.Advice = fmt.Sprintf("Apply the change in two steps: first keep %s, and apply what stops %s from depending on it or gives it create_before_destroy; then remove or replace it",
			first.to.block, first.from.block)
	}
	for _, w := range way {
		step := Step{Kind: ApplyOrder, From: w.from.block.String(), To: w.to.block.String()}
		step.Text = fmt.Sprintf("T%s waits for %s: %s", w.from.String()[1:], w.to, w.why)
		if block := o.config.Resource(w.from.block); block != nil {
			step.At, step.Module = block.Header, block.Module
			if w.from.destroy && block.CreateBeforeDestroy != nil {
				step.At = block.CreateBeforeDestroy.SrcRange
			}
		}
		cycle.Steps = append(cycle.Steps, step)
	}
	return cycle
}
