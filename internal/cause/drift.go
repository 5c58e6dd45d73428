package cause

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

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
	Detail: "The last apply left what the configuration says, and the refresh found something else. It lies at the innermost argument or block. " +
		"Plan text hides most drift, so there it is likely, where the history shows that no edit explains the difference.",
	Example: `resource "aws_autoscaling_group" "web" {
  max_size = 4 # someone set 10 in the console; the plan sets it back
}
`,
}

const driftAdvice = "apply to revert it, or run tfblame fix with --drift=keep or --drift=adopt"

// beforeRefresh gives an argument as the last apply left it, and whether the refresh found it otherwise.
func (a *analyzer) beforeRefresh(ch *instanceChange, arg *argument) (applied cty.Value, drifted bool) {
	drift := a.Index.Drift(ch.Addr)
	if drift == nil || drift.Before == nil || ch.Addr.Mode == addr.Data {
		return arg.before, false
	}
	if applied = value.Attr(drift.Before.Value(), arg.attribute); value.Alike(applied, value.Attr(drift.After.Value(), arg.attribute)) {
		return arg.before, false
	}
	return applied, true
}

func sameMismatch(m, other trace.Mismatch) bool {
	return m.Path.String() == other.Path.String() && (m.Kind == trace.Lacking) == (other.Kind == trace.Lacking) &&
		(m.Kind != trace.Lacking || value.Alike(m.Stored, other.Stored))
}

// drifted is the cause for a part that something outside has changed.
func (a *analyzer) drifted(d *difference) *Cause {
	if !d.Refreshed && d.History != evidence.Refutes {
		return a.likelyOutsideTag(d.ch, d.path[:1])
	}
	c := a.intern(d.path.Pattern(), &Cause{Kind: Drift, grounds: evidence.Refreshed.If(d.Refreshed), At: d.place(), Advice: driftAdvice})
	a.noteDrift(c, d)
	if d.Refreshed && a.cameBack(d) {
		c.cite(cameBack + ", so something keeps changing it")
	}
	if others := d.owners.instances; len(others) > 0 {
		c.qualify(others[0].String() + " points at this object and gives a part of that value, so the two may manage the same thing")
	}
	if !d.Refreshed {
		a.citeRefutation(c, d)
		c.cite("The API may instead store it so by itself. Plan text hides drift; a saved plan would tell which")
	}
	a.noteVersionChange(d.ch, d.path, c)
	return c
}

// citeRefutation says why a difference is no edit.
func (a *analyzer) citeRefutation(c *Cause, d *difference) {
	switch applied := d.found.Applied; {
	case d.cameBack:
		c.cite(cameBack)
	case applied != nil:
		c.cite(fmt.Sprintf("Commit %.7s changed it from the stored value, but the rest of the state shows that commit applied. An apply with -target, or one that failed, may have left this out", applied.Hash))
	case len(d.found.Steps) > 0 && d.found.Steps[0].Commit != nil:
		c.cite(fmt.Sprintf("No revision gives the stored value, though commit %.7s changed this one and may be pending too", d.found.Steps[0].Commit.Hash))
	case d.History == evidence.Refutes:
		c.cite("It is no edit of a commit here: none that may have been the last applied gives the stored value")
	}
	if d.ch.block.Module.Downloaded && a.download(d.ch.block.Module).now.Floats() {
		c.cite("The call does not pin one version, so init may also have installed new code of the module")
	}
}

// looksLikeOutsideTag reports whether, in plan text, a tag is removed while none is edited.
// Text leaves out the drift that an update reverts.
func (a *analyzer) looksLikeOutsideTag(d *difference) bool {
	return d.HidesDrift && d.Surplus && a.holdsTags(d.ch, d.arg.name) &&
		!slices.ContainsFunc(trace.Mismatches(d.arg.old, d.arg.before, d.arg.after), func(other trace.Mismatch) bool {
			return other.Kind != trace.Lacking && !other.Node.Value().IsNull()
		})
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
	if a.Index.Drift(instance) == nil {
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
	if drift := a.Index.Drift(ch.Addr); drift == nil || drift.Action != plan.Delete {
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

// probablyDeletedOutside is for plan text that creates an object whose commit has been applied.
func (a *analyzer) probablyDeletedOutside(ch *instanceChange) *Cause {
	name := ch.Addr.Resource.Static().String()
	c := a.intern(name, &Cause{
		Kind: Drift, At: ch.header(), Summary: name + " was probably deleted outside this configuration",
		Advice: "find out what deleted it; remove its block if it should stay gone",
	})
	c.cite("No commit that may be pending brought it. An apply may also have failed before it was created")
	return c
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
					a.Secrets().Show(change, start.Path, start.Configured)+", and is "+a.Secrets().Show(change, start.Path, start.Stored))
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
