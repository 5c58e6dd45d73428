// Package fleet works on whole reports: it joins those of many stacks, and holds them against a baseline.
package fleet

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/report"
)

// Part is the report of one stack, or the reason why there is none. It may have both.
type Part struct {
	Name string
	// Dir is where the report's files are named from.
	Dir    string
	Report *report.Report
	Err    error
}

type merger struct {
	out    *report.Report
	shared map[causeKey]int
}

// Merge joins the parts, whose reports it uses up. A cause that several of them share stands once.
func Merge(command string, parts []Part) *report.Report {
	m := merger{&report.Report{FormatVersion: report.FormatVersion, Command: command}, map[causeKey]int{}}
	warned := map[string][]string{}
	var warnings []string
	for _, part := range parts {
		stack := report.Stack{Name: part.Name}
		if part.Err != nil {
			stack.Error = part.Err.Error()
		}
		if part.Report == nil {
			m.out.Stacks = append(m.out.Stacks, stack)
			continue
		}
		stack.State, stack.Incomplete, stack.Gap = part.Report.State, part.Report.Incomplete, part.Report.Gap
		if len(part.Report.Stacks) == 0 {
			m.out.Stacks = append(m.out.Stacks, stack)
		}
		for _, warning := range part.Report.Warnings {
			if warned[warning] = append(warned[warning], part.Name); len(warned[warning]) == 1 {
				warnings = append(warnings, warning)
			}
		}
		m.add(part)
	}
	for _, warning := range warnings {
		names := warned[warning]
		if len(names) > 1 {
			names[0] += " and " + strconv.Itoa(len(names)-1) + " more"
		}
		m.out.Warnings = append(m.out.Warnings, names[0]+": "+warning)
	}
	m.nameUpstreams()
	return m.out
}

func (m *merger) add(part Part) {
	r, stackOf := part.Report, part.stackOf
	for _, stack := range r.Stacks {
		stack.Name = stackOf(stack.Name)
		m.out.Stacks = append(m.out.Stacks, stack)
	}
	ids := map[string]string{}
	for _, c := range r.Causes {
		stacks := []string{part.Name}
		if len(c.Stacks) > 0 {
			stacks = nil
			for _, inner := range c.Stacks {
				stacks = append(stacks, stackOf(inner))
			}
		}
		ids[c.ID] = m.addCause(c, part.Dir, stacks)
	}
	moved := func(change report.Change) report.Change {
		change.Stack, change.Location = stackOf(change.Stack), below(part.Dir, change.Location)
		change.Renumber(ids)
		for i := range change.Chain {
			change.Chain[i].Location = below(part.Dir, change.Chain[i].Location)
		}
		return change
	}
	for _, change := range r.Changes {
		m.out.Changes = append(m.out.Changes, moved(change))
	}
	for _, output := range r.Outputs {
		m.out.Outputs = append(m.out.Outputs, moved(output))
	}
	for _, h := range r.Hazards {
		h.Stack, h.Location, h.Fix, h.Baseline = stackOf(h.Stack), below(part.Dir, h.Location), FixBelow(part.Dir, h.Fix), nil
		h.Steps = stepsBelow(part.Dir, h.Steps)
		m.out.Hazards = append(m.out.Hazards, h)
	}
	for _, f := range r.Findings {
		f.Stack, f.Location, f.Fix, f.Baseline = stackOf(f.Stack), below(part.Dir, f.Location), FixBelow(part.Dir, f.Fix), nil
		f.Related, f.Steps = allBelow(part.Dir, f.Related), stepsBelow(part.Dir, f.Steps)
		m.out.Findings = append(m.out.Findings, f)
	}
	m.addLists(part)
}

// stackOf names the stack of an entry, which has one already if the part is a merged report itself.
func (p Part) stackOf(inner string) string {
	if inner == "" {
		return p.Name
	}
	return path.Join(p.Dir, inner)
}

