package cause

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// maxRekeyed bounds the pairing of lost keys with new ones, which is quadratic.
const maxRekeyed = 200

// A repetition is the count or for_each of one block in one module instance, with the keys that it had.
type repetition struct {
	in          addr.Module
	meta        *config.Meta
	stored      []addr.Key
	observation *narrow.Observation
	// rekeyed pairs each new key with the old one that it stands in for, and back.
	rekeyed map[addr.Key]addr.Key
	// divergences are the same for every instance.
	divergences func() []trace.Divergence
}

type repetitionKey struct {
	in   addr.Module
	meta *config.Meta
}

func repeats(meta *config.Meta) bool {
	return meta.Count != nil || meta.ForEach != nil || meta.Enabled != nil
}

// repeater is the place of the argument that repeats a block, or else its header.
func repeater(meta *config.Meta) hcl.Range {
	switch {
	case meta.Count != nil:
		return meta.Count.SrcRange
	case meta.ForEach != nil:
		return meta.ForEach.SrcRange
	}
	return meta.Header
}

func (a *analyzer) resourceRepetition(resource addr.Resource, block *config.Resource) *repetition {
	return a.repetitionOf(resource.Module, &block.Meta, func() []addr.Key { return a.storedKeys(resource, block) })
}

func (a *analyzer) callRepetition(in addr.Module, call *config.Call) *repetition {
	return a.repetitionOf(in, &call.Meta, func() []addr.Key {
		keys := a.stored().calls[in.Child(call.Name, addr.Key{})]
		if !a.Plan.Partial() {
			return keys
		}
		keys = slices.Clone(keys)
		for _, key := range a.planned.Expansion(in, &call.Meta).Keys {
			if !slices.ContainsFunc(a.changes, func(ch *instanceChange) bool { return in.Child(call.Name, key).Contains(ch.Addr.Module) }) {
				keys = append(keys, key)
			}
		}
		slices.SortFunc(keys, addr.Key.Compare)
		return slices.Compact(keys)
	})
}

// repetitionOf is nil for a block that does not repeat.
func (a *analyzer) repetitionOf(in addr.Module, meta *config.Meta, stored func() []addr.Key) *repetition {
	key := repetitionKey{in, meta}
	if r := a.repetition[key]; r != nil || !repeats(meta) {
		return r
	}
	r := &repetition{in: in, meta: meta, stored: stored()}
	r.observation = &narrow.Observation{
		Places:  func(w *trace.World) []trace.Place { return w.Expansion(in, meta).Node.Places(true) },
		Measure: r.distance,
	}
	// What is not planned, or not applied, may differ for that reason alone.
	r.observation.Unchanged = r.distance(a.planned) == narrow.Distance{} && len(a.Plan.Targets) == 0
	r.divergences = sync.OnceValue(func() []trace.Divergence {
		return trace.DivergeShape(a.planned.Expansion(in, meta).Node, a.applied.Expansion(in, meta).Node)
	})
	r.pairKeys(a.applied.Expansion(in, meta))
	a.repetition[key] = r
	return r
}

func (r *repetition) had(key addr.Key) bool {
	_, found := slices.BinarySearchFunc(r.stored, key, addr.Key.Compare)
	return found
}

// distance counts the keys that only the world, or only the state, has.
func (r *repetition) distance(w *trace.World) narrow.Distance {
	x := w.Expansion(r.in, r.meta)
	if !x.Known {
		return narrow.Distance{Unknown: true}
	}
	shared := 0
	for _, key := range x.Keys {
		if r.had(key) {
			shared++
		}
	}
	return narrow.Distance{Hard: len(x.Keys) + len(r.stored) - 2*shared}
}

// size is the count that the block had.
func (r *repetition) size() int {
	if len(r.stored) == 0 {
		return 0
	}
	last, _ := r.stored[len(r.stored)-1].Index()
	return last + 1
}

// pairKeys takes as many new keys as lost ones to be the same elements under other names.
func (r *repetition) pairKeys(x *trace.Expansion) {
	if r.meta.ForEach == nil || !x.Known {
		return
	}
	gained := slices.DeleteFunc(slices.Clone(x.Keys), r.had)
	lost := slices.DeleteFunc(slices.Clone(r.stored), func(key addr.Key) bool { _, named := key.Name(); return !named || x.Has(key) })
	if len(gained) != len(lost) || len(lost) > maxRekeyed {
		return
	}
	r.rekeyed = map[addr.Key]addr.Key{}
	for _, key := range gained {
		best := 0
		for i, old := range lost {
			if value.Resemblance(key.String(), old.String()) > value.Resemblance(key.String(), lost[best].String()) {
				best = i
			}
		}
		r.rekeyed[key], r.rekeyed[lost[best]] = lost[best], key
		lost = slices.Delete(lost, best, best+1)
	}
}

// questions asks why the old world has a key that the state lacks, or lacks one that it has.
func (r *repetition) questions(x *trace.Expansion, key addr.Key, gained bool) []invert.Alternatives {
	var questions []invert.Alternatives
	if other, paired := r.rekeyed[key]; paired && gained {
		questions = invert.Rekeyed(x, key, other)
	} else if paired {
		questions = invert.Rekeyed(x, other, key)
	}
	exact := len(questions) > 0 && slices.ContainsFunc(questions[0], func(s invert.Suspect) bool { return s.Exact && s.Kind != invert.Redirected })
	switch {
	case exact:
		return questions
	case gained:
		return invert.Gained(x, key, r.size())
	}
	return invert.Lost(x, key, r.size())
}
