package terragrunt

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// A runValue is a value that only running something would give. In a tree it is an unknown literal.
type runValue struct {
	what       string
	dependency *dependency
	steps      hcl.Traversal // into the dependency
}

func (r *reader) runValue(at hcl.Range, h *runValue) hclsyntax.Expression {
	expr := literal(value.Unknown, at)
	r.runValues[expr] = h
	return expr
}

// runValuesIn lists the run values in an expression, each once.
func (r *reader) runValuesIn(expr hclsyntax.Expression) (found []*runValue) {
	seen := map[hclsyntax.Expression]bool{}
	var visit func(hclsyntax.Expression)
	visit = func(expr hclsyntax.Expression) {
		if seen[expr] {
			return
		}
		if seen[expr] = true; r.runValues[expr] != nil {
			found = append(found, r.runValues[expr])
		}
		_, parts := disassemble(expr)
		for _, part := range parts {
			visit(*part)
		}
	}
	visit(expr)
	return found
}

func literal(v cty.Value, at hcl.Range) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
}

// failure is an expression on which Terragrunt would fail, and so one that try steps over.
func failure(at hcl.Range) hclsyntax.Expression {
	problem := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Terragrunt cannot evaluate this", Subject: &at}
	return &hclsyntax.ExprSyntaxError{Placeholder: value.Unknown, ParseDiags: hcl.Diagnostics{problem}, SrcRange: at}
}

func (r *reader) object(members map[string]hclsyntax.Expression, at hcl.Range) hclsyntax.Expression {
	object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		key := &hclsyntax.ObjectConsKeyExpr{Wrapped: literal(cty.StringVal(name), members[name].Range())}
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: members[name]})
	}
	return r.measured(object)
}

// apply makes a call at the place of its last argument.
func (r *reader) apply(name string, args ...hclsyntax.Expression) hclsyntax.Expression {
	at := args[len(args)-1].Range()
	return r.measured(&hclsyntax.FunctionCallExpr{Name: name, Args: args, NameRange: at, OpenParenRange: at, CloseParenRange: at})
}

func bare(expr hclsyntax.Expression) hclsyntax.Expression {
	switch wrapper := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return bare(wrapper.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return bare(wrapper.Wrapped)
	}
	return expr
}

// stepName gives the text of a step, and whether it names a member and not a position.
func stepName(step hcl.Traverser) (string, bool) {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		name, _ := value.Text(step.Key)
		return name, step.Key.Type() == cty.String
	}
	return "", false
}

// traverse takes steps into an expression, straight to the part that they name where it can.
func (r *reader) traverse(expr hclsyntax.Expression, steps hcl.Traversal, at hcl.Range) hclsyntax.Expression {
	for _, step := range steps {
		name, named := stepName(step)
		if !named {
			expr = r.step(expr, step, at)
		} else if expr, _ = r.member(expr, name, at); expr == nil {
			return failure(at)
		}
	}
	return expr
}

func (r *reader) step(expr hclsyntax.Expression, step hcl.Traverser, at hcl.Range) hclsyntax.Expression {
	h := r.runValues[bare(expr)]
	if h == nil {
		return r.measured(&hclsyntax.RelativeTraversalExpr{Source: expr, Traversal: hcl.Traversal{step}, SrcRange: at})
	}
	name, named := stepName(step)
	what := h.what + "[" + name + "]"
	if named {
		what = h.what + "." + name
	}
	return r.runValue(at, &runValue{what: what, dependency: h.dependency, steps: append(slices.Clip(h.steps), step)})
}

// member gives the expression of a mapping's member, or nil if it has none. It is not certain where
// the mapping's keys are unknown.
func (r *reader) member(mapping hclsyntax.Expression, name string, at hcl.Range) (member hclsyntax.Expression, certain bool) {
	switch mapping := bare(mapping).(type) {
	case *hclsyntax.ObjectConsExpr:
		if member, decided := r.item(mapping, name); decided {
			return member, true
		}
	case *hclsyntax.FunctionCallExpr:
		if mapping.Name == "merge" && !mapping.ExpandFinal {
			return r.merged(mapping.Args, name)
		}
	}
	result := r.evaluate(mapping)
	if _, has := value.Member(result.value, addr.NameKey(name)); result.value.IsKnown() && !has {
		return nil, true
	}
	return r.step(mapping, hcl.TraverseAttr{Name: name, SrcRange: at}, at), result.value.IsKnown()
}

func (r *reader) item(object *hclsyntax.ObjectConsExpr, name string) (member hclsyntax.Expression, decided bool) {
	for _, item := range slices.Backward(object.Items) {
		if key, known := value.Text(r.value(item.KeyExpr)); !known || key == name {
			return item.ValueExpr, known
		}
	}
	return nil, true
}

// merged prefers a member that is certain to one that a later, unknown mapping may have, unless the
// mock of that mapping has it.
func (r *reader) merged(mappings []hclsyntax.Expression, name string) (member hclsyntax.Expression, certain bool) {
	for _, mapping := range slices.Backward(mappings) {
		found, certain := r.member(mapping, name, mapping.Range())
		if _, mocked := r.mock(r.runValues[found]); found != nil && (certain || mocked) {
			return found, true
		}
		if member == nil {
			member = found
		}
	}
	return member, member == nil
}
