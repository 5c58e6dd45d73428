package fix

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A rewriter finds the smallest edits by which an instance's arguments give their stored values. It
// follows each value to where it is set, so references, documents and module inputs keep their form.
type rewriter struct {
	*stack
	change *plan.Change
	block  *config.Resource
	// targets are the arguments that the fix is about. What feeds any other is left alone.
	targets map[argumentOf]bool
	// respelling says that the stored value means the same, so no reference may give way to it.
	respelling bool

	inDocument bool
	ops        []edit.Op
	// unlinked is set once a reference has given way to a constant.
	unlinked bool
}

// try runs a step, and takes its edits back if it fails.
func (r *rewriter) try(step func() bool) bool {
	before := *r
	if step() {
		return true
	}
	*r = before
	return false
}

func (r *rewriter) add(op edit.Op) bool {
	r.ops = append(r.ops, op)
	return true
}

// region is the part of an instance that holds a start. It ends at a list of several elements, since
// positions in that need not be the stored ones.
func (s *stack) region(start cause.Start) plan.Path {
	node := s.world.Body(start.Change.Addr)
	for i, key := range start.Path {
		node = node.Member(key)
		stored := value.At(start.Change.Before.Value(), start.Path[:i+1]...)
		if !node.IsCollection() || node.IsSequence() && (node.Len() != 1 || len(value.Elements(stored)) != 1) {
			return start.Path[:i+1]
		}
	}
	return start.Path
}

// start makes the configuration give the stored value in the region of a start.
func (r *rewriter) start(start cause.Start) bool {
	path := r.region(start)
	holder, stored := r.world.Body(r.change.Addr).At(path[:len(path)-1]...), value.At(r.change.Before.Value(), path...)
	if len(path) == 2 && r.mergesTags(path.Head()) && len(start.Path) == 2 {
		stored = start.Stored // it may lie among the merged tags alone
	}
	return r.member(holder, path, stored)
}

// gives reports whether the node has the value already. In a document, zero is not the same as absent.
func (r *rewriter) gives(node *trace.Node, stored cty.Value) bool {
	return value.Same(node.Value(), stored) || !r.inDocument && value.Alike(node.Value(), stored)
}

// member makes the last step of the path, in the collection that holds it, give the stored value.
func (r *rewriter) member(holder *trace.Node, path plan.Path, stored cty.Value) bool {
	key := path[len(path)-1]
	node := holder.Member(key)
	switch {
	case !node.Missing() && r.gives(node, stored):
		return true
	case isBody(holder):
		return r.argument(node, path, stored)
	case !node.Missing() && stored.IsNull() && r.dropItem(node):
		return true
	case !node.Missing() && !stored.IsNull() && r.try(func() bool { return r.value(node, path, stored) }):
		return true
	}
	name, named := key.Name()
	return named && (node.Missing() || !value.IsCollection(stored) && !r.respelling) && r.addItem(holder, name, stored)
}

func isBody(node *trace.Node) bool {
	return node.Core.Collection != nil && node.Core.Collection.Block && node.Core.Collection.Named
}

func (r *rewriter) value(node *trace.Node, path plan.Path, stored cty.Value) bool {
	core := node.Core
	document, isDocument := value.Document(stored)
	_, givesDocument := value.Document(node.Value())
	switch {
	case r.gives(node, stored):
		return true
	case isDocument && core.Function == "jsonencode":
		defer func(outer bool) { r.inDocument = outer }(r.inDocument)
		r.inDocument = true
		return r.value(core.Inputs[0], path, document)
	case isDocument && givesDocument:
		return r.documentText(node, document)
	case core.Function == "toset" || core.Function == "tolist" || core.Function == "tomap":
		if len(core.Inputs) == 1 {
			return r.value(core.Inputs[0], path, stored)
		}
	}
	switch {
	case node.IsMapping() && value.IsMapping(stored):
		return r.mapping(node, path, stored)
	case node.IsSequence() && (value.IsSequence(stored) || stored.IsNull()):
		return r.sequence(node, path, value.Elements(stored))
	case node.IsSequence() && node.Len() == 1 && !value.IsSequence(stored):
		// An API may store a list of one as its element, and the reverse.
		if r.respelling && r.gives(node.Members()[0], stored) {
			return r.replace(node, stored)
		}
		return r.value(node.Members()[0], path, stored)
	case !node.IsCollection() && !node.IsNull() && value.IsSequence(stored):
		return r.intoList(node, value.Elements(stored))
	}
	return r.try(func() bool { return r.inverted(node, stored) }) || r.replace(node, stored)
}

func (r *rewriter) mapping(node *trace.Node, path plan.Path, stored cty.Value) bool {
	keys := node.Keys()
	for key, member := range value.Members(stored) {
		// A stored block holds all that the provider fills in as well.
		if !isBody(node) && !member.IsNull() && (r.respelling || !value.Same(member, cty.StringVal(""))) || !value.Empty(member) && r.wouldLose(path.With(key)) {
			keys = append(keys, key)
		}
	}
	return !slices.ContainsFunc(distinct(keys), func(key addr.Key) bool { return !r.member(node, path.With(key), value.At(stored, key)) })
}

