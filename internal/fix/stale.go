package fix

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// tooEarly says why the lookups behind a link must keep waiting, or gives "". A lookup that is read
// before the change to its own object gives the old answer: the plan looks clean, and is wrong.
func (s *stack) tooEarly(lifted func(lookup addr.Resource, wait graph.Wait) bool) string {
	for _, read := range s.Plan.Changes {
		lookup := s.Config.Resource(read.Addr.Resource)
		if read.Action != plan.Read || lookup == nil || s.Facts.Traits("data."+read.Addr.Type).Pure {
			continue
		}
		for _, wait := range s.Graph.Waits(lookup.Addr) {
			if !lifted(lookup.Addr, wait) {
				continue
			}
			for _, pending := range s.pendingBehind(wait) {
				if s.changesAnswer(s.changes[pending], lookup, read.Addr) {
					return fmt.Sprintf("%s would be read before the %s of %s, which may change its answer", read.Addr, s.changes[pending].Action, pending)
				}
			}
		}
	}
	return ""
}

func (s *stack) changesAnswer(pending *plan.Change, lookup *config.Resource, read addr.Instance) bool {
	if pending == nil || s.onlyDeferred(pending) {
		return false
	}
	managed, object := s.Facts.Reads(read.Type), s.lookedUp(read)
	lists := read.Type == pending.Addr.Type+"s"
	switch {
	case !lists && managed != pending.Addr.Type, object != nil && object != pending:
		return false
	case lists || pending.Action != plan.Update:
		return true
	}
	answer, _ := s.tracer.Answers(read)
	return slices.ContainsFunc(s.uses(lookup.Module, local(lookup.Addr)), func(u use) bool {
		used, _ := u.selection()
		for key, old := range value.Members(pending.Before.Value()) {
			// The lookup may give the changed value under another name.
			same := used == "" || key == addr.NameKey(used) || !value.Empty(old) && value.Same(old, value.Attr(answer, used))
			if same && differs(pending, plan.Path{key}) {
				return true
			}
		}
		return false
	})
}

// startsSideEffects names a data source with side effects that the user's plan did not run and a
// trial of the candidate might, or gives nil.
func (s *stack) startsSideEffects(p *Problem, c *Candidate) *config.Resource {
	settles := map[addr.Resource]bool{}
	for _, block := range c.releases {
		settles[block] = true
	}
	if p.Cause != nil {
		for _, change := range p.Cause.Changes {
			settles[change.Addr.Static()] = true
		}
		for _, lookup := range p.Cause.Lookups {
			settles[lookup.Static()] = true
		}
	}
	for _, block := range s.Config.Resources() {
		if block.Addr.Mode != addr.Data || !s.Facts.Traits("data."+block.Addr.Type).SideEffects || s.ran(block) {
			continue
		}
		if s.Plan.Errored || settles[block.Addr] || slices.ContainsFunc(s.Graph.Upstream(block.Addr), func(above addr.Resource) bool { return settles[above] }) {
			return block
		}
	}
	return nil
}

// ran reports whether the user's plan read every instance of the data source.
func (s *stack) ran(block *config.Resource) bool {
	if slices.ContainsFunc(s.instances[block.Addr], func(c *plan.Change) bool { return c.Action == plan.Read && c.Reason != plan.CheckNested }) {
		return false
	}
	return !slices.ContainsFunc(s.world.Instances(block), func(instance addr.Instance) bool { return s.Plan.Prior[instance] == nil })
}
