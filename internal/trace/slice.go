package trace

import "github.com/tfblame/tfblame/internal/addr"

// A walker visits a backward slice, each Node once. A member's slice holds what chose its
// collection and let it in, but not its siblings.
type walker struct {
	seen map[visit]struct{}
	// only, if set, prunes whatever lacks these marks.
	only marks
	// enter is called with each Node that is not a pass. control is set where the Node merely chose
	// the value, and whole where all of the Node matters and not just one member.
	enter func(n *Node, control, whole bool)
}

type visit struct {
	node  *Node
	shape bool
}

func newWalker(enter func(n *Node, control, whole bool)) *walker {
	return &walker{seen: map[visit]struct{}{}, enter: enter}
}

func (w *walker) first(v visit) bool {
	if _, again := w.seen[v]; again {
		return false
	}
	w.seen[v] = struct{}{}
	return true
}

func (w *walker) value(n *Node, control bool) {
	if n == nil || w.only != 0 && n.marks()&w.only == 0 || !w.first(visit{node: n}) {
		return
	}
	switch n.Op {
	case OpPass:
		w.value(n.Inner, control)
		w.passage(n)
	case OpCollection:
		for i := range n.Collection.Entries {
			w.value(n.Collection.Member(i), control)
		}
		w.shape(n, control)
	case OpMissing:
		w.enter(n, control, true)
		w.shape(n.Within, true)
	default:
		w.enter(n, control, true)
		for _, input := range n.Inputs {
			if n.Function == "length" || n.Function == "can" {
				w.shape(input, control)
			} else {
				w.value(input, control)
			}
		}
	}
}

// passage visits what made a pass hand on this value.
func (w *walker) passage(n *Node) {
	if c := n.Choice; c != nil {
		w.value(c.Condition, true)
		w.value(c.Selector, true)
		for _, skipped := range c.Skipped {
			w.shape(skipped, true)
		}
		if c.Wraps {
			w.shape(n.Within, true)
		}
	}
	if n.Within != nil {
		w.route(n.Within, n.Key)
	}
}

// route visits what put a member into a collection.
func (w *walker) route(n *Node, key addr.Key) {
	for ; n.Op == OpPass; n = n.Inner {
		w.passage(n)
	}
	if n.Op != OpCollection {
		return
	}
	w.enter(n, true, false)
	if i, ok := n.Collection.Find(key); ok {
		s := &n.Collection.Entries[i]
		w.value(s.Guard, true)
		w.value(s.Label, true)
		if s.From != nil && s.From.Within != nil && w.first(visit{node: s.From, shape: true}) {
			w.route(s.From.Within, s.From.Key)
		}
	}
}

// shape visits what decides which members a collection has.
func (w *walker) shape(n *Node, control bool) {
	if n == nil {
		return
	}
	for ; n.Op == OpPass; n = n.Inner {
		w.passage(n)
	}
	if n.Op != OpCollection {
		w.value(n, control)
		return
	}
	if w.only != 0 && n.own&w.only == 0 || !w.first(visit{node: n, shape: true}) {
		return
	}
	w.enter(n, control, true)
	for _, base := range n.Collection.Bases {
		w.shape(base, control)
	}
	for _, input := range n.Collection.Inputs {
		w.value(input, control)
	}
	for _, entries := range [][]Entry{n.Collection.Entries, n.Collection.Dropped} {
		for i := range entries {
			w.value(entries[i].Guard, true)
			w.value(entries[i].Label, control)
			if n.isSet {
				w.value(entries[i].node, control)
			}
		}
	}
}

// Sources returns the attributes, inputs and calls from outside the configuration that the value derives from.
func (n *Node) Sources() []*Source {
	var sources []*Source
	newWalker(func(at *Node, _, _ bool) {
		if at.Op == OpSource {
			sources = append(sources, at.Source)
		}
	}).value(n, false)
	return sources
}

// Literals returns the literals that the value is made of, without those that merely chose it.
func (n *Node) Literals() []*Node {
	var literals []*Node
	newWalker(func(at *Node, control, _ bool) {
		if at.Op == OpLiteral && !control {
			literals = append(literals, at)
		}
	}).value(n, false)
	return literals
}

// Places returns the places at which another value could change this one, or with shapeOnly its keys.
func (n *Node) Places(shapeOnly bool) []Place {
	var places []Place
	w := newWalker(func(at *Node, _, _ bool) {
		if place := at.Place(); place != (Place{}) {
			places = append(places, place)
		}
	})
	if shapeOnly {
		w.shape(n, false)
	} else {
		w.value(n, false)
	}
	return places
}

func (n *Node) Place() Place {
	switch {
	case n.Op == OpLiteral, n.Op == OpCollection && n.Collection.Written:
		return Place{expr: n.Expr}
	case n.Source != nil && n.Source.variable != nil:
		return Place{variable: n.Source.variable}
	case n.Source != nil && n.Source.record != nil && n.Source.record.assumed:
		return Place{answer: n.Source.record}
	}
	return Place{}
}

// Walk visits, once each, the literals, sources, calls and collections that the value derives from.
// deciding is set for those that merely chose the value, such as a condition.
func (n *Node) Walk(visit func(at *Node, deciding bool)) {
	newWalker(func(at *Node, control, _ bool) { visit(at, control) }).value(n, false)
}
