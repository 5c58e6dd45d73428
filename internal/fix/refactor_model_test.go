package fix_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A producer is a kind of resource whose objects must survive a refactor.
type producer struct {
	typeName string
	// body has NAME, SIZE and TIER in the place of expressions. A new SIZE replaces the object.
	body string
	// attribute is what users read. It differs from object to object.
	attribute string
}

var producers = []producer{
	{"random_password", "length = 12 + SIZE", "result"},
	{"random_id", "byte_length = 6 + SIZE", "hex"},
	{"random_pet", "prefix = NAME\nlength = 2 + SIZE", "id"},
	{"terraform_data", "triggers_replace = \"${NAME}-${SIZE}\"\ninput = { tier = TIER }", "id"},
	{"terraform_data", "input = { name = NAME, tier = TIER }", "id"},
	{"local_file", "filename = \"${path.root}/out/${NAME}.txt\"\ncontent = \"${NAME}: ${SIZE}\"", "id"},
}

func (p producer) takes(word string) bool { return strings.Contains(p.body, word) }

var readings = []string{"%s", `"key=${%s};"`, "sha256(%s)", "jsonencode([{ token = %s }])"}

type repetition int

const (
	single repetition = iota
	counted
	keyed
)

// A unit is a producer block, perhaps with a user block, in the root or in a module of its own.
type unit struct {
	producer
	repetition repetition
	// label is the producer's, and user the user's or "".
	label, user string
	reading     string
	// source is "" for the root. userOutside keeps the user in the root all the same.
	source      string
	userOutside bool
	// calls has one element in the root, whose label is unused.
	calls []call
}

type call struct {
	label string
	// names are the elements. Each stands for one thing, in every stage.
	names []string
	size  int
	tier  string
}

// An object is one instance that a stack gives.
type object struct {
	// thing is the same before and after a refactor.
	thing, name, tier string
	size              int
	// addresses has the one by key too, where fix may turn a count into a for_each.
	addresses []string
	unit      int
	isUser    bool
}

// A scenario is a stack, and the same after a refactor and an edit.
type scenario struct {
	before, after []unit
	steps         []string
	// halfway lists the targets of an apply that stops halfway, if there is one.
	halfway []string
	// unsure marks the units for which fix may lack the evidence.
	unsure map[int]bool
}

type generator struct {
	*rand.Rand
	labels, names []string
}

