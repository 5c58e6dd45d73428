package trace

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// Expansion is the instances that count, for_each or enabled gives a block.
type Expansion struct {
	// Node is the argument's value, or nil if the block has no such argument.
	Node *Node
	// Keys are sorted. Where they are not Known, one key stands for all.
	Keys  []addr.Key
	Known bool

	positions map[addr.Key]addr.Key // in a set, where each key stands
}

// Expansion evaluates a block's repetition in one module instance. It is nil if the module is not there.
func (w *World) Expansion(in addr.Module, meta *config.Meta) *Expansion {
	if m := w.module(in); m != nil {
		return m.expansion(meta)
	}
	return nil
}

// Modules returns the instances of a module of the configuration.
func (w *World) Modules(of *config.Module) []addr.Module {
	if of.Call == nil {
		return []addr.Module{{}}
	}
	var instances []addr.Module
	for _, parent := range w.Modules(of.Call.Module) {
		for _, key := range w.Expansion(parent, &of.Call.Meta).Keys {
			if len(instances) == maxInstances {
				w.tracer.meet(limitInstances)
				return instances
			}
			instances = append(instances, parent.Child(of.Call.Name, key))
		}
	}
	return instances
}

// Instances returns the instances that the configuration gives a resource block.
func (w *World) Instances(of *config.Resource) []addr.Instance {
	var instances []addr.Instance
	for _, in := range w.Modules(of.Module) {
		resource := of.Addr
		resource.Module = in
		for _, key := range w.Expansion(in, &of.Meta).Keys {
			if len(instances) == maxInstances {
				w.tracer.meet(limitInstances)
				return instances
			}
			instances = append(instances, resource.Instance(key))
		}
	}
	return instances
}

var single = &Expansion{Keys: []addr.Key{{}}, Known: true}

func (m *module) expansion(meta *config.Meta) *Expansion {
	if meta.Count == nil && meta.ForEach == nil && meta.Enabled == nil {
		return single
	}
	if x := m.expansions[meta]; x != nil {
		return x
	}
	if m.expansions == nil {
		m.expansions = map[*config.Meta]*Expansion{}
	}
	var x *Expansion
	switch {
	case meta.Count != nil:
		x = m.counted(m.env.eval(meta.Count.Expr))
	case meta.ForEach != nil:
		x = keyed(m.env.eval(meta.ForEach.Expr))
	default:
		x = &Expansion{Node: m.env.eval(meta.Enabled.Expr)}
		enabled, known := x.Node.Truth()
		if x.Known = known; enabled || !known {
			x.Keys = single.Keys
		}
	}
	m.expansions[meta] = x
	return x
}

func (m *module) counted(n *Node) *Expansion {
	count, ok := value.Number(n.Value())
	if count > maxInstances {
		m.world.tracer.meet(limitInstances)
	}
	if !ok || count < 0 || count > maxInstances {
		return &Expansion{Node: n, Keys: []addr.Key{addr.IndexKey(0)}}
	}
	x := &Expansion{Node: n, Known: true, Keys: make([]addr.Key, int(count))}
	for i := range x.Keys {
		x.Keys[i] = addr.IndexKey(i)
	}
	return x
}

func keyed(n *Node) *Expansion {
	unknown := &Expansion{Node: n, Keys: []addr.Key{addr.NameKey("*")}}
	if n.IsMapping() {
		return &Expansion{Node: n, Keys: n.Keys(), Known: true}
	}
	if !n.IsSequence() {
		return unknown
	}
	x := &Expansion{Node: n, Known: true, positions: map[addr.Key]addr.Key{}}
	for _, member := range n.Members() {
		name, ok := member.Text()
		if !ok {
			return unknown
		}
		x.Keys = append(x.Keys, addr.NameKey(name))
		x.positions[addr.NameKey(name)] = member.Key
	}
	slices.SortFunc(x.Keys, addr.Key.Compare)
	return x
}

// Has reports whether the block has an instance with this key.
func (x *Expansion) Has(key addr.Key) bool {
	_, found := slices.BinarySearchFunc(x.Keys, key, addr.Key.Compare)
	return found
}

// Element is the element of for_each behind an instance.
func (x *Expansion) Element(key addr.Key) *Node {
	if x.Node.IsSequence() {
		position, found := x.positions[key]
		if !found && x.Known {
			position = addr.IndexKey(x.Node.Len())
		} else if !found {
			position = addr.IndexKey(0)
		}
		key = position
	}
	return x.Node.Member(key)
}

// repeated is the env of one instance of a block. An instance's key is part of its identity, so
// in a plan no edit can be behind count.index or each.key.
func (m *module) repeated(meta *config.Meta, key addr.Key) *env {
	switch {
	case meta.Count != nil:
		w := m.world
		if w.age == static && !m.expansion(meta).Known {
			return m.env.with("count", m.count(cty.UnknownVal(cty.Number)))
		}
		if w.counts[key] == nil {
			w.counts[key] = w.module(addr.Module{}).count(value.OfKey(key))
		}
		return m.env.with("count", w.counts[key])
	case meta.ForEach != nil:
		x, label := m.expansion(meta), Fixed(value.OfKey(key))
		member := x.Element(key)
		if m.world.age == static && !x.Known {
			label = m.env.opaque(meta.ForEach.Expr, x.Node).asLabel()
		} else if m.world.age != static && x.Node.IsSequence() {
			member = label
		}
		return m.env.with("each", m.env.pair(label, member))
	}
	return m.env
}

// count is the object behind count.
func (m *module) count(index cty.Value) *Node {
	return m.env.collection(nil, &Collection{Named: true, Entries: []Entry{{Name: "index", node: Fixed(index)}}})
}

// Label is the value that gives an instance its key.
func (x *Expansion) Label(key addr.Key) *Node {
	if x.Node.IsSequence() {
		return x.Element(key)
	}
	return x.Node.Label(key)
}
