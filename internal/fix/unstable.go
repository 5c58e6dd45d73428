package fix

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// steady ignores the values that are new on every run.
func (s *stack) steady(p *Problem) *Candidate {
	var parts []*Candidate
	for _, start := range arguments(p.Cause.Starts) {
		block, node := s.block(start.Change.Addr.Resource), s.configured(start.Change.Addr, start.Path)
		if block == nil || node == nil {
			return nil
		}
		for _, path := range unstablePaths(node, start.Path) {
			parts = append(parts, s.ignoreUnstable(block, path))
		}
	}
	return combine(parts...)
}

func (s *stack) ignoreUnstable(block *config.Resource, path plan.Path) *Candidate {
	return s.ignore(block, path, "The value is new on every run; keep the first.")
}

// label matches words such as "built at", which set nothing.
var label = regexp.MustCompile(`^[\pL _.:/@()-]*$`)

// onlyUnstable reports whether a value is an unstable call, with at most a label written around it.
func onlyUnstable(node *trace.Node) bool {
	for possible := range node.Possibilities() {
		switch expr := possible.Expr.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if !possible.Node.Unstable() {
				return false
			}
		case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
			return false
		case *hclsyntax.FunctionCallExpr:
			if expr.Name == "bcrypt" || strings.Contains(expr.Name, "file") {
				return false
			}
		case *hclsyntax.TemplateExpr:
			for _, part := range expr.Parts {
				if constant, ok := part.(*hclsyntax.LiteralValueExpr); ok && possible.Node.Unstable() {
					if text, _ := value.Text(constant.Val); !label.MatchString(text) {
						return false
					}
				}
			}
		}
	}
	return true
}

// unstablePaths returns the innermost parts of a value that are new on every run.
func unstablePaths(node *trace.Node, path plan.Path) []plan.Path {
	if !node.Unstable() {
		return nil
	}
	var paths []plan.Path
	for _, key := range node.Keys() {
		paths = append(paths, unstablePaths(node.Member(key), path.With(key))...)
	}
	if len(paths) == 0 {
		return []plan.Path{path}
	}
	return paths
}

// differsBesideUnstable reports whether the stored value differs in more than the unstable calls give.
func (s *stack) differsBesideUnstable(instance addr.Instance, ignored plan.Path, stored cty.Value) bool {
	return slices.ContainsFunc(trace.Mismatches(s.configured(instance, ignored), stored, cty.NilVal), trace.Mismatch.IsSet)
}
