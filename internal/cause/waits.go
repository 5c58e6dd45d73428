package cause

import (
	"iter"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/purpose"
)

// A pendingWait is a link that defers a read, with a change that it waits for.
type pendingWait struct {
	graph.Wait
	pending *instanceChange
	// all are the changes that it waits for.
	all []*instanceChange
}

func (a *analyzer) pendingWaits(data addr.Resource) []pendingWait {
	data = data.Static()
	if found, ok := a.waits[data]; ok {
		return found
	}
	var found []pendingWait
	for _, wait := range a.Graph.Waits(data) {
		covered, waiting := map[addr.Resource]bool{}, pendingWait{Wait: wait}
		for _, ch := range a.changes {
			block := ch.Addr.Static()
			if _, tried := covered[block]; !tried {
				covered[block] = ch.Addr.Mode == addr.Managed && wait.Covers(block)
			}
			if !covered[block] {
				continue
			}
			// A change that does not itself follow from a lookup is the better example.
			if waiting.pending == nil || data.Module.Contains(waiting.pending.Addr.Module.Static()) && !data.Module.Contains(block.Module) {
				waiting.pending = ch
			}
			waiting.all = append(waiting.all, ch)
		}
		if waiting.pending != nil {
			found = append(found, waiting)
		}
	}
	a.waits[data] = found
	return found
}

// maxAwaited bounds the pending changes that are tried against each read.
const maxAwaited = 200

// awaited yields the changes that a read waits for, each with the read as that wait has it.
func (a *analyzer) awaited(read *instanceChange, wanted []string) iter.Seq2[*instanceChange, purpose.Read] {
	return func(yield func(*instanceChange, purpose.Read) bool) {
		for _, wait := range a.pendingWaits(read.Addr.Resource) {
			asked := purpose.Read{Addr: read.Addr, Wanted: wanted, Own: wait.Kind == graph.DependsOn}
			tried := wait.all[:min(len(wait.all), maxAwaited)]
			// Past the bound, the instance with the read's own key is the one most likely to feed it.
			if paired := a.byAddr[wait.pending.Addr.Instance(read.Addr.Key)]; paired != nil && !slices.Contains(tried, paired) {
				tried = append(slices.Clip(tried), paired)
			}
			for _, pending := range tried {
				if !yield(pending, asked) {
					return
				}
			}
		}
	}
}

// rightlyDeferred gives the causes of the pending changes that can alter what a read answers for the
// wanted attributes. target is the object that it looks up, if the plan shows that those stay.
func (a *analyzer) rightlyDeferred(read, target *instanceChange, wanted ...string) []Reason {
	if target != nil {
		return nil
	}
	var reasons []Reason
	stack := a.purpose()
	for pending, asked := range a.awaited(read, wanted) {
		if !stack.Awaits(pending.Change, asked) {
			continue
		}
		for _, reason := range a.actionReasons(pending) {
			if !slices.ContainsFunc(reasons, func(r Reason) bool { return r.Cause == reason.Cause }) {
				fact := &Step{Previous: reason.Last, Text: "this can change what " + read.Addr.String() + " answers"}
				reasons = append(reasons, Reason{Cause: reason.Cause, Last: &Step{Previous: fact, Change: read.Change, Text: readDuringApply, At: read.header()}})
			}
		}
	}
	if len(reasons) > 0 && read.waiting == nil {
		read.waiting = &reasons[0]
	}
	return reasons
}

// mayFeed returns a block for which a read had better go on waiting, though it need not in this plan.
func (a *analyzer) mayFeed(read, target *instanceChange) (addr.Resource, bool) {
	stack := a.purpose()
	for pending, asked := range a.awaited(read, nil) {
		if pending != target && stack.Influence(pending.Change, asked) != purpose.None {
			return pending.Addr.Static(), true
		}
	}
	for _, wait := range a.pendingWaits(read.Addr.Resource) {
		for _, address := range wait.Resources[:min(len(wait.Resources), maxAwaited)] {
			if block := a.Config.Resource(address); block != nil && stack.Feeds(block, purpose.Read{Addr: read.Addr, Own: wait.Kind == graph.DependsOn}) {
				return address, true
			}
		}
	}
	return addr.Resource{}, false
}
