package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// weightNewBlock puts a new block just behind a changed literal, such as a flag that its count reads.
const weightNewBlock = 0.95

// A level is one step of an instance's address: a module call, or the resource itself.
type level struct {
	in   addr.Module // the module instance that declares it
	name string
	key  addr.Key
	// meta is nil where the configuration lacks the block, and repetition where it does not repeat.
	meta       *config.Meta
	repetition *repetition
	// stored is set where the state holds something at or under this step.
	stored bool
}

// String is the address of the step's block, without its own key.
func (l level) String() string {
	if l.in.IsRoot() {
		return l.name
	}
	return l.in.String() + "." + l.name
}

// steps lists the steps of an address from the root down, with only their names and keys.
func steps(instance addr.Instance) []level {
	levels := []level{{in: instance.Module, name: localName(instance.Resource), key: instance.Key}}
	for module := instance.Module; !module.IsRoot(); {
		in, name, key := module.Split()
		levels, module = append(levels, level{in: in, name: "module." + name, key: key}), in
	}
	slices.Reverse(levels)
	return levels
}

// levels describes the steps of an address, as far as the configuration has them.
func (a *analyzer) levels(instance addr.Instance) []level {
	levels := steps(instance)
	last := len(levels) - 1
	for i := range last {
		l, module := &levels[i], levels[i+1].in
		l.stored = a.census().modules[module]
		call := a.call(module)
		if call != nil {
			l.meta, l.repetition = &call.Meta, a.callRepetition(l.in, call)
		}
		if call == nil || call.Child == nil {
			return levels[:i+1]
		}
	}
	if block := a.block(instance.Resource); block != nil {
		levels[last].meta, levels[last].repetition = &block.Meta, a.resourceRepetition(instance.Resource, block)
	}
	return levels
}

// created finds why an instance is new: at each step of its address that the state lacks, the
// block may be new or may have gained the key.
func (a *analyzer) created(s *subject) {
	if a.deletedOutside(s) {
		return
	}
	if a.Config == nil {
		a.withoutConfiguration(s)
		return
	}
	var suspects invert.Alternatives
	var witness *narrow.Observation
	factor := 1.0
	for _, l := range a.levels(s.Addr) {
		if l.stored || l.meta == nil {
			continue
		}
		found := a.newBlock(l)
		if r := l.repetition; r != nil {
			x := a.applied.Expansion(l.in, l.meta)
			if (!x.Known || !x.Has(l.key)) && len(suspects) == 0 && a.follow(s, link{forces: true}, r.divergences()) {
				return
			}
			found = append(found, gains(r, x, l.key, len(found) > 0)...)
			if witness == nil {
				witness = r.witness
			}
		}
		for i := range found {
			found[i].Weight *= factor
		}
		// A module that held nothing may have been called all along, but seldom is.
		if suspects = append(suspects, found...); len(found) > 0 {
			factor *= 0.5
		}
	}
	if len(suspects) == 0 && s.block != nil {
		suspects = invert.Alternatives{newBlockAt(&s.block.Meta, s.Addr.Resource.Static().String())}
		suspects[0].Exact = false
	}
	if len(suspects) > 0 {
		a.ask(s, link{forces: true}, witness, []invert.Alternatives{suspects})
	}
}

func (a *analyzer) newBlock(l level) []invert.Suspect {
	if a.census().headers[l.meta.Header] || l.repetition != nil && len(l.repetition.stored) > 0 {
		return nil
	}
	return []invert.Suspect{newBlockAt(l.meta, l.name)}
}

func newBlockAt(meta *config.Meta, name string) invert.Suspect {
	return invert.Suspect{Kind: invert.Added, Exact: true, At: meta.Header, Module: meta.Module, Name: name, Weight: weightNewBlock}
}

// gains lists the edits that give a block a key. If the block may be new, only a switch competes with that.
func gains(r *repetition, x *trace.Expansion, key addr.Key, mayBeNew bool) []invert.Suspect {
	suspects := slices.Concat(r.questions(x, key, true)...)
	for i := range suspects {
		if s := &suspects[i]; mayBeNew && !r.meta.Module.Downloaded && !s.Switches() {
			s.Weight *= 0.6
		}
	}
	return suspects
}

