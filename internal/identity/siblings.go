package identity

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
)

// A relocation is the outermost part of a pair's addresses that changes: a block or a module call
// with all its instances, or one instance of a call.
type relocation struct{ from, to string }

// relocation also returns how many steps of each address the relocation spans.
func (c candidate) relocation() (r relocation, oldDepth, newDepth int) {
	old, fresh := c.old.steps, c.new.steps
	same := func(a, b addr.Step) bool { return a.Name == b.Name && a.Key == b.Key }
	for len(old) > 0 && len(fresh) > 0 && same(old[len(old)-1], fresh[len(fresh)-1]) {
		old, fresh = old[:len(old)-1], fresh[:len(fresh)-1]
	}
	if len(old) > 0 && len(fresh) > 0 && old[len(old)-1].Key == fresh[len(fresh)-1].Key {
		return relocation{old[len(old)-1].Declaration.String(), fresh[len(fresh)-1].Declaration.String()}, len(old), len(fresh)
	}
	return relocation{addr.Relative(old), addr.Relative(fresh)}, len(old), len(fresh)
}

// counterparts calls visit with each old object that lies where the new one would have, had it
// been part of one of the relocations. formerly maps their new parts to their old ones.
func (s *scene) counterparts(n *newObject, formerly map[string]string, visit func(relocation, candidate)) {
	address := n.Addr.String()
	for i, at := range n.steps {
		for _, part := range slices.Compact([]string{at.Declaration.String(), addr.Relative(n.steps[:i+1])}) {
			from := formerly[part]
			if from == "" {
				continue
			}
			instance, err := addr.ParseInstance(from + address[len(part):])
			if old := s.oldAt[instance]; err == nil && old != nil {
				visit(relocation{from, part}, candidate{old, n})
			}
		}
	}
}

// relocations maps the new part of each relocation to the old one, unless the pairs disagree about it.
func (m *matching) relocations() map[string]string {
	formerly, became := map[string]string{}, map[string]string{}
	note := func(in map[string]string, key, other string) {
		if known, seen := in[key]; seen && known != other {
			other = ""
		}
		in[key] = other
	}
	for n, old := range m.oldOf {
		r, oldDepth, newDepth := candidate{old, n}.relocation()
		note(formerly, r.to, r.from)
		note(became, r.from, r.to)
		// A call around the part may have been renamed with it.
		for i := 0; oldDepth == newDepth && i < newDepth-1 && old.steps[i].Key == n.steps[i].Key; i++ {
			if from, to := old.steps[i], n.steps[i]; from.Name != to.Name && m.meta(from.Declaration, old.Addr.Resource) == nil {
				note(formerly, to.Declaration.String(), from.Declaration.String())
				note(became, from.Declaration.String(), to.Declaration.String())
			}
		}
		// Where one instance has another key, the block as a whole has not just moved.
		if oldDepth > 0 && newDepth > 0 && old.steps[oldDepth-1].Key != n.steps[newDepth-1].Key && !n.steps[newDepth-1].Key.IsNone() {
			note(formerly, n.steps[newDepth-1].Declaration.String(), "")
		}
	}
	for to, from := range formerly {
		if became[from] != to {
			delete(formerly, to)
		}
	}
	return formerly
}

// bySiblings pairs the rest of a block or a module once some of its objects are known to have
// moved. Only if edited does it take those that an edit replaces.
func (m *matching) bySiblings(edited bool) bool {
	if len(m.unpaired()) == 0 {
		return false
	}
	formerly := m.relocations()
	var found []candidate
	for _, n := range m.unpaired() {
		m.counterparts(n, formerly, func(_ relocation, c candidate) {
			if !m.open(c) || !m.usersAllow(c) || slices.Contains(found[max(len(found)-2, 0):], c) {
				return
			}
			// An index means the same element only in a count of the same size.
			keysFit := m.keepsKeys(c) || keysOf(c.old.steps) != keysOf(c.new.steps)
			if l := m.compare(c); keysFit && !l.otherName && (edited || !l.ruledOut()) && !c.namedAnew(l.edits) {
				found = append(found, c)
			}
		})
	}
	found = unrivalled(found)
	for _, c := range found {
		m.pair(c, Siblings)
	}
	return len(found) > 0
}

// otherModules finds the pairs between two calls of a module that stand for different things, such
// as two tenants. Any two calls have objects that look alike, so the calls are judged as wholes.
func (m *matching) otherModules() []candidate {
	type tally struct {
		pairs       []candidate
		firm, other bool
		agreeing    int
		// edits holds each changed string once, however many objects it reaches.
		edits map[edit]bool
	}
	tallies, formerly := map[relocation]*tally{}, map[string]string{}
	for _, n := range m.news {
		if m.oldOf[n] == nil {
			continue
		}
		c := candidate{m.oldOf[n], n}
		if r, oldDepth, newDepth := c.relocation(); oldDepth > 0 && newDepth > 0 && newDepth < len(n.steps) {
			if tallies[r] == nil {
				tallies[r], formerly[r.to] = &tally{edits: map[edit]bool{}}, r.from
			}
			tallies[r].pairs, tallies[r].firm = append(tallies[r].pairs, c), tallies[r].firm || m.firm[n]
		}
	}
	for _, n := range m.news {
		m.counterparts(n, formerly, func(r relocation, c candidate) {
			if t := tallies[r]; !t.firm {
				l := m.likenessOf(c, n.After.Value())
				t.other = t.other || l.otherName || l.renamed || c.namedAnew(l.edits)
				t.agreeing += l.agreeingTexts
				for _, e := range l.editedTexts() {
					t.edits[e] = true
				}
			}
		})
	}
	var wrong []candidate
	for _, t := range tallies {
		if t.other || len(t.edits) > t.agreeing {
			wrong = append(wrong, t.pairs...)
		}
	}
	return wrong
}
