package check

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

var twoOwners = Rule{
	Name:    "two-owners",
	Summary: "One thing is managed both inline and by a resource of its own.",
	Detail: "An inline list claims every element, so each apply removes what the standalone resource added, and " +
		"the next puts it back. The same holds for two resources that each set the whole of one thing, such as " +
		"a bucket's policy. Keep one owner. An inline argument that is ignored owns nothing.",
	find: func(s *checker) []Finding { return slices.Concat(findInlineOwners(s), findRivals(s)) },
}

func findInlineOwners(s *checker) []Finding {
	var found []Finding
	for _, pair := range slices.Concat(s.inlinePairs(s.static), s.inlinePairs(s.open)) {
		parent, child, fact := pair.parent.block, pair.child.block, pair.fact
		inline, _ := written(parent, fact.Argument)
		f := at(child, child.Header, inline)
		if child.Module.Downloaded {
			f = at(parent, inline, child.Header)
		}
		f.Summary = fmt.Sprintf("%s sets its %s inline, so it and %s undo each other on every apply", parent.Addr, fact.Argument, child.Addr)
		f.Advice = fmt.Sprintf("Keep one owner: write all of %s inline, or all of it as %s", fact.Argument, fact.Child)
		f.Evidence = TwoOwners{Parent: parent, Child: child, Fact: fact}
		found = append(found, f)
	}
	return found
}

// inlinePair is a parent that sets an argument inline, and a child that adds to the same argument.
type inlinePair struct {
	parent, child view
	fact          facts.Ownership
}

func (s *checker) inlinePairs(world *trace.World) (pairs []inlinePair) {
	for _, block := range s.managed {
		for _, fact := range s.facts.Ownerships(block.Addr.Type) {
			if fact.Child != block.Addr.Type || len(s.byType[fact.Parent]) == 0 {
				continue
			}
			for _, child := range s.viewsIn(world, block) {
				for _, parent := range s.inlineOwners(child, fact) {
					pairs = append(pairs, inlinePair{parent, child, fact})
				}
			}
		}
	}
	return pairs
}

func (s *checker) inlineOwners(child view, fact facts.Ownership) (parents []view) {
	if !child.hasAll(fact.When) {
		return nil
	}
	for _, parent := range s.linked(child, fact.Link, fact.Parent, fact.Target) {
		if !slices.Contains(parents, parent.view) && !s.ignores(parent.block, split(fact.Argument)) && parent.setsInline(fact.Argument) {
			parents = append(parents, parent.view)
		}
	}
	return parents
}

// setsInline reports whether the inline argument is set for sure. One that hangs on an unknown input
// may be set only when the standalone resource is switched off.
func (v view) setsInline(pattern string) bool {
	names := split(pattern)
	for _, nested := range v.block.Body.Blocks {
		if nested.Type == pattern {
			return true
		}
	}
	inline := v.body.Attr(names[0])
	for _, name := range names[1:] {
		if value.IsSequence(inline.Value()) {
			inline = inline.Member(addr.IndexKey(0))
		}
		inline = inline.Attr(name)
	}
	switch set := inline.Value(); {
	case value.IsCollection(set) && set.LengthInt() == 0:
		// An empty list that is written out asks for no elements.
		attribute := attributeAt(v.block, pattern)
		return attribute != nil && isList(attribute.Expr)
	case set.IsKnown():
		return !value.Empty(set)
	}
	for p := range inline.Possibilities() {
		if p.Role == trace.Deciding || p.Role == trace.Verbatim && p.Source != nil && p.Source.Kind == trace.Input {
			return false
		}
	}
	return true
}

func isList(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.TupleConsExpr)
	return ok
}
