package cause

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
)

func (a *analyzer) removedBlock(ch *instanceChange, l level, found *evidence.Finding) *Cause {
	module := a.Config.Module(l.in)
	if module.Downloaded {
		return a.moduleUpgrade(module, hcl.Range{}, l.name+" is no longer in it")
	}
	name := l.name
	if !l.in.IsRoot() {
		name = l.in.Static().String() + "." + name
	}
	switch found.Testimony {
	case evidence.Elsewhere:
		return a.missingCommit(found, hcl.Range{}, "it has "+name)
	case evidence.Refutes:
		return a.intern(name, &Cause{
			Kind: Unexplained, Summary: "The state has " + name + ", which no commit here has ever had",
			Evidence: []string{"It was applied from a branch that this clone lacks, or from work that was never committed"},
			Advice:   "run git fetch, and then tfblame again, before you let the plan destroy it",
		})
	}
	c := editAt(removedAt(found.Revision, l), name+" is no longer in the configuration", evidence.Blocks)
	for _, removed := range module.Removed {
		if traversal, _ := hcl.AbsTraversalForExpr(removed.From); removed.From != nil && addr.PathOf(traversal).String() == l.name {
			c.At = removed.Header
		}
	}
	if ch.Action == plan.Delete {
		c.Advice = "to keep the object, add a removed block with destroy = false; if it has a new name, a moved block"
	}
	c = a.intern(name, c)
	a.confirm(c, &link{found: found})
	return c
}

// removedAt is the present line at which a block stood in a revision, or else the revision's own line
// where the whole file is gone. It is zero if there is no revision.
func removedAt(r *evidence.Revision, l level) hcl.Range {
	if r == nil || declared(r.Config, l) == nil {
		return hcl.Range{}
	}
	header := declared(r.Config, l).Header
	at := hcl.Pos{Line: cmp.Or(r.Diff(header.Filename).Nearest(header.Start.Line), header.Start.Line), Column: 1}
	return hcl.Range{Filename: header.Filename, Start: at, End: at}
}

func (a *analyzer) repeatedOtherwise(l level, found *evidence.Finding) *Cause {
	if l.meta.Module.Downloaded {
		return a.moduleUpgrade(l.meta.Module, repeater(l.meta), l.name+" has other keys")
	}
	if found.Testimony == evidence.Elsewhere {
		return a.missingCommit(found, repeater(l.meta), "it gives the instances of "+l.name+" other keys")
	}
	c := editAt(repeater(l.meta), l.name+" gained or lost count or for_each, so its instances have other keys", evidence.Blocks)
	c.Advice = "add a moved block for each instance that should stay"
	a.blame(c, found)
	return a.intern(l.name, c)
}

// newReference blames a reference to a block that did not exist, since the reference must be as new as the block.
func (a *analyzer) newReference(ch *instanceChange, l *link, to *instanceChange) *Cause {
	reasons := a.actionReasons(to)
	if len(reasons) != 1 || !reasons[0].Cause.newBlock {
		return nil
	}
	if ch.Action == plan.Create && ch.block != nil && !ch.block.Module.Downloaded && !a.stored().headers[ch.block.Header] {
		c := a.blockIsNew(ch.block.Header, ch.Addr.Resource.Static().String(), true)
		a.blame(c, a.searchInstance(ch))
		return c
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
	c.Alternatives, c.ByLine = []hcl.Range{reasons[0].Cause.At}, true
	return a.intern("", c)
}

func (a *analyzer) blockIsNew(at hcl.Range, name string, soleReading bool) *Cause {
	c := editAt(at, name+" is new", evidence.Blocks.If(soleReading))
	c.newBlock = true
	return a.intern("", c)
}
