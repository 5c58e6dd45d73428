package main

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// literalEdits returns one edit for each literal in the body that is an input to the plan.
func (r *root) literalEdits(body *hclsyntax.Body) (edits []edit) {
	for _, attr := range body.Attributes {
		edits = append(edits, r.expressionEdits(attr.Expr)...)
	}
	for _, block := range body.Blocks {
		switch block.Type {
		case "terraform", "output", "lifecycle":
		case "module":
			source := block.Body.Attributes["source"].Range()
			edits = append(edits, slices.DeleteFunc(r.literalEdits(block.Body), func(e edit) bool {
				return source.ContainsOffset(e.Offset)
			})...)
		default:
			edits = append(edits, r.literalEdits(block.Body)...)
		}
	}
	slices.SortFunc(edits, inSourceOrder)
	return edits
}

func inSourceOrder(a, b edit) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Offset-b.Offset, cmp.Compare(a.New, b.New))
}

func (r *root) expressionEdits(expr hclsyntax.Expression) (edits []edit) {
	var keys []hcl.Range
	visit(expr, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.ObjectConsKeyExpr:
			keys = append(keys, node.Range())
		case *hclsyntax.LiteralValueExpr:
			isKey := slices.ContainsFunc(keys, node.Range().Overlaps)
			if e, ok := r.changeLiteral(node); ok && !isKey {
				edits = append(edits, e)
			}
		case *hclsyntax.TupleConsExpr:
			// Only a list on one line still has a line to blame when it loses an element.
			if n := len(node.Exprs); n > 1 && node.Range().Start.Line == node.Range().End.Line {
				last := node.Exprs[n-1].Range()
				last.Start = node.Exprs[n-2].Range().End
				edits = append(edits, r.replace(last, ""))
			}
		}
	})
	return edits
}

// changeLiteral edits a number, a bool, or one run of text in a string.
func (r *root) changeLiteral(literal *hclsyntax.LiteralValueExpr) (edit, bool) {
	e := r.replace(literal.Range(), "")
	switch literal.Val.Type() {
	case cty.Bool:
		e.New = strconv.FormatBool(literal.Val.False())
	case cty.Number:
		e.New = otherNumber(e.Old)
	case cty.String:
		e.New = otherText(e.Old)
	default:
		return e, false
	}
	return e, e.New != e.Old
}

// templateEdits returns one edit for each line of a template that is plain text.
func (r *root) templateEdits() (edits []edit) {
	for _, file := range slices.Sorted(maps.Keys(r.files)) {
		if path.Ext(file) != ".tftpl" {
			continue
		}
		offset := 0
		for line := range strings.Lines(string(r.files[file])) {
			if text := strings.TrimSuffix(line, "\n"); !strings.Contains(text, "{") && otherText(text) != text {
				edits = append(edits, edit{place{file, offset}, text, otherText(text)})
			}
			offset += len(line)
		}
	}
	return edits
}
