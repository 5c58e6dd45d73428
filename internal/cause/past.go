package cause

import (
	"maps"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/identity"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Base is an earlier version of the configuration that the user named. Nothing says that it is the
// one that was applied, so it proves an edit only where it gives the stored value.
type Base struct {
	// Name is what the user calls it: a revision or a directory.
	Name   string
	Config *config.Config
	// Diff compares a file with its present text. It is never nil, and is asked once for each file.
	Diff func(file string) *history.Diff
	// Plan, if set, was made from Config, and gives its inputs.
	Plan *plan.Plan
}

// BaseOf makes a Base of a configuration whose files are at hand.
func BaseOf(name string, old, present *config.Config) *Base {
	return &Base{Name: name, Config: old, Diff: func(file string) *history.Diff {
		return history.Compare(old.Sources[file], present.Sources[file])
	}}
}

// past is the Base, evaluated over the state.
type past struct {
	*evidence.Revision
	Plan *plan.Plan
}

func (a *analyzer) newPast() *past {
	base := a.Base
	if base == nil {
		return nil
	}
	return &past{Plan: base.Plan, Revision: evidence.NewRevision(base.Name, base.Config, base.Diff, func() *trace.World {
		if base.Plan == nil {
			return a.Tracer.Earlier(base.Config).Applied(nil)
		}
		inputs := *a.Plan
		inputs.Variables = base.Plan.Variables
		return trace.New(base.Config, &inputs).Applied(nil)
	})}
}

// at evaluates, in a world, the part of an argument at path. It is nil without a block.
func (a *analyzer) at(w *trace.World, ch *instanceChange, path plan.Path) *trace.Node {
	arg := &argument{name: path.Head(), attribute: path.Head()}
	if a.mergesTags(ch.Addr, arg.name) {
		arg.attribute = a.Facts.DefaultTags(ch.Addr.Type).Merged[0]
	}
	for _, instance := range a.formerAddresses(ch) {
		if n := a.evaluate(w, instance, arg); n != nil {
			return n.At(path[1:]...)
		}
	}
	return nil
}

// agrees reports whether a revision gives what the present configuration does: at path, or with none
// as to whether the instance is there. A nil revision agrees on nothing.
func (a *analyzer) agrees(r *evidence.Revision, ch *instanceChange, path plan.Path) bool {
	if r == nil {
		return false
	}
	if path == nil {
		has, known := r.Has(ch.Addr)
		return known && (ch.Action == plan.Create && has || ch.Action == plan.Delete && !has)
	}
	then, now := a.at(r.World(), ch, path), a.at(a.applied, ch, path)
	return then != nil && now != nil && then.Value().IsWhollyKnown() && value.Same(then.Value(), now.Value()) && a.records(r, now)
}

// records reports whether a revision holds the old text of all that a value is made from.
func (a *analyzer) records(r *evidence.Revision, n *trace.Node) bool {
	return a.past != nil && r == a.past.Revision && a.past.Plan != nil || a.unrecordedInput(r.Tracks, n) == ""
}

// plannedToo reports whether the base's own plan changes an argument as well.
func (a *analyzer) plannedToo(ch *instanceChange, path plan.Path) bool {
	return a.past != nil && a.past.Plan != nil && slices.ContainsFunc(a.past.Plan.Changes, func(old *plan.Change) bool {
		head := path[:min(len(path), 1)]
		return old.Addr == ch.Addr && old.Action != plan.NoOp && !value.Alike(value.At(old.Before.Value(), head...), value.At(old.After.Value(), head...))
	})
}

// cameBack reports whether the earlier plan, which has been applied, gave the part the same value as this one.
func (a *analyzer) cameBack(d *difference) bool {
	if a.Earlier == nil {
		return false
	}
	earlier := a.earlier().Change(d.ch.Addr)
	if earlier == nil || earlier.Action == plan.NoOp || earlier.After == nil {
		return false
	}
	path := slices.Concat(plan.Attr(d.arg.attribute), d.stablePath())
	planned := value.At(earlier.After.Value(), path...)
	return !value.Alike(value.At(earlier.Before.Value(), path...), planned) && value.Render(planned) == value.Render(value.At(d.arg.after, path[1:]...))
}

// relabellings gives the blocks that the base, or the last commit to have a deleted block, has under other names.
func (a *analyzer) relabellings() identity.Relabellings {
	all := identity.Relabellings{}
	var revisions []*evidence.Revision
	if a.past != nil {
		revisions = append(revisions, a.past.Revision)
	}
	tried := map[addr.Resource]bool{}
	for _, ch := range a.changes {
		if block := ch.Addr.Static(); a.History != nil && ch.Action == plan.Delete && ch.block == nil && !tried[block] {
			tried[block] = true
			if found := a.searchInstance(ch); found.Testimony == evidence.Behind && !slices.Contains(revisions, found.Revision) {
				revisions = append(revisions, found.Revision)
			}
		}
	}
	for _, r := range revisions {
		maps.Copy(all, identity.Relabelled(r.Config, a.Config))
	}
	return all
}
