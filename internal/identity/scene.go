package identity

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A scene holds what is true of a plan however its objects are paired.
type scene struct {
	Input
	// planned and applied are nil without a configuration. applied knows of no rename.
	planned, applied *trace.World
	naming           map[string]*naming

	olds  []*oldObject
	news  []*newObject
	oldAt map[addr.Instance]*oldObject
	newAt map[addr.Instance]*newObject
	// oldCounts and newCounts hold the size of each count, as far as the deleted and the created objects show it.
	oldCounts, newCounts map[addr.Declaration]int
	// survivors are the objects and outputs that stay at their address and refer to a new object.
	survivors []*user
}

// An oldObject is one that the plan deletes.
type oldObject struct {
	*plan.Change
	steps []addr.Step
}

// A newObject is one that the plan creates.
type newObject struct {
	*plan.Change
	steps []addr.Step
	// block and body are nil without a configuration.
	block *config.Resource
	body  *trace.Node
	// refers lists, by argument, the new objects that it is made from.
	refers map[string][]*newObject
	users  []*user
}

// A candidate is a pairing under consideration.
type candidate struct {
	old *oldObject
	new *newObject
}

func newScene(in Input) *scene {
	s := &scene{
		Input: in, naming: map[string]*naming{},
		oldAt: map[addr.Instance]*oldObject{}, newAt: map[addr.Instance]*newObject{},
		oldCounts: map[addr.Declaration]int{}, newCounts: map[addr.Declaration]int{},
	}
	if in.Config != nil {
		s.planned, s.applied = in.Tracer.Planned(), in.Tracer.Applied(nil)
	}
	return s
}

// enlist gathers the objects that may be paired, and reports whether there are any.
func (s *scene) enlist(shifts []Shift) bool {
	taken := map[addr.Instance]bool{}
	for _, shift := range shifts {
		for _, instance := range shift.Affected {
			taken[instance] = true
		}
	}
	// An object that was deleted outside comes back at its own address.
	for _, drift := range s.Plan.Drift {
		taken[drift.Addr] = taken[drift.Addr] || drift.Action == plan.Delete
	}
	var created []*plan.Change
	deletedTypes := map[string]bool{}
	for _, change := range s.Plan.Changes {
		switch {
		case change.Deposed != "" || change.Addr.Mode != addr.Managed || taken[change.Addr]:
		case change.Action == plan.Create:
			created = append(created, change)
		case change.Action == plan.Delete && !value.Empty(change.Before.Value()):
			old := &oldObject{change, change.Addr.Steps()}
			s.olds, s.oldAt[change.Addr], deletedTypes[change.Addr.Type] = append(s.olds, old), old, true
			measure(s.oldCounts, old.steps)
		}
	}
	if !slices.ContainsFunc(created, func(c *plan.Change) bool { return deletedTypes[c.Addr.Type] }) {
		return false
	}
	for _, change := range created {
		n := &newObject{Change: change, steps: change.Addr.Steps(), block: s.block(change.Addr.Resource)}
		if n.block != nil {
			n.body = s.planned.Body(change.Addr)
		}
		s.news, s.newAt[change.Addr] = append(s.news, n), n
		measure(s.newCounts, n.steps)
	}
	if s.Config != nil {
		s.findUsers(shifts)
	}
	return true
}

func (s *scene) block(resource addr.Resource) *config.Resource {
	if s.Config == nil {
		return nil
	}
	return s.Config.Resource(resource)
}

// sets reports whether the configuration gives the argument. Without one, any argument may be given.
func (n *newObject) sets(name string) bool { return n.body == nil || !n.body.Attr(name).IsNull() }
