package cause

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
)

// storedInstances lists what the last apply left, under the addresses that it has now.
type storedInstances struct {
	resources map[addr.Resource][]addr.Key
	// calls holds the keys of each call's instances, under the call's address with no last key.
	calls   map[addr.Module][]addr.Key
	modules map[addr.Module]bool
	// headers marks the blocks and calls that had an instance anywhere.
	headers map[hcl.Range]bool
	// partial is set where the plan does not list what it leaves alone.
	partial bool
}

func (c *storedInstances) holds(in addr.Module) bool {
	return in.IsRoot() || c.modules[in] || c.partial
}

func (a *analyzer) listStored() *storedInstances {
	c := &storedInstances{
		resources: map[addr.Resource][]addr.Key{}, calls: map[addr.Module][]addr.Key{},
		modules: map[addr.Module]bool{}, headers: map[hcl.Range]bool{}, partial: a.Plan.Partial(),
	}
	all := map[addr.Instance]bool{}
	for instance := range a.Plan.Previous {
		all[instance] = true
	}
	for instance := range a.Plan.Prior {
		if instance.Mode == addr.Managed {
			all[instance] = true
		}
	}
	for _, ch := range a.changes {
		if ch.Before != nil {
			all[ch.Addr] = true
		}
	}
	for to, from := range a.renames {
		delete(all, from)
		all[to] = true
	}
	for instance := range all {
		a.count(c, instance)
	}
	for _, keys := range c.resources {
		slices.SortFunc(keys, addr.Key.Compare)
	}
	for _, keys := range c.calls {
		slices.SortFunc(keys, addr.Key.Compare)
	}
	return c
}

func (a *analyzer) count(c *storedInstances, instance addr.Instance) {
	if len(c.resources[instance.Resource]) == 0 {
		if block := a.block(instance.Resource); block != nil {
			c.headers[block.Header] = true
		}
	}
	c.resources[instance.Resource] = append(c.resources[instance.Resource], instance.Key)
	for in := instance.Module; !in.IsRoot() && !c.modules[in]; {
		parent, name, key := in.Split()
		call := parent.Child(name, addr.Key{})
		c.modules[in], c.calls[call] = true, append(c.calls[call], key)
		if declared := a.call(call); declared != nil {
			c.headers[declared.Header] = true
		}
		in = parent
	}
}

// call returns the block that calls a module, or nil.
func (a *analyzer) call(module addr.Module) *config.Call {
	parent, name, _ := module.Split()
	if a.Config == nil || a.Config.Module(parent) == nil {
		return nil
	}
	return a.Config.Module(parent).Calls[name]
}

// storedKeys returns the instances that a block had. Plan text names only some, so there the rest
// are those that the configuration gives and the plan does not create.
func (a *analyzer) storedKeys(resource addr.Resource, block *config.Resource) []addr.Key {
	keys := a.stored().resources[resource]
	if !a.Plan.Partial() {
		return keys
	}
	keys = slices.Clone(keys)
	if x := a.planned.Expansion(resource.Module, &block.Meta); x != nil && x.Known {
		for _, key := range x.Keys {
			if a.byAddr[resource.Instance(key)] == nil {
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, addr.Key.Compare)
	return slices.Compact(keys)
}

func sortedInstances(state plan.State) []addr.Instance {
	names := make(map[addr.Instance]string, len(state))
	for instance := range state {
		names[instance] = instance.String()
	}
	return slices.SortedFunc(maps.Keys(state), func(x, y addr.Instance) int { return cmp.Compare(names[x], names[y]) })
}

func sortedBlocks(module *config.Module) []*config.Resource {
	return slices.SortedFunc(maps.Values(module.Resources), func(x, y *config.Resource) int { return byPlace(x.Header, y.Header) })
}

func sortedCalls(module *config.Module) []*config.Call {
	return slices.SortedFunc(maps.Values(module.Calls), func(x, y *config.Call) int { return byPlace(x.Header, y.Header) })
}

func byPlace(x, y hcl.Range) int {
	return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Start.Byte, y.Start.Byte))
}
