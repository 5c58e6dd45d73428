package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// DataChanged means that a data source answers differently.
const DataChanged Kind = "data-changed"

var dataChangedKind = Definition{
	Name: DataChanged, Verdict: Review, ProvenBy: evidence.OldAnswer,
	Summary: "A data source answers differently.",
	Detail:  "Its arguments are as before. It lies at the data block. Only a saved plan holds the old answer that proves it.",
	Example: `data "aws_ami" "base" {
  most_recent = true # a new image was published
}
`,
}

// factorQuery ranks an edit of a lookup's arguments below a new answer, where the plan holds neither's past.
const factorQuery = 0.5

// examineAnswer compares the arguments of a data source that was read while planning, once.
func (a *analyzer) examineAnswer(data addr.Instance) {
	if data.Mode != addr.Data || a.byAddr[data] != nil || a.answers[data] != nil {
		return
	}
	change := &plan.Change{Addr: data, Action: plan.Update, Before: a.Plan.Previous[data], After: a.Plan.Prior[data]}
	ch := &instanceChange{Change: change, block: a.block(data.Resource)}
	if a.answers[data] = ch; ch.block != nil {
		a.compareLookup(ch)
		if len(ch.links) == 0 && a.Facts.Traits(data.Resource.TypeName()).Pure {
			for _, arg := range a.differingArguments(ch) {
				if arg.now.Missing() && value.Empty(arg.after) {
					a.compare(ch, arg, true)
				}
			}
		}
	}
}

// throughAnswer finds why a data source that was read while planning answers differently.
func (a *analyzer) throughAnswer(l *link) []Reason {
	data := l.source.Instance
	if ch := a.answers[data]; ch != nil && len(ch.links) > 0 {
		return a.reasons(ch, anyLink)
	}
	if c := a.environmentAnswer(data, l.source.Path, l.trail); c != nil {
		return []Reason{{Cause: c}}
	}
	old, current := a.Tracer.Answers(data)
	if !old.IsNull() {
		answer := a.answers[data].Change
		l.fact = l.source.Path.String() + " was " + a.Secrets().Show(answer, l.source.Path, value.At(old, l.source.Path...)) +
			", and is " + a.Secrets().Show(answer, l.source.Path, value.At(current, l.source.Path...))
	}
	return []Reason{{Cause: a.dataChanged(l.source, !old.IsNull())}}
}

func (a *analyzer) dataChanged(source *trace.Source, hasOldAnswer bool) *Cause {
	data := source.Instance
	name := data.Resource.Static().String()
	c := &Cause{
		Kind: DataChanged, grounds: evidence.OldAnswer.If(hasOldAnswer), Summary: name + " answers differently than at the last apply",
		Advice: "check that the new answer is the one that you want; if not, narrow the lookup or pin the value",
	}
	if block := a.block(data.Resource); block != nil {
		c.At = block.Header
	}
	if !hasOldAnswer {
		c.Evidence = []string{"The plan lacks the old answer, so the lookup's arguments may have been edited instead"}
	}
	if upstream, stack := a.remoteOutput(source); upstream != nil {
		c.Upstream, c.Summary = upstream, "Output "+upstream.Output+" of the stack "+stack+" has changed"
		name += source.Path[:2].String()
	}
	return a.intern(name, c)
}

// answered is the cause for a value that comes from a lookup whose old answer the plan lacks.
func (a *analyzer) answered(ch *instanceChange, l *link, best *invert.Suspect) *Cause {
	if reference := best.Trail.Owned(); a.Plan.Form == plan.Saved && reference != nil {
		return a.intern("", editAt(reference.At, l.path.String()+" of "+ch.Addr.Resource.Static().String()+" now comes from a lookup that the last apply did not make", 0))
	}
	if c := a.environmentAnswer(best.Source.Instance, best.Source.Path, best.Trail); c != nil {
		return c
	}
	c := a.dataChanged(best.Source, false)
	if l.found != nil && l.found.Testimony == evidence.Refutes && len(l.found.Steps) == 0 {
		c.Evidence = []string{"No commit changed the lookup's arguments. This form of plan lacks its old answer, so the object may instead have changed"}
	}
	return c
}

