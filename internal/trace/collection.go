package trace

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// A Collection is the members of a list, a map or the like. It also records why each is there, and so explains its shape.
type Collection struct {
	Named   bool // a map or an object, whose Entries are sorted by name
	Written bool // the members are written out at the Node's expression, or under header
	Block   bool // a block's body, or a list of blocks
	Counted bool // Inputs[0] is the number of members
	ByValue bool // the members' values decide which of them there are, or their order
	uniform bool // the keys are unknown, and one member stands for all
	// container is the type of a list, a set or a map, and cty.NilType for a tuple or an object.
	container cty.Type
	header    hcl.Range
	Entries   []Entry
	// weight counts its members and theirs. Shared parts count each time, as they do for whatever reads the value.
	weight int

	Bases   []*Node // collections that the members were drawn from
	Rekeyed bool    // a member's key says nothing of its key in the base
	Dropped []Entry // members of a base that a condition left out
	Inputs  []*Node // other values that decide the shape
	// Grouped is set on the result of a for expression that groups, and on each group. It has an entry for every element.
	Grouped []Entry
	// Wrapped is the single value of which a splat made a list. Had it been null, the list would be empty.
	Wrapped *Node
	// instances is set where the members are the instances of a resource.
	instances *Source
}

// An Entry is a member of a Collection, with what put it there.
type Entry struct {
	Name  string
	node  *Node
	lazy  func() *Node
	From  *Node // the member of a base that gave rise to it
	Label *Node // computes the name
	Guard *Node // the condition that let it in, or kept it out
	// Factors stand in for From where several members gave rise to it.
	Factors []*Node
}

func (e *env) collection(expr hclsyntax.Expression, b *Collection) *Node {
	if b.Named {
		b.sortByName()
	}
	if b.weigh(); b.weight > maxWeight {
		return e.tooLarge(expr, limitMembers)
	}
	n := rooted(&Node{Op: OpCollection, Expr: expr, in: e.module, Collection: b, isSet: b.container.IsSetType()})
	if n.isSet {
		b.arrangeAsSet()
	}
	for _, base := range b.Bases {
		n.own |= base.own & (inherited | untyped)
		if base.Core.Op == OpSource {
			n.own |= base.marks() & (varies | unsure)
		}
	}
	for _, input := range b.Inputs {
		n.own |= input.marks() & inherited
	}
	for _, entries := range [][]Entry{b.Entries, b.Dropped} {
		for _, s := range entries {
			if s.Guard != nil {
				n.own |= s.Guard.marks() & inherited
			}
			if s.Label != nil {
				n.own |= s.Label.marks() & inherited
			}
		}
	}
	return n
}

func (b *Collection) weigh() {
	b.weight = len(b.Entries)
	for _, s := range b.Entries {
		if member := cmp.Or(s.node, s.From); member != nil && member.Core.Collection != nil {
			b.weight += member.Core.Collection.weight
		}
	}
}

// sortByName keeps the last of several entries with one name.
func (b *Collection) sortByName() {
	slices.Reverse(b.Entries)
	slices.SortStableFunc(b.Entries, func(x, y Entry) int { return cmp.Compare(x.Name, y.Name) })
	b.Entries = slices.CompactFunc(b.Entries, func(x, y Entry) bool { return x.Name == y.Name })
}

// Key returns the i-th key.
func (b *Collection) Key(i int) addr.Key {
	if b.Named {
		return addr.NameKey(b.Entries[i].Name)
	}
	return addr.IndexKey(i)
}

// Find returns the position of a key.
func (b *Collection) Find(key addr.Key) (int, bool) {
	if b.uniform {
		return 0, true
	}
	if name, ok := key.Name(); ok && b.Named {
		return slices.BinarySearchFunc(b.Entries, name, func(s Entry, name string) int { return cmp.Compare(s.Name, name) })
	}
	index, ok := key.Index()
	return index, ok && !b.Named && index >= 0 && index < len(b.Entries)
}

// value has the collection's type, unless members that are unknown or untyped stand in the way.
func (b *Collection) value() cty.Value {
	if b.Named {
		members := make(map[string]cty.Value, len(b.Entries))
		for i := range b.Entries {
			members[b.Entries[i].Name] = b.Member(i).Value()
		}
		switch {
		case b.container == cty.NilType || !cty.CanMapVal(members):
			return cty.ObjectVal(members)
		case len(members) == 0:
			return cty.MapValEmpty(b.container.ElementType())
		}
		return cty.MapVal(members)
	}
	elements := make([]cty.Value, len(b.Entries))
	for i := range b.Entries {
		elements[i] = b.Member(i).Value()
	}
	switch isSet := b.container.IsSetType(); {
	case b.container == cty.NilType || !cty.CanListVal(elements), isSet && !cty.TupleVal(elements).IsWhollyKnown():
		return cty.TupleVal(elements)
	case len(elements) == 0 && isSet:
		return cty.SetValEmpty(b.container.ElementType())
	case len(elements) == 0:
		return cty.ListValEmpty(b.container.ElementType())
	case isSet:
		return cty.SetVal(elements)
	}
	return cty.ListVal(elements)
}

// IsMapping reports whether the value is a known map or object.
func (n *Node) IsMapping() bool {
	if b := n.Core.Collection; b != nil {
		return b.Named
	}
	return value.IsMapping(n.Core.value)
}

// IsSequence reports whether the value is a known list, set or tuple.
func (n *Node) IsSequence() bool {
	if b := n.Core.Collection; b != nil {
		return !b.Named
	}
	return value.IsSequence(n.Core.value)
}

