package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/identity"
)

// relabelledIn gives the address of an instance in a revision that has its block under another name.
// No plan shows a move that was made with terraform state mv.
func (a *analyzer) relabelledIn(r *evidence.Revision, instance addr.Instance) (addr.Instance, bool) {
	if instance.Mode != addr.Managed || r.Config.Resource(instance.Resource) != nil || a.hasMovedBlock(instance.Resource) {
		return instance, false
	}
	relabelled, compared := a.relabelled[r]
	if !compared {
		relabelled = identity.Relabelled(r.Config, a.Config)
		a.relabelled[r] = relabelled
	}
	own := instance.Steps()
	block, err := addr.ParseInstance(relabelled.Formerly(own))
	if err != nil || r.Config.Resource(block.Resource) == nil {
		// The edit itself may hide the likeness of a short block.
		gone, come := onlyIn(r.Config, a.Config, instance.Type), onlyIn(a.Config, r.Config, instance.Type)
		if len(gone) != 1 || len(come) != 1 {
			return instance, false
		}
		block = addr.Instance{Resource: gone[0]}
	}
	former := block.Steps()
	for i := 1; i <= min(len(own), len(former)); i++ {
		former[len(former)-i].Key = own[len(own)-i].Key
	}
	instance, err = addr.ParseInstance(addr.Relative(former))
	return instance, err == nil && a.Index.Change(instance) == nil
}

// hasMovedBlock reports whether a moved block leads to the resource. A plan that moves nothing shows it applied.
func (a *analyzer) hasMovedBlock(resource addr.Resource) bool {
	module := a.Config.Module(resource.Module)
	return module != nil && slices.ContainsFunc(module.Moved, func(moved *config.Refactoring) bool {
		if moved.To == nil {
			return false
		}
		to, _ := hcl.AbsTraversalForExpr(moved.To)
		return addr.PathOf(to).String() == localName(resource)
	})
}

// onlyIn lists the managed blocks of a type that one configuration has and another lacks.
func onlyIn(cfg, other *config.Config, typeName string) (blocks []addr.Resource) {
	for _, block := range cfg.Resources() {
		if block.Addr.Mode == addr.Managed && block.Addr.Type == typeName && other.Resource(block.Addr) == nil {
			blocks = append(blocks, block.Addr)
		}
	}
	return blocks
}
