package hazard

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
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

func atLine(file string, line int) func(hcl.Range) bool {
	return func(at hcl.Range) bool { return at.Filename == file && at.Start.Line <= line && line <= at.End.Line }
}

// faultAt finds the expression and the instance that a printed error is about.
func (s *predictor) faultAt(failure plan.Failure) fault {
	candidates := s.faults(atLine(failure.File, failure.Line))
	if match := validationRule.FindStringSubmatch(failure.Detail); match != nil {
		line, _ := strconv.Atoi(match[2])
		validations := s.validationsAt(strings.ReplaceAll(match[1], `\`, "/"), line)
		// Of the calls of one module, the error lies in one.
		if passed := onlyOf(validations, func(v fault) bool {
			return slices.ContainsFunc(candidates, func(c fault) bool { return c.address == v.address })
		}); len(passed) > 0 {
			validations = passed
		}
		candidates = validations
	} else if failure.Addr != nil {
		candidates = onlyOf(candidates, func(c fault) bool { return c.address == failure.Addr.String() })
	}
	return choose(candidates)
}

// validationsAt finds the condition of the validation block that starts at a line: the first from there on.
func (s *predictor) validationsAt(file string, line int) []fault {
	if s.Config == nil {
		return nil
	}
	var nearest hcl.Range
	for _, module := range s.Config.Modules() {
		for _, variable := range module.Variables {
			for _, condition := range conditions(variable.Conditions) {
				if at := condition.Range(); at.Filename == file && at.Start.Line >= line && (nearest.Empty() || at.Start.Line < nearest.Start.Line) {
					nearest = at
				}
			}
		}
	}
	return s.faults(func(at hcl.Range) bool { return at == nearest })
}

// faultOf finds the rule behind a failed check.
func (s *predictor) faultOf(check plan.FailedCheck) fault {
	rules := s.rules()[check.Address]
	found := choose(rules)
	if found.rule == "" && len(rules) > 0 {
		found = fault{rule: rules[0].rule, place: rules[0].place}
	}
	return found
}

func (s *predictor) rulesByAddress() map[string][]fault {
	rules := map[string][]fault{}
	for _, f := range s.faults(func(hcl.Range) bool { return true }) {
		if f.rule != "" {
			rules[f.address] = append(rules[f.address], f)
		}
	}
	return rules
}

// choose takes the first candidate that evaluation refutes too, or else the only one.
func choose(candidates []fault) fault {
	if i := slices.IndexFunc(candidates, fault.refuted); i >= 0 {
		return candidates[i]
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	return fault{}
}

// missingAttributes finds, for a plan that does not hold its error, the expressions that ask a
// data source for something that its answer lacks.
func (s *predictor) missingAttributes() (found []fault) {
	if s.Plan.Partial() {
		return nil
	}
	seen := map[hcl.Range]bool{}
	for _, f := range s.faults(func(hcl.Range) bool { return true }) {
		if instance, is := resourceAt(f.address); seen[f.place] || is && s.Index.Change(instance) != nil || !f.evaluate().Failed() {
			continue
		}
		var w walk
		w.from(f.evaluate(), nil)
		// What merely uses the failed expression is no error of its own.
		if len(w.ends) == 1 && lacksOfAnswer(w.ends[0].node) && len(w.ends[0].through) <= 1 {
			seen[f.place], found = true, append(found, f)
		}
	}
	return found[:min(len(found), maxListed)]
}

func onlyOf[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
