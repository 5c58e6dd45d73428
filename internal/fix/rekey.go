package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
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
	return addr.Declaration{In: sl.in, Name: sl.name}.String() + key.String()
}

// slots returns the count indexes in an address, the outermost first.
func slots(instance addr.Instance) []slot {
	var found []slot
	for _, step := range instance.Steps() {
		if index, ok := step.Key.Index(); ok {
			found = append(found, slot{step.In, step.Name, index})
		}
	}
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
		if f.field = field; !slices.ContainsFunc(s.instancesOfSource(f.module), func(in addr.Module) bool { _, ok := s.keys(f, in); return !ok }) {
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

func (s *stack) fieldsOf(f *family) []string {
	var fields []string
	for _, in := range s.instancesOfSource(f.module) {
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
	var names []string
	for _, m := range f.members {
		names = append(names, m.name)
	}
	c := &Candidate{
		Title:   fmt.Sprintf("Key %s by name with for_each, and move each object to its key", list(names)),
		Cost:    "The moved blocks fit this stack's state. Any other stack or workspace with this code needs its own.",
		effects: effects{neutral: true},
	}
	occupants, members := map[slot][]*plan.Change{}, map[addr.Declaration]bool{}
	for _, change := range s.Plan.Changes {
		for _, sl := range slots(change.Addr) {
			if change.Addr.Mode == addr.Managed && slices.Contains(names, sl.name) {
				occupants[sl] = append(occupants[sl], change)
			}
		}
	}
	var statements []statement
	moved := map[slot]bool{}
	for _, in := range s.instancesOfSource(f.module) {
		keys, _ := s.keys(f, in)
		search := &oldIndexSearch{s, f, in, keys, occupants}
		oldIndexes, refusal := search.oldIndexes()
		if refusal == "" {
			refusal = search.leftBehind(oldIndexes)
		}
		if c.refusal = cmp.Or(c.refusal, refusal); refusal != "" {
			continue
		}
		for _, name := range names {
			members[addr.Declaration{In: in, Name: name}] = true
			for index, key := range keys {
				old := slot{in, name, oldIndexes[name][index]}
				if here := (slot{in, name, index}); s.renamedInto(occupants[here]) {
					// Another moved block brings the object to its index, and Terraform follows the chain.
					old = here
				} else if moved[old] || !slices.ContainsFunc(occupants[old], exists) {
					continue
				}
				moved[old] = true
				statements = append(statements, statement{from: old.address(addr.IndexKey(old.index)), to: old.address(addr.NameKey(key)), about: occupants[old][0].Addr.Resource})
			}
		}
	}
	c.Ops = append(s.toForEach(f), s.writeMoves(statements)...)
	belongs := func(instance addr.Instance) bool {
		return slices.ContainsFunc(instance.Steps(), func(step addr.Step) bool { return members[step.Declaration] && !step.Key.IsNone() })
	}
	c.readdresses = append(c.readdresses, belongs)
	// What no key claims is the element that left the list.
	for _, change := range s.Plan.Changes {
		if exists(change) && slices.ContainsFunc(slots(change.Addr), func(sl slot) bool { return members[addr.Declaration{In: sl.in, Name: sl.name}] && !moved[sl] }) {
			c.drops = append(c.drops, change.Addr)
		}
	}
	for _, found := range s.Causes {
		for _, move := range found.Moves {
			if found.Shifted && move.MayBeReplaced && belongs(move.From) {
				c.replaces = append(c.replaces, move.From)
			}
		}
	}
	return c
}

func exists(change *plan.Change) bool { return change.Before != nil }

// renamedInto reports whether a slot is empty, and a rename fills it.
func (s *stack) renamedInto(objects []*plan.Change) bool {
	return !slices.ContainsFunc(objects, exists) && slices.ContainsFunc(objects, func(c *plan.Change) bool {
		_, renamed := s.refactor().oldAddress[c.Addr]
		return renamed
	})
}
