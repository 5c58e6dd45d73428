package fix

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// A lookedUpObject is an instance of a lookup, and the object of this plan that it looks up.
type lookedUpObject struct {
	lookup addr.Instance
	object *plan.Change
}

// lookedUpObjects pairs every instance of the lookup with its object. It is nil unless all have one, of one block.
func (s *stack) lookedUpObjects(lookup *config.Resource) []lookedUpObject {
	var found []lookedUpObject
	for _, instance := range s.world.Instances(lookup) {
		object := s.purpose.LookedUp(instance)
		if object == nil || object.After == nil || len(found) > 0 && object.Addr.Static() != found[0].object.Addr.Static() {
			return nil
		}
		found = append(found, lookedUpObject{instance, object})
	}
	return found
}

// hasAttribute reports whether every object has the attribute, with the value that its lookup gave.
func (s *stack) hasAttribute(objects []lookedUpObject, name string) bool {
	return name != "" && !slices.ContainsFunc(objects, func(seen lookedUpObject) bool {
		own, has := value.Member(seen.object.Before.Value(), addr.NameKey(name))
		answer, _ := s.tracer.Answers(seen.lookup)
		return !has || !answer.IsNull() && !sameSet(own, value.Attr(answer, name))
	})
}

func sameSet(a, b cty.Value) bool { return agrees(a, b) && agrees(b, a) }

// takeFromResource reads attributes from the resource that a lookup of the same module looks up.
func (s *stack) takeFromResource(lookup *config.Resource) *Candidate {
	objects := s.lookedUpObjects(lookup)
	var pairs []pairing
	for _, seen := range objects {
		if seen.object.Addr.Module != seen.lookup.Module {
			return nil
		}
		pairs = append(pairs, pairing{seen.lookup.Key, seen.object.Addr.Key})
	}
	index, ok := indexFor(&lookup.Meta, pairs)
	if !ok || repeated(&lookup.Meta) && index != ownKey(&lookup.Meta) {
		return nil
	}
	object := objects[0].object.Addr.Resource
	name := local(object)
	if !repeated(&lookup.Meta) {
		name += s.writtenIndex(lookup.Block, name, index)
	} else if len(s.world.Instances(lookup)) != len(s.Index.Instances(object.Static())) {
		return nil // a splat would take in more instances than before
	}
	c := &Candidate{
		Title: fmt.Sprintf("Take the value from %s in place of %s", object.Static(), lookup.Addr),
		// The values are the same, so whatever is left was hidden behind the unknown.
		effects: effects{neutral: true},
	}
	uses := s.uses(lookup.Module, local(lookup.Addr))
	for _, u := range uses {
		if attribute, _ := u.selection(); s.hasAttribute(objects, attribute) {
			c.Ops = append(c.Ops, edit.Replace{At: u.head, Text: name})
		}
	}
	if len(c.Ops) == 0 {
		return nil
	}
	if len(c.Ops) == len(uses) && len(lookup.Conditions) == 0 && !lookup.InCheck {
		c.Ops = append(c.Ops, edit.Remove{At: lookup.Block.Range()})
	}
	return c
}

// writtenIndex returns the index that the node puts after the name, or else the given one.
func (s *stack) writtenIndex(node hclsyntax.Node, name, otherwise string) string {
	for _, u := range usesIn(node, name) {
		if index, ok := u.parent(1).(*hclsyntax.IndexExpr); ok && index.Collection == u.expr {
			return "[" + s.text(index.Key.Range()) + "]"
		}
	}
	return otherwise
}
