package cause

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Mask is what keeps an argument from changing.
type Mask struct {
	Path    plan.Path
	Summary string
	At      hcl.Range
}

// Masks says why the arguments of an instance do not change where one might expect them to. With a
// path it answers for that argument alone, also where nothing masks it.
func (r *Result) Masks(instance addr.Instance, path plan.Path) []Mask {
	a := r.analyzer
	block := a.block(instance.Resource)
	if block == nil || instance.Mode != addr.Managed || a.planned.Body(instance) == nil {
		return nil
	}
	ch := a.byAddr[instance]
	if ch == nil {
		ch = &instanceChange{Change: &plan.Change{Addr: instance, Before: a.Plan.Prior[instance], After: a.Plan.Prior[instance]}, block: block}
	}
	if ch.Action != "" && ch.Action != plan.Update {
		return nil
	}
	masks := slices.DeleteFunc(slices.Concat(a.ignoring(ch, path), a.unmanaged(ch, path)), func(m Mask) bool { return path != nil && !m.Path.Overlaps(path) })
	live := value.At(ch.Before.Value(), path...)
	if len(masks) > 0 || path == nil || !value.Alike(live, value.At(ch.After.Value(), path...)) {
		return masks
	}
	summary := "Nothing masks " + path.String() + ": the configuration gives what the live object has"
	switch n := a.planned.Body(instance).At(path...); {
	case a.Plan.Partial():
		summary = "No ignore_changes entry covers " + path.String() + ". Plan text does not hold its live value"
	case n.Value().IsNull() && live.IsNull():
		summary = "Neither the configuration nor the live object has " + path.String()
	case len(trace.Mismatches(n, live, cty.NilVal)) > 0 && !n.Value().IsNull() && !value.IsCollection(live):
		summary = "The provider takes the configured " + path.String() + " for the same as the live " + a.Secrets().Show(ch.Change, path, live)
	}
	return []Mask{{path, summary, ch.place(path)}}
}

func (a *analyzer) ignoring(ch *instanceChange, asked plan.Path) (masks []Mask) {
	body := a.planned.Body(ch.Addr)
	add := func(path plan.Path, at hcl.Range) {
		n, live := body.At(path...), value.At(ch.Before.Value(), path...)
		differs := !a.Plan.Partial() && slices.ContainsFunc(trace.Mismatches(n, live, cty.NilVal), func(m trace.Mismatch) bool { return m.Kind != trace.Unset && !m.Cosmetic() })
		switch {
		case differs || !n.Value().IsWhollyKnown() && !live.IsNull():
			masks = append(masks, Mask{path, "ignore_changes keeps " + path.String() + " at " + a.Secrets().Show(ch.Change, path, live) +
				", though the configuration gives " + a.Secrets().Show(ch.Change, path, n.Value()), at})
		case asked != nil || a.Plan.Partial() || n.Value().IsNull() && !value.Empty(live):
			masks = append(masks, Mask{path, "ignore_changes covers " + path.String() + ", so no edit of it reaches a plan", at})
		}
	}
	for _, entry := range ch.block.IgnoreChanges {
		if path := addr.PathOf(entry.Traversal); len(path) > 0 {
			add(path, entry.Expr.Range())
		}
	}
	switch all := ch.block.IgnoreAll; {
	case all != nil && asked != nil:
		add(asked, all.SrcRange)
	case all != nil:
		for _, key := range body.Keys() {
			add(plan.Path{key}, all.SrcRange)
		}
	}
	return masks
}

// unmanaged lists the arguments that the configuration leaves out, where that keeps the live value.
// Most objects have many, so only those are listed that were asked about, were set in the base, or hold inline children.
func (a *analyzer) unmanaged(ch *instanceChange, asked plan.Path) (masks []Mask) {
	for key, live := range value.Members(ch.Before.Value()) {
		name, _ := key.Name()
		path := plan.Path{key}
		schema, known := a.Facts.Argument(ch.Addr.Type, name)
		set := a.planned.Body(ch.Addr).Member(key).Value()
		// A dynamic block with no elements is as good as left out.
		unset := set.IsNull() || ch.block.Body.Attributes[name] == nil && value.Empty(set)
		if value.Empty(live) || !unset || known && !schema.OptionalComputed && !schema.Block || a.ignores(ch, path) || !value.Same(live, value.At(ch.After.Value(), key)) {
			continue
		}
		// Children that have resources of their own are managed there.
		children := slices.DeleteFunc(a.Facts.Ownerships(ch.Addr.Type), func(o facts.Ownership) bool { return o.Parent != ch.Addr.Type || o.Argument != name })
		inline := len(children) > 0 && !slices.ContainsFunc(children, func(o facts.Ownership) bool { return len(a.kept(o.Child)) > 0 })
		if asked == nil && !inline && !a.wasSet(ch, key) {
			continue
		}
		summary := name + " is not set, which the provider takes as unmanaged, so the live value stays. Set it to change it"
		if value.IsSequence(live) {
			summary = name + " is not set, which the provider takes as unmanaged, so what the live object has stays. " + name + " = [] removes it, where the provider allows that"
		}
		masks = append(masks, Mask{path, summary, ch.place(path)})
	}
	return masks
}

// wasSet reports whether the base, or a commit that may have been the last applied, sets an argument.
func (a *analyzer) wasSet(ch *instanceChange, key addr.Key) bool {
	return a.search(evidence.Question{Blocks: []addr.Resource{ch.Addr.Resource}, OwnBranch: true, Read: func(r *evidence.Revision) evidence.Reading {
		body := r.World().Body(ch.Addr)
		set := body != nil && !value.Empty(body.Member(key).Value())
		return evidence.Reading{Text: strconv.FormatBool(set), Gives: set, Absent: body == nil}
	}}).Revision != nil
}
