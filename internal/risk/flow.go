package risk

import (
	"math/big"
	"net/netip"
	"slices"
)

// flow is some traffic that a rule allows or denies.
type flow struct {
	outward, denied bool
	// protocol is empty for all of them, and target where the rule holds for every machine.
	protocol, target string
	ports            ports
	source           source
}

type flows []flow

type ports struct{ first, last int }

var allPorts = ports{0, 65535}

// source is the other end of a flow: a range of addresses, or else a group that text names.
type source struct {
	text        string
	first, last netip.Addr
}

// unknownSource may be any of the old ones, so it widens nothing but by its ports.
var unknownSource = source{text: "a source that is known only after apply"}

func parseSource(text string) source {
	parsed := text
	if rules().FirewallWords.Anywhere.has(text) {
		parsed = "0.0.0.0/0"
	}
	if address, err := netip.ParseAddr(parsed); err == nil {
		return source{text, address, address}
	}
	prefix, err := netip.ParsePrefix(parsed)
	if err != nil {
		return source{text: text}
	}
	bytes := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < len(bytes)*8; bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(bytes)
	return source{text, prefix.Masked().Addr(), last}
}

func (s source) isRange() bool { return s.first.IsValid() }

// internal reports whether nobody outside can be at the source.
func (s source) internal() bool { return !s.isRange() || s.first.IsPrivate() && s.last.IsPrivate() }

func (s source) everywhere() bool { return s.first.IsUnspecified() && !s.last.Next().IsValid() }

func (s source) size() *big.Int {
	last := new(big.Int).SetBytes(s.last.AsSlice())
	return last.Sub(last, new(big.Int).SetBytes(s.first.AsSlice()))
}

// alike keeps the flows that can stand for f, as far as its ports and its source let them.
func (list flows) alike(f flow) (kept flows) {
	for _, other := range list {
		if other.outward == f.outward && other.denied == f.denied &&
			(other.protocol == "" || other.protocol == f.protocol) && (other.target == "" || other.target == f.target) {
			kept = append(kept, other)
		}
	}
	return kept
}

// widens reports whether f lets through more than the old flows did. Sources that take the place of
// as many addresses, as when a network is renumbered, do not; unless they are outside and the old ones were not.
func (f flow) widens(before, after flows) bool {
	if before = before.alike(f); before.cover(f) {
		return false
	}
	// The lone address 0.0.0.0 stands for far more than itself.
	if f.source.first.IsUnspecified() {
		return true
	}
	had, has := before.rivals(f), after.alike(f).rivals(f)
	return had.addresses().Cmp(has.addresses()) < 0 || !slices.ContainsFunc(had, func(old flow) bool {
		old.ports = f.ports
		return f.source.size().Cmp(old.source.size()) <= 0 && !has.cover(old)
	})
}

// rivals keeps the flows on f's ports whose sources may give way to f's.
func (list flows) rivals(f flow) (kept flows) {
	for _, other := range list {
		if other.ports.first <= f.ports.first && f.ports.last <= other.ports.last && (f.source.internal() || !other.source.internal()) &&
			(!f.source.isRange() || other.source.isRange() && f.source.first.Is4() == other.source.first.Is4()) {
			kept = append(kept, other)
		}
	}
	return kept
}

// addresses counts those of all the sources. A group counts as one.
func (list flows) addresses() *big.Int {
	total, seen := new(big.Int), map[source]bool{}
	for _, f := range list {
		if !seen[f.source] {
			seen[f.source] = true
			total.Add(total, f.source.size()).Add(total, big.NewInt(1))
		}
	}
	return total
}

// cover reports whether the flows together hold every port and address of f. The members of a group
// are taken to lie within any private range, since naming the group is how such a range is narrowed.
func (list flows) cover(f flow) bool {
	for i, other := range list {
		if other.ports.last < f.ports.first || f.ports.last < other.ports.first || !other.source.meets(f.source) {
			continue
		}
		return !slices.ContainsFunc(f.without(other), func(rest flow) bool { return !list[i+1:].cover(rest) })
	}
	return false
}

func (s source) meets(other source) bool {
	if !other.isRange() {
		return s.text == other.text || other == unknownSource || s.isRange() && (s.internal() || s.everywhere())
	}
	return s.isRange() && s.first.Compare(other.last) <= 0 && other.first.Compare(s.last) <= 0
}

// without cuts out of f a flow that overlaps it.
func (f flow) without(other flow) (rest flows) {
	if f.ports.first < other.ports.first {
		below := f
		below.ports.last, f.ports.first = other.ports.first-1, other.ports.first
		rest = append(rest, below)
	}
	if other.ports.last < f.ports.last {
		above := f
		above.ports.first, f.ports.last = other.ports.last+1, other.ports.last
		rest = append(rest, above)
	}
	if f.source.isRange() && f.source.first.Less(other.source.first) {
		below := f
		below.source.last = other.source.first.Prev()
		rest = append(rest, below)
	}
	if f.source.isRange() && other.source.last.Less(f.source.last) {
		above := f
		above.source.first = other.source.last.Next()
		rest = append(rest, above)
	}
	return rest
}
