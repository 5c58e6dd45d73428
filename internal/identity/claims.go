package identity

import (
	"maps"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

const (
	// minEmbedded is the length from which a value inside a longer string is no coincidence.
	minEmbedded = 6
	// maxGuesses bounds how many pairings are evaluated for uses that no look-up can settle, and
	// maxGuessed how many new objects one such use may refer to.
	maxGuesses = 600
	maxGuessed = 4
)

// usage is what the users say so far.
type usage struct {
	// uses are those that have not yet said anything.
	uses   []use
	claims map[*newObject]*claim
	// claimants lists the new objects whose users held this old object and no other.
	claimants      map[*oldObject][]*newObject
	heldBySurvivor map[candidate]bool
	attributes     map[attribute]*attributeIndex
	guesses        int
}

func newUsage() usage {
	return usage{
		claims: map[*newObject]*claim{}, claimants: map[*oldObject][]*newObject{},
		heldBySurvivor: map[candidate]bool{}, attributes: map[attribute]*attributeIndex{},
	}
}

// A claim lists the old objects that the users of a new one may have held.
type claim struct {
	olds []*oldObject
	// contested is set where its users held different ones.
	contested bool
}

// byUsers pairs a new object with the old one that its users held.
func (m *matching) byUsers() bool {
	m.uses = slices.DeleteFunc(m.uses, m.lookUp)
	return m.pairClaims() || m.guessUses() && m.pairClaims()
}

func (m *matching) pairClaims() bool {
	var found []candidate
	for _, n := range m.unpaired() {
		if held := m.claims[n]; held != nil && !held.contested {
			for _, old := range held.olds {
				if c := (candidate{old, n}); m.possible(c) {
					found = append(found, c)
				}
			}
		}
	}
	found = unrivalled(found)
	for _, c := range found {
		m.pair(c, Users)
	}
	return len(found) > 0
}

// usersAllow reports whether no user shows that either object is another.
func (m *matching) usersAllow(c candidate) bool {
	held, claimants := m.claims[c.new], m.claimants[c.old]
	return (held == nil || !held.contested && slices.Contains(held.olds, c.old)) && (len(claimants) == 0 || slices.Contains(claimants, c.new))
}

// unpairedIn lists the new objects of a use that might still be paired.
func (m *matching) unpairedIn(u use, limit int) []*newObject {
	var found []*newObject
	for _, r := range u.references {
		if m.oldOf[r.to] == nil && m.free.left[feature{typeName: r.to.Addr.Type}] > 0 && !slices.Contains(found, r.to) {
			if found = append(found, r.to); len(found) > limit {
				break
			}
		}
	}
	return found
}

// lookUp finds the old objects whose value a use held, and reports whether that is all that it can say.
func (m *matching) lookUp(u use) bool {
	unpaired := m.unpairedIn(u, maxGuessed)
	if len(unpaired) > maxGuessed {
		return false
	}
	settled := true
	for _, n := range unpaired {
		var olds []*oldObject
		// Among several of one type, a look-up cannot tell which held which.
		if !slices.ContainsFunc(unpaired, func(other *newObject) bool { return other != n && other.Addr.Type == n.Addr.Type }) {
			olds = m.heldIn(u, n)
		}
		if settled = settled && len(olds) > 0; len(olds) > 0 {
			m.claim(u, n, olds)
		}
	}
	return settled
}

// An attribute is a path into the objects of a type.
type attribute struct{ typeName, path string }

// An attributeIndex finds old objects by their value of one attribute.
type attributeIndex struct {
	holders map[string][]*oldObject
	lengths []int
}

func (m *matching) indexOf(r reference) *attributeIndex {
	at := attribute{r.to.Addr.Type, r.path.String()}
	if m.attributes[at] == nil {
		x := &attributeIndex{holders: map[string][]*oldObject{}}
		for _, old := range m.olds {
			if old.Addr.Type != at.typeName {
				continue
			}
			for _, text := range slices.Compact(value.Texts(value.At(old.Before.Value(), r.path...))) {
				if text != "" && !maskedText(text) {
					x.holders[text] = append(x.holders[text], old)
				}
				if len(text) >= minEmbedded && !slices.Contains(x.lengths, len(text)) {
					x.lengths = append(x.lengths, len(text))
				}
			}
		}
		m.attributes[at] = x
	}
	return m.attributes[at]
}

// heldIn returns the old objects whose value, of an attribute that the use reads, is in what the use stored.
func (m *matching) heldIn(u use, n *newObject) []*oldObject {
	var olds []*oldObject
	seen := map[*oldObject]bool{}
	for _, r := range u.references {
		if r.to != n {
			continue
		}
		x := m.indexOf(r)
		add := func(text string) bool {
			// A value that several objects share, such as a length, points at none of them.
			holders := x.holders[text]
			if len(holders) == 1 && !seen[holders[0]] {
				olds, seen[holders[0]] = append(olds, holders[0]), true
			}
			return len(holders) > 0
		}
		for _, text := range value.Texts(u.stored) {
			if add(text) {
				continue
			}
			for _, length := range x.lengths {
				for start := 0; start+length <= len(text); start++ {
					add(text[start : start+length])
				}
			}
		}
	}
	// A use of several objects also holds those that are paired already.
	if free := slices.DeleteFunc(slices.Clone(olds), func(old *oldObject) bool { return m.newOf[old] != nil }); len(free) > 0 || len(u.references) > 1 {
		return free
	}
	return olds
}

func (m *matching) claim(u use, n *newObject, olds []*oldObject) {
	for _, old := range olds {
		c := candidate{old, n}
		if c.namedAnew(*u.edits) {
			m.refuted[c] = true
		}
		m.heldBySurvivor[c] = m.heldBySurvivor[c] || u.user.created == nil
		if len(olds) == 1 && !slices.Contains(m.claimants[old], n) {
			m.claimants[old] = append(m.claimants[old], n)
		}
	}
	held := m.claims[n]
	if held == nil {
		m.claims[n] = &claim{olds: olds}
		return
	}
	shared := slices.DeleteFunc(slices.Clone(held.olds), func(old *oldObject) bool { return !slices.Contains(olds, old) })
	switch {
	case len(shared) == 0:
		held.olds, held.contested = slices.Concat(held.olds, olds), true
	case !held.contested:
		held.olds = shared
	}
}

// guessUses settles the uses that hold a hash of an object's value, or the values of several in
// fixed places, by evaluating each possible pairing. It reports whether any said something.
func (m *matching) guessUses() bool {
	count := len(m.uses)
	m.uses = slices.DeleteFunc(m.uses, func(u use) bool {
		unpaired := m.unpairedIn(u, maxGuessed)
		if len(unpaired) > maxGuessed || !m.hasFixedPlaces(u, unpaired) {
			return false
		}
		held := map[*newObject][]*oldObject{}
		complete := m.guess(unpaired, nil, func(guessed []candidate) {
			if !m.reproduces(u, guessed) {
				return
			}
			for _, c := range guessed {
				if !slices.Contains(held[c.new], c.old) {
					held[c.new] = append(held[c.new], c.old)
				}
			}
		})
		for _, n := range unpaired {
			// A use that fits several pairings says nothing of any.
			if complete && len(held[n]) == 1 {
				m.claim(u, n, held[n])
			}
		}
		return true
	})
	return len(m.uses) < count
}

// hasFixedPlaces reports whether a use keeps the values of its objects apart. A set does not, and
// the instances of one block come in the order of their keys.
func (m *matching) hasFixedPlaces(u use, objects []*newObject) bool {
	if slices.ContainsFunc(value.Texts(u.stored), maskedText) {
		return false
	}
	blocks := map[addr.Resource]bool{}
	for _, n := range objects {
		blocks[n.Addr.Static()] = true
	}
	if len(objects) == 1 || len(blocks) < len(objects) {
		return len(objects) == 1
	}
	schema, _ := m.Facts.Argument(u.user.instance.Type, u.path.Pattern())
	return !value.IsSequence(u.stored) || u.user.output != nil || m.Facts.HasSchema(u.user.instance.Type) && !schema.Set
}

// guess calls try with each way to pair the objects, and reports whether it came to the end.
func (m *matching) guess(objects []*newObject, chosen []candidate, try func([]candidate)) bool {
	if len(objects) == 0 {
		if m.guesses++; m.guesses <= maxGuesses {
			try(chosen)
		}
		return m.guesses <= maxGuesses
	}
	alike, complete := m.like(objects[0])
	for _, old := range alike {
		c := candidate{old, objects[0]}
		if complete && m.possible(c) && !slices.ContainsFunc(chosen, func(other candidate) bool { return other.old == old }) {
			complete = m.guess(objects[1:], append(chosen, c), try)
		}
	}
	return complete
}

func (m *matching) reproduces(u use, guessed []candidate) bool {
	renames := maps.Clone(m.renames)
	for _, c := range guessed {
		renames[c.new.Addr] = c.old.Addr
	}
	body := u.user.evaluate(m.Tracer.Applied(renames))
	return body != nil && value.Alike(body.At(u.path...).Value(), u.stored)
}
