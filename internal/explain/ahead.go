package explain

import (
	"slices"
	"sync"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/risk"
	"github.com/tfblame/tfblame/internal/secret"
)

// ahead is the work that needs the plan alone. Each function waits for its result.
type ahead struct {
	secrets func() secret.Pending
	risky   func() map[*plan.Change]bool
}

// workAhead starts that work on another core, in the order in which the analysis will want it.
// It must not touch the configuration or a tracer, which are not safe for concurrent use.
func workAhead(p *plan.Plan, objects *index.Index, known *facts.Facts) ahead {
	work := ahead{
		secrets: sync.OnceValue(func() secret.Pending { return secret.SearchPlan(p, known) }),
		risky:   sync.OnceValue(func() map[*plan.Change]bool { return riskyChanges(p, objects, known) }),
	}
	go func() {
		decode(p)
		objects.Managed()
		work.secrets()
		work.risky()
	}()
	return work
}

// decode does what each object of a change would do on first use. The analysis begins with the first
// change at the same moment, so this begins with the last.
func decode(p *plan.Plan) {
	for _, change := range slices.Backward(p.Changes) {
		if change.Action != plan.NoOp {
			change.Before.Value()
			change.After.Value()
		}
	}
	for _, change := range p.Changes {
		if change.Action != plan.NoOp {
			p.Previous[change.Addr].Value()
		}
	}
}

// riskyChanges says of each change whether it has a risk. Secrets decide only how a risk is worded, so
// this needs none, and the report words the few that there are.
func riskyChanges(p *plan.Plan, objects *index.Index, known *facts.Facts) map[*plan.Change]bool {
	finder := risk.NewFinder(p, objects, secret.New(nil, nil, known))
	risky := make(map[*plan.Change]bool, len(p.Changes))
	for _, change := range p.Changes {
		if change.Action != plan.NoOp {
			risky[change] = len(finder.Of(change, nil)) > 0
		}
	}
	return risky
}
