package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// header is the place of a change's block, or zero.
func (ch *instanceChange) header() hcl.Range {
	if ch.block == nil {
		return hcl.Range{}
	}
	return ch.block.Header
}

// place is the innermost argument or block that is written on the way to path, or else the change's own block.
func (ch *instanceChange) place(path plan.Path) hcl.Range { return ch.placeIn(path, nil) }

// placeIn is place with the value of path's top-level argument, which tells which of several blocks
// gives an element. Without it, each block counts as one element.
func (ch *instanceChange) placeIn(path plan.Path, argument *trace.Node) hcl.Range {
	if ch.block == nil {
		return hcl.Range{}
	}
	at, body := ch.block.Header, ch.block.Body
	for i, step := range path {
		name, named := step.Name()
		if !named {
			continue
		}
		if attribute := body.Attributes[name]; attribute != nil {
			return attribute.SrcRange
		}
		blocks := config.NestedBlocks(body, name)
		if len(blocks) == 0 {
			break
		}
		if i+1 == len(path) {
			return blocks[0].DefRange()
		}
		position, _ := path[i+1].Index()
		if argument != nil {
			element := argument.At(path[1 : i+2]...).Core.Range()
			position = slices.IndexFunc(blocks, func(block *hclsyntax.Block) bool { return block.Range().Overlaps(element) })
		}
		block := blocks[min(max(position, 0), len(blocks)-1)]
		contents := config.Contents(block)
		if at = block.DefRange(); len(contents) == 0 {
			break
		}
		body = contents[0]
	}
	return at
}
