package lifecycle

import (
	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// CreateFirst maps each managed block for which create_before_destroy holds to the block that sets it.
type CreateFirst map[addr.Resource]addr.Resource

// SpreadCreateFirst hands create_before_destroy on to all that a block with it depends on, as
// Terraform's ForcedCBDTransformer does. upstream gives those blocks, direct or not: pass
// Graph.Upstream. The configuration may be nil.
func SpreadCreateFirst(cfg *config.Config, upstream func(addr.Resource) []addr.Resource) CreateFirst {
	if cfg == nil {
		return nil
	}
	spread := CreateFirst{}
	var setters []addr.Resource
	for _, block := range cfg.Resources() {
		if config.Flag(block.CreateBeforeDestroy, false) {
			spread[block.Addr], setters = block.Addr, append(setters, block.Addr)
		}
	}
	for _, setter := range setters {
		for _, heir := range upstream(setter) {
			if _, has := spread[heir]; !has && heir.Mode == addr.Managed {
				spread[heir] = setter
			}
		}
	}
	return spread
}

// SetBy reports whether create_before_destroy holds for the resource, and which block sets it: its
// own, or one that depends on it.
func (c CreateFirst) SetBy(resource addr.Resource) (setter addr.Resource, holds bool) {
	setter, holds = c[resource.Static()]
	return setter, holds
}

// PreventsDestroy reports whether prevent_destroy is a constant true. The block may be nil.
func PreventsDestroy(block *config.Resource) bool {
	return block != nil && config.Flag(block.PreventDestroy, false)
}