// addLists carries over the lists that name no cause.
func (m *merger) addLists(part Part) {
	r, out := part.Report, m.out
	for _, unseen := range r.Unseen {
		unseen.Stack = part.stackOf(unseen.Stack)
		out.Unseen = append(out.Unseen, unseen)
	}
	for _, action := range r.Actions {
		action.Stack, action.Location = part.stackOf(action.Stack), below(part.Dir, action.Location)
		out.Actions = append(out.Actions, action)
	}
	for _, imported := range r.Imports {
		imported.Stack, imported.Location = part.stackOf(imported.Stack), below(part.Dir, imported.Location)
		out.Imports = append(out.Imports, imported)
	}
	for _, move := range r.Moves {
		move.Stack = part.stackOf(move.Stack)
		out.Moves = append(out.Moves, move)
	}
	for _, drift := range r.Drift {
		drift.Stack, drift.Location = part.stackOf(drift.Stack), below(part.Dir, drift.Location)
		out.Drift = append(out.Drift, drift)
	}
	for _, mask := range r.Masks {
		mask.Location = below(part.Dir, mask.Location)
		out.Masks = append(out.Masks, mask)
	}
	for _, applied := range r.Applied {
		applied.Stack = part.stackOf(applied.Stack)
		out.Applied = append(out.Applied, applied)
	}
}

// causeKey is the same for the causes of different stacks that are one.
type causeKey struct {
	kind, summary, file string
	line                int
}

func keyOf(c *report.Cause, dir string) causeKey {
	key := causeKey{kind: c.Kind, summary: c.Summary}
	switch kind := cause.Kind(c.Kind); {
	case kind == cause.ProviderUpgrade, kind == cause.ModuleUpgrade:
		// Each stack has its own version line.
	case c.Location == nil:
		key.file = dir
	default:
		key.file, key.line = c.Location.File, c.Location.Line
		if _, inside, downloaded := strings.Cut("/"+key.file, "/.terraform/"); downloaded {
			key.file = inside
		} else if kind == cause.Edit {
			key.summary = "" // it may quote a value that differs from stack to stack
		}
	}
	return key
}

var gravity = []string{string(cause.Intended), string(cause.Review), string(cause.Avoidable)}

func (m *merger) addCause(c report.Cause, dir string, stacks []string) (id string) {
	c.Location, c.Alternatives, c.Fix, c.Baseline = below(dir, c.Location), allBelow(dir, c.Alternatives), FixBelow(dir, c.Fix), nil
	if c.Upstream != nil && c.Upstream.Stack != "" {
		c.Upstream.Stack = path.Join(dir, c.Upstream.Stack)
	}
	if len(c.Values) != len(stacks) { // the report is from before there were digests
		c.Values = make([]string, len(stacks))
	}
	key := keyOf(&c, dir)
	at, seen := m.shared[key]
	if !seen || slices.Contains(m.out.Causes[at].Stacks, stacks[0]) {
		c.ID, c.Stacks = report.CauseID(len(m.out.Causes)), stacks
		m.shared[key], m.out.Causes = len(m.out.Causes), append(m.out.Causes, c)
		return c.ID
	}
	first := &m.out.Causes[at]
	first.Stacks, first.Values = append(first.Stacks, stacks...), append(first.Values, c.Values...)
	first.Confidence = min(first.Confidence, c.Confidence) // likely sorts before proven
	if slices.Index(gravity, c.Verdict) > slices.Index(gravity, first.Verdict) {
		first.Verdict = c.Verdict
	}
	if first.Origin != c.Origin {
		first.Origin = ""
	}
	return first.ID
}

// nameUpstreams finds, among the stacks, the one whose state a lookup reads.
func (m *merger) nameUpstreams() {
	owners := map[string]string{}
	for _, stack := range m.out.Stacks {
		owners[stack.State] = stack.Name
	}
	for _, c := range m.out.Causes {
		if c.Upstream != nil && c.Upstream.State != "" {
			c.Upstream.Stack = cmp.Or(c.Upstream.Stack, owners[c.Upstream.State])
		}
	}
}
