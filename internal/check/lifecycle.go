package check

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/lifecycle"
)

// regionArgument forces a replacement, but one that lands where neither names nor users follow.
const regionArgument = "region"

// createsFirst returns the block whose create_before_destroy holds for this one, or nil.
func (s *checker) createsFirst(block *config.Resource) *config.Resource {
	if setter, holds := s.createFirst().SetBy(block.Addr); holds {
		return s.blocks[setter]
	}
	return nil
}

// ignores reports whether ignore_changes covers the argument at names.
func (s *checker) ignores(block *config.Resource, names []string) bool {
	return lifecycle.Ignores(block, s.facts, addr.Attr(names...))
}

// forces reports whether a change to the argument replaces the block's objects.
func (s *checker) forces(block *config.Resource, names []string) bool {
	return s.facts.ForcesReplacement(block.Addr.Type, joined(names)) && !s.ignores(block, names)
}

// An input is another resource whose replacement reaches a block.
type input struct {
	from     *config.Resource
	replaces bool // else it updates
}

func (s *checker) inputsOf(block *config.Resource) []input {
	inputs, done := s.inputs[block]
	if done {
		return inputs
	}
	seen := map[input]bool{}
	for _, v := range s.possible(block) {
		for _, o := range s.feeds(v.world, v.body.Possibilities()) {
			// What a block sets itself stays the same in its replacement.
			if !o.managed() || o.configured() || s.ignores(block, o.under) {
				continue
			}
			if in := (input{o.block, s.forces(block, o.under)}); !seen[in] {
				seen[in], inputs = true, append(inputs, in)
			}
		}
	}
	s.inputs[block] = inputs
	return inputs
}

// replacedWith reports whether replacing the parent replaces the block too, by whatever chain.
func (s *checker) replacedWith(block, parent *config.Resource) bool {
	answers := map[*config.Resource]bool{parent: true}
	var replaced func(*config.Resource) bool
	updated := func(block *config.Resource) bool {
		return slices.ContainsFunc(s.inputsOf(block), func(in input) bool { return replaced(in.from) })
	}
	replaced = func(block *config.Resource) bool {
		answer, asked := answers[block]
		if asked {
			return answer
		}
		answers[block] = false
		answer = slices.ContainsFunc(s.inputsOf(block), func(in input) bool { return in.replaces && replaced(in.from) })
		for _, entry := range block.ReplaceTriggeredBy {
			target, reference := block.Module.Referenced(entry.Traversal)
			// An update keeps the id.
			byID := slices.Contains(s.facts.IDs(reference.Type), reference.Attribute())
			answer = answer || target != nil && target.Addr.Mode == addr.Managed && (replaced(target) || !byID && updated(target))
		}
		answers[block] = answer
		return answer
	}
	return replaced(block)
}
