package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A link ties a change, or one argument of it, to what lies directly behind it: a cause, a question
// that becomes one, or a value upstream.
type link struct {
	path   plan.Path // nil for the change as a whole
	forces bool

	cause    *Cause
	question *narrow.Question
	source   *trace.Source
	trail    *trace.Trail

	// difference is nil for a link that is not about one part of an argument, and found where history was not asked.
	difference *difference
	found      *evidence.Finding
	// confirmed is set once a revision bears out the question's answer, and missing where that revision is on another branch.
	confirmed, missing bool
	// maker is the step to blame, where several changed the value and one can be told from the others.
	maker *evidence.Step

	// stored and configured are the values at path, for a cause that starts here. They may be cty.NilVal.
	stored, configured cty.Value
	// fact is said between the source and this change.
	fact string
	// trigger marks a link made by replace_triggered_by, and at is then the entry.
	trigger bool
	at      hcl.Range

	state   linkState
	reasons []Reason
}

type linkState uint8

const (
	unresolved linkState = iota
	resolving
	resolved
)

func (ch *instanceChange) add(l *link) { ch.links = append(ch.links, l) }

// forcing reports whether the part at path forces the replacement.
func (ch *instanceChange) forcing(path plan.Path) bool {
	pattern := path.Pattern()
	return slices.ContainsFunc(ch.ReplacePaths, func(forced plan.Path) bool {
		// A position in a set differs between the configuration and the plan.
		return forced.Overlaps(path) || forced.Pattern() == pattern
	})
}

// start links an argument to a cause that acts on it directly.
func (a *analyzer) start(ch *instanceChange, path plan.Path, stored, configured cty.Value, c *Cause) {
	ch.add(&link{path: path, forces: ch.forcing(path), cause: c, stored: stored, configured: configured})
}

// ask links a change to each of the questions, and reports whether there are any.
func (a *analyzer) ask(ch *instanceChange, model link, observation *narrow.Observation, questions []invert.Alternatives) bool {
	count := len(ch.links)
	for _, question := range questions {
		for _, question := range a.seeThroughAnswers(ch, model, question) {
			l := model
			if l.revision() != nil {
				question = slices.Clone(question) // other instances may share it
			}
			for i := range question {
				if touched(l.revision(), &question[i]) {
					question[i].Weight *= factorTouched
				}
			}
			l.question = &narrow.Question{Suspects: question, Observation: observation}
			a.questions = append(a.questions, l.question)
			ch.add(&l)
		}
	}
	return len(ch.links) > count
}

// follow links a change to the sources at which the two worlds part, and reports whether there are any.
func (a *analyzer) follow(ch *instanceChange, model link, divergences []trace.Divergence) bool {
	for _, d := range divergences {
		l := model
		l.trail = d.Trail
		if d.Source.Kind == trace.Unstable {
			l.cause = a.unstable(d.Source)
		} else {
			l.source = d.Source
			if a.examineAnswer(d.Source.Instance); a.editedWhileWaiting(ch, l) {
				continue
			}
		}
		ch.add(&l)
	}
	return len(divergences) > 0
}

// resolve gives the causes behind a link, each with its chain up to the link's own change.
func (a *analyzer) resolve(ch *instanceChange, l *link) []Reason {
	if l.state != unresolved {
		return l.reasons
	}
	l.state = resolving
	var reasons []Reason
	if l.source != nil {
		reasons = a.upstream(ch, l)
	} else {
		if l.question != nil {
			l.cause, l.trail = a.edit(ch, l)
		}
		l.cause.Starts = append(l.cause.Starts, Start{ch.Change, l.path, orNull(l.stored), orNull(l.configured)})
		reasons = []Reason{{Cause: l.cause}}
	}
	own := Step{Change: ch.Change, Text: l.path.String(), At: ch.place(l.path)}
	switch {
	case l.trigger:
		own.Text, own.At = "replace_triggered_by", l.at
	case ch.Action == plan.Read:
		own.Text, own.At = readDuringApply, ch.header()
	}
	for _, reason := range reasons {
		last := reason.Last
		if l.fact != "" {
			last = &Step{Previous: last, Text: l.fact}
		}
		for at := l.trail; at != nil; at = at.Next {
			last = &Step{Previous: last, Reference: true, At: at.At}
		}
		step := own
		step.Previous = last
		if a.answers[ch.Addr] == ch {
			step.Change, step.Text = nil, ch.Addr.String()+" gets another "+l.path.String()
		}
		l.reasons = append(l.reasons, Reason{Cause: reason.Cause, Last: &step})
	}
	l.state = resolved
	return l.reasons
}

func orNull(v cty.Value) cty.Value {
	if v == cty.NilVal {
		return value.Null
	}
	return v
}

// reasons gives each cause behind the wanted links once, those that force a replacement first.
func (a *analyzer) reasons(ch *instanceChange, wanted func(*link) bool) []Reason {
	var reasons []Reason
	seen := map[*Cause]bool{}
	for _, forces := range []bool{true, false} {
		for _, l := range ch.links {
			if l.forces != forces || !wanted(l) {
				continue
			}
			for _, reason := range a.resolve(ch, l) {
				if !seen[reason.Cause] {
					seen[reason.Cause], reasons = true, append(reasons, reason)
				}
			}
		}
	}
	return reasons
}

func anyLink(*link) bool { return true }

// actionReasons are the causes of a change's action: for a replacement, only those that force it.
func (a *analyzer) actionReasons(ch *instanceChange) []Reason {
	if reasons := a.reasons(ch, func(l *link) bool { return l.forces }); len(reasons) > 0 {
		return reasons
	}
	return a.reasons(ch, anyLink)
}

// reasonsAt are the causes of the change to one argument.
func (a *analyzer) reasonsAt(ch *instanceChange, path plan.Path) []Reason {
	if reasons := a.reasons(ch, func(l *link) bool { return l.path != nil && l.path.Overlaps(path) }); len(reasons) > 0 {
		return reasons
	}
	return a.reasons(ch, func(l *link) bool { return l.path != nil && l.path.Head() == path.Head() })
}

// upstream finds why the attribute that a link reads is not what it was.
func (a *analyzer) upstream(ch *instanceChange, l *link) []Reason {
	source := l.source
	if source.Instance.Mode == addr.Data && a.Tracer != nil {
		return a.throughLookup(ch, l)
	}
	from := a.byAddr[source.Instance]
	if from == nil {
		return []Reason{{Cause: a.driftOf(source.Instance, source.Path)}}
	}
	if from.Action == plan.Create && a.moved[from.Addr] != nil && len(source.Path) > 0 {
		// A moved block would not undo an edit that was made along with the move.
		if reasons := a.reasons(from, func(l *link) bool { return l.path != nil && l.path.Overlaps(source.Path) }); len(reasons) > 0 {
			return reasons
		}
	}
	if from.Action == plan.Create && !l.trigger && (!isOutput(ch.Change) || ch.Action != plan.Create) {
		if c := a.newReference(ch, l, from); c != nil {
			return []Reason{{Cause: c}}
		}
	}
	if from.Action != plan.Update && from.Action != plan.Replace || len(source.Path) == 0 {
		return a.actionReasons(from)
	}
	if reasons := a.reasonsAt(from, source.Path); len(reasons) > 0 {
		return reasons
	}
	if from.Action == plan.Replace {
		return a.actionReasons(from)
	}
	if value.Same(value.At(from.Before.Value(), source.Path...), value.At(from.After.Value(), source.Path...)) {
		return []Reason{{Cause: a.driftOf(source.Instance, source.Path)}}
	}
	return a.throughUpdate(ch, l, from)
}
