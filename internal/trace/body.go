package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/config"
)

// body gives a block as an object. Nested blocks of one type, written or dynamic, make one list.
func (e *env) body(body *hclsyntax.Body, header hcl.Range) *Node {
	b := &Collection{Named: true, Written: true, Block: true, header: header}
	for name, attribute := range body.Attributes {
		b.Entries = append(b.Entries, Entry{Name: name, lazy: func() *Node { return e.blockArgument(attribute) }})
	}
	byType := map[string][]*hclsyntax.Block{}
	for _, block := range body.Blocks {
		name := config.BlockName(block)
		byType[name] = append(byType[name], block)
	}
	for name, blocks := range byType {
		b.Entries = append(b.Entries, Entry{Name: name, lazy: func() *Node { return e.blocks(blocks, header) }})
	}
	return e.collection(nil, b)
}

// blockArgument evaluates an argument once for all the instances of a block, if it names neither count nor each.
func (e *env) blockArgument(attribute *hclsyntax.Attribute) *Node {
	if e.outer != e.env || e.loops != nil || e.world.tracer.names(attribute.Expr, e.symbol) {
		return e.eval(attribute.Expr)
	}
	return remember(e.module, attribute, func() *Node { return e.env.eval(attribute.Expr) })
}

// names reports whether an expression refers to the symbol.
func (t *Tracer) names(expr hclsyntax.Expression, symbol string) bool {
	roots, listed := t.roots[expr]
	if !listed {
		for _, traversal := range expr.Variables() {
			roots = append(roots, traversal.RootName())
		}
		t.roots[expr] = roots
	}
	return slices.Contains(roots, symbol)
}

func (e *env) blocks(blocks []*hclsyntax.Block, parent hcl.Range) *Node {
	b := &Collection{Written: true, Block: true, header: parent, Rekeyed: true}
	var unknown []*Node
	for _, block := range blocks {
		dynamic, _ := config.AsDynamic(block)
		if dynamic.ForEach == nil {
			b.Entries = append(b.Entries, Entry{node: e.body(block.Body, block.DefRange())})
			continue
		}
		collection, entries := e.dynamic(block, dynamic)
		b.Bases, b.Entries = append(b.Bases, collection), append(b.Entries, entries...)
		if !collection.Known() {
			unknown = append(unknown, collection)
		}
	}
	if len(unknown) > 0 {
		return e.opaque(unknown[0].Expr, append(unknown, b.parts()...)...)
	}
	return e.collection(nil, b)
}

func (e *env) dynamic(block *hclsyntax.Block, dynamic config.Dynamic) (collection *Node, entries []Entry) {
	forEach := dynamic.ForEach.Expr
	if e.loops != nil && *e.loops.stopped {
		return e.tooLarge(forEach, limitLoops), nil
	}
	collection = e.eval(forEach)
	labels, members := e.iterations(forEach, collection)
	loops := e.enterLoop(len(members))
	// A block's content is evaluated when it is wanted, so other work falls between its steps.
	later := &nest{turns: loops.turns, stopped: loops.stopped, inputs: loops.inputs}
	for _, content := range block.Body.Blocks {
		for i, member := range members {
			if !loops.turn(e.world.tracer) {
				return e.tooLarge(forEach, limitLoops, collection), nil
			}
			inner := e.with(dynamic.Iterator, e.pair(labels[i], member))
			inner.loops = later
			entries = append(entries, Entry{node: inner.body(content.Body, block.DefRange()), From: member})
		}
	}
	return collection, entries
}

// pair is the object behind each, or behind a dynamic block's iterator.
func (e *env) pair(key, member *Node) *Node {
	return e.collection(nil, &Collection{Named: true, Entries: []Entry{{Name: "key", node: key}, {Name: "value", node: member}}})
}
