package cause

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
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
	if found != nil {
		a.blameStep(c, found.Maker(c.At))
	}
}

func (a *analyzer) blameStep(c *Cause, step *evidence.Step) {
	switch {
	// Of the commits behind one line's changes, the last gave the line its present form.
	case step == nil, c.Uncommitted, c.Commit != nil && (step.Commit == nil || !step.Commit.Date.After(c.Commit.Date)):
	case step.Commit != nil:
		c.Commit = &step.Commit.Commit
	default:
		// A line that is neither in HEAD nor on disk was planned from some other checkout.
		c.Uncommitted = !slices.Contains(a.Config.Stale, c.At.Filename)
	}
}

// makerOf picks, of several steps that changed a link's value, the one that made its best suspect so. A
// diff cannot tell, once the line has been moved or laid out anew. It is nil where the values do not tell either.
func (a *analyzer) makerOf(ch *instanceChange, l *link) *evidence.Step {
	best, steps := l.question.Best, l.found.Steps
	if best.Kind != invert.Removed && best.Kind != invert.Redirected && best.Node != nil && best.Node.Core.Op == trace.OpLiteral {
		if step := a.bringer(ch, l)(best.Node.Core); step != nil {
			return step
		}
	}
	if best.Kind == invert.Removed && best.Old != cty.NilVal && !value.IsCollection(best.Old) {
		if step := a.stepThat(ch, l)(best.Old, -1); step != nil {
			return step
		}
	}
	// The search ended at the step that first made this part differ.
	if last := &steps[len(steps)-1]; last.Before == l.found.Revision && (best.Kind == invert.Removed || best.Kind == invert.Added) {
		return last
	}
	return nil
}

// bringer gives a function that finds the newest step with which a literal came to feed a link's value.
func (a *analyzer) bringer(ch *instanceChange, l *link) func(literal *trace.Node) *evidence.Step {
	find := a.stepThat(ch, l)
	return func(literal *trace.Node) *evidence.Step { return find(literal.Value(), +1) }
}

// stepThat gives a function that finds the newest step after which more literals with a value feed a link's, or with -1 fewer.
func (a *analyzer) stepThat(ch *instanceChange, l *link) func(v cty.Value, sign int) *evidence.Step {
	counts := map[*evidence.Revision]map[string]int{}
	count := func(r *evidence.Revision, text string) int {
		if counts[r] == nil {
			counts[r] = countLiterals(a.behindLink(r.World(), r.Config, ch, l, true))
		}
		return counts[r][text]
	}
	return func(v cty.Value, sign int) *evidence.Step {
		steps, text := l.found.Pending(), value.Render(v)
		for i, step := range steps {
			if cmp.Compare(count(step.After, text), count(step.Before, text)) == sign {
				return &steps[i]
			}
		}
		return nil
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
