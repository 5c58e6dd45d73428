package graph

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// New builds the graph. A cycle does no harm to it; Cycles finds them.
func New(cfg *config.Config) *Graph {
	g := &Graph{config: cfg, nodes: map[nodeKey]*node{}, upstream: map[*node][]addr.Resource{}, awaited: map[*config.Entry]Wait{}}
	for _, m := range cfg.Modules() {
		g.addValues(m)
		for _, provider := range m.Providers {
			n := g.inside(m, nodeKey{kind: providerNode, provider: provider})
			g.refer(n, m, inArguments(provider.ForEach), inBody(provider.Body, nil))
		}
		for _, name := range sortedKeys(m.Calls) {
			g.addCall(m.Calls[name])
		}
	}
	for rank, resource := range cfg.Resources() {
		g.addResource(resource).rank = rank
	}
	for _, block := range cfg.Root.Imports {
		to, _ := addr.ParseBlock(addr.Module{}, block.To)
		if target := g.block(to); target != nil {
			g.refer(target, cfg.Root, inArguments(block.Body.Attributes["id"], block.Body.Attributes["identity"], block.Body.Attributes["for_each"]))
		}
	}
	return g
}

func sortedKeys[V any](named map[string]V) []string { return slices.Sorted(maps.Keys(named)) }

func (g *Graph) node(id nodeKey) *node {
	if g.nodes[id] == nil {
		g.nodes[id] = &node{nodeKey: id}
		g.order = append(g.order, g.nodes[id])
	}
	return g.nodes[id]
}

func (g *Graph) start(call *config.Call) *node { return g.node(nodeKey{kind: startNode, call: call}) }
func (g *Graph) end(call *config.Call) *node   { return g.node(nodeKey{kind: endNode, call: call}) }

func link(user *node, e edge) {
	user.edges = append(user.edges, e)
	if needed := e.to; len(user.needs) == 0 || user.needs[len(user.needs)-1] != needed {
		user.needs, needed.users = append(user.needs, needed), append(needed.users, user)
	}
}

// inside makes a node that lies between the two ends of its module.
func (g *Graph) inside(m *config.Module, id nodeKey) *node {
	n := g.node(id)
	if m.Call != nil {
		link(n, edge{to: g.start(m.Call), kind: Inside})
		link(g.end(m.Call), edge{to: n, kind: Contains})
	}
	return n
}

func (g *Graph) refer(user *node, in *config.Module, groups ...[]hcl.Traversal) {
	for _, references := range groups {
		for _, reference := range references {
			if needed := g.resolve(in, reference); needed != nil {
				link(user, g.edgeTo(user, needed, reference, Refers))
			}
		}
	}
}

// edgeTo tells the ways of naming a module apart. An output of one that is not at hand waits for the
// start of the module for certain, and perhaps for any of its inputs.
func (g *Graph) edgeTo(user, needed *node, traversal hcl.Traversal, kind StepKind) edge {
	if needed.kind != endNode {
		return edge{needed, kind, traversal}
	}
	if reference, _ := addr.ParseReference(traversal); needed.call.Child == nil && reference.Attribute() != "" {
		user.edges = append(user.edges, edge{g.start(needed.call), kind, traversal})
		kind = maybeRefers
	} else if kind == Refers {
		kind = UsesModule
	}
	return edge{needed, kind, traversal}
}

func (g *Graph) declare(user *node, in *config.Module, entries []config.Entry) {
	for _, entry := range entries {
		if needed := g.resolve(in, entry.Traversal); needed != nil && needed != user {
			user.declared, needed.waiters = append(user.declared, needed), append(needed.waiters, user)
			e := g.edgeTo(user, needed, entry.Traversal, Declares)
			user.edges = append(user.edges, e)
		}
	}
}

func (g *Graph) addValues(m *config.Module) {
	for _, name := range sortedKeys(m.Locals) {
		g.refer(g.inside(m, nodeKey{kind: localNode, module: m, name: name}), m, inArguments(m.Locals[name]))
	}
	for _, name := range sortedKeys(m.Variables) {
		n := g.inside(m, nodeKey{kind: variableNode, module: m, name: name})
		if m.Call != nil {
			g.refer(n, m.Call.Module, inArguments(m.Call.Body.Attributes[name]))
		}
		// A validation gives the variable no value, so it counts only toward cycles.
		for _, reference := range inExpressions(m.Variables[name].Conditions) {
			if needed := g.resolve(m, reference); needed != nil {
				e := g.edgeTo(n, needed, reference, Validates)
				n.edges = append(n.edges, e)
			}
		}
	}
	for _, name := range sortedKeys(m.Outputs) {
		output, n := m.Outputs[name], g.inside(m, nodeKey{kind: outputNode, module: m, name: name})
		g.refer(n, m, inArguments(output.Value), inExpressions(output.Conditions))
		g.declare(n, m, output.DependsOn)
	}
}

func (g *Graph) addCall(call *config.Call) {
	m := call.Module
	start, end := g.inside(m, g.start(call).nodeKey), g.inside(m, g.end(call).nodeKey)
	link(end, edge{to: start, kind: Inside})
	g.refer(start, m, inArguments(call.Count, call.ForEach, call.Enabled))
	g.declare(start, m, call.DependsOn)
	if call.Child == nil {
		g.refer(end, m, inBody(call.Body, nil)) // any output may come from any input
	}
}

func (g *Graph) addResource(resource *config.Resource) *node {
	m := resource.Module
	n := g.inside(m, nodeKey{resource: resource})
	g.refer(n, m, references(resource))
	for _, entry := range resource.ReplaceTriggeredBy {
		g.refer(n, m, []hcl.Traversal{entry.Traversal})
	}
	g.refer(n, m, inBody(&hclsyntax.Body{Blocks: resource.Provisioners}, nil))
	g.declare(n, m, resource.DependsOn)
	if resource.Provider != nil {
		link(n, edge{to: g.node(nodeKey{kind: providerNode, provider: resource.Provider}), kind: Configured})
	}
	return n
}
