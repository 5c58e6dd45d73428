package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// A family is the blocks of a module that count over one list. They change to for_each together.
type family struct {
	module  *config.Module
	list    hclsyntax.Expression
	members []member
	// field is the attribute of an element that becomes its key, or "" where the element is the key.
	field string
	// set says that the elements are strings.
	set bool
}

// A member is a resource, data or module block, by the name that references use.
type member struct {
	name string
	meta *config.Meta
}

// A slot is a position in the count of a block, in one instance of its module.
type slot struct {
	in    addr.Module
	name  string
	index int
}

func (sl slot) address(key addr.Key) string {
	return strings.TrimPrefix(sl.in.String()+"."+sl.name+key.String(), ".")
}

// slots returns the count indexes in an address, the outermost first.
func slots(instance addr.Instance) []slot {
	var found []slot
	if index, ok := instance.Key.Index(); ok {
		found = append(found, slot{instance.Module, local(instance.Resource), index})
	}
	for at := instance.Module; !at.IsRoot(); {
		parent, name, key := at.Split()
		if index, ok := key.Index(); ok {
			found = append(found, slot{parent, "module." + name, index})
		}
		at = parent
	}
	slices.Reverse(found)
	return found
}

// shift returns the slots between which a move slides.
func shift(move cause.Move) (from, to slot, ok bool) {
	old, fresh := slots(move.From), slots(move.To)
	for i := range min(len(old), len(fresh)) {
		if old[i] != fresh[i] {
			return old[i], fresh[i], true
		}
	}
	return from, to, false
}

// rekey turns a count over a list into a for_each, and moves each object to its element's key.
func (s *stack) rekey(c *cause.Cause) *Candidate {
	var parts []*Candidate
	done := map[*config.Meta]bool{}
	for _, move := range c.Moves {
		_, to, ok := shift(move)
		module := s.Config.Module(to.in)
		if !ok || module == nil {
			continue
		}
		counted := countedBlocks(module)[to.name]
		if counted == nil || done[counted] {
			continue
		}
		f := s.family(module, counted)
		if f == nil {
			return nil
		}
		for _, m := range f.members {
			done[m.meta] = true
		}
		parts = append(parts, s.rekeyFamily(f))
	}
	return combine(parts...)
}

func countedBlocks(module *config.Module) map[string]*config.Meta {
	blocks := map[string]*config.Meta{}
	for _, block := range module.Resources {
		blocks[local(block.Addr)] = &block.Meta
	}
	for name, call := range module.Calls {
		blocks["module."+name] = &call.Meta
	}
	maps.DeleteFunc(blocks, func(_ string, meta *config.Meta) bool { return meta.Count == nil || meta.Block == nil })
	return blocks
}

// countedList returns the length(LIST) of a count, also in a local value or a branch of a conditional whose other is 0.
func (s *stack) countedList(meta *config.Meta) (length *hclsyntax.FunctionCallExpr) {
	count := meta.Count.Expr
	if choice, ok := count.(*hclsyntax.ConditionalExpr); ok && s.text(choice.FalseResult.Range()) == "0" {
		count = choice.TrueResult
	}
	if name, isLocal := strings.CutPrefix(s.text(count.Range()), "local."); isLocal && meta.Module.Locals[name] != nil {
		count = meta.Module.Locals[name].Expr
	}
	if call, ok := count.(*hclsyntax.FunctionCallExpr); ok && call.Name == "length" && len(call.Args) == 1 {
		return call
	}
	return nil
}

func (s *stack) family(module *config.Module, counted *config.Meta) *family {
	blocks := countedBlocks(module)
	// listOf follows length(BLOCK) to the list that the block counts over.
	listOf := func(meta *config.Meta) hclsyntax.Expression {
		for range len(blocks) {
			length := s.countedList(meta)
			if length == nil {
				break
			}
			if meta = blocks[s.text(length.Args[0].Range())]; meta == nil {
				return length.Args[0]
			}
		}
		return nil
	}
	f := &family{module: module, list: listOf(counted)}
	if f.list == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		if list := listOf(blocks[name]); list != nil && s.text(list.Range()) == s.text(f.list.Range()) {
			f.members = append(f.members, member{name, blocks[name]})
		}
	}
	f.list = s.indexedList(f)
	for _, field := range append([]string{"", "name", "key", "id"}, s.fieldsOf(f)...) {
		if f.field = field; !slices.ContainsFunc(s.homes(f), func(in addr.Module) bool { _, ok := s.keys(f, in); return !ok }) {
			return f
		}
	}
	return nil
}

