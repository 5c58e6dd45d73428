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
		"the order that create_before_destroy gives to deletes. Without the configuration, only the members are named.",
}

// namedMembers is how many members of a cycle its summary names.
const namedMembers = 4

func (s *predictor) cycle(failure plan.Failure) Hazard {
	members := graph.CycleMembers(failure.Summary + "\n" + failure.Detail)
	h := Hazard{Kind: Cycle, Proven: true, Happened: true, Error: s.quote(failure)}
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
