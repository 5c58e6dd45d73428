package cause

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/evidence"
)

// MissingCommit means that the state was applied from a commit that this checkout lacks.
const MissingCommit Kind = "missing-commit"

var missingCommitKind = Definition{
	Name: MissingCommit, Verdict: Avoidable, ProvenBy: evidence.Reproduced,
	Summary: "The state was applied from a commit that this checkout lacks, so the plan undoes it.",
	Detail: "The branch is behind main, or a fix was applied from a branch that was never merged. It lies at the line here that differs, and has no line where a block is missing. " +
		"It names the commit, its author and its branch. It is proven where only that commit gives the stored value, in a form of plan that would show drift.",
	Example: `variable "size" {
  default = 2 # main has 6, and main was applied
}
`,
}

// missingCommit is the cause for a difference that only a commit on another branch explains. what says
// what the plan undoes.
func (a *analyzer) missingCommit(found *evidence.Finding, at hcl.Range, what string) *Cause {
	lacked := found.Lacked
	c := &Cause{
		Kind: MissingCommit, grounds: evidence.Reproduced, uncertain: found.Disputed, At: at,
		Summary: fmt.Sprintf("The plan undoes commit %.7s of %s, which this checkout lacks: %s", lacked.Commit.Hash, lacked.Branch, what),
		Advice:  "bring that commit into this branch and plan again, unless you mean to undo it",
		Past:    Past{Commit: &lacked.Commit, Branch: lacked.Branch},
	}
	if found.Disputed {
		c.cite("An earlier commit here gives the same, so an edit since then may simply not have been applied")
	}
	if at.Filename == "" {
		return a.intern(what, c)
	}
	return a.intern(lacked.Commit.Hash, c)
}

// undoneValue is missingCommit for a question, once its line is found.
func (a *analyzer) undoneValue(ch *instanceChange, l *link) *Cause {
	at, what := ch.place(l.path), "it has other instances of "+ch.Addr.Resource.Static().String()
	if best := l.question.Best; best != nil && !best.Module.Downloaded && touched(l.found.Revision, best) {
		at = best.At
	}
	d := l.difference
	if d != nil {
		what = "it gives " + l.path.Pattern() + " the value that the object has"
	}
	c := a.missingCommit(l.found, at, what)
	switch {
	case d == nil:
	case d.Related != nil:
		c.qualify("The API may instead store the value so by itself, and that commit may merely write it as it is stored")
	case d.HidesDrift:
		c.qualify("Plan text hides drift, so the object may instead have been changed outside, to the value that the commit has")
	}
	return c
}
