package check

import (
	"fmt"
	"strings"

	"github.com/tfblame/tfblame/internal/graph"
)

var cycle = Rule{
	Name:    "cycle",
	Summary: "References close a circle, so no plan can be made.",
	Detail: "Terraform orders blocks by their references, depends_on, provider blocks and modules, whatever their " +
		"count. Where that order runs in a circle, every command stops with \"Error: Cycle\". The finding goes round " +
		"the circle, and stands where it is easiest to break. A circle among destroys depends on the state, so only " +
		"the error of a plan shows it.",
	find: findCycles,
}

// maxNamed keeps the summary of a long circle short.
const maxNamed = 6

func findCycles(s *checker) []Finding {
	var found []Finding
	for _, c := range s.graph.Cycles(s.facts) {
		cut := c.Steps[0]
		f := Finding{Address: cut.From, Module: cut.Module, Range: cut.At, Advice: c.Advice, Steps: c.Steps, Evidence: Cycle{c}}
		f.Summary = fmt.Sprintf("%s waits for itself%s, so no plan can be made", cut.From, byWayOf(c.Steps[1:]))
		for _, step := range c.Steps {
			f.relate(step.At)
		}
		found = append(found, f)
	}
	return found
}

func byWayOf(steps []graph.Step) string {
	if len(steps) == 0 {
		return ""
	}
	var names []string
	for _, step := range steps[:min(len(steps), maxNamed)] {
		names = append(names, step.From)
	}
	text := ", by way of " + strings.Join(names, ", ")
	if len(steps) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(steps)-maxNamed)
	}
	return text
}
