package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// An apply that stops halfway leaves two things that a refresh cannot tell from a change made
// outside. What it destroyed has taken its attachments along. And many providers store the planned
// values of an update that failed.

// followUnfinishedApply takes back the blame for drift that an earlier apply may have left.
func (a *analyzer) followUnfinishedApply() {
	if a.Config == nil || a.Plan.Mode != plan.Normal {
		return
	}
	stopped := false
	for _, ch := range a.changes {
		stopped = stopped || ch.Deposed != "" || ch.Reason == plan.Tainted
		for _, l := range ch.driftLinks() {
			if parent := a.destroyedParent(ch, l); parent != nil {
				l.cause, stopped = a.notCreatedAgain(parent), true
				l.fact = parent.Addr.String() + " took this along when it was destroyed"
			}
		}
	}
	for _, ch := range a.changes {
		for _, l := range ch.driftLinks() {
			if l.difference != nil && !l.difference.Surplus {
				a.noteFailedUpdate(l.cause, l.difference, stopped)
			}
		}
	}
}

// driftLinks lists the links to drift that the refresh found in the change's own object.
func (ch *instanceChange) driftLinks() []*link {
	return slices.DeleteFunc(slices.Clone(ch.links), func(l *link) bool {
		return l.cause == nil || l.cause.Kind != Drift || l.cause.grounds&evidence.Refreshed == 0
	})
}

// destroyedParent finds an object that the drifted part refers to, and that the state has lost
// though no refresh found it gone.
func (a *analyzer) destroyedParent(ch *instanceChange, l *link) *instanceChange {
	body, stored := a.planned.Body(ch.Addr), a.Plan.Previous[ch.Addr]
	if body == nil || stored == nil {
		return nil
	}
	for _, source := range body.At(l.path[:min(len(l.path), 1)]...).Sources() {
		parent := a.byAddr[source.Instance]
		if source.Kind != trace.Attribute || parent == nil || parent.Action != plan.Create || a.moved[parent.Addr] != nil || a.Index.Drift(parent.Addr) != nil {
			continue
		}
		// Only a saved plan has the dependencies from before this run, which show that the reference is not new.
		if a.Plan.Form != plan.Saved || slices.Contains(stored.Dependencies, parent.Addr.Static()) {
			return parent
		}
	}
	return nil
}

// notCreatedAgain is the cause of the create of an object that an earlier apply destroyed.
func (a *analyzer) notCreatedAgain(ch *instanceChange) *Cause {
	name := ch.Addr.Static().String()
	c := a.intern(name, &Cause{
		Kind: Requested, At: ch.header(), Summary: "An earlier apply destroyed " + name + " and stopped before it created it again",
		Evidence: []string{"The state lacks it, and what was attached to it is gone or detached. It may instead have been deleted and taken out of the state by hand"},
		Advice:   "mend what stopped that apply, and let the next one finish it",
	})
	ch.links = []*link{{cause: c, forces: true}}
	return c
}

// missingFromState explains the create of a block that is not new, since a stored object depends on it.
// The state records a dependency on a repeated block even while that has no instances, so those are left out.
func (a *analyzer) missingFromState(ch *instanceChange) bool {
	if a.Plan.Form != plan.Saved || slices.ContainsFunc(a.levels(ch.Addr), func(l level) bool { return l.meta == nil || l.repetition != nil }) {
		return false
	}
	block := ch.Addr.Static()
	user, found := a.storedUsers()[block]
	if !found || len(a.stored().resources[ch.Addr.Resource]) > 0 {
		return false
	}
	ch.add(&link{forces: true, cause: a.intern(block.String(), &Cause{
		Kind: Requested, At: ch.header(), Summary: "The state lacks " + block.String() + ", though it records that " + user.String() + " depends on it",
		Evidence: []string{"An earlier apply may have stopped before it created it, or created it again. It may instead have been taken out of the state, or switched off until now"},
		Advice:   "if the object still exists, import it; otherwise let the next apply create it",
	})})
	return true
}

// storedUsers gives, for each block that the last apply recorded as a dependency, the first object that has it.
func (a *analyzer) storedUsers() map[addr.Resource]addr.Instance {
	if a.users == nil {
		a.users = map[addr.Resource]addr.Instance{}
		for instance, object := range a.Plan.Previous {
			for _, block := range object.Dependencies {
				if first, has := a.users[block]; !has || instance.Compare(first) < 0 {
					a.users[block] = instance
				}
			}
		}
	}
	return a.users
}

// noteFailedUpdate rewords drift where the object may never have taken the value that the state holds.
func (a *analyzer) noteFailedUpdate(c *Cause, d *difference, stopped bool) {
	var sign string
	switch {
	case a.triedBefore(d):
		sign = "The earlier plan made this very change"
	case (a.History != nil || a.past != nil) && a.search(a.questionAbout(d)).Testimony == evidence.Behind:
		sign = "The object has the value from before a recent edit"
	case stopped:
		sign = "An earlier apply seems to have stopped halfway"
	default:
		return
	}
	c.Summary, c.uncertain = d.path.Pattern()+" is not what the state records, and the plan sets it again", true
	c.cite(sign + ", and an update that fails can leave its value in the state. Otherwise something outside has changed it")
}

// triedBefore reports whether the earlier plan set out from the value that the object still has.
func (a *analyzer) triedBefore(d *difference) bool {
	if a.Earlier == nil || a.earlier().Drift(d.ch.Addr) != nil || !a.cameBack(d) {
		return false
	}
	path := addr.Attr(d.arg.attribute)
	return value.Alike(value.At(a.earlier().Change(d.ch.Addr).Before.Value(), path...), value.At(d.ch.Before.Value(), path...))
}
