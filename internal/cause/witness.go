package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A large plan is sampled: some instances of each block, and some of those beside a change.
const (
	witnessesPerBlock = 24
	witnessesNearby   = 400
)

func (a *analyzer) argumentWitness(s *subject, arg *argument) *narrow.Observation {
	if arg.witness == nil {
		arg.witness = a.valueWitness(s.Addr, &argument{name: arg.name, attribute: arg.attribute}, arg.before)
	}
	return arg.witness
}

// valueWitness says that an argument held stored. With cty.NilVal, it held what the old world gives.
func (a *analyzer) valueWitness(instance addr.Instance, arg *argument, stored cty.Value) *narrow.Observation {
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

// witnesses lists what the state says of the arguments and the instances of each block.
func (a *analyzer) witnesses() []*narrow.Observation {
	near := map[addr.Module]bool{}
	nearKeys := map[addr.Key]bool{}
	for _, s := range a.subjects {
		near[s.Addr.Module], nearKeys[s.Addr.Key] = !s.Addr.Module.IsRoot(), !s.Addr.Key.IsNone()
	}
	spare := witnessesNearby
	var witnesses []*narrow.Observation
	for _, module := range a.Config.Modules() {
		instances := slices.DeleteFunc(a.applied.Modules(module), func(in addr.Module) bool { return !a.census().holds(in) })
		for _, block := range sortedBlocks(module) {
			left := witnessesPerBlock
			sampled := func(instance addr.Instance) bool {
				if left--; left < 0 && spare > 0 && (near[instance.Module] || nearKeys[instance.Key]) {
					spare--
					return true
				}
				return left >= 0
			}
			for _, in := range instances {
				witnesses = append(witnesses, a.blockWitnesses(in, block, sampled)...)
			}
		}
		for _, call := range sortedCalls(module) {
			for _, in := range instances[:min(len(instances), witnessesPerBlock)] {
				if r := a.callRepetition(in, call); r != nil {
					witnesses = append(witnesses, r.witness)
				}
			}
		}
	}
	return witnesses
}

func (a *analyzer) blockWitnesses(in addr.Module, block *config.Resource, sampled func(addr.Instance) bool) []*narrow.Observation {
	resource := block.Addr
	resource.Module = in
	if resource.Mode == addr.Ephemeral || resource.Mode == addr.Data && a.Plan.Form != plan.Saved {
		return nil
	}
	var witnesses []*narrow.Observation
	if repeats(&block.Meta) && sampled(resource.Instance(addr.Key{})) {
		witnesses = append(witnesses, a.resourceRepetition(resource, block).witness)
	}
	if resource.Mode == addr.Data {
		return witnesses
	}
	for _, key := range a.storedKeys(resource, block) {
		if instance := resource.Instance(key); sampled(instance) {
			witnesses = append(witnesses, a.instanceWitnesses(instance, block)...)
		}
	}
	return witnesses
}

func (a *analyzer) instanceWitnesses(instance addr.Instance, block *config.Resource) []*narrow.Observation {
	s, body := a.byAddr[instance], a.applied.Body(instance)
	if body == nil || s != nil && (s.Before == nil || s.After == nil) || a.moved[instance] != nil {
		return nil
	}
	before := a.Plan.Prior[instance].Value()
	after := before
	if s != nil {
		before, after = s.Before.Value(), s.After.Value()
	}
	var witnesses []*narrow.Observation
	for _, key := range body.Keys() {
		name, _ := key.Name()
		if ignored(block, plan.Path{key}) {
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
		witness := a.valueWitness(instance, arg, stored)
		witness.Unchanged = unchanged && !slices.ContainsFunc(block.IgnoreChanges, func(entry config.Entry) bool { return PathOf(entry.Traversal).Head() == name })
		witnesses = append(witnesses, witness)
	}
	return witnesses
}
