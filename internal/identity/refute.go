package identity

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// refutations returns the pairs that the finished matching speaks against.
func (m *matching) refutations(ties []Tie) []candidate {
	tied := map[addr.Instance]bool{}
	for _, tie := range ties {
		for _, instance := range tie.New {
			tied[instance] = true
		}
	}
	wrong, departed := m.otherModules(), m.departed()
	for _, n := range m.news {
		c := candidate{m.oldOf[n], n}
		switch evidence := m.evidence[n]; {
		case c.old == nil || evidence == Siblings:
		case m.restsOnNewObject(n, tied), evidence >= History && departed.changesHands(m, c):
			wrong = append(wrong, c)
		}
	}
	return wrong
}

// restsOnNewObject reports whether an argument that forces replacement refers to an object that is truly new.
func (m *matching) restsOnNewObject(n *newObject, tied map[addr.Instance]bool) bool {
	for argument, others := range n.refers {
		forces := m.Facts.ForcesReplacement(n.Addr.Type, argument) || m.namingOf(n.Change).covers(argument)
		if forces && !lifecycle.Ignores(n.block, m.Facts, plan.Attr(argument)) && !value.Attr(m.wanted(n), argument).IsWhollyKnown() &&
			slices.ContainsFunc(others, func(other *newObject) bool { return m.oldOf[other] == nil && !tied[other.Addr] }) {
			return true
		}
	}
	return false
}

// departures describes the objects that may have stopped using an old one.
type departures struct {
	// types counts the old objects that have no pair.
	types map[string]int
	// dependencies are what those depended on, and what the objects that change in place did.
	dependencies map[addr.Resource]bool
}

func (m *matching) departed() departures {
	d := departures{map[string]int{}, map[addr.Resource]bool{}}
	for _, change := range m.Plan.Changes {
		old := m.oldAt[change.Addr]
		if m.newOf[old] != nil || change.Action == plan.NoOp || change.Before == nil {
			continue
		}
		d.types[change.Addr.Type] += score(old != nil)
		for _, resource := range m.stored(change).Dependencies {
			d.dependencies[resource] = true
		}
	}
	return d
}

// changesHands reports whether the old object loses a user, and all the users of the new
// one are newcomers. The two then only look alike, as the passwords of two people do.
func (d departures) changesHands(m *matching, c candidate) bool {
	block := c.old.Addr.Static()
	newcomers, left := 0, d.dependencies[block]
	for _, u := range c.new.users {
		switch {
		case u.output != nil:
		case u.created != nil && m.oldOf[u.created] != nil, u.created == nil && (m.Plan.Partial() || slices.Contains(u.dependencies, block)):
			return false
		default:
			newcomers++
			// Plan text records no dependencies.
			left = left || m.Plan.Partial() && d.types[u.instance.Type] > 0
		}
	}
	return newcomers > 0 && left
}
