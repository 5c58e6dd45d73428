// Package keptdrift finds the changes made outside Terraform that an apply will leave in place.
//
// Most of what a refresh finds is no such change. The API fills values in after a create, and a
// parent mirrors the standalone resources that were attached to it in the last apply.
package keptdrift

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Input is a plan and what is known around it.
type Input struct {
	Plan   *plan.Plan
	Index  *index.Index
	Facts  *facts.Facts
	Config *config.Config // may be nil
}

// Object is an object with drift that stays.
type Object struct {
	// Drift goes from the stored object to the live one.
	Drift *plan.Change
	Parts []Part
}

// Part is a value that changed, or an element that a collection gained or lost.
type Part struct {
	Path addr.Path
	// Element is set where Stored or Live is one element of the collection at Path, and the other is null.
	Element      bool
	Stored, Live cty.Value
	// Ignored is set where ignore_changes is what keeps it.
	Ignored bool
}

// Find lists the drift that the plan does not undo. A refresh-only plan has none: there drift is the subject.
func Find(in Input) []Object {
	if in.Plan.Mode != plan.Normal || in.Plan.Errored {
		return nil
	}
	f := finder{Input: in}
	var found []Object
	for _, drift := range in.Plan.Drift {
		change := in.Index.Change(drift.Addr)
		stays := change == nil || change.Action == plan.NoOp || change.Action == plan.Update
		if !stays || drift.Action != plan.Update || drift.Addr.Mode != addr.Managed || drift.Deposed != "" {
			continue
		}
		o := object{finder: &f, drift: drift, change: change}
		if in.Config != nil {
			o.block = in.Config.Resource(drift.Addr.Resource)
		}
		if o.members(nil, drift.Before.Value(), drift.After.Value()); len(o.parts) > 0 {
			found = append(found, Object{drift, o.parts})
		}
	}
	return found
}

type finder struct {
	Input
	// referrers lists the managed objects by each text that an attribute of theirs holds.
	referrers map[string][]*plan.Change
}

type object struct {
	*finder
	drift  *plan.Change
	change *plan.Change     // nil where the plan does not list the object
	block  *config.Resource // may be nil
	parts  []Part
}

func (o *object) members(path addr.Path, stored, live cty.Value) {
	var keys []addr.Key
	for _, side := range []cty.Value{stored, live} {
		for key := range value.Members(side) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, addr.Key.Compare)
	for _, key := range slices.Compact(keys) {
		o.compare(path.With(key), value.At(stored, key), value.At(live, key))
	}
}

func (o *object) compare(path addr.Path, stored, live cty.Value) {
	schema, known := o.Facts.Argument(o.drift.Addr.Type, path.Pattern())
	if value.Alike(stored, live) || known && schema.ComputedOnly || o.repeatsTags(path) {
		return
	}
	// Without a schema, a value that no block sets may as well be computed.
	_, described := o.Facts.Argument(o.drift.Addr.Type, path.Head())
	settable := described || o.isSet(path)
	olds, news := value.Elements(stored), value.Elements(live)
	switch {
	case value.IsMapping(stored) || value.IsMapping(live):
		if settable && !o.filledIn(path, stored, schema) {
			o.members(path, stored, live)
		}
	case len(olds) == 1 && len(news) == 1 && value.IsMapping(news[0]) && !schema.Set && !o.hasChildren(path):
		o.compare(path.With(addr.IndexKey(0)), olds[0], news[0])
	case len(olds)+len(news) > 0:
		o.elements(path, olds, news, schema, settable)
	case settable && !o.filledIn(path, stored, schema) && !o.reverted(path, live) && !o.respelled(path, stored, live) && !o.mirrors(live):
		o.add(Part{Path: path, Stored: stored, Live: live})
	}
}

