package trace

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// An env is what an expression can name: a module instance, and a chain of local symbols.
type env struct {
	*module
	outer  *env
	symbol string
	item   *hclsyntax.AnonSymbolExpr
	bound  *Node
	// raised is set inside try and can, and takes the first error.
	raised **Node
	loops  *nest
}

func (e *env) with(symbol string, bound *Node) *env {
	return &env{module: e.module, outer: e, symbol: symbol, bound: bound, raised: e.raised, loops: e.loops}
}

func (e *env) eval(expr hclsyntax.Expression) *Node {
	w := e.world
	if w.assumed.expr == expr && w.assumed.Member.IsNone() {
		return w.assumption()
	}
	if w.tracer.steps++; w.tracer.steps > maxSteps {
		return e.tooLarge(expr, limitSteps)
	}
	if w.depth >= maxDepth {
		return e.tooLarge(expr, limitDepth)
	}
	w.depth++
	n := e.dispatch(expr)
	w.depth--
	if n.own&failed != 0 {
		e.raise(n)
	}
	return n
}

func (e *env) dispatch(expr hclsyntax.Expression) *Node {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.literal(expr, expr.Val)
	case *hclsyntax.ParenthesesExpr:
		return e.eval(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return e.eval(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		return e.template(expr)
	case *hclsyntax.TemplateJoinExpr:
		return e.templateJoin(expr)
	case *hclsyntax.ScopeTraversalExpr:
		return e.pass(expr, e.reference(expr))
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(expr, e.eval(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return e.index(expr, e.eval(expr.Collection), e.eval(expr.Key))
	case *hclsyntax.SplatExpr:
		return e.splat(expr)
	case *hclsyntax.AnonSymbolExpr:
		for at := e; at != nil; at = at.outer {
			if at.item == expr {
				return at.bound
			}
		}
	case *hclsyntax.TupleConsExpr:
		return e.tuple(expr)
	case *hclsyntax.ObjectConsExpr:
		return e.object(expr)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(expr.Wrapped); name != "" && !expr.ForceNonLiteral {
			return e.literal(expr, cty.StringVal(name))
		}
		return e.eval(expr.Wrapped)
	case *hclsyntax.ForExpr:
		return e.forExpr(expr)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr)
	case *hclsyntax.BinaryOpExpr:
		return e.binary(expr)
	case *hclsyntax.UnaryOpExpr:
		return e.apply(expr, operatorNames[expr.Op], e.eval(expr.Val))
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr)
	}
	return e.opaque(expr).marked(unsure)
}

func (e *env) template(expr *hclsyntax.TemplateExpr) *Node {
	if expr.IsStringLiteral() {
		return e.literal(expr, expr.Parts[0].(*hclsyntax.LiteralValueExpr).Val)
	}
	if len(expr.Parts) == 0 {
		return e.literal(expr, cty.StringVal(""))
	}
	parts := make([]*Node, len(expr.Parts))
	for i, part := range expr.Parts {
		parts[i] = e.eval(part)
	}
	return e.concatenate(expr, parts)
}

func (e *env) templateJoin(expr *hclsyntax.TemplateJoinExpr) *Node {
	return e.apply(expr, "join", Fixed(cty.StringVal("")), e.eval(expr.Tuple))
}

func (e *env) concatenate(expr hclsyntax.Expression, parts []*Node) *Node {
	var text strings.Builder
	known := true
	for _, part := range parts {
		piece, ok := part.Text()
		if !ok && part.Known() {
			return e.computed(expr, TemplateCall, value.Unknown, parts...).marked(failed)
		}
		known = known && ok
		if text.Len()+len(piece) > maxText {
			return e.tooLarge(expr, limitText, parts...)
		}
		text.WriteString(piece)
	}
	if !known {
		return e.computed(expr, TemplateCall, value.Unknown, parts...)
	}
	return e.computed(expr, TemplateCall, cty.StringVal(text.String()), parts...)
}

func (e *env) tuple(expr *hclsyntax.TupleConsExpr) *Node {
	b := &Collection{Written: true, Entries: make([]Entry, len(expr.Exprs))}
	for i, element := range expr.Exprs {
		b.Entries[i].node = e.eval(element)
	}
	b.Entries = e.world.assumeMember(expr, b.Entries)
	return e.collection(expr, b)
}

func (e *env) object(expr *hclsyntax.ObjectConsExpr) *Node {
	b := &Collection{Named: true, Written: true, Entries: make([]Entry, len(expr.Items))}
	known := true
	for i, item := range expr.Items {
		label := e.eval(item.KeyExpr)
		name, ok := label.Text()
		if !ok && label.Known() {
			return e.failure(expr, label)
		}
		known = known && ok
		b.Entries[i] = Entry{Name: name, Label: label, node: e.eval(item.ValueExpr)}
	}
	if !known {
		return e.opaque(expr, b.parts()...)
	}
	b.Entries = e.world.assumeMember(expr, b.Entries)
	return e.collection(expr, b)
}

// parts lists all that went into a collection whose shape turned out unknown.
func (b *Collection) parts() []*Node {
	var parts []*Node
	for _, s := range b.Entries {
		for _, part := range []*Node{s.Label, s.Guard, s.node} {
			if part != nil {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// later evaluates expr on first use.
func (e *env) later(expr hclsyntax.Expression) func() *Node {
	var n *Node
	return func() *Node {
		if n == nil {
			// By now the loops around it may have ended, and their limits with them.
			alone := *e
			alone.loops = nil
			n = alone.eval(expr)
		}
		return n
	}
}

func (e *env) traverse(expr hclsyntax.Expression, n *Node, steps hcl.Traversal) *Node {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			n = n.required(addr.NameKey(step.Name))
		case hcl.TraverseIndex:
			key, ok := n.keyOf(step.Key)
			if !ok {
				return e.failure(expr, n)
			}
			n = n.required(key)
		}
	}
	return n
}

// required is Member where a missing member is an error.
func (n *Node) required(key addr.Key) *Node {
	member := n.Member(key)
	if member.indexed = true; member.Missing() {
		member.value, member.Core.value = value.Unknown, value.Unknown
		member.Core.marked(failed)
		member.marked(failed)
	}
	return member
}

// keyOf reads a value as a key of n. A set has none.
func (n *Node) keyOf(v cty.Value) (addr.Key, bool) {
	if n.IsSequence() || !n.IsMapping() && v.Type() == cty.Number {
		index, ok := wholeNumber(v)
		return addr.IndexKey(index), ok && !n.Core.isSet
	}
	name, ok := Fixed(v).Text()
	return addr.NameKey(name), ok
}

func wholeNumber(v cty.Value) (int, bool) {
	number, ok := value.Number(v)
	return int(number), ok && number == float64(int(number))
}

func (e *env) index(expr hclsyntax.Expression, collection, selector *Node) *Node {
	if !selector.Known() {
		return e.anyMember(expr, collection, selector)
	}
	key, ok := collection.keyOf(selector.Value())
	if !ok {
		return e.failure(expr, collection, selector)
	}
	return e.selected(expr, collection.required(key), selector)
}

// selected records that a computed key picked the member.
func (e *env) selected(expr hclsyntax.Expression, member, selector *Node) *Node {
	member.Expr, member.in, member.Choice, member.indexed = expr, e.module, &Choice{Selector: selector}, true
	return member.marked(selector.marks() & inherited)
}

// anyMember stands for a member whose key is unknown. Where one member stands for them all, as in
// the static world, later steps go on into it.
func (e *env) anyMember(expr hclsyntax.Expression, collection, selector *Node) *Node {
	if e.world.age == static && collection.Len() == 1 {
		return e.selected(expr, collection.Members()[0], selector)
	}
	return e.opaque(expr, collection, selector)
}
