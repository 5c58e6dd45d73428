// Package purpose tells apart what only looks like waste in a plan: a wait that carries data, and an
// unstable value that keeps a job running. Causes, advice and fixes all ask here.
package purpose

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// Stack is a configuration and its plan. Plan is nil where there is none.
type Stack struct {
	Plan   *plan.Plan
	Config *config.Config
	Facts  *facts.Facts
	Graph  *graph.Graph
	Index  *index.Index
	Tracer *trace.Tracer
	// World is the planned world, or the static one where there is no plan.
	World *trace.World
}

// provisions reports whether the block has a provisioner that runs when an object is created or,
// with destroy, when one is destroyed.
func provisions(block *config.Resource, destroy bool) bool {
	return slices.ContainsFunc(block.Provisioners, func(provisioner *hclsyntax.Block) bool {
		when := provisioner.Body.Attributes["when"]
		return provisioner.Type == "provisioner" && destroy == (when != nil && hcl.ExprAsKeyword(when.Expr) == "destroy")
	})
}

// invokesActions reports whether the block's lifecycle has an action_trigger.
func invokesActions(block *config.Resource) bool {
	return block.Block != nil && slices.ContainsFunc(block.Block.Body.Blocks, func(nested *hclsyntax.Block) bool {
		return nested.Type == "lifecycle" && slices.ContainsFunc(nested.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "action_trigger" })
	})
}

// hasScript reports whether some change of the block would run a provisioner or an action.
func hasScript(block *config.Resource) bool {
	return provisions(block, false) || provisions(block, true) || invokesActions(block)
}

// RunsScript reports whether applying the change runs a provisioner or an action.
func (s *Stack) RunsScript(change *plan.Change) bool {
	block := s.Config.Resource(change.Addr.Resource)
	if block == nil || change.Addr.Mode != addr.Managed {
		return false
	}
	switch change.Action {
	case plan.Create:
		return provisions(block, false) || invokesActions(block)
	case plan.Update:
		return invokesActions(block)
	case plan.Delete:
		return provisions(block, true)
	}
	return change.Action == plan.Replace && hasScript(block)
}
