package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/invert"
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
	witness       *narrow.Observation
}

// compareArguments links each argument that differs to what makes it differ. What is mostly a mere
// effect is looked at only if nothing else explains the change.
func (a *analyzer) compareArguments(s *subject) {
	arguments := a.differingArguments(s)
	for _, arg := range arguments {
		a.compare(s, arg, false)
	}
	for _, arg := range arguments {
		forced := plan.Attr(arg.name)
		if s.forcing(forced) && !slices.ContainsFunc(s.links, func(l *link) bool { return l.path.Head() == arg.name || l.forces }) {
			a.lastResort(s, arg)
		}
	}
	if len(s.links) > 0 || a.stateOnly(s) {
		return
	}
	for _, arg := range arguments {
		a.lastResort(s, arg)
	}
	if len(s.links) == 0 && len(arguments) > 0 {
		arg := s.mostTelling(arguments)
		path := plan.Attr(arg.name)
		a.start(s, path, arg.before, arg.now.Value(), a.unexplained(s, path))
	}
}

// mostTelling prefers an argument that forces the replacement, and then one whose new value is known.
func (s *subject) mostTelling(arguments []*argument) *argument {
	at := slices.IndexFunc(arguments, func(arg *argument) bool { return s.forcing(plan.Attr(arg.name)) })
	if at < 0 {
		at = slices.IndexFunc(arguments, func(arg *argument) bool { return arg.after.IsKnown() })
	}
	return arguments[max(at, 0)]
}

