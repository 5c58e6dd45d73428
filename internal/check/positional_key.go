package check

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
)

var positionalKey = Rule{
	Name:    "positional-key",
	Summary: "count runs over a list whose elements name something that stores data.",
	Detail: "An instance is known by its position. Take one element from the middle of the list, and each later " +
		"instance gets its neighbour's name and is replaced, data and all. for_each keys them by name; moved " +
		"blocks carry the present objects over.",
	latent: true,
	find:   findPositionalKeys,
}

func findPositionalKeys(s *checker) []Finding {
	var found []Finding
	for _, store := range s.managed {
		fact := s.facts.Store(store.Addr.Type)
		if fact == nil {
			continue
		}
		for _, v := range s.possible(store) {
			for _, counted := range v.listCounts() {
				a, positional := s.positionalArgument(v, counted)
				if !positional || v.hasAny(fact.Unless) || v.hasAny(s.facts.Abandonments(store.Addr.Type)) {
					continue
				}
				found = append(found, Finding{
					Address: store.Addr.String(), Module: counted.Module, Range: counted.Count.SrcRange, Related: []hcl.Range{a.SrcRange},
					Summary: fmt.Sprintf("%s takes its %s from a list by position, so removing one element shifts the later ones, and puts their %s at risk",
						store.Addr, a.pattern(), fact.Holds),
					Advice:   "Use for_each over the list, with a moved block for each present instance",
					Evidence: PositionalKey{Counted: counted.Meta, Store: store, Argument: a.pattern()},
				})
			}
		}
	}
	return found
}

// listCount is a block whose count is the length of a list, in one module instance.
type listCount struct {
	*config.Meta
	in addr.Module
}

// listCounts returns those among the instance's block and the calls around it.
func (v view) listCounts() []listCount {
	var found []listCount
	for at := (listCount{&v.block.Meta, v.instance.Module}); ; {
		if at.Count != nil && isLength(v.world.Expansion(at.in, at.Meta).Node) {
			found = append(found, at)
		}
		if at.in.IsRoot() {
			return found
		}
		at.Meta = &at.Module.Call.Meta
		at.in, _, _ = at.in.Split()
	}
}

// isLength passes over a length that only decides between two counts.
func isLength(count *trace.Node) bool {
	for p := range count.Possibilities() {
		if call, ok := p.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "length" && p.Role != trace.Deciding {
			return true
		}
	}
	return false
}

// positionalArgument returns the argument that identifies the object, and that count.index picks from a list.
func (s *checker) positionalArgument(v view, counted listCount) (argument, bool) {
	name := s.facts.UniqueName(v.block.Addr.Type)
	for _, a := range arguments(v.block.Body) {
		naming := name != nil && (a.pattern() == name.Argument || a.pattern() == name.Prefix) && !s.ignores(v.block, a.names)
		if !naming && !s.forces(v.block, a.names) {
			continue
		}
		for p := range v.body.Possibilities(a.names...) {
			if p.Selector != nil && counted.indexes(p.Selector) && (naming || !fromResource(p.Node)) {
				return a, true
			}
		}
	}
	return argument{}, false
}

func (c listCount) indexes(selector *trace.Node) bool {
	for p := range selector.Possibilities() {
		if p.Role == trace.Verbatim && p.In == c.in && spelled(p.Expr) == "count.index" {
			return true
		}
	}
	return false
}

// fromResource reports whether the element belongs to another resource, as a subnet's id does. That
// places the object, and does not name it.
func fromResource(element *trace.Node) bool {
	for p := range element.Possibilities() {
		if p.Role == trace.Verbatim && p.Source != nil && p.Source.Kind == trace.Attribute {
			return true
		}
	}
	return false
}
