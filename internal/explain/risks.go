package explain

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/diff"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/risk"
)

// addRisks gives each change its risks, and says which objects come and go.
func (r reporter) addRisks(changes []report.Change) {
	finder := risk.NewFinder(r.Plan, r.Index, r.Secrets)
	formerly := map[addr.Instance]*plan.Object{}
	for _, c := range r.Causes {
		for _, move := range c.Moves {
			if old := r.Index.Change(move.From); old != nil {
				formerly[move.To] = old.Before
			}
		}
	}
	for i, explained := range r.Changes {
		change := explained.Change
		changes[i].Identity = r.identity(finder, change)
		if risky, judged := r.ahead.risky()[change]; judged && !risky && formerly[change.Addr] == nil {
			continue
		}
		for _, found := range finder.Of(change, formerly[change.Addr]) {
			causes := causesOf(explained, found.Path)
			if !slices.ContainsFunc(causes, altersObject) {
				continue
			}
			out := report.Risk{Kind: string(found.Kind), Path: r.Secrets.Redact(found.Path.String()), Summary: found.Summary}
			for _, c := range causes {
				out.Causes = append(out.Causes, r.ids[c])
			}
			changes[i].Risks = append(changes[i].Risks, out)
		}
	}
}

// altersObject is false for a cause that is known to leave the real object as it is.
func altersObject(c *cause.Cause) bool {
	return !c.Proven || c.Kind != cause.Normalization && c.Kind != cause.StateOnly
}

// causesOf gives the causes of the differences at a path, or else all those of the change.
func causesOf(explained *cause.Explained, path addr.Path) (causes []*cause.Cause) {
	add := func(c *cause.Cause) {
		if !slices.Contains(causes, c) {
			causes = append(causes, c)
		}
	}
	for _, d := range explained.Differences {
		if path != nil && d.Path.Overlaps(path) {
			for _, c := range d.Causes {
				add(c)
			}
		}
	}
	if len(causes) == 0 {
		for _, reason := range explained.Reasons {
			add(reason.Cause)
		}
	}
	return causes
}

func (r reporter) identity(finder *risk.Finder, change *plan.Change) *report.Identity {
	if change.Action == plan.Update || change.Action == plan.Read {
		return nil
	}
	own := ""
	if fact := r.Facts.UniqueName(change.Addr.Type); fact != nil {
		own = fact.Argument
	}
	// The new object is called by the same argument as the old one, or by none.
	var calledBy addr.Path
	name := func(object *plan.Object) string {
		if rule := finder.DescribeRule(change, object.Value()); rule != "" {
			return rule
		}
		for _, field := range diff.Names(object.Value(), own) {
			// An id is often made of the other arguments, secret ones too.
			if r.Secrets.Hides(change, field.Path) {
				break
			}
			if calledBy == nil || slices.Equal(calledBy, field.Path) {
				calledBy = field.Path
				return r.fields(change, nil, []diff.Field{field})
			}
		}
		return ""
	}
	identity := report.Identity{Before: name(change.Before), After: name(change.After)}
	if identity == (report.Identity{}) {
		return nil
	}
	return &identity
}
