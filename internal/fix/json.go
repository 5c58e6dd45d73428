package fix

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
)

// document is the JSON form of an account. Its lists are never null.
type document struct {
	FormatVersion string        `json:"format_version"`
	Command       string        `json:"command"`
	Problems      []jsonProblem `json:"problems"`
	Before        []jsonChange  `json:"before"`
	After         []jsonChange  `json:"after"`
	Patches       []jsonPatch   `json:"patches"`
	Trials        int           `json:"trials"`
	Warnings      []string      `json:"warnings"`
}

type jsonProblem struct {
	Kind     string           `json:"kind"`
	Summary  string           `json:"summary"`
	Location *report.Location `json:"location,omitempty"`
	Standing Standing         `json:"standing,omitempty"`
	Fix      *report.Fix      `json:"fix,omitempty"`
	Replace  []string         `json:"replace,omitempty"`
	Callers  []string         `json:"callers,omitempty"`
	Rejected []Rejection      `json:"rejected"`
	Advice   string           `json:"advice,omitempty"`
}

type jsonChange struct {
	Address string      `json:"address"`
	Action  plan.Action `json:"action"`
}

type jsonPatch struct {
	Status status   `json:"status"`
	Reason string   `json:"reason,omitempty"`
	Files  []string `json:"files"`
	Patch
}

// WriteJSON gives what WriteText does, for programs.
func (a *Account) WriteJSON(w *secret.Writer) error {
	out := document{
		FormatVersion: report.FormatVersion, Command: report.CommandFix, Problems: []jsonProblem{}, Patches: []jsonPatch{},
		Before: a.jsonChanges(a.Analysis), After: a.jsonChanges(a.Analysis), Trials: a.Trials, Warnings: []string{},
	}
	if a.After != nil {
		out.After = a.jsonChanges(a.After)
	}
	for _, warning := range a.Analysis.Warnings {
		out.Warnings = append(out.Warnings, a.prose(warning))
	}
	fixes := newReporter(a.Analysis)
	for _, p := range a.Problems {
		out.Problems = append(out.Problems, a.jsonProblem(p, fixes.fix(p)))
	}
	for _, part := range a.parts() {
		patch, err := a.diff(part.files)
		if err != nil {
			return err
		}
		out.Patches = append(out.Patches, jsonPatch{part.status, a.prose(part.reason), slices.Sorted(maps.Keys(part.files)), patch})
	}
	encoder := json.NewEncoder(w.Document(&out))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

func (a *Account) jsonProblem(p *Problem, fix *report.Fix) jsonProblem {
	summary, at := p.Describe()
	out := jsonProblem{
		Kind: p.Kind(), Summary: a.prose(summary), Standing: p.Standing, Rejected: []Rejection{},
		Fix: fix,
	}
	if !p.Uncovered {
		out.Location = explain.Locate(a.Analysis.Secrets, at)
	}
	for _, rejected := range p.Rejected {
		out.Rejected = append(out.Rejected, Rejection{a.prose(rejected.Title), a.prose(rejected.Reason)})
	}
	if p.Chosen == nil {
		out.Advice = a.prose(p.Advice)
		return out
	}
	out.Fix.Title, out.Fix.Cost = a.prose(out.Fix.Title), a.prose(out.Fix.Cost)
	for _, caller := range p.Chosen.Callers {
		out.Callers = append(out.Callers, a.prose(caller))
	}
	for _, instance := range p.Chosen.Replace {
		out.Replace = append(out.Replace, a.prose(instance.String()))
	}
	return out
}

func (a *Account) jsonChanges(of *Analysis) []jsonChange {
	changes := []jsonChange{}
	if of.Plan != nil {
		for _, change := range listChanges(of.Plan) {
			changes = append(changes, jsonChange{a.prose(change.Addr.String()), change.Action})
		}
	}
	return changes
}