// IsCollection reports whether the value has members.
func (n *Node) IsCollection() bool {
	return n.Core.Collection != nil || value.IsCollection(n.Core.value)
}

// Len is the number of members, and 0 for a value that is no collection.
func (n *Node) Len() int {
	switch {
	case n.Core.Collection != nil:
		return len(n.Core.Collection.Entries)
	case n.IsCollection():
		return n.Core.value.LengthInt()
	}
	return 0
}

// Keys returns the keys of a collection in order, and nil for any other value.
func (n *Node) Keys() []addr.Key {
	var keys []addr.Key
	if b := n.Core.Collection; b != nil {
		keys = make([]addr.Key, len(b.Entries))
		for i := range keys {
			keys[i] = b.Key(i)
		}
		return keys
	}
	for key := range value.Members(n.Core.value) {
		keys = append(keys, key)
	}
	return keys
}

// Members returns the members in the order of Keys.
func (n *Node) Members() []*Node {
	keys := n.Keys()
	members := make([]*Node, len(keys))
	for i, key := range keys {
		members[i] = n.Member(key)
	}
	return members
}

// Member returns the member at key. One that is not there is null, and Missing.
func (n *Node) Member(key addr.Key) *Node {
	inner := n.Core.coreMember(key)
	if inner == nil {
		inner = rooted(&Node{Op: OpMissing, value: value.Null, Within: n, Key: key, in: n.Core.in})
	}
	member := &Node{Op: OpPass, Inner: inner, Core: inner.Core, Within: n, Key: key, own: inner.own | n.own&inherited, retyped: inner.retyped}
	if n.retyped && !n.Core.isSet {
		member.value, _ = value.Member(n.Value(), key)
		member.retyped = member.IsCollection()
	}
	return member
}

// At returns the part at path, as Member does.
func (n *Node) At(path ...addr.Key) *Node {
	for _, key := range path {
		n = n.Member(key)
	}
	return n
}

// Nested is At through blocks of which there is one, whose index the path leaves out.
func (n *Node) Nested(path addr.Path) *Node {
	for _, key := range path {
		if n.IsSequence() && n.Len() == 1 {
			n = n.Member(addr.IndexKey(0))
		}
		n = n.Member(key)
	}
	return n
}

// Attr returns the named member, as Member does.
func (n *Node) Attr(name string) *Node { return n.Member(addr.NameKey(name)) }

// Missing reports whether this is the result of asking a collection for a member that it lacks.
func (n *Node) Missing() bool {
	return n.Op == OpPass && n.Within != nil && n.Inner.Op == OpMissing && n.Inner.Within == n.Within
}

func (n *Node) coreMember(key addr.Key) *Node {
	switch n.Op {
	case OpCollection:
		if i, ok := n.Collection.Find(key); ok {
			return n.Collection.Member(i)
		}
		return nil
	case OpSource:
		return n.sourceMember(key)
	}
	member, ok := n.valueMember(key)
	switch {
	case !ok:
		return nil
	case n.Op == OpFixed:
		return Fixed(member).marked(n.own & untyped)
	}
	return rooted(&Node{Op: OpPart, in: n.in, value: member, Key: key, Inputs: []*Node{n}, own: n.marks(), isSet: member.Type().IsSetType()})
}

// valueMember is value.Member. It lists a computed set once, since each listing sorts it anew.
func (n *Node) valueMember(key addr.Key) (cty.Value, bool) {
	if !n.isSet || n.in == nil || !n.IsSequence() {
		return value.Member(n.value, key)
	}
	listed := n.Tracer().listedSets
	if _, ok := listed[n]; !ok {
		listed[n] = cty.TupleVal(n.value.AsValueSlice())
	}
	return value.Member(listed[n], key)
}

// Label returns a member's key as a value, as a for expression sees it.
func (n *Node) Label(key addr.Key) *Node {
	if n.Core.isSet {
		return n.Member(key)
	}
	if b := n.Core.Collection; b != nil {
		if i, ok := b.Find(key); ok && b.Named {
			if s := b.Entries[i]; s.Label != nil {
				return s.Label.asString()
			} else if s.From != nil && s.From.Within != nil && !b.Rekeyed {
				return s.From.Within.Label(s.From.Key)
			}
		}
	}
	return Fixed(value.OfKey(key))
}

// asString is a number or a bool as the key of a map, which is always a string.
func (n *Node) asString() *Node {
	text, ok := n.Text()
	if !ok || n.Value().Type() == cty.String {
		return n
	}
	return &Node{Op: OpPass, in: n.in, Inner: n, Core: n.Core, own: n.own, value: cty.StringVal(text)}
}

// draw adds the members of a base as they are.
func (b *Collection) draw(base *Node) {
	members := base.Members()
	b.Entries = slices.Grow(b.Entries, len(members))
	for _, member := range members {
		b.Entries = append(b.Entries, drawn(member))
	}
}

// drawn is an entry that holds the member of a base as it is.
func drawn(member *Node) Entry {
	name, _ := member.Key.Name()
	return Entry{Name: name, node: member, From: member}
}

// Value is the entry's member. For an entry that a condition left out, it is what the member would have been.
func (s *Entry) Value() *Node {
	if s.node == nil {
		s.node, s.lazy = s.lazy(), nil
	}
	return s.node
}

// DroppedForItsValue reports whether a function such as compact left the member out.
func (s *Entry) DroppedForItsValue() bool { return s.Guard == s.node }

// Member returns the i-th member.
func (b *Collection) Member(i int) *Node { return b.Entries[i].Value() }