// seeThroughAnswers goes on from a lookup with no old answer into its arguments. It returns the
// questions that are left to ask.
func (a *analyzer) seeThroughAnswers(ch *instanceChange, model link, question invert.Alternatives) []invert.Alternatives {
	at := slices.IndexFunc(question, func(suspect invert.Suspect) bool { return suspect.Kind == invert.Answer })
	if at < 0 || a.Plan.Form == plan.Saved {
		return []invert.Alternatives{question}
	}
	answer := question[at]
	data := answer.Source.Instance
	now, old := a.planned.Body(data), a.applied.Body(data)
	switch {
	case now == nil || a.byAddr[data] != nil:
		return []invert.Alternatives{question}
	case a.follow(ch, model, trace.Diverge(now, old)):
		return nil
	case !a.Facts.Traits(data.Resource.TypeName()).Pure:
		for _, suspect := range slices.Concat(invert.OfValue(old, cty.NilVal)...) {
			if suspect.Weight *= factorQuery; suspect.Kind != invert.Answer {
				question = append(slices.Clip(question), suspect)
			}
		}
		return []invert.Alternatives{question}
	}
	others := slices.Delete(slices.Clone(question), at, at+1)
	var questions []invert.Alternatives
	for _, inner := range invert.BehindAnswer(old, answer.Node.Value(), answer.Old) {
		questions = append(questions, a.seeThroughAnswers(ch, model, slices.Concat(inner, others))...)
	}
	return questions
}

// answerBehind finds a lookup with no old answer that could by itself explain a difference. One that only
// rearranges its arguments cannot, but another behind it may.
func (a *analyzer) answerBehind(questions []invert.Alternatives) *invert.Suspect {
	for _, suspect := range slices.Concat(questions...) {
		if suspect.Kind != invert.Answer {
			continue
		}
		data := suspect.Source.Instance
		if !a.Facts.Traits(data.TypeName()).Pure {
			return &suspect
		}
		if body := a.applied.Body(data); body != nil && a.byAddr[data] == nil {
			if inner := a.answerBehind(invert.BehindAnswer(body, suspect.Node.Value(), suspect.Old)); inner != nil {
				return inner
			}
		}
	}
	return nil
}

// askAboutLookup is ask for the arguments of a lookup whose old answer a link's own argument holds.
func (a *analyzer) askAboutLookup(ch *instanceChange, model link, questions []invert.Alternatives) bool {
	name := model.path.Head()
	arg := &argument{name: name, attribute: name, before: value.Attr(ch.Before.Value(), name), after: value.Attr(ch.After.Value(), name), old: a.applied.Body(ch.Addr).Attr(name)}
	d := a.vagueDifference(ch, arg, model.path, cty.NilVal)
	if a.gatherHistory(d); d.History == evidence.Refutes && !d.Edited {
		return false
	}
	model.difference, model.found = d, &d.found
	return a.ask(ch, model, nil, questions)
}

// editedLookup asks the history about an argument of a deferred read, where the plan lacks the old one.
// A lookup that only rearranges its arguments is judged by what its user stored.
func (a *analyzer) editedLookup(ch *instanceChange, name string, n *trace.Node) {
	if a.History == nil || a.Facts.Traits(ch.Addr.TypeName()).Pure {
		return
	}
	d := a.vagueDifference(ch, &argument{name: name, attribute: name, before: value.Unknown, after: n.Value(), old: n}, plan.Attr(name), cty.NilVal)
	if a.gatherHistory(d); d.Edited {
		a.askAbout(d, link{path: d.path, difference: d, found: &d.found})
	}
}
