// Package explain runs the analyses of one plan, and turns their results into a report.
package explain

import (
	"slices"
	"sync"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/trace"
)

// Input is a plan and what is known around it. Only Plan and Facts are required.
type Input struct {
	Plan   *plan.Plan
	Config *config.Config
	Facts  *facts.Facts
	// Checkout is the git repository that holds Config.
	Checkout *evidence.Checkout
	// Base is an earlier configuration.
	Base *cause.Base
	// Earlier is a plan that has been applied since.
	Earlier *plan.Plan
}

// Analysis is all that is found out about a plan. It is not safe for concurrent use.
type Analysis struct {
	Input
	*cause.Result
	Hazards []hazard.Hazard
	Index   *index.Index
	// Graph and Tracer are nil where there is no configuration.
	Graph    *graph.Graph
	Tracer   *trace.Tracer
	Secrets  *secret.Masker
	Warnings []string
	// Borrowed is set by a caller that knows Config to be newer than the plan.
	Borrowed bool

	history   *evidence.History
	ahead     ahead
	abandoned map[*plan.Change]bool
}

// Run finds the causes and the hazards of a plan.
func Run(in Input) *Analysis {
	a := &Analysis{Input: in, Index: index.New(in.Plan, in.Facts)}
	a.ahead = workAhead(in.Plan, a.Index, in.Facts)
	secrets := sync.OnceValue(a.findSecrets)
	causes := cause.Input{Index: a.Index, Plan: in.Plan, Facts: in.Facts, Secrets: secrets, Config: in.Config, Base: in.Base, Earlier: in.Earlier}
	if in.Config != nil {
		a.Graph, a.Tracer = graph.New(in.Config), trace.New(in.Config, in.Plan)
		a.reviseTargeted()
		a.history = evidence.NewHistory(in.Checkout, in.Config, in.Plan, a.Index, in.Facts, a.Tracer)
		a.history.OnFound(func(old *config.Config) { secrets().Earlier(old, nil) })
		causes.Graph, causes.Tracer, causes.History = a.Graph, a.Tracer, a.history
		causes.CoOwners = check.NewOwners(in.Config, in.Facts, a.Graph, a.Tracer).Of
	}
	a.Result = cause.Find(causes)
	a.Secrets = secrets()
	hazards := hazard.Input{Plan: in.Plan, Index: a.Index, Facts: in.Facts, Config: in.Config, Show: a.Secrets.Show, Redact: a.Secrets.Redact}
	if in.Config != nil {
		hazards.Planned = a.Tracer.Planned()
		hazards.Graph, hazards.Values = a.Graph, hazard.Traced(a.Applied, a.Tracer.Planned())
	}
	a.Hazards, a.abandoned = hazard.Find(hazards), hazard.Abandoned(hazards)
	for i, h := range a.Hazards {
		// A unit's remote source is not the user's to edit.
		if config.InSource(h.Range.Filename) && in.Config != nil && in.Config.Terragrunt != nil && in.Config.Terragrunt.Source != nil {
			a.Hazards[i].Range = in.Config.Terragrunt.Source.SrcRange
		}
	}
	a.harmlessAdvice()
	a.Warnings = a.warnings()
	return a
}

// reviseTargeted takes back the reader's guess of a target, where all that the plan leaves out has no instances.
func (a *Analysis) reviseTargeted() {
	if len(a.Plan.LeftOut) > 0 {
		a.Plan.Targeted = slices.ContainsFunc(a.Plan.LeftOut, func(resource addr.Resource) bool {
			block := a.Config.Resource(resource)
			return block == nil || len(a.Tracer.Planned().Instances(block)) > 0
		})
	}
}

func (a *Analysis) findSecrets() *secret.Masker {
	secrets := a.ahead.secrets().Finish(a.Config, a.Index)
	if a.Base != nil {
		secrets.Earlier(a.Base.Config, a.Base.Plan)
	}
	secrets.Earlier(nil, a.Earlier)
	return secrets
}
