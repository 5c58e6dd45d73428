package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// A rivalry is a parent with an inline argument, and the standalone blocks that write to it too.
type rivalry struct {
	parent   *config.Resource
	owners   []addr.Instance // the parent's instances
	argument string
	children []*config.Resource
}

// keepOneOwner offers to fold the standalone resources into the inline argument, and else to have
// the parent stop enforcing that argument.
func (s *stack) keepOneOwner(c *cause.Cause) []*Candidate {
	if c.Ownership == nil {
		return nil
	}
	r := rivalry{argument: c.Ownership.Argument}
	members := slices.Clone(c.Rivals)
	for _, start := range c.Starts {
		members = append(members, start.Change.Addr)
	}
	for _, instance := range members {
		block := s.block(instance.Resource)
		switch {
		case block == nil:
			return nil
		case instance.Type != c.Ownership.Parent:
			r.children = append(r.children, block)
		case r.parent != nil && r.parent.Header != block.Header:
			return nil
		default:
			r.parent, r.owners = block, append(r.owners, instance)
		}
	}
	if r.parent == nil {
		return nil
	}
	inline := each(distinct(r.children), func(child *config.Resource) *Candidate { return s.inline(r, child) })
	const why = "Resources of their own manage these too."
	yield := s.ignore(r.parent, plan.Attr(r.argument), why)
	starts := arguments(c.Starts)
	if value.IsMapping(value.Attr(s.Index.Live(r.owners[0]), r.argument)) {
		return []*Candidate{s.ignoreNarrowly(starts, why), each(starts, s.ignoreOutsideTags), yield}
	}
	return []*Candidate{inline, each(starts, s.ignoreOutsideTags), yield}
}

// inline moves what a standalone block manages into the parent, and forgets the block.
func (s *stack) inline(r rivalry, child *config.Resource) *Candidate {
	known := slices.DeleteFunc(s.Facts.Ownerships(child.Addr.Type), func(o facts.Ownership) bool {
		return o.Parent != r.parent.Addr.Type || o.Argument != r.argument || o.Child != child.Addr.Type
	})
	// A parent of many instances could not tell which of them each element belongs to.
	if len(known) == 0 || len(known[0].Fields) == 0 || child.Module != r.parent.Module || len(s.world.Instances(r.parent)) > len(s.world.Modules(r.parent.Module)) {
		return nil
	}
	op := s.inlineElements(r.parent, child, known[0])
	if op == nil {
		return nil
	}
	c := &Candidate{
		Title: fmt.Sprintf("Keep one owner: move %s into the %s of %s", child.Addr, r.argument, r.parent.Addr),
		Cost:  "The removed block takes it out of the state and deletes nothing. It can go once every stack has applied it.",
		Ops:   []edit.Op{op, edit.Replace{At: child.Block.Range(), Text: edit.Format(s.removedBlock(local(child.Addr)))}},
		effects: effects{
			alters: []argument{{r.parent.Header, r.argument}}, forgets: []string{local(child.Addr)}, updates: r.owners,
		},
	}
	for _, instance := range s.Index.Instances(child.Addr) {
		if instance.Action != plan.NoOp && instance.Before != nil {
			c.refusal = fmt.Sprintf("%s has a change of its own, which would be lost", instance.Addr)
		}
		c.spares = append(c.spares, instance.Addr)
	}
	if !s.atLeast(hasRemoved) {
		c.refusal = "a removed block needs version 1.7 or later"
	}
	return c
}

// removedBlock forgets a resource without destroying it.
func (s *stack) removedBlock(from string) string {
	// Before 1.10, OpenTofu's removed block takes no lifecycle, and never destroys.
	const tofuHasLifecycle = 10
	if s.Plan.Tofu && !s.atLeast(tofuHasLifecycle) {
		return fmt.Sprintf("removed {\nfrom = %s\n}", from)
	}
	return fmt.Sprintf("removed {\nfrom = %s\n\nlifecycle {\ndestroy = false\n}\n}", from)
}

// inlineElements returns the op that adds the child's instances to the parent's argument, or nil.
func (s *stack) inlineElements(parent, child *config.Resource, fact facts.Ownership) edit.Op {
	attribute := parent.Body.Attributes[fact.Argument]
	if field, plain := fact.Fields[""]; plain {
		source := child.Body.Attributes[field]
		if schema, known := s.Facts.Argument(parent.Addr.Type, fact.Argument); attribute == nil || source == nil || known && !schema.List && !schema.Set {
			return nil
		}
		element := s.inLoop(source.Expr, "key", "value")
		if !repeated(&child.Meta) {
			return edit.Replace{At: attribute.Expr.Range(), Text: s.extended(attribute.Expr, element)}
		}
		return edit.Replace{At: attribute.Expr.Range(), Text: fmt.Sprintf("flatten([%s, [for key, value in %s : %s]])", s.text(attribute.Expr.Range()), s.loopOver(child), element)}
	}
	body := s.inlineBody(parent, child, fact)
	if attribute != nil || body == "" {
		return nil
	}
	if !repeated(&child.Meta) {
		return edit.Nest{Block: parent.Block.Range(), Type: fact.Argument, Body: body}
	}
	return edit.Nest{Block: parent.Block.Range(), Type: fmt.Sprintf("dynamic %q", fact.Argument), Body: fmt.Sprintf("for_each = %s\n\ncontent {\n%s}\n", s.loopOver(child), body)}
}

// inlineBody writes the child's arguments under their inline names.
func (s *stack) inlineBody(parent, child *config.Resource, fact facts.Ownership) string {
	var body strings.Builder
	for _, source := range attributes(child.Body) {
		for _, field := range slices.Sorted(maps.Keys(fact.Fields)) {
			if fact.Fields[field] != source.Name {
				continue
			}
			text := s.inLoop(source.Expr, fact.Argument+".key", fact.Argument+".value")
			own, _ := s.Facts.Argument(child.Addr.Type, source.Name)
			if inline, _ := s.Facts.Argument(parent.Addr.Type, fact.Argument+"."+field); (inline.List || inline.Set) && !own.List && !own.Set {
				text = "[" + text + "]"
			}
			fmt.Fprintf(&body, "%s = %s\n", field, text)
		}
	}
	return body.String()
}

// loopOver is a collection with the keys and values of the block's instances.
func (s *stack) loopOver(block *config.Resource) string {
	if block.Count != nil {
		return "range(" + s.text(block.Count.Expr.Range()) + ")"
	}
	return s.text(block.ForEach.Expr.Range())
}

// inLoop is the source of an expression with other names for its instance's key and value.
func (s *stack) inLoop(expr hclsyntax.Expression, key, value string) string {
	var parts []edit.Replace
	for name, text := range map[string]string{"count.index": key, "each.key": key, "each.value": value} {
		for _, u := range usesIn(expr, name) {
			parts = append(parts, edit.Replace{At: u.head, Text: text})
		}
	}
	return s.rewritten(expr.Range(), parts)
}

// extended is a list expression with more elements.
func (s *stack) extended(expr hclsyntax.Expression, elements string) string {
	text := s.text(expr.Range())
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) > 0 {
		end := tuple.Exprs[len(tuple.Exprs)-1].Range().End.Byte - expr.Range().Start.Byte
		return text[:end] + ", " + elements + text[end:]
	}
	return fmt.Sprintf("flatten([%s, %s])", text, elements)
}
