package terragrunt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// mergedInputs gives the file's inputs over those that it includes and under its autoinclude's, or nil.
func (f *file) mergedInputs() hclsyntax.Expression {
	r, inputs := f.reader, f.argument(f.body, "inputs")
	for _, included := range slices.Backward(f.includes) {
		switch below := included.file.argument(included.file.body, "inputs"); {
		case below == nil || included.strategy == "no_merge":
		case inputs == nil:
			inputs = below
		case included.strategy == "deep":
			inputs = r.deepMerge(below, inputs)
		default:
			inputs = r.apply("merge", below, inputs)
		}
	}
	if f.override == nil {
		return inputs
	}
	above := f.override.argument(f.override.body, "inputs")
	if inputs == nil || above == nil {
		return cmp.Or(above, inputs)
	}
	return r.apply("merge", inputs, above)
}

// deepMerge joins lists and merges maps at every depth. Of other values the upper one wins.
func (r *reader) deepMerge(lower, upper hclsyntax.Expression) hclsyntax.Expression {
	below, above := r.value(lower), r.value(upper)
	switch {
	case value.IsSequence(below) && value.IsSequence(above):
		return r.apply("concat", lower, upper)
	case value.IsMapping(below) && value.IsMapping(above):
		shared := map[string]hclsyntax.Expression{}
		for key := range value.Members(above) {
			name, _ := key.Name()
			first, _ := r.member(lower, name, lower.Range())
			if second, _ := r.member(upper, name, upper.Range()); first != nil && second != nil {
				shared[name] = r.deepMerge(first, second)
			}
		}
		return r.apply("merge", lower, upper, r.object(shared, upper.Range()))
	case !above.IsKnown() && value.IsMapping(below), !below.IsKnown() && value.IsMapping(above):
		return r.apply("merge", lower, upper)
	}
	return upper
}

// A plannedPart is a part of an input that cannot be evaluated, with the value that the plan has for it.
type plannedPart struct {
	variable string
	expr     hclsyntax.Expression
	planned  cty.Value
}

type inputs struct {
	*reader
	file         *config.VarFile
	plannedParts []plannedPart
}

func (r *reader) inputs(declared map[string]*config.Variable, planned map[string]cty.Value) *inputs {
	in := &inputs{reader: r, file: &config.VarFile{Name: unitFile, Auto: true, Values: hclsyntax.Attributes{}, Supplied: map[hcl.Range]config.Supply{}}}
	all := r.unit.mergedInputs()
	if all == nil {
		return in
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		expr, certain := r.member(all, name, all.Range())
		given, recorded := planned[name]
		if expr == nil || !certain && (!recorded || r.isDefault(declared[name], given)) {
			continue
		}
		at := expr.Range()
		if expr = r.asPassed(expr, declared[name]); recorded {
			expr = in.fill(name, expr, given)
		}
		in.file.Values[name] = &hclsyntax.Attribute{Name: name, Expr: expr, SrcRange: at, NameRange: at, EqualsRange: at}
	}
	return in
}

// isDefault is needed since plan JSON lists the variables that were not set too.
func (r *reader) isDefault(variable *config.Variable, given cty.Value) bool {
	return variable.Default != nil && value.Same(r.value(variable.Default.Expr), given)
}

// asPassed follows Terraform in taking the environment's text as it is for a variable with no type,
// or of a primitive one. Terragrunt writes a collection there as JSON.
func (r *reader) asPassed(expr hclsyntax.Expression, variable *config.Variable) hclsyntax.Expression {
	v := r.value(expr)
	if !v.IsKnown() || v.IsNull() || v.Type() == cty.String {
		return expr
	}
	if variable.TypeExpr == nil || variable.Type == cty.String && value.IsCollection(v) {
		return r.apply("jsonencode", expr)
	}
	return expr
}

// fill puts the plan's values in the place of the smallest parts that cannot be evaluated.
func (in *inputs) fill(variable string, expr hclsyntax.Expression, planned cty.Value) hclsyntax.Expression {
	if in.value(expr).IsWhollyKnown() {
		return expr
	}
	inner := bare(expr)
	if list, ok := inner.(*hclsyntax.TupleConsExpr); ok && value.IsSequence(planned) && planned.LengthInt() == len(list.Exprs) {
		filled, parts := disassemble(list)
		for i, element := range value.Elements(planned) {
			*parts[i] = in.fill(variable, *parts[i], element)
		}
		return filled
	}
	if members, ok := in.membersFor(inner, planned); ok {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			members[name] = in.fill(variable, members[name], value.Attr(planned, name))
		}
		return in.object(members, inner.Range())
	}
	in.file.Supplied[inner.Range()] = in.supply(inner)
	in.plannedParts = append(in.plannedParts, plannedPart{variable, inner, planned})
	return literal(planned, inner.Range())
}

// supply says where the value of an expression that holds run values comes from.
func (r *reader) supply(expr hclsyntax.Expression) config.Supply {
	var sources []string
	runValues := r.runValuesIn(expr)
	for _, h := range runValues {
		if !slices.Contains(sources, h.what) {
			sources = append(sources, h.what)
		}
	}
	supply := config.Supply{From: cmp.Or(strings.Join(sources, " and "), "an expression that only Terragrunt can evaluate")}
	if len(sources) == 1 && runValues[0].dependency != nil {
		supply.Unit, supply.Output = r.unitOf(runValues[0].dependency), runValues[0].output()
	}
	return supply
}

// membersFor finds the expression of each member of a planned mapping, in an object or a merge.
func (in *inputs) membersFor(expr hclsyntax.Expression, planned cty.Value) (map[string]hclsyntax.Expression, bool) {
	_, isObject := expr.(*hclsyntax.ObjectConsExpr)
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !value.IsMapping(planned) || !isObject && (!isCall || call.Name != "merge") {
		return nil, false
	}
	members := map[string]hclsyntax.Expression{}
	for key := range value.Members(planned) {
		name, _ := key.Name()
		// A member with no expression leaves the input unlike the plan's value, as it should be.
		if member, _ := in.member(expr, name, expr.Range()); member != nil {
			members[name] = member
		}
	}
	return members, true
}
