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

// An oldIndexSearch finds the old index of each element of a family's list, in one module instance.
type oldIndexSearch struct {
	*stack
	family *family
	in     addr.Module
	keys   []string
	slots  map[slot][]*plan.Change
}

// oldIndexes gives the old index of each element for each member, or the reason why that cannot be told.
// A member whose arguments spell the keys speaks for itself, since an apply that stopped halfway
// leaves some blocks shifted and some not. The others, such as passwords, follow those that speak.
func (o *oldIndexSearch) oldIndexes() (byMember map[string][]int, refusal string) {
	own, unsure := map[string]map[int]int{}, map[int]string{}
	shared, contested := map[int]int{}, map[int]bool{}
	for _, m := range o.family.members {
		own[m.name] = o.spelled(m.name, unsure)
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
	for index, key := range o.keys {
		from, told := shared[index]
		if unsure[index] != "" && (!told || from == newcomer) {
			return nil, fmt.Sprintf("nothing tells whether %q is the element that %s stood for, or a new one", key, unsure[index])
		}
		if !told && left[index] {
			shared[index] = newcomer
		} else if !told {
			shared[index] = index
		}
	}
	byMember = map[string][]int{}
	for _, m := range o.family.members {
		for index, key := range o.keys {
			from, told := own[m.name][index]
			if !told && contested[index] && len(o.slots[slot{o.in, m.name, index}]) > 0 {
				return nil, fmt.Sprintf("the blocks disagree on the index that %q had, so nothing tells which instance of %s is its own", key, m.name)
			}
			if !told {
				from = shared[index]
			}
			byMember[m.name] = append(byMember[m.name], from)
		}
	}
	return byMember, ""
}

// spelled gives the old indexes that one member shows: by how it slid, or else by where its keys
// are spelled. For an element that may be new or edited, it notes the old instance in unsure.
func (o *oldIndexSearch) spelled(name string, unsure map[int]string) map[int]int {
	oldIndexes := o.slid(name)
	stored, written := o.mentions(name)
	holders, askers := indexesBy(stored), indexesBy(written)
	strangers := map[int][]mention{}
	for index, key := range o.keys {
		var found []int
		spelling := slices.DeleteFunc(slices.Clone(written[index]), func(m mention) bool {
			return len(askers[m]) > 1 || !strings.Contains(m.text, key) || len(holders[m]) > 1 && len(o.keys) == 1
		})
		for _, m := range spelling {
			found = append(found, holders[m]...)
		}
		switch _, slid := oldIndexes[index]; {
		case slid || len(spelling) == 0:
		case slices.Contains(found, index):
			oldIndexes[index] = index
		case len(distinct(found)) == 1:
			oldIndexes[index] = found[0]
		default:
			strangers[index] = spelling
		}
	}
	left := map[int]bool{}
	for _, from := range oldIndexes {
		left[from] = true
	}
	for index, spelling := range strangers {
		// No old string is the same, but the key may be a word in one that is edited.
		word := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(o.keys[index]) + `($|[^\pL\pN])`)
		spells := func(old int) bool {
			return !left[old] && slices.ContainsFunc(stored[old], func(m mention) bool {
				return m.object == spelling[0].object && m.argument == spelling[0].argument && len(holders[m]) == 1 && word.MatchString(m.text)
			})
		}
		other := 0
		for other < len(stored) && !spells(other) {
			other++
		}
		switch {
		case spells(index):
			oldIndexes[index] = index
		case other < len(stored):
			unsure[index] = fmt.Sprintf("%s[%d]", name, other)
		case !left[index] && len(stored[index]) > 0 && !slices.ContainsFunc(o.slots[slot{o.in, name, index}], (*plan.Change).Destroys):
			unsure[index] = fmt.Sprintf("%s[%d]", name, index)
		default:
			oldIndexes[index] = newcomer
		}
	}
	return oldIndexes
}

// mentions lists, by index, the strings that a member's objects hold, and those that the configuration gives them.
func (o *oldIndexSearch) mentions(name string) (stored, written [][]mention) {
	for index := 0; index < len(o.keys) || len(o.slots[slot{o.in, name, index}]) > 0; index++ {
		stored, written = append(stored, nil), append(written, nil)
		for _, change := range o.slots[slot{o.in, name, index}] {
			if stored[index] = append(stored[index], o.stored(change, name)...); change.After != nil {
				written[index] = append(written[index], o.written(change, name)...)
			}
		}
	}
	return stored, written
}

func indexesBy(mentions [][]mention) map[mention][]int {
	indexes := map[mention][]int{}
	for index, all := range mentions {
		for _, m := range all {
			indexes[m] = append(indexes[m], index)
		}
	}
	return indexes
}

// slid gives the old index of each of a member's instances that the analysis saw slide.
func (o *oldIndexSearch) slid(name string) map[int]int {
	oldIndexes := map[int]int{}
	for _, c := range o.Causes {
		for _, move := range c.Moves {
			if from, to, ok := shift(move); ok && c.Shifted && to.in == o.in && to.name == name {
				oldIndexes[to.index] = from.index
			}
		}
	}
	return oldIndexes
}

// within names an object inside its slot.
func (o *oldIndexSearch) within(change *plan.Change, name string) string {
	steps := change.Addr.Steps()
	return addr.Relative(steps[1+slices.IndexFunc(steps, func(step addr.Step) bool { return step.In == o.in && step.Name == name }):])
}

func (o *oldIndexSearch) stored(change *plan.Change, name string) []mention {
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
func (o *oldIndexSearch) written(change *plan.Change, name string) []mention {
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
