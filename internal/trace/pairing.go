package trace

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// maxPaired bounds the work that is quadratic in the size of a collection.
const maxPaired = 300

// sequence pairs elements by what they hold, since a stored sequence may be a set. Only if that
// leaves no mismatch does their order count.
func (c *comparison) sequence(n *Node, stored, planned, holder cty.Value, path addr.Path) {
	members, elements := n.Members(), value.Elements(stored)
	members = c.shown(members, planned)
	partners := c.pair(members, elements)
	start := len(c.found)
	taken := make([]bool, len(elements))
	for i, member := range members {
		at := path.With(member.Key)
		if j := partners[i]; j >= 0 {
			taken[j] = true
			c.compare(member, elements[j], c.plannedElement(member, elements[j], planned), holder, at)
		} else if member.Known() && !member.IsNull() {
			c.found = append(c.found, Mismatch{Kind: Extra, Path: at, Node: member, Stored: value.Null, Holder: holder})
		}
	}
	for j, element := range elements {
		if !taken[j] {
			c.found = append(c.found, Mismatch{Kind: Lacking, Path: path, Node: n, Stored: element, Holder: holder})
		}
	}
	ordered := c.exact && !n.Core.isSet || planned != cty.NilVal && planned.IsWhollyKnown() && !n.Varies()
	if len(c.found) == start && ordered && len(members) == len(elements) {
		for i, member := range members {
			if partners[i] != i {
				c.compare(member, elements[i], cty.NilVal, holder, path.With(addr.IndexKey(i)))
				return
			}
		}
	}
}

// shown drops the members that plan text hides because they do not change.
func (c *comparison) shown(members []*Node, planned cty.Value) []*Node {
	if planned == cty.NilVal || !planned.IsKnown() || len(value.Elements(planned)) >= len(members) || slices.ContainsFunc(members, (*Node).Varies) {
		return members
	}
	var kept []*Node
	for i, partner := range c.pair(members, value.Elements(planned)) {
		if partner >= 0 {
			kept = append(kept, members[i])
		}
	}
	return kept
}

// plannedElement finds what the plan makes of a stored element.
func (c *comparison) plannedElement(member *Node, element, planned cty.Value) cty.Value {
	if planned == cty.NilVal || !planned.IsKnown() {
		return planned
	}
	candidates := value.Elements(planned)
	if !member.IsCollection() || len(candidates) > maxPaired {
		return cty.NilVal
	}
	best, least := value.Unknown, 0.0
	for i, candidate := range candidates {
		cost := c.cost(member, candidate)
		if value.Alike(candidate, element) {
			cost -= 0.01
		}
		if i == 0 || cost < least {
			best, least = candidate, cost
		}
	}
	return best
}

// pair gives each member the index of its element, or -1.
func (c *comparison) pair(members []*Node, elements []cty.Value) []int {
	partners := make([]int, len(members))
	free := map[string][]int{}
	for j, element := range elements {
		text := fingerprint(element)
		free[text] = append(free[text], j)
	}
	taken := make([]bool, len(elements))
	var left, right []int
	for i, member := range members {
		text := fingerprint(member.Value())
		if partners[i] = -1; len(free[text]) > 0 {
			partners[i], free[text] = free[text][0], free[text][1:]
			taken[partners[i]] = true
		} else {
			left = append(left, i)
		}
	}
	for j := range elements {
		if !taken[j] {
			right = append(right, j)
		}
	}
	if len(left)*len(right) > maxPaired*maxPaired {
		for k := range min(len(left), len(right)) {
			partners[left[k]] = right[k]
		}
		return partners
	}
	type match struct {
		i, j int
		cost float64
	}
	var matches []match
	for _, i := range left {
		for _, j := range right {
			nearness := float64(max(i-j, j-i)) / float64(1000*max(len(members), len(elements)))
			matches = append(matches, match{i, j, c.cost(members[i], elements[j]) + nearness})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.cost, b.cost) })
	for _, m := range matches {
		if partners[m.i] < 0 && !taken[m.j] {
			partners[m.i], taken[m.j] = m.j, true
		}
	}
	return partners
}

func fingerprint(v cty.Value) string {
	if text, ok := value.Text(v); ok {
		return text
	}
	return value.Render(v)
}

// cost is 0 for a member that fits the element, and grows with each difference.
func (c *comparison) cost(member *Node, element cty.Value) float64 {
	if !member.Known() {
		return 0.5
	}
	trial := &comparison{exact: c.exact}
	trial.compare(member, element, cty.NilVal, value.Null, nil)
	cost := 0.0
	for _, mismatch := range trial.found {
		if mismatch.Kind == Unset {
			cost += 0.1
			continue
		}
		now, _ := mismatch.Node.Text()
		then, _ := value.Text(mismatch.Stored)
		if cost++; now != "" && then != "" {
			cost -= 0.4 * value.Resemblance(now, then)
		}
	}
	return cost
}
