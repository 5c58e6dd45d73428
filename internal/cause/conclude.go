package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/plan"
)

// maxDifferences bounds the list of one change's differences.
const maxDifferences = 50

func (a *analyzer) conclude() *Result {
	result := &Result{Applied: a.applied, analyzer: a, Changes: make([]*Explained, len(a.changes))}
	for _, ch := range a.changes {
		if a.dropIncidental(ch); len(ch.links) == 0 && ch.Action != plan.Read {
			ch.add(&link{cause: a.unexplained(ch, nil)})
		}
	}
	stalling := a.traceStalls()
	// A read is explained last, by what it does to the changes that use it.
	for _, reads := range []bool{false, true} {
		for i, ch := range a.changes {
			if (ch.Action == plan.Read) == reads {
				result.Changes[i] = a.explained(ch)
			}
		}
	}
	for _, explained := range result.Changes {
		for _, reason := range explained.Reasons {
			c := reason.Cause
			if len(c.Changes) == 0 {
				result.Causes = append(result.Causes, c)
			}
			c.Changes = append(c.Changes, explained.Change)
			c.destroys = c.destroys || reason.Forces && !isOutput(explained.Change) && explained.Change.Destroys()
		}
	}
	result.Causes = append(result.Causes, slices.DeleteFunc(stalling, func(c *Cause) bool { return len(c.Changes) > 0 })...)
	for _, c := range result.Causes {
		if a.leaveSource(c); c.Kind == Address {
			a.blameAddress(c)
		}
		a.weighPurpose(c)
	}
	a.splitByBase(result)
	for _, c := range result.Causes {
		judge(c)
	}
	a.summarizeEdits(result)
	a.separateOutputs(result)
	if a.Plan.Mode == plan.RefreshOnly {
		a.recordOnly(result)
	}
	return result
}

func (a *analyzer) explained(ch *instanceChange) *Explained {
	e := &Explained{Change: ch.Change}
	if ch.Action == plan.Read {
		e.Reasons = a.readReasons(ch)
	} else {
		e.Reasons = a.reasons(ch, anyLink)
	}
	if len(e.Reasons) == 0 {
		ch.links = []*link{{cause: a.unexplained(ch, nil)}}
		e.Reasons = a.reasons(ch, anyLink)
	}
	forcing := a.actionReasons(ch)
	for i, reason := range e.Reasons {
		e.Reasons[i].Forces = ch.Action == plan.Read || slices.ContainsFunc(forcing, func(r Reason) bool { return r.Cause == reason.Cause })
	}
	for _, l := range ch.links {
		if l.path == nil || ch.Action == plan.Read {
			continue
		}
		path := a.storedPath(ch, l.path)
		at := slices.IndexFunc(e.Differences, func(d Difference) bool { return slices.Equal(d.Path, path) })
		if at < 0 && len(e.Differences) == maxDifferences {
			continue
		}
		if at < 0 {
			at, e.Differences = len(e.Differences), append(e.Differences, Difference{Path: path, Forces: l.forces && ch.Action == plan.Replace})
		}
		for _, reason := range l.reasons {
			if d := &e.Differences[at]; !slices.Contains(d.Causes, reason.Cause) {
				d.Causes = append(d.Causes, reason.Cause)
			}
		}
	}
	return e
}
