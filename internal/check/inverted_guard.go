package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

var invertedGuard = Rule{
	Name:    "inverted-guard",
	Summary: "A fallback lookup runs only when the value that it stands in for is given.",
	Detail: "An expression chooses between an optional input and a data source, but the data source's count is " +
		"zero where the input is missing. A caller that passes nothing gets no value, and one that passes it " +
		"still pays for the read. A lookup that takes the input as its own argument is left alone.",
	find: findInvertedGuards,
}

// guarded is a data source with a count or a for_each, in a module that is taken on its own.
type guarded struct {
	read  *config.Resource
	world *trace.World
}

func findInvertedGuards(s *checker) []Finding {
	var found []Finding
	worlds := map[string]*trace.World{}
	for _, module := range s.modules {
		if worlds[module.Dir] != nil {
			continue
		}
		// What one caller passes does not make the guard right.
		worlds[module.Dir] = trace.New(s.config.Alone(module), nil).Open()
		for _, read := range resources(module) {
			if read.Addr.Mode == addr.Data && (read.Count != nil || read.ForEach != nil || read.Enabled != nil) {
				found = append(found, guarded{read, worlds[module.Dir]}.inversions()...)
			}
		}
	}
	return found
}

func (g guarded) expansion(world *trace.World) *trace.Expansion {
	return world.Expansion(addr.Module{}, &g.read.Meta)
}

func (g guarded) inversions() []Finding {
	var tests []*hclsyntax.BinaryOpExpr
	var operands []trace.Possibility
	for p := range g.expansion(g.world).Node.Possibilities() {
		if test, ok := p.Expr.(*hclsyntax.BinaryOpExpr); ok && (test.Op == hclsyntax.OpEqual || test.Op == hclsyntax.OpNotEqual) {
			tests = append(tests, test)
		}
		if spelled(p.Expr) != "" && inputOf(p.Node) != "" {
			operands = append(operands, p)
		}
	}
	for _, operand := range operands {
		input := inputOf(operand.Node)
		if !g.runsOnlyWith(operand.Expr) || g.takes(input) {
			continue
		}
		fallback := g.fallback(input)
		if fallback == nil {
			continue
		}
		f, evidence := at(g.read, operand.Expr.Range(), g.read.Header, fallback.Range()), InvertedGuard{Read: g.read, Fallback: fallback}
		f.Summary = fmt.Sprintf("%s stands in for %s, but is read only when that is given", g.read.Addr, input)
		f.Advice = fmt.Sprintf("Turn the test round, so that the lookup runs when %s is not given", input)
		tests = slices.DeleteFunc(tests, func(test *hclsyntax.BinaryOpExpr) bool {
			return !slices.ContainsFunc(operands, func(p trace.Possibility) bool {
				return (p.Expr == test.LHS || p.Expr == test.RHS) && inputOf(p.Node) == input
			})
		})
		if tests = slices.Compact(tests); len(tests) == 1 {
			evidence.Comparison = tests[0]
		}
		f.Evidence = evidence
		return []Finding{f}
	}
	return nil
}

// inputOf names the input, or part of one, that a value is. It is "" for any other value.
func inputOf(n *trace.Node) string {
	for p := range n.Possibilities() {
		switch {
		case p.Role != trace.Verbatim:
			return ""
		case p.Source != nil:
			return inputName(p.Source)
		}
	}
	return ""
}

func inputName(source *trace.Source) string {
	if source == nil || source.Kind != trace.Input {
		return ""
	}
	return strings.TrimSuffix("var."+source.Name+"."+source.Path.Pattern(), ".")
}

// runsOnlyWith reports whether the lookup is off where the operand is blank, and not where it is given.
func (g guarded) runsOnlyWith(operand hclsyntax.Expression) bool {
	off := func(assumed cty.Value) bool {
		x := g.expansion(g.world.AssumeExpr(operand, assumed))
		return x.Known && len(x.Keys) == 0
	}
	blanks := []cty.Value{value.Null, cty.StringVal(""), cty.EmptyTupleVal}
	return slices.ContainsFunc(blanks, off) && !off(cty.StringVal("given"))
}

// takes reports whether the input is an argument of the lookup, which then resolves it.
func (g guarded) takes(input string) bool {
	instance := addr.Resource{Mode: addr.Data, Type: g.read.Addr.Type, Name: g.read.Addr.Name}.Instance(g.expansion(g.world).Keys[0])
	for p := range g.world.Body(instance).Possibilities() {
		if name := inputName(p.Source); name != "" && (strings.HasPrefix(name+".", input+".") || strings.HasPrefix(input, name+".")) {
			return true
		}
	}
	return false
}

// fallback returns an expression of the module that gives either the input or the lookup's answer.
func (g guarded) fallback(input string) hclsyntax.Expression {
	isInput := func(source *trace.Source) bool { return inputName(source) == input }
	isAnswer := func(source *trace.Source) bool {
		address := source.Instance.Resource
		return source.Kind == trace.Attribute && address.Module.IsRoot() && address.Mode == addr.Data &&
			address.Type == g.read.Addr.Type && address.Name == g.read.Addr.Name
	}
	for _, c := range choices(g.read.Module) {
		answer := slices.IndexFunc(c.options, func(option hclsyntax.Expression) bool { return g.gives(option, isAnswer) })
		given := slices.IndexFunc(c.options, func(option hclsyntax.Expression) bool { return g.gives(option, isInput) })
		if answer >= 0 && given >= 0 && answer != given {
			return c.expr
		}
	}
	return nil
}

func (g guarded) gives(expr hclsyntax.Expression, wanted func(*trace.Source) bool) bool {
	for p := range g.world.EvalIn(addr.Module{}, expr).Possibilities() {
		if p.Role == trace.Verbatim && p.Source != nil && wanted(p.Source) {
			return true
		}
	}
	return false
}
