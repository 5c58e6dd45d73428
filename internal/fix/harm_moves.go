package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// wrongAddresses finds the signs that a move gives an object to an address that is not its own: the
// object does not survive there, or a user of the address gets another object's value.
func (h *comparison) wrongAddresses() (found []objection) {
	moves := h.newMoves()
	if len(moves.by) == 0 {
		return nil
	}
	for _, is := range h.after.Plan.Changes {
		if !acts(is) || is.Before == nil || is.Deposed != "" {
			continue
		}
		if moves.by[is.Addr] != nil && is.Destroys() && !h.goesAnyway(is) {
			found = object(found, is.Addr, "", fmt.Sprintf("the plan would %s %s after its move from %s", is.Action, is.Addr, is.OldAddr()))
		}
		if body := h.after.world.Body(is.Addr); body != nil && is.After != nil {
			explained := slices.ContainsFunc(h.causesOf(is.OldAddr()), func(c *cause.Cause) bool { return h.fixed[c] == nil })
			for _, key := range body.Keys() {
				taken := moves.misplaced(body.Member(key), value.At(is.Before.Value(), key), value.At(is.After.Value(), key), explained)
				if name, _ := key.Name(); taken != nil {
					found = object(found, taken.Addr, "", fmt.Sprintf("%s of %s would change because %s moves to %s", name, is.Addr, taken.OldAddr(), taken.Addr))
				}
				if name, _ := key.Name(); moves.by[is.Addr] != nil {
					found = object(found, is.Addr, "", h.takesNeighbours(is, name, body.Member(key), moves))
				}
			}
		}
	}
	for _, is := range h.after.Plan.Outputs {
		if output := h.after.Config.Root.Outputs[is.Name]; output != nil && output.Value != nil && is.Action == plan.Update {
			// No cause speaks for an output, so only another object's value counts against it.
			if taken := moves.misplaced(h.after.world.EvalIn(addr.Module{}, output.Value.Expr), is.Before.Value(), is.After.Value(), true); taken != nil {
				found = object(found, taken.Addr, "", fmt.Sprintf("the output %s would change because %s moves to %s", is.Name, taken.OldAddr(), taken.Addr))
			}
		}
	}
	return found
}

// takesNeighbours objects where an object leaves its index, and an argument that held the value of one
// instance of a count would then get that of another, which stayed behind.
func (h *comparison) takesNeighbours(is *plan.Change, name string, node *trace.Node, m moves) string {
	if old := slots(is.OldAddr()); len(old) == len(slots(is.Addr)) && is.OldAddr().Key == is.Addr.Key || !differs(is, plan.Attr(name)) {
		return ""
	}
	before := value.Attr(is.Before.Value(), name)
	for _, source := range node.Sources() {
		if source.Kind != trace.Attribute || len(slots(source.Instance)) == 0 || m.by[source.Instance] != nil {
			continue
		}
		held := func(object *plan.Change) bool {
			if object == nil {
				return false
			}
			part := value.At(object.Before.Value(), source.Path...)
			return len(value.Texts(part)) > 0 && holdsText(before, part)
		}
		if held(h.is.Change(source.Instance)) {
			continue
		}
		for _, neighbour := range h.is.Instances(source.Instance.Static()) {
			if held(neighbour) && !slices.ContainsFunc(node.Sources(), func(other *trace.Source) bool { return other.Instance == neighbour.Addr }) {
				return fmt.Sprintf("%s of %s would get the value of %s in place of that of %s", name, is.Addr, source.Instance, neighbour.Addr)
			}
		}
	}
	return ""
}

// goesAnyway reports whether a moved object is destroyed for a reason that is not the move.
func (h *comparison) goesAnyway(is *plan.Change) bool {
	// One moved block for a whole module or block carries along objects that no cause has paired.
	paired := slices.ContainsFunc(h.causesOf(is.OldAddr()), func(c *cause.Cause) bool {
		return slices.ContainsFunc(c.Moves, func(move cause.Move) bool { return move.From == is.OldAddr() })
	})
	return h.mayDestroy(is) || is.Reason == plan.Tainted || !paired && h.was.Change(is.OldAddr()).Destroys()
}

// moves are the objects that the offers move, by their new address.
type moves struct {
	by map[addr.Instance]*plan.Change
	// others holds every object that moves or is deleted, by type.
	others map[string][]*plan.Change
	// left holds, by type, the objects that a fix knows to have left a list. Their users must take others.
	left map[string][]*plan.Change
}

func (h *comparison) newMoves() moves {
	m := moves{map[addr.Instance]*plan.Change{}, map[string][]*plan.Change{}, map[string][]*plan.Change{}}
	for _, is := range h.after.Plan.Changes {
		was := h.was.Change(is.Addr)
		moved := is.MovedFrom != nil && (was == nil || was.OldAddr() != is.OldAddr())
		if moved && is.Deposed == "" {
			m.by[is.Addr] = is
		}
		if is.Action == plan.Delete && h.mayDestroy(is) {
			m.left[is.Addr.Type] = append(m.left[is.Addr.Type], is)
		} else if moved || is.Action == plan.Delete {
			m.others[is.Addr.Type] = append(m.others[is.Addr.Type], is)
		}
	}
	return m
}

// misplaced returns a moved object from which a value takes something that it did not hold before,
// or nil. explained says that an edit may have changed the value.
func (m moves) misplaced(node *trace.Node, before, after cty.Value, explained bool) *plan.Change {
	if value.Alike(before, after) || value.Empty(before) {
		return nil
	}
	// A block of which there is one is a list of one. Positions in a longer list may be a set's.
	single := len(value.Elements(before)) == 1 && len(value.Elements(after)) == 1
	if keys := node.Keys(); len(keys) > 0 && (value.IsMapping(before) || single) {
		for _, key := range keys {
			if taken := m.misplaced(node.Member(key), value.At(before, key), value.At(after, key), explained); taken != nil {
				return taken
			}
		}
		return nil
	}
	for _, source := range node.Sources() {
		moved := m.by[source.Instance]
		if moved == nil || source.Kind != trace.Attribute || differs(moved, source.Path) {
			continue
		}
		held := func(object *plan.Change) bool {
			return holdsText(before, value.At(object.Before.Value(), source.Path...))
		}
		switch own := held(moved); {
		case own && !rearranged(before, after), !own && slices.ContainsFunc(m.left[moved.Addr.Type], held):
		case own, !explained && after.IsWhollyKnown(), slices.ContainsFunc(m.others[moved.Addr.Type], held):
			return moved
		}
	}
	return nil
}

// holdsText reports whether every text in part is in some text of the whole.
func holdsText(whole, part cty.Value) bool {
	texts := value.Texts(whole)
	return !slices.ContainsFunc(value.Texts(part), func(wanted string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, wanted) })
	})
}

// rearranged reports whether two texts have the same characters, as where two values have changed places.
func rearranged(before, after cty.Value) bool {
	letters := func(v cty.Value) []byte {
		return slices.Sorted(slices.Values([]byte(strings.Join(value.Texts(v), ""))))
	}
	return after.IsWhollyKnown() && slices.Equal(letters(before), letters(after)) && !sameSet(before, after)
}
