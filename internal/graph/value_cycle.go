package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
)

// Check reports a cycle among locals, variables and outputs, which no evaluation could finish.
func (g *Graph) Check() error {
	search := cycleSearch{state: map[*node]progress{}}
	for _, m := range g.config.Modules() {
		for _, name := range sortedKeys(m.Locals) {
			if cycle := search.from(g.nodes[nodeKey{kind: localNode, module: m, name: name}]); cycle != nil {
				return cycleError(cycle)
			}
		}
		for _, name := range sortedKeys(m.Outputs) {
			if cycle := search.from(g.nodes[nodeKey{kind: outputNode, module: m, name: name}]); cycle != nil {
				return cycleError(cycle)
			}
		}
	}
	return nil
}

type progress uint8

const (
	unseen progress = iota
	onPath
	cleared
)

type cycleSearch struct {
	state map[*node]progress
	path  []*node
}

func (s *cycleSearch) from(n *node) []*node {
	switch {
	case valuePrefixes[n.kind] == "" || s.state[n] == cleared:
		return nil
	case s.state[n] == onPath:
		return append(s.path[slices.Index(s.path, n):], n)
	}
	s.state[n], s.path = onPath, append(s.path, n)
	for _, needed := range n.needs {
		if cycle := s.from(needed); cycle != nil {
			return cycle
		}
	}
	s.state[n], s.path = cleared, s.path[:len(s.path)-1]
	return nil
}

func cycleError(cycle []*node) error {
	const shown = 10
	var names []string
	for _, n := range cycle[:min(len(cycle), shown)] {
		names = append(names, n.String())
	}
	if len(cycle) > shown {
		names = append(names, "...")
	}
	m, name := cycle[0].module, cycle[0].name
	argument := m.Locals[name]
	switch cycle[0].kind {
	case outputNode:
		argument = m.Outputs[name].Value
	case variableNode:
		argument = m.Call.Body.Attributes[name]
	}
	at := argument.NameRange
	return fmt.Errorf("%s:%d: these values form a cycle: %s", at.Filename, at.Start.Line, strings.Join(names, " -> "))
}

// Check is Graph.Check for a caller that has no other use for the graph.
func Check(cfg *config.Config) error { return New(cfg).Check() }
