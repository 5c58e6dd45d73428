package cause

import (
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
)

// Requested means that the change was asked for: by a taint, -replace or -destroy.
const Requested Kind = "requested"

var requestedKind = Definition{
	Name: Requested, Verdict: Intended, ProvenBy: evidence.Stated, detect: (*analyzer).requested,
	Summary: "The change was asked for: by a taint, -replace or -destroy.",
	Detail:  "What a failed apply left undone counts too: the delete of an object that it replaced, and the create of one that it destroyed, with all that went along. It lies at the block.",
	Example: `# terraform plan -replace=aws_instance.web
resource "aws_instance" "web" {}
`,
}

// requested handles what the user asked for on the command line, and what a failed apply left. It
// reports whether that is all there is to the change.
func (a *analyzer) requested(ch *instanceChange) bool {
	c := &Cause{Kind: Requested, grounds: evidence.Stated, At: ch.header()}
	block := ch.Addr.Resource.Static().String()
	switch {
	case a.Plan.Mode == plan.Destroy || ch.Action == plan.Delete && ch.Deposed == "" && a.destroysAll():
		c.Summary, c.uncertain, block = "This is a plan to destroy", a.Plan.Mode != plan.Destroy, ""
	case ch.Deposed != "":
		c.Summary = "An earlier apply replaced " + block + " and stopped before it deleted the old object"
	case ch.Reason == plan.Tainted:
		c.Summary = block + " is tainted"
		c.Advice = "if the object is sound, keep it with terraform untaint"
	case ch.Reason == plan.Requested:
		c.Summary = block + " is named with -replace"
	default:
		return false
	}
	ch.add(&link{cause: a.intern(block, c), forces: true})
	return ch.Action != plan.Replace || ch.block == nil
}

// destroysAll recognises a destroy plan in a form that does not name the mode. It deletes all that
// is stored and gives no reason, where an ordinary plan gives one for each delete.
func (a *analyzer) destroysAll() bool {
	if a.onlyDestroys == nil {
		only := a.Plan.Partial() && !a.Plan.Incomplete && (a.Plan.Targeted || len(a.Index.Unlisted()) == 0)
		plain := false
		for _, ch := range a.changes {
			// Before 1.1 no delete has a reason, so a block that is gone from the configuration counts as one.
			removed := a.Config != nil && ch.block == nil
			only, plain = only && ch.Action == plan.Delete, plain || ch.Reason == "" && ch.Deposed == "" && !removed && !isOutput(ch.Change)
		}
		only = only && plain
		a.onlyDestroys = &only
	}
	return *a.onlyDestroys
}
