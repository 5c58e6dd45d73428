package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// mayBeRemoved reports whether an attribute that the block does not set could have been an argument.
func (a *analyzer) mayBeRemoved(ch *instanceChange, arg *argument) bool {
	schema, known := a.Facts.Argument(ch.Addr.TypeName(), arg.name)
	defaulted := !arg.before.IsNull() && arg.after.IsKnown() && !value.Empty(arg.after)
	return (defaulted || !value.Empty(arg.before)) && (arg.after.IsKnown() || ch.forcing(plan.Attr(arg.name))) && (!known || !schema.ComputedOnly)
}

// isEffect reports whether a mismatch follows from the change rather than brings it about.
func (a *analyzer) isEffect(ch *instanceChange, arg *argument, m trace.Mismatch, diverged bool) bool {
	path := slices.Concat(plan.Attr(arg.name), m.Path)
	// A new object is planned from the configuration as it is spelled, with nothing filled in.
	fresh := ch.Action == plan.Read || ch.Action == plan.Replace && !ch.forcing(path)
	switch {
	case a.ignores(ch, path):
		return true
	case m.Kind == trace.Unset:
		return !a.couldBeSet(ch, path, m) || fresh && !a.wasRemoved(ch, arg, m)
	case m.Kind == trace.Extra && a.Plan.Partial() && diverged && !mentions(arg.after, m.Node.Value()):
		return true // the text hides it as unchanged
	case m.Kind == trace.Lacking && leftToProvider(arg.now.At(m.Path...), value.At(arg.after, m.Path...)):
		return true
	case m.Kind == trace.Lacking && (arg.now.Missing() || fresh && m.Node.IsBlocks() && len(m.Node.Keys()) == 0):
		// A block that is left out may have been the provider's default.
		return fresh && !a.wasRemoved(ch, arg, m)
	case fresh && a.blurred(ch, path, m):
		return true
	case fresh || diverged:
		return m.Cosmetic() || diverged && m.Transformed() || value.Alike(m.Node.Value(), m.Stored) || a.respelling(ch, path, m) != nil
	}
	return false
}

// mentions reports whether whole holds every plain value of part.
func mentions(whole, part cty.Value) bool {
	held := value.Texts(whole)
	return !slices.ContainsFunc(value.Texts(part), func(text string) bool { return !slices.Contains(held, text) })
}

// couldBeSet reports whether a stored value that the configuration leaves unset could have come from it.
func (a *analyzer) couldBeSet(ch *instanceChange, path plan.Path, m trace.Mismatch) bool {
	schema, known := a.Facts.Argument(ch.Addr.TypeName(), path.Pattern())
	switch {
	case m.Planned == cty.NilVal || !m.Planned.IsKnown():
		return false
	case ch.Addr.Mode == addr.Data:
		return known && !schema.ComputedOnly && !schema.OptionalComputed
	}
	return !known || !schema.ComputedOnly
}

// blurred reports whether a difference between a new object and the old one is one that the provider
// would pass over in an update. s is the old object's change.
func (a *analyzer) blurred(ch *instanceChange, path plan.Path, m trace.Mismatch) bool {
	if m.Kind == trace.Lacking {
		return len(m.Node.Keys()) == 0 && (m.Node.IsBlocks() || evidence.Blank(m.Stored))
	}
	return m.Cosmetic() || a.respelling(ch, path, m) != nil || a.toleratedElsewhere(ch, path, m)
}

// leftToProvider reports whether the configuration gives no blocks, and the provider will fill them in.
func leftToProvider(n *trace.Node, planned cty.Value) bool {
	return !n.Missing() && n.Known() && len(n.Keys()) == 0 && !planned.IsKnown()
}

// maxCandidates bounds how many other objects are looked at for the same difference.
const maxCandidates = 40

// toleratedElsewhere reports whether another object of the type has the very same difference, and the plan leaves it alone.
func (a *analyzer) toleratedElsewhere(ch *instanceChange, path plan.Path, m trace.Mismatch) bool {
	others := a.kept(ch.Addr.Type)
	return m.Kind == trace.Differs && slices.ContainsFunc(others[:min(len(others), maxCandidates)], func(other addr.Instance) bool {
		body := a.applied.Body(other)
		return a.byAddr[other] == nil && body != nil && !lifecycle.Ignores(a.block(other.Resource), a.Facts, path) &&
			value.Same(value.At(a.Index.Live(other), path...), m.Stored) && value.Same(body.At(path...).Value(), m.Node.Value())
	})
}

// dropIncidental takes out the questions about a new object that only new code in a downloaded module
// would explain, where nothing else speaks for that. The provider's own defaults are likelier.
func (a *analyzer) dropIncidental(ch *instanceChange) {
	if !slices.ContainsFunc(ch.links, func(l *link) bool { return l.forces }) {
		return
	}
	ch.links = slices.DeleteFunc(ch.links, func(l *link) bool {
		return !l.forces && l.question != nil && l.question.Best != nil && l.question.Best.Module.Downloaded && !a.upgraded(l.question.Best.Module)
	})
}

func (a *analyzer) ignores(ch *instanceChange, path plan.Path) bool {
	return lifecycle.Ignores(ch.block, a.Facts, path)
}
