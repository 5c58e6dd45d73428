package invert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// redirected is the suspicion that a reference named something else, whose part at path was old.
func redirected(n *trace.Node, path addr.Path, old cty.Value, trail *trace.Trail) Suspect {
	s := Suspect{Kind: Redirected, At: n.Expr.Range(), Module: n.Module(), Old: old, Exact: old != cty.NilVal, Node: n, Trail: trail, Weight: weightReference}
	if !s.Exact || value.Empty(old) {
		return s
	}
	reference, _ := addr.ParseReference(n.Expr.(*hclsyntax.ScopeTraversalExpr).Traversal)
	part := n.At(path...)
	source := part.Core.Source
	switch {
	case source != nil && source.Kind == trace.Attribute && reference.Kind == addr.ToResource && reference.Type == source.Instance.Type:
		s.Source, s.Weight = source, s.Weight*factorNamesResource
		if otherObjectHolds(n, source, old) {
			s.Weight = weightReference * factorLookAlike
		}
	case (reference.Kind == addr.ToVariable || reference.Kind == addr.ToLocal) && unusedValueHolds(n, reference.Kind, old):
		s.Weight *= factorLookAlike
	case otherKeyHolds(n, path, old):
		s.Weight *= factorOtherKey
	}
	return s
}

// otherKeyHolds reports whether another key in a step of the reference leads to the value.
func otherKeyHolds(n *trace.Node, path addr.Path, old cty.Value) bool {
	for step := n.Inner; step.Op == trace.OpPass && step.Expr == nil && step.Within != nil; step = step.Within {
		if step.Within.Len() <= maxCompared && step.Within.Core.Op == trace.OpCollection {
			for _, key := range step.Within.Keys() {
				if key != step.Key && trace.Fits(step.Within.Member(key).At(path...), old) {
					return true
				}
			}
		}
		path = append(addr.Path{step.Key}, path...)
	}
	return false
}

// otherObjectHolds reports whether another object of the source's type, or another attribute of the source, holds the value.
func otherObjectHolds(n *trace.Node, source *trace.Source, old cty.Value) bool {
	for instance, stored := range n.Tracer().StoredOfType(source.Instance.Type) {
		if instance != source.Instance && value.Same(value.At(stored, source.Path...), old) {
			return true
		}
	}
	for _, other := range value.Members(source.StoredObject()) {
		if value.Same(other, old) {
			return true
		}
	}
	return false
}

// unusedValueHolds reports whether a variable or local that nothing refers to any more holds the value.
func unusedValueHolds(n *trace.Node, kind addr.ReferenceKind, old cty.Value) bool {
	return !n.Module().Downloaded && slices.ContainsFunc(n.UnusedBeside(kind), func(unused *trace.Node) bool {
		return !unused.IsCollection() && value.Same(unused.Value(), old)
	})
}
