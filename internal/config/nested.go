package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const dynamicKeyword = "dynamic"

// Dynamic is a block that generates nested blocks.
type Dynamic struct {
	Name     string // the type of the generated blocks
	Iterator string
	ForEach  *hclsyntax.Attribute // nil only in a configuration that Terraform refuses
}

// AsDynamic reads a dynamic block, and reports whether the block is one.
func AsDynamic(block *hclsyntax.Block) (Dynamic, bool) {
	if !IsDynamic(block) {
		return Dynamic{}, false
	}
	dynamic := Dynamic{Name: block.Labels[0], Iterator: block.Labels[0], ForEach: block.Body.Attributes["for_each"]}
	if named := block.Body.Attributes["iterator"]; named != nil {
		dynamic.Iterator = hcl.ExprAsKeyword(named.Expr)
	}
	return dynamic, true
}

// IsDynamic reports whether a nested block generates others.
func IsDynamic(block *hclsyntax.Block) bool {
	return block.Type == dynamicKeyword && len(block.Labels) == 1
}

// BlockName is the name under which the provider sees a nested block, dynamic or not.
func BlockName(block *hclsyntax.Block) string {
	if IsDynamic(block) {
		return block.Labels[0]
	}
	return block.Type
}

// Contents gives the body of a nested block, or the content of a dynamic one.
func Contents(block *hclsyntax.Block) []*hclsyntax.Body {
	if !IsDynamic(block) {
		return []*hclsyntax.Body{block.Body}
	}
	var bodies []*hclsyntax.Body
	for _, content := range block.Body.Blocks {
		bodies = append(bodies, content.Body)
	}
	return bodies
}

// NestedBlocks gives the blocks of a name in a body, dynamic ones included.
func NestedBlocks(body *hclsyntax.Body, name string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool { return BlockName(block) != name })
}

// Names lists the arguments and nested blocks that a body sets, sorted.
func Names(body *hclsyntax.Body) []string {
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		names = append(names, BlockName(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
