package check

import (
	"maps"
	"slices"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A link is an instance that an argument points at, and the attribute by which it does.
type link struct {
	view
	attribute string
}

// linked returns the instances of a type that the argument points at, by a reference or by spelling
// out the target attribute.
func (s *checker) linked(v view, pattern, typeName, target string) []link {
	var found []link
	for _, o := range s.feedsAt(v, pattern) {
		if o.managed() && o.role == trace.Verbatim && o.block.Addr.Type == typeName {
			found = append(found, link{s.view(v.world, o.Instance), o.Path.Head()})
		}
	}
	for _, constant := range v.constants(pattern) {
		name, _ := value.Text(constant.Value())
		for _, named := range s.byValue(v.world, typeName, target)[name] {
			// One name may mean different things in two regions or accounts.
			if named.block.Provider == v.block.Provider {
				found = append(found, link{named, target})
			}
		}
	}
	return slices.DeleteFunc(found, func(to link) bool { return to.block == v.block || to.body == nil })
}

type attributeInWorld struct {
	world               *trace.World
	typeName, attribute string
}

// byValue indexes the instances of a type by an argument's value.
func (s *checker) byValue(world *trace.World, typeName, attribute string) map[string][]view {
	key := attributeInWorld{world, typeName, attribute}
	if s.names[key] == nil {
		s.names[key] = map[string][]view{}
		for _, block := range s.byType[typeName] {
			for _, v := range s.viewsIn(world, block) {
				if name, ok := value.Text(v.body.Attr(attribute).Value()); ok && name != "" {
					s.names[key][name] = append(s.names[key][name], v)
				}
			}
		}
	}
	return s.names[key]
}

// A hold is a block that would keep another from being deleted, if that were replaced.
type hold struct {
	holder, held *config.Resource
	fact         *facts.Blocking
}

func (s *checker) findHolds() []hold {
	var holds []hold
	asked := map[hold]bool{}
	for _, typeName := range slices.Sorted(maps.Keys(s.byType)) {
		for _, fact := range s.facts.Blockings(typeName) {
			for _, holder := range s.byType[fact.Blocker] {
				for _, held := range s.heldBy(holder, fact) {
					h := hold{holder, held, fact}
					if !asked[h] && s.createsFirst(held) == nil && !lifecycle.PreventsDestroy(held) && !s.replacedWith(holder, held) {
						holds = append(holds, h)
					}
					asked[h] = true
				}
			}
		}
	}
	return holds
}

func (s *checker) heldBy(holder *config.Resource, fact *facts.Blocking) []*config.Resource {
	if s.ignores(holder, split(fact.Link)) {
		return nil // the link was handed to something outside, such as a deployment tool
	}
	var held []*config.Resource
	for _, v := range s.possible(holder) {
		for _, to := range s.linked(v, fact.Link, fact.Type, fact.Target) {
			if !to.hasAny(fact.Unless) && s.replaceable(to, fact, s.forces(holder, split(fact.Link))) {
				held = append(held, to.block)
			}
		}
	}
	return held
}

// replaceable reports whether an edit of what the block sets can replace it. Where the holder
// follows a new name, only a replacement under the old one counts.
func (s *checker) replaceable(v link, fact *facts.Blocking, holderFollows bool) bool {
	if len(v.block.ReplaceTriggeredBy) > 0 || !s.facts.Probed(fact.Type) {
		return true
	}
	name := s.facts.UniqueName(fact.Type)
	return slices.ContainsFunc(arguments(v.block.Body), func(a argument) bool {
		pattern := a.pattern()
		naming := pattern == v.attribute || name != nil && (pattern == name.Argument || pattern == name.Prefix)
		if pattern == regionArgument || holderFollows && (naming || v.mayOmit(pattern)) {
			return false
		}
		return s.forces(v.block, a.names) && v.sets(pattern)
	})
}
