// Package compare tells how two plans of one stack differ, and what differs between the runs to cause that.
package compare

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/report"
)

// Report turns the newer plan's report into the comparison. It marks each change as new or the
// same, and adds those that are gone with their causes.
func Report(older, newer *explain.Analysis, r *report.Report) {
	old := older.Report()
	goneChanges, goneOutputs := markChanges(old.Changes, r.Changes), markChanges(old.Outputs, r.Outputs)
	had := riskyChanges(older, old)
	for id, risky := range riskyChanges(newer, r) {
		if had[id].what != risky.what {
			r.Changes[risky.index].Comparison = report.ComparisonNew
		}
	}
	markCauses(r)
	carrier := causeCarrier{from: old, to: r, ids: map[string]string{}}
	r.Changes = append(r.Changes, carrier.carry(goneChanges)...)
	r.Outputs = append(r.Outputs, carrier.carry(goneOutputs)...)
	r.Actions = merged(old.Actions, r.Actions, func(a *report.Invocation) (string, *report.Comparison) {
		return a.Address + " " + a.Trigger + " " + a.Event, &a.Comparison
	})
	r.Imports = merged(old.Imports, r.Imports, func(i *report.Import) (string, *report.Comparison) { return i.Address + " " + i.ID, &i.Comparison })
	r.Moves = merged(old.Moves, r.Moves, func(m *report.Move) (string, *report.Comparison) { return m.Address + " " + m.From, &m.Comparison })
	r.Command, r.RunDifferences = report.CommandCompare, runs{older, newer}.differences()
	if old.Gap != "" {
		r.Warnings = append(r.Warnings, "The older plan failed or is cut short, so a change that is called new may have been in it")
	}
	if r.Gap != "" {
		r.Warnings = append(r.Warnings, "The newer plan failed or is cut short, so a change that is called gone may still be pending")
	}
	if len(older.Plan.Prior) > 0 && len(newer.Plan.Prior) > 0 && !shareAnObject(older, newer) {
		r.Warnings = append(r.Warnings, "The two plans have no resource in common. Are they of the same stack?")
	}
}

// markChanges marks each of the newer changes, and gives the older ones that are gone.
func markChanges(older, newer []report.Change) (gone []report.Change) {
	before, after := effects(older), effects(newer)
	for i := range newer {
		change := &newer[i]
		if change.Comparison = report.ComparisonNew; before[identify(change)] == after[identify(change)] {
			change.Comparison = report.ComparisonSame
		}
	}
	for _, change := range older {
		if after[identify(&change)] == "" {
			change.Comparison = report.ComparisonGone
			gone = append(gone, change)
		}
	}
	return gone
}

type riskyChange struct {
	index int
	what  string
}

// riskyChanges says what each change with a risk loosens. Here values count: a rule for port 443 is not one for port 22.
func riskyChanges(a *explain.Analysis, r *report.Report) map[string]riskyChange {
	all := map[string]riskyChange{}
	for i := range r.Changes {
		if change := &r.Changes[i]; len(change.Risks) > 0 {
			what := a.DigestChange(r, i)
			for _, risk := range change.Risks {
				what += "\n" + risk.Summary
			}
			all[identify(change)] = riskyChange{i, what}
		}
	}
	return all
}

// causeCarrier brings the causes of changes that are gone into the newer report, under new ids.
type causeCarrier struct {
	from, to *report.Report
	ids      map[string]string
}

func (c causeCarrier) carry(gone []report.Change) []report.Change {
	causes := map[string]report.Cause{}
	for _, cause := range c.from.Causes {
		causes[cause.ID] = cause
	}
	for i := range gone {
		for _, id := range gone[i].Causes {
			if cause := causes[id]; c.ids[id] == "" {
				cause.ID, cause.Advice, cause.Comparison = report.CauseID(len(c.to.Causes)), "", report.ComparisonGone
				c.ids[id], c.to.Causes = cause.ID, append(c.to.Causes, cause)
			}
		}
		gone[i].Renumber(c.ids)
	}
	return gone
}

// merged marks the newer items as new or the same, and adds the older ones that are gone. parts
// gives what tells an item from the others, and the place for its mark.
func merged[T any](older, newer []T, parts func(*T) (string, *report.Comparison)) []T {
	had, has := map[string]bool{}, map[string]bool{}
	for i := range older {
		key, _ := parts(&older[i])
		had[key] = true
	}
	for i := range newer {
		key, mark := parts(&newer[i])
		if has[key], *mark = true, report.ComparisonNew; had[key] {
			*mark = report.ComparisonSame
		}
	}
	for _, item := range older {
		if key, mark := parts(&item); !has[key] {
			*mark = report.ComparisonGone
			newer = append(newer, item)
		}
	}
	return newer
}

// markCauses calls a cause new if any of its changes is.
func markCauses(r *report.Report) {
	bringsNew := map[string]bool{}
	for _, change := range slices.Concat(r.Changes, r.Outputs) {
		for _, id := range change.Causes {
			bringsNew[id] = bringsNew[id] || change.Comparison == report.ComparisonNew
		}
	}
	for i := range r.Causes {
		if r.Causes[i].Comparison = report.ComparisonSame; bringsNew[r.Causes[i].ID] {
			r.Causes[i].Comparison = report.ComparisonNew
		}
	}
}

func identify(change *report.Change) string { return change.Address + " " + change.Deposed }

// effects says what a plan does to each instance. Values are left out, since forms print them differently.
func effects(changes []report.Change) map[string]string {
	all := make(map[string]string, len(changes))
	for i := range changes {
		change := &changes[i]
		var paths []string
		for _, difference := range change.Differences {
			paths = append(paths, difference.Path)
		}
		slices.Sort(paths)
		all[identify(change)] = change.Action + " " + strings.Join(paths, " ")
	}
	return all
}

func shareAnObject(older, newer *explain.Analysis) bool {
	for instance := range older.Plan.Prior {
		if newer.Plan.Prior[instance] != nil {
			return true
		}
	}
	return older.Plan.Partial() || newer.Plan.Partial()
}
