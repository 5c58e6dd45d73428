package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/value"
)

// A use is a reference in the source that begins with some name, such as data.TYPE.NAME.
type use struct {
	expr *hclsyntax.ScopeTraversalExpr
	head hcl.Range     // the name
	rest hcl.Traversal // the steps after it
	// around holds the nodes that enclose it, the outermost first.
	around []hclsyntax.Node
}

// parent is the node so many levels above the reference, or nil.
func (u use) parent(levels int) hclsyntax.Node {
	if levels > len(u.around) {
		return nil
	}
	return u.around[len(u.around)-levels]
}

// argument is the name of the argument that the reference stands in.
func (u use) argument() string {
	for _, node := range slices.Backward(u.around) {
		if attribute, ok := node.(*hclsyntax.Attribute); ok {
			return attribute.Name
		}
	}
	return ""
}

// selection returns the attribute that is taken from a resource or from one of its instances, and
// the expression that ends with it. The name is empty where the whole object is used.
func (u use) selection() (name string, whole hclsyntax.Expression) {
	if name := firstAttribute(u.rest); name != "" {
		return name, u.expr
	}
	if index, ok := u.parent(1).(*hclsyntax.IndexExpr); ok && index.Collection == u.expr {
		if after, ok := u.parent(2).(*hclsyntax.RelativeTraversalExpr); ok {
			return firstAttribute(after.Traversal), after
		}
	}
	if splat, ok := u.parent(1).(*hclsyntax.SplatExpr); ok {
		if after, ok := splat.Each.(*hclsyntax.RelativeTraversalExpr); ok {
			return firstAttribute(after.Traversal), splat
		}
	}
	return "", u.expr
}

func firstAttribute(steps hcl.Traversal) string {
	for _, step := range steps {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return attribute.Name
		}
	}
	return ""
}

type useFinder struct {
	names  []string
	around []hclsyntax.Node
	found  []use
}

func (f *useFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if expr, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && startsWith(expr.Traversal, f.names) {
		steps := expr.Traversal
		f.found = append(f.found, use{expr, steps[:len(f.names)].SourceRange(), steps[len(f.names):], slices.Clone(f.around)})
	}
	f.around = append(f.around, node)
	return nil
}

func (f *useFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.around = f.around[:len(f.around)-1]
	return nil
}

func startsWith(steps hcl.Traversal, names []string) bool {
	return len(steps) >= len(names) && slices.EqualFunc(steps[:len(names)], names, func(step hcl.Traverser, name string) bool { return addr.StepName(step) == name })
}

// usesIn finds the references to a dotted name, in the order of the source.
func usesIn(node hclsyntax.Node, name string) []use { return findUses(node, strings.Split(name, ".")) }

// findUses finds the references that start with the names, and all if there are none.
func findUses(node hclsyntax.Node, names []string) []use {
	finder := useFinder{names: names}
	_ = hclsyntax.Walk(node, &finder) // the finder reports nothing
	slices.SortFunc(finder.found, func(a, b use) int { return a.expr.SrcRange.Start.Byte - b.expr.SrcRange.Start.Byte })
	return finder.found
}

// uses finds the references to a dotted name in a module, addresses in refactoring blocks aside.
func (s *stack) uses(module *config.Module, name string) []use {
	if s.references[module] == nil {
		s.references[module] = s.indexReferences(module)
	}
	names := strings.Split(name, ".")
	var found []use
	for _, u := range s.references[module][referenceKey(names)] {
		if steps := u.expr.Traversal; startsWith(steps, names) {
			u.head, u.rest = steps[:len(names)].SourceRange(), steps[len(names):]
			found = append(found, u)
		}
	}
	return found
}

// referenceKey is the dotted name of what a reference names, which must be given whole.
func referenceKey(names []string) string {
	length := 2
	if _, moded := addr.ModeOf(names[0]); moded {
		length++
	}
	return strings.Join(names[:min(len(names), length)], ".")
}

