package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// Source is where a value enters the configuration from outside it.
type Source struct {
	Kind SourceKind
	// Instance is set for an Attribute, and without a key for Instances.
	Instance addr.Instance
	// Path leads to the part that is used.
	Path addr.Path
	// Name and At are set for the other kinds: the function, variable or module, and its place.
	Name string
	At   hcl.Range

	record   *record
	variable *config.Variable
}

// SourceKind says what a Source is.
type SourceKind uint8

// The kinds of source.
const (
	Attribute   SourceKind = iota // of a resource or a data source
	Instances                     // which instances a resource has
	Input                         // a root variable that no file gives
	Unstable                      // a function that answers differently each run
	Environment                   // depends on the machine that plans
	Unloaded                      // an output of a module whose source is not at hand
)

// Pending reports whether the plan says that the attribute is known only after apply.
func (s *Source) Pending() bool {
	return s.record != nil && s.record.new != nil && !value.At(s.record.new.Value(), s.Path...).IsWhollyKnown()
}

func (s *Source) marksBelow() marks {
	var below marks
	if s.record == nil {
		return below
	}
	if s.record.differs(s.Path) {
		below |= varies
	}
	if _, some := s.record.hidden(s.Path); some {
		below |= sensitive
	}
	return below
}

func (e *env) external(expr hclsyntax.Expression, source *Source, v cty.Value) *Node {
	if expr != nil {
		source.At = expr.Range()
	}
	return rooted(&Node{Op: OpSource, in: e.module, Source: source, value: v, own: untyped})
}

func (n *Node) sourceMember(key addr.Key) *Node {
	source := *n.Source
	source.Path = source.Path.With(key)
	member, found := value.Member(n.value, key)
	if r := source.record; !found && r != nil && r.new != nil && r.addr.Mode == addr.Data && len(source.Path) == 1 {
		// An older provider had no such attribute, which is no other answer.
		member, found = value.Member(r.new.Value(), key)
	}
	next := rooted(&Node{Op: OpSource, in: n.in, Source: &source, value: member, own: n.own})
	w := n.in.world
	switch r := source.record; {
	case source.Kind == Attribute && w.age != static && (r == nil || !found && w.tracer.plan.Partial()):
		return n.unshown(next)
	case !found:
		return nil
	case r != nil:
		if whole, _ := r.hidden(source.Path); whole {
			next.own |= sensitive
		}
		if w.age == applied && !member.IsWhollyKnown() {
			next.own |= unsure
		}
	}
	return next
}

// unshown is an attribute that the plan leaves out because it does not change. If it is an
// argument, the configuration gives its value.
func (n *Node) unshown(member *Node) *Node {
	source := member.Source
	source.record, member.value = nil, value.Unknown
	member.marked(unsure)
	if body := n.in.world.Body(source.Instance); body != nil && len(source.Path) == 1 {
		if argument := body.At(source.Path...); !argument.IsNull() && !argument.IsCollection() && argument.Known() {
			member.value, member.own = argument.Value(), argument.marks()&sensitive|untyped
			member.all = member.own
		}
	}
	return member
}

func (m *module) resource(mode addr.Mode, kind, name string) *Node {
	block := m.block(mode, kind, name)
	if block == nil {
		return nil
	}
	return remember(m, block, func() *Node {
		resource := addr.Resource{Module: m.addr, Mode: mode, Type: kind, Name: name}
		instance := func(key addr.Key) *Node { return m.instanceNode(resource.Instance(key)) }
		if m.world.age == static {
			x := m.expansion(&block.Meta)
			return m.collect(&block.Meta, x.Keys, x, instance)
		}
		keys, differ := m.keysOf(resource, block)
		var x *Expansion
		if mode == addr.Data {
			// No change stands for a lookup that comes or goes, so its count has to explain it.
			x = m.expansion(&block.Meta)
			keys, differ = x.Keys, false
		}
		n := m.collect(&block.Meta, keys, x, instance)
		if n.Collection != nil && differ {
			n.Collection.instances = &Source{Kind: Instances, Instance: resource.Instance(addr.Key{})}
			n.marked(varies)
		}
		return n
	})
}

// keysOf returns a managed resource's keys in this world, and whether the other world has others.
func (m *module) keysOf(resource addr.Resource, block *config.Resource) (keys []addr.Key, differ bool) {
	w, objects := m.world, m.world.tracer.objects
	for _, key := range objects.keys[resource] {
		r := objects.records[resource.Instance(key)]
		_, named := key.Name()
		if w.object(r) != nil && (block.ForEach != nil) == named && (block.Count != nil || block.ForEach != nil) != key.IsNone() {
			keys = append(keys, key)
		}
		differ = differ || r.old == nil || r.new == nil
	}
	if w.tracer.plan.Partial() {
		for _, key := range m.expansion(&block.Meta).Keys {
			if objects.records[resource.Instance(key)] == nil {
				keys = append(keys, key)
			}
		}
		slices.SortFunc(keys, addr.Key.Compare)
	}
	return keys, differ
}

func (m *module) instanceNode(instance addr.Instance) *Node {
	w := m.world
	source := &Source{Kind: Attribute, Instance: instance}
	n := m.env.external(nil, source, value.Unknown)
	if source.record = w.tracer.objects.records[instance]; source.record == nil {
		return n.marked(unsure)
	}
	switch object := w.object(source.record); {
	case w.assumed.answer == source.record:
		return w.assumption()
	case object != nil:
		n.value = object.Value()
	case instance.Mode == addr.Data:
		n.marked(unsure)
	default:
		n.marked(failed)
	}
	return n
}

// IsSource reports whether n is the source's value, merely handed on.
func (n *Node) IsSource(source *Source) bool {
	return n.Core.Op == OpSource && n.Core.Source.Instance == source.Instance
}
