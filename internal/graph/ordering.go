package graph

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// Ordering says what would be left of the order that a depends_on entry gives, were its whole list
// removed. The holder is the block with the list, or every managed block inside a module call.
type Ordering struct {
	// Targets are the managed blocks that the entry stands for: the one that it names, those inside
	// the module that it names, or else the nearest ones upstream of what it names.
	Targets []addr.Resource
	// Unreferenced are the Targets that no part of the holder would still come after.
	Unreferenced []addr.Resource
	// Loose are the holder's blocks that would not come after all the Targets.
	Loose []addr.Resource
	// Uncertain says that the source of a module that matters is not at hand.
	Uncertain bool
}

// Implied reports whether references alone give the whole order, so that the entry adds nothing.
func (o Ordering) Implied() bool { return o.Referenced() && len(o.Loose) == 0 }

// Referenced reports whether references put at least a part of the holder after each target.
func (o Ordering) Referenced() bool { return !o.Uncertain && len(o.Unreferenced) == 0 }

// Ordering judges one of holder.DependsOn, where holder is the Meta of a resource or a module call.
func (g *Graph) Ordering(holder *config.Meta, entry *config.Entry) Ordering {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	owner, named := g.holder(holder), g.resolve(holder.Module, entry.Traversal)
	if owner == nil || named == nil {
		return Ordering{Uncertain: true}
	}
	var ordering Ordering
	parts, targets := []*node{owner}, g.nearestManaged(named)
	if owner.kind == startNode {
		parts, ordering.Uncertain = g.contents(owner.call)
	}
	if named.kind == endNode {
		var incomplete bool
		targets, incomplete = g.contents(named.call)
		ordering.Uncertain = ordering.Uncertain || incomplete
	}
	targets = slices.DeleteFunc(targets, func(n *node) bool { return !n.isManaged() })
	withoutList := func(n *node) (implicit, explicit []*node) {
		return n.users, slices.DeleteFunc(slices.Clone(n.waiters), func(waiter *node) bool { return waiter == owner })
	}
	loose, referenced := map[*node]bool{}, map[*node]bool{}
	for _, target := range targets {
		g.reach(withoutList, target)
		for _, part := range parts {
			after := part.walk == g.walks
			referenced[target], loose[part] = referenced[target] || after, loose[part] || !after
		}
	}
	ordering.Targets = addresses(targets, isResource)
	ordering.Unreferenced = addresses(targets, func(n *node) bool { return !referenced[n] })
	ordering.Loose = addresses(parts, func(n *node) bool { return loose[n] && (n == owner || n.isManaged()) })
	return ordering
}

func (g *Graph) holder(meta *config.Meta) *node {
	for _, call := range meta.Module.Calls {
		if call.Header == meta.Header {
			return g.start(call)
		}
	}
	for _, resource := range meta.Module.Resources {
		if resource.Header == meta.Header {
			return g.block(resource.Addr)
		}
	}
	return nil
}

// contents lists the resource blocks inside a call, at any depth.
func (g *Graph) contents(call *config.Call) (blocks []*node, incomplete bool) {
	if call.Child == nil {
		return nil, true
	}
	for _, resource := range call.Child.Resources {
		blocks = append(blocks, g.nodes[nodeKey{resource: resource}])
	}
	for _, inner := range call.Child.Calls {
		more, missing := g.contents(inner)
		blocks, incomplete = append(blocks, more...), incomplete || missing
	}
	return blocks, incomplete
}

func (g *Graph) nearestManaged(from *node) []*node {
	return g.reach(func(n *node) (implicit, explicit []*node) {
		if n.isManaged() {
			return nil, nil
		}
		return up(n)
	}, from)
}
