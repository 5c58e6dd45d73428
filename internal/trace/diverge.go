package trace

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// A Divergence is a source that makes one expression give another value in the new world than in the old.
type Divergence struct {
	Source *Source
	Trail  *Trail
}

// Diverge walks the derivations of one value in the new and the old world side by side, and
// returns the sources at which they part. Where a condition or a key picks another value, only
// that is followed. old may be nil.
func Diverge(current, old *Node) []Divergence {
	d := &diverger{seen: map[[2]*Node]bool{}}
	d.value(current, old, nil)
	return d.found
}

// DivergeShape is Diverge for the keys of a collection, whatever its members hold.
func DivergeShape(current, old *Node) []Divergence {
	d := &diverger{seen: map[[2]*Node]bool{}}
	if current.IsCollection() && old.IsCollection() && !current.Core.isSet && current.IsMapping() {
		d.shape(current, old, nil)
	} else {
		d.value(current, old, nil)
	}
	return d.found
}

type diverger struct {
	found []Divergence
	// seen holds whether each pair that was walked led to a source.
	seen map[[2]*Node]bool
}

func (d *diverger) value(n, o *Node, trail *Trail) bool {
	if n == nil || !n.Varies() && (o == nil || !o.Varies()) {
		return false
	}
	if o != nil && value.Same(n.Value(), o.Value()) {
		return false
	}
	pair := [2]*Node{n, o}
	if found, again := d.seen[pair]; again {
		return found
	}
	found := d.step(n, o, trail)
	d.seen[pair] = found
	return found
}

func parallel(n, o *Node) bool {
	return o != nil && n.Op == o.Op && n.Expr == o.Expr && len(n.Inputs) == len(o.Inputs)
}

func (d *diverger) step(n, o *Node, trail *Trail) bool {
	switch {
	case !parallel(n, o):
		return d.unpaired(n, o, trail)
	case n.Op == OpPass:
		trail = trail.Through(n)
		return d.passage(n, o, trail) || d.value(n.Inner, o.Inner, trail) || d.shape(n.Within, o.Within, trail)
	case n.Op == OpSource:
		if n.Source.Instance != o.Source.Instance {
			return false // the collection that holds them has shifted
		}
		d.found = append(d.found, Divergence{n.Source, trail})
		return true
	case n.Op == OpCollection:
		return d.members(n, o, trail)
	case n.Op == OpMissing:
		return false
	}
	found := false
	for i, input := range n.Inputs {
		if n.Function == "length" && input.IsCollection() {
			found = d.shape(input, o.Inputs[i], trail)
		} else {
			found = d.value(input, o.Inputs[i], trail) || found
		}
	}
	return found
}

// passage follows a choice that falls otherwise, in a pass or on the way to its collection.
func (d *diverger) passage(n, o *Node, trail *Trail) bool {
	if now, then := n.Choice, o.Choice; now != nil && then != nil {
		if d.value(now.Condition, then.Condition, trail) || d.value(now.Selector, then.Selector, trail) {
			return true
		}
		if at := min(len(now.Skipped), len(then.Skipped)); len(now.Skipped) != len(then.Skipped) {
			return d.value(n.option(at), o.option(at), trail)
		}
	}
	for n, o = n.Within, o.Within; n != nil && parallel(n, o) && n.Op == OpPass; n, o = n.Inner, o.Inner {
		if trail = trail.Through(n); d.passage(n, o, trail) {
			return true
		}
	}
	return false
}

// option is the choice's i-th option, up to the one that was taken.
func (n *Node) option(i int) *Node {
	if i < len(n.Choice.Skipped) {
		return n.Choice.Skipped[i]
	}
	return n.Inner
}

