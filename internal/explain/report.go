package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// maxChain bounds one chain, which keeps its two ends. Without it a long line of dependents would take quadratic space.
const maxChain = 60

type reporter struct {
	*Analysis
	ids        map[*cause.Cause]string
	locations  map[hcl.Range]*report.Location
	references map[hcl.Range]string
}

// Report gives the result with every secret masked. Its causes, changes and hazards are in the order of the Analysis's.
func (a *Analysis) Report() *report.Report {
	r := reporter{a, map[*cause.Cause]string{}, map[hcl.Range]*report.Location{}, map[hcl.Range]string{}}
	out := &report.Report{FormatVersion: report.FormatVersion, Command: report.CommandExplain, Warnings: slices.Clone(a.Warnings)}
	out.State = a.stateName()
	switch {
	case a.Plan.Errored:
		out.Gap = report.GapFailed
	case a.Plan.Incomplete:
		out.Gap = report.GapFragment
	}
	out.Unseen = r.unseen()
	out.Incomplete = len(out.Unseen) > 0 || a.Plan.Mode != plan.Normal
	for i, c := range a.Causes {
		r.ids[c] = report.CauseID(i)
		out.Causes = append(out.Causes, r.cause(c))
	}
	out.Changes = make([]report.Change, len(a.Changes))
	for i, explained := range a.Changes {
		out.Changes[i] = r.change(explained)
	}
	r.addRisks(out.Changes)
	r.addEffects(out)
	for i := range a.Hazards {
		out.Hazards = append(out.Hazards, r.hazard(&a.Hazards[i]))
	}
	if a.Plan.Log != nil {
		for _, operation := range a.Plan.Log.Operations {
			if operation.Done {
				out.Applied = append(out.Applied, report.Applied{Address: operation.Addr.String(), Action: string(operation.Action)})
			}
		}
	}
	return out
}

func (r reporter) locate(at hcl.Range) *report.Location {
	location, ok := r.locations[at]
	if !ok {
		location = Locate(r.Secrets, at)
		r.locations[at] = location
	}
	return location
}

func (r reporter) cause(c *cause.Cause) report.Cause {
	out := report.Cause{
		ID: r.ids[c], Kind: string(c.Kind), Verdict: string(c.Verdict), Confidence: "likely",
		Summary: r.Secrets.Redact(c.Summary), Advice: sentence(c.Advice), Location: r.locate(c.At), Origin: origins[c.Origin],
	}
	if c.Upstream != nil {
		out.Upstream = (*report.Upstream)(c.Upstream)
	}
	if c.Proven {
		out.Confidence = "proven"
	}
	for _, evidence := range c.Evidence {
		out.Evidence = append(out.Evidence, r.Secrets.Redact(evidence))
	}
	for _, at := range c.Alternatives {
		if location := r.locate(at); location != nil {
			out.Alternatives = append(out.Alternatives, *location)
		}
	}
	return out
}

// sentence gives advice the form that a hazard's has. It starts with a plain word.
func sentence(advice string) string {
	first := min(len(advice), 1)
	return strings.ToUpper(advice[:first]) + strings.TrimSuffix(advice[first:], ".")
}

func (r reporter) change(explained *cause.Explained) report.Change {
	change := explained.Change
	out := report.Change{
		Address: change.Addr.String(), Block: change.Addr.Resource.Static().String(), Action: string(change.Action),
		CreateFirst: change.CreateFirst, KeepsOld: change.KeepsOld || r.abandoned[change], Deposed: change.Deposed,
	}
	if r.Config != nil {
		if block := r.Config.Resource(change.Addr.Resource); block != nil {
			out.Location = r.locate(block.Header)
		}
	}
	for _, reason := range explained.Reasons {
		out.Causes = append(out.Causes, r.ids[reason.Cause])
		if reason.Forces && change.Action == plan.Replace {
			out.ForcedBy = append(out.ForcedBy, r.ids[reason.Cause])
		}
		if steps := r.chain(reason); out.Chain == nil {
			out.Chain = steps
		} else {
			out.Chain = append(out.Chain, steps...)
		}
	}
	for _, d := range explained.Differences {
		difference := r.difference(change, d.Path)
		difference.Forces = d.Forces
		for _, c := range d.Causes {
			difference.Causes = append(difference.Causes, r.ids[c])
		}
		// The keys of a sensitive map are left out, so their differences become one.
		if last := len(out.Differences) - 1; last >= 0 && out.Differences[last].Path == difference.Path {
			out.Differences[last].Forces = out.Differences[last].Forces || difference.Forces
			for _, id := range difference.Causes {
				if !slices.Contains(out.Differences[last].Causes, id) {
					out.Differences[last].Causes = append(out.Differences[last].Causes, id)
				}
			}
			continue
		}
		out.Differences = append(out.Differences, difference)
	}
	return out
}

func (r reporter) chain(reason cause.Reason) []report.Step {
	id := r.ids[reason.Cause]
	length := 0
	for at := reason.Last; at != nil && length <= maxChain; at = at.Previous {
		length++
	}
	steps := make([]report.Step, 0, length)
	for at := reason.Last; at != nil; at = at.Previous {
		if len(steps) == maxChain {
			steps = append(steps, report.Step{Cause: id, Kind: report.StepFact, Text: "through a longer chain of changes"})
			break
		}
		step := report.Step{Cause: id, Kind: report.StepFact, Text: r.Secrets.Redact(at.Text), Location: r.locate(at.At)}
		switch {
		case at.Change != nil:
			step.Kind, step.Address = report.StepChange, at.Change.Addr.String()
		case at.Reference:
			step.Kind, step.Text = report.StepValue, r.reference(at.At)
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps
}

// reference is the text of a reference, without the keys in it, which may be secret.
func (r reporter) reference(at hcl.Range) string {
	if text, seen := r.references[at]; seen {
		return text
	}
	line := []rune(r.Config.Line(at.Filename, at.Start.Line))
	text, _, _ := strings.Cut(string(line[min(len(line), at.Start.Column-1):min(len(line), max(at.End.Column, at.Start.Column)-1)]), `["`)
	r.references[at] = r.Secrets.Redact(cmp.Or(text, "a reference"))
	return r.references[at]
}