func (a *analyzer) differingArguments(s *subject) []*argument {
	now, old := a.planned.Body(s.Addr), a.applied.Body(s.Addr)
	if now == nil || old == nil {
		return nil
	}
	before, after := s.Before.Value(), s.After.Value()
	var arguments []*argument
	tags := a.tagsArgument(s)
	for _, name := range differingNames(before, after) {
		if a.mergesTags(s.Addr, name) && tags != nil {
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
	for _, side := range []cty.Value{before, after} {
		for key := range value.Members(side) {
			if name, named := key.Name(); named && !value.Same(value.At(before, key), value.At(after, key)) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// compare examines one argument. With thorough, ignored paths and unset ones count too.
func (a *analyzer) compare(s *subject, arg *argument, thorough bool) bool {
	path := plan.Attr(arg.name)
	if !thorough && s.ignores(path) || arg.now.Missing() && !a.mayBeRemoved(s, arg) {
		return false
	}
	count := len(s.links)
	opaque := a.diverge(s, arg.now, arg.old, arg.before, arg.after, path, thorough)
	a.pendingDefaultTags(s, arg)
	diverged := len(s.links) > count
	a.taint(s, arg.now, path)
	mismatches := slices.DeleteFunc(trace.Mismatches(arg.old, arg.before, arg.after), func(m trace.Mismatch) bool {
		return !thorough && a.isEffect(s, arg, m, diverged) || m.Node.Unstable() && !m.Node.Known()
	})
	for _, mismatch := range a.settleWithoutEdit(s, arg, mismatches) {
		at := slices.Concat(path, mismatch.Path)
		model := link{path: at, forces: s.forcing(at), stored: mismatch.Stored, configured: mismatch.Node.Value()}
		if !a.ask(s, model, a.argumentWitness(s, arg), invert.OfMismatch(mismatch)) {
			a.start(s, at, mismatch.Stored, mismatch.Node.Value(), a.unexplained(s, at))
		}
	}
	if len(s.links) == count {
		for _, part := range opaque {
			a.unevaluated(s, arg, part)
		}
	}
	return len(s.links) > count
}

// An opaquePart is a changed value whose expression cannot be evaluated in the old world.
type opaquePart struct {
	path   plan.Path
	node   *trace.Node
	before cty.Value
}

// diverge follows the parts of an argument that differ between the two worlds.
func (a *analyzer) diverge(s *subject, now, old *trace.Node, before, after cty.Value, path plan.Path, thorough bool) []opaquePart {
	if value.Same(before, after) || !thorough && s.ignores(path) && after.IsWhollyKnown() {
		return nil
	}
	keys := now.Keys()
	single := len(keys) == 1 && len(value.Elements(before)) == 1 && len(value.Elements(after)) == 1
	if (now.IsMapping() && !value.IsSequence(before) || single) && slices.Equal(keys, old.Keys()) {
		var opaque []opaquePart
		for _, key := range keys {
			opaque = append(opaque, a.diverge(s, now.Member(key), old.Member(key), value.At(before, key), value.At(after, key), path.With(key), thorough)...)
		}
		return opaque
	}
	if a.follow(s, link{path: path, forces: s.forcing(path)}, trace.Diverge(now, old)) || old.Value().IsWhollyKnown() {
		return nil
	}
	return []opaquePart{{path, old, before}}
}

// unevaluated handles a value that comes from the planning machine, or from what the plan does not record.
func (a *analyzer) unevaluated(s *subject, arg *argument, part opaquePart) {
	if c := a.environmentBehind(part.node); c != nil {
		a.start(s, part.path, part.before, value.Unknown, c)
		return
	}
	after := value.At(arg.after, part.path[1:]...)
	if !after.IsWhollyKnown() && s.Action == plan.Replace && !s.forcing(part.path) {
		return
	}
	if after.IsWhollyKnown() && a.bareRespelling(s, part.path, part.before, after, value.At(s.Before.Value(), part.path[:len(part.path)-1]...)) {
		return
	}
	model := link{path: part.path, forces: s.forcing(part.path), stored: part.before}
	old := part.before
	if value.IsCollection(old) {
		old = cty.NilVal
	}
	a.ask(s, model, nil, invert.OfValue(part.node, old))
}

// lastResort looks at what compare passes over.
func (a *analyzer) lastResort(s *subject, arg *argument) {
	path := plan.Attr(arg.name)
	if !arg.after.IsKnown() && arg.now.Missing() && !s.forcing(path) || a.compare(s, arg, true) || !arg.after.IsWhollyKnown() {
		return
	}
	// The difference is one that providers mostly blur, such as null against false.
	if !arg.now.Missing() || a.mayBeRemoved(s, arg) {
		model := link{path: path, forces: s.forcing(path), stored: arg.before, configured: arg.old.Value()}
		a.ask(s, model, nil, invert.OfValue(arg.old, arg.before))
	}
}

// taint tells the masker of the parts of an argument that are made from secrets.
func (a *analyzer) taint(s *subject, n *trace.Node, path plan.Path) {
	if !n.Sensitive() && !a.Secrets.Hides(s.Change, path) {
		return
	}
	if !n.IsMapping() {
		a.Secrets.Taint(s.Change, path, n)
		return
	}
	for _, key := range n.Keys() {
		a.taint(s, n.Member(key), path.With(key))
	}
}

// settleWithoutEdit takes out the mismatches that a conflict, a respelling or drift explains, in that order.
func (a *analyzer) settleWithoutEdit(s *subject, arg *argument, mismatches []trace.Mismatch) []trace.Mismatch {
	if s.Addr.Mode == addr.Data || len(mismatches) == 0 {
		return mismatches
	}
	applied, drifted := a.appliedMismatches(s, arg)
	var rest []trace.Mismatch
	for _, m := range mismatches {
		path := slices.Concat(plan.Attr(arg.name), m.Path)
		earlier := slices.IndexFunc(applied, func(other trace.Mismatch) bool { return sameMismatch(m, other) })
		outside := drifted && earlier < 0
		c := a.conflict(s, arg, m)
		if c == nil {
			c = a.normalization(s, arg, m, outside)
		}
		if c == nil && outside {
			c = a.drifted(s, path, m)
		}
		if c == nil {
			c = a.outsideTag(s, arg, m)
		}
		switch {
		case c != nil:
			a.start(s, path, m.Stored, m.Node.Value(), c)
		case drifted:
			rest = append(rest, applied[earlier])
		default:
			rest = append(rest, m)
		}
	}
	return rest
}
