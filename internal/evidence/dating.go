package evidence

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A large state is sampled: the first instances of each block, and the first blocks.
const (
	datedPerBlock = 3
	maxDated      = 1500
)

// appliedSince counts the signs that a commit, or a later one, has been applied.
// It gives 0 where the commit's apply seems to have stopped halfway.
func (h *History) appliedSince(c crossing) int {
	before, after := c.revision, h.at(c.later, c.entry.Hash)
	signs := h.signs(before, h.present)
	if after == nil {
		return signs
	}
	own, later := h.signs(before, after), h.signs(after, h.present)
	if later == 0 && h.halfApplied(before, after, own) {
		return 0
	}
	return max(signs, own+later)
}

// halfApplied reports whether a commit has more changes that the state lacks than signs of being applied,
// or an instance that is still to come or go. No provider's quirk explains the latter.
func (h *History) halfApplied(before, after *Revision, applied int) bool {
	pending := h.signs(after, before)
	if applied == 0 || pending > applied {
		return true
	}
	tried := 0
	for _, change := range h.plan.Changes {
		if change.Action != plan.Create && change.Action != plan.Delete || change.Deposed != "" || h.index.Drift(change.Addr) != nil {
			continue
		}
		had, _ := before.Has(change.Addr)
		// Plan text does not say whether something outside deleted an object.
		if has, _ := after.Has(change.Addr); has != had && has == (change.Action == plan.Create) && (!h.plan.Partial() || pending >= applied) {
			return true
		}
		if tried++; tried == maxDated {
			break
		}
	}
	return false
}

// signs counts the arguments and blocks in which the state is as one revision has it, and not as the other.
func (h *History) signs(other, fitting *Revision) int {
	key := [2]*Revision{other, fitting}
	count, counted := h.applied[key]
	if counted || other == fitting {
		return count
	}
	blocks := fitting.Config.Resources()
	for _, block := range blocks[:min(len(blocks), maxDated)] {
		if block.Addr.Mode == addr.Managed {
			count += h.signsInBlock(block, other, fitting)
		}
	}
	blocks = other.Config.Resources()
	for _, block := range blocks[:min(len(blocks), maxDated)] {
		if block.Addr.Mode == addr.Managed && h.wasRemoved(block, other, fitting) {
			count++
		}
	}
	h.applied[key] = count
	return count
}

// ends gives the first instances and the last, which is where a count grows.
func ends(instances []addr.Instance) []addr.Instance {
	if len(instances) <= datedPerBlock {
		return instances
	}
	return append(slices.Clip(instances[:datedPerBlock-1]), instances[len(instances)-1])
}

func (h *History) signsInBlock(block *config.Resource, other, fitting *Revision) int {
	arguments := map[string]bool{}
	for _, instance := range ends(fitting.World().Instances(block)) {
		change := h.index.Change(instance)
		if !h.inState(instance) || change != nil && (change.Importing || change.MovedFrom != nil) {
			continue
		}
		switch has, known := other.Has(instance); {
		case known && !has && !renamedBetween(block, other, fitting):
			arguments[""] = true
		case has:
			h.compareArguments(instance, other, fitting, arguments)
		}
	}
	return len(arguments)
}

// renamedBetween reports whether the block may be one of the other revision's under a new name. An
// object can be given its new address with terraform state mv, ahead of any apply.
func renamedBetween(block *config.Resource, other, fitting *Revision) bool {
	return other.Config.Resource(block.Addr) == nil && slices.ContainsFunc(other.Config.Resources(), func(old *config.Resource) bool {
		return old.Addr.Type == block.Addr.Type && old.Addr.Mode == addr.Managed && fitting.Config.Resource(old.Addr) == nil
	})
}

// wasRemoved reports whether only the other revision gives an instance, and the state lacks it.
func (h *History) wasRemoved(block *config.Resource, other, fitting *Revision) bool {
	return slices.ContainsFunc(ends(other.World().Instances(block)), func(instance addr.Instance) bool {
		had, _ := other.Has(instance)
		has, known := fitting.Has(instance)
		return had && known && !has && h.listsAll() && !h.inState(instance) && h.index.ChangeFrom(instance) == nil && !renamedBetween(block, fitting, other)
	})
}

// listsAll reports whether an object that the plan leaves out is one that does not change.
func (h *History) listsAll() bool {
	return !h.plan.Partial() || !h.plan.Incomplete && !h.plan.Errored && !h.plan.Targeted
}

func (h *History) inState(instance addr.Instance) bool {
	if change := h.index.Change(instance); change != nil {
		return change.Before != nil
	}
	if h.plan.Prior[instance] != nil || !h.plan.Partial() {
		return h.plan.Prior[instance] != nil
	}
	has, _ := h.present.Has(instance)
	return has && h.listsAll()
}

