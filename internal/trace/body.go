package trace

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// body gives a block as an object. Nested blocks of one type, written or dynamic, make one list.
func (e *env) body(body *hclsyntax.Body, header hcl.Range) *Node {
	b := &Collection{Named: true, Written: true, Block: true, header: header}
	for name, attribute := range body.Attributes {
		b.Entries = append(b.Entries, Entry{Name: name, lazy: func() *Node { return e.eval(attribute.Expr) }})
	}
	byType := map[string][]*hclsyntax.Block{}
	for _, block := range body.Blocks {
		name := block.Type
		if isDynamic(block) {
			name = block.Labels[0]
		}
		byType[name] = append(byType[name], block)
	}
	for name, blocks := range byType {
		b.Entries = append(b.Entries, Entry{Name: name, lazy: func() *Node { return e.blocks(blocks, header) }})
	}
	return e.collection(nil, b)
}

func isDynamic(block *hclsyntax.Block) bool {
	return block.Type == "dynamic" && len(block.Labels) == 1 && block.Body.Attributes["for_each"] != nil
}

func (e *env) blocks(blocks []*hclsyntax.Block, parent hcl.Range) *Node {
	b := &Collection{Written: true, Block: true, header: parent, Rekeyed: true}
	var unknown []*Node
	for _, block := range blocks {
		if !isDynamic(block) {
			b.Entries = append(b.Entries, Entry{node: e.body(block.Body, block.DefRange())})
			continue
		}
		collection, slots := e.dynamic(block)
		b.Bases, b.Entries = append(b.Bases, collection), append(b.Entries, slots...)
		if !collection.Known() {
			unknown = append(unknown, collection)
		}
	}
	if len(unknown) > 0 {
		return e.opaque(unknown[0].Expr, append(unknown, b.parts()...)...)
	}
	return e.collection(nil, b)
}

func (e *env) dynamic(block *hclsyntax.Block) (collection *Node, slots []Entry) {
	forEach := block.Body.Attributes["for_each"].Expr
	collection = e.eval(forEach)
	iterator := block.Labels[0]
	if named := block.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	labels, members := e.iterations(forEach, collection)
	for _, content := range block.Body.Blocks {
		for i, member := range members {
			inner := e.with(iterator, e.pair(labels[i], member))
			slots = append(slots, Entry{node: inner.body(content.Body, block.DefRange()), From: member})
		}
	}
	return collection, slots
}

// pair is the object behind each, or behind a dynamic block's iterator.
func (e *env) pair(key, member *Node) *Node {
	return e.collection(nil, &Collection{Named: true, Entries: []Entry{{Name: "key", node: key}, {Name: "value", node: member}}})
}
