package evidence

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// maxTelling bounds the instances that are asked about to tell how the state came about.
const maxTelling = 4

// OfInstance asks which revision has an instance that only the state has, or lacks one that the state lacks.
func OfInstance(instance addr.Instance, stored, lasting bool) Question {
	return Question{Blocks: []addr.Resource{instance.Resource}, Lasting: lasting, Instance: true, Read: func(r *Revision) Reading {
		has, known := r.Has(instance)
		return Reading{Text: fmt.Sprint(has, known), Gives: known && has == stored, Unknown: !known}
	}}
}

// stateIsOlder reports whether the state shows that it was not made from any commit: it has a block
// that none has, or lacks one that the very first has.
func (h *History) stateIsOlder() bool {
	tried := 0
	for _, change := range h.plan.Changes {
		gone := change.Action == plan.Delete && change.Deposed == "" && h.present.Config.Resource(change.Addr.Resource) == nil
		added := change.Action == plan.Create && !h.plan.Partial() && h.index.Drift(change.Addr) == nil
		if !gone && !added {
			continue
		}
		if tried++; tried > maxTelling {
			break
		}
		if found := h.Search(OfInstance(change.Addr, gone, true)); gone && found.Revision == nil || added && found.Revision != nil && found.Revision.isEmpty() {
			return true
		}
	}
	return false
}

// applyIsUnfinished reports whether the last apply seems to have stopped halfway, or to have been targeted:
// it left an object tainted or deposed, or an instance is still to come or go whose commit was applied.
func (h *History) applyIsUnfinished() bool {
	tried := 0
	for _, change := range h.plan.Changes {
		if change.Deposed != "" || change.Reason == plan.Tainted {
			return true
		}
		// Plan text does not say whether something outside deleted an object.
		comesOrGoes := change.Action == plan.Delete || change.Action == plan.Create && !h.plan.Partial() && h.index.Drift(change.Addr) == nil
		if !comesOrGoes || tried == maxTelling {
			continue
		}
		tried++
		if found := h.Search(OfInstance(change.Addr, change.Before != nil, false)); found.Applied != nil && len(found.Applied.Parents) > 0 {
			return true
		}
	}
	return false
}
