package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/value"
)

func (s *stack) narrowTriggers(c *cause.Cause) *Candidate {
	if c.Entry == nil || len(c.Starts) == 0 {
		return nil
	}
	block := s.block(c.Starts[0].Change.Addr.Resource)
	if block == nil {
		return nil
	}
	target, _ := block.Module.Referenced(c.Entry.Traversal)
	if target == nil {
		return nil
	}
	return s.narrowTrigger(block, target, c.Entry)
}

// narrowTrigger makes an entry of replace_triggered_by name the target's id.
func (s *stack) narrowTrigger(block, target *config.Resource, entry *config.Entry) *Candidate {
	written := s.text(entry.Expr.Range())
	indexes := []string{""}
	reference, _ := addr.ParseReference(entry.Traversal)
	if _, plain := entry.Expr.(*hclsyntax.ScopeTraversalExpr); plain && len(reference.Rest) == 0 && repeated(&target.Meta) {
		indexes = s.triggerIndexes(block, target)
	}
	var entries []string
	for _, index := range indexes {
		entries = append(entries, written+index+"."+s.identity(target.Addr))
	}
	if len(entries) == 0 {
		return nil
	}
	return &Candidate{
		Title:    fmt.Sprintf("Narrow the trigger of %s to %s", block.Addr, list(entries)),
		portable: len(indexes) == 1 && (indexes[0] == "" || indexes[0] == ownKey(&block.Meta)),
		Cost:     fmt.Sprintf("An update of %s in place no longer replaces it.", target.Addr),
		Ops:      []edit.Op{edit.Replace{At: entry.Expr.Range(), Text: strings.Join(entries, ", ")}},
	}
}

// triggerIndexes returns the indexes that stand for a whole repeated target: the block's own key
// where it refers to the target by that, and else every key.
func (s *stack) triggerIndexes(block, target *config.Resource) []string {
	if own := ownKey(&block.Meta); own != "" && s.writtenIndex(block.Body, local(target.Addr), "") == own {
		return []string{own}
	}
	var indexes []string
	for _, in := range s.world.Modules(target.Module) {
		expansion := s.world.Expansion(in, &target.Meta)
		if expansion == nil || !expansion.Known {
			return nil
		}
		for _, key := range expansion.Keys {
			indexes = append(indexes, key.String())
		}
	}
	return distinct(indexes)
}

// identity is the attribute that is new whenever an object of the block is.
func (s *stack) identity(block addr.Resource) string {
	for _, name := range s.Facts.IDs(block.Type) {
		if _, known := s.Facts.Argument(block.Type, name); known {
			return name
		}
	}
	return "id"
}

// followParent has a child replaced whenever its parent is. reference names the parent's instance.
func (s *stack) followParent(child *config.Resource, parent addr.Resource, reference, why string) *Candidate {
	entry := reference + "." + s.identity(parent)
	return &Candidate{
		Title:    fmt.Sprintf("Replace %s with its parent, by replace_triggered_by = [%s]", child.Addr, entry),
		portable: !strings.Contains(strings.TrimSuffix(reference, ownKey(&child.Meta)), "["),
		Cost:     fmt.Sprintf("%s is destroyed and created again whenever %s is.", child.Addr, parent.Static()),
		Ops:      []edit.Op{edit.Include{Slot: lifecycleSlot(child, "replace_triggered_by"), Comment: why, Text: entry}},
	}
}

// parentReference returns how replace_triggered_by in the child can name its parent's instance, or "".
// An index there can only be a constant, count.index or each.key.
func (s *stack) parentReference(child *config.Resource, tie tie) string {
	if tie.parent.Addr.Module != tie.child.Addr.Module {
		return ""
	}
	name := local(tie.parent.Addr.Resource)
	for _, u := range usesIn(child.Body, name) {
		if len(u.rest) == 0 {
			continue
		}
		if index, ok := u.rest[0].(hcl.TraverseIndex); ok && value.Same(index.Key, value.OfKey(tie.parent.Addr.Key)) {
			return name + tie.parent.Addr.Key.String()
		}
	}
	var pairs []pairing
	for _, sibling := range s.Index.Instances(child.Addr) {
		for _, parent := range s.Index.Instances(tie.parent.Addr.Static()) {
			held := value.At(sibling.Before.Value(), tie.path...)
			if parent.Addr.Module == sibling.Addr.Module && holds(held, value.Attr(parent.Before.Value(), tie.target)) {
				pairs = append(pairs, pairing{sibling.Addr.Key, parent.Addr.Key})
			}
		}
	}
	if index, ok := indexFor(&child.Meta, pairs); ok {
		return name + index
	}
	if !repeated(&child.Meta) || tie.parent.Addr.Key.IsNone() || slices.Equal(pairs, nil) {
		return name + tie.parent.Addr.Key.String()
	}
	return ""
}