func newScenario(seed uint64) *scenario {
	g := &generator{
		Rand:   rand.New(rand.NewPCG(seed, 0)),
		labels: strings.Fields("main this primary core base app site edge store shared inner outer live next common central local extra root top side back front upper lower left right first last other"),
		names:  strings.Fields("ash beech birch cedar elm fir hazel holly larch lime maple oak olive palm pine plum rowan spruce teak willow yew alder aspen box cherry ebony fig juniper laurel mango myrtle pear poplar quince redwood sequoia thorn walnut acacia bamboo"),
	}
	s := &scenario{unsure: map[int]bool{}}
	// Units of one kind look alike, which is the hard case.
	favourite := pick(g, producers)
	for i := range 2 + g.IntN(2) {
		kind := favourite
		if g.IntN(3) == 0 {
			kind = pick(g, producers)
		}
		u := g.unit(i, kind)
		after := u
		after.calls = slices.Clone(u.calls)
		s.steps = append(s.steps, g.refactor(i, &after)+g.edit(&after))
		s.before, s.after = append(s.before, u), append(s.after, after)
	}
	if g.IntN(4) == 0 {
		s.stopHalfway()
	}
	for i, u := range s.after {
		slidesApart := u.userOutside && u.repetition == counted && len(u.calls[0].names) != len(s.before[i].calls[0].names)
		s.unsure[i] = !u.takes("NAME") && (u.user == "" || slidesApart || u.calls[0].size != s.before[i].calls[0].size)
	}
	return s
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// draw takes a word out of a pool, so that the order of names says nothing.
func (g *generator) draw(pool *[]string) string {
	i := g.IntN(len(*pool))
	word := (*pool)[i]
	*pool = slices.Delete(*pool, i, i+1)
	return word
}

func (g *generator) unit(index int, kind producer) unit {
	u := unit{producer: kind, repetition: repetition(g.IntN(3)), label: g.draw(&g.labels), reading: pick(g, readings)}
	if g.IntN(5) > 0 {
		u.user = g.draw(&g.labels)
	}
	calls := 1
	if g.IntN(3) == 0 {
		u.source, calls = "unit"+strconv.Itoa(index), 1+g.IntN(2)
		u.userOutside = calls == 1 && g.IntN(2) == 0
	}
	for range calls {
		c := call{label: g.draw(&g.labels), tier: "gold", names: []string{g.draw(&g.names)}}
		for u.repetition != single && len(c.names) < 3 {
			c.names = append(c.names, g.draw(&g.names))
		}
		u.calls = append(u.calls, c)
	}
	return u
}

// refactor changes a unit's addresses, or does something that only looks so, and says what.
func (g *generator) refactor(index int, u *unit) string {
	first := &u.calls[0]
	// Where no argument spells an element, no plan shows which one came or went.
	spelled := u.takes("NAME") || u.user != ""
	for {
		switch choice := g.IntN(12); {
		case choice == 0:
			u.label = g.draw(&g.labels)
			return "relabel"
		case choice == 1 && u.user != "":
			u.label, u.user = g.draw(&g.labels), g.draw(&g.labels)
			return "relabel with the user"
		case choice == 2 && u.source == "":
			u.source, u.userOutside, u.label = "unit"+strconv.Itoa(index), g.IntN(2) == 0, pick(g, []string{u.label, "only"})
			return "move into a module"
		case choice == 3 && u.source != "" && len(u.calls) == 1:
			u.source, u.userOutside = "", false
			return "move out of the module"
		case (choice == 4 || choice == 5) && u.source != "":
			for i := range u.calls {
				u.calls[i].label = g.draw(&g.labels)
			}
			if g.IntN(3) == 0 {
				u.label = g.draw(&g.labels)
			}
			return "relabel the calls"
		case choice == 6 && u.repetition != keyed:
			u.repetition = keyed
			return "for_each"
		case choice == 7 && u.repetition == counted && spelled:
			at := g.IntN(2)
			first.names = slices.Delete(slices.Clone(first.names), at, at+1)
			return "remove an element"
		case choice == 8 && u.repetition == counted && spelled:
			first.names = slices.Insert(slices.Clone(first.names), g.IntN(3), g.draw(&g.names))
			return "insert an element"
		case choice == 9 && u.repetition != single && spelled:
			first.names = slices.Clone(first.names)
			first.names[g.IntN(3)], u.repetition = g.draw(&g.names), keyed
			return "one element for another, under for_each"
		case choice == 10 && u.repetition == single && spelled && !u.userOutside:
			first.names = []string{g.draw(&g.names)}
			if first.label = g.draw(&g.labels); u.source == "" {
				if u.label = g.draw(&g.labels); u.user != "" {
					u.user = g.draw(&g.labels)
				}
			}
			return "one thing for another"
		case choice == 11 && u.repetition == counted && u.user != "":
			at := g.IntN(2)
			u.label, first.names = g.draw(&g.labels), slices.Delete(slices.Clone(first.names), at, at+1)
			return "relabel and remove an element"
		}
	}
}

func (g *generator) edit(u *unit) string {
	switch choice := g.IntN(6); {
	case choice < 3:
		u.calls[0].tier = "silver"
		return ", edit in place"
	case choice == 3 && u.takes("SIZE"):
		u.calls[0].size++
		return ", edit that replaces"
	}
	return ""
}

// stopHalfway has the first producer that gets a new address destroyed and created again before the fix.
func (s *scenario) stopHalfway() {
	after := objectsOf(s.after)
	for _, old := range objectsOf(s.before) {
		at := slices.IndexFunc(after, func(o object) bool { return o.thing == old.thing })
		if at >= 0 && !old.isUser && s.before[old.unit].repetition == keyed && old.addresses[0] != after[at].addresses[0] {
			s.halfway, s.steps = []string{old.addresses[0], after[at].addresses[0]}, append(s.steps, "stop halfway")
			return
		}
	}
}

func objectsOf(units []unit) []object {
	var objects []object
	for i, u := range units {
		for _, c := range u.calls {
			for index, name := range c.names {
				add := func(block string, inModule, isUser bool) {
					if inModule {
						block = "module." + c.label + "." + block
					}
					byKey := fmt.Sprintf("%s[%q]", block, name)
					addresses := [][]string{single: {block}, counted: {fmt.Sprintf("%s[%d]", block, index), byKey}, keyed: {byKey}}[u.repetition]
					objects = append(objects, object{fmt.Sprint(name, "/", isUser), name, c.tier, c.size, addresses, i, isUser})
				}
				if add(u.typeName+"."+u.label, u.source != "", false); u.user != "" {
					add("terraform_data."+u.user, u.source != "" && !u.userOutside, true)
				}
			}
		}
	}
	return objects
}

// filesOf writes the configuration of a stack.
func filesOf(units []unit) map[string]string {
	files := map[string]string{}
	for i, u := range units {
		settings := "local.unit" + strconv.Itoa(i)
		if u.source == "" || u.userOutside {
			files["main.tf"] += fmt.Sprintf("locals {\nunit%d = %s\n}\n\n", i, u.calls[0].settings())
		}
		own := u.typeName + "." + u.label
		if u.source == "" {
			files["main.tf"] += u.producerBlock(settings) + u.userBlock(settings, own+u.subscript()+"."+u.attribute)
			continue
		}
		inner := "variable \"settings\" {}\n\n" + u.producerBlock("var.settings")
		for _, c := range u.calls {
			given := c.settings()
			if u.userOutside {
				given = settings
			}
			files["main.tf"] += fmt.Sprintf("module %q {\nsource = \"./%s\"\nsettings = %s\n}\n\n", c.label, u.source, given)
		}
		if u.userOutside {
			values := [...]string{"%s.%s", "%s[*].%s", "{ for key, item in %s : key => item.%s }"}[u.repetition]
			inner += "output \"values\" {\nvalue = " + fmt.Sprintf(values, own, u.attribute) + "\n}\n"
			files["main.tf"] += u.userBlock(settings, "module."+u.calls[0].label+".values"+u.subscript())
		} else {
			inner += u.userBlock("var.settings", own+u.subscript()+"."+u.attribute)
		}
		files[u.source+"/main.tf"] = inner
	}
	return files
}

func (c call) settings() string {
	return fmt.Sprintf("{\nnames = [\"%s\"]\nsize = %d\ntier = %q\n}", strings.Join(c.names, `", "`), c.size, c.tier)
}

func (u unit) subscript() string { return [...]string{"", "[count.index]", "[each.key]"}[u.repetition] }

func (u unit) producerBlock(settings string) string {
	return u.block(u.typeName, u.label, u.body, settings)
}

func (u unit) userBlock(settings, reference string) string {
	if u.user == "" {
		return ""
	}
	return u.block("terraform_data", u.user, "input = { name = NAME, tier = TIER, held = "+fmt.Sprintf(u.reading, reference)+" }", settings)
}

func (u unit) block(typeName, label, body, settings string) string {
	names := settings + ".names"
	repeat := [...]string{"", "count = length(" + names + ")\n", "for_each = toset(" + names + ")\n"}[u.repetition]
	name := [...]string{names + "[0]", names + "[count.index]", "each.key"}[u.repetition]
	body = strings.NewReplacer("NAME", name, "SIZE", settings+".size", "TIER", settings+".tier").Replace(body)
	return fmt.Sprintf("resource %q %q {\n%s%s\n}\n\n", typeName, label, repeat, body)
}
