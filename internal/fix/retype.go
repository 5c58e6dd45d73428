package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// minShared is how many values an old and a new object must share to be taken for one. The trial
// settles it: the import must succeed, and the object must not be replaced.
const minShared = 2

// carryOver offers removed and import blocks where an upgrade gives an object another type.
func (s *stack) carryOver(c *cause.Cause) []*Candidate {
	moves := s.retypings(c)
	var candidates []*Candidate
	// Where a type keeps the API's id under a name of its own, its id is one that the provider made up.
	for _, identity := range append([]string{"TYPE_id"}, s.Facts.IDs("")...) {
		candidates = append(candidates, each(moves, func(move cause.Move) *Candidate {
			return s.retype(move, strings.Replace(identity, "TYPE", noun(move.From.Type), 1))
		}))
	}
	return candidates
}

// retypings pairs each deleted object of the cause with the one new object of another type that is most like it.
func (s *stack) retypings(c *cause.Cause) []cause.Move {
	var moves []cause.Move
	taken, unpaired := map[*plan.Change]bool{}, map[addr.Resource]bool{}
	for _, old := range c.Changes {
		if old.Action != plan.Delete || old.Reason != plan.NoResourceConfig {
			continue
		}
		var best *plan.Change
		top, tied := minShared-1, false
		for _, fresh := range s.Plan.Changes {
			if fresh.Action != plan.Create || taken[fresh] || !kindred(old.Addr, fresh.Addr) {
				continue
			}
			if shared := sharedValues(old, fresh); shared > top {
				best, top, tied = fresh, shared, false
			} else if shared == top {
				tied = true
			}
		}
		if best != nil && !tied {
			moves, taken[best] = append(moves, cause.Move{From: old.Addr, To: best.Addr}), true
		} else {
			unpaired[old.Addr.Static()] = true
		}
	}
	// A removed block forgets all its instances, and would spare one that is meant to go.
	return slices.DeleteFunc(moves, func(move cause.Move) bool { return unpaired[move.From.Static()] })
}

// kindred reports whether two instances of one module have different types with a word in common.
func kindred(a, b addr.Instance) bool {
	words := strings.Split(noun(b.Type), "_")
	return a.Module == b.Module && a.Type != b.Type &&
		(a.Name == b.Name || slices.ContainsFunc(strings.Split(noun(a.Type), "_"), func(word string) bool { return slices.Contains(words, word) }))
}

func sharedValues(old, fresh *plan.Change) int {
	had, shared := map[string]bool{}, 0
	for _, l := range leaves(old.Before.Value(), nil) {
		text, _ := value.Text(l.value)
		had[text] = !value.Empty(l.value)
	}
	for _, l := range leaves(fresh.After.Value(), nil) {
		if text, _ := value.Text(l.value); had[text] && l.path.Head() != "region" {
			shared++
		}
	}
	return shared
}

// retype forgets the object under its old type, and imports it under the new one by an attribute.
func (s *stack) retype(move cause.Move, identity string) *Candidate {
	old := s.Index.Change(move.From)
	anchor, ok := s.anchor(s.Config.Root, move.To.Resource)
	if old == nil || !ok || s.secret(old, plan.Attr(identity)) {
		return nil
	}
	id, _ := value.Text(value.Attr(old.Before.Value(), identity))
	if id == "" {
		return nil
	}
	c := &Candidate{
		Title: fmt.Sprintf("Keep the object of %s, and import it as %s", move.From.Static(), move.To.Static()),
		Cost:  "The import blocks hold this stack's ids. They and the removed blocks can go after the apply.",
		Ops: []edit.Op{
			edit.After{Block: anchor, Text: importBlock(move.To, id)},
			edit.After{Block: anchor, Text: s.removedBlock(move.From.Static().String())},
		},
		effects: effects{
			neutral: true, forgets: []string{local(move.From.Resource)}, imports: []addr.Instance{move.To},
			readdresses: []func(addr.Instance) bool{func(i addr.Instance) bool { return i == move.From || i == move.To }},
		},
	}
	if !s.atLeast(hasRemoved) {
		c.refusal = "a removed block needs version 1.7 or later"
	}
	return c
}
