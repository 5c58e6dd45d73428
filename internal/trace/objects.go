package trace

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// objects says which instances each world holds, and with what values.
type objects struct {
	records map[addr.Instance]*record
	keys    map[addr.Resource][]addr.Key
	types   map[string][]*record
}

// A record is one instance in both worlds. An object is nil where the instance is not in that world.
type record struct {
	addr     addr.Instance
	old, new *plan.Object
	change   *plan.Change
	// assumed is set for a data source whose old answer the plan lacks. The new one stands in for it.
	assumed bool
}

func newObjects(p *plan.Plan) *objects {
	o := &objects{records: make(map[addr.Instance]*record, len(p.Prior)), keys: map[addr.Resource][]addr.Key{}}
	for instance, object := range p.Previous {
		o.record(instance).old = object
	}
	for instance, object := range p.Prior {
		o.record(instance).new = object
	}
	for _, change := range p.Changes {
		if change.Deposed != "" || change.Addr.Mode == addr.Ephemeral {
			continue
		}
		r := o.record(change.Addr)
		r.change, r.new = change, change.After
		if change.Action == plan.NoOp && r.new == nil {
			r.new = change.Before
		}
		if r.old == nil && change.Addr.Mode == addr.Managed {
			r.old = change.Before
		}
	}
	for _, r := range o.records {
		if r.addr.Mode == addr.Data && r.old == nil {
			r.old, r.assumed = r.new, true
		}
	}
	for _, keys := range o.keys {
		slices.SortFunc(keys, addr.Key.Compare)
	}
	return o
}

func (o *objects) record(instance addr.Instance) *record {
	r := o.records[instance]
	if r == nil {
		r = &record{addr: instance}
		o.records[instance] = r
		o.keys[instance.Resource] = append(o.keys[instance.Resource], instance.Key)
	}
	return r
}

// ofType returns some of the records of a type: enough for a hint, in a plan of any size.
func (o *objects) ofType(name string) []*record {
	if o.types == nil {
		o.types = map[string][]*record{}
		for _, r := range o.records {
			o.types[r.addr.Type] = append(o.types[r.addr.Type], r)
		}
	}
	if records := o.types[name]; len(records) <= maxPaired {
		return records
	}
	return nil
}

// object is the instance in the world, or nil.
func (w *World) object(r *record) *plan.Object {
	if w.age == planned {
		return r.new
	}
	if from, ok := w.renames[r.addr]; ok {
		return w.tracer.objects.records[from].old
	}
	if w.vacated[r.addr] {
		return nil
	}
	return r.old
}

// differs reports whether the part at path is not the same in both worlds.
func (r *record) differs(path addr.Path) bool {
	if r.old == nil || r.new == nil {
		return true
	}
	after := value.At(r.new.Value(), path...)
	if r.old == r.new {
		return !after.IsWhollyKnown()
	}
	return !value.Same(value.At(r.old.Value(), path...), after)
}

// hidden reports whether the plan marks the part at path sensitive as a whole, and whether any of it.
func (r *record) hidden(path addr.Path) (whole, some bool) {
	for _, object := range []*plan.Object{r.old, r.new} {
		if object == nil {
			continue
		}
		for _, marked := range object.Sensitive {
			whole, some = whole || path.HasPrefix(marked), some || path.Overlaps(marked)
		}
	}
	return whole, some
}

// Answers returns what a data source answered at the last apply and in this plan. The first is
// null where the plan does not hold it.
func (t *Tracer) Answers(data addr.Instance) (old, current cty.Value) {
	r := t.objects.records[data]
	switch {
	case r == nil:
		return value.Null, value.Null
	case r.assumed:
		return value.Null, r.new.Value()
	}
	return r.old.Value(), r.new.Value()
}
