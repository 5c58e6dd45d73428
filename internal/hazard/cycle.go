package hazard

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/plan"
)

var cycle = Description{
	Name:    Cycle,
	Summary: "Things wait for each other in a circle, so Terraform cannot order them.",
	Detail: "Terraform's error lists the members in no order. The report goes round the circle, one reference a " +
		"step, and starts at the best place to break it. A step may also be a depends_on, a provider block, or " +
		"the order that create_before_destroy gives to deletes. Without the configuration, only the members are named. " +
		"A circle among deletes is also predicted, since Terraform saves such a plan as if it were sound: an object gains " +
		"create_before_destroy in the very plan that destroys something which it used.",
	find: findDestroyCycles,
}

// namedMembers is how many members of a cycle its summary names.
const namedMembers = 4

// findDestroyCycles finds an object that is replaced create-first while something that it used to
// depend on is destroyed the usual way. Each of the three steps then waits for the next.
func findDestroyCycles(s *predictor) []Hazard {
	if s.Plan.Partial() || s.Plan.Errored || s.Plan.Log != nil {
		return nil
	}
	for _, user := range s.Index.Managed() {
		if old := s.Plan.Previous[user.Addr]; !user.CreateFirst || !user.Destroys() || old != nil && old.CreateBeforeDestroy {
			continue
		}
		for _, block := range s.recordedDependencies(user) {
			for _, used := range candidates(s.Index.OfBlock(block)) {
				if !s.goesFirst(used, user) {
					continue
				}
				h := s.circle([]graph.CycleMember{
					{Name: user.Addr.String(), Instance: user.Addr},
					{Name: user.Addr.String(), Instance: user.Addr, Destroy: true, Deposed: true},
					{Name: used.Addr.String(), Instance: used.Addr, Destroy: true},
				})
				h.Proven, h.Error = false, "Cycle"
				h.Summary = user.Addr.String() + " gains create_before_destroy while " + used.Addr.String() + ", which it used, is destroyed first. The steps wait for each other in a circle"
				return []Hazard{h}
			}
		}
	}
	return nil
}

// goesFirst reports whether an object is surely destroyed ahead of its former user's create.
func (s *predictor) goesFirst(used, user *plan.Change) bool {
	// Only a saved plan says whether a removed block had create_before_destroy, and a block that stays may inherit it.
	orderKnown := used.Action == plan.Replace || s.Plan.Form == plan.Saved && s.Config != nil && s.block(used.Addr.Resource) == nil
	sameCall := used.Addr.Module == user.Addr.Module || used.Addr.Module.IsRoot() || user.Addr.Module.IsRoot()
	return used.Destroys() && !s.destroysLast(used) && orderKnown && sameCall
}

// cycle describes a "Cycle" error.
func (s *predictor) cycle(failure plan.Failure) Hazard {
	h := s.circle(graph.CycleMembers(failure.Summary + "\n" + failure.Detail))
	h.Happened, h.Error = true, s.quote(failure)
	return h
}

func (s *predictor) circle(members []graph.CycleMember) Hazard {
	h := Hazard{Kind: Cycle, Proven: true}
	var names []string
	for _, member := range members {
		if h.Addr == (addr.Instance{}) {
			h.Addr = member.Instance
		}
		if len(names) <= namedMembers && !slices.Contains(names, member.Name) {
			names = append(names, member.Name)
		}
	}
	if len(names) > 0 {
		h.About = names[0]
	}
	if len(names) > namedMembers {
		names[namedMembers] = strconv.Itoa(len(members)-namedMembers) + " more"
	}
	h.Summary = "A circle of dependencies stops the plan: " + s.redact(strings.Join(names, ", "))
	if s.Graph == nil {
		h.Advice = "Take away one reference between them. With the configuration (--dir), the report shows each reference of the circle"
		return h
	}
	var recorded func(addr.Instance) []addr.Resource
	if !s.Plan.Partial() {
		recorded = func(instance addr.Instance) []addr.Resource {
			if stored := s.Plan.Prior[instance]; stored != nil {
				return stored.Dependencies
			}
			return nil
		}
	}
	circle, found := s.Graph.ExplainCycle(members, s.Facts, recorded)
	if !found {
		h.Advice = "Take away one dependency between them. The configuration at hand has no such circle, so it may be another revision, or the circle runs through the state"
		return h
	}
	h.Proven, h.Range, h.Advice = circle.Certain, circle.Steps[0].At, circle.Advice
	for _, step := range circle.Steps {
		h.Steps = append(h.Steps, Step{Text: step.Text, At: step.At})
	}
	return h
}
