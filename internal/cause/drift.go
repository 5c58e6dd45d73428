package cause

import (
	"slices"
	"strconv"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

const driftAdvice = "apply to revert it, or run tfblame fix with --drift=keep or --drift=adopt"

// appliedMismatches compares an argument with what the last apply left, if the refresh found it otherwise.
func (a *analyzer) appliedMismatches(s *subject, arg *argument) (mismatches []trace.Mismatch, drifted bool) {
	drift := a.drift[s.Addr]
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
func (a *analyzer) drifted(s *subject, path plan.Path, m trace.Mismatch) *Cause {
	if c := a.rival(s, path); c != nil {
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
		Kind: Drift, Proven: true, At: s.place(path), Advice: driftAdvice,
		Summary: path.Pattern() + verb + " outside this configuration, and the plan reverts that",
	}
	a.noteVersionChange(s, path, c)
	return a.intern(path.Pattern(), c)
}

// outsideTag guesses, in plan text, that a tag which the configuration lacks was added outside it.
// Text leaves out the drift that an update reverts.
func (a *analyzer) outsideTag(s *subject, arg *argument, m trace.Mismatch) *Cause {
	removes := m.Kind == trace.Lacking || m.Node.Value().IsNull()
	if !a.Plan.Partial() || !removes || !a.holdsTags(s, arg.name) || a.past.edited(s, arg) {
		return nil
	}
	for _, other := range trace.Mismatches(arg.old, arg.before, arg.after) {
		if other.Kind != trace.Lacking && !other.Node.Value().IsNull() {
			return nil // the tags are being edited
		}
	}
	return a.likelyOutsideTag(s, plan.Attr(arg.name))
}

func (a *analyzer) holdsTags(s *subject, name string) bool {
	return a.mergesTags(s.Addr, name) || slices.ContainsFunc(a.Facts.Tags(s.Addr.Type), func(tags facts.Tags) bool { return tags.Argument == name })
}

func (a *analyzer) likelyOutsideTag(s *subject, path plan.Path) *Cause {
	return a.intern("tags", &Cause{
		Kind: Drift, At: s.place(path), Advice: driftAdvice,
		Summary:  "The plan removes a tag that the configuration does not have",
		Evidence: []string{"Something outside may have added it, or an edit removed it. A saved plan would tell which"},
	})
}

// driftOf is the cause for an attribute that differs between the two worlds though the plan leaves its object alone.
func (a *analyzer) driftOf(instance addr.Instance, path plan.Path) *Cause {
	s := &subject{Change: &plan.Change{Addr: instance}, block: a.block(instance.Resource)}
	if a.drift[instance] == nil {
		return a.unexplained(s, path)
	}
	name := instance.Resource.Static().String()
	if len(path) > 0 {
		name += "." + path.Pattern()
	}
	return a.intern(name, &Cause{Kind: Drift, Proven: true, At: s.place(path), Summary: name + " changed outside this configuration"})
}

// deletedOutside handles an object that is created because the refresh did not find it.
func (a *analyzer) deletedOutside(s *subject) bool {
	if drift := a.drift[s.Addr]; drift == nil || drift.Action != plan.Delete {
		return false
	}
	c := a.evicted(s)
	if name := s.Addr.Resource.Static().String(); c == nil {
		c = a.intern(name, &Cause{
			Kind: Drift, Proven: true, At: s.header(), Summary: name + " was deleted outside this configuration",
			Advice: "apply to create it again, or remove its block if it should stay gone",
		})
	}
	s.add(&link{cause: c, forces: true})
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
func (a *analyzer) refreshed(s *subject) {
	if s.Action == plan.Delete {
		a.deletedOutside(s)
		return
	}
	for _, name := range differingNames(s.Before.Value(), s.After.Value()) {
		before, after := value.Attr(s.Before.Value(), name), value.Attr(s.After.Value(), name)
		if !value.Alike(before, after) && (!a.mergesTags(s.Addr, name) || name == a.Facts.DefaultTags(s.Addr.Type).Own) {
			a.start(s, plan.Attr(name), after, before, a.driftOf(s.Addr, plan.Attr(name)))
		}
	}
	if len(s.links) == 0 {
		s.add(&link{cause: a.driftOf(s.Addr, nil)})
	}
}
