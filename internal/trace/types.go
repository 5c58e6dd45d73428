package trace

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/value"
)

// This file holds HCL's implicit conversions. They change a value's type and keep its derivation.

// container is the type of a list, a set or a map, and cty.NilType for any other value. Unlike
// Value, it mostly leaves the members unevaluated.
func (n *Node) container() cty.Type {
	if b := n.Core.Collection; b != nil && !n.retyped && (b.container == cty.NilType || !b.container.HasDynamicTypes()) {
		return b.container
	}
	if kind := n.Value().Type(); kind.IsCollectionType() {
		return kind
	}
	return cty.NilType
}

// typeOf is the value's type. An unknown has one only where the syntax tells it.
func (n *Node) typeOf() cty.Type {
	if core := n.Core; !n.Known() && core.Op == OpCall {
		if core.Function == TemplateCall {
			return cty.String
		}
		if operation, ok := operators[core.Function]; ok {
			return operation.Type
		}
	}
	if n.writtenFunction() != "" && n.Failed() {
		return cty.DynamicPseudoType
	}
	return n.Value().Type()
}

// exactlyTyped reports whether all the values have the very types that Terraform gives them. Only then
// does a clash of types prove an error.
func exactlyTyped(nodes ...*Node) bool {
	return !slices.ContainsFunc(nodes, func(n *Node) bool { return n.marks()&(untyped|failed) != 0 || !n.Value().IsWhollyKnown() })
}

// commonType is the type to which all of the types convert, or cty.NilType.
func commonType(types ...cty.Type) cty.Type {
	// The library's unification is quadratic in the number of types, and of the members of each.
	switch types = distinctTypes(types); len(types) {
	case 0:
		return cty.DynamicPseudoType
	case 1:
		return types[0]
	case 2:
		types = []cty.Type{condensed(types[0], types[1]), condensed(types[1], types[0])}
	}
	common, _ := convert.UnifyUnsafe(types)
	return common
}

func distinctTypes(types []cty.Type) []cty.Type {
	var distinct []cty.Type
	for _, kind := range types {
		// Past a few, looking for repeats would itself be quadratic.
		if !slices.ContainsFunc(distinct[:min(len(distinct), 16)], kind.Equals) {
			distinct = append(distinct, kind)
		}
	}
	return distinct
}

// condensed is the list or map type that stands for a tuple or an object whose members are all of one
// type, where the other type has another shape, so that the two can only unify as lists or maps.
func condensed(kind, other cty.Type) cty.Type {
	var members []cty.Type
	collectionOf := cty.List
	switch {
	case kind.IsTupleType() && (other.IsListType() || other.Equals(cty.EmptyTuple)):
		members = kind.TupleElementTypes()
	case kind.IsObjectType() && (other.IsMapType() || other.Equals(cty.EmptyObject)):
		collectionOf = cty.Map
		for _, member := range kind.AttributeTypes() {
			members = append(members, member)
		}
	}
	if members = distinctTypes(members); len(members) == 1 && !members[0].HasDynamicTypes() {
		return collectionOf(members[0])
	}
	return kind
}

// retype converts a value to a type. Where it cannot, it returns the value as it is, and false.
func (e *env) retype(n *Node, to cty.Type) (*Node, bool) {
	if to == cty.DynamicPseudoType || !n.Known() {
		return n, true
	}
	v := n.Value()
	if v.Type().Equals(to) {
		return n, true
	}
	if !v.IsWhollyKnown() {
		return e.handedOn(n).marked(untyped), true
	}
	converted, ok := convertValue(v, to)
	switch {
	case !ok || !converted.IsWhollyKnown():
		return e.handedOn(n).marked(untyped), false
	case !sameShape(v, converted):
		return e.rebuild(n, converted.Type()), true
	}
	n = e.handedOn(n)
	n.value, n.retyped = converted, n.IsCollection()
	return n, true
}

