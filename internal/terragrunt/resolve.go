package terragrunt

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Putting each local in the place of its name can double a tree at every step.
const (
	maxSize  = 200_000
	maxDepth = 2000
)

// A scope is a place in a file, with the names that enclosing for expressions bind.
type scope struct {
	*file
	bound []string
}

// resolve gives an expression with no reference or function of Terragrunt's left in it.
func (s scope) resolve(expr hclsyntax.Expression) hclsyntax.Expression {
	r := s.reader
	if expr == nil {
		return nil
	}
	if r.depth == maxDepth {
		return r.runValue(expr.Range(), &runValue{what: "an expression that is nested too deeply to follow"})
	}
	r.depth++
	defer func() { r.depth-- }()
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(expr)
	case *hclsyntax.FunctionCallExpr:
		return s.call(expr)
	case *hclsyntax.RelativeTraversalExpr:
		return r.traverse(s.resolve(expr.Source), expr.Traversal, expr.SrcRange)
	case *hclsyntax.ForExpr:
		loop, inner := *expr, scope{s.file, append(slices.Clip(s.bound), expr.KeyVar, expr.ValVar)}
		loop.CollExpr, loop.KeyExpr = s.resolve(expr.CollExpr), inner.resolve(expr.KeyExpr)
		loop.ValExpr, loop.CondExpr = inner.resolve(expr.ValExpr), inner.resolve(expr.CondExpr)
		return r.measured(&loop)
	}
	copied, parts := disassemble(expr)
	for _, part := range parts {
		*part = s.resolve(*part)
	}
	return r.measured(copied)
}

// disassemble copies a node, and points at the expressions directly inside the copy.
func disassemble(expr hclsyntax.Expression) (hclsyntax.Expression, []*hclsyntax.Expression) {
	type parts = []*hclsyntax.Expression
	each := func(list *[]hclsyntax.Expression) (all parts) {
		*list = slices.Clone(*list)
		for i := range *list {
			all = append(all, &(*list)[i])
		}
		return all
	}
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		e := *expr
		return &e, parts{&e.Expression}
	case *hclsyntax.UnaryOpExpr:
		e := *expr
		return &e, parts{&e.Val}
	case *hclsyntax.BinaryOpExpr:
		e := *expr
		return &e, parts{&e.LHS, &e.RHS}
	case *hclsyntax.ConditionalExpr:
		e := *expr
		return &e, parts{&e.Condition, &e.TrueResult, &e.FalseResult}
	case *hclsyntax.IndexExpr:
		e := *expr
		return &e, parts{&e.Collection, &e.Key}
	case *hclsyntax.RelativeTraversalExpr:
		e := *expr
		return &e, parts{&e.Source}
	case *hclsyntax.SplatExpr:
		e := *expr
		return &e, parts{&e.Source, &e.Each}
	case *hclsyntax.ForExpr:
		e := *expr
		return &e, parts{&e.CollExpr, &e.KeyExpr, &e.ValExpr, &e.CondExpr}
	case *hclsyntax.TemplateWrapExpr:
		e := *expr
		return &e, parts{&e.Wrapped}
	case *hclsyntax.TemplateJoinExpr:
		e := *expr
		return &e, parts{&e.Tuple}
	case *hclsyntax.TemplateExpr:
		e := *expr
		return &e, each(&e.Parts)
	case *hclsyntax.TupleConsExpr:
		e := *expr
		return &e, each(&e.Exprs)
	case *hclsyntax.FunctionCallExpr:
		e := *expr
		return &e, each(&e.Args)
	case *hclsyntax.ObjectConsKeyExpr:
		if e := *expr; e.ForceNonLiteral || hcl.ExprAsKeyword(e.Wrapped) == "" {
			return &e, parts{&e.Wrapped}
		}
	case *hclsyntax.ObjectConsExpr:
		e, all := *expr, parts{}
		e.Items = slices.Clone(e.Items)
		for i := range e.Items {
			all = append(all, &e.Items[i].KeyExpr, &e.Items[i].ValueExpr)
		}
		return &e, all
	}
	return expr, nil
}

// measured records the size of a new node as a tree, and gives up on one that is too large.
func (r *reader) measured(expr hclsyntax.Expression) hclsyntax.Expression {
	size := 1
	_, parts := disassemble(expr)
	for _, part := range parts {
		size += max(r.sizes[*part], 1)
	}
	if size > maxSize {
		return r.runValue(expr.Range(), &runValue{what: "an expression that is too large to follow"})
	}
	r.sizes[expr] = size
	return expr
}

func (s scope) reference(expr *hclsyntax.ScopeTraversalExpr) hclsyntax.Expression {
	r, at, root, rest := s.reader, expr.SrcRange, expr.Traversal.RootName(), expr.Traversal[1:]
	var named hclsyntax.Expression
	switch {
	case slices.Contains(s.bound, root):
		return expr
	case root == "local" && len(rest) > 0:
		name, _ := stepName(rest[0])
		named, rest = s.definition(s.locals[name]), rest[1:]
	case root == "local":
		named = s.definitions(s.locals, at)
	case root == "dependency":
		named = s.dependencyObject(at)
	case root == "include":
		named = s.includeObject(at)
	case root == "values":
		named = s.values(at)
	case s.ofStack && (root == "unit" || root == "stack"):
		named = s.componentPaths(root, at)
	default:
		named = r.runValue(at, &runValue{what: root})
	}
	if named == nil {
		return failure(at)
	}
	// The parentheses keep the place of the reference on the way to what it names.
	return r.measured(&hclsyntax.ParenthesesExpr{Expression: r.traverse(named, rest, at), SrcRange: at})
}

func (f *file) includeObject(at hcl.Range) hclsyntax.Expression {
	members := map[string]hclsyntax.Expression{}
	for _, included := range f.includes {
		if included.label == "" {
			return included.file.exposed(at)
		}
		members[included.label] = included.file.exposed(at)
	}
	return f.reader.object(members, at)
}
