// Package graph builds the dependencies between the blocks of a configuration, as Terraform does
// before it knows any instance. Addresses that it takes may have keys; those that it gives have
// none. The slices that it gives are shared, and must not be changed.
package graph

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// Graph is safe for concurrent use.
type Graph struct {
	config *config.Config
	nodes  map[nodeKey]*node
	order  []*node // as they were added, which is the same on every run

	mutex    sync.Mutex
	walks    int
	upstream map[*node][]addr.Resource
	awaited  map[*config.Entry]Wait
}

type kind uint8

const (
	resourceNode kind = iota
	localNode
	variableNode
	outputNode
	providerNode
	startNode // all in a module comes after it
	endNode   // it comes after all in a module
)

type nodeKey struct {
	kind   kind
	module *config.Module
	name   string
	// A call whose module is not at hand has its two ends too, so those go by the call.
	call     *config.Call
	resource *config.Resource
	provider *config.Provider
}

type node struct {
	nodeKey
	rank     int     // a resource's place in Config.Resources
	needs    []*node // by references and by containment
	declared []*node // by its own depends_on
	users    []*node // the reverse of needs
	waiters  []*node // the reverse of declared
	edges    []edge  // needs and declared, with their reasons
	walk     int     // the last walk that reached it
}

func (n *node) isManaged() bool { return n.resource != nil && n.resource.Addr.Mode == addr.Managed }

func (g *Graph) block(at addr.Resource) *node {
	return g.nodes[nodeKey{resource: g.config.Resource(at)}]
}

type direction func(*node) (implicit, explicit []*node)

func up(n *node) (implicit, explicit []*node)   { return n.needs, n.declared }
func down(n *node) (implicit, explicit []*node) { return n.users, n.waiters }

// reach lists the starts and all that lies in one direction from them. It needs the mutex.
func (g *Graph) reach(next direction, starts ...*node) (reached []*node) {
	g.walks++
	visit := func(nodes []*node) {
		for _, n := range nodes {
			if n.walk != g.walks {
				n.walk = g.walks
				reached = append(reached, n)
			}
		}
	}
	visit(starts)
	for i := 0; i < len(reached); i++ {
		implicit, explicit := next(reached[i])
		visit(implicit)
		visit(explicit)
	}
	return reached
}

func addresses(nodes []*node, keep func(*node) bool) []addr.Resource {
	var kept []*node
	for _, n := range nodes {
		if keep(n) {
			kept = append(kept, n)
		}
	}
	slices.SortFunc(kept, func(a, b *node) int { return cmp.Compare(a.rank, b.rank) })
	var found []addr.Resource
	for _, n := range kept {
		found = append(found, n.resource.Addr)
	}
	return found
}

func isResource(n *node) bool { return n.resource != nil }

// Upstream gives every block that the block depends on, directly or not, data blocks included.
func (g *Graph) Upstream(block addr.Resource) []addr.Resource {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	n := g.block(block)
	found, done := g.upstream[n]
	if n != nil && !done {
		found = addresses(g.reach(up, n)[1:], isResource)
		g.upstream[n] = found
	}
	return found
}

// Downstream gives every block that depends on the block, directly or not.
func (g *Graph) Downstream(block addr.Resource) []addr.Resource {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if n := g.block(block); n != nil {
		return addresses(g.reach(down, n)[1:], isResource)
	}
	return nil
}
