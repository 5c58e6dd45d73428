package cause

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// kept lists the managed objects of a type that exist now and that the plan does not delete.
func (a *analyzer) kept(kind string) []addr.Instance {
	a.keptObjects()
	return a.byType[kind]
}

// keptObjects is kept for all types.
func (a *analyzer) keptObjects() []addr.Instance {
	if a.byType == nil {
		a.byType = map[string][]addr.Instance{}
		for _, instance := range sortedInstances(a.Plan.Prior) {
			if ch := a.byAddr[instance]; instance.Mode == addr.Managed && (ch == nil || ch.After != nil) {
				a.byType[instance.Type] = append(a.byType[instance.Type], instance)
			}
		}
		a.addUnlisted()
		for _, kind := range slices.Sorted(maps.Keys(a.byType)) {
			a.keptList = append(a.keptList, a.byType[kind]...)
		}
	}
	return a.keptList
}

// addUnlisted adds the instances that plan text does not name because they do not change.
func (a *analyzer) addUnlisted() {
	if !a.Plan.Partial() || a.Config == nil {
		return
	}
	for _, block := range a.Config.Resources() {
		for _, instance := range a.planned.Instances(block) {
			if instance.Mode == addr.Managed && a.Plan.Prior[instance] == nil && a.byAddr[instance] == nil {
				a.byType[instance.Type] = append(a.byType[instance.Type], instance)
			}
		}
	}
}

// attribute returns an object's live value at a pattern, or what its block gives where the plan has none.
func (a *analyzer) attribute(instance addr.Instance, name string) cty.Value {
	v := value.Attr(a.Index.Live(instance), name)
	if v.IsNull() && a.planned != nil && (a.Plan.Partial() || a.Index.Live(instance).IsNull()) {
		if body := a.planned.Body(instance); body != nil {
			return body.Attr(name).Value()
		}
	}
	return v
}

// object gives an instance's live attributes, and from its block those that plan text leaves out.
func (a *analyzer) object(instance addr.Instance) cty.Value {
	object := a.Index.Live(instance)
	if body := a.planned.Body(instance); body != nil && a.Plan.Partial() {
		for _, key := range body.Keys() {
			if value.At(object, key).IsNull() {
				object = value.With(object, plan.Path{key}, body.Member(key).Value())
			}
		}
	}
	return object
}
