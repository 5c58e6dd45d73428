package cause

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
)

func (a *analyzer) removedBlock(ch *instanceChange, l level) *Cause {
	module := a.Config.Module(l.in)
	if module.Downloaded {
		return a.moduleUpgrade(module, hcl.Range{}, l.name+" is no longer in it")
	}
	name := l.name
	if !l.in.IsRoot() {
		name = l.in.Static().String() + "." + name
	}
	c := editAt(a.past.removedAt(l), name+" is no longer in the configuration", evidence.Blocks)
	for _, removed := range module.Removed {
		if traversal, _ := hcl.AbsTraversalForExpr(removed.From); removed.From != nil && PathOf(traversal).String() == l.name {
			c.At = removed.Header
		}
	}
	if ch.Action == plan.Delete {
		c.Advice = "to keep the object, add a removed block with destroy = false; if it has a new name, a moved block"
	}
	return a.intern(name, c)
}

func (a *analyzer) repeatedOtherwise(l level) *Cause {
	if l.meta.Module.Downloaded {
		return a.moduleUpgrade(l.meta.Module, repeater(l.meta), l.name+" has other keys")
	}
	c := editAt(repeater(l.meta), l.name+" gained or lost count or for_each, so its instances have other keys", evidence.Blocks)
	c.Advice = "add a moved block for each instance that should stay"
	return a.intern(l.name, c)
}

// newReference blames a reference to a block that did not exist, since the reference must be as new as the block.
func (a *analyzer) newReference(ch *instanceChange, l *link, to *instanceChange) *Cause {
	reasons := a.actionReasons(to)
	if len(reasons) != 1 || !reasons[0].Cause.newBlock {
		return nil
	}
	if ch.Action == plan.Create && ch.block != nil && !ch.block.Module.Downloaded && !a.stored().headers[ch.block.Header] {
		return a.blockIsNew(ch.block.Header, ch.Addr.Resource.Static().String(), true)
	}
	reference := l.trail.Owned()
	// Inside a new module every reference is new. The one that counts names the module.
	for at := l.trail; at != nil; at = at.Next {
		if at.At.Filename == reasons[0].Cause.At.Filename && !at.Downloaded {
			reference = at
			break
		}
	}
	if reference == nil || ch.Action == plan.Create {
		return nil
	}
	l.trail = reference.Next
	c := editAt(reference.At, l.path.String()+" now refers to "+to.Addr.Resource.Static().String()+", which is new", evidence.Blocks)
	c.Alternatives = []hcl.Range{reasons[0].Cause.At}
	return a.intern("", c)
}

func (a *analyzer) blockIsNew(at hcl.Range, name string, soleReading bool) *Cause {
	c := editAt(at, name+" is new", evidence.Blocks.If(soleReading))
	c.newBlock = true
	return a.intern("", c)
}
