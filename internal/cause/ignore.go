package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// ignores reports whether ignore_changes covers the path.
func (ch *instanceChange) ignores(path plan.Path) bool {
	return ch.block != nil && ignored(ch.block, path)
}

func ignored(block *config.Resource, path plan.Path) bool {
	return block.IgnoreAll != nil || slices.ContainsFunc(block.IgnoreChanges, func(entry config.Entry) bool {
		prefix := PathOf(entry.Traversal)
		return len(prefix) > 0 && path.HasPrefix(prefix)
	})
}

// PathOf is the path that a traversal spells.
func PathOf(traversal hcl.Traversal) plan.Path {
	var path plan.Path
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			path = append(path, addr.NameKey(step.Name))
		case hcl.TraverseAttr:
			path = append(path, addr.NameKey(step.Name))
		case hcl.TraverseIndex:
			name, _ := value.Text(step.Key)
			key := addr.NameKey(name)
			if index, ok := value.Number(step.Key); ok && step.Key.Type() == cty.Number {
				key = addr.IndexKey(int(index))
			}
			path = append(path, key)
		}
	}
	return path
}
