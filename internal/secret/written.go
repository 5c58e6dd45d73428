package secret

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// This file finds the secrets that can be seen in the source without evaluating it. So it also
// covers blocks that have no instance, and branches that are not taken.

// readBody reads the arguments of a block, and returns the names of those that hold a secret.
func (f *flow) readBody(resource addr.Resource, outer addr.Path, body *hclsyntax.Body) (holders []string) {
	for name, attribute := range body.Attributes {
		path := outer.With(addr.NameKey(name))
		certain := f.certainlySecret(resource, path) || resource.Type != "" && f.facts.Sensitive(resource.TypeName(), path.Pattern()) ||
			hasSecretLabel(body, name)
		if certain || isSecretName(name) {
			f.hideWritten(attribute.Expr, certain)
		}
		if f.readExpression(attribute.Expr) || certain || f.namedSecret(resource, path) {
			holders = append(holders, name)
		}
	}
	for _, block := range body.Blocks {
		name := config.BlockName(block)
		for _, content := range config.Contents(block) {
			if len(f.readBody(resource, outer.With(addr.NameKey(name)), content)) > 0 {
				holders = append(holders, name)
			}
		}
		if dynamic, ok := config.AsDynamic(block); ok && dynamic.ForEach != nil && f.readExpression(dynamic.ForEach.Expr) {
			holders = append(holders, name)
		}
	}
	return holders
}

func hasSecretLabel(body *hclsyntax.Body, name string) bool {
	return slices.ContainsFunc(labelSpellings(name), func(label string) bool {
		return isLabelOf(label, name) && isSecretName(config.Text(body.Attributes[label]))
	})
}

// readExpression hides the secrets inside an expression, and reports whether it holds or names any.
func (f *flow) readExpression(expr hclsyntax.Expression) bool {
	found, done := f.read[expr]
	if done {
		return found
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		found = f.readNode(node) || found
		return nil
	})
	f.read[expr] = found
	return found
}

func (f *flow) readNode(node hclsyntax.Node) (found bool) {
	switch node := node.(type) {
	case *hclsyntax.ObjectConsExpr:
		labels := map[string]bool{}
		for _, item := range node.Items {
			if isSecretName(constantText(item.ValueExpr)) {
				labels[constantText(item.KeyExpr)] = true
			}
		}
		for _, item := range node.Items {
			key := constantText(item.KeyExpr)
			if isSecretName(key) || slices.ContainsFunc(labelSpellings(key), func(label string) bool { return labels[label] && isLabelOf(label, key) }) {
				f.hideWritten(item.ValueExpr, true)
				found = true
			}
		}
	case *hclsyntax.TupleConsExpr:
		for i := 1; i < len(node.Exprs); i++ {
			if followsSecretFlag(constantText(node.Exprs[i-1]), constantText(node.Exprs[i])) {
				f.hideWritten(node.Exprs[i], true)
				found = true
			}
		}
	case *hclsyntax.FunctionCallExpr:
		if found = node.Name == "sensitive" && len(node.Args) == 1; found {
			f.hideWritten(node.Args[0], true)
		}
	case *hclsyntax.ScopeTraversalExpr:
		// The name of a resource says nothing of its attributes.
		reference, _ := addr.ParseReference(node.Traversal)
		found = slices.ContainsFunc(addr.PathOf(reference.Rest), isSecretKey)
	case *hclsyntax.RelativeTraversalExpr:
		found = slices.ContainsFunc(addr.PathOf(node.Traversal), isSecretKey)
	case *hclsyntax.LiteralValueExpr:
		if text, _ := value.Text(node.Val); node.Val.Type() == cty.String {
			if strings.Contains(text, "PRIVATE KEY-----") && strings.Contains(text, "-----BEGIN") {
				f.hide(node.SrcRange)
			}
			f.hideLabelledLines(text, node.SrcRange)
			for _, secret := range embeddedTexts(text) {
				f.texts.add(secret)
				f.isSecret(node.SrcRange)
				found = true
			}
		}
	}
	return found
}

// constantText gives a key or a string that is written out, or "".
func constantText(expr hclsyntax.Expression) string {
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(expr); name != "" {
			return name
		}
		return constantText(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		if len(expr.Parts) == 1 {
			return constantText(expr.Parts[0])
		}
	case *hclsyntax.LiteralValueExpr:
		text, _ := value.Text(expr.Val)
		return text
	}
	return ""
}

// hideWritten hides the literals that make up an expression's value, but not those that choose it.
// With whole, each is a secret by itself unless it is only a part of a text, and is searched for.
func (f *flow) hideWritten(expr hclsyntax.Expression, whole bool) {
	each := func(whole bool, exprs ...hclsyntax.Expression) {
		for _, inner := range exprs {
			f.hideWritten(inner, whole)
		}
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if value.Empty(expr.Val) || isBool(expr.Val) {
			return
		}
		if f.hide(expr.SrcRange); whole {
			f.learn(expr.Val)
			f.isSecret(expr.SrcRange)
		}
	case *hclsyntax.TemplateExpr:
		if !slices.ContainsFunc(expr.Parts, func(part hclsyntax.Expression) bool { return constantText(part) != "" }) {
			each(false, expr.Parts...)
			return
		}
		if f.hide(expr.SrcRange); whole {
			constant, _ := expr.Value(nil)
			f.learn(constant)
			f.isSecret(expr.SrcRange)
		}
	case *hclsyntax.TemplateWrapExpr:
		each(whole, expr.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		each(false, expr.Tuple)
	case *hclsyntax.ParenthesesExpr:
		each(whole, expr.Expression)
	case *hclsyntax.ConditionalExpr:
		each(whole, expr.TrueResult, expr.FalseResult)
	case *hclsyntax.TupleConsExpr:
		each(whole, expr.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			if each(whole, item.ValueExpr); whole {
				f.hide(item.KeyExpr.Range())
			}
		}
	case *hclsyntax.IndexExpr:
		each(whole, expr.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		each(whole, expr.Source)
	case *hclsyntax.ForExpr:
		each(false, expr.CollExpr, expr.ValExpr)
	case *hclsyntax.FunctionCallExpr:
		args := expr.Args
		if readsFile(expr) && len(args) > 0 { // the first is the file's name
			args = args[1:]
		} else if expr.Name == "lookup" && len(args) > 1 {
			args = slices.Concat(args[:1], args[2:])
		}
		each(whole && slices.Contains(handsOn, expr.Name), args...)
	}
}

// handsOn are the functions whose result is one of their arguments, or holds the same values.
var handsOn = []string{"sensitive", "nonsensitive", "coalesce", "try", "lookup", "merge", "tomap", "tolist", "toset", "tostring", "chomp", "trimspace", "base64encode", "base64decode"}

func readsFile(call *hclsyntax.FunctionCallExpr) bool {
	return call.Name == "templatefile" || strings.HasPrefix(call.Name, "file")
}
