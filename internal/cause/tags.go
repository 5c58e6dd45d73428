package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// mergesTags reports whether the attribute holds tags that the provider merges with its own.
func (a *analyzer) mergesTags(instance addr.Instance, name string) bool {
	fact := a.Facts.DefaultTags(instance.Type)
	return fact != nil && instance.Mode == addr.Managed && (name == fact.Own || slices.Contains(fact.Merged, name))
}

// tagsArgument judges tags by the attribute that holds the merged ones, since a refresh can move
// a tag between the resource's and the provider's. It is nil where that attribute does not change.
func (a *analyzer) tagsArgument(ch *instanceChange) *argument {
	fact := a.Facts.DefaultTags(ch.Addr.Type)
	if fact == nil || ch.Addr.Mode != addr.Managed {
		return nil
	}
	for _, name := range fact.Merged {
		before, stored := value.Member(ch.Before.Value(), addr.NameKey(name))
		after, planned := value.Member(ch.After.Value(), addr.NameKey(name))
		if (stored || planned) && !value.Alike(before, after) {
			arg := &argument{name: fact.Own, attribute: name, before: before, after: after}
			arg.now, arg.old = a.evaluate(a.planned, ch.Addr, arg), a.evaluate(a.applied, ch.Addr, arg)
			if !after.IsKnown() && arg.now.Known() {
				arg.after = arg.now.Value()
			}
			return arg
		}
	}
	return nil
}

// pendingDefaultTags follows a default tag that is unknown. A provider that is given one plans
// with none of them, so the plan shows other tags leaving and nothing of the unknown one.
func (a *analyzer) pendingDefaultTags(ch *instanceChange, arg *argument) {
	if arg.attribute == arg.name || !arg.after.IsWhollyKnown() {
		return
	}
	if now := a.defaultTags(a.planned, ch.Addr); now != nil && !now.Value().IsWhollyKnown() {
		a.follow(ch, link{path: plan.Attr(arg.name), fact: "a default tag is unknown, so the provider plans with none of them"},
			trace.Diverge(now, a.defaultTags(a.applied, ch.Addr)))
	}
}

// defaultTags gives the tags that the instance's provider adds, or nil.
func (a *analyzer) defaultTags(w *trace.World, instance addr.Instance) *trace.Node {
	provider := w.ProviderBody(instance)
	if provider == nil {
		return nil
	}
	if tags := provider.Nested(plan.Attr(a.Facts.DefaultTags(instance.Type).Provider...)); !tags.Missing() {
		return tags
	}
	return nil
}

// evaluate gives an argument in a world, or nil if the instance has no block there.
func (a *analyzer) evaluate(w *trace.World, instance addr.Instance, arg *argument) *trace.Node {
	body := w.Body(instance)
	if body == nil {
		return nil
	}
	own := body.Attr(arg.name)
	if arg.attribute == arg.name {
		return own
	}
	if defaults := a.defaultTags(w, instance); defaults != nil {
		return w.Merge(defaults, own)
	}
	return w.Merge(own)
}

// storedPath turns a link's path into one that leads through the plan's own values. It ends at a
// list or set of several elements, whose positions need not be the configuration's.
func (a *analyzer) storedPath(ch *instanceChange, path plan.Path) plan.Path {
	before, after := ch.Before.Value(), ch.After.Value()
	if a.mergesTags(ch.Addr, path.Head()) && value.Alike(value.At(before, path...), value.At(after, path...)) {
		for _, name := range a.Facts.DefaultTags(ch.Addr.Type).Merged {
			if merged := slices.Concat(plan.Attr(name), path[1:]); !value.Alike(value.At(before, merged...), value.At(after, merged...)) {
				return merged
			}
		}
	}
	for i, step := range path {
		// Plan text may show one element alone, which is then not the configuration's first.
		position, isIndex := step.Index()
		if isIndex && (position > 0 || len(value.Elements(before)) != 1 || len(value.Elements(after)) != 1) || !isIndex && value.IsSequence(before) {
			return path[:i]
		}
		before, after = value.At(before, step), value.At(after, step)
	}
	return path
}
