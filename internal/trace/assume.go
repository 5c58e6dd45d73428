package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// A Place is where a value can be assumed: an expression, a variable of the root or of one call,
// or a data source's answer. The zero Place is nowhere.
type Place struct {
	expr     hclsyntax.Expression
	variable *config.Variable
	answer   *record
}

// A Site is a Place, or one member of the collection that is written there.
type Site struct {
	Place
	Member addr.Key
}

// Assume returns a world like w in which the site has another value. cty.NilVal takes a member away.
func (w *World) Assume(site Site, v cty.Value) *World {
	other := w.tracer.world(w.age)
	other.renames, other.vacated, other.open = w.renames, w.vacated, w.open
	other.assumed, other.assumedValue = site, v
	return other
}

// assumption is the assumed value. It comes from the state, so its type is not the one that was written.
func (w *World) assumption() *Node { return Fixed(w.assumedValue).marked(untyped) }

// AssumeVariable returns a world like w in which an input variable has another value.
func (w *World) AssumeVariable(variable *config.Variable, v cty.Value) *World {
	return w.Assume(Site{Place: Place{variable: variable}}, v)
}

// assumeMember applies the world's assumption to the entries of the collection written at expr.
func (w *World) assumeMember(expr hclsyntax.Expression, entries []Entry) []Entry {
	if w.assumed.expr != expr {
		return entries
	}
	name, named := w.assumed.Member.Name()
	if index, _ := w.assumed.Member.Index(); named {
		entries = slices.DeleteFunc(entries, func(s Entry) bool { return s.Name == name })
	} else if index < len(entries) {
		entries = slices.Delete(entries, index, index+1)
	}
	if w.assumedValue == cty.NilVal {
		return entries
	}
	return append(entries, Entry{Name: name, node: w.assumption()})
}
