package hazard

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/trace"
)

// fault is an expression that an error may be about, in one instance of its block.
type fault struct {
	// address is that of the resource instance, variable, local or output.
	address string
	place   hcl.Range
	// rule is "a validation" or "a condition" where the expression is one that must hold.
	rule string
	// evaluate is nil where the expression is not known.
	evaluate func() *trace.Node
}

// atFault is what an error is about: one fault, or several instances of one expression that its text does not tell apart.
type atFault struct {
	fault
	others []fault
}

// refuted reports whether evaluation goes wrong here as it did in the plan.
func (f fault) refuted() bool {
	n := f.evaluate()
	truth, known := n.Truth()
	return n.Failed() || f.rule != "" && known && !truth
}

// faults lists the expressions of the configuration that lie at a wanted place.
func (s *predictor) faults(wanted func(hcl.Range) bool) []fault {
	if s.Config == nil || s.Planned == nil {
		return nil
	}
	var found []fault
	for _, module := range s.Config.Modules() {
		found = append(found, s.faultsOfModule(module, wanted)...)
	}
	for _, block := range s.Config.Resources() {
		add := func(expr hclsyntax.Expression, rule string) {
			if !wanted(expr.Range()) {
				return
			}
			for _, instance := range s.Planned.Instances(block) {
				found = append(found, fault{instance.String(), expr.Range(), rule, func() *trace.Node { return s.Planned.Eval(instance, expr) }})
			}
		}
		for _, expr := range arguments(block.Body) {
			add(expr, "")
		}
		for _, expr := range conditions(block.Conditions) {
			add(expr, "a condition")
		}
	}
	return found
}

// faultsOfModule lists those of faults that lie outside the instances of resources.
func (s *predictor) faultsOfModule(module *config.Module, wanted func(hcl.Range) bool) (found []fault) {
	add := func(name, rule string, exprs ...hclsyntax.Expression) {
		for _, expr := range exprs {
			if !wanted(expr.Range()) {
				continue
			}
			for _, in := range s.Planned.Modules(module) {
				found = append(found, fault{within(in, name), expr.Range(), rule, func() *trace.Node { return s.Planned.EvalIn(in, expr) }})
			}
		}
	}
	for name, variable := range module.Variables {
		add("var."+name, "a validation", conditions(variable.Conditions)...)
		if module.Call == nil {
			continue
		}
		if passed := module.Call.Body.Attributes[name]; passed != nil && wanted(passed.Expr.Range()) {
			for _, in := range s.Planned.Modules(module) {
				found = append(found, fault{within(in, "var."+name), passed.Expr.Range(), "", func() *trace.Node { return s.Planned.Variable(in, name) }})
			}
		}
	}
	for name, local := range module.Locals {
		add("local."+name, "", local.Expr)
	}
	for name, output := range module.Outputs {
		add("output."+name, "", output.Value.Expr)
		add("output."+name, "a condition", conditions(output.Conditions)...)
	}
	for name, call := range module.Calls {
		add("module."+name, "", repetition(&call.Meta)...)
	}
	for _, block := range module.Resources {
		add(block.Addr.TypeName()+"."+block.Addr.Name, "", repetition(&block.Meta)...)
	}
	for _, provider := range module.Providers {
		add("provider."+provider.Name, "", arguments(provider.Body)...)
	}
	slices.SortStableFunc(found, func(a, b fault) int { return strings.Compare(a.address, b.address) })
	return found
}

func within(module addr.Module, name string) string {
	if module.IsRoot() {
		return name
	}
	return module.String() + "." + name
}

// conditions leaves out the error messages, which the configuration lists with them.
func conditions(exprs []hclsyntax.Expression) []hclsyntax.Expression {
	return onlyOf(exprs, func(expr hclsyntax.Expression) bool {
		_, isText := expr.(*hclsyntax.TemplateExpr)
		return !isText
	})
}

func repetition(meta *config.Meta) (exprs []hclsyntax.Expression) {
	for _, argument := range []*hclsyntax.Attribute{meta.Count, meta.ForEach} {
		if argument != nil {
			exprs = append(exprs, argument.Expr)
		}
	}
	return exprs
}

// arguments lists the expressions of a body. Those in a dynamic block have no value without its iterator.
func arguments(body *hclsyntax.Body) (exprs []hclsyntax.Expression) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		exprs = append(exprs, body.Attributes[name].Expr)
	}
	for _, block := range body.Blocks {
		if dynamic, is := config.AsDynamic(block); !is {
			exprs = append(exprs, arguments(block.Body)...)
		} else if dynamic.ForEach != nil {
			exprs = append(exprs, dynamic.ForEach.Expr)
		}
	}
	return exprs
}
