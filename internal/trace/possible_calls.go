package trace

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// operands goes on into the inputs of an operation. Many of those that met an unknown still hand
// their inputs on as they are, so the path that is wanted stays.
func (s *search) operands(n *Node, l lead) {
	if n.isLabel {
		s.visit(n.Inputs[0], l.as(Operand, shapeOnly))
		return
	}
	if n.steady && !n.Unstable() {
		_, others := n.dateInputs(0)
		s.visitAll(others, l.as(Operand))
		return
	}
	if slices.ContainsFunc(n.Inputs, isBlockBody) {
		s.blockBodies(n, l)
		return
	}
	switch expr := n.Expr.(type) {
	case *hclsyntax.ConditionalExpr:
		s.visit(n.Inputs[0], l.as(Deciding))
		s.visitAll(n.Inputs[1:], l)
	case *hclsyntax.IndexExpr:
		s.picked(n, l)
	case *hclsyntax.SplatExpr:
		s.visitAll(n.Inputs, l.element())
	case *hclsyntax.ObjectConsExpr:
		s.entries(n.Inputs, 2, l, l.member(anyName))
	case *hclsyntax.ForExpr:
		s.loop(n, expr, l)
	case *hclsyntax.FunctionCallExpr:
		s.arguments(n, expr, l)
	default:
		s.visitAll(n.Inputs, l.as(Operand))
	}
}

func (s *search) visitAll(nodes []*Node, l lead) {
	for _, n := range nodes {
		s.visit(n, l)
	}
}

func isBlockBody(n *Node) bool {
	return n.Op == OpCollection && n.Collection.Block && n.Collection.Named
}

// blockBodies visits nested blocks of which some are dynamic over an unknown collection.
func (s *search) blockBodies(n *Node, l lead) {
	for _, input := range n.Inputs {
		switch {
		case !isBlockBody(input):
			s.visit(input, l.as(Deciding, shapeOnly))
		case !l.wantsShape():
			s.visit(input, l.element())
		}
	}
}

// picked visits a collection, a key, and for lookup a default.
func (s *search) picked(n *Node, l lead) {
	if len(n.Inputs) < 2 {
		return
	}
	name, known := n.Inputs[1].Text()
	if !known || n.writtenFunction() != "lookup" {
		name = anyName
	}
	s.visit(n.Inputs[0], l.within(name))
	s.visit(n.Inputs[1], l.as(Deciding))
	s.visitAll(n.Inputs[2:], l)
}

func (s *search) loop(n *Node, expr *hclsyntax.ForExpr, l lead) {
	last, stride, inner := len(n.Inputs)-1, 1, l.element()
	if expr.KeyExpr != nil {
		stride, inner = stride+1, l.member(anyName)
	}
	if expr.CondExpr != nil {
		stride++
	}
	s.visit(n.Inputs[last], l.as(Deciding, shapeOnly))
	s.entries(n.Inputs[:last], stride, l, inner)
}

// entries visits the parts of a collection. Each run of stride parts ends in a member, after its key and its condition.
func (s *search) entries(parts []*Node, stride int, l, inner lead) {
	for i, part := range parts {
		switch {
		case (i+1)%stride != 0:
			s.visit(part, l.as(Deciding))
		case !l.wantsShape():
			s.visit(part, inner)
		}
	}
}

func (s *search) arguments(n *Node, expr *hclsyntax.FunctionCallExpr, l lead) {
	switch n.writtenFunction() {
	case "try", "coalesce", "coalescelist", "merge", "concat", "flatten", "tolist", "tomap", "values", "one", "reverse":
		for i, input := range n.Inputs {
			if expr.ExpandFinal && n.Function == "" && i == len(n.Inputs)-1 {
				s.visit(input, l.within(anyName))
			} else {
				s.visit(input, l)
			}
		}
	case "toset", "setunion", "compact", "distinct", "sort":
		if l.wantsShape() { // here the members decide the shape
			l = l.as(Operand)
		}
		s.visitAll(n.Inputs, l)
	case "element", "lookup":
		s.picked(n, l)
	case "length", "keys":
		s.visitAll(n.Inputs, l.as(Operand, shapeOnly))
	default:
		s.visitAll(n.Inputs, l.as(Operand))
	}
}

// writtenFunction is the name of the function whose call gave the Node, or "".
func (n *Node) writtenFunction() string {
	if call, ok := n.Expr.(*hclsyntax.FunctionCallExpr); ok {
		return strings.TrimPrefix(call.Name, "core::")
	}
	return ""
}
