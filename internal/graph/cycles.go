package graph

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
)

// Cycle is a circle of things that each wait for the next.
type Cycle struct {
	// Steps go round once. The first is the best place to break the circle.
	Steps []Step
	// Advice says how to break it there.
	Advice string
	// Certain is false where a step is inferred, since a module's source or the state is not at hand.
	Certain bool
}

// Step is one thing waiting for another.
type Step struct {
	Kind     StepKind
	From, To string // addresses, without keys
	Text     string // a sentence, which holds names and no values
	// At is the reference, or else the block that waits, and Module the module that it is written in.
	// Both are zero for a block that the configuration lacks.
	At     hcl.Range
	Module *config.Module
}

// Cycles finds what makes Terraform stop with "Cycle" before it reads any state. It gives one
// circle for each group of things that wait for each other, as Terraform gives one error.
func (g *Graph) Cycles(known *facts.Facts) []Cycle {
	var cycles []Cycle
	for _, group := range stronglyConnected(g.order, certainEdges) {
		cycles = append(cycles, g.cycleIn(group, certainEdges, known))
	}
	return cycles
}

type edgesOf func(*node) []edge

func allEdges(n *node) []edge { return n.edges }

func certainEdges(n *node) []edge {
	if !slices.ContainsFunc(n.edges, isGuess) {
		return n.edges
	}
	return slices.DeleteFunc(slices.Clone(n.edges), isGuess)
}

func isGuess(e edge) bool { return e.kind == maybeRefers }

// stronglyConnected is Tarjan's algorithm. It leaves out most groups of one, since Terraform draws no
// edge from a block to itself.
func stronglyConnected(nodes []*node, edges edgesOf) (groups [][]*node) {
	const done = -1
	var stack []*node
	depth := make(map[*node]int, len(nodes)) // the place on the stack, from 1
	var visit func(*node) int
	visit = func(n *node) int {
		stack = append(stack, n)
		own := len(stack)
		depth[n] = own
		lowest := own
		for _, e := range edges(n) {
			if other := depth[e.to]; other == 0 {
				lowest = min(lowest, visit(e.to))
			} else if other != done {
				lowest = min(lowest, other)
			}
		}
		if lowest == own {
			group := stack[own-1:]
			for _, member := range group {
				depth[member] = done
			}
			if stack = stack[:own-1]; len(group) > 1 || needsItself(n) {
				groups = append(groups, slices.Clone(group))
			}
		}
		return lowest
	}
	for _, n := range nodes {
		if depth[n] == 0 {
			visit(n)
		}
	}
	return groups
}

// needsItself holds for a local that is its own value, and for a call of a module that is not at
// hand whose count, for_each or depends_on names one of its own outputs.
func needsItself(n *node) bool {
	return (n.kind == localNode || n.kind == startNode) && slices.ContainsFunc(n.edges, func(e edge) bool { return e.to == n })
}

// hop is an edge with the node that it leaves.
type hop struct {
	from *node
	edge
}

// cycleIn gives the shortest circle through the edge of a group that is best to cut.
func (g *Graph) cycleIn(group []*node, edges edgesOf, known *facts.Facts) Cycle {
	inGroup := map[*node]bool{}
	for _, n := range group {
		inGroup[n] = true
	}
	var cut hop
	var best remedy
	for _, n := range group {
		for _, e := range edges(n) {
			if !inGroup[e.to] || e.to == n && len(group) > 1 {
				continue
			}
			if r := remedyFor(hop{n, e}, known); cut.from == nil || r.cost < best.cost {
				cut, best = hop{n, e}, r
			}
		}
	}
	way := shortestWay(cut.to, cut.from, func(n *node) (next []hop) {
		for _, e := range edges(n) {
			if inGroup[e.to] {
				next = append(next, hop{n, e})
			}
		}
		return next
	}, func(h hop) (from, to *node) { return h.from, h.to })
	if cut.to == cut.from {
		way = nil
	}
	cycle := Cycle{Advice: best.advice, Certain: true}
	for _, h := range append([]hop{cut}, way...) {
		cycle.Steps, cycle.Certain = append(cycle.Steps, h.step()), cycle.Certain && !isGuess(h.edge)
	}
	return cycle
}

// shortestWay searches breadth first. From a node to itself it gives the shortest circle, and nil
// where there is no way.
func shortestWay[N comparable, H any](start, goal N, next func(N) []H, ends func(H) (from, to N)) []H {
	reachedBy := map[N]H{}
	for queue := []N{start}; len(queue) > 0; queue = queue[1:] {
		for _, h := range next(queue[0]) {
			_, to := ends(h)
			if _, seen := reachedBy[to]; !seen {
				reachedBy[to], queue = h, append(queue, to)
			}
		}
		if _, arrived := reachedBy[goal]; arrived {
			var way []H
			for at := goal; len(way) == 0 || at != start; at, _ = ends(reachedBy[at]) {
				way = append(way, reachedBy[at])
			}
			slices.Reverse(way)
			return way
		}
	}
	return nil
}

func (h hop) step() Step {
	s := Step{Kind: h.kind, From: h.from.String(), To: h.to.String()}
	s.At, s.Module = h.place()
	switch h.kind {
	case Declares:
		s.Text = fmt.Sprintf("%s has %s in its depends_on", s.From, s.To)
	case UsesModule:
		s.Text = fmt.Sprintf("%s refers to %s as a whole", s.From, s.To)
	case Validates:
		s.Text = fmt.Sprintf("The validation of %s refers to %s", s.From, s.To)
	case Configured:
		s.Text = fmt.Sprintf("%s is configured by %s", s.From, s.To)
	case Inside:
		s.Text = fmt.Sprintf("%s waits for the count, for_each and depends_on of %s", s.From, s.To)
	case Contains:
		s.Text = fmt.Sprintf("%s is complete only after %s", s.From, s.To)
	case maybeRefers:
		s.Kind, s.Text = Refers, fmt.Sprintf("%s refers to an output of %s, whose source is not at hand", s.From, s.To)
	default:
		s.Text = fmt.Sprintf("%s refers to %s", s.From, s.To)
	}
	return s
}

// place gives where the edge is written, and in which module.
func (h hop) place() (hcl.Range, *config.Module) {
	at, in := h.from.declaration()
	switch {
	case h.kind == Contains:
		return h.to.declaration()
	case h.reference == nil:
		return at, in
	case h.from.kind == variableNode && h.kind != Validates: // the argument of the call
		in = in.Call.Module
	}
	reference, _ := addr.ParseReference(h.reference)
	return reference.Head.SourceRange(), in
}