// indexedList returns the counted collection, or else the list made of it that count.index goes
// into, as with keys(MAP) or sort(SET).
func (s *stack) indexedList(f *family) hclsyntax.Expression {
	counted, best := s.text(f.list.Range()), f.list
	for _, m := range f.members {
		for _, u := range usesIn(m.meta.Block, "count.index") {
			list, _ := elementAt(u)
			call, isCall := list.(*hclsyntax.FunctionCallExpr)
			switch {
			case list != nil && s.text(list.Range()) == counted:
				return f.list
			case isCall && len(call.Args) == 1 && s.text(call.Args[0].Range()) == counted && slices.Contains([]string{"keys", "sort", "tolist"}, call.Name):
				best = list
			}
		}
	}
	return best
}

// homes lists the instances of every call of the family's source.
func (s *stack) homes(f *family) []addr.Module {
	var homes []addr.Module
	for _, module := range s.Config.Modules() {
		if module.Dir == f.module.Dir {
			homes = append(homes, s.world.Modules(module)...)
		}
	}
	return homes
}

func (s *stack) fieldsOf(f *family) []string {
	var fields []string
	for _, in := range s.homes(f) {
		for key := range value.Members(value.At(s.world.EvalIn(in, f.list).Value(), addr.IndexKey(0))) {
			if name, ok := key.Name(); ok && hclsyntax.ValidIdentifier(name) {
				fields = append(fields, name)
			}
		}
	}
	return fields
}

// keys returns the key of each element, unless one is unknown, sensitive or repeated.
func (s *stack) keys(f *family, in addr.Module) (keys []string, ok bool) {
	node := s.world.EvalIn(in, f.list)
	if !value.IsSequence(node.Value()) || node.Sensitive() {
		return nil, false
	}
	for _, element := range value.Elements(node.Value()) {
		if f.set = element.Type() == cty.String; f.field != "" {
			element = value.Attr(element, f.field)
		}
		key, isText := value.Text(element)
		if !isText {
			return nil, false
		}
		keys = append(keys, key)
	}
	return keys, len(distinct(keys)) == len(keys)
}

func (s *stack) rekeyFamily(f *family) *Candidate {
	held, homes := map[slot][]addr.Instance{}, s.homes(f)
	for _, change := range s.Plan.Changes {
		if change.Before != nil {
			for _, sl := range slots(change.Addr) {
				held[sl] = append(held[sl], change.Addr)
			}
		}
	}
	var statements []statement
	var names []string
	for _, in := range homes {
		keys, _ := s.keys(f, in)
		origins := s.origins(f, in, len(keys))
		for _, m := range f.members {
			names = append(names, m.name)
			for index, key := range keys {
				old := slot{in, m.name, origins[index]}
				if objects := held[old]; len(objects) > 0 {
					statements = append(statements, statement{from: old.address(addr.IndexKey(old.index)), to: old.address(addr.NameKey(key)), about: objects[0].Resource})
					delete(held, old)
				}
			}
		}
	}
	belongs := func(instance addr.Instance) bool {
		return slices.ContainsFunc(homes, func(in addr.Module) bool {
			return in.Contains(instance.Module) && slices.ContainsFunc(names, func(name string) bool {
				rest, found := strings.CutPrefix(relative(in, instance), name)
				return found && strings.HasPrefix(rest, "[")
			})
		})
	}
	c := &Candidate{
		Title:   fmt.Sprintf("Key %s by name with for_each, and move each object to its key", list(names)),
		Cost:    "The moved blocks fit this stack's state. Any other stack or workspace with this code needs its own.",
		Ops:     append(s.toForEach(f), s.writeMoves(statements)...),
		effects: effects{neutral: true, readdresses: []func(addr.Instance) bool{belongs}},
	}
	// What no key claims is the element that left the list.
	for sl, objects := range held {
		if slices.Contains(homes, sl.in) && slices.Contains(names, sl.name) {
			c.drops = append(c.drops, objects...)
		}
	}
	return c
}

// origins gives the old index of each element, or -1 for a new one.
func (s *stack) origins(f *family, in addr.Module, count int) []int {
	slid, left := map[int]int{}, map[int]bool{}
	for _, c := range s.Causes {
		for _, move := range c.Moves {
			from, to, ok := shift(move)
			if ok && c.Shifted && to.in == in && slices.ContainsFunc(f.members, func(m member) bool { return m.name == to.name }) {
				slid[to.index], left[from.index] = from.index, true
			}
		}
	}
	origins := make([]int, count)
	for index := range origins {
		if from, moved := slid[index]; moved {
			origins[index] = from
		} else if origins[index] = index; left[index] {
			origins[index] = -1
		}
	}
	return origins
}
