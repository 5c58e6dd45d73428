package secret

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
)

// This file tells from the source alone where a secret may get to, which spares the
// evaluation of all else. It errs toward yes.

// carrier is a variable, a local or an output.
type carrier struct {
	module *config.Module
	kind   addr.ReferenceKind
	name   string
}

// carryingArguments lists the arguments and nested blocks of a block that may be made from a secret.
func (f *flow) carryingArguments(block *config.Resource) []string {
	names, done := f.carrying[block]
	if done {
		return names
	}
	f.carrying[block] = nil // in a cycle
	all := block.ForEach != nil && f.carries(block.Module, block.ForEach.Expr)
	for _, name := range config.Names(block.Body) {
		part := &hclsyntax.Body{Blocks: config.NestedBlocks(block.Body, name)}
		if attribute := block.Body.Attributes[name]; attribute != nil {
			part.Attributes = hclsyntax.Attributes{name: attribute}
		}
		if all || slices.Contains(f.holders[block], name) || f.bodyCarries(block.Module, part) {
			names = append(names, name)
		}
	}
	f.carrying[block] = names
	return names
}

func (f *flow) bodyCarries(in *config.Module, body *hclsyntax.Body) bool {
	for _, attribute := range body.Attributes {
		if f.carries(in, attribute.Expr) {
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return f.bodyCarries(in, block.Body) })
}

func (f *flow) carries(in *config.Module, expr hclsyntax.Expression) bool {
	return f.readExpression(expr) || f.holdsSecret(expr.Range()) || len(f.secrets) > 0 && callsAny(expr, readsFile) ||
		slices.ContainsFunc(expr.Variables(), func(traversal hcl.Traversal) bool { return f.referenceCarries(in, traversal) })
}

func (f *flow) holdsSecret(at hcl.Range) bool {
	lines := f.lines[at.Filename]
	i, _ := slices.BinarySearch(lines, at.Start.Line)
	return i < len(lines) && lines[i] <= at.End.Line
}

func (f *flow) referenceCarries(in *config.Module, traversal hcl.Traversal) bool {
	block, reference := in.Referenced(traversal)
	switch {
	case block != nil:
		return f.attributeCarries(block, reference.Attribute())
	case reference.Kind == addr.ToVariable, reference.Kind == addr.ToLocal:
		return f.valueCarries(carrier{in, reference.Kind, reference.Name})
	case reference.Kind == addr.ToModule && in.Calls[reference.Name] != nil && in.Calls[reference.Name].Child != nil:
		child := in.Calls[reference.Name].Child
		for name := range child.Outputs {
			if (child.Outputs[reference.Attribute()] == nil || name == reference.Attribute()) && f.valueCarries(carrier{child, addr.ToModule, name}) {
				return true
			}
		}
	}
	return false
}

// attributeCarries judges one attribute of a block's instances, or any for an empty name.
func (f *flow) attributeCarries(block *config.Resource, name string) bool {
	key := attributeOf{block, name}
	carries, done := f.attributes[key]
	if done {
		return carries
	}
	meant := func(head string) bool { return name == "" || head == name }
	mirrored := f.facts.Traits(block.Addr.TypeName()).Mirrors[name]
	carries = f.facts.Sensitive(block.Addr.TypeName(), name) || name == "" && !f.texts.empty() ||
		slices.ContainsFunc(f.carryingArguments(block), func(argument string) bool { return meant(argument) || argument == mirrored }) ||
		slices.ContainsFunc(f.index.OfBlock(block.Addr), func(change *plan.Change) bool {
			return slices.ContainsFunc(marks(change), func(mark addr.Path) bool { return meant(mark.Head()) })
		}) || block.Addr.Mode != addr.Managed && !f.texts.empty()
	f.attributes[key] = carries
	return carries
}

type attributeOf struct {
	block *config.Resource
	name  string
}

func (f *flow) valueCarries(c carrier) bool {
	carries, done := f.carriers[c]
	if done {
		return carries
	}
	f.carriers[c] = false // in a cycle
	given := func(in *config.Module, attribute *hclsyntax.Attribute) bool {
		return attribute != nil && f.carries(in, attribute.Expr)
	}
	switch variable, call := c.module.Variables[c.name], c.module.Call; {
	case c.kind == addr.ToLocal:
		carries = given(c.module, c.module.Locals[c.name])
	case c.kind == addr.ToModule:
		carries = c.module.Outputs[c.name].Sensitive || given(c.module, c.module.Outputs[c.name].Value)
	case variable == nil:
	case call != nil:
		carries = variable.Sensitive || given(c.module, variable.Default) || given(call.Module, call.Body.Attributes[c.name]) ||
			call.Body.Attributes[c.name] != nil && given(call.Module, call.ForEach)
	default:
		carries = f.HidesVariable(c.name) || given(c.module, variable.Default) ||
			f.isGivenSecret(c.name) ||
			slices.ContainsFunc(f.config.VarFiles, func(file *config.VarFile) bool { return given(c.module, file.Values[c.name]) })
	}
	f.carriers[c] = carries
	return carries
}

// isGivenSecret reports whether the plan's value of a root variable has a secret inside.
func (f *flow) isGivenSecret(name string) bool {
	if f.plan == nil {
		return false
	}
	given, recorded := f.plan.Variables[name]
	return recorded && f.holdsNamedSecret(addr.Resource{}, nil, given)
}

func decodes(call *hclsyntax.FunctionCallExpr) bool {
	return call.Name == "jsondecode" || call.Name == "yamldecode"
}

func callsAny(expr hclsyntax.Expression, wanted func(*hclsyntax.FunctionCallExpr) bool) (found bool) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		found = found || isCall && wanted(call)
		return nil
	})
	return found
}
