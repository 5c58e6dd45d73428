package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A large plan is sampled: some instances of each block, and some of those beside a change.
const (
	observedPerBlock = 24
	observedNearby   = 400
)

func (a *analyzer) argumentObservation(ch *instanceChange, arg *argument) *narrow.Observation {
	if arg.observation == nil {
		arg.observation = a.valueObservation(ch.Addr, &argument{name: arg.name, attribute: arg.attribute}, arg.before)
	}
	return arg.observation
}

// valueObservation says that an argument held stored. With cty.NilVal, it held what the old world gives.
func (a *analyzer) valueObservation(instance addr.Instance, arg *argument, stored cty.Value) *narrow.Observation {
	return &narrow.Observation{
		Places: func(w *trace.World) []trace.Place {
			if n := a.evaluate(w, instance, arg); n != nil {
				return n.Places(false)
			}
			return nil
		},
		Measure: func(w *trace.World) narrow.Distance {
			n := a.evaluate(w, instance, arg)
			if n == nil || n.Failed() {
				return narrow.Distance{Unknown: true}
			}
			if stored == cty.NilVal {
				stored = a.evaluate(a.applied, instance, arg).Value()
			}
			set, unset := trace.Distance(n, stored)
			return narrow.Distance{Hard: set, Soft: unset}
		},
	}
}

// observations lists what the state says of the arguments and the instances of each block.
func (a *analyzer) observations() []*narrow.Observation {
	near := map[addr.Module]bool{}
	nearKeys := map[addr.Key]bool{}
	for _, ch := range a.changes {
		near[ch.Addr.Module], nearKeys[ch.Addr.Key] = !ch.Addr.Module.IsRoot(), !ch.Addr.Key.IsNone()
	}
	spare := observedNearby
	var observations []*narrow.Observation
	for _, module := range a.Config.Modules() {
		instances := slices.DeleteFunc(a.applied.Modules(module), func(in addr.Module) bool { return !a.stored().holds(in) })
		for _, block := range sortedBlocks(module) {
			left := observedPerBlock
			sampled := func(instance addr.Instance) bool {
				if left--; left < 0 && spare > 0 && (near[instance.Module] || nearKeys[instance.Key]) {
					spare--
					return true
				}
				return left >= 0
			}
			for _, in := range instances {
				observations = append(observations, a.blockObservations(in, block, sampled)...)
			}
		}
		for _, call := range sortedCalls(module) {
			for _, in := range instances[:min(len(instances), observedPerBlock)] {
				if r := a.callRepetition(in, call); r != nil {
					observations = append(observations, r.observation)
				}
			}
		}
	}
	return observations
}

func (a *analyzer) blockObservations(in addr.Module, block *config.Resource, sampled func(addr.Instance) bool) []*narrow.Observation {
	resource := block.Addr
	resource.Module = in
	if resource.Mode == addr.Ephemeral || resource.Mode == addr.Data && a.Plan.Form != plan.Saved {
		return nil
	}
	var observations []*narrow.Observation
	if repeats(&block.Meta) && sampled(resource.Instance(addr.Key{})) {
		observations = append(observations, a.resourceRepetition(resource, block).observation)
	}
	if resource.Mode == addr.Data {
		return observations
	}
	for _, key := range a.storedKeys(resource, block) {
		if instance := resource.Instance(key); sampled(instance) {
			observations = append(observations, a.instanceObservations(instance, block)...)
		}
	}
	return observations
}

func (a *analyzer) instanceObservations(instance addr.Instance, block *config.Resource) []*narrow.Observation {
	ch, body := a.byAddr[instance], a.applied.Body(instance)
	if body == nil || ch != nil && (ch.Before == nil || ch.After == nil) || a.moved[instance] != nil {
		return nil
	}
	before := a.Plan.Prior[instance].Value()
	after := before
	if ch != nil {
		before, after = ch.Before.Value(), ch.After.Value()
	}
	var observations []*narrow.Observation
	for _, key := range body.Keys() {
		name, _ := key.Name()
		if lifecycle.Ignores(block, a.Facts, plan.Path{key}) {
			continue
		}
		arg := &argument{name: name, attribute: name}
		if fact := a.Facts.DefaultTags(instance.Type); fact != nil && name == fact.Own && !value.Attr(before, fact.Merged[0]).IsNull() {
			arg.attribute = fact.Merged[0]
		}
		stored := value.Attr(before, arg.attribute)
		unchanged := value.Alike(stored, value.Attr(after, arg.attribute))
		if a.Plan.Partial() && !unchanged {
			continue
		}
		if a.Plan.Partial() {
			stored = cty.NilVal
		}
		observation := a.valueObservation(instance, arg, stored)
		observation.Unchanged = unchanged && !slices.ContainsFunc(block.IgnoreChanges, func(entry config.Entry) bool { return addr.PathOf(entry.Traversal).Head() == name })
		observations = append(observations, observation)
	}
	return observations
}
