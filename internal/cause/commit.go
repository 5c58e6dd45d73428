package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/plan"
)

// Past is what is known of when a cause arose.
type Past struct {
	// Origin is zero without a Base that the user named.
	Origin Origin
	// Commit is the one that brought the cause about. Uncommitted is set instead where the work tree did.
	Commit      *history.Commit
	Uncommitted bool
	// Branch is set where HEAD lacks the Commit.
	Branch string
	// Refuted is set where the history, or an earlier plan, shows that no edit is behind the cause.
	Refuted bool
	// ByLine is set where the cause is the line itself, so that whoever wrote the line brought it about.
	ByLine bool
}

// blame names the commit that changed what a cause's line gives, if the search found one.
func (a *analyzer) blame(c *Cause, found *evidence.Finding) {
	if found == nil || c.Commit != nil || c.Uncommitted {
		return
	}
	step := found.Maker(c.At)
	switch {
	case step == nil:
	case step.Commit != nil:
		c.Commit = &step.Commit.Commit
	default:
		// A line that is neither in HEAD nor on disk was planned from some other checkout.
		c.Uncommitted = !slices.Contains(a.Config.Stale, c.At.Filename)
	}
}

// blameAddress names the commit that gave objects their new addresses. If another branch gave them the
// ones in the state, the cause is that this one lacks its commit.
func (a *analyzer) blameAddress(c *Cause) {
	at := slices.IndexFunc(c.Changes, func(change *plan.Change) bool { return change.Action == plan.Create || change.Action == plan.Delete })
	if at < 0 || a.History == nil || a.byAddr[c.Changes[at].Addr] == nil {
		return
	}
	found := a.searchInstance(a.byAddr[c.Changes[at].Addr])
	if found.Testimony != evidence.Elsewhere {
		a.blame(c, found)
		return
	}
	undone := *a.missingCommit(found, c.At, "it has the objects under the addresses that the state has")
	undone.Starts, undone.Changes, undone.destroys = c.Starts, c.Changes, c.destroys
	*c = undone
}
