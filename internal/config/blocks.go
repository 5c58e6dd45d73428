package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// fill gives a module its blocks. It passes over a kind of block that it does not know.
func (m *Module) fill(from *directory) {
	m.Locals = from.locals
	m.Variables, m.Outputs, m.Calls = map[string]*Variable{}, map[string]*Output{}, map[string]*Call{}
	m.Resources, m.Requirements = map[addr.Resource]*Resource{}, map[string]*Requirement{}
	for _, block := range from.declarations {
		switch block.Type {
		case "resource", "data", "ephemeral":
			resource := m.resource(block)
			m.Resources[resource.Addr] = resource
		case "module":
			m.Calls[block.Labels[0]] = m.call(block)
		case "variable":
			m.Variables[block.Labels[0]] = variable(block)
		case "output":
			m.Outputs[block.Labels[0]] = m.output(block)
		case "provider":
			m.Providers = append(m.Providers, m.provider(block))
		case "terraform":
			m.settings(block.Body)
		case "moved":
			m.Moved = append(m.Moved, refactoring(block))
		case "removed":
			m.Removed = append(m.Removed, refactoring(block))
		case "import":
			m.Imports = append(m.Imports, refactoring(block))
		}
	}
}

// lifecycle joins a block's lifecycle blocks, of which an override adds a second.
func lifecycle(block *declaration) *hclsyntax.Body {
	joined := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, nested := range block.Body.Blocks {
		if nested.Type == "lifecycle" {
			maps.Copy(joined.Attributes, nested.Body.Attributes)
			joined.Blocks = append(joined.Blocks, nested.Body.Blocks...)
		}
	}
	return joined
}

func (m *Module) meta(block *declaration, reserved ...string) Meta {
	arguments := block.Body.Attributes
	return Meta{
		Module: m, Header: block.DefRange(), Block: block.written,
		Count: arguments["count"], ForEach: arguments["for_each"], Enabled: lifecycle(block).Attributes["enabled"],
		Body:      without(block.Body, append(reserved, "count", "for_each", "depends_on", "lifecycle")...),
		DependsOn: entries(arguments["depends_on"]),
	}
}

func (m *Module) resource(block *declaration) *Resource {
	rules := lifecycle(block)
	mode, _ := addr.ModeOf(block.Type)
	r := &Resource{
		Meta:                m.meta(block, "provider", "provisioner", "connection"),
		Addr:                addr.Resource{Module: m.Addr, Mode: mode, Type: block.Labels[0], Name: block.Labels[1]},
		CreateBeforeDestroy: rules.Attributes["create_before_destroy"],
		PreventDestroy:      rules.Attributes["prevent_destroy"],
		ReplaceTriggeredBy:  entries(rules.Attributes["replace_triggered_by"]),
		Conditions:          conditions(rules),
		InCheck:             block.inCheck,
	}
	if ignored := rules.Attributes["ignore_changes"]; ignored != nil {
		r.IgnoreChanges = entries(ignored)
		wildcard := func(entry Entry) bool { return constantText(entry.Expr) == "*" }
		if keyword, _ := unquoted(ignored.Expr); hcl.ExprAsKeyword(keyword) == "all" || slices.ContainsFunc(r.IgnoreChanges, wildcard) {
			r.IgnoreAll, r.IgnoreChanges = ignored, nil
		}
	}
	for _, nested := range block.Body.Blocks {
		if nested.Type == "provisioner" || nested.Type == "connection" {
			r.Provisioners = append(r.Provisioners, nested)
		}
	}
	r.provider.name, _, _ = strings.Cut(r.Addr.Type, "_")
	if chosen := block.Body.Attributes["provider"]; chosen != nil {
		r.provider = providerNamed(chosen.Expr)
	}
	return r
}

func conditions(body *hclsyntax.Body) (found []hclsyntax.Expression) {
	for _, block := range body.Blocks {
		for _, name := range []string{"condition", "error_message"} {
			if argument := block.Body.Attributes[name]; argument != nil && slices.Contains([]string{"precondition", "postcondition", "validation"}, block.Type) {
				found = append(found, argument.Expr)
			}
		}
	}
	return found
}

