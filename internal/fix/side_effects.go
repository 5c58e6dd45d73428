package fix

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
)

// startsSideEffects names a data source with side effects that the user's plan did not run and a
// trial of the candidate might, or gives nil.
func (s *stack) startsSideEffects(p *Problem, c *Candidate) *config.Resource {
	settles := map[addr.Resource]bool{}
	for _, block := range c.releases {
		settles[block] = true
	}
	if p.Cause != nil {
		for _, change := range p.Cause.Changes {
			settles[change.Addr.Static()] = true
		}
		for _, lookup := range p.Cause.Lookups {
			settles[lookup.Static()] = true
		}
	}
	for _, block := range s.Config.Resources() {
		if block.Addr.Mode != addr.Data || !s.Facts.Traits(block.Addr.TypeName()).SideEffects || s.ran(block) {
			continue
		}
		if s.Plan.Errored || settles[block.Addr] || slices.ContainsFunc(s.Graph.Upstream(block.Addr), func(above addr.Resource) bool { return settles[above] }) {
			return block
		}
	}
	return nil
}

// ran reports whether the user's plan read every instance of the data source.
func (s *stack) ran(block *config.Resource) bool {
	if slices.ContainsFunc(s.Index.Instances(block.Addr), func(c *plan.Change) bool { return c.Action == plan.Read && c.Reason != plan.CheckNested }) {
		return false
	}
	return !slices.ContainsFunc(s.world.Instances(block), func(instance addr.Instance) bool { return s.Plan.Prior[instance] == nil })
}
