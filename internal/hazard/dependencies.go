package hazard

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// dependencies returns every block that the block's new objects wait for. With no configuration,
// what the old objects depended on stands in.
func (s *predictor) dependencies(block addr.Resource) []addr.Resource {
	blocks, done := s.upstream[block]
	if done {
		return blocks
	}
	if s.Graph != nil {
		blocks = s.Graph.Upstream(block)
	} else if i := slices.IndexFunc(s.Index.OfBlock(block), func(c *plan.Change) bool { return c.Before != nil }); i >= 0 {
		blocks = s.recordedDependencies(s.Index.OfBlock(block)[i])
	}
	s.upstream[block] = blocks
	return blocks
}

// recordedDependencies returns the blocks that state lists for the old object. Plan text has no such
// list, so there the configuration and the ids that the object holds stand in.
func (s *predictor) recordedDependencies(change *plan.Change) []addr.Resource {
	if change.Before == nil {
		return nil
	}
	if !s.Plan.Partial() {
		return s.Index.Stored(change).Dependencies
	}
	if s.Graph != nil && s.block(change.Addr.Resource) != nil {
		return s.dependencies(change.Addr.Static())
	}
	var blocks []addr.Resource
	for key, member := range value.Members(change.Before.Value()) {
		name, _ := key.Name()
		if argument, _ := s.Facts.Argument(change.Addr.Type, name); name == "id" || argument.ComputedOnly {
			continue
		}
		for _, part := range leaves(nil, member) {
			if owner := s.owner(part.value); owner != nil && owner != change {
				blocks = append(blocks, owner.Addr.Static())
			}
		}
	}
	return blocks
}

// destroysLast reports whether the old object goes only after its dependents have moved on.
func (s *predictor) destroysLast(change *plan.Change) bool {
	switch {
	case change.Action == plan.Replace:
		return change.CreateFirst
	case change.Action != plan.Delete:
		return false
	case change.Deposed != "":
		return true
	case s.Plan.Form == plan.Saved:
		return s.Index.Stored(change).CreateBeforeDestroy
	}
	_, createsFirst := s.createFirst().SetBy(change.Addr.Resource)
	return createsFirst
}

// everDependedOn adds what the state recorded to a block's dependencies, since create_before_destroy
// stays in the state after the dependency that brought it is gone.
func (s *predictor) everDependedOn(block addr.Resource) []addr.Resource {
	if changes := s.Index.OfBlock(block); len(changes) > 0 {
		return slices.Concat(s.dependencies(block), s.recordedDependencies(changes[0]))
	}
	return s.dependencies(block)
}
