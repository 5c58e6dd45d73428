package purpose

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Fires reports whether the change of an existing object is a job at work: it runs a provisioner or
// an action, or an argument differs whose only purpose is to set the change off.
func (s *Stack) Fires(change *plan.Change) bool {
	if change.Before == nil || change.After == nil || change.Action == plan.NoOp {
		return false
	}
	if s.RunsScript(change) {
		return true
	}
	for key, after := range value.Members(change.After.Value()) {
		if name, _ := key.Name(); s.Facts.IsTrigger(change.Addr.Type, name) && !value.Alike(value.At(change.Before.Value(), key), after) {
			return true
		}
	}
	return false
}

// Job follows an argument that changes on every run through the configuration, and returns the
// first block that it keeps firing, or nil. It needs no plan.
func (s *Stack) Job(block *config.Resource, argument string) *config.Resource {
	reach := jobSearch{Stack: s, changing: map[addr.Resource]*changing{}}
	if reach.note(block, argument) {
		return block
	}
	downstream := s.Graph.Downstream(block.Addr)
	for reach.grew {
		reach.grew = false
		for _, address := range downstream {
			if next := s.Config.Resource(address); next != nil && reach.fires(next) {
				return next
			}
		}
	}
	return nil
}

type jobSearch struct {
	*Stack
	changing map[addr.Resource]*changing
	grew     bool
}

// changing is what is new of a block on every run: some attributes, or all of them.
type changing struct {
	all   bool
	names []string
}

// note records that an argument changes, and reports whether that fires the block.
func (j *jobSearch) note(block *config.Resource, argument string) bool {
	typeName, data := block.Addr.Type, block.Addr.Mode == addr.Data
	traits := j.Facts.Traits(typeName)
	_, known := j.Facts.Argument(typeName, argument)
	replaced := j.Facts.ForcesReplacement(typeName, argument) || !known && !traits.Signal && !j.holdsTags(typeName, argument)
	if data && j.Facts.Traits("data."+typeName).SideEffects ||
		!data && (j.Facts.IsTrigger(typeName, argument) || invokesActions(block) || replaced && hasScript(block)) {
		return true
	}
	c := j.changing[block.Addr]
	if c == nil {
		c = &changing{}
		j.changing[block.Addr] = c
	}
	if !slices.Contains(c.names, argument) {
		j.grew, c.all, c.names = true, c.all || replaced || data, append(c.names, argument)
		for computed, mirrored := range traits.Mirrors {
			if mirrored == argument {
				c.names = append(c.names, computed)
			}
		}
	}
	return false
}

func (j *jobSearch) changes(block addr.Resource, attribute string) bool {
	c := j.changing[block]
	return c != nil && (c.all || attribute == "" || slices.Contains(c.names, attribute))
}

// fires notes each argument of the block that takes a changing value.
func (j *jobSearch) fires(block *config.Resource) bool {
	if slices.ContainsFunc(block.ReplaceTriggeredBy, func(entry config.Entry) bool { return j.changes(triggerTarget(block, entry)) }) {
		return true
	}
	for _, instance := range j.World.Instances(block) {
		body := j.World.Body(instance)
		for _, key := range body.Keys() {
			name, _ := key.Name()
			for _, source := range body.Member(key).Sources() {
				if j.changes(source.Instance.Static(), source.Path.Head()) && j.note(block, name) {
					return true
				}
			}
		}
	}
	return false
}

// triggerTarget returns the block that an entry of replace_triggered_by names, and the attribute if it names one.
func triggerTarget(block *config.Resource, entry config.Entry) (target addr.Resource, attribute string) {
	reference, _ := addr.ParseReference(entry.Traversal)
	return reference.Resource(block.Addr.Module), reference.Attribute()
}

func (s *Stack) holdsTags(typeName, argument string) bool {
	if merged := s.Facts.DefaultTags(typeName); merged != nil && (merged.Own == argument || slices.Contains(merged.Merged, argument)) {
		return true
	}
	for _, tags := range s.Facts.Tags(typeName) {
		if tags.Argument == argument {
			return true
		}
	}
	return false
}

// Triggered returns the block whose script a replacement of this one runs: its own, or one that it
// passes the signal on to. It is nil if there is none, and needs no plan.
func (s *Stack) Triggered(block *config.Resource) *config.Resource {
	if hasScript(block) {
		return block
	}
	if s.Facts.Traits(block.Addr.Type).Signal {
		for _, address := range s.Graph.Downstream(block.Addr) {
			if next := s.Config.Resource(address); next != nil && hasScript(next) {
				return next
			}
		}
	}
	return nil
}
