package cause

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// searchInstance finds the revision that has an instance which the plan deletes, or lacks one that it creates.
func (a *analyzer) searchInstance(ch *instanceChange) *evidence.Finding {
	if a.History == nil && a.past == nil {
		return &evidence.Finding{}
	}
	q := a.questionAboutInstance(ch)
	found := a.search(q)
	// No provider's quirk brings an instance about, so however old the commit is, it was not applied in full.
	if found.Applied != nil && found.Revision == nil && (ch.Before != nil || !a.Plan.Partial()) {
		q.Lasting = true
		found = a.search(q)
	}
	if found.Testimony == evidence.Refutes {
		why := a.unrecordedInput(a.History.Tracks, a.behindLink(a.applied, a.Config, ch, &link{}, false)...)
		if ch.block != nil && a.upgraded(ch.block.Module) {
			why = newModuleCode
		}
		if why != "" {
			found.Testimony, found.Silence, found.Applied = evidence.Silent, why, nil
		}
	}
	return &found
}

func (a *analyzer) questionAboutInstance(ch *instanceChange) evidence.Question {
	q := evidence.OfInstance(ch.Addr, ch.Before != nil, false)
	has := q.Read
	unknown := sync.OnceValue(func() bool {
		return slices.ContainsFunc(a.behindLink(a.applied, a.Config, ch, &link{}, false), func(n *trace.Node) bool { return !n.Known() })
	})
	q.Read = func(r *evidence.Revision) evidence.Reading {
		reading := has(r)
		for _, step := range steps(ch.Addr) {
			meta := declared(r.Config, step)
			if meta == nil {
				// A revision that lacks the whole block was not applied if the state has other instances of it.
				if now := declared(a.Config, step); now != nil && repeats(now) && (ch.Before != nil || a.stored().headers[now.Header]) && !reading.Unknown {
					return evidence.Reading{Absent: true}
				}
				break
			}
			if x := r.World().Expansion(step.in, meta); x != nil && x.Node != nil && (!x.Known || a.Plan.Form != plan.Saved) {
				reading.Text += a.repetitionSignature(r, x)
			}
		}
		reading.Unknown = reading.Unknown && !unknown()
		return reading
	}
	return q
}

// repetitionSignature tells by what a count or for_each is made from, where the plan does not show what it was.
func (a *analyzer) repetitionSignature(r *evidence.Revision, x *trace.Expansion) string {
	text, made := a.repetitionTexts[x.Node]
	if !made {
		if !x.Known || len(a.feeding(r.World(), x.Node)) > 1 {
			text = a.signature(r.World(), x.Node, map[addr.Instance]bool{})
		}
		a.repetitionTexts[x.Node] = text
	}
	return text
}

// askAboutInstance links an instance that comes or goes to the questions, unless the history shows that no edit is behind it.
func (a *analyzer) askAboutInstance(ch *instanceChange, model link, observation *narrow.Observation, questions []invert.Alternatives) {
	if found := model.found; found.Testimony != evidence.Refutes || len(found.Steps) > 0 {
		a.ask(ch, model, observation, questions)
		return
	}
	for _, n := range a.behindLink(a.applied, a.Config, ch, &model, false) {
		questions = append(slices.Clip(questions), invert.OfValue(n, cty.NilVal)...)
	}
	switch answer := a.answerBehind(questions); {
	case answer != nil:
		model.cause, model.trail = a.answered(ch, &model, answer), answer.Trail
	case ch.Before == nil && a.Plan.Partial():
		model.cause = a.probablyDeletedOutside(ch)
	default:
		model.cause = a.unexplained(ch, nil)
		model.cause.cite("It is no edit: every commit here gives the same instances. The state was applied from another checkout or with other inputs, or an apply left it unfinished")
	}
	model.cause.Refuted = true
	ch.add(&model)
}
