package identity

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Shift is a count in which an element came or went before the end, so that the later instances
// take over their neighbours' values.
type Shift struct {
	// Block, such as module.NAME or TYPE.NAME, has the count, and In is the module instance that declares it.
	In    addr.Module
	Block string
	// Meta is nil where the configuration lacks the block.
	Meta *config.Meta
	// Resized is false where there are as many instances as before. They may then have been edited in place.
	Resized bool
	// Pairs holds each object that belongs at another index, also those that the plan leaves alone.
	Pairs []Pair
	// Affected are the instances that change because of the shift, or come and go with it.
	Affected []addr.Instance
}

// A row is the instances of one count. An element of it is one object, or all those of a module instance.
type row struct {
	addr.Declaration
	depth    int
	elements map[int][]*plan.Change
	// rewrites is set where an object changes at its own index. Without one, nothing has slid.
	rewrites bool
}

// findShifts looks at outer counts first, since a shift of a module takes all its blocks along.
func (s *scene) findShifts() []Shift {
	var shifts []Shift
	affected := map[addr.Instance]bool{}
	for _, r := range s.rows() {
		for index, objects := range r.elements {
			r.elements[index] = slices.DeleteFunc(objects, func(c *plan.Change) bool { return affected[c.Addr] })
		}
		if !s.Plan.Partial() && !r.reusesValues() {
			continue
		}
		if shift := s.shiftIn(r); len(shift.Pairs) > 0 {
			shift.Meta = s.meta(r.Declaration, shift.Pairs[0].To.Resource)
			for _, instance := range shift.Affected {
				affected[instance] = true
			}
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

func (s *scene) rows() []*row {
	var rows []*row
	byDeclaration := map[addr.Declaration]*row{}
	for _, change := range s.Plan.Changes {
		if change.Deposed != "" || change.Addr.Mode != addr.Managed || !counted(change.Addr) {
			continue
		}
		for depth, at := range change.Addr.Steps() {
			index, isIndex := at.Key.Index()
			if !isIndex {
				continue
			}
			r := byDeclaration[at.Declaration]
			if r == nil {
				r = &row{Declaration: at.Declaration, depth: depth, elements: map[int][]*plan.Change{}}
				byDeclaration[at.Declaration], rows = r, append(rows, r)
			}
			r.elements[index] = append(r.elements[index], change)
			r.rewrites = r.rewrites || change.Action == plan.Update || change.Action == plan.Replace
		}
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return a.depth - b.depth })
	return slices.DeleteFunc(rows, func(r *row) bool { return !r.rewrites || len(r.elements) < 2 })
}

func counted(instance addr.Instance) bool {
	_, found := instance.Key.Index()
	for module := instance.Module; !found && !module.IsRoot(); {
		var key addr.Key
		module, _, key = module.Split()
		_, found = key.Index()
	}
	return found
}

// reusesValues reports whether some object gets a value that one of the row had under the same
// argument. Without that nothing has slid, which spares most counts of a large plan the search.
func (r *row) reusesValues() bool {
	gained := map[addr.Key]map[string]bool{}
	for _, objects := range r.elements {
		for _, change := range objects {
			for key, member := range value.Members(change.After.Value()) {
				for _, text := range gainedTexts(value.At(change.Before.Value(), key), member) {
					if gained[key] == nil {
						gained[key] = map[string]bool{}
					}
					gained[key][text] = true
				}
			}
		}
	}
	for key, texts := range gained {
		for _, objects := range r.elements {
			for _, change := range objects {
				if slices.ContainsFunc(value.Texts(value.At(change.Before.Value(), key)), func(text string) bool { return texts[text] }) {
					return true
				}
			}
		}
	}
	return false
}

// gainedTexts lists the plain values of after that before does not hold under the same names.
func gainedTexts(before, after cty.Value) (texts []string) {
	if !value.IsMapping(after) && !value.Same(before, after) {
		return value.Texts(after)
	}
	if value.IsMapping(after) {
		for key, member := range value.Members(after) {
			texts = append(texts, gainedTexts(value.At(before, key), member)...)
		}
	}
	return texts
}

// within names an object inside its element.
func (r *row) within(change *plan.Change) string {
	return addr.Relative(change.Addr.Steps()[r.depth+1:])
}

// A trait is one value of one of an element's objects.
type trait struct {
	object string
	leaf
}

// A location says where a trait is held.
type location struct {
	change *plan.Change
	path   plan.Path
	isText bool
}

type traits map[trait]location

func (t traits) add(object string, change *plan.Change, attributes cty.Value, wanted func(plan.Path) bool) {
	eachLeaf(attributes, nil, func(path plan.Path, v cty.Value) {
		if len(path) > 0 && wanted(path) {
			t[trait{object, leafAt(path, v)}] = location{change, path, v.Type() == cty.String}
		}
	})
}

// An element holds the traits at one index, before and after the plan.
type element struct {
	before, after traits
	objects       map[string]*plan.Change
}

func (s *scene) elementAt(r *row, index int) *element {
	e := &element{traits{}, traits{}, map[string]*plan.Change{}}
	for _, change := range r.elements[index] {
		name := r.within(change)
		e.objects[name] = change
		e.before.add(name, change, change.Before.Value(), func(plan.Path) bool { return true })
		if change.After == nil {
			continue
		}
		var body *trace.Node
		if s.applied != nil {
			body = s.applied.Body(change.Addr)
		}
		// An update keeps the id and other computed attributes of the object at its index, whatever slides.
		e.after.add(name, change, change.After.Value(), func(path plan.Path) bool {
			if body != nil {
				return !body.Member(path[0]).IsNull()
			}
			schema, _ := s.Facts.Argument(change.Addr.Type, path.Head())
			return !schema.ComputedOnly && !slices.Contains(s.Facts.IDs(change.Addr.Type), path.Head())
		})
		// What plan text hides is unchanged, so the configuration gives it.
		if s.Plan.Partial() && body != nil && change.Before != nil {
			hidden := func(path plan.Path) bool {
				shown := func(o *plan.Object) bool {
					return !value.At(o.Value(), path...).IsNull() || value.IsSequence(value.At(o.Value(), path[0]))
				}
				return !shown(change.Before) && !shown(change.After)
			}
			e.before.add(name, change, body.Value(), hidden)
			e.after.add(name, change, body.Value(), hidden)
		}
	}
	return e
}

func (s *scene) shiftIn(r *row) Shift {
	l := s.lineUp(r)
	origins := l.origins()
	shift := Shift{In: r.In, Block: r.Name}
	left := map[int]bool{}
	for _, to := range slices.Sorted(maps.Keys(origins)) {
		left[origins[to]] = true
		shift.Pairs = append(shift.Pairs, l.pairs(origins[to], to)...)
	}
	for _, index := range l.indexes {
		// An instance before the first that slid changes for reasons of its own.
		_, slid := origins[index]
		comesOrGoes := all(r.elements[index], plan.Create) || all(r.elements[index], plan.Delete)
		shift.Resized = shift.Resized || comesOrGoes
		for _, change := range r.elements[index] {
			if (slid || left[index] || comesOrGoes) && change.Action != plan.NoOp && change.Reason != plan.Tainted {
				shift.Affected = append(shift.Affected, change.Addr)
			}
		}
	}
	return shift
}

func all(objects []*plan.Change, action plan.Action) bool {
	return !slices.ContainsFunc(objects, func(c *plan.Change) bool { return c.Action != action })
}
