package trace

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A Trail lists the references that a value passes through, from where it is written to where it is used.
type Trail struct {
	At         hcl.Range
	Downloaded bool
	Next       *Trail
}

// Through puts n in front of the trail, if n is a reference.
func (t *Trail) Through(n *Node) *Trail {
	if _, ok := n.Expr.(*hclsyntax.ScopeTraversalExpr); !ok || n.Op != OpPass {
		return t
	}
	return &Trail{At: n.Expr.Range(), Downloaded: n.in.config.Downloaded, Next: t}
}

// Owned returns the reference nearest the written value that is not in a downloaded module, or nil.
func (t *Trail) Owned() *Trail {
	for t != nil && t.Downloaded {
		t = t.Next
	}
	return t
}