// wouldLose reports whether the plan takes the stored value at the path away.
func (r *rewriter) wouldLose(path plan.Path) bool {
	schema, _ := r.Facts.Argument(r.block.Addr.Type, path.Pattern())
	planned := value.At(r.change.After.Value(), path...)
	return !schema.ComputedOnly && !schema.OptionalComputed && planned.IsKnown() && value.Empty(planned)
}

// inverted edits the constants from which the value is computed, such as a switch or a part of a text.
func (r *rewriter) inverted(node *trace.Node, stored cty.Value) bool {
	needed := invert.OfValue(node, stored)
	for _, alternatives := range needed {
		alternatives = slices.DeleteFunc(slices.Clone(alternatives), func(s invert.Suspect) bool {
			return s.Kind != invert.Changed || !s.Exact || s.Node == nil || s.Old == cty.NilVal
		})
		// What a module's caller sets comes before what the module says itself.
		slices.SortStableFunc(alternatives, func(a, b invert.Suspect) int {
			return cmp.Or(cmp.Compare(r.depth(a.At), r.depth(b.At)), cmp.Compare(b.Weight, a.Weight))
		})
		if !slices.ContainsFunc(alternatives, func(s invert.Suspect) bool { return !flattens(node, s, stored) && r.constant(s.Node, s.Old) }) {
			return false
		}
	}
	return len(needed) > 0
}

// flattens reports whether the edit would make both branches of a conditional give the stored value.
func flattens(node *trace.Node, s invert.Suspect, stored cty.Value) bool {
	return s.Node.Core == node.Core && otherBranchGives(node, stored)
}

func otherBranchGives(node *trace.Node, stored cty.Value) bool {
	for at := node; at != nil; at = at.Inner {
		if choice := at.Choice; choice != nil && choice.Condition != nil && choice.Other != nil && value.Same(choice.Other().Value(), stored) {
			return true
		}
	}
	return false
}

// constant edits a literal, which may be a part of a quoted text.
func (r *rewriter) constant(node *trace.Node, wanted cty.Value) bool {
	expr := node.Core.Expr
	if expr == nil || node.Core.Op != trace.OpLiteral {
		return false
	}
	template, isPart := r.parent(expr).(*hclsyntax.TemplateExpr)
	text, isText := value.Text(wanted)
	switch {
	case !r.editable(expr):
		return false
	case !isPart:
		return r.add(edit.Replace{At: expr.Range(), Text: literal(wanted)})
	case !isText || !strings.HasPrefix(r.text(template.Range()), `"`):
		return false
	}
	text = quoted(text)
	return r.add(edit.Replace{At: expr.Range(), Text: text[1 : len(text)-1]})
}

// replace writes the stored value in the place of the whole expression, as near its origin as it may.
func (r *rewriter) replace(node *trace.Node, stored cty.Value) bool {
	expr := r.origin(node)
	if expr == nil || otherBranchGives(node, stored) && r.depth(expr.Range()) > 0 {
		return false
	}
	linked := len(node.Sources()) > 0
	if r.respelling && (linked || len(expr.Variables()) > 0) {
		return r.affix(node, expr, stored)
	}
	r.unlinked = r.unlinked || linked || len(expr.Variables()) > 0
	return r.add(edit.Replace{At: expr.Range(), Text: literal(stored)})
}

// affix writes around an expression what the API puts around its value, such as a scope before an id.
func (r *rewriter) affix(node *trace.Node, expr hclsyntax.Expression, stored cty.Value) bool {
	own, _ := node.Text()
	text, _ := value.Text(stored)
	before, after, found := strings.Cut(text, own)
	if !found || own == "" {
		return false
	}
	inner := "${" + r.text(expr.Range()) + "}"
	return r.add(edit.Replace{At: expr.Range(), Text: strings.TrimSuffix(quoted(before), `"`) + inner + strings.TrimPrefix(quoted(after), `"`)})
}

// documentText edits the leaves of a JSON document that is written as text.
func (r *rewriter) documentText(node *trace.Node, stored cty.Value) bool {
	expr, isText := node.Core.Expr.(*hclsyntax.TemplateExpr)
	if !isText || !r.editable(expr) {
		return false
	}
	configured, _ := value.Document(node.Value())
	had, has := leaves(configured, nil), leaves(stored, nil)
	source := r.text(expr.Range())
	byLeaf := r.try(func() bool {
		return slices.EqualFunc(had, has, func(old, live leaf) bool {
			if !slices.Equal(old.path, live.path) || value.Same(old.value, live.value) {
				return slices.Equal(old.path, live.path)
			}
			at, was := expr.Range(), jsonText(old.value)
			at.Start.Byte += strings.Index(source, was)
			at.End.Byte = at.Start.Byte + len(was)
			escaped := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(jsonText(live.value))
			return strings.HasPrefix(source, "<<") && strings.Count(source, was) == 1 && r.add(edit.Replace{At: at, Text: escaped})
		})
	})
	if byLeaf || len(expr.Variables()) > 0 {
		return byLeaf
	}
	return r.add(edit.Replace{At: expr.Range(), Text: "jsonencode(" + literal(stored) + ")"})
}

func jsonText(v cty.Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if plain, _ := value.Text(v); v.Type() != cty.String {
		return plain
	}
	_ = encoder.Encode(v.AsString()) // a string always encodes
	return strings.TrimSpace(text.String())
}
