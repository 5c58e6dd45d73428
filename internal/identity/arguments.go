package identity

import (
	"slices"
)

// A rank orders the candidates of one object. The first difference decides.
type rank [7]int

// A leader is the best candidate of one object so far.
type leader struct {
	candidate
	rank rank
	tied bool
}

func (l *leader) challenge(c candidate, r rank) {
	switch order := slices.Compare(r[:], l.rank[:]); {
	case l.new == nil || order > 0:
		*l = leader{c, r, false}
	case order == 0:
		l.tied = true
	}
}

// byArguments pairs the objects that are each other's one best fit, by history and then by their
// arguments. Only if hopeful does it pair an object that refers to one with no pair yet.
func (m *matching) byArguments(hopeful bool) bool {
	news, olds := map[*newObject]leader{}, map[*oldObject]leader{}
	for _, n := range m.unpaired() {
		alike, complete := m.like(n)
		if !complete {
			continue
		}
		for _, c := range m.fitting(n, alike) {
			r, ofNew, ofOld := m.rank(c), news[n], olds[c.old]
			ofNew.challenge(c, r)
			ofOld.challenge(c, r)
			news[n], olds[c.old] = ofNew, ofOld
		}
	}
	var found []candidate
	for _, n := range m.unpaired() {
		if best := news[n]; best.new != nil && !best.tied && best == olds[best.old] && (hopeful || !m.waitsAtAll(n)) {
			found = append(found, best.candidate)
		}
	}
	for _, c := range found {
		if m.relabelled(c) {
			m.pair(c, History)
		} else {
			m.pair(c, Arguments)
		}
	}
	return len(found) > 0
}

// like returns the old objects that are worth comparing with a new one.
func (m *matching) like(n *newObject) (alike []*oldObject, complete bool) {
	if m.free.left[feature{typeName: n.Addr.Type}] == 0 {
		return nil, true
	}
	if held := m.claims[n]; held != nil && len(held.olds) <= maxCompared {
		return held.olds, true
	}
	return m.free.like(featuresOf(n.Change, n.steps, m.Relabellings.Formerly(n.steps), m.wanted(n)))
}

// fitting returns the candidates that nothing speaks against, and something for.
func (m *matching) fitting(n *newObject, olds []*oldObject) []candidate {
	var fitting []candidate
	for _, old := range olds {
		c := candidate{old, n}
		if m.possible(c) && m.usersAllow(c) && !m.compare(c).renamed && (m.relabelled(c) || m.resembles(c)) {
			fitting = append(fitting, c)
		}
	}
	return fitting
}

// resembles reports whether the arguments speak for a pair. An object that has none which force
// replacement must be mostly as it was, or any two of its type would do.
func (m *matching) resembles(c candidate) bool {
	l := m.compare(c)
	switch {
	case l.mayForce, l.agreeingTexts == 0 && m.joinsOrLeaves(c):
		return false
	case l.forcingAgrees:
		return true
	case len(l.edits) == 0:
		return l.agreeing > 0 || c.new.body != nil && !m.waitsAtAll(c.new)
	}
	// A value that agrees only through another pair is that pair's evidence, and not this one's.
	own := m.likenessOf(c, c.new.After.Value())
	return own.agreeing > 0 && own.agreeingTexts >= len(l.editedTexts())
}

func (m *matching) rank(c candidate) rank {
	l := m.compare(c)
	keys := eachKeys(c.new.steps)
	return rank{
		score(m.relabelled(c)),
		score(len(keys) > 0 && slices.Equal(keys, eachKeys(c.old.steps))),
		l.agreeing,
		-l.differences(),
		score(m.keepsKeys(c)),
		score(c.old.Addr.Module == c.new.Addr.Module),
		score(c.old.Addr.Name == c.new.Addr.Name),
	}
}

func score(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (m *matching) relabelled(c candidate) bool {
	if len(m.Relabellings) == 0 {
		return false
	}
	block := c.old.Addr.Static()
	return block != c.new.Addr.Static() && m.Relabellings.Formerly(c.new.steps) == block.String()
}

func (m *matching) waitsAtAll(n *newObject) bool {
	for argument := range n.refers {
		if m.waits(n, argument) {
			return true
		}
	}
	return false
}