func (d *diverger) members(n, o *Node, trail *Trail) bool {
	found := false
	if !slices.Equal(n.Keys(), o.Keys()) {
		found = d.shape(n, o, trail)
		if found && !n.Collection.Named {
			return true // positions no longer pair the members
		}
	}
	olds := o.Members()
	for i, key := range n.Keys() {
		j, ok := o.Collection.Find(key)
		if n.isSet {
			j, ok = counterpart(&n.Collection.Entries[i], o.Collection, j, ok)
		}
		if ok {
			found = d.value(n.Collection.Member(i), olds[j].Inner, trail) || found
		} else if !found {
			found = d.value(n.Collection.Member(i), nil, trail)
		}
	}
	return found || d.shape(n, o, trail)
}

// counterpart finds the member of a set that was drawn from the same position, since values decide the order.
func counterpart(s *Entry, in *Collection, fallback int, ok bool) (int, bool) {
	if s.From != nil && len(in.Entries) <= maxPaired {
		if at := slices.IndexFunc(in.Entries, func(old Entry) bool { return old.From != nil && old.From.Key == s.From.Key }); at >= 0 {
			return at, true
		}
	}
	return fallback, ok
}

func (d *diverger) shape(n, o *Node, trail *Trail) bool {
	if n == nil || o == nil || n.own&varies == 0 && o.own&varies == 0 && n.Core.Op == OpCollection {
		return false
	}
	for ; parallel(n, o) && n.Op == OpPass; n, o = n.Inner, o.Inner {
		if trail = trail.Through(n); d.passage(n, o, trail) {
			return true
		}
	}
	if !parallel(n, o) || n.Op != OpCollection {
		return d.value(n, o, trail)
	}
	now, then := n.Collection, o.Collection
	found := d.instances(n, trail)
	for i := range min(len(now.Bases), len(then.Bases)) {
		found = d.shape(now.Bases[i], then.Bases[i], trail) || found
	}
	for i := range min(len(now.Inputs), len(then.Inputs)) {
		found = d.value(now.Inputs[i], then.Inputs[i], trail) || found
	}
	return found || d.admissions(now, then, trail)
}

// admissions follows the conditions and the names of the members that come from the same element.
func (d *diverger) admissions(now, then *Collection, trail *Trail) bool {
	earlier := map[addr.Key]Entry{}
	for _, s := range slices.Concat(then.Entries, then.Dropped) {
		if s.From != nil {
			earlier[s.From.Key] = s
		}
	}
	found := false
	for _, s := range slices.Concat(now.Entries, now.Dropped) {
		var old Entry
		if s.From != nil {
			old = earlier[s.From.Key]
		}
		found = d.value(s.Guard, old.Guard, trail) || d.value(s.Label, old.Label, trail) || found
	}
	return found
}

// instances reports the instances of a resource that only one world has.
func (d *diverger) instances(n *Node, trail *Trail) bool {
	source := n.Collection.instances
	if source == nil {
		return false
	}
	objects := n.in.world.tracer.objects
	for _, key := range objects.keys[source.Instance.Resource] {
		instance := source.Instance.Instance(key)
		if r := objects.records[instance]; r.old == nil || r.new == nil {
			d.found = append(d.found, Divergence{&Source{Kind: Instances, Instance: instance}, trail})
		}
	}
	return true
}

// unpaired takes every source that varies, where the two derivations have nothing in common. An
// unknown comes from unknowns alone.
func (d *diverger) unpaired(n, o *Node, trail *Trail) bool {
	for at := n; at.Op == OpPass; at = at.Inner {
		trail = trail.Through(at)
	}
	start := len(d.found)
	var known []Divergence
	w := newWalker(func(at *Node, _, whole bool) {
		switch {
		case at.Op == OpCollection && whole && n.Known():
			d.instances(at, trail)
		case at.Op == OpSource && (n.Known() || !at.value.IsWhollyKnown()):
			d.found = append(d.found, Divergence{at.Source, trail})
		case at.Op == OpSource:
			known = append(known, Divergence{at.Source, trail})
		}
	})
	w.only = varies
	if w.value(n, false); len(d.found) == start {
		d.found = append(d.found, known...)
	}
	if len(d.found) == start {
		w.value(o, false)
		d.found = append(d.found, known...)
	}
	return len(d.found) > start
}
