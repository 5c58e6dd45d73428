package keptdrift

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// hasChildren reports whether the argument's elements can also be standalone resources.
func (o *object) hasChildren(path addr.Path) bool {
	return slices.ContainsFunc(o.Facts.Ownerships(o.drift.Addr.Type), func(fact facts.Ownership) bool {
		return fact.Parent == o.drift.Addr.Type && fact.Argument == path.Pattern()
	})
}

// children lists the other managed objects that hold the object's id or name.
func (o *object) children() []*plan.Change {
	if o.referrers == nil {
		o.referrers = map[string][]*plan.Change{}
		for _, other := range o.Index.Managed() {
			for _, attribute := range value.Members(other.Before.Value()) {
				for _, element := range append(value.Elements(attribute), attribute) {
					if text, _ := value.Text(element); text != "" {
						o.referrers[text] = append(o.referrers[text], other)
					}
				}
			}
		}
	}
	var children []*plan.Change
	for _, identifier := range o.Facts.Identifiers(o.drift.Addr.Type) {
		text, _ := value.Text(value.Attr(o.Index.Live(o.drift.Addr), identifier))
		children = append(children, o.referrers[text]...)
	}
	return slices.DeleteFunc(children, func(child *plan.Change) bool { return child.Addr == o.drift.Addr })
}

// mirrors reports whether the object's children account for a value or an element. One child must
// hold all of an element's own values. Those in its lists may be spread over several such
// children, since an API merges rules that differ only in one list.
func (o *object) mirrors(element cty.Value) bool {
	own, listed := []cty.Value{element}, []cty.Value(nil)
	if value.IsMapping(element) {
		own = nil
		for _, member := range value.Members(element) {
			if value.IsCollection(member) {
				listed = append(listed, leaves(member)...)
			} else {
				own = append(own, leaves(member)...)
			}
		}
	}
	matched := false
	for _, child := range o.children() {
		held := leaves(child.Before.Value())
		holds := func(wanted cty.Value) bool {
			return slices.ContainsFunc(held, func(v cty.Value) bool { return value.Alike(v, wanted) })
		}
		if !slices.ContainsFunc(own, func(v cty.Value) bool { return !holds(v) }) {
			matched, listed = true, slices.DeleteFunc(listed, holds)
		}
	}
	return matched && len(listed) == 0
}

// leaves lists the plain values in v that say something. A parent and its child seldom spell a flag alike.
func leaves(v cty.Value) (found []cty.Value) {
	for _, member := range value.Members(v) {
		found = append(found, leaves(member)...)
	}
	if !value.IsCollection(v) && !value.Empty(v) && v.Type() != cty.Bool {
		found = append(found, v)
	}
	return found
}
