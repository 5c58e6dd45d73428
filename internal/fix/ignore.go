package fix

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// ignored is a path that a candidate ignores. guarded says that it adds a trigger for later edits.
type ignored struct {
	block   *config.Resource
	path    plan.Path
	guarded bool
}

// ignore adds an entry to the block's ignore_changes, for as much of the path as an entry can name.
func (s *stack) ignore(block *config.Resource, path plan.Path, why string) *Candidate {
	path, entry := s.ignorable(block, path)
	return &Candidate{
		Title:   fmt.Sprintf("Ignore changes to %s of %s", entry, block.Addr),
		Cost:    fmt.Sprintf("An edit of %s no longer reaches the plan, until the object is replaced for another reason.", entry),
		Ops:     []edit.Op{edit.Include{Slot: lifecycleSlot(block, "ignore_changes"), Comment: why, Text: entry}},
		ignores: []ignored{{block: block, path: path}},
		effects: effects{alters: []argument{{block.Header, path.Head()}}},
	}
}

// ignorable returns the longest part of the path that ignore_changes can name, and the entry that names it.
func (s *stack) ignorable(block *config.Resource, path plan.Path) (plan.Path, string) {
	entry, body := path.Head(), block.Body
	for i := 1; i < len(path); i++ {
		holder, known := s.Facts.Argument(block.Addr.Type, path[:i].Pattern())
		name, named := path[i].Name()
		_, afterIndex := path[i-1].Index()
		switch {
		case !named && holder.Set, !named && !holder.Block && known:
			return path[:i], entry
		case !named:
			entry += path[i].String()
		case afterIndex || holder.Block || !known && body != nil && len(config.NestedBlocks(body, path.Head())) > 0:
			entry += "." + name
		case s.holdsObject(block, path[:i]):
			if !hclsyntax.ValidIdentifier(name) {
				return path[:i], entry
			}
			entry += "." + name
		default:
			// Only brackets work on a map, and what lies inside its values cannot be named.
			return path[:i+1], entry + path[i].String()
		}
	}
	return path, entry
}

// holdsObject reports whether the value at the path is an object and no map. Terraform takes a key in
// brackets for the whole of an object, and skips a key after a dot in a map (processIgnoreChangesIndividual).
func (s *stack) holdsObject(block *config.Resource, path plan.Path) bool {
	holder, known := s.Facts.Argument(block.Addr.Type, path.Pattern())
	if holder.Map {
		return false
	}
	return slices.ContainsFunc(s.world.Instances(block), func(instance addr.Instance) bool {
		node := s.configured(instance, path)
		if node == nil || !node.IsMapping() || node.Value().Type().IsMapType() {
			return false
		}
		// Without a schema, nothing but strings is most likely a map, such as labels.
		return known || s.Facts.Traits(block.Addr.Type).Verbatim || slices.ContainsFunc(node.Members(), (*trace.Node).IsCollection)
	})
}

// keepDrift offers the ways to leave an outside change in place.
func (s *stack) keepDrift(c *cause.Cause) []*Candidate {
	starts := arguments(c.Starts)
	return []*Candidate{each(starts, s.ignoreOutsideTags), s.ignoreNarrowly(starts, "Managed outside this configuration.")}
}

// ignoreNarrowly ignores no more than the parts in which the live objects differ.
func (s *stack) ignoreNarrowly(starts []cause.Start, why string) *Candidate {
	return each(starts, func(start cause.Start) *Candidate {
		block := s.block(start.Change.Addr.Resource)
		if block == nil {
			return nil
		}
		paths := []plan.Path{start.Path}
		if node := s.configured(start.Change.Addr, start.Path); value.IsMapping(start.Stored) && node != nil && !node.IsSequence() {
			paths = differingKeys(start)
		}
		return each(paths, func(path plan.Path) *Candidate { return s.ignore(block, path, why) })
	})
}

func differingKeys(start cause.Start) []plan.Path {
	var paths []plan.Path
	for key, stored := range value.Members(start.Stored) {
		if !value.Alike(stored, value.At(start.Configured, key)) {
			paths = append(paths, start.Path.With(key))
		}
	}
	return paths
}

// ignoreOutsideTags has the provider overlook tags that only the live object has.
func (s *stack) ignoreOutsideTags(start cause.Start) *Candidate {
	block, fact := s.Config.Resource(start.Change.Addr.Resource), s.Facts.IgnoreTags(start.Change.Addr.Type)
	if block == nil || fact == nil || block.Provider == nil || block.Provider.Block == nil {
		return nil
	}
	keys := s.outsideTags(start)
	if len(keys) == 0 || s.secret(start.Change, start.Path) {
		return nil
	}
	c := &Candidate{
		Title:   fmt.Sprintf("Leave %s to others, by %s in the provider", list(keys), fact.Block),
		Cost:    "No resource under this provider block can set or see that key any more.",
		refresh: true,
	}
	for _, tags := range s.Facts.Tags(block.Addr.Type) {
		c.alters = append(c.alters, argument{block.Header, tags.Argument})
	}
	for _, key := range keys {
		c.Ops = append(c.Ops, edit.Include{Slot: edit.Slot{Block: block.Provider.Block.Range(), In: fact.Block, Name: fact.Keys}, Text: key})
	}
	return c
}

// outsideTags returns the quoted keys of the tags at the start that the plan would remove.
func (s *stack) outsideTags(start cause.Start) []string {
	var keys []string
	for _, tags := range s.Facts.Tags(start.Change.Addr.Type) {
		if tags.Argument != start.Path.Head() {
			continue
		}
		keysOf := func(object *plan.Object) []string {
			var found []string
			for key, member := range value.Members(value.Attr(object.Value(), tags.Argument)) {
				name, named := key.Name()
				if !named {
					name, _ = value.Text(value.Attr(member, tags.Key))
				} else if !start.Path.Overlaps(plan.Attr(tags.Argument, name)) {
					continue
				}
				found = append(found, quoted(name))
			}
			return found
		}
		kept := keysOf(start.Change.After)
		keys = append(keys, slices.DeleteFunc(keysOf(start.Change.Before), func(key string) bool { return slices.Contains(kept, key) })...)
	}
	return keys
}
