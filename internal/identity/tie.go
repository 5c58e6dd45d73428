package identity

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
)

// Tie is a group of deleted and created objects that could be paired in more than one way.
type Tie struct {
	Old, New []addr.Instance
	// Contested is set where users point to different pairings. Otherwise nothing points to any.
	Contested bool
}

// ties groups the unpaired objects that still have candidates.
func (m *matching) ties() []Tie {
	departed := m.departed()
	groups := unionFind{}
	contested, crowded := map[addr.Instance]bool{}, map[string]bool{}
	for _, n := range m.unpaired() {
		alike, complete := m.like(n)
		if !complete {
			alike = alike[:few]
		}
		candidates := m.fitting(n, alike)
		if held := m.claims[n]; held != nil {
			candidates = nil
			for _, old := range held.olds {
				if c := (candidate{old, n}); m.possible(c) {
					candidates = append(candidates, c)
					contested[n.Addr] = contested[n.Addr] || held.contested || len(m.claimants[old]) > 1
				}
			}
		}
		for _, c := range candidates {
			if !departed.changesHands(m, c) {
				groups.join(n.Addr, c.old.Addr)
			}
		}
		// The look-alikes past the limit are as tied as those that were compared.
		if !complete && groups.has(n.Addr) && !crowded[n.Addr.Type] {
			crowded[n.Addr.Type] = true
			for _, c := range m.fitting(n, m.free.having(feature{typeName: n.Addr.Type})) {
				groups.join(n.Addr, c.old.Addr)
			}
		}
	}
	var ties []Tie
	position := map[addr.Instance]int{}
	for _, n := range m.unpaired() {
		if !groups.has(n.Addr) {
			continue
		}
		root := groups.root(n.Addr)
		if _, started := position[root]; !started {
			position[root], ties = len(ties), append(ties, Tie{})
		}
		tie := &ties[position[root]]
		tie.New, tie.Contested = append(tie.New, n.Addr), tie.Contested || contested[n.Addr]
	}
	for _, old := range m.olds {
		if groups.has(old.Addr) {
			tie := &ties[position[groups.root(old.Addr)]]
			tie.Old = append(tie.Old, old.Addr)
		}
	}
	return slices.DeleteFunc(ties, func(t Tie) bool { return len(t.Old) == 1 && len(t.New) == 1 && !t.Contested })
}

// A unionFind maps each member of a group to another, and so on up to one that maps to itself.
type unionFind map[addr.Instance]addr.Instance

func (u unionFind) has(member addr.Instance) bool {
	_, found := u[member]
	return found
}

func (u unionFind) root(member addr.Instance) addr.Instance {
	if !u.has(member) {
		u[member] = member
	}
	for u[member] != member {
		u[member] = u[u[member]]
		member = u[member]
	}
	return member
}

func (u unionFind) join(a, b addr.Instance) { u[u.root(a)] = u.root(b) }
