package cause

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A difference is one part of an argument that the configuration does not give as the state holds
// it, with all the evidence on it.
type difference struct {
	evidence.Difference
	trace.Mismatch
	ch   *instanceChange
	arg  *argument
	path plan.Path
	// stored is the whole argument as the last apply left it.
	stored cty.Value
	// suspects are the edits that would explain it.
	suspects    []invert.Alternatives
	observation *narrow.Observation
	// vague marks a part that changes though no mismatch shows, as when its expression cannot be evaluated.
	vague bool

	owners     *coOwners
	respelling *facts.Respelling
	// written is the argument whose value the API reads back at path, or else path.
	written  plan.Path
	cameBack bool
	// outdated is set where the files here have changed the value again since the plan.
	outdated bool
	found    evidence.Finding
	// reorderedList is findReorderedList, which every revision of a search asks for.
	reorderedList func() plan.Path
}

func (a *analyzer) newDifference(ch *instanceChange, arg *argument, m trace.Mismatch, stored cty.Value) *difference {
	path := slices.Concat(plan.Attr(arg.name), m.Path)
	d := &difference{Mismatch: m, ch: ch, arg: arg, path: path, written: path, stored: stored}
	d.reorderedList = sync.OnceValue(d.findReorderedList)
	return d
}

// vagueDifference is for a part that no mismatch describes. old is cty.NilVal where it says nothing of an edit.
func (a *analyzer) vagueDifference(ch *instanceChange, arg *argument, path plan.Path, old cty.Value) *difference {
	inner := path[1:]
	m := trace.Mismatch{
		Path: inner, Node: arg.old.At(inner...), Stored: value.At(arg.before, inner...), Planned: value.At(arg.after, inner...),
		Holder: value.At(ch.Before.Value(), path[:len(path)-1]...),
	}
	d := a.newDifference(ch, arg, m, arg.before)
	d.vague, d.suspects = true, invert.OfValue(m.Node, old)
	return d
}

// settleMismatches links each mismatch with the live object to its cause. Where the refresh found a
// part changed, an edit may hold beside the drift: that shows against the value from before.
func (a *analyzer) settleMismatches(ch *instanceChange, arg *argument, mismatches []trace.Mismatch) {
	applied, drifted := a.beforeRefresh(ch, arg)
	var before []trace.Mismatch
	if drifted && len(mismatches) > 0 {
		before = trace.Mismatches(arg.old, applied, arg.after)
	}
	for _, live := range mismatches {
		at := slices.IndexFunc(before, func(other trace.Mismatch) bool { return sameMismatch(live, other) })
		outside := drifted && (at < 0 || !value.Alike(before[at].Stored, live.Stored) && evidence.Related(before[at].Stored, live.Stored) == nil)
		if outside {
			d := a.newDifference(ch, arg, live, arg.before)
			d.Refreshed = true
			if kind := a.settle(d); at < 0 || kind != Drift {
				continue
			}
		}
		m := live
		if at >= 0 {
			m = before[at]
		}
		d := a.newDifference(ch, arg, m, applied)
		d.suspects, d.observation = a.inversions.OfMismatch(m), a.argumentObservation(ch, arg)
		a.gather(d)
		kind := decide(d.Difference)
		// What an earlier refresh stored is no cause beside what this one found.
		if outside && kind != Edit && kind != MissingCommit {
			continue
		}
		if !a.explain(d, kind) {
			a.start(ch, d.path, m.Stored, m.Node.Value(), a.unexplained(ch, d.path))
		}
	}
}

// settle links a difference to its cause, and gives the kind.
func (a *analyzer) settle(d *difference) Kind {
	a.gather(d)
	kind := decide(d.Difference)
	a.explain(d, kind)
	return kind
}

// settleByHistory is settle for a difference of which the configuration alone suggests no edit.
func (a *analyzer) settleByHistory(d *difference) {
	d.suspects = nil
	if a.gather(d); d.Imported || d.History != evidence.Silent {
		a.explain(d, decide(d.Difference))
	}
}

// wasRemoved reports whether a revision that may have been the last applied set what is now left out.
func (a *analyzer) wasRemoved(ch *instanceChange, arg *argument, m trace.Mismatch) bool {
	if a.History == nil && a.past == nil {
		return false
	}
	d := a.newDifference(ch, arg, m, arg.before)
	d.Surplus = true
	return a.search(a.questionAbout(d)).Revision != nil
}