func (m *Module) call(block *declaration) *Call {
	arguments := block.Body.Attributes
	call := &Call{
		Meta: m.meta(block, "source", "version", "providers"),
		Name: block.Labels[0], Source: arguments["source"], Version: arguments["version"],
		passed: map[providerName]providerName{},
	}
	for _, item := range items(arguments["providers"]) {
		call.passed[providerNamed(item.KeyExpr)] = providerNamed(item.ValueExpr)
	}
	return call
}

func items(argument *hclsyntax.Attribute) []hclsyntax.ObjectConsItem {
	if argument != nil {
		if object, ok := argument.Expr.(*hclsyntax.ObjectConsExpr); ok {
			return object.Items
		}
	}
	return nil
}

func variable(block *declaration) *Variable {
	arguments := block.Body.Attributes
	v := &Variable{
		Name: block.Labels[0], Header: block.DefRange(), Type: cty.DynamicPseudoType, Default: arguments["default"],
		Sensitive: isSensitive(arguments), Nullable: Flag(arguments["nullable"], true), Conditions: conditions(block.Body),
	}
	if declared := arguments["type"]; declared != nil {
		v.TypeExpr = declared.Expr
		v.Type, v.Defaults = typeConstraint(declared.Expr)
	}
	return v
}

// isSensitive errs on the side of secrecy where a flag is not a constant.
func isSensitive(arguments hclsyntax.Attributes) bool {
	return arguments["sensitive"] != nil && Flag(arguments["sensitive"], true) ||
		arguments["ephemeral"] != nil && Flag(arguments["ephemeral"], true)
}

// typeConstraint takes a type that it cannot read for any type.
func typeConstraint(expr hclsyntax.Expression) (cty.Type, *typeexpr.Defaults) {
	expr, _ = unquoted(expr)
	switch hcl.ExprAsKeyword(expr) {
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	constraint, defaults, problems := typeexpr.TypeConstraintWithDefaults(expr)
	if problems.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return constraint, defaults
}

func (m *Module) output(block *declaration) *Output {
	arguments := block.Body.Attributes
	value := arguments["value"]
	if value == nil {
		at := block.DefRange()
		value = &hclsyntax.Attribute{Name: "value", NameRange: at, SrcRange: at, Expr: &hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.DynamicPseudoType), SrcRange: at}}
	}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{block.Labels[0]: value}, SrcRange: block.Body.SrcRange}
	return &Output{
		asBlock: &Resource{Meta: Meta{Module: m, Header: block.DefRange(), Body: body}, Addr: addr.OfOutput(block.Labels[0])},
		Name:    block.Labels[0], Header: block.DefRange(), Value: value, Sensitive: isSensitive(arguments),
		DependsOn: entries(arguments["depends_on"]), Conditions: conditions(block.Body),
	}
}

func refactoring(block *declaration) *Refactoring {
	r := &Refactoring{Header: block.DefRange(), Body: block.Body}
	if from := block.Body.Attributes["from"]; from != nil {
		r.From = from.Expr
	}
	if to := block.Body.Attributes["to"]; to != nil {
		r.To = to.Expr
	}
	return r
}

func entries(argument *hclsyntax.Attribute) (found []Entry) {
	if argument == nil {
		return nil
	}
	if list, ok := argument.Expr.(*hclsyntax.TupleConsExpr); ok {
		for _, expr := range list.Exprs {
			inner, quoted := unquoted(expr)
			found = append(found, Entry{Expr: expr, Traversal: leadingTraversal(inner), Quoted: quoted, List: argument})
		}
	}
	return found
}

func leadingTraversal(expr hclsyntax.Expression) hcl.Traversal {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return expr.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		return leadingTraversal(expr.Source)
	case *hclsyntax.IndexExpr:
		return leadingTraversal(expr.Collection)
	case *hclsyntax.SplatExpr:
		return leadingTraversal(expr.Source)
	case *hclsyntax.ParenthesesExpr:
		return leadingTraversal(expr.Expression)
	}
	return nil
}
