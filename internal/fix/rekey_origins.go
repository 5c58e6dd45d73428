package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// newcomer is the old index of an element that had none.
const newcomer = -1

// A mention is a string in one argument of one of a slot's objects.
type mention struct{ object, argument, text string }

// An originSearch finds the old index of each element of a family's list, in one module instance.
type originSearch struct {
	*stack
	family *family
	in     addr.Module
	keys   []string
	slots  map[slot][]*plan.Change
}

// origins gives the old index of each element for each member, or the reason why that cannot be told.
// A member whose arguments spell the keys speaks for itself, since an apply that stopped halfway
// leaves some blocks shifted and some not. The others, such as passwords, follow those that speak.
func (o *originSearch) origins() (byMember map[string][]int, refusal string) {
	own := map[string]map[int]int{}
	shared, contested := map[int]int{}, map[int]bool{}
	for _, m := range o.family.members {
		if own[m.name], refusal = o.spelled(m.name); refusal != "" {
			return nil, refusal
		}
		for to, from := range own[m.name] {
			// A block that was added later, or was not created yet, has only newcomers.
			if other, told := shared[to]; told && other != from && other != newcomer && from != newcomer {
				contested[to] = true
			} else if !told || other == newcomer {
				shared[to] = from
			}
		}
	}
	left := map[int]bool{}
	for _, from := range shared {
		left[from] = true
	}
	byMember = map[string][]int{}
	for _, m := range o.family.members {
		for index, key := range o.keys {
			from, told := own[m.name][index]
			if !told && contested[index] && len(o.slots[slot{o.in, m.name, index}]) > 0 {
				return nil, fmt.Sprintf("the blocks disagree on the index that %q had, so nothing tells which instance of %s is its own", key, m.name)
			}
			if !told {
				from, told = shared[index]
			}
			if !told {
				if from = index; left[index] {
					from = newcomer
				}
			}
			byMember[m.name] = append(byMember[m.name], from)
		}
	}
	return byMember, ""
}

// spelled gives the old indexes that one member shows: by where its keys are spelled, or else by how it slid.
func (o *originSearch) spelled(name string) (origins map[int]int, refusal string) {
	origins, holders, askers := o.slid(name), map[mention][]int{}, map[mention]int{}
	wanted := make([][]mention, len(o.keys))
	for index := 0; index < len(o.keys) || len(o.slots[slot{o.in, name, index}]) > 0; index++ {
		for _, change := range o.slots[slot{o.in, name, index}] {
			for _, m := range o.stored(change, name) {
				holders[m] = append(holders[m], index)
			}
			if index < len(o.keys) && change.After != nil {
				wanted[index] = append(wanted[index], o.written(change, name)...)
			}
		}
	}
	for _, m := range slices.Concat(wanted...) {
		askers[m]++
	}
	var strangers []int
	for index, key := range o.keys {
		var found []int
		spells := false
		for _, m := range wanted[index] {
			if askers[m] == 1 && strings.Contains(m.text, key) && (len(holders[m]) <= 1 || slices.Contains(holders[m], index) && len(o.keys) > 1) {
				spells, found = true, append(found, holders[m]...)
			}
		}
		switch _, slid := origins[index]; {
		case slid || !spells:
		case slices.Contains(found, index):
			origins[index] = index
		case len(distinct(found)) == 1:
			origins[index] = found[0]
		default:
			strangers = append(strangers, index)
		}
	}
	left := map[int]bool{}
	for _, from := range origins {
		left[from] = true
	}
	for _, index := range strangers {
		objects := o.slots[slot{o.in, name, index}]
		if !left[index] && slices.ContainsFunc(objects, func(c *plan.Change) bool { return c.Before != nil }) {
			if o.stillSpelled(name, index) {
				origins[index] = index
				continue
			}
			if !slices.ContainsFunc(objects, (*plan.Change).Destroys) {
				return nil, fmt.Sprintf("nothing tells whether %q is the element that %s[%d] stood for, under a new name, or a new one", o.keys[index], name, index)
			}
		}
		origins[index] = newcomer
	}
	return origins, ""
}

// stillSpelled reports whether the strings that a slot loses spell its key too, so that they are merely edited.
func (o *originSearch) stillSpelled(name string, index int) bool {
	return slices.ContainsFunc(o.slots[slot{o.in, name, index}], func(change *plan.Change) bool {
		kept := value.Texts(change.After.Value())
		written := o.written(change, name)
		return slices.ContainsFunc(o.stored(change, name), func(m mention) bool {
			return spellsWord(m.text, o.keys[index]) && !slices.Contains(kept, m.text) &&
				slices.ContainsFunc(written, func(w mention) bool { return w.argument == m.argument && strings.Contains(w.text, o.keys[index]) })
		})
	})
}

func spellsWord(text, word string) bool {
	return regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(word) + `($|[^\pL\pN])`).MatchString(text)
}

// slid gives the old index of each of a member's instances that the analysis saw slide.
func (o *originSearch) slid(name string) map[int]int {
	origins := map[int]int{}
	for _, c := range o.Causes {
		for _, move := range c.Moves {
			if from, to, ok := shift(move); ok && c.Shifted && to.in == o.in && to.name == name {
				origins[to.index] = from.index
			}
		}
	}
	return origins
}

// within names an object inside its slot.
func (o *originSearch) within(change *plan.Change, name string) string {
	steps := change.Addr.Steps()
	return addr.Relative(steps[1+slices.IndexFunc(steps, func(step addr.Step) bool { return step.In == o.in && step.Name == name }):])
}

func (o *originSearch) stored(change *plan.Change, name string) []mention {
	var found []mention
	object := o.within(change, name)
	for key, member := range value.Members(change.Before.Value()) {
		argument, _ := key.Name()
		for _, text := range value.Texts(member) {
			found = append(found, mention{object, argument, text})
		}
	}
	return distinct(found)
}

// written lists the strings that the configuration gives an object. One that is read from another
// resource is left out: it follows that resource's index, and may spell a key by chance.
func (o *originSearch) written(change *plan.Change, name string) []mention {
	var found []mention
	object := o.within(change, name)
	var walk func(argument string, n *trace.Node)
	walk = func(argument string, n *trace.Node) {
		for _, member := range n.Members() {
			walk(argument, member)
		}
		text, isText := n.Text()
		if isText && !slices.ContainsFunc(n.Sources(), func(source *trace.Source) bool {
			return source.Kind == trace.Attribute && source.Instance.Mode == addr.Managed && !source.Instance.Key.IsNone()
		}) {
			found = append(found, mention{object, argument, text})
		}
	}
	if body := o.world.Body(change.Addr); body != nil {
		for _, key := range body.Keys() {
			argument, _ := key.Name()
			walk(argument, body.Member(key))
		}
	}
	return distinct(found)
}
