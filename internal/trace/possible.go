package trace

import (
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
)

// Role says what part something may play in a value. Each is further from the value than the last.
type Role uint8

// The roles.
const (
	Verbatim Role = iota // it may be the value, or a member of it
	Operand              // the value is computed from it
	Deciding             // it chooses the value, or its shape
)

// A Possibility is something that may go into a value.
type Possibility struct {
	Node *Node
	Role Role
	// Under names the member of the value that it goes into.
	Under []string
	// Settled marks what the value does not wait for, as a list's length does not for its elements.
	Settled bool

	// Expr and In say where it is written, if it is.
	Expr hclsyntax.Expression
	In   addr.Module
	// Source is set where it comes from outside, with as much of its path as is used.
	Source *Source
	// Selector is set where it is the member that a computed key picks.
	Selector *Node
}

// Steps of a path that are not names.
const (
	anyName   = "*"
	shapeOnly = "#" // ends a path: the keys matter, and not the members
)

// Bounds on what a walk keeps apart, so that it stays near linear.
const (
	maxWanted = 12
	maxUnder  = 4
)

// Possibilities yields all that may go into the part of the value at names, whichever way the
// unknowns turn out. It is the slice for a world with no plan, where a condition may have no answer
// and a loop no elements. Names pass through lists.
func (n *Node) Possibilities(names ...string) iter.Seq[Possibility] {
	return func(yield func(Possibility) bool) {
		(&search{yield: yield, seen: map[searched]bool{}}).visit(n, lead{wanted: names})
	}
}

// KeyPossibilities is Possibilities for a collection's keys.
func (n *Node) KeyPossibilities() iter.Seq[Possibility] { return n.Possibilities(shapeOnly) }

// A lead is what a search wants of a Node, and what it has passed on the way there.
type lead struct {
	wanted, under []string
	role          Role
	settled       bool
}

// as asks for the whole of a value that plays a lesser role.
func (l lead) as(role Role, wanted ...string) lead {
	l.role, l.wanted = max(l.role, role), wanted
	return l
}

// within asks for the same, one member deeper.
func (l lead) within(name string) lead {
	l.wanted = append([]string{name}, l.wanted[:min(len(l.wanted), maxWanted)]...)
	return l
}

// element is the lead into an element of a list.
func (l lead) element() lead {
	if len(l.wanted) > 0 && l.wanted[0] == anyName {
		l.wanted = l.wanted[1:]
	}
	return l
}

// member is the lead into a named member.
func (l lead) member(name string) lead {
	if len(l.wanted) > 0 {
		l.wanted = l.wanted[1:]
	} else if l.role == Verbatim && len(l.under) < maxUnder {
		l.under = append(slices.Clip(l.under), name)
	}
	return l
}

func (l lead) wantsShape() bool { return len(l.wanted) > 0 && l.wanted[0] == shapeOnly }

type search struct {
	yield   func(Possibility) bool
	seen    map[searched]bool
	stopped bool
}

type searched struct {
	node          *Node
	wanted, under string
	role          Role
	settled       bool
}

func (s *search) visit(n *Node, l lead) {
	key := searched{n, strings.Join(l.wanted, "\n"), strings.Join(l.under, "\n"), l.role, l.settled}
	if s.stopped || s.seen[key] {
		return
	}
	s.seen[key] = true
	if n.Op != OpPass && n.Op != OpCollection && n.value.IsWhollyKnown() {
		l.settled = true
	}
	s.report(n, l)
	switch n.Op {
	case OpPass:
		s.selections(n.Within, l.as(Deciding))
		s.visit(n.Inner, l)
	case OpCollection:
		s.members(n, l)
	case OpPart:
		name, named := n.Key.Name()
		if !named {
			name = anyName
		}
		s.visit(n.Inputs[0], l.within(name))
	case OpCall:
		s.operands(n, l)
	}
}

func (s *search) report(n *Node, l lead) {
	p := Possibility{Node: n, Role: l.role, Under: l.under, Settled: l.settled, Expr: n.Expr, Selector: n.selector()}
	if n.in != nil {
		p.In = n.in.addr
	}
	if n.Op == OpSource {
		source := *n.Source
		for _, name := range l.wanted {
			if name != anyName && name != shapeOnly {
				source.Path = source.Path.With(addr.NameKey(name))
			}
		}
		p.Source = &source
	}
	s.stopped = s.stopped || !s.yield(p)
}

func (n *Node) selector() *Node {
	if n.Choice != nil {
		return n.Choice.Selector
	}
	_, indexes := n.Expr.(*hclsyntax.IndexExpr)
	if n.Op == OpCall && !n.isLabel && len(n.Inputs) > 1 && (indexes || n.writtenFunction() == "element" || n.writtenFunction() == "lookup") {
		return n.Inputs[1]
	}
	return nil
}

// selections reports the computed keys on the way to the collection that a member was taken from.
func (s *search) selections(collection *Node, l lead) {
	for at := collection; at != nil && at.Op == OpPass; at = at.Inner {
		key := searched{node: at, wanted: shapeOnly + shapeOnly}
		if s.seen[key] {
			return
		}
		if s.seen[key] = true; at.selector() != nil {
			s.report(at, l)
		}
		s.selections(at.Within, l)
	}
}

func (s *search) members(n *Node, l lead) {
	b := n.Collection
	if b.uniform && (len(l.wanted) == 0 || l.wantsShape()) {
		for _, input := range b.Inputs {
			s.visit(input, l.as(Deciding, shapeOnly))
		}
	}
	if l.wantsShape() {
		if !n.isSet {
			return
		}
		l = l.as(Operand)
	}
	if b.Named && len(l.wanted) > 0 && l.wanted[0] != anyName {
		if i, ok := b.Find(addr.NameKey(l.wanted[0])); ok {
			s.visit(b.Member(i), l.member(l.wanted[0]))
		}
		return
	}
	for i := range b.Entries {
		if b.Named {
			s.visit(b.Member(i), l.member(b.Entries[i].Name))
		} else {
			s.visit(b.Member(i), l.element())
		}
	}
}
