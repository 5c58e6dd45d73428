package trace

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// iterations returns the label and the member of each element. An unknown collection gives one
// pair that stands for them all, so that what the loop's body reads is still traced.
func (e *env) iterations(expr hclsyntax.Expression, collection *Node) (labels, members []*Node) {
	if !collection.Known() {
		return []*Node{e.opaque(expr, collection).asLabel()}, []*Node{collection.Member(addr.IndexKey(0))}
	}
	for _, key := range collection.Keys() {
		labels, members = append(labels, collection.Label(key)), append(members, collection.Member(key))
	}
	return labels, members
}

// A loopInput is the collection of a for expression, with what iterations gives for it.
type loopInput struct {
	collection      *Node
	labels, members []*Node
}

// loopInput evaluates the collection of an inner loop only once, if it is the same on each turn of those around it.
func (e *env) loopInput(expr *hclsyntax.ForExpr) loopInput {
	steady := e.loops != nil && e.raised == nil
	for at := e; steady && at != nil; at = at.outer {
		steady = at.item == nil && !e.world.tracer.names(expr.CollExpr, at.symbol)
	}
	if steady && e.loops.inputs[expr].collection != nil {
		return e.loops.inputs[expr]
	}
	in := loopInput{collection: e.eval(expr.CollExpr)}
	in.labels, in.members = e.iterations(expr, in.collection)
	if steady {
		e.loops.inputs[expr] = in
	}
	return in
}

func (e *env) forExpr(expr *hclsyntax.ForExpr) *Node {
	in := e.loopInput(expr)
	collection, labels, members := in.collection, in.labels, in.members
	if collection.Known() && !collection.IsCollection() {
		return e.failure(expr, collection)
	}
	b := &Collection{Named: expr.KeyExpr != nil, Bases: []*Node{collection}, Rekeyed: !keepsKeys(expr)}
	known := collection.Known()
	if expr.CondExpr == nil {
		b.Entries = make([]Entry, 0, len(members))
	}
	inner := *e
	if inner.loops = e.enterLoop(len(members)); !known {
		inner.raised = nil
	}
	if len(members) == 0 && expr.CondExpr != nil && e.raised != nil {
		// HCL checks the condition even where there is no element.
		some := Fixed(value.Unknown)
		e.asCondition(inner.with(expr.ValVar, some).with(expr.KeyVar, some).eval(expr.CondExpr))
	}
	for i, member := range members {
		if !inner.loops.turn(e.world.tracer) {
			break
		}
		turn := inner.with(expr.ValVar, member)
		if expr.KeyVar != "" {
			turn = turn.with(expr.KeyVar, labels[i])
		}
		entry, kept, sure := turn.iteration(expr, member)
		known = known && sure
		if kept {
			b.Entries = append(b.Entries, entry)
		} else {
			b.Dropped = append(b.Dropped, entry)
		}
	}
	switch {
	case *inner.loops.stopped:
		return e.tooLarge(expr, limitLoops, collection)
	case !known:
		return e.opaque(expr, append(b.parts(), collection)...)
	case expr.Group:
		b.Entries, b.Grouped = e.group(expr, b), b.Entries
	}
	count := len(b.Entries)
	n := e.collection(expr, b)
	if len(b.Entries) < count {
		e.raise(e.failure(expr, n)) // two elements gave the same key
	}
	return n
}

func keepsKeys(expr *hclsyntax.ForExpr) bool {
	key, ok := expr.KeyExpr.(*hclsyntax.ScopeTraversalExpr)
	return ok && len(key.Traversal) == 1 && key.Traversal.RootName() == expr.KeyVar
}

// iteration evaluates one turn. For an element that the condition drops, the key and the value serve only to explain it.
func (e *env) iteration(expr *hclsyntax.ForExpr, member *Node) (entry Entry, kept, sure bool) {
	entry.From, kept, sure = member, true, true
	if expr.CondExpr != nil {
		entry.Guard = e.asCondition(e.eval(expr.CondExpr))
		if kept, sure = entry.Guard.Truth(); !kept {
			e = e.quiet()
		}
		kept = kept || !sure
	}
	if expr.KeyExpr != nil {
		label := e.eval(expr.KeyExpr)
		name, ok := label.Text()
		if kept && !ok && label.Known() {
			label = e.failure(nil, label)
		}
		if entry.Name = name; kept {
			entry.Label, sure = label, sure && ok
		}
	}
	if kept {
		entry.node = e.eval(expr.ValExpr)
	} else {
		entry.lazy = e.later(expr.ValExpr)
	}
	return entry, kept, sure
}

func (e *env) group(expr *hclsyntax.ForExpr, all *Collection) []Entry {
	groups := map[string]*Collection{}
	var entries []Entry
	for _, s := range all.Entries {
		if groups[s.Name] == nil {
			groups[s.Name] = &Collection{Bases: all.Bases, Rekeyed: true, Grouped: all.Entries}
			entries = append(entries, s)
		}
		groups[s.Name].Entries = append(groups[s.Name].Entries, s)
	}
	for i := range entries {
		entries[i].node = e.collection(expr, groups[entries[i].Name])
	}
	return entries
}

func (e *env) splat(expr *hclsyntax.SplatExpr) *Node {
	source := e.eval(expr.Source)
	each := func(item *Node) *Node {
		return (&env{module: e.module, outer: e, item: expr.Item, bound: item, raised: e.raised, loops: e.loops}).eval(expr.Each)
	}
	switch {
	case !source.Known():
		_, members := e.iterations(expr, source)
		return e.opaque(expr, each(members[0]))
	case source.IsNull() && !isNoList(source) && exactlyTyped(source), source.IsNull() && source.container().IsSetType():
		return e.failure(expr, source)
	case source.IsNull():
		return e.collection(expr, &Collection{Inputs: []*Node{source}})
	case !source.IsSequence():
		return e.collection(expr, &Collection{Entries: []Entry{{node: each(source)}}, Wrapped: source})
	}
	b := &Collection{Bases: []*Node{source}}
	for _, member := range source.Members() {
		b.Entries = append(b.Entries, Entry{node: each(member), From: member})
	}
	if source.container() != cty.NilType {
		b.container = e.splatType(expr, source)
	}
	return e.collection(expr, b)
}

// splatType is the list type of a splat over a list or a set. Members tell the type of the elements, and with none HCL has to.
func (e *env) splatType(expr *hclsyntax.SplatExpr, source *Node) cty.Type {
	// A key that is computed needs the scope, which HCL is not given here.
	if source.Len() == 0 && len(expr.Each.Variables()) == 0 {
		empty := hclsyntax.SplatExpr{Source: &hclsyntax.LiteralValueExpr{Val: source.Value()}, Each: expr.Each, Item: expr.Item}
		if v, problems := empty.Value(&hcl.EvalContext{}); problems.HasErrors() {
			e.raise(e.failure(expr, source))
		} else {
			return v.Type()
		}
	}
	return cty.List(cty.DynamicPseudoType)
}