// compareArguments marks the arguments that have a part which only the fitting revision gives as it is stored.
func (h *History) compareArguments(instance addr.Instance, other, fitting *Revision, marked map[string]bool) {
	wrong, right := other.World().Body(instance), fitting.World().Body(instance)
	if wrong == nil || right == nil {
		return
	}
	for _, key := range right.Keys() {
		name, _ := key.Name()
		miss, fit := wrong.Member(key), right.Member(key)
		if marked[name] || miss.Missing() || fit.Sensitive() && h.plan.Partial() || value.Same(miss.Value(), fit.Value()) {
			continue
		}
		stored, planned, known := h.storedArgument(instance, key)
		if !known {
			continue
		}
		left := trace.Mismatches(fit, stored, planned)
		marked[name] = slices.ContainsFunc(trace.Mismatches(miss, stored, planned), func(m trace.Mismatch) bool {
			return h.isSign(instance, slices.Concat(plan.Path{key}, m.Path), m, fit) && Cured(m, left)
		})
		if !marked[name] {
			delete(marked, name)
		}
	}
}

// storedArgument gives what the last apply left in an argument. Plan text shows only what changes; the
// rest is as the present configuration gives it.
func (h *History) storedArgument(instance addr.Instance, key addr.Key) (stored, planned cty.Value, known bool) {
	if !h.plan.Partial() {
		object := cmp.Or(h.plan.Previous[instance], h.plan.Prior[instance])
		if change := h.index.Change(instance); object == nil && change != nil {
			object = change.Before
		}
		return value.At(object.Value(), key), cty.NilVal, true
	}
	if change := h.index.Change(instance); change != nil {
		if stored, planned = value.At(change.Before.Value(), key), value.At(change.After.Value(), key); !value.Alike(stored, planned) {
			return stored, planned, true
		}
	}
	body := h.present.World().Body(instance)
	if body == nil || !h.listsAll() {
		return value.Null, cty.NilVal, false
	}
	return body.Member(key).Value(), cty.NilVal, true
}

// isSign reports whether a mismatch shows that its revision is not the one that was applied. What a
// provider may fill in, respell or be told to ignore shows nothing.
func (h *History) isSign(instance addr.Instance, path plan.Path, m trace.Mismatch, fit *trace.Node) bool {
	switch {
	case lifecycle.Ignores(h.present.Config.Resource(instance.Resource), h.facts, path), !m.Node.Known():
		return false
	case m.Kind == trace.Lacking:
		return m.Node.Len() > 0 && !m.Node.IsBlocks()
	case m.Kind == trace.Extra:
		return fit.At(m.Path[:len(m.Path)-1]...).Len() > 0
	case m.Kind == trace.Unset, m.Stored.IsNull() && len(m.Path) == 0, h.plan.Partial() && m.Stored.IsNull():
		return false
	}
	spelling := facts.Spelling{Type: instance.Type, Argument: path.Pattern(), Configured: m.Node.Value(), Stored: m.Stored, Holder: m.Holder}
	return !m.Cosmetic() && h.facts.Respelled(spelling) == nil && Related(m.Node.Value(), m.Stored) == nil
}

// Cured reports whether none of another revision's mismatches with the same stored value is about the
// part that m is about. Positions in a list may differ between the two, so parts are told by what is stored.
func Cured(m trace.Mismatch, others []trace.Mismatch) bool {
	return !slices.ContainsFunc(others, func(other trace.Mismatch) bool { return SamePart(m, other) })
}

// SamePart reports whether two mismatches with one stored value are about the same part, or one about a part of the other's.
func SamePart(m, other trace.Mismatch) bool {
	own, others := m.Path.Names(), other.Path.Names()
	if !own.Overlaps(others) {
		return false
	}
	if len(others) < len(own) || other.Kind == trace.Lacking {
		m, other, own, others = other, m, others, own
	}
	switch {
	case m.Kind == trace.Extra && other.Kind == trace.Extra:
		return len(own) == len(others) && value.Render(m.Node.Value()) == value.Render(other.Node.Value())
	case m.Kind == trace.Extra, other.Kind == trace.Extra && len(own) == len(others):
		return false
	case len(own) < len(others) && other.Kind == trace.Unset:
		return false // the provider filled in the rest of what is there
	case len(own) == len(m.Path) && len(others) == len(other.Path) && m.Kind != trace.Lacking:
		return true
	case len(own) == len(others):
		return value.Alike(m.Stored, other.Stored)
	}
	return other.Stored.IsNull() && m.Kind != trace.Lacking || holds(m.Stored, other.Stored) || holds(m.Stored, other.Holder)
}

func holds(whole, part cty.Value) bool {
	if !part.IsNull() && value.Same(whole, part) {
		return true
	}
	for _, member := range value.Members(whole) {
		if holds(member, part) {
			return true
		}
	}
	return false
}
