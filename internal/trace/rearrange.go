package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// rearranger evaluates the functions that build a collection out of their arguments' members. Where
// the arguments do not suit it gives nil, and the function itself finds the error.
func (e *env) rearranger(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	first := args[0]
	sequences := !slices.ContainsFunc(args, func(n *Node) bool { return !n.IsSequence() })
	switch {
	case name == "merge" || name == "concat":
		return e.combine(expr, name, args)
	case name == "keys" && first.IsMapping(), name == "values" && first.IsMapping():
		return e.listed(expr, first, name == "keys")
	case name == "tomap" && first.IsMapping():
		return e.toContainer(first, cty.Map)
	case name == "slice" && first.IsSequence() && len(args) == 3:
		return e.slice(expr, args)
	case !sequences:
		return nil
	}
	switch name {
	case "tolist":
		return e.toContainer(first, cty.List)
	case "toset", "setunion", "setsubtract", "setintersection":
		return e.setOperation(expr, name, args)
	case "zipmap":
		return e.zipmap(expr, args)
	case "setproduct":
		if len(args) > 1 {
			return e.product(expr, args)
		}
	case "flatten":
		b := &Collection{Rekeyed: true}
		if b.flatten(first) {
			return e.collection(expr, b)
		}
		return e.tooLarge(expr, limitMembers, first)
	case "compact", "distinct", "sort", "reverse":
		return e.sift(expr, name, first)
	}
	return nil
}

// uniformMembers draws the members of a collection, converted to one type.
func (e *env) uniformMembers(n *Node) (entries []Entry, element cty.Type, ok bool) {
	b := &Collection{}
	b.draw(n)
	if element = n.elementType(); !element.HasDynamicTypes() {
		return b.Entries, element, true
	}
	element, ok = e.unifyMembers(b.Entries, element)
	return b.Entries, element, ok
}

func (e *env) toContainer(n *Node, containerOf func(cty.Type) cty.Type) *Node {
	entries, element, ok := e.uniformMembers(n)
	if !ok {
		return nil
	}
	return e.collection(nil, &Collection{Named: n.IsMapping(), container: containerOf(element), Bases: []*Node{n}, Entries: entries})
}

// mayHoldStrings reports whether the type of a list's elements converts to a string, which counts even if it has none.
func mayHoldStrings(list *Node) bool {
	element := list.elementType()
	return element.IsPrimitiveType() || element == cty.DynamicPseudoType
}

// listLike is the list type of a list's, a set's or a map's elements. What is made of a tuple or an object is a tuple.
func listLike(n *Node) cty.Type {
	if n.container() == cty.NilType {
		return cty.NilType
	}
	return cty.List(n.elementType())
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
	if !b.Named && len(args) == 0 {
		return e.failure(expr)
	}
	for i, arg := range args {
		switch {
		case !arg.Known():
			return e.computed(expr, name, value.Unknown, args...)
		case b.Named && arg.IsNull() && (!isOtherNull(arg) || slices.ContainsFunc(args[:i], isBareNull)):
		case b.Named != arg.IsMapping() || !arg.IsCollection() || arg.Core.isSet:
			return e.failure(expr, args...)
		}
		if b.draw(arg); len(b.Entries) > maxMembers {
			return e.tooLarge(expr, limitMembers, args...)
		}
	}
	b.container = e.combinedType(b, args)
	n := e.collection(expr, b)
	if n.Collection != nil && b.Named && len(args) <= maxShadowed {
		for i := range b.Entries {
			e.shadow(&b.Entries[i], args)
		}
	}
	return n
}

// isBareNull reports whether the value is a null of no type. merge checks no argument after one.
func isBareNull(n *Node) bool { return n.IsNull() && n.Value().Type() == cty.DynamicPseudoType }

// isOtherNull reports whether a null has a type that is neither a map nor an object.
func isOtherNull(n *Node) bool {
	kind := n.Value().Type()
	return kind != cty.DynamicPseudoType && !kind.IsMapType() && !kind.IsObjectType()
}

// combinedType is a map for a merge of maps of one type, and a list for lists that convert to one type.
func (e *env) combinedType(b *Collection, args []*Node) cty.Type {
	types := make([]cty.Type, len(args))
	for i, arg := range args {
		if types[i] = arg.container(); types[i] == cty.NilType {
			return cty.NilType
		}
	}
	if types = distinctTypes(types); len(types) == 1 {
		return types[0]
	}
	if common := commonType(types...); !b.Named && common.IsListType() {
		e.retypeMembers(b.Entries, common.ElementType())
		return common
	}
	return cty.NilType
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
	b := &Collection{container: listLike(mapping), Rekeyed: true, Bases: []*Node{mapping}}
	if labels && b.container != cty.NilType {
		b.container = cty.List(cty.String)
	}
	b.draw(mapping)
	for i, s := range b.Entries {
		if labels {
			b.Entries[i].node = mapping.Label(s.From.Key)
		}
	}
	return e.collection(expr, b)
}

func (e *env) slice(expr hclsyntax.Expression, args []*Node) *Node {
	start, startOK := wholeNumber(args[1].Value())
	end, endOK := wholeNumber(args[2].Value())
	if !startOK || !endOK || start < 0 || start > end || end > args[0].Len() || args[0].Core.isSet {
		return nil
	}
	b := &Collection{container: args[0].container(), Rekeyed: true, Bases: args[:1], Inputs: args[1:]}
	for i := start; i < end; i++ {
		b.Entries = append(b.Entries, drawn(args[0].Member(addr.IndexKey(i))))
	}
	return e.collection(expr, b)
}

func (e *env) zipmap(expr hclsyntax.Expression, args []*Node) *Node {
	if len(args) != 2 || args[0].Len() != args[1].Len() || args[1].Core.isSet || !mayHoldStrings(args[0]) {
		return nil
	}
	b := &Collection{Named: true, Rekeyed: true, Bases: args}
	if args[1].container() != cty.NilType {
		b.container = cty.Map(args[1].elementType())
	}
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

// flatten reports whether the result is within the limit. An attribute that is unknown is taken to be no list.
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

// sift evaluates the functions that drop or reorder the members of a list.
func (e *env) sift(expr hclsyntax.Expression, name string, list *Node) *Node {
	b := &Collection{container: listLike(list), ByValue: true, Rekeyed: true, Bases: []*Node{list}}
	if name == "distinct" {
		entries, element, ok := e.uniformMembers(list)
		if !ok {
			return nil
		}
		b.Entries, b.container = entries, cty.List(element)
		b.dropRepeats()
		return e.collection(expr, b)
	}
	if b.draw(list); name == "reverse" {
		slices.Reverse(b.Entries)
		return e.collection(expr, b)
	}
	b.container = cty.List(cty.String)
	if !mayHoldStrings(list) || !e.retypeMembers(b.Entries, cty.String) {
		return nil
	}
	if name == "compact" {
		b.keep(func(member *Node) bool { return !member.isBlank() })
		return e.collection(expr, b)
	}
	if slices.ContainsFunc(b.Entries, func(entry Entry) bool { return entry.node.IsNull() }) {
		return nil
	}
	b.sortPrimitives()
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
