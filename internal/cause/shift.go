package cause

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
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
	members := map[row][]*instanceChange{}
	var rows []row
	for _, ch := range a.changes {
		if ch.Deposed != "" || ch.Addr.Mode != addr.Managed || ch.Reason == plan.Tainted {
			continue
		}
		for _, r := range rowsOf(ch.Addr) {
			if members[r] = append(members[r], ch); len(members[r]) == 2 {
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
		c.uncertain = c.uncertain || !slices.ContainsFunc(members[r], func(ch *instanceChange) bool { return ch.Before == nil || ch.After == nil })
		c.Moves = append(c.Moves, moves...)
		for _, ch := range members[r] {
			// An instance before the first that slid changes for reasons of its own.
			if ch.Action == plan.Create || ch.Action == plan.Delete || slices.ContainsFunc(moves, func(m Move) bool { return m.From == ch.Addr || m.To == ch.Addr }) {
				a.moved[ch.Addr] = c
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
func shifts(members []*instanceChange) []Move {
	if !slices.ContainsFunc(members, func(ch *instanceChange) bool { return ch.Before != nil && ch.After != nil }) {
		return nil
	}
	// Only what tells the old objects apart can show which of them an instance takes after.
	holders := map[[2]string][]*instanceChange{}
	for _, ch := range members {
		for key, member := range value.Members(ch.Before.Value()) {
			if name, _ := key.Name(); givesUp(ch, key) {
				at := [2]string{name, value.Render(member)}
				holders[at] = append(holders[at], ch)
			}
		}
	}
	var moves []Move
	taken := map[*instanceChange]bool{}
	for _, ch := range members {
		for key, after := range value.Members(ch.After.Value()) {
			if !after.IsWhollyKnown() {
				continue
			}
			name, _ := key.Name()
			olds := holders[[2]string{name, value.Render(after)}]
			if len(olds) == 1 && olds[0] != ch && !taken[olds[0]] && !value.Empty(after) && takesAfter(ch, olds[0]) {
				moves, taken[olds[0]] = append(moves, Move{olds[0].Addr, ch.Addr}), true
				break
			}
		}
	}
	return moves
}

// givesUp reports whether an instance loses a value. One that it keeps has not slid anywhere.
func givesUp(ch *instanceChange, key addr.Key) bool {
	after := value.At(ch.After.Value(), key)
	return after.IsWhollyKnown() && !value.Alike(after, value.At(ch.Before.Value(), key))
}

// takesAfter reports whether most of the known values that are new to an instance are the old object's.
// The rest may be made from the index itself.
func takesAfter(ch, old *instanceChange) bool {
	same, other := 0, 0
	for key, after := range value.Members(ch.After.Value()) {
		switch {
		case !after.IsWhollyKnown() || value.Empty(after) || value.Alike(after, value.At(ch.Before.Value(), key)):
		case value.Alike(after, value.At(old.Before.Value(), key)):
			same++
		default:
			other++
		}
	}
	return same > 0 && same >= other
}

func (a *analyzer) shifted(r row, ch *instanceChange) *Cause {
	name := r.rest.Resource.Static().String()
	var meta *config.Meta
	if call := a.call(r.counted); !r.counted.IsRoot() && call != nil {
		name, meta = r.counted.Static().String(), &call.Meta
	} else if ch.block != nil {
		meta = &ch.block.Meta
	}
	c := &Cause{
		Kind: Address, grounds: evidence.SameObject, Readdressing: Readdressing{Shifted: true},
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
