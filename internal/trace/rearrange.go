package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/value"
)

// rearranger evaluates the functions that build a collection out of their arguments' members.
func (e *env) rearranger(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	first := args[0]
	sequences := !slices.ContainsFunc(args, func(n *Node) bool { return !n.IsSequence() })
	switch {
	case name == "merge" || name == "concat":
		return e.combine(expr, name, args)
	case name == "keys" && first.IsMapping(), name == "values" && first.IsMapping():
		return e.listed(expr, first, name == "keys")
	case name == "tomap" && first.IsMapping(), name == "tolist" && first.IsSequence():
		return e.convertMembers(first, nil)
	case name == "slice" && first.IsSequence() && len(args) == 3:
		return e.slice(expr, args)
	case !sequences:
		return nil
	}
	switch name {
	case "toset", "setunion":
		return e.toSet(expr, args...)
	case "zipmap":
		return e.zipmap(expr, args)
	case "setproduct":
		return e.product(expr, args)
	case "flatten":
		b := &Collection{Rekeyed: true}
		if b.flatten(first) {
			return e.collection(expr, b)
		}
		return e.opaque(expr, first)
	case "compact", "distinct", "sort", "reverse", "setsubtract", "setintersection":
		return e.sift(expr, name, args)
	}
	return nil
}

// expanded is merge(list...) or concat(list...), whose shape also follows that of the list.
func (e *env) expanded(expr hclsyntax.Expression, name string, args []*Node, list *Node) *Node {
	n := e.combine(expr, name, append(slices.Clip(args), list.Members()...))
	if n.Collection != nil {
		n.Collection.Bases = append(n.Collection.Bases, list)
		n.marked(list.own & inherited)
	}
	return n
}

func (e *env) combine(expr hclsyntax.Expression, name string, args []*Node) *Node {
	b := &Collection{Named: name == "merge", Rekeyed: name == "concat", Bases: args}
	for _, arg := range args {
		switch {
		case !arg.Known():
			return e.computed(expr, name, value.Unknown, args...)
		case b.Named && arg.IsNull():
		case b.Named != arg.IsMapping() || !arg.IsCollection():
			return e.failure(expr, args...)
		}
		if b.draw(arg); len(b.Entries) > maxMembers {
			return e.opaque(expr, args...).marked(unsure)
		}
	}
	n := e.collection(expr, b)
	if n.Collection != nil && b.Named && len(args) <= maxShadowed {
		for i := range b.Entries {
			e.shadow(&b.Entries[i], args)
		}
	}
	return n
}

// maxShadowed keeps a merge of very many maps linear.
const maxShadowed = 8

// shadow records that a later argument of merge could have given the member instead.
func (e *env) shadow(s *Entry, args []*Node) {
	later := args[slices.Index(args, s.From.Within)+1:]
	if len(later) == 0 {
		return
	}
	member := s.From
	s.node, s.lazy = nil, func() *Node {
		why := &Choice{}
		for _, arg := range later {
			why.Skipped = append(why.Skipped, arg.Member(member.Key))
		}
		return e.choose(nil, member, why)
	}
}

func (e *env) listed(expr hclsyntax.Expression, mapping *Node, labels bool) *Node {
	b := &Collection{Rekeyed: true, Bases: []*Node{mapping}}
	b.draw(mapping)
	for i, s := range b.Entries {
		if labels {
			b.Entries[i].node = mapping.Label(s.From.Key)
		}
	}
	return e.collection(expr, b)
}

func (e *env) slice(expr hclsyntax.Expression, args []*Node) *Node {
	start, startOK := value.Number(args[1].Value())
	end, endOK := value.Number(args[2].Value())
	if !startOK || !endOK || start < 0 || start > end || end > float64(args[0].Len()) {
		return nil
	}
	b := &Collection{Rekeyed: true, Bases: args[:1], Inputs: args[1:]}
	b.draw(args[0])
	b.Entries = b.Entries[int(start):int(end)]
	return e.collection(expr, b)
}

func (e *env) zipmap(expr hclsyntax.Expression, args []*Node) *Node {
	if len(args) != 2 || args[0].Len() != args[1].Len() {
		return nil
	}
	b := &Collection{Named: true, Rekeyed: true, Bases: args}
	members := args[1].Members()
	for i, label := range args[0].Members() {
		name, ok := label.Text()
		if !ok {
			return nil
		}
		b.Entries = append(b.Entries, Entry{Name: name, Label: label, From: label, node: members[i]})
	}
	return e.collection(expr, b)
}

func (e *env) product(expr hclsyntax.Expression, args []*Node) *Node {
	rows := [][]Entry{nil}
	for _, arg := range args {
		if len(rows)*arg.Len() > maxMembers {
			return e.opaque(expr, args...).marked(unsure)
		}
		var longer [][]Entry
		members := arg.Members()
		for _, row := range rows {
			for _, member := range members {
				longer = append(longer, append(slices.Clip(row), drawn(member)))
			}
		}
		rows = longer
	}
	b := &Collection{Rekeyed: true, Bases: args}
	for _, row := range rows {
		s := Entry{node: e.collection(expr, &Collection{Entries: row})}
		for _, factor := range row {
			s.Factors = append(s.Factors, factor.From)
		}
		b.Entries = append(b.Entries, s)
	}
	return e.collection(expr, b)
}

// flatten reports whether the shape is known. An attribute that is unknown is taken to be no list.
func (b *Collection) flatten(sequence *Node) bool {
	b.Bases = append(b.Bases, sequence)
	for _, member := range sequence.Members() {
		switch {
		case len(b.Entries) > maxMembers:
			return false
		case member.IsSequence():
			if !b.flatten(member) {
				return false
			}
		default:
			b.Entries = append(b.Entries, drawn(member))
		}
	}
	return true
}

// sift evaluates the functions that drop or reorder members by their values.
func (e *env) sift(expr hclsyntax.Expression, name string, args []*Node) *Node {
	b := &Collection{Typed: true, Rekeyed: true, Bases: args[:1], Inputs: args[1:]}
	b.draw(args[0])
	switch name {
	case "reverse":
		slices.Reverse(b.Entries)
	case "sort":
		b.sortByValue()
	case "distinct":
		b.dropRepeats()
	case "compact":
		b.keep(func(member *Node) bool { text, _ := member.Text(); return text != "" || !member.Known() })
	default:
		for _, other := range args[1:] {
			held := map[string]bool{}
			for _, member := range other.Members() {
				held[value.Render(member.Value())] = true
			}
			b.keep(func(member *Node) bool { return held[value.Render(member.Value())] == (name == "setintersection") })
		}
		return e.toSet(expr, e.collection(expr, b))
	}
	return e.collection(expr, b)
}

// keep drops the members that fail a test. Each dropped member is its own guard.
func (b *Collection) keep(wanted func(*Node) bool) {
	b.Entries = slices.DeleteFunc(b.Entries, func(s Entry) bool {
		if wanted(s.node) {
			return false
		}
		s.Guard = s.node
		b.Dropped = append(b.Dropped, s)
		return true
	})
}
