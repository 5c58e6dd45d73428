package check

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A view is one instance of a block in one world.
type view struct {
	block *config.Resource
	instanceInWorld
	body *trace.Node
}

type instanceInWorld struct {
	instance addr.Instance
	world    *trace.World
}

type blockInWorld struct {
	block *config.Resource
	world *trace.World
}

func (s *checker) view(world *trace.World, instance addr.Instance) view {
	key := instanceInWorld{instance, world}
	if s.bodies[key] == nil {
		s.bodies[key] = world.Body(instance)
	}
	return view{s.blocks[instance.Static()], key, s.bodies[key]}
}

func (s *checker) viewsIn(world *trace.World, block *config.Resource) []view {
	key := blockInWorld{block, world}
	views, done := s.views[key]
	if !done {
		for _, instance := range world.Instances(block) {
			views = append(views, s.view(world, instance))
		}
		s.views[key] = views
	}
	return views
}

// usual returns a block's instances under the inputs at hand. Where those switch it off, it returns
// what other inputs could make of it.
func (s *checker) usual(block *config.Resource) []view {
	if views := s.viewsIn(s.static, block); len(views) > 0 {
		return views
	}
	return s.viewsIn(s.open, block)
}

// possible returns a block's instances under any inputs.
func (s *checker) possible(block *config.Resource) []view {
	return slices.Concat(s.viewsIn(s.static, block), s.viewsIn(s.open, block))
}

// constants returns the known plain values that the argument may have.
func (v view) constants(pattern string) []*trace.Node {
	var found []*trace.Node
	for p := range v.body.Possibilities(split(pattern)...) {
		if p.Role != trace.Verbatim || !p.Settled {
			continue
		}
		if _, plain := value.Text(p.Node.Value()); plain {
			found = append(found, p.Node)
		}
	}
	return found
}

// has reports whether the argument may have the value.
func (v view) has(pattern, wanted string) bool {
	return slices.ContainsFunc(v.constants(pattern), func(n *trace.Node) bool {
		text, _ := value.Text(n.Value())
		return text == wanted
	})
}

// hasAny reports whether any of the arguments may have the value given for it.
func (v view) hasAny(values map[string]string) bool {
	for pattern, wanted := range values {
		if v.has(pattern, wanted) {
			return true
		}
	}
	return false
}

// hasAll is hasAny for all of them.
func (v view) hasAll(values map[string]string) bool {
	for pattern, wanted := range values {
		if !v.has(pattern, wanted) {
			return false
		}
	}
	return true
}

// sets reports whether the argument may be other than null.
func (v view) sets(pattern string) bool {
	for p := range v.body.Possibilities(split(pattern)...) {
		if p.Role != trace.Deciding && (p.Source != nil || p.Settled && !p.Node.Value().IsNull()) {
			return true
		}
	}
	return false
}

// mayOmit reports whether the argument may be null, as an optional input is.
func (v view) mayOmit(pattern string) bool {
	for p := range v.body.Possibilities(split(pattern)...) {
		optional := p.Source != nil && p.Source.Kind == trace.Input && len(p.Source.Path) > 0
		if p.Role == trace.Verbatim && (optional || p.Settled && p.Node.Value().IsNull()) {
			return true
		}
	}
	return false
}

// worldFor returns the world in which to look at a module, as usual does for a block.
func (s *checker) worldFor(module *config.Module) *trace.World {
	if len(s.static.Modules(module)) > 0 {
		return s.static
	}
	return s.open
}

// providerUsers returns one instance for each provider block that is in use.
func (s *checker) providerUsers() []view {
	var users []view
	seen := map[*config.Provider]bool{nil: true}
	for _, block := range slices.Concat(s.managed, s.data) {
		if views := s.usual(block); len(views) > 0 && !seen[block.Provider] {
			seen[block.Provider], users = true, append(users, views[0])
		}
	}
	return users
}

// A repeater is a resource, a data source or a module call with count or for_each.
type repeater struct {
	address  string
	meta     *config.Meta
	argument *hclsyntax.Attribute
}

func (s *checker) repeaters() []repeater {
	var found []repeater
	for _, block := range s.metas() {
		if argument := cmp.Or(block.Count, block.ForEach, block.Enabled); argument != nil {
			found = append(found, repeater{block.address, block.Meta, argument})
		}
	}
	return found
}
