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
	node := s.configured(instance, ignored)
	var probed [2]cty.Value
	for i := range probed {
		world := s.world
		for possible := range node.Possibilities() {
			if possible.Source != nil && possible.Source.Kind == trace.Unstable && possible.Expr != nil {
				world = world.AssumeExpr(possible.Expr, cty.StringVal(probes(possible.Source.Name)[i]))
			}
		}
		probed[i] = world.Body(instance).At(ignored...).Value()
	}
	return !keepsSteadyParts(probed[0], probed[1], stored)
}

// probes are two answers of an unstable function that have no word in common.
func probes(function string) [2]string {
	switch function {
	case "uuid":
		return [2]string{"11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"}
	case "bcrypt":
		return [2]string{"1", "2"}
	}
	return [2]string{"1999-01-11T01:11:11Z", "2028-08-22T22:42:42Z"}
}

var (
	token = regexp.MustCompile(`[\pL\pN]+|\S`)
	// digest matches what some providers store in the place of a long text.
	digest = regexp.MustCompile(`^[0-9a-f]{32,}$`)
)

// keepsSteadyParts reports whether a stored value has all that two evaluations of it have in common.
func keepsSteadyParts(one, other, stored cty.Value) bool {
	oneText, isText := value.Text(one)
	otherText, _ := value.Text(other)
	storedText, _ := value.Text(stored)
	if document, ok := value.Document(one); ok {
		otherDocument, _ := value.Document(other)
		if storedDocument, ok := value.Document(stored); ok {
			return keepsSteadyParts(document, otherDocument, storedDocument)
		}
	}
	switch {
	case !one.IsKnown(), isText && digest.MatchString(storedText) && !digest.MatchString(oneText):
		return true
	case one.IsWhollyKnown() && value.Same(one, other):
		return satisfies(one, stored)
	case isText:
		return steadyPattern(oneText, otherText).MatchString(strings.Join(strings.Fields(storedText), ""))
	}
	for key, member := range value.Members(one) {
		kept := func(candidate cty.Value) bool { return keepsSteadyParts(member, value.At(other, key), candidate) }
		// The stored list may be a set, in another order.
		if _, indexed := key.Index(); !kept(value.At(stored, key)) && (!indexed || !slices.ContainsFunc(value.Elements(stored), kept)) {
			return false
		}
	}
	return len(value.Elements(one)) == len(value.Elements(stored)) || !value.IsSequence(one)
}

// steadyPattern matches the texts, white space aside, that have the words on which two texts agree.
func steadyPattern(one, other string) *regexp.Regexp {
	ones, others := token.FindAllString(one, -1), token.FindAllString(other, -1)
	pattern := ".*"
	if len(ones) == len(others) {
		for i, word := range ones {
			if ones[i] = regexp.QuoteMeta(word); word != others[i] {
				ones[i] = ".*"
			}
		}
		pattern = strings.Join(ones, "")
	}
	return regexp.MustCompile("^" + strings.ToValidUTF8(pattern, ".") + "$")
}
