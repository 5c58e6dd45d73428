package fix

import (
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/trace"
)

// origin returns the expression nearest the value's origin that gives nothing but the targets, or nil.
func (r *rewriter) origin(node *trace.Node) hclsyntax.Expression {
	var found hclsyntax.Expression
	for at := node; at != nil; at = at.Inner {
		if at.Expr != nil && r.editable(at.Expr) && !r.inTemplate(at.Expr) {
			found = at.Expr
		}
		if at.Op == trace.OpPass && at.Choice != nil && at.Choice.Condition != nil && at.Inner.Core.Op != trace.OpCollection && at.Inner.IsNull() {
			break // the branch that gives nothing is no place for a value
		}
	}
	return found
}

func (r *rewriter) inTemplate(expr hclsyntax.Expression) bool {
	_, isLiteral := expr.(*hclsyntax.LiteralValueExpr)
	_, isPart := r.parent(expr).(*hclsyntax.TemplateExpr)
	return isLiteral && isPart
}

// editable reports whether the expression is the user's own, and feeds nothing but the targets.
func (r *rewriter) editable(expr hclsyntax.Expression) bool {
	at := expr.Range()
	if !isNative(at.Filename) && !isVarFile(at.Filename) || r.parent(expr) == nil {
		return false
	}
	within := addr.Module{}
	if module, variable := r.defaultAt(at); variable != nil {
		within, at = module.Addr, module.Call.Header // the edit goes to this call alone
	}
	return !r.downloaded(at.Filename) && !slices.ContainsFunc(r.fedBy(expr.Range()), func(fed argumentOf) bool {
		return !r.targets[fed] && within.Contains(fed.instance.Module.Static())
	})
}

// defaultAt returns the input of a called module, around the instance, whose default holds the range.
func (r *rewriter) defaultAt(at hcl.Range) (*config.Module, *config.Variable) {
	for module := r.block.Module; module.Call != nil && module.Call.Block != nil; module = module.Call.Module {
		for _, variable := range module.Variables {
			if variable.Default != nil && variable.Default.Expr.Range().Overlaps(at) {
				return module, variable
			}
		}
	}
	return nil, nil
}

// depth is how many module calls lie above the place at which an edit of the range would be made.
func (r *rewriter) depth(at hcl.Range) int {
	if module, variable := r.defaultAt(at); variable != nil {
		at = module.Call.Header
	}
	depth := 0
	for module := r.block.Module; module.Call != nil; module = module.Call.Module {
		if depth > 0 || r.runName(module, at.Filename) != "" {
			depth++
		}
	}
	return depth
}

// passedAsInputs turns the edits of a module's defaults into inputs at its call, which leaves the
// module as it is for its other callers.
func (r *rewriter) passedAsInputs(ops []edit.Op) ([]edit.Op, bool) {
	var kept []edit.Op
	for len(ops) > 0 {
		module, variable := r.defaultAt(ops[0].Place())
		if variable == nil {
			kept, ops = append(kept, ops[0]), ops[1:]
			continue
		}
		at := variable.Default.Expr.Range()
		inside := func(op edit.Op) bool { return op.Place().Overlaps(at) }
		edited, err := r.editor.Apply(slices.DeleteFunc(slices.Clone(ops), func(op edit.Op) bool { return !inside(op) }))
		text := defaultIn(at.Filename, edited[at.Filename], variable.Name)
		if err != nil || text == "" {
			return nil, false
		}
		kept = append(kept, edit.Set{Slot: edit.Slot{Block: module.Call.Block.Range(), Name: variable.Name}, Text: text})
		ops = slices.DeleteFunc(ops, inside)
	}
	return kept, true
}

func defaultIn(name string, source []byte, variable string) string {
	body, err := config.Parse(name, source)
	if err != nil {
		return ""
	}
	for _, block := range body.Blocks {
		if given := block.Body.Attributes["default"]; block.Type == "variable" && block.Labels[0] == variable && given != nil {
			return string(given.Expr.Range().SliceBytes(source))
		}
	}
	return ""
}

// A nodeKey finds a syntax node in another parse of its file.
type nodeKey struct {
	at   hcl.Range
	kind reflect.Type
}

// parent returns the syntax node that holds this one, or nil if its file has no such node.
func (s *stack) parent(node hclsyntax.Node) hclsyntax.Node {
	name := node.Range().Filename
	if body := s.file(name); s.parents[name] == nil && body != nil {
		finder := parentFinder{parents: map[nodeKey]hclsyntax.Node{}}
		_ = hclsyntax.Walk(body, &finder) // the finder reports nothing
		s.parents[name] = finder.parents
	}
	return s.parents[name][nodeKey{node.Range(), reflect.TypeOf(node)}]
}

type parentFinder struct {
	around  []hclsyntax.Node
	parents map[nodeKey]hclsyntax.Node
}

func (f *parentFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if len(f.around) > 0 {
		f.parents[nodeKey{node.Range(), reflect.TypeOf(node)}] = f.around[len(f.around)-1]
	}
	f.around = append(f.around, node)
	return nil
}

func (f *parentFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.around = f.around[:len(f.around)-1]
	return nil
}
