package read

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

const tofuRegistry = "registry.opentofu.org/"

// finish does what every form needs, so that one plan reads alike in all of them.
func finish(p *plan.Plan) {
	// Forgetting a data source and opening an ephemeral resource are bookkeeping, not changes.
	p.Changes = slices.DeleteFunc(p.Changes, func(c *plan.Change) bool {
		return c.Addr.Mode == addr.Ephemeral || c.Addr.Mode == addr.Data && c.Action == plan.Delete
	})
	// A saved plan lists a bare move as drift too.
	p.Drift = slices.DeleteFunc(p.Drift, func(c *plan.Change) bool { return c.Action == plan.NoOp })
	for _, change := range p.Changes {
		p.Tofu = p.Tofu || strings.Contains(change.Provider, tofuRegistry)
		if stored := p.Prior[change.Addr]; stored != nil && change.Before != nil && change.Deposed == "" {
			change.Before.Dependencies = stored.Dependencies
			change.Before.CreateBeforeDestroy = stored.CreateBeforeDestroy
		}
	}
	sortChanges(p.Changes)
	// A saved plan has a field for the -replace addresses, but the recorded releases leave it empty.
	for _, change := range p.Changes {
		if change.Reason == plan.Requested {
			p.Replace = append(p.Replace, change.Addr.String())
		}
	}
	sortChanges(p.Drift)
	slices.SortStableFunc(p.Actions, func(a, b plan.ProviderAction) int {
		// "before" sorts after "after", and comes first.
		return cmp.Or(cmp.Compare(a.Trigger.String(), b.Trigger.String()), cmp.Compare(b.Event, a.Event))
	})
	slices.SortStableFunc(p.FailedChecks, func(a, b plan.FailedCheck) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(p.Outputs, func(a, b *plan.Output) int { return cmp.Compare(a.Name, b.Name) })
}

// sortChanges orders changes as Terraform lists them: shallow modules first, data sources first.
func sortChanges(changes []*plan.Change) {
	slices.SortStableFunc(changes, func(x, y *plan.Change) int {
		a, b := x.Addr, y.Addr
		if a.Module != b.Module {
			return cmp.Or(cmp.Compare(moduleDepth(a.Module), moduleDepth(b.Module)), compareModules(a.Module, b.Module))
		}
		return cmp.Or(cmp.Compare(b.Mode, a.Mode), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name),
			a.Key.Compare(b.Key), cmp.Compare(x.Deposed, y.Deposed))
	})
}

func moduleDepth(module addr.Module) (depth int) {
	for ; !module.IsRoot(); depth++ {
		module, _, _ = module.Split()
	}
	return depth
}

func compareModules(a, b addr.Module) int {
	if a == b {
		return 0
	}
	aParent, aName, aKey := a.Split()
	bParent, bName, bKey := b.Split()
	return cmp.Or(compareModules(aParent, bParent), cmp.Compare(aName, bName), aKey.Compare(bKey))
}

// tidyPaths sorts paths and drops repeats, since Terraform writes them in no fixed order.
func tidyPaths(paths []plan.Path) []plan.Path {
	slices.SortFunc(paths, func(a, b plan.Path) int { return slices.CompareFunc(a, b, addr.Key.Compare) })
	return slices.CompactFunc(paths, slices.Equal)
}
