package cause

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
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
		l.stored = a.stored().modules[module]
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

// instanceLink is the model of the links for an instance that comes or goes.
func (a *analyzer) instanceLink(ch *instanceChange) link {
	found := a.searchInstance(ch)
	return link{forces: true, found: found, missing: found.Testimony == evidence.Elsewhere}
}

// declared finds the block or the call of a step in some version of the configuration, or gives nil.
func declared(cfg *config.Config, l level) *config.Meta {
	module := cfg.Module(l.in)
	if module == nil {
		return nil
	}
	if name, isCall := strings.CutPrefix(l.name, "module."); isCall && module.Calls[name] != nil {
		return &module.Calls[name].Meta
	}
	if instance, err := addr.ParseInstance(l.name); err == nil {
		if instance.Module = module.Addr; module.Resources[instance.Resource] != nil {
			return &module.Resources[instance.Resource].Meta
		}
	}
	return nil
}

// created finds why an instance is new: at each step of its address that the state lacks, the
// block may be new or may have gained the key.
func (a *analyzer) created(ch *instanceChange) {
	if a.deletedOutside(ch) {
		return
	}
	if a.Config == nil {
		a.withoutConfiguration(ch)
		return
	}
	if a.missingFromState(ch) {
		return
	}
	model := a.instanceLink(ch)
	var suspects invert.Alternatives
	var observation *narrow.Observation
	factor := 1.0
	for _, l := range a.levels(ch.Addr) {
		if l.stored || l.meta == nil {
			continue
		}
		found := a.newBlock(l)
		if r := l.repetition; r != nil {
			x := a.applied.Expansion(l.in, l.meta)
			if (!x.Known || !x.Has(l.key)) && len(suspects) == 0 && a.follow(ch, link{forces: true}, r.divergences()) {
				return
			}
			found = append(found, gains(r, x, l.key, len(found) > 0)...)
			if observation == nil {
				observation = r.observation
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
	if len(suspects) == 0 && ch.block != nil {
		suspects = invert.Alternatives{newBlockAt(&ch.block.Meta, ch.Addr.Resource.Static().String())}
		suspects[0].Exact = false
	}
	if len(suspects) > 0 {
		a.askAboutInstance(ch, model, observation, []invert.Alternatives{suspects})
	}
}

func (a *analyzer) newBlock(l level) []invert.Suspect {
	if a.stored().headers[l.meta.Header] || l.repetition != nil && len(l.repetition.stored) > 0 {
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
func (a *analyzer) deleted(ch *instanceChange) {
	if a.Config == nil {
		a.withoutConfiguration(ch)
		return
	}
	for _, l := range a.levels(ch.Addr) {
		if l.meta == nil {
			model := a.instanceLink(ch)
			model.cause = a.removedBlock(ch, l, model.found)
			ch.add(&model)
			return
		}
		now := a.planned.Expansion(l.in, l.meta)
		if _, named := l.key.Name(); (l.meta.ForEach != nil) != named || (l.meta.Count != nil || named) == l.key.IsNone() {
			model := a.instanceLink(ch)
			model.cause = a.repeatedOtherwise(l, model.found)
			ch.add(&model)
			return
		}
		if now.Known && now.Has(l.key) || !now.Known && l.in != ch.Addr.Module && ch.Reason != plan.NoModule {
			continue
		}
		old := a.applied.Expansion(l.in, l.meta)
		if old.Has(l.key) && a.follow(ch, link{forces: true}, l.repetition.divergences()) {
			return
		}
		a.askAboutInstance(ch, a.instanceLink(ch), l.repetition.observation, l.repetition.questions(old, l.key, false))
		return
	}
}