// handedOn is a Node of n's value that is free to be changed. A reference is copied and not wrapped, so that
// the derivation has the same form in a world that converts the value as in one that does not know it.
func (e *env) handedOn(n *Node) *Node {
	if n.Op != OpPass {
		return e.pass(nil, n)
	}
	copied := *n
	return &copied
}

func convertValue(v cty.Value, to cty.Type) (cty.Value, bool) {
	// The library would unify the converted members once more, in quadratic time.
	if (to.IsListType() && value.IsSequence(v) || to.IsMapType() && value.IsMapping(v)) && !to.HasDynamicTypes() && v.LengthInt() > 0 {
		b := &Collection{Named: to.IsMapType(), container: to}
		for key, member := range value.Members(v) {
			converted, ok := convertValue(member, to.ElementType())
			if !ok {
				return v, false
			}
			name, _ := key.Name()
			b.Entries = append(b.Entries, Entry{Name: name, node: Fixed(converted)})
		}
		return b.value(), true
	}
	converted, err := convert.Convert(v, to)
	return converted, err == nil
}

// sameShape reports whether each part of a converted value lies under the key that it had before.
func sameShape(v, converted cty.Value) bool {
	from, to := v.Type(), converted.Type()
	switch {
	case !value.IsCollection(v) || from.Equals(to):
		return true
	case from.IsSetType() || to.IsSetType() || v.LengthInt() != converted.LengthInt():
		return false
	}
	for key, member := range value.Members(v) {
		if other, found := value.Member(converted, key); !found || !sameShape(member, other) {
			return false
		}
	}
	return true
}

// rebuild converts member by member, where a conversion reorders or drops some.
func (e *env) rebuild(n *Node, to cty.Type) *Node {
	b := &Collection{Named: n.IsMapping(), Bases: []*Node{n}}
	if to.IsCollectionType() {
		b.container = to
	}
	for i, member := range n.Members() {
		entry := drawn(member)
		switch {
		case to.IsCollectionType():
			entry.node, _ = e.retype(member, to.ElementType())
		case to.IsTupleType():
			entry.node, _ = e.retype(member, to.TupleElementType(i))
		case to.HasAttribute(entry.Name):
			entry.node, _ = e.retype(member, to.AttributeType(entry.Name))
		default:
			continue
		}
		b.Entries = append(b.Entries, entry)
	}
	return e.collection(nil, b)
}

// unifyMembers converts the entries to one type, as a list, a set or a map needs, and returns it. That
// is the fallback where there are none. It reports false where Terraform may well refuse the mixture.
func (e *env) unifyMembers(entries []Entry, fallback cty.Type) (element cty.Type, ok bool) {
	members, types := make([]*Node, len(entries)), make([]cty.Type, 0, len(entries))
	for i := range entries {
		if members[i] = entries[i].Value(); members[i].Value().IsWhollyKnown() {
			types = append(types, members[i].Value().Type())
		}
	}
	if len(types) == 0 {
		return fallback, true
	}
	if element = commonType(types...); element == cty.NilType {
		return cty.DynamicPseudoType, !exactlyTyped(members...)
	}
	return element, e.retypeMembers(entries, element) || !exactlyTyped(members...)
}

// retypeMembers reports whether all the known entries come out with one type.
func (e *env) retypeMembers(entries []Entry, element cty.Type) bool {
	all := true
	for i := range entries {
		converted, ok := e.retype(entries[i].Value(), element)
		entries[i].node = converted
		all = all && ok && (!converted.Value().IsWhollyKnown() || converted.Value().Type().Equals(element))
	}
	return all
}

// elementType is the type of a list's, a set's or a map's elements, and otherwise any type.
func (n *Node) elementType() cty.Type {
	if kind := n.container(); kind != cty.NilType {
		return kind.ElementType()
	}
	return cty.DynamicPseudoType
}

// asCondition converts a value that decides something. One that is neither true nor false is an error.
func (e *env) asCondition(n *Node) *Node {
	if !n.Known() {
		return n
	}
	converted, ok := e.retype(n, cty.Bool)
	if !ok || n.IsNull() || n.IsCollection() {
		return e.raise(e.failure(nil, n))
	}
	return converted
}
