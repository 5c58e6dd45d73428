package graph

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// references lists those of a resource's arguments, repetition and conditions, in written order.
func references(resource *config.Resource) []hcl.Traversal {
	found := slices.Concat(inArguments(resource.Count, resource.ForEach, resource.Enabled), inBody(resource.Body, nil), inExpressions(resource.Conditions))
	slices.SortStableFunc(found, func(a, b hcl.Traversal) int {
		first, second := a[0].SourceRange(), b[0].SourceRange()
		return cmp.Or(cmp.Compare(first.Filename, second.Filename), cmp.Compare(first.Start.Byte, second.Start.Byte))
	})
	return found
}

func inArguments(arguments ...*hclsyntax.Attribute) (found []hcl.Traversal) {
	for _, argument := range arguments {
		if argument != nil {
			found = append(found, argument.Expr.Variables()...)
		}
	}
	return found
}

func inExpressions(exprs []hclsyntax.Expression) (found []hcl.Traversal) {
	for _, expr := range exprs {
		found = append(found, expr.Variables()...)
	}
	return found
}

// inBody leaves out references to the iterators of dynamic blocks.
func inBody(body *hclsyntax.Body, iterators []string) (found []hcl.Traversal) {
	for _, name := range sortedKeys(body.Attributes) {
		found = append(found, inArguments(body.Attributes[name])...)
	}
	for _, block := range body.Blocks {
		dynamic, ok := config.AsDynamic(block)
		if !ok {
			found = append(found, inBody(block.Body, iterators)...)
			continue
		}
		found = append(found, inArguments(dynamic.ForEach)...)
		found = append(found, inBody(&hclsyntax.Body{Blocks: block.Body.Blocks}, []string{dynamic.Iterator})...)
	}
	return slices.DeleteFunc(found, func(reference hcl.Traversal) bool { return slices.Contains(iterators, reference.RootName()) })
}

// resolve finds what a reference names, or gives nil. Only a reference that is constant up to an
// output's name is to that output: module.a[count.index].id is to the whole module.
func (g *Graph) resolve(m *config.Module, traversal hcl.Traversal) *node {
	resource, reference := m.Referenced(traversal)
	switch name := reference.Name; {
	case resource != nil:
		return g.node(nodeKey{resource: resource})
	case reference.Kind == addr.ToLocal && m.Locals[name] != nil:
		return g.node(nodeKey{kind: localNode, module: m, name: name})
	case reference.Kind == addr.ToVariable && m.Variables[name] != nil:
		return g.node(nodeKey{kind: variableNode, module: m, name: name})
	case reference.Kind == addr.ToModule && m.Calls[name] != nil:
		call, output := m.Calls[name], reference.Attribute()
		if call.Child != nil && call.Child.Outputs[output] != nil {
			return g.node(nodeKey{kind: outputNode, module: call.Child, name: output})
		}
		return g.end(call)
	}
	return nil
}

func isIndex(step hcl.Traverser) bool {
	_, ok := step.(hcl.TraverseIndex)
	return ok
}