func (s *stack) indexReferences(module *config.Module) map[string][]use {
	references := map[string][]use{}
	for _, body := range s.files(module) {
		for _, block := range body.Blocks {
			if slices.Contains([]string{"moved", "removed", "import"}, block.Type) {
				continue
			}
			for _, u := range findUses(block, nil) {
				var names []string
				for _, step := range u.expr.Traversal {
					names = append(names, addr.StepName(step))
				}
				references[referenceKey(names)] = append(references[referenceKey(names)], u)
			}
		}
	}
	return references
}

// rewritten is the source of an expression with parts of it replaced. Parts must not overlap.
func (s *stack) rewritten(at hcl.Range, parts []edit.Replace) string {
	slices.SortFunc(parts, func(a, b edit.Replace) int { return b.At.Start.Byte - a.At.Start.Byte })
	text := s.text(at)
	for _, part := range parts {
		text = text[:part.At.Start.Byte-at.Start.Byte] + part.Text + text[part.At.End.Byte-at.Start.Byte:]
	}
	return text
}

// operand is the source of an expression, in parentheses if an operator beside it could split it.
func (s *stack) operand(expr hclsyntax.Expression) string {
	switch expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return "(" + s.text(expr.Range()) + ")"
	}
	return s.text(expr.Range())
}

// attributes returns a body's arguments in the order of the source.
func attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	var all []*hclsyntax.Attribute
	for _, attribute := range body.Attributes {
		all = append(all, attribute)
	}
	slices.SortFunc(all, func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
	return all
}

// sets reports whether the body has an argument or a block of that name.
func sets(body *hclsyntax.Body, name string) bool {
	return body.Attributes[name] != nil || len(config.NestedBlocks(body, name)) > 0
}

// literal writes a known value as HCL.
func literal(v cty.Value) string {
	if text, ok := value.Text(v); ok && v.Type() == cty.Number {
		return text
	}
	return string(hclwrite.TokensForValue(v).Bytes())
}

func quoted(text string) string { return literal(cty.StringVal(text)) }

func lifecycleSlot(block *config.Resource, name string) edit.Slot {
	return edit.Slot{Block: block.Block.Range(), In: "lifecycle", Name: name}
}

// ownKey is the index by which an instance of the block names its counterpart in another block.
func ownKey(meta *config.Meta) string {
	switch {
	case meta.Count != nil:
		return "[count.index]"
	case meta.ForEach != nil:
		return "[each.key]"
	}
	return ""
}

// repetition is the block's count or for_each, as lines for another block that follows it.
func (s *stack) repetition(meta *config.Meta) string {
	for _, attribute := range []*hclsyntax.Attribute{meta.Count, meta.ForEach} {
		if attribute != nil {
			return s.text(attribute.SrcRange) + "\n\n"
		}
	}
	return ""
}

// pairing is an instance's key and the key of the instance that it refers to.
type pairing struct{ own, other addr.Key }

// indexFor returns the index by which every instance of the block reaches its partner, if there is one.
func indexFor(meta *config.Meta, pairs []pairing) (string, bool) {
	if len(pairs) == 0 {
		return "", false
	}
	if repeated(meta) && !slices.ContainsFunc(pairs, func(p pairing) bool { return p.own != p.other }) {
		return ownKey(meta), true
	}
	return pairs[0].other.String(), !slices.ContainsFunc(pairs, func(p pairing) bool { return p.other != pairs[0].other })
}

// rename gives an argument another name, and keeps its equals sign in line with its neighbours' if there is room.
func rename(attribute *hclsyntax.Attribute, name string) edit.Op {
	at := attribute.NameRange
	at.End = attribute.EqualsRange.Start
	width := at.End.Byte - at.Start.Byte - 1
	if width <= len(attribute.Name) {
		width = 0
	}
	return edit.Replace{At: at, Text: fmt.Sprintf("%-*s ", width, name)}
}
