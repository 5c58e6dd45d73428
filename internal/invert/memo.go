package invert

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A Memo inverts an argument once for the instances of a block that follow each other and differ alike.
// The zero Memo is ready for use.
type Memo struct {
	last map[hclsyntax.Expression]inversion
}

type inversion struct {
	node            *trace.Node
	stored, planned cty.Value
	edits           []Alternatives
}

// OfMismatch is the function of that name, but its result may be shared and must not be changed.
func (memo *Memo) OfMismatch(m trace.Mismatch) []Alternatives {
	// Where nothing was stored the argument may be new, and that edit refers to the instance's own body.
	if m.Kind != trace.Differs || m.Transformed() || !m.Node.IsArgument() || value.Empty(m.Stored) || m.Planned == cty.NilVal {
		return OfMismatch(m)
	}
	node := m.Node.Inner
	last := memo.last[node.Expr]
	if last.node != node || !last.stored.RawEquals(m.Stored) || !last.planned.RawEquals(m.Planned) {
		last = inversion{node, m.Stored, m.Planned, OfMismatch(m)}
		if memo.last == nil {
			memo.last = map[hclsyntax.Expression]inversion{}
		}
		memo.last[node.Expr] = last
	}
	return last.edits
}
