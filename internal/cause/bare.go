package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// withoutConfiguration says what the values of a change show by themselves.
func (a *analyzer) withoutConfiguration(ch *instanceChange) {
	block := ch.Addr.Resource.Static().String()
	switch ch.Action {
	case plan.Create:
		ch.add(&link{forces: true, cause: a.intern(block, editAt(hcl.Range{}, block+" has an instance that the state lacks", 0))})
	case plan.Delete, plan.Forget:
		c := editAt(hcl.Range{}, "The configuration no longer gives "+block+" this instance", 0)
		if ch.Reason == plan.NoResourceConfig {
			c.grounds, c.Summary = evidence.Stated, block+" is no longer in the configuration"
		}
		ch.add(&link{forces: true, cause: a.intern(block, c)})
	case plan.Read:
		a.bareRead(ch)
	default:
		a.bareArguments(ch)
	}
}

func (a *analyzer) bareRead(ch *instanceChange) {
	if ch.Reason == plan.DependencyPending {
		ch.add(&link{cause: a.bareDeferral(ch)})
	}
}

func (a *analyzer) bareDeferral(read *instanceChange) *Cause {
	c := a.intern(read.Addr.Module.Static().String(), &Cause{
		Kind: DeferredRead, Summary: deferredSummary,
		Evidence: []string{"The lookup waits for a pending change, through a depends_on on it or on a module around it, or through a direct reference"},
		Advice:   "pass the configuration with --dir, or a saved plan, to find the line",
	})
	if !slices.Contains(c.Lookups, read.Addr) {
		c.Lookups = append(c.Lookups, read.Addr)
	}
	return c
}

func (a *analyzer) bareArguments(ch *instanceChange) {
	before, after := ch.Before.Value(), ch.After.Value()
	var unsettled []plan.Path
	for _, name := range differingNames(before, after) {
		path, old, now := plan.Attr(name), value.Attr(before, name), value.Attr(after, name)
		forces := ch.forcing(path)
		switch {
		case value.Alike(old, now) || ch.Action == plan.Replace && !forces && len(ch.ReplacePaths) > 0:
		case !now.IsWhollyKnown() && a.bareUnknown(ch, path, old):
		case a.bareRespelling(ch, path, old, now, before):
		case a.Index.Drift(ch.Addr) != nil && !value.Alike(value.Attr(a.Index.Drift(ch.Addr).Before.Value(), name), value.Attr(a.Index.Drift(ch.Addr).After.Value(), name)):
			a.start(ch, path, old, now, a.driftOf(ch.Addr, path))
		case a.Plan.Partial() && a.holdsTags(ch, name) && onlyLoses(old, now):
			a.start(ch, path, old, now, a.likelyOutsideTag(ch, path))
		case now.IsKnown() || forces:
			unsettled = append(unsettled, path)
		}
	}
	if len(ch.links) == 0 && a.stateOnly(ch) {
		return
	}
	for _, path := range unsettled {
		c := a.unexplained(ch, nil)
		if ch.forcing(path) && !value.At(after, path...).IsWhollyKnown() {
			c.cite(path.Pattern() + " forces the replacement by being unknown until apply. Its value may well stay the same, as when a lookup waits for a depends_on")
		}
		a.start(ch, path, value.At(before, path...), value.At(after, path...), c)
	}
}

// bareUnknown links an unknown to the replaced object whose id it held, or else to a lookup that waits nearby.
func (a *analyzer) bareUnknown(ch *instanceChange, path plan.Path, old cty.Value) bool {
	if schema, known := a.Facts.Argument(ch.Addr.Type, path.Head()); known && schema.ComputedOnly || slices.Contains(a.Facts.IDs(ch.Addr.Type), path.Head()) {
		return false
	}
	count := len(ch.links)
	for _, text := range value.Texts(old) {
		for _, owner := range a.Index.Named(text) {
			if from := a.byAddr[owner]; from != nil && from != ch && (from.Action == plan.Replace || a.moved[owner] != nil) {
				ch.add(&link{path: path, forces: ch.forcing(path), source: &trace.Source{Instance: owner}})
			}
		}
	}
	if len(ch.links) > count {
		return true
	}
	for _, read := range a.bareReads() {
		if read.Addr.Module.Contains(ch.Addr.Module) {
			ch.add(&link{path: path, forces: ch.forcing(path), cause: a.bareDeferral(read), fact: read.Addr.String() + " " + readDuringApply})
			return true
		}
	}
	return false
}

// bareReads lists the reads that wait though their arguments are known, innermost module first.
func (a *analyzer) bareReads() []*instanceChange {
	if a.deferredReads == nil {
		a.deferredReads = slices.DeleteFunc(slices.Clone(a.changes), func(ch *instanceChange) bool {
			return ch.Addr.Mode != addr.Data || ch.Reason != plan.DependencyPending
		})
		slices.Reverse(a.deferredReads)
	}
	return a.deferredReads
}

func (a *analyzer) bareRespelling(ch *instanceChange, path plan.Path, old, now, holder cty.Value) bool {
	spelling := facts.Spelling{Type: ch.Addr.Type, Argument: path.Pattern(), Configured: now, Stored: old, Holder: holder, Object: ch.Before.Value(), Owner: a.owners}
	if fact := a.Facts.Respelled(spelling); fact != nil && !fact.General {
		c := a.respelled(ch, path, ch.place(path), fact, false)
		c.uncertain = true
		a.start(ch, path, old, now, c)
		return true
	}
	found := false
	if value.IsMapping(old) {
		holder = old
	}
	for key, member := range value.Members(now) {
		if other := value.At(old, key); !value.Alike(other, member) && member.IsKnown() {
			found = a.bareRespelling(ch, path.With(key), other, member, holder) || found
		}
	}
	return found
}

func onlyLoses(old, now cty.Value) bool {
	kept := value.Elements(old)
	for key, member := range value.Members(now) {
		stays := value.Same(value.At(old, key), member) || slices.ContainsFunc(kept, func(element cty.Value) bool { return value.Same(element, member) })
		if !member.IsNull() && !stays {
			return false
		}
	}
	return now.IsKnown()
}
