package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// An argument is a top-level attribute that the plan changes, with its expression in both worlds.
type argument struct {
	name string
	// attribute holds the stored value. It is not name where the provider merges in its own tags.
	attribute     string
	before, after cty.Value
	now, old      *trace.Node
	observation   *narrow.Observation
}

// compareArguments links each argument that differs to what makes it differ. What is mostly a mere
// effect is looked at only if nothing else explains the change.
func (a *analyzer) compareArguments(ch *instanceChange) {
	arguments := a.differingArguments(ch)
	for _, arg := range arguments {
		a.compare(ch, arg, false)
	}
	for _, arg := range arguments {
		forced := plan.Attr(arg.name)
		if ch.forcing(forced) && !slices.ContainsFunc(ch.links, func(l *link) bool { return l.path.Head() == arg.name || l.forces }) {
			a.lastResort(ch, arg)
		}
	}
	if len(ch.links) > 0 || a.stateOnly(ch) {
		return
	}
	for _, arg := range arguments {
		a.lastResort(ch, arg)
	}
	if len(ch.links) == 0 && len(arguments) > 0 {
		arg := ch.mostTelling(arguments)
		path := plan.Attr(arg.name)
		if arg.after.IsWhollyKnown() && !a.upgraded(ch.block.Module) {
			a.settleByHistory(a.vagueDifference(ch, arg, innermost(path, arg.before, arg.after), cty.NilVal))
		}
		if len(ch.links) == 0 {
			a.start(ch, path, arg.before, arg.now.Value(), a.unexplained(ch, path))
		}
	}
}

// mostTelling prefers an argument that forces the replacement, and then one whose new value is known.
func (ch *instanceChange) mostTelling(arguments []*argument) *argument {
	at := slices.IndexFunc(arguments, func(arg *argument) bool { return ch.forcing(plan.Attr(arg.name)) })
	if at < 0 {
		at = slices.IndexFunc(arguments, func(arg *argument) bool { return arg.after.IsKnown() })
	}
	return arguments[max(at, 0)]
}

func (a *analyzer) differingArguments(ch *instanceChange) []*argument {
	now, old := a.planned.Body(ch.Addr), a.applied.Body(ch.Addr)
	if now == nil || old == nil {
		return nil
	}
	before, after := ch.Before.Value(), ch.After.Value()
	var arguments []*argument
	tags := a.tagsArgument(ch)
	for _, name := range differingNames(before, after) {
		if a.mergesTags(ch.Addr, name) && tags != nil {
			continue
		}
		arguments = append(arguments, &argument{
			name: name, attribute: name, before: value.Attr(before, name), after: value.Attr(after, name),
			now: now.Attr(name), old: old.Attr(name),
		})
	}
	if tags != nil && !value.Same(tags.before, tags.after) {
		arguments = append(arguments, tags)
	}
	return arguments
}

func differingNames(before, after cty.Value) []string {
	var names []string
	for _, name := range value.Names(before, after) {
		if !value.Same(value.Attr(before, name), value.Attr(after, name)) {
			names = append(names, name)
		}
	}
	return names
}

// compare examines one argument. With thorough, ignored paths and unset ones count too.
func (a *analyzer) compare(ch *instanceChange, arg *argument, thorough bool) bool {
	path := plan.Attr(arg.name)
	if !thorough && a.ignores(ch, path) || arg.now.Missing() && !a.mayBeRemoved(ch, arg) {
		return false
	}
	count := len(ch.links)
	opaque := a.diverge(ch, arg.now, arg.old, arg.before, arg.after, path, thorough)
	a.pendingDefaultTags(ch, arg)
	diverged := len(ch.links) > count
	mismatches := slices.DeleteFunc(trace.Mismatches(arg.old, arg.before, arg.after), func(m trace.Mismatch) bool {
		return !thorough && a.isEffect(ch, arg, m, diverged)
	})
	a.settleMismatches(ch, arg, mismatches)
	if len(ch.links) == count {
		for _, part := range opaque {
			a.unevaluated(ch, arg, part)
		}
	}
	return len(ch.links) > count
}

// An opaquePart is a changed value whose expression cannot be evaluated in the old world.
type opaquePart struct {
	path   plan.Path
	node   *trace.Node
	before cty.Value
}

// diverge follows the parts of an argument that differ between the two worlds.
func (a *analyzer) diverge(ch *instanceChange, now, old *trace.Node, before, after cty.Value, path plan.Path, thorough bool) []opaquePart {
	if value.Same(before, after) || !thorough && a.ignores(ch, path) && after.IsWhollyKnown() {
		return nil
	}
	keys := now.Keys()
	single := len(keys) == 1 && len(value.Elements(before)) == 1 && len(value.Elements(after)) == 1
	if (now.IsMapping() && !value.IsSequence(before) || single) && slices.Equal(keys, old.Keys()) {
		var opaque []opaquePart
		for _, key := range keys {
			opaque = append(opaque, a.diverge(ch, now.Member(key), old.Member(key), value.At(before, key), value.At(after, key), path.With(key), thorough)...)
		}
		return opaque
	}
	if a.follow(ch, link{path: path, forces: ch.forcing(path)}, trace.Diverge(now, old)) || old.Value().IsWhollyKnown() {
		return nil
	}
	return []opaquePart{{path, old, before}}
}

// unevaluated handles a value that comes from the planning machine, or from what the plan does not record.
func (a *analyzer) unevaluated(ch *instanceChange, arg *argument, part opaquePart) {
	if c := a.environmentBehind(part.node); c != nil {
		a.start(ch, part.path, part.before, value.Unknown, c)
		return
	}
	after := value.At(arg.after, part.path[1:]...)
	if !after.IsWhollyKnown() && ch.Action == plan.Replace && !ch.forcing(part.path) {
		return
	}
	old := part.before
	if value.IsCollection(old) {
		old = cty.NilVal
	}
	a.settle(a.vagueDifference(ch, arg, part.path, old))
}

// lastResort looks at what compare passes over.
func (a *analyzer) lastResort(ch *instanceChange, arg *argument) {
	path := plan.Attr(arg.name)
	if !arg.after.IsKnown() && arg.now.Missing() && !ch.forcing(path) || a.compare(ch, arg, true) || !arg.after.IsWhollyKnown() {
		return
	}
	// The difference is one that providers mostly blur, such as null against false.
	if !arg.now.Missing() || a.mayBeRemoved(ch, arg) {
		inner := innermost(path, arg.before, arg.after)
		a.settle(a.vagueDifference(ch, arg, inner, value.At(arg.before, inner[1:]...)))
	}
}

// innermost lengthens a path for as long as one part alone differs, and has the same place in the configuration.
func innermost(path plan.Path, before, after cty.Value) plan.Path {
	step := addr.IndexKey(0)
	if names := differingNames(before, after); len(names) == 1 && value.IsMapping(before) && value.IsMapping(after) {
		step = addr.NameKey(names[0])
	} else if len(value.Elements(before)) != 1 || len(value.Elements(after)) != 1 {
		return path
	}
	return innermost(path.With(step), value.At(before, step), value.At(after, step))
}
