package hazard

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// Input is a plan and what is known around it.
type Input struct {
	Plan   *plan.Plan
	Facts  *facts.Facts
	Index  *index.Index   // of Plan; nil has one made
	Config *config.Config // may be nil
	Graph  Graph          // may be nil
	Values Values         // may be nil
	// Planned evaluates Config over the plan, to follow a value that an error refuses. It may be nil.
	Planned *trace.World
	// Show renders a value at a path of a change, masked if it is sensitive. With none, no value is quoted.
	Show func(change *plan.Change, path plan.Path, value cty.Value) string
	// Redact masks the sensitive values that an error in a log may quote. It may be nil.
	Redact func(text string) string
}

// Graph gives the dependencies in a configuration.
type Graph interface {
	// Upstream returns every block that the block depends on, directly or not.
	Upstream(block addr.Resource) []addr.Resource
	// ExplainCycle finds the circle behind a "Cycle" error.
	ExplainCycle(members []graph.CycleMember, known *facts.Facts, recorded func(addr.Instance) []addr.Resource) (graph.Cycle, bool)
}

// predictor holds what the kinds of hazard share. Its tables are built on first use, since most plans need few.
type predictor struct {
	Input
	order       func() *order
	createFirst func() lifecycle.CreateFirst
	rules       func() map[string][]fault
	places      map[errorPlace]placeFaults
	upstream    map[addr.Resource][]addr.Resource
	pointers    map[typedArgument]map[string][]pointer
}

func newPredictor(in Input) *predictor {
	if in.Index == nil {
		in.Index = index.New(in.Plan, in.Facts)
	}
	s := &predictor{Input: in, upstream: map[addr.Resource][]addr.Resource{}, pointers: map[typedArgument]map[string][]pointer{}}
	s.order = sync.OnceValue(func() *order { return newOrder(s) })
	s.createFirst = sync.OnceValue(func() lifecycle.CreateFirst { return lifecycle.SpreadCreateFirst(in.Config, s.everDependedOn) })
	s.rules, s.places = sync.OnceValue(s.rulesByAddress), map[errorPlace]placeFaults{}
	return s
}

// block returns the resource's block, or nil where the configuration is not at hand or lacks it.
func (s *predictor) block(resource addr.Resource) *config.Resource {
	if s.Config == nil {
		return nil
	}
	return s.Config.Resource(resource)
}
