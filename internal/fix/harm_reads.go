package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/purpose"
)

// lostOrderings finds the lookups that the trial reads though something may yet change their answer.
// Such a plan looks clean, and is wrong.
func (h *comparison) lostOrderings() (found []objection) {
	for _, block := range h.after.Config.Resources() {
		if block.Addr.Mode != addr.Data {
			continue
		}
		kept := map[addr.Resource]bool{}
		for _, wait := range h.after.Graph.Waits(block.Addr) {
			for _, other := range h.after.waitedFor(wait) {
				kept[other] = true
			}
		}
		for _, wait := range h.Graph.Waits(block.Addr) {
			waited := slices.DeleteFunc(h.waitedFor(wait), func(other addr.Resource) bool { return kept[other] })
			for _, lookup := range h.after.world.Instances(block) {
				found = object(found, lookup, "", h.after.mustWait(lookup, wait, waited, acts))
			}
		}
	}
	return found
}

// waitedFor lists the blocks that a wait puts before a read: those that it covers, and all above them.
func (s *stack) waitedFor(wait graph.Wait) []addr.Resource {
	blocks := slices.Clone(wait.Resources)
	for _, block := range wait.Resources {
		blocks = append(blocks, s.Graph.Upstream(block)...)
	}
	if len(wait.Modules) > 0 {
		for _, change := range s.Index.Managed() {
			if s.Index.Change(change.Addr) == change && wait.Covers(change.Addr.Resource) {
				blocks = append(blocks, change.Addr.Static())
			}
		}
	}
	blocks = slices.DeleteFunc(distinct(blocks), func(block addr.Resource) bool { return block.Mode != addr.Managed })
	slices.SortFunc(blocks, func(a, b addr.Resource) int { return strings.Compare(a.String(), b.String()) })
	return blocks
}

// mustWait says why a lookup must keep waiting for the blocks, or gives "". pending tells the changes that count.
func (s *stack) mustWait(lookup addr.Instance, wait graph.Wait, blocks []addr.Resource, pending func(*plan.Change) bool) string {
	if len(blocks) == 0 {
		return ""
	}
	read := purpose.Read{Addr: lookup, Own: wait.Kind == graph.DependsOn}
	for _, u := range s.uses(s.Config.Module(lookup.Module), local(lookup.Resource)) {
		wanted, _ := u.selection()
		read.Wanted = append(read.Wanted, wanted)
	}
	for _, block := range blocks {
		for _, change := range s.Index.Instances(block) {
			if pending(change) && s.purpose.Influence(change, read) != purpose.None {
				return fmt.Sprintf("%s would be read before the %s of %s, which may change its answer", lookup, change.Action, change.Addr)
			}
		}
	}
	for _, address := range blocks {
		if block := s.Config.Resource(address); block != nil && s.purpose.Feeds(block, read) {
			return fmt.Sprintf("%s would no longer wait for %s, which may give its answer", lookup, address)
		}
	}
	return ""
}

// readsTooEarly says, with no trial, why the waits must not be lifted, or gives "".
func (s *stack) readsTooEarly(lifted func(lookup addr.Resource, wait graph.Wait) bool) string {
	pending := func(change *plan.Change) bool { return acts(change) && !s.onlyDeferred(change) }
	for _, block := range s.lookups() {
		for _, wait := range s.Graph.Waits(block.Addr) {
			if !lifted(block.Addr, wait) {
				continue
			}
			waited := s.waitedFor(wait)
			for _, lookup := range s.world.Instances(block) {
				if reason := s.mustWait(lookup, wait, waited, pending); reason != "" {
					return reason
				}
			}
		}
	}
	return ""
}

// lookups lists the data blocks.
func (s *stack) lookups() []*config.Resource {
	return slices.DeleteFunc(slices.Clone(s.Config.Resources()), func(block *config.Resource) bool { return block.Addr.Mode != addr.Data })
}