func (o *object) elements(path addr.Path, stored, live []cty.Value, schema facts.Argument, settable bool) {
	holds := func(elements []cty.Value, wanted cty.Value) bool {
		return slices.ContainsFunc(elements, func(element cty.Value) bool { return value.Alike(element, wanted) })
	}
	gained, lost := without(live, stored), without(stored, live)
	planned := o.planned(path)
	shared := o.hasChildren(path)
	// Where no fact says that others attach to it, a list that was empty may have been filled in.
	if shared || settable && (len(stored) > 0 || !schema.OptionalComputed) || !settable && len(stored) > 0 && len(lost) == 0 && len(o.children()) > 0 {
		for _, element := range gained {
			if (planned == cty.NilVal || holds(value.Elements(planned), element)) && !o.mirrors(element) {
				o.add(Part{Path: path, Element: true, Stored: value.Null, Live: element})
			}
		}
	}
	// An element that goes from a list which no block sets may be a resource that the last apply deleted.
	if o.isSet(path) {
		for _, element := range lost {
			if planned == cty.NilVal || planned.IsWhollyKnown() && !holds(value.Elements(planned), element) {
				o.add(Part{Path: path, Element: true, Stored: element, Live: value.Null})
			}
		}
	}
}

// without gives the elements that the others lack.
func without(elements, others []cty.Value) []cty.Value {
	rendered := make(map[string]bool, len(others))
	for _, other := range others {
		rendered[value.Render(Filled(other))] = true
	}
	return slices.DeleteFunc(slices.Clone(elements), func(element cty.Value) bool { return rendered[value.Render(Filled(element))] })
}

// Filled gives an element without its empty attributes, which providers store for what is left out.
func Filled(element cty.Value) cty.Value {
	if !value.IsMapping(element) {
		return element
	}
	attributes := map[string]cty.Value{}
	for key, member := range value.Members(element) {
		if name, _ := key.Name(); !value.Empty(member) {
			attributes[name] = Filled(member)
		}
	}
	return cty.ObjectVal(attributes)
}

func (o *object) add(part Part) {
	// What the block sets and the plan leaves alone has been written into the configuration.
	if part.Ignored = lifecycle.Ignores(o.block, o.Facts, part.Path); part.Ignored || !o.isSet(part.Path) {
		o.parts = append(o.parts, part)
	}
}

// planned gives what an update makes of the value at path, and cty.NilVal where the plan leaves it alone.
func (o *object) planned(path addr.Path) cty.Value {
	if o.change == nil {
		return cty.NilVal
	}
	before, after := value.At(o.change.Before.Value(), path...), value.At(o.change.After.Value(), path...)
	if value.Same(before, after) {
		return cty.NilVal
	}
	return after
}

func (o *object) reverted(path addr.Path, live cty.Value) bool {
	planned := o.planned(path)
	return planned != cty.NilVal && !value.Alike(planned, live)
}

func (o *object) isSet(path addr.Path) bool {
	return o.block != nil && slices.Contains(config.Names(o.block.Body), path.Head())
}

// filledIn reports whether the API may have given its first value to something that is left to it.
func (o *object) filledIn(path addr.Path, stored cty.Value, schema facts.Argument) bool {
	return value.Empty(stored) && !lifecycle.Ignores(o.block, o.Facts, path) && (stored.IsNull() && !schema.Map && len(path) == 1 || schema.OptionalComputed && !schema.Map)
}

func (o *object) respelled(path addr.Path, stored, live cty.Value) bool {
	return o.Facts.Respelled(facts.Spelling{
		Type: o.drift.Addr.Type, Argument: path.Pattern(), Configured: stored, Stored: live,
		Holder: value.At(o.drift.After.Value(), path[:len(path)-1]...), Object: o.drift.After.Value(),
	}) != nil
}

// repeatsTags reports whether the path is one of the attributes in which a provider repeats the resource's tags.
func (o *object) repeatsTags(path addr.Path) bool {
	fact := o.Facts.DefaultTags(o.drift.Addr.Type)
	return fact != nil && slices.Contains(fact.Merged, path.Head())
}
