package cause

import (
	"slices"
	"strconv"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Drift means that the object changed outside this configuration.
const Drift Kind = "drift"

var driftKind = Definition{
	Name: Drift, Verdict: Review, ProvenBy: evidence.Refreshed,
	Summary: "The object changed outside this configuration.",
	Detail:  "The last apply left what the configuration says, and the refresh found something else. It lies at the argument, or at the block.",
	Example: `resource "aws_autoscaling_group" "web" {
  max_size = 4 # someone set 10 in the console; the plan sets it back
}
`,
}

const driftAdvice = "apply to revert it, or run tfblame fix with --drift=keep or --drift=adopt"

// appliedMismatches compares an argument with what the last apply left, if the refresh found it otherwise.
func (a *analyzer) appliedMismatches(ch *instanceChange, arg *argument) (mismatches []trace.Mismatch, drifted bool) {
	drift := a.drift[ch.Addr]
	if drift == nil || drift.Before == nil {
		return nil, false
	}
	applied := value.Attr(drift.Before.Value(), arg.attribute)
	if value.Alike(applied, value.Attr(drift.After.Value(), arg.attribute)) {
		return nil, false
	}
	return trace.Mismatches(arg.old, applied, arg.after), true
}

func sameMismatch(m, other trace.Mismatch) bool {
	return m.Path.String() == other.Path.String() && (m.Kind == trace.Lacking) == (other.Kind == trace.Lacking) &&
		(m.Kind != trace.Lacking || value.Alike(m.Stored, other.Stored))
}

// drifted is the cause for an argument that the last apply left as configured, and the refresh found otherwise.
func (a *analyzer) drifted(ch *instanceChange, path plan.Path, m trace.Mismatch) *Cause {
	if c := a.rival(ch, path); c != nil {
		return c
	}
	verb := " was changed"
	switch {
	case m.Kind == trace.Lacking:
		verb = " gained an element"
	case m.Node.Value().IsNull():
		verb = " was added"
	case m.Stored.IsNull():
		verb = " was removed"
	}
	c := &Cause{
		Kind: Drift, grounds: evidence.Refreshed, At: ch.place(path), Advice: driftAdvice,
		Summary: path.Pattern() + verb + " outside this configuration, and the plan reverts that",
	}
	a.noteVersionChange(ch, path, c)
	return a.intern(path.Pattern(), c)
}

// outsideTag guesses, in plan text, that a tag which the configuration lacks was added outside it.
// Text leaves out the drift that an update reverts.
func (a *analyzer) outsideTag(ch *instanceChange, arg *argument, m trace.Mismatch) *Cause {
	removes := m.Kind == trace.Lacking || m.Node.Value().IsNull()
	if !a.Plan.Partial() || !removes || !a.holdsTags(ch, arg.name) || a.past.edited(ch, arg) {
		return nil
	}
	for _, other := range trace.Mismatches(arg.old, arg.before, arg.after) {
		if other.Kind != trace.Lacking && !other.Node.Value().IsNull() {
			return nil // the tags are being edited
		}
	}
	return a.likelyOutsideTag(ch, plan.Attr(arg.name))
}

func (a *analyzer) holdsTags(ch *instanceChange, name string) bool {
	return a.mergesTags(ch.Addr, name) || slices.ContainsFunc(a.Facts.Tags(ch.Addr.Type), func(tags facts.Tags) bool { return tags.Argument == name })
}

func (a *analyzer) likelyOutsideTag(ch *instanceChange, path plan.Path) *Cause {
	return a.intern("tags", &Cause{
		Kind: Drift, At: ch.place(path), Advice: driftAdvice,
		Summary:  "The plan removes a tag that the configuration does not have",
		Evidence: []string{"Something outside may have added it, or an edit removed it. A saved plan would tell which"},
	})
}

// driftOf is the cause for an attribute that differs between the two worlds though the plan leaves its object alone.
func (a *analyzer) driftOf(instance addr.Instance, path plan.Path) *Cause {
	ch := &instanceChange{Change: &plan.Change{Addr: instance}, block: a.block(instance.Resource)}
	if a.drift[instance] == nil {
		return a.unexplained(ch, path)
	}
	name := instance.Resource.Static().String()
	if len(path) > 0 {
		name += "." + path.Pattern()
	}
	return a.intern(name, &Cause{Kind: Drift, grounds: evidence.Refreshed, At: ch.place(path), Summary: name + " changed outside this configuration"})
}

// deletedOutside handles an object that is created because the refresh did not find it.
func (a *analyzer) deletedOutside(ch *instanceChange) bool {
	if drift := a.drift[ch.Addr]; drift == nil || drift.Action != plan.Delete {
		return false
	}
	c := a.evicted(ch)
	if name := ch.Addr.Resource.Static().String(); c == nil {
		c = a.intern(name, &Cause{
			Kind: Drift, grounds: evidence.Refreshed, At: ch.header(), Summary: name + " was deleted outside this configuration",
			Advice: "apply to create it again, or remove its block if it should stay gone",
		})
	}
	ch.add(&link{cause: c, forces: true})
	return true
}

// maxRecorded bounds the objects that one cause of a refresh-only plan names.
const maxRecorded = 5

// recordOnly turns the entries of a refresh-only plan into evidence, since none is a planned action.
func (a *analyzer) recordOnly(result *Result) {
	result.Changes = nil
	for _, c := range result.Causes {
		c.Advice = "apply this plan to record that in the state; an ordinary plan would revert it"
		for _, start := range c.Starts[:min(len(c.Starts), maxRecorded)] {
			switch change := start.Change; {
			case change.Action == plan.Delete:
				c.Evidence = append(c.Evidence, change.Addr.String()+" is gone")
			case start.Path != nil:
				c.Evidence = append(c.Evidence, start.Path.String()+" of "+change.Addr.String()+" was "+
					a.Secrets.Show(change, start.Path, start.Configured)+", and is "+a.Secrets.Show(change, start.Path, start.Stored))
			}
		}
		if more := len(c.Starts) - maxRecorded; more > 0 {
			c.Evidence = append(c.Evidence, "So it is with "+strconv.Itoa(more)+" more")
		}
	}
}

// refreshed explains an entry of a refresh-only plan, which records drift and changes nothing.
func (a *analyzer) refreshed(ch *instanceChange) {
	if ch.Action == plan.Delete {
		a.deletedOutside(ch)
		return
	}
	for _, name := range differingNames(ch.Before.Value(), ch.After.Value()) {
		before, after := value.Attr(ch.Before.Value(), name), value.Attr(ch.After.Value(), name)
		if !value.Alike(before, after) && (!a.mergesTags(ch.Addr, name) || name == a.Facts.DefaultTags(ch.Addr.Type).Own) {
			a.start(ch, plan.Attr(name), after, before, a.driftOf(ch.Addr, plan.Attr(name)))
		}
	}
	if len(ch.links) == 0 {
		ch.add(&link{cause: a.driftOf(ch.Addr, nil)})
	}
}
