package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// adoptLive offers to copy the live values into the configuration: where each is set, and else for
// its one instance.
func (s *stack) adoptLive(c *cause.Cause) []*Candidate {
	cost := "The next outside change is reverted as before."
	if c.Kind == cause.Import {
		cost = "The object is imported as it is, and what the block said is lost."
	}
	return s.writeStored(c, arguments(c.Starts), "Adopt the live %s of %s", cost)
}

// keepObjects offers the stored value of each argument that is not set, and so replaces its object.
func (s *stack) keepObjects(c *cause.Cause) []*Candidate {
	starts := slices.DeleteFunc(arguments(c.Starts), func(start cause.Start) bool {
		return !s.isUnset(start) || start.Change.Action != plan.Replace || !slices.ContainsFunc(start.Change.ReplacePaths, start.Path.Overlaps)
	})
	candidates := s.writeStored(c, starts, "Write the stored %s of %s", "It no longer follows the default.")
	for _, candidate := range candidates {
		if candidate != nil {
			candidate.only = starts
		}
	}
	return candidates
}

func (s *stack) isUnset(start cause.Start) bool {
	node := s.configured(start.Change.Addr, start.Path)
	return node != nil && node.IsNull()
}

// writeStored offers the edits by which the starts of a cause give their stored values. title is a
// format that takes the path and the instance.
func (s *stack) writeStored(c *cause.Cause, starts []cause.Start, title, cost string) []*Candidate {
	all := map[argumentOf]bool{}
	for _, start := range starts {
		all[argumentOf{start.Change.Addr, start.Path.Head()}] = true
	}
	way := func(alone bool) *Candidate {
		return each(starts, func(start cause.Start) *Candidate {
			r := rewriter{stack: s, change: start.Change, block: s.block(start.Change.Addr.Resource), targets: all, respelling: c.Kind == cause.Normalization}
			if r.block == nil || s.world.Body(start.Change.Addr) == nil {
				return nil
			}
			if alone {
				r.targets = map[argumentOf]bool{{start.Change.Addr, start.Path.Head()}: true}
			}
			return r.candidate(c, start, fmt.Sprintf(title, s.region(start).Pattern(), start.Change.Addr), cost)
		})
	}
	// Instances that share an expression may each have a value of their own.
	return []*Candidate{way(false), way(true)}
}

func (r *rewriter) candidate(c *cause.Cause, start cause.Start, title, cost string) *Candidate {
	made := &Candidate{Title: title, Cost: cost, effects: effects{alters: []argument{{r.block.Header, start.Path.Head()}}}}
	switch {
	case r.secret(start.Change, start.Path):
		made.refusal = "the value is sensitive, and is not copied into the source"
	case slices.ContainsFunc(r.change.Elided, func(hidden plan.Path) bool { return hidden.HasPrefix(r.region(start)) && !r.isUnset(start) }):
		made.refusal = "plan text leaves out a part of the stored value"
	case slices.ContainsFunc(r.causesAt(start.Change.Addr, r.region(start)), func(other *cause.Cause) bool { return other.Kind != c.Kind }):
		made.refusal = fmt.Sprintf("%s of %s has a real change too, which would be undone", start.Path.Pattern(), start.Change.Addr)
	case r.try(func() bool { return r.start(start) }):
		var ok bool
		if made.Ops, ok = r.passedAsInputs(r.ops); !ok || len(made.Ops) == 0 {
			return nil
		}
		if r.unlinked {
			made.Cost += " A constant takes the place of a reference."
		}
	default:
		if made.Ops = r.forInstance(start); made.Ops == nil {
			return nil
		}
		made.Title += ", for that instance alone"
	}
	return made
}

// forInstance gives the stored value to one instance of a repeated block, and leaves the others theirs.
func (r *rewriter) forInstance(start cause.Start) []edit.Op {
	key, name := strings.Trim(ownKey(&r.block.Meta), "[]"), start.Path.Head()
	own, stored := r.block.Body.Attributes[name], value.At(r.change.Before.Value(), start.Path...)
	if _, document := value.Document(stored); key == "" || document || stored.IsNull() || len(r.world.Modules(r.block.Module)) > 1 {
		return nil
	}
	test := key + " == " + literal(value.OfKey(r.change.Addr.Key))
	switch {
	case len(start.Path) == 1 && own == nil && !r.isBlock(start.Path, stored):
		return []edit.Op{edit.Set{Slot: edit.Slot{Block: r.block.Block.Range(), Name: name}, Text: test + " ? " + literal(stored) + " : null"}}
	case value.IsCollection(stored):
		return nil
	case len(start.Path) == 1:
		return []edit.Op{edit.Wrap{Argument: own.SrcRange, Before: test + " ? " + literal(stored) + " : "}}
	case len(start.Path) > 2 || !value.IsMapping(value.Attr(r.change.Before.Value(), name)):
		return nil
	}
	choice := test + " ? { " + literal(value.OfKey(start.Path[1])) + " = " + literal(stored) + " } : {}"
	if own == nil {
		return []edit.Op{edit.Set{Slot: edit.Slot{Block: r.block.Block.Range(), Name: name}, Text: choice}}
	}
	return []edit.Op{edit.Wrap{Argument: own.SrcRange, Before: "merge(", After: ", " + choice + ")"}}
}
