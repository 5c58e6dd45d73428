package identity

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

const (
	// maxRounds bounds the length of a chain of renamed objects that only the one before tells apart.
	maxRounds = 500
	// maxCompared bounds how many old objects one new one is compared with.
	maxCompared = 32
)

// A matching is one attempt to pair the objects of a scene.
type matching struct {
	*scene
	refuted map[candidate]bool

	oldOf    map[*newObject]*oldObject
	newOf    map[*oldObject]*newObject
	evidence map[*newObject]Evidence
	// firm marks the pairs that rest on no other pair and on no mere likeness.
	firm    map[*newObject]bool
	rekeyed map[rekeying]bool

	remaining []*newObject
	renames   map[addr.Instance]addr.Instance
	// world is the applied world with the pairs so far. It is nil until it is needed again.
	world *trace.World
	// values and likenesses are dropped when something that a new object refers to is paired.
	values     map[*newObject]cty.Value
	likenesses map[*newObject]map[*oldObject]*likeness

	names map[fullName][]*oldObject
	free  *featureIndex
	usage
}

// match pairs by the strongest evidence that is left. Each pair lets the next round see through references to it.
func (s *scene) match(refuted map[candidate]bool) *matching {
	m := &matching{
		scene: s, refuted: refuted, remaining: slices.Clone(s.news), renames: map[addr.Instance]addr.Instance{},
		oldOf: map[*newObject]*oldObject{}, newOf: map[*oldObject]*newObject{}, evidence: map[*newObject]Evidence{},
		firm: map[*newObject]bool{}, rekeyed: map[rekeying]bool{},
		values: map[*newObject]cty.Value{}, likenesses: map[*newObject]map[*oldObject]*likeness{},
		names: s.indexNames(), free: s.indexFeatures(), usage: newUsage(),
	}
	for _, survivor := range s.survivors {
		m.observe(survivor, survivor.stored)
	}
	for range maxRounds {
		if !m.byUniqueName() && !m.byUsers() && !m.bySiblings(false) && !m.byArguments(false) && !m.byArguments(true) && !m.bySiblings(true) {
			break
		}
	}
	return m
}

func (m *matching) unpaired() []*newObject {
	m.remaining = slices.DeleteFunc(m.remaining, func(n *newObject) bool { return m.oldOf[n] != nil })
	return m.remaining
}

// open reports whether both objects are still free to be paired with each other.
func (m *matching) open(c candidate) bool {
	return m.oldOf[c.new] == nil && m.newOf[c.old] == nil && !m.refuted[c]
}

// possible reports whether anything short of a unique name could pair the two.
func (m *matching) possible(c candidate) bool {
	if !m.open(c) || c.changesKey() && !m.rekeyed[c.rekeying()] {
		return false
	}
	l := m.compare(c)
	return !l.ruledOut() && !c.namedAnew(l.edits) && !m.switchedOff(c.old)
}

func (m *matching) pair(c candidate, evidence Evidence) {
	m.oldOf[c.new], m.newOf[c.old], m.evidence[c.new] = c.old, c.new, evidence
	m.firm[c.new] = evidence == UniqueName || evidence == Users && m.heldBySurvivor[c]
	m.renames[c.new.Addr], m.world = c.old.Addr, nil
	m.free.remove(c.old)
	for _, u := range c.new.users {
		delete(m.values, u.created)
		delete(m.likenesses, u.created)
	}
	if len(c.new.refers) > 0 {
		m.observe(&user{instance: c.new.Addr, body: c.new.body, created: c.new}, c.old.Before.Value())
	}
}

// unrivalled keeps the candidates whose two objects are in no other.
func unrivalled(all []candidate) []candidate {
	olds, news := map[*oldObject]int{}, map[*newObject]int{}
	for _, c := range all {
		olds[c.old]++
		news[c.new]++
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return olds[c.old] > 1 || news[c.new] > 1 })
}

// wanted gives the values that a new object would have if all that it refers to stayed as it is.
func (m *matching) wanted(n *newObject) cty.Value {
	if known, ok := m.values[n]; ok {
		return known
	}
	attributes := map[string]cty.Value{}
	var body *trace.Node
	for key, after := range value.Members(n.After.Value()) {
		name, _ := key.Name()
		if attributes[name] = after; n.body == nil || !n.sets(name) || after.IsWhollyKnown() && !masked(after) {
			continue
		}
		if body == nil {
			body = m.appliedWorld().Body(n.Addr)
		}
		if body != nil && !body.Attr(name).IsNull() {
			attributes[name] = body.Attr(name).Value()
		}
	}
	m.values[n] = cty.ObjectVal(attributes)
	return m.values[n]
}

func (m *matching) appliedWorld() *trace.World {
	if m.world == nil {
		m.world = m.Tracer.Applied(maps.Clone(m.renames))
	}
	return m.world
}

func (m *matching) compare(c candidate) *likeness {
	if m.likenesses[c.new] == nil {
		m.likenesses[c.new] = map[*oldObject]*likeness{}
	}
	if m.likenesses[c.new][c.old] == nil {
		m.likenesses[c.new][c.old] = m.likenessOf(c, m.wanted(c.new))
	}
	return m.likenesses[c.new][c.old]
}

// waits reports whether an argument is unknown for a reference to an object that has no pair yet.
func (m *matching) waits(n *newObject, argument string) bool {
	return slices.ContainsFunc(n.refers[argument], func(other *newObject) bool { return m.oldOf[other] == nil }) && n.pending(argument)
}

// pending reports whether the plan lacks an argument's value.
func (n *newObject) pending(argument string) bool {
	after := value.Attr(n.After.Value(), argument)
	return !after.IsWhollyKnown() || masked(after)
}

func (m *matching) pairs() []Pair {
	var pairs []Pair
	replaced := map[*newObject]bool{}
	for _, n := range m.news {
		if old := m.oldOf[n]; old != nil {
			pairs = append(pairs, Pair{From: old.Addr, To: n.Addr, Evidence: m.evidence[n], MayBeReplaced: m.mayBeReplaced(n, replaced)})
		}
	}
	return pairs
}

// mayBeReplaced reports whether an argument that forces replacement differs, or is made from
// something that would change even with every object moved.
func (m *matching) mayBeReplaced(n *newObject, known map[*newObject]bool) bool {
	if answer, asked := known[n]; asked {
		return answer
	}
	old := m.oldOf[n]
	if known[n] = old == nil || m.compare(candidate{old, n}).ruledOut(); known[n] || n.body == nil {
		return known[n]
	}
	for _, key := range n.body.Keys() {
		name, _ := key.Name()
		if !n.pending(name) || !m.Facts.ForcesReplacement(n.Addr.Type, name) {
			continue
		}
		known[n] = known[n] || slices.ContainsFunc(n.body.Member(key).Sources(), func(source *trace.Source) bool {
			if other := m.newAt[source.Instance]; other != nil {
				return m.mayBeReplaced(other, known) || m.compare(candidate{m.oldOf[other], other}).differences() > 0
			}
			return source.Kind == trace.Unstable || source.Pending()
		})
	}
	return known[n]
}