// gather collects the evidence. It makes no cause.
func (a *analyzer) gather(d *difference) {
	d.Imported, d.HidesDrift = d.ch.Importing, a.Plan.Partial()
	d.Surplus = d.Kind == trace.Lacking || d.Node.Value().IsNull() && !d.Stored.IsNull()
	// A change that came back shows that something does stand behind the type.
	d.Verbatim = d.ch.Addr.Mode == addr.Managed && a.Facts.Traits(d.ch.Addr.Type).Verbatim && !a.cameBack(d)
	if d.owners = (&coOwners{}); d.ch.Addr.Mode == addr.Managed && !d.Verbatim {
		a.gatherOwners(d)
		a.gatherLikeness(d)
		d.OutsideTag = a.looksLikeOutsideTag(d)
	}
	if d.Imported || d.Owned || d.Refreshed {
		return
	}
	a.gatherHistory(d)
	d.LookedUp = a.Plan.Form != plan.Saved && a.answerBehind(d.suspects) != nil
	d.Timed = d.clock() != nil
	if d.History == evidence.Refutes && !d.cameBack && d.ch.Addr.Mode == addr.Managed {
		// A version that is known to remove outside tags is a cause beside their drift, and not in its place.
		_, known := a.knownChange(d.ch, d.path)
		d.Upgraded = a.providerVersion(d.ch).moved && !a.plannedToo(d.ch, d.path) && (!d.OutsideTag || !known)
	}
}

// explain makes the cause of the kind that was decided, and reports whether there is one. An edit has
// its line picked later, against the whole plan.
func (a *analyzer) explain(d *difference, kind Kind) bool {
	model := link{path: d.path, forces: d.ch.forcing(d.path), stored: d.Stored, configured: d.Node.Value(), difference: d, found: &d.found}
	switch {
	case kind == Edit:
		return a.askAbout(d, model)
	case d.ch.Addr.Mode == addr.Data && kind != MissingCommit:
		return true // a lookup whose arguments nobody edited has simply answered otherwise
	case d.isIncidental() && (kind == Unexplained || kind == Normalization || kind == Drift || kind == ProviderUpgrade):
		return true
	case isOutput(d.ch.Change) && (kind == Normalization || kind == Drift || kind == ProviderUpgrade):
		return false // no API holds an output
	case kind == MissingCommit:
		model.missing = true
		return a.askAbout(d, model)
	case kind == Unstable:
		model.cause = a.timePassed(d.clock())
	case kind == DataChanged:
		answer := a.answerBehind(d.suspects)
		model.cause, model.trail = a.answered(d.ch, &model, answer), answer.Trail
	default:
		model.cause = map[Kind]func(*difference) *Cause{
			Import: a.imported, Conflict: a.conflict, Normalization: a.normalization, Drift: a.drifted, ProviderUpgrade: a.upgradedProvider,
			Unexplained: a.appliedOtherwise,
		}[kind](d)
	}
	model.cause.Refuted = model.cause.Refuted || d.History == evidence.Refutes && !d.Edited && !d.mayBePending()
	d.ch.add(&model)
	return true
}

func (a *analyzer) askAbout(d *difference, model link) bool {
	if len(d.suspects) == 0 && model.revision() != nil {
		d.suspects = []invert.Alternatives{nil} // the revision alone shows the line
	}
	return a.ask(d.ch, model, d.observation, d.suspects)
}

// place is the innermost argument or block that the configuration has on the way to the difference.
func (d *difference) place() hcl.Range { return d.ch.placeIn(d.written, d.arg.old) }

// clock is the call of plantimestamp that could by itself explain the difference, or nil.
func (d *difference) clock() *trace.Source {
	for _, suspects := range d.suspects {
		if at := slices.IndexFunc(suspects, func(s invert.Suspect) bool { return s.Kind == invert.Clock }); at >= 0 {
			return suspects[at].Source
		}
	}
	return nil
}

// isIncidental reports whether a difference may show only because something else replaces the object.
// A new object is planned as it is written, without the differences that a provider passes over in an update.
func (d *difference) isIncidental() bool {
	ch := d.ch
	return ch.Action == plan.Replace && !d.Refreshed && !ch.forcing(d.path) && (len(ch.ReplacePaths) > 0 || ch.Reason != "" && ch.Reason != plan.CannotUpdate)
}

// mayBePending reports whether a commit changed the value, and nothing but the lack of a fitting revision
// speaks against that edit. A targeted apply, or one of uncommitted work, leaves the same traces.
func (d *difference) mayBePending() bool {
	return !d.cameBack && !d.Respelled && (len(d.found.Steps) > 0 || d.Related == nil && (d.found.Applied != nil || !d.Surplus))
}
