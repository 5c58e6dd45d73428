package trace

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// A Mismatch is a smallest part in which an evaluated value is not the stored one.
type Mismatch struct {
	Kind MismatchKind
	// Path counts elements as the configuration gives them.
	Path addr.Path
	Node *Node
	// Stored is the stored part, and Holder the stored object that holds it.
	Stored, Holder cty.Value
	// Planned is what the plan makes of Stored, or cty.NilVal.
	Planned cty.Value
}

// MismatchKind says how a value misses the stored one.
type MismatchKind uint8

// The kinds of mismatch.
const (
	Differs MismatchKind = iota
	Unset                // an argument that is stored but not set; the provider may have filled it in
	Extra                // Node is an element that is not stored
	Lacking              // Node is a sequence that lacks the element Stored
	Renamed              // Node is a member that is stored under the key Stored
)

// Mismatches compares a value with what a provider stored. A part that the plan leaves as it is fits,
// whatever the configuration says, and so does an unknown. Pass cty.NilVal if there is no planned value.
func Mismatches(n *Node, stored, planned cty.Value) []Mismatch {
	c := &comparison{}
	c.compare(n, stored, planned, value.Null, nil)
	return c.found
}

// Distance counts the differences from a stored value: those in what is set, and the unset arguments.
func Distance(n *Node, stored cty.Value) (set, unset int) {
	if t := n.Tracer(); t != nil {
		t.steps += n.effort()
	}
	for _, mismatch := range Mismatches(n, stored, cty.NilVal) {
		if mismatch.Kind == Unset {
			unset++
		} else {
			set += mismatch.size()
		}
	}
	return set, unset
}

// effort is about as many steps of evaluation as it takes to compare the value.
func (n *Node) effort() int {
	if b := n.Core.Collection; b != nil {
		return 4 * b.weight
	}
	text, _ := n.Text()
	return len(text) / 2
}

// size looks inside a JSON document, so that curing one of its differences shows.
func (m Mismatch) size() int {
	stored, ok := value.Document(m.Stored)
	if !ok || m.Kind != Differs {
		return 1
	}
	document := m.Node.document()
	if document == nil {
		return 1
	}
	return max(1, len(ExactMismatches(document, stored)))
}

// document is the value inside a JSON text, or nil.
func (n *Node) document() *Node {
	if core := n.Core; core.Op == OpCall && core.Function == "jsonencode" && len(core.Inputs) == 1 {
		return core.Inputs[0]
	}
	if n.IsCollection() {
		return nil
	}
	if decoded, ok := value.Document(n.Value()); ok {
		return Fixed(decoded)
	}
	return nil
}

type comparison struct {
	// exact is set between values of the language, where no provider fills in what is left out.
	exact bool
	found []Mismatch
}

// ExactMismatches compares a value with another of the language, where no provider fills in what is left out.
func ExactMismatches(n *Node, want cty.Value) []Mismatch {
	c := &comparison{exact: true}
	c.compare(n, want, cty.NilVal, value.Null, nil)
	return c.found
}

// Fits reports whether n could have the value. Nothing fits cty.NilVal.
func Fits(n *Node, want cty.Value) bool {
	if want == cty.NilVal || !n.Known() {
		return false
	}
	c := &comparison{}
	c.compare(n, want, cty.NilVal, value.Null, nil)
	for _, mismatch := range c.found {
		if mismatch.Kind != Unset || len(mismatch.Path) == 0 {
			return false
		}
	}
	return true
}

func (c *comparison) compare(n *Node, stored, planned, holder cty.Value, path addr.Path) {
	if !stored.IsKnown() || planned != cty.NilVal && value.Alike(stored, planned) {
		return
	}
	mismatch := Mismatch{Kind: Differs, Path: path, Node: n, Stored: stored, Holder: holder, Planned: planned}
	switch {
	case !n.Known(), !n.IsNull() && n.callsUnstable() && n.Core.marks()&dated != 0:
		if !c.contradicts(n, stored) {
			return
		}
	case n.IsNull():
		// A zero value was set on purpose if a default now takes its place.
		defaulted := planned != cty.NilVal && planned.IsKnown() && !value.Empty(planned) && !value.IsCollection(planned)
		if stored.IsNull() || !c.exact && value.Empty(stored) && !defaulted {
			return
		}
		if !c.exact {
			mismatch.Kind = Unset
		}
	case n.IsMapping() && value.IsSequence(stored) && stored.LengthInt() == 1 && !c.exact:
		// A block written as an argument, as JSON syntax has it.
		c.compare(n, value.At(stored, addr.IndexKey(0)), soleElement(planned), holder, path)
		return
	case n.IsSequence() && n.Len() == 1 && !value.IsSequence(stored) && !value.Empty(stored) && !c.exact:
		// A block of which there is at most one.
		c.compare(n.Member(addr.IndexKey(0)), stored, planned, holder, path)
		return
	case n.IsMapping() && (value.IsMapping(stored) || c.vacant(n, stored)):
		c.mapping(n, stored, planned, path)
		return
	case n.IsSequence() && (value.IsSequence(stored) || c.vacant(n, stored)):
		c.sequence(n, stored, planned, holder, path)
		return
	case !n.IsCollection() && value.IsSequence(stored) && stored.LengthInt() == 1 && !c.exact:
		// In a policy, a list of one and its element mean the same.
		c.compare(n, value.At(stored, addr.IndexKey(0)), cty.NilVal, holder, path)
		return
	case n.IsSequence() && n.Len() > 1 && !stored.IsNull() && !value.IsCollection(stored) && !c.exact:
		c.sequence(n, cty.TupleVal([]cty.Value{stored}), cty.NilVal, holder, path)
		return
	case n.IsCollection():
	case c.same(n.Value(), stored, planned):
		return
	}
	c.found = append(c.found, mismatch)
}

