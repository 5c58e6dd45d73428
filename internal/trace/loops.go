package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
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

func (e *env) forExpr(expr *hclsyntax.ForExpr) *Node {
	collection := e.eval(expr.CollExpr)
	if collection.Known() && !collection.IsCollection() {
		return e.failure(expr, collection)
	}
	b := &Collection{Named: expr.KeyExpr != nil, Bases: []*Node{collection}, Rekeyed: !keepsKeys(expr)}
	known := collection.Known()
	labels, members := e.iterations(expr, collection)
	for i, member := range members {
		body := e.with(expr.ValVar, member).with(expr.KeyVar, labels[i])
		s, kept, sure := body.iteration(expr, member)
		known = known && sure
		if kept {
			b.Entries = append(b.Entries, s)
		} else {
			b.Dropped = append(b.Dropped, s)
		}
	}
	if !known {
		return e.opaque(expr, append(b.parts(), collection)...)
	}
	if expr.Group {
		b.Entries = e.group(expr, b)
	}
	return e.collection(expr, b)
}

func keepsKeys(expr *hclsyntax.ForExpr) bool {
	key, ok := expr.KeyExpr.(*hclsyntax.ScopeTraversalExpr)
	return ok && len(key.Traversal) == 1 && key.Traversal.RootName() == expr.KeyVar
}

func (e *env) iteration(expr *hclsyntax.ForExpr, member *Node) (s Entry, kept, sure bool) {
	s.From, kept, sure = member, true, true
	if expr.CondExpr != nil {
		s.Guard = e.eval(expr.CondExpr)
		kept, sure = s.Guard.Truth()
		kept = kept || !sure
	}
	if expr.KeyExpr != nil {
		label := e.eval(expr.KeyExpr)
		name, ok := label.Text()
		if s.Name = name; kept {
			s.Label, sure = label, sure && ok
		}
	}
	if kept {
		s.node = e.eval(expr.ValExpr)
	} else {
		s.lazy = e.later(expr.ValExpr)
	}
	return s, kept, sure
}

func (e *env) group(expr *hclsyntax.ForExpr, all *Collection) []Entry {
	groups := map[string]*Collection{}
	var slots []Entry
	for _, s := range all.Entries {
		if groups[s.Name] == nil {
			groups[s.Name] = &Collection{Bases: all.Bases, Rekeyed: true}
			slots = append(slots, s)
		}
		groups[s.Name].Entries = append(groups[s.Name].Entries, s)
	}
	for i := range slots {
		slots[i].node = e.collection(expr, groups[slots[i].Name])
	}
	return slots
}

func (e *env) splat(expr *hclsyntax.SplatExpr) *Node {
	source := e.eval(expr.Source)
	each := func(item *Node) *Node {
		return (&env{module: e.module, outer: e, item: expr.Item, bound: item}).eval(expr.Each)
	}
	switch {
	case !source.Known():
		_, members := e.iterations(expr, source)
		return e.opaque(expr, each(members[0]))
	case source.IsNull():
		return e.collection(expr, &Collection{Inputs: []*Node{source}})
	case !source.IsSequence():
		return e.collection(expr, &Collection{Entries: []Entry{{node: each(source)}}})
	}
	b := &Collection{Bases: []*Node{source}}
	for _, member := range source.Members() {
		b.Entries = append(b.Entries, Entry{node: each(member), From: member})
	}
	return e.collection(expr, b)
}
