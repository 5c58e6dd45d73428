package trace

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

func (m *module) variable(name string) *Node {
	variable := m.config.Variables[name]
	if variable == nil {
		return nil
	}
	return remember(m, variable, func() *Node {
		var n *Node
		switch {
		case m.world.assumed.variable == variable:
			n = m.world.assumption()
		case m.parent == nil:
			n = m.rootInput(variable)
		default:
			n = m.argument(variable)
		}
		if !variable.Nullable && n.IsNull() && variable.Default != nil {
			n = m.defaulted(variable, n)
		}
		n = m.env.convert(n, variable.TypeExpr)
		if variable.Sensitive {
			return m.env.pass(nil, n).marked(sensitive)
		}
		return n
	})
}

func (m *module) defaulted(variable *config.Variable, skipped *Node) *Node {
	return m.env.choose(nil, m.env.eval(variable.Default.Expr), &Choice{Skipped: []*Node{skipped}})
}

func (m *module) argument(variable *config.Variable) *Node {
	call := m.config.Call
	if attribute := call.Body.Attributes[variable.Name]; attribute != nil {
		_, _, key := m.addr.Split()
		return m.parent.repeated(&call.Meta, key).eval(attribute.Expr)
	}
	if variable.Default == nil {
		return m.env.failure(nil)
	}
	left := &Source{Name: variable.Name, At: call.Header, variable: variable}
	return m.defaulted(variable, rooted(&Node{Op: OpMissing, in: m.parent, value: value.Null, Source: left}))
}

// rootInput finds the line behind a root variable. The plan has the value but not where it came
// from, so a file or the default counts only if it gives that very value.
func (m *module) rootInput(variable *config.Variable) *Node {
	t := m.world.tracer
	given, recorded := t.plan.Variables[variable.Name]
	complete := !t.plan.Partial()
	source := &Source{Kind: Input, Name: variable.Name, At: variable.Header, variable: variable}
	_, passed := t.config.Passed[variable.Name]
	if m.world.open || passed && !recorded {
		return m.env.external(nil, source, value.Unknown).marked(unsure)
	} else if passed {
		return m.env.external(nil, source, given)
	}
	if t.present != nil && !t.present.givenOutsideFiles(variable.Name) {
		complete, recorded = false, false
	}
	for _, file := range slices.Backward(t.varFiles) {
		attribute := file.Values[variable.Name]
		if attribute != nil && (!complete || recorded && t.gives(attribute.Expr, variable, given)) {
			return m.env.eval(attribute.Expr)
		}
	}
	// A saved plan lists only the variables that were set; JSON adds the defaults.
	if variable.Default != nil && (!recorded || t.plan.Form != plan.Saved && t.gives(variable.Default.Expr, variable, given)) {
		return m.env.eval(variable.Default.Expr)
	}
	if !recorded {
		return m.env.external(nil, source, value.Unknown).marked(unsure)
	}
	return m.env.external(nil, source, given)
}

func (w *World) givenOutsideFiles(name string) bool {
	n := w.Variable(addr.Module{}, name)
	return n != nil && slices.ContainsFunc(n.Sources(), func(source *Source) bool { return source.Kind == Input })
}

// gives reports whether a constant expression gives the variable the value that the plan records.
func (t *Tracer) gives(expr hclsyntax.Expression, variable *config.Variable, given cty.Value) bool {
	if _, asked := t.giving[expr]; !asked {
		e := t.Static().module(t.config.Root.Addr).env
		t.giving[expr] = value.Same(e.convert(e.eval(expr), variable.TypeExpr).Value(), e.convert(Fixed(given), variable.TypeExpr).Value())
	}
	return t.giving[expr]
}

// usedVarFiles puts first, where precedence is lowest, the files that only -var-file would load:
// those that agree with the plan, and the better one last. Where the plan has no values, there is
// no telling which was used.
func (t *Tracer) usedVarFiles() []*config.VarFile {
	var automatic, named []*config.VarFile
	agreement := map[*config.VarFile]int{}
	for _, file := range t.config.VarFiles {
		if file.Auto {
			automatic = append(automatic, file)
			continue
		}
		for name, attribute := range file.Values {
			given, recorded := t.plan.Variables[name]
			if variable := t.config.Root.Variables[name]; variable != nil && recorded && t.gives(attribute.Expr, variable, given) {
				agreement[file]++
			} else {
				agreement[file]--
			}
		}
		if agreement[file] >= 0 && !t.plan.Partial() {
			named = append(named, file)
		}
	}
	slices.SortStableFunc(named, func(a, b *config.VarFile) int { return cmp.Compare(agreement[a], agreement[b]) })
	return append(named, automatic...)
}