// vacant reports whether the stored value stands for a collection with no members.
func (c *comparison) vacant(n *Node, stored cty.Value) bool {
	return value.Empty(stored) && (!c.exact || n.Len() > 0)
}

func (c *comparison) same(v, stored, planned cty.Value) bool {
	if c.exact {
		return value.Same(v, stored)
	}
	// Where the plan itself tells null from a zero value, so does the provider.
	return value.Same(v, stored) || digestOf(v, stored) || value.Alike(v, stored) && (planned == cty.NilVal || !stored.IsNull())
}

func soleElement(planned cty.Value) cty.Value {
	if planned == cty.NilVal {
		return planned
	}
	return value.At(planned, addr.IndexKey(0))
}

// contradicts reports whether the known parts of an unknown text rule out the stored one.
func (c *comparison) contradicts(n *Node, stored cty.Value) bool {
	if document := n.document(); document != nil {
		want, ok := value.Document(stored)
		if ok && n.callsUnstable() && value.Same(n.Core.Tracer().Call("jsonencode", want), stored) {
			// It is stored as it was written, so no provider has added to it.
			return len(ExactMismatches(document, want)) > 0
		}
		return ok && slices.ContainsFunc(Mismatches(document, want, cty.NilVal), Mismatch.IsSet)
	}
	if inner, decoded := n.Decoded(stored); inner != nil {
		return len(ExactMismatches(inner, decoded)) > 0
	}
	if n.callsUnstable() {
		now, then, ok := n.Replayed(stored)
		return ok && !value.Same(now.Value(), then)
	}
	text, ok := value.Text(stored)
	if _, isDocument := value.Document(stored); !ok || isDocument || n.Core.Function != TemplateCall || n.Failed() {
		return false
	}
	return len(StrayParts(n.Core.Inputs, text)) > 0
}

func (c *comparison) mapping(n *Node, stored, planned cty.Value, path addr.Path) {
	// What a block leaves out is the provider's to fill in. What a map leaves out is not there.
	block := n.Core.Collection != nil && n.Core.Collection.Block
	member := func(key addr.Key) {
		later := planned
		if planned != cty.NilVal {
			later = value.At(planned, key)
		}
		c.compare(n.Member(key), value.At(stored, key), later, stored, path.With(key))
	}
	start := len(c.found)
	for _, key := range n.Keys() {
		member(key)
	}
	for key := range value.Members(stored) {
		if !n.Member(key).Missing() {
			continue
		}
		next := len(c.found)
		if member(key); len(c.found) > next && !block && holdsTextsOnly(stored) {
			c.found[next].Kind = Differs
		}
	}
	if !block {
		c.pairRenamedKeys(start, len(path)+1)
	}
}

// holdsTextsOnly tells a map of strings from an object with computed attributes, as far as values can.
func holdsTextsOnly(stored cty.Value) bool {
	for _, member := range value.Members(stored) {
		if member.Type() != cty.String {
			return false
		}
	}
	return true
}

// pairRenamedKeys joins a new key and a lost one that hold the same value into one mismatch.
func (c *comparison) pairRenamedKeys(start, depth int) {
	if len(c.found)-start > maxPaired {
		return
	}
	for lost := len(c.found) - 1; lost >= start; lost-- {
		gone := c.found[lost]
		if len(gone.Path) != depth || !gone.Node.Missing() {
			continue
		}
		for i := start; i < lost; i++ {
			if added := &c.found[i]; len(added.Path) == depth && added.Stored.IsNull() && value.Same(added.Node.Value(), gone.Stored) {
				added.Kind, added.Stored = Renamed, value.OfKey(gone.Path[depth-1])
				c.found = append(c.found[:lost], c.found[lost+1:]...)
				break
			}
		}
	}
}

// StrayParts returns the known parts that the text does not hold in their turn.
func StrayParts(parts []*Node, text string) []*Node {
	var stray []*Node
	for i, part := range parts {
		piece, known := part.Text()
		_, rest, found := strings.Cut(text, piece)
		switch {
		case !known:
		case !found, i == 0 && !strings.HasPrefix(text, piece), i == len(parts)-1 && !strings.HasSuffix(text, piece):
			stray = append(stray, part)
		default:
			text = rest
		}
	}
	return stray
}
