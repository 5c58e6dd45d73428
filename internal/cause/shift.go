package cause

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A row is the instances of one block that differ only in one count index.
type row struct {
	// counted is the call or, with the root, the resource itself that the index belongs to.
	counted addr.Module
	rest    addr.Instance
}

// rowsOf returns a row for each count index in an address.
func rowsOf(instance addr.Instance) []row {
	var rows []row
	if _, indexed := instance.Key.Index(); indexed {
		rows = append(rows, row{rest: instance.Instance(addr.Key{})})
	}
	for in := instance.Module; !in.IsRoot(); {
		parent, name, key := in.Split()
		if _, indexed := key.Index(); indexed {
			rest := instance
			rest.Module = rest.Module.Static()
			rows = append(rows, row{parent.Child(name, addr.Key{}), rest})
		}
		in = parent
	}
	return rows
}

// pairShifts finds the counts in which an element came or went before the end, so that each later
// instance takes over its neighbour's values.
func (a *analyzer) pairShifts() {
	members := map[row][]*subject{}
	var rows []row
	for _, s := range a.subjects {
		if s.Deposed != "" || s.Addr.Mode != addr.Managed || s.Reason == plan.Tainted {
			continue
		}
		for _, r := range rowsOf(s.Addr) {
			if members[r] = append(members[r], s); len(members[r]) == 2 {
				rows = append(rows, r)
			}
		}
	}
	for _, r := range rows {
		moves := shifts(members[r])
		if len(moves) == 0 || a.moved[moves[0].To] != nil || a.computedFromIndex(moves[0]) {
			continue
		}
		c := a.shifted(r, members[r][0])
		// With as many instances as before, the elements may have been edited in place.
		c.Proven = c.Proven && slices.ContainsFunc(members[r], func(s *subject) bool { return s.Before == nil || s.After == nil })
		c.Moves = append(c.Moves, moves...)
		for _, s := range members[r] {
			// An instance before the first that slid changes for reasons of its own.
			if s.Action == plan.Create || s.Action == plan.Delete || slices.ContainsFunc(moves, func(m Move) bool { return m.From == s.Addr || m.To == s.Addr }) {
				a.moved[s.Addr] = c
			}
		}
	}
}

// computedFromIndex reports whether two instances get what slid between them from the same literals and sources, as
// with cidrsubnet(range, 8, offset + count.index). No element of a list is then behind the slide.
func (a *analyzer) computedFromIndex(m Move) bool {
	from, to := a.byAddr[m.From], a.byAddr[m.To]
	if to.block == nil || from.After == nil || to.Before == nil {
		return false
	}
	one, other := a.applied.Body(m.From), a.applied.Body(m.To)
	for _, name := range differingNames(to.Before.Value(), to.After.Value()) {
		n := other.Attr(name)
		if n.Missing() || !value.Alike(value.Attr(to.After.Value(), name), value.Attr(from.Before.Value(), name)) {
			continue
		}
		sameText := func(x, y *trace.Node) bool { return x.Range() == y.Range() }
		sameSource := func(x, y *trace.Source) bool { return x.Instance == y.Instance && slices.Equal(x.Path, y.Path) }
		if !slices.EqualFunc(n.Sources(), one.Attr(name).Sources(), sameSource) || !slices.EqualFunc(n.Literals(), one.Attr(name).Literals(), sameText) {
			return false
		}
	}
	return true
}

// shifts pairs each instance with the neighbour whose old values it takes in all that differs.
func shifts(members []*subject) []Move {
	if !slices.ContainsFunc(members, func(s *subject) bool { return s.Before != nil && s.After != nil }) {
		return nil
	}
	// Only what tells the old objects apart can show which of them an instance takes after.
	holders := map[[2]string][]*subject{}
	for _, s := range members {
		for key, member := range value.Members(s.Before.Value()) {
			if name, _ := key.Name(); givesUp(s, key) {
				at := [2]string{name, value.Render(member)}
				holders[at] = append(holders[at], s)
			}
		}
	}
	var moves []Move
	taken := map[*subject]bool{}
	for _, s := range members {
		for key, after := range value.Members(s.After.Value()) {
			if !after.IsWhollyKnown() {
				continue
			}
			name, _ := key.Name()
			olds := holders[[2]string{name, value.Render(after)}]
			if len(olds) == 1 && olds[0] != s && !taken[olds[0]] && !value.Empty(after) && takesAfter(s, olds[0]) {
				moves, taken[olds[0]] = append(moves, Move{olds[0].Addr, s.Addr}), true
				break
			}
		}
	}
	return moves
}

// givesUp reports whether an instance loses a value. One that it keeps has not slid anywhere.
func givesUp(s *subject, key addr.Key) bool {
	after := value.At(s.After.Value(), key)
	return after.IsWhollyKnown() && !value.Alike(after, value.At(s.Before.Value(), key))
}

// takesAfter reports whether most of the known values that are new to an instance are the old object's.
// The rest may be made from the index itself.
func takesAfter(s, old *subject) bool {
	same, other := 0, 0
	for key, after := range value.Members(s.After.Value()) {
		switch {
		case !after.IsWhollyKnown() || value.Empty(after) || value.Alike(after, value.At(s.Before.Value(), key)):
		case value.Alike(after, value.At(old.Before.Value(), key)):
			same++
		default:
			other++
		}
	}
	return same > 0 && same >= other
}

func (a *analyzer) shifted(r row, s *subject) *Cause {
	name := r.rest.Resource.Static().String()
	var meta *config.Meta
	if call := a.call(r.counted); !r.counted.IsRoot() && call != nil {
		name, meta = r.counted.Static().String(), &call.Meta
	} else if s.block != nil {
		meta = &s.block.Meta
	}
	c := &Cause{
		Kind: Address, Proven: true, Shifted: true,
		Summary: "The instances of " + name + " slide to other indexes, because an element came or went before the end of the list",
		Advice:  "key the instances with for_each, and add moved blocks (tfblame fix)",
	}
	if meta == nil {
		return a.intern(name, c)
	}
	if c.At = repeater(meta); meta.Module.Downloaded {
		c.At, c.Advice = a.listBehind(r, meta), "add moved blocks for the indexes, or change the list only at its end"
	}
	return a.intern("", c)
}

// listBehind is the user's own list behind a count in a downloaded module, or else the module's call.
func (a *analyzer) listBehind(r row, meta *config.Meta) hcl.Range {
	in := r.rest.Module
	if !r.counted.IsRoot() {
		in, _, _ = r.counted.Split()
	}
	if x := a.applied.Expansion(in, meta); x != nil {
		lost := slices.Concat(invert.Lost(x, addr.IndexKey(len(x.Keys)), len(x.Keys)+1)...)
		slices.SortStableFunc(lost, func(x, y invert.Suspect) int { return cmp.Compare(y.Weight, x.Weight) })
		for _, suspect := range lost {
			if !suspect.Module.Downloaded && suspect.Kind == invert.Removed && suspect.Name == "" {
				return suspect.At
			}
		}
	}
	return outermostDownloaded(meta.Module).Call.Header
}
