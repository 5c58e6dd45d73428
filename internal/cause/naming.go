package cause

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// nameAt is what the user calls the suspect: the variable, local or argument that it is written
// in, and the keys that lead to it there.
func (a *analyzer) nameAt(best *invert.Suspect) string {
	path, _ := namesAround(a.syntax(best.At.Filename), best.At.Start)
	if len(path) == 0 {
		return cmp.Or(best.Name, keyOnLine(a.Config.Line(best.At.Filename, best.At.Start.Line)))
	}
	if path.Head() == "var" && best.Kind == invert.Changed {
		return "The default of " + path.String()
	}
	return path.String()
}

// passThrough are the functions in whose arguments a literal is still the whole value of its key.
var passThrough = []string{"jsonencode", "yamlencode", "merge", "toset", "tolist", "tomap", "sensitive", "optional"}

// standsAlone reports whether a literal is the whole value of what nameAt names, and not a piece of
// a text, an operand or one branch of a choice.
func (a *analyzer) standsAlone(best *invert.Suspect) bool {
	attribute, alone := attributeAround(a.syntax(best.At.Filename), best.At.Start), true
	if attribute == nil {
		return true
	}
	visitAround(attribute.Expr, best.At.Start, func(expr hclsyntax.Expression) { alone = alone && passesWhole(expr) })
	return alone
}

func attributeAround(body *hclsyntax.Body, at hcl.Pos) *hclsyntax.Attribute {
	if body == nil {
		return nil
	}
	for _, attribute := range body.Attributes {
		if holds(attribute.SrcRange, at) {
			return attribute
		}
	}
	for _, block := range body.Blocks {
		if holds(block.Range(), at) {
			return attributeAround(block.Body, at)
		}
	}
	return nil
}

func passesWhole(expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.TemplateExpr:
		return len(expr.Parts) == 1
	case *hclsyntax.FunctionCallExpr:
		// In a variable's type, optional() stands within object() and the like.
		return slices.Contains(passThrough, expr.Name) || slices.Contains([]string{"object", "map", "list", "set"}, expr.Name)
	case *hclsyntax.BinaryOpExpr, *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr, *hclsyntax.IndexExpr, *hclsyntax.ScopeTraversalExpr:
		return false
	}
	return true
}

// syntax parses a source file again, or gives nil for one that is not in native syntax.
func (a *analyzer) syntax(file string) *hclsyntax.Body {
	body, seen := a.bodies[file]
	if source := a.Config.Sources[file]; !seen && source != nil && !strings.HasSuffix(file, ".json") {
		body, _ = config.Parse(file, source)
		a.bodies[file] = body
	}
	return body
}

// namesAround lists the names that lead from a body to a position.
func namesAround(body *hclsyntax.Body, at hcl.Pos) (path plan.Path, found bool) {
	if body == nil {
		return nil, false
	}
	for name, attribute := range body.Attributes {
		if holds(attribute.SrcRange, at) {
			return slices.Concat(plan.Attr(name), keysAround(attribute.Expr, at)), true
		}
	}
	for _, block := range body.Blocks {
		if !holds(block.Range(), at) {
			continue
		}
		switch path, found = namesAround(block.Body, at); {
		case block.Type == "variable" && found && len(block.Labels) == 1:
			return slices.Concat(plan.Attr("var", block.Labels[0]), path[1:]), true
		case block.Type == "locals" && found:
			return slices.Concat(plan.Attr("local"), path), true
		}
		return path, found
	}
	return nil, false
}

// keysAround lists the keys and indexes of the written collections that enclose a position.
func keysAround(expr hclsyntax.Expression, at hcl.Pos) plan.Path {
	var keys plan.Path
	visitAround(expr, at, func(node hclsyntax.Expression) {
		switch node := node.(type) {
		case *hclsyntax.TupleConsExpr:
			if i := slices.IndexFunc(node.Exprs, func(e hclsyntax.Expression) bool { return holds(e.Range(), at) }); i >= 0 {
				keys = append(keys, addr.IndexKey(i))
			}
		case *hclsyntax.ObjectConsExpr:
			for _, item := range itemsAround(node, at) {
				key, _ := item.KeyExpr.Value(nil)
				if name, written := value.Text(key); written && holds(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()), at) {
					keys = append(keys, addr.NameKey(name))
				}
			}
		}
	})
	return keys
}

// visitAround visits the expressions that enclose a position, outermost first. It does not go
// through the other entries of a map, of which each may be a cause.
func visitAround(expr hclsyntax.Expression, at hcl.Pos, visit func(hclsyntax.Expression)) {
	if !holds(expr.Range(), at) {
		return
	}
	var inner []hclsyntax.Expression
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range itemsAround(expr, at) {
			inner = append(inner, item.KeyExpr, item.ValueExpr)
		}
	case *hclsyntax.TupleConsExpr:
		inner = expr.Exprs
	case *hclsyntax.FunctionCallExpr:
		inner = expr.Args
	default:
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if part, isExpression := node.(hclsyntax.Expression); isExpression && holds(part.Range(), at) {
				visit(part)
			}
			return nil
		})
		return
	}
	visit(expr)
	for _, part := range inner {
		visitAround(part, at, visit)
	}
}

// itemsAround are the items of an object that have a part on the position's line.
func itemsAround(object *hclsyntax.ObjectConsExpr, at hcl.Pos) []hclsyntax.ObjectConsItem {
	items := object.Items
	first := sort.Search(len(items), func(i int) bool { return items[i].ValueExpr.Range().End.Line >= at.Line })
	end := sort.Search(len(items), func(i int) bool { return items[i].KeyExpr.Range().Start.Line > at.Line })
	return items[first:max(first, end)]
}

// holds goes by line and column, since a line of a long text has no byte offset.
func holds(outer hcl.Range, at hcl.Pos) bool {
	notAfter := func(x, y hcl.Pos) bool { return x.Line < y.Line || x.Line == y.Line && x.Column <= y.Column }
	return notAfter(outer.Start, at) && notAfter(at, outer.End)
}

// keyOnLine is the key of a line of JSON or YAML, or "".
func keyOnLine(line string) string {
	key, _, found := strings.Cut(line, ":")
	if key = strings.Trim(key, " \t\"-"); !found || !hclsyntax.ValidIdentifier(key) {
		return ""
	}
	return key
}
