package check

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

var missingTrigger = Rule{
	Name:    "missing-trigger",
	Summary: "An attached child would outlive its parent's replacement.",
	Detail: "The child's link to its parent is updated in place, and Terraform updates only after it has deleted " +
		"the old parent. The API refuses that delete while the child is attached, so the apply stops halfway. " +
		"replace_triggered_by on the parent's id has the child destroyed first.",
	latent: true,
	find:   findMissingTriggers,
}

func findMissingTriggers(s *checker) []Finding {
	var found []Finding
	for _, h := range s.holds() {
		// What spans several parents, as a load balancer does subnets, belongs to none of them.
		schema, _ := s.facts.Argument(h.fact.Blocker, h.fact.Link)
		if !h.fact.Attached || schema.List || schema.Set {
			continue
		}
		child, parent := h.holder, h.held
		where, _ := written(child, h.fact.Link)
		f, reference := at(child, child.Header, where, parent.Header), referenceTo(parent, child, h.fact.Link)
		f.Summary = fmt.Sprintf("If %s is replaced, %s stays attached to the old one, and the delete fails", parent.Addr, child.Addr)
		switch {
		case reference != "":
			f.Advice = fmt.Sprintf("Add lifecycle { replace_triggered_by = [%s.id] } to it", reference)
		case child.Module == parent.Module:
			f.Advice = "Name the parent's id in its replace_triggered_by"
		default:
			f.Advice = "Let a terraform_data in its module carry the parent's id, and name that in its replace_triggered_by"
		}
		f.Evidence = MissingTrigger{Child: child, Parent: parent, Reference: reference, Fact: h.fact}
		found = append(found, f)
	}
	return found
}

// referenceTo returns the parent's instance as the child's argument names it, in a form that
// replace_triggered_by takes: with no key, a constant one, count.index or each.key.
func referenceTo(parent, child *config.Resource, pattern string) string {
	if child.Module != parent.Module {
		return ""
	}
	name := parent.Addr.Type + "." + parent.Addr.Name
	if parent.Count == nil && parent.ForEach == nil {
		return name
	}
	argument := attributeAt(child, pattern)
	if argument == nil {
		return ""
	}
	switch expr := argument.Expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if target, reference := child.Module.Referenced(expr.Traversal); target == parent && len(reference.Rest) > 1 {
			if index, ok := reference.Rest[0].(hcl.TraverseIndex); ok && index.Key.Type().IsPrimitiveType() {
				return name + string(hclwrite.TokensForTraversal(reference.Rest[:1]).Bytes())
			}
		}
	case *hclsyntax.RelativeTraversalExpr:
		if index, ok := expr.Source.(*hclsyntax.IndexExpr); ok && spelled(index.Collection) == name {
			if key := spelled(index.Key); key == "count.index" || key == "each.key" {
				return name + "[" + key + "]"
			}
		}
	}
	return ""
}

// spelled returns the text of a plain reference, and "" for any other expression.
func spelled(expr hclsyntax.Expression) string {
	if plain, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		if reference, ok := addr.ParseReference(plain.Traversal); ok {
			return reference.String() + string(hclwrite.TokensForTraversal(reference.Rest).Bytes())
		}
	}
	return ""
}

func dotted(steps hcl.Traversal) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = addr.StepName(step)
	}
	return joined(names)
}