// deleted finds the first step of an instance's address that the configuration no longer gives.
func (a *analyzer) deleted(s *subject) {
	if a.Config == nil {
		a.withoutConfiguration(s)
		return
	}
	for _, l := range a.levels(s.Addr) {
		if l.meta == nil {
			s.add(&link{cause: a.removedBlock(s, l), forces: true})
			return
		}
		now := a.planned.Expansion(l.in, l.meta)
		if _, named := l.key.Name(); (l.meta.ForEach != nil) != named || (l.meta.Count != nil || named) == l.key.IsNone() {
			s.add(&link{cause: a.repeatedOtherwise(l), forces: true})
			return
		}
		if now.Known && now.Has(l.key) || !now.Known && l.in != s.Addr.Module && s.Reason != plan.NoModule {
			continue
		}
		old := a.applied.Expansion(l.in, l.meta)
		if old.Has(l.key) && a.follow(s, link{forces: true}, l.repetition.divergences()) {
			return
		}
		a.ask(s, link{forces: true}, l.repetition.witness, l.repetition.questions(old, l.key, false))
		return
	}
}

func (a *analyzer) removedBlock(s *subject, l level) *Cause {
	module := a.Config.Module(l.in)
	if module.Downloaded {
		return a.moduleUpgrade(module, hcl.Range{}, l.name+" is no longer in it")
	}
	name := l.name
	if !l.in.IsRoot() {
		name = l.in.Static().String() + "." + name
	}
	c := &Cause{Kind: Edit, Proven: true, Summary: name + " is no longer in the configuration", At: a.past.removedAt(l)}
	for _, removed := range module.Removed {
		if traversal, _ := hcl.AbsTraversalForExpr(removed.From); removed.From != nil && PathOf(traversal).String() == l.name {
			c.At = removed.Header
		}
	}
	if s.Action == plan.Delete {
		c.Advice = "to keep the object, add a removed block with destroy = false; if it has a new name, a moved block"
	}
	return a.intern(name, c)
}

func (a *analyzer) repeatedOtherwise(l level) *Cause {
	if l.meta.Module.Downloaded {
		return a.moduleUpgrade(l.meta.Module, repeater(l.meta), l.name+" has other keys")
	}
	return a.intern(l.name, &Cause{
		Kind: Edit, Proven: true, At: repeater(l.meta), Summary: l.name + " gained or lost count or for_each, so its instances have other keys",
		Advice: "add a moved block for each instance that should stay",
	})
}

// newReference blames a reference to a block that did not exist, since the reference must be as new as the block.
func (a *analyzer) newReference(s *subject, l *link, to *subject) *Cause {
	reasons := a.actionReasons(to)
	if len(reasons) != 1 || !reasons[0].Cause.newBlock {
		return nil
	}
	if s.Action == plan.Create && s.block != nil && !s.block.Module.Downloaded && !a.census().headers[s.block.Header] {
		return a.blockIsNew(s.block.Header, s.Addr.Resource.Static().String(), true)
	}
	reference := l.trail.Owned()
	// Inside a new module every reference is new. The one that counts names the module.
	for at := l.trail; at != nil; at = at.Next {
		if at.At.Filename == reasons[0].Cause.At.Filename && !at.Downloaded {
			reference = at
			break
		}
	}
	if reference == nil || s.Action == plan.Create {
		return nil
	}
	l.trail = reference.Next
	return a.intern("", &Cause{
		Kind: Edit, Proven: true, At: reference.At, Alternatives: []hcl.Range{reasons[0].Cause.At},
		Summary: l.path.String() + " now refers to " + to.Addr.Resource.Static().String() + ", which is new",
	})
}

func (a *analyzer) blockIsNew(at hcl.Range, name string, proven bool) *Cause {
	return a.intern("", &Cause{Kind: Edit, Proven: proven, At: at, Summary: name + " is new", newBlock: true})
}
