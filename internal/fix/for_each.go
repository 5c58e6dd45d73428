package fix

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/fix/edit"
)

// A conversion rewrites a family's module so that every expression keeps its value under for_each.
type conversion struct {
	*stack
	*family
	written string // the list's source
	ops     []edit.Op
}

func (s *stack) toForEach(f *family) []edit.Op {
	c := conversion{stack: s, family: f, written: s.operand(f.list)}
	for _, m := range f.members {
		c.ops = append(c.ops, rename(m.meta.Count, "for_each"))
		c.replace(m.meta.Count.Expr.Range(), c.collection(m.meta.Count.Expr))
	}
	for _, m := range f.members {
		for _, u := range s.uses(f.module, m.name) {
			c.reference(m, u)
		}
	}
	for _, m := range f.members {
		for _, u := range usesIn(m.meta.Block, "count.index") {
			if list, whole := elementAt(u); list != nil && s.text(list.Range()) == s.text(f.list.Range()) {
				c.replace(whole.Range(), "each.value")
			} else {
				c.replace(u.expr.Range(), fmt.Sprintf("index(%s, each.value)", c.written))
			}
		}
	}
	return c.ops
}

// replace leaves alone what an earlier replacement has taken in.
func (c *conversion) replace(at hcl.Range, text string) {
	if !slices.ContainsFunc(c.ops, func(op edit.Op) bool { return op.Place().Overlaps(at) }) {
		c.ops = append(c.ops, edit.Replace{At: at, Text: text})
	}
}

// keyOf is the key of the element that an expression gives.
func (c *conversion) keyOf(element string) string {
	if c.field == "" {
		return element
	}
	return element + "." + c.field
}

func (c *conversion) collection(count hclsyntax.Expression) string {
	choice, conditional := count.(*hclsyntax.ConditionalExpr)
	switch {
	case c.set && conditional:
		return fmt.Sprintf("toset(%s ? %s : [])", c.text(choice.Condition.Range()), c.written)
	case c.set:
		return "toset(" + c.text(c.list.Range()) + ")"
	case conditional:
		return fmt.Sprintf("{ for item in %s : %s => item if %s }", c.written, c.keyOf("item"), c.text(choice.Condition.Range()))
	}
	return fmt.Sprintf("{ for item in %s : %s => item }", c.written, c.keyOf("item"))
}

// elementAt returns the list that a reference is the index into, as LIST[i] or element(LIST, i).
func elementAt(u use) (list, whole hclsyntax.Expression) {
	switch parent := u.parent(1).(type) {
	case *hclsyntax.IndexExpr:
		if parent.Key == u.expr {
			return parent.Collection, parent
		}
	case *hclsyntax.FunctionCallExpr:
		if parent.Name == "element" && len(parent.Args) == 2 && parent.Args[1] == u.expr {
			return parent.Args[0], parent
		}
	}
	return nil, nil
}

// reference rewrites one use of a member, which was a list and is now a map.
func (c *conversion) reference(m member, u use) {
	inFamily := slices.ContainsFunc(c.members, func(m member) bool { return m.meta.Block.Range().Overlaps(u.head) })
	key := func(index hcl.Range) string {
		if inFamily && c.text(index) == "count.index" {
			return "each.key"
		}
		return c.keyOf(c.written + "[" + c.text(index) + "]")
	}
	if len(u.rest) > 0 {
		if step, ok := u.rest[0].(hcl.TraverseIndex); ok && u.argument() != "depends_on" {
			c.replace(step.SrcRange, "["+c.keyOf(c.written+"["+literal(step.Key)+"]")+"]")
		}
		return
	}
	switch parent := u.parent(1).(type) {
	case *hclsyntax.IndexExpr:
		c.replace(parent.Key.Range(), key(parent.Key.Range()))
		return
	case *hclsyntax.FunctionCallExpr:
		if parent.Name == "length" {
			return
		}
	case *hclsyntax.SplatExpr:
		after := hcl.Range{Filename: u.head.Filename, Start: parent.MarkerRange.End, End: parent.SrcRange.End}
		if call, ok := u.parent(2).(*hclsyntax.FunctionCallExpr); ok && call.Name == "element" && len(call.Args) == 2 && key(call.Args[1].Range()) == "each.key" {
			c.replace(call.Range(), m.name+"[each.key]"+c.text(after))
		} else {
			c.replace(parent.SrcRange, c.inOrder(m, c.text(after)))
		}
		return
	}
	if name := u.argument(); name != "depends_on" && name != "replace_triggered_by" {
		c.replace(u.head, c.inOrder(m, ""))
	}
}

// inOrder lists a member's instances, or a part of each, in the order of the list.
func (c *conversion) inOrder(m member, part string) string {
	filter := ""
	if choice, conditional := m.meta.Count.Expr.(*hclsyntax.ConditionalExpr); conditional {
		filter = " if " + c.text(choice.Condition.Range())
	}
	return fmt.Sprintf("[for item in %s : %s[%s]%s%s]", c.written, m.name, c.keyOf("item"), part, filter)
}
