package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// ignoreGuarded ignores a respelled argument, and moves its value into a terraform_data whose
// change replaces the object. The value is then written once, so no edit can miss the trigger.
func (s *stack) ignoreGuarded(c *cause.Cause) *Candidate {
	return each(arguments(c.Starts), func(start cause.Start) *Candidate {
		block, name := s.block(start.Change.Addr.Resource), start.Path.Head()
		if block == nil || !sets(block.Body, name) {
			return nil
		}
		whole := s.ignore(block, plan.Attr(name), "The API reads this back in another spelling.")
		if !s.atLeast(hasCarrier) {
			return whole
		}
		whole.ignores[0].guarded = true
		guard := s.guard(block, name, s.secret(start.Change, start.Path))
		if guard == nil {
			return nil
		}
		whole.Cost = fmt.Sprintf("An outside change to %s is no longer seen, and its value is edited in %s from now on.", name, carrierType+"."+carrierName(block, name))
		if !slices.ContainsFunc(start.Change.ReplacePaths, plan.Attr(name).Overlaps) {
			whole.Cost += " An edit then replaces the object, where it would have updated it."
			if store := s.Facts.Store(block.Addr.Type); store != nil {
				whole.refusal = fmt.Sprintf("each later edit of %s would replace it and lose its %s", name, store.Holds)
			}
		}
		return combine(whole, guard)
	})
}

// differsInMoreThanSpelling reports whether the path would still differ with the misspellings put right.
func (s *stack) differsInMoreThanSpelling(change *plan.Change, path plan.Path, found []misspelling) bool {
	configured := s.configured(change.Addr, path).Value()
	for _, m := range found {
		if m.change == change && m.path.HasPrefix(path) {
			configured = value.With(configured, m.path[len(path):], m.stored)
		}
	}
	return !satisfies(configured, value.At(change.Before.Value(), path...))
}

// guard moves the value of an argument, or of all nested blocks of a name, into a carrier.
func (s *stack) guard(block *config.Resource, name string, secret bool) *Candidate {
	// What input holds is copied to output, where it loses its sensitivity.
	holder := "input"
	if secret {
		holder = "triggers_replace"
	}
	source := carrierReference(block, name) + "." + holder
	var expr string
	var ops []edit.Op
	if attribute := block.Body.Attributes[name]; attribute != nil {
		expr, ops = s.text(attribute.Expr.Range()), []edit.Op{edit.Replace{At: attribute.Expr.Range(), Text: source}}
	} else {
		blocks := config.NestedBlocks(block.Body, name)
		if expr = s.asList(blocks); expr == "" {
			return nil
		}
		ops = []edit.Op{edit.Replace{At: blocks[0].Range(), Text: indent(edit.Format(asDynamic(blocks, source)))}}
		for _, other := range blocks[1:] {
			ops = append(ops, edit.Remove{At: other.Range()})
		}
	}
	c := s.carrier(block, name, holder, expr, fmt.Sprintf("Edit the %s of %s here: a change replaces it.", name, local(block.Addr)))
	c.Title, c.Ops = "Replace it on a real edit, by a terraform_data", append(ops, c.Ops...)
	return c
}

// indent lays out all lines but the first for the inside of a top-level block.
func indent(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "\n", "\n  "), "\n  \n", "\n\n")
}

// asList writes nested blocks as a list of objects, comments and all. It gives "" for blocks inside blocks.
func (s *stack) asList(blocks []*hclsyntax.Block) string {
	var lists, objects []string
	flush := func() {
		if len(objects) > 0 {
			lists, objects = append(lists, "[\n"+strings.Join(objects, ",\n")+",\n]"), nil
		}
	}
	for _, block := range blocks {
		content := contentOf(block)
		if content == nil || len(content.Body.Blocks) > 0 {
			return ""
		}
		braces := hcl.RangeBetween(content.OpenBraceRange, content.CloseBraceRange)
		if !config.IsDynamic(block) {
			objects = append(objects, s.text(braces))
			continue
		}
		var parts []edit.Replace
		iterator := config.BlockName(block)
		if named := block.Body.Attributes["iterator"]; named != nil {
			iterator = s.text(named.Expr.Range())
		}
		for _, word := range []string{"key", "value"} {
			for _, u := range usesIn(content, iterator+"."+word) {
				parts = append(parts, edit.Replace{At: u.head, Text: word})
			}
		}
		flush()
		lists = append(lists, fmt.Sprintf("[for key, value in %s : %s]", s.operand(block.Body.Attributes["for_each"].Expr), s.rewritten(braces, parts)))
	}
	if flush(); len(lists) > 1 {
		return "concat(" + strings.Join(lists, ", ") + ")"
	}
	return lists[0]
}

// contentOf returns the block that holds a nested block's arguments, or nil for a malformed dynamic one.
func contentOf(block *hclsyntax.Block) *hclsyntax.Block {
	if !config.IsDynamic(block) {
		return block
	}
	if block.Body.Attributes["for_each"] == nil {
		return nil
	}
	return edit.Nested(block.Body, "content")
}

// asDynamic writes one dynamic block that gives the blocks back from the list in source.
func asDynamic(blocks []*hclsyntax.Block, source string) string {
	name := config.BlockName(blocks[0])
	var names []string
	for _, block := range blocks {
		for _, attribute := range attributes(contentOf(block).Body) {
			names = append(names, attribute.Name)
		}
	}
	var content strings.Builder
	for _, field := range distinct(names) {
		text := name + ".value." + field
		if slices.ContainsFunc(blocks, func(block *hclsyntax.Block) bool { return contentOf(block).Body.Attributes[field] == nil }) {
			text = "try(" + text + ", null)"
		}
		content.WriteString(field + " = " + text + "\n")
	}
	return fmt.Sprintf("dynamic %q {\nfor_each = %s\n\ncontent {\n%s}\n}", name, source, content.String())
}
