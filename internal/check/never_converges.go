package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

var neverConverges = Rule{
	Name:    "never-converges",
	Summary: "The API is known to read this value back otherwise, so every plan changes it again.",
	Detail: "The provider compares what is written with what the API keeps, such as a key's alias with the key. " +
		"Where the argument forces replacement, every apply replaces the object. The value is followed through " +
		"variables and modules, and an unknown one is judged by the attribute that it comes from.",
	find: findNeverConverging,
}

func findNeverConverging(s *checker) []Finding {
	var found []Finding
	for _, block := range s.managed {
		for _, trap := range s.facts.Traps(block.Addr.Type) {
			for _, a := range arguments(block.Body) {
				springs := func(v view) bool { return s.springs(v, a, trap) }
				if !a.holds(trap.Argument) || s.ignores(block, split(trap.Argument)) || !slices.ContainsFunc(s.usual(block), springs) {
					continue
				}
				f := at(block, a.SrcRange)
				f.Summary = fmt.Sprintf("The %s of %s differs on every plan. %s", trap.Argument, block.Addr, strings.TrimSuffix(trap.Summary, "."))
				f.Advice = strings.TrimSuffix(trap.Advice, ".")
				f.Evidence = NeverConverges{Block: block, Argument: a.Attribute, Fact: trap}
				found = append(found, f)
			}
		}
	}
	return found
}

// springs reports whether the trap's value comes through this argument, of several blocks that may have it.
func (s *checker) springs(v view, a argument, trap *facts.Respelling) bool {
	for p := range v.body.Possibilities(a.names...) {
		if p.Role != trace.Verbatim || p.Expr == nil || !a.SrcRange.Overlaps(p.Expr.Range()) {
			continue
		}
		if s.respelled(v, p.Node.Possibilities(split(trap.Argument)[len(a.names):]...), trap) {
			return true
		}
	}
	return false
}

func (s *checker) respelled(v view, possibilities iter.Seq[trace.Possibility], trap *facts.Respelling) bool {
	typeName := v.block.Addr.Type
	for p := range possibilities {
		if p.Role == trace.Verbatim && p.Settled && s.facts.NeverConverges(typeName, trap.Argument, p.Node.Value()) == trap {
			return true
		}
		if start := leadingText(p); start != "" && s.facts.NeverConverges(typeName, trap.Argument, cty.StringVal(start+"x")) == trap {
			return true
		}
	}
	for _, o := range s.feeds(v.world, possibilities) {
		if o.block == nil || o.role != trace.Verbatim {
			continue
		}
		from := facts.SourceAttribute{Type: o.block.Addr.Type, Attribute: o.Path.Pattern()}
		if o.block.Addr.Mode == addr.Data {
			from.Type = "data." + from.Type
		}
		if s.facts.NeverConverges(typeName, trap.Argument, value.Null, from) == trap {
			return true
		}
	}
	return false
}

// leadingText is what an unknown template is sure to start with, or "".
func leadingText(p trace.Possibility) string {
	if template, ok := p.Expr.(*hclsyntax.TemplateExpr); ok && p.Role == trace.Verbatim && !p.Node.Known() && len(template.Parts) > 1 {
		if literal, ok := template.Parts[0].(*hclsyntax.LiteralValueExpr); ok {
			text, _ := value.Text(literal.Val)
			return text
		}
	}
	return ""
}
