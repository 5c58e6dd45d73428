package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// StateOnly means that the values are equal; only their sensitivity differs.
const StateOnly Kind = "state-only"

var stateOnlyKind = Definition{
	Name: StateOnly, Verdict: Intended, ProvenBy: evidence.Stated,
	Summary: "The values are equal; only their sensitivity differs.",
	Detail:  "The apply changes the state and nothing else. It lies at the argument.",
	Example: `variable "endpoint" {
  sensitive = true # new: each argument that uses it is updated, to the same value
}
`,
}

// stateOnly handles an update in which only the sensitivity of a value differs.
func (a *analyzer) stateOnly(ch *instanceChange) bool {
	if ch.Action != plan.Update || !value.Same(ch.Before.Value(), ch.After.Value()) {
		return false
	}
	count := len(ch.links)
	mark := func(paths, others []plan.Path, summary string) {
		for _, path := range paths {
			if len(path) > 0 && !slices.ContainsFunc(others, func(other plan.Path) bool { return slices.Equal(path, other) }) && ch.place(path) != ch.header() {
				c := &Cause{Kind: StateOnly, grounds: evidence.Stated, At: ch.place(path), Summary: path.Pattern() + summary + "; its value is the same"}
				ch.add(&link{path: path, cause: a.intern("", c)})
			}
		}
	}
	mark(ch.After.Sensitive, ch.Before.Sensitive, " is now marked sensitive")
	mark(ch.Before.Sensitive, ch.After.Sensitive, " is no longer marked sensitive")
	if len(ch.links) == count {
		// Plan text marks a change of sensitivity. Without the mark, the text has merely lost what differs.
		if a.Plan.Partial() && len(ch.Before.Sensitive)+len(ch.After.Sensitive) == 0 {
			return false
		}
		c := &Cause{Kind: StateOnly, At: ch.header(), Summary: "No value differs, so only the state's record of what is sensitive changes"}
		ch.add(&link{cause: a.intern("", c)})
	}
	return true
}
