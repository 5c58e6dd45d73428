package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Open is the Static world in which a caller may pass anything: every root variable is unknown.
func (t *Tracer) Open() *World {
	w := t.Static()
	w.open = true
	return w
}

// AssumeExpr returns a world like w in which an expression has another value.
func (w *World) AssumeExpr(expr hclsyntax.Expression, v cty.Value) *World {
	return w.Assume(Site{Place: Place{expr: expr}}, v)
}

// asLabel marks an unknown that stands for any key of the collection that is its input.
func (n *Node) asLabel() *Node {
	n.isLabel = true
	return n
}

// given reports whether an unknown of the static world is taken to be neither null nor empty. A
// caller that passes a resource's id to an optional input means to set it.
func (e *env) given(n *Node) bool {
	core := n.Core
	switch {
	case e.world.age != static || n.Known():
		return false
	case core.Op == OpSource:
		source := core.Source
		return source.Kind == Attribute || source.Kind == Input && !e.world.open && len(source.Path) == 0
	case core.Op == OpCall && core.writtenFunction() == "try":
		i := slices.IndexFunc(core.Inputs, func(option *Node) bool { return !option.Failed() })
		return i >= 0 && e.given(core.Inputs[i])
	}
	return core.Op == OpCall && core.Function == TemplateCall
}

// Unsure reports whether any part is unknown only because the plan does not record it.
func (n *Node) Unsure() bool { return n.marks()&unsure != 0 }
