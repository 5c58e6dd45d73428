package fix

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/trace"
)

// steady ignores the values that are new on every run.
func (s *stack) steady(p *Problem) *Candidate {
	var parts []*Candidate
	for _, start := range arguments(p.Cause.Starts) {
		block, node := s.block(start.Change.Addr.Resource), s.configured(start.Change.Addr, start.Path)
		if block == nil || node == nil {
			return nil
		}
		for _, path := range purpose.UnstablePaths(node, start.Path) {
			parts = append(parts, s.ignoreUnstable(block, path))
		}
	}
	return combine(parts...)
}

func (s *stack) ignoreUnstable(block *config.Resource, path plan.Path) *Candidate {
	// Another caller of a module may pass a real value where this one passes the time, or fire a job by its output.
	portable := block.Module.Addr.IsRoot() || !s.Facts.Traits(block.Addr.Type).Signal && !s.takesInput(block, path)
	return forAnyCaller(s.ignore(block, path, "The value is new on every run; keep the first."), portable)
}

// takesInput reports whether anything that goes into the path is written outside the block's module.
func (s *stack) takesInput(block *config.Resource, path plan.Path) bool {
	instances := s.world.Instances(block)
	if len(instances) == 0 {
		return true
	}
	for possible := range s.configured(instances[0], path).Possibilities() {
		if possible.Expr != nil && possible.In.Static() != block.Module.Addr {
			return true
		}
	}
	return false
}

// differsBesideUnstable reports whether the stored value differs in more than the unstable calls give.
func (s *stack) differsBesideUnstable(instance addr.Instance, ignored plan.Path, stored cty.Value) bool {
	return slices.ContainsFunc(trace.Mismatches(s.configured(instance, ignored), stored, cty.NilVal), trace.Mismatch.IsSet)
}
