package fix

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trial"
)

// A prover plans offers against one baseline.
type prover struct {
	*run
	*stack
	baseline *plan.Plan
	// last is the analysis of the last plan that held.
	last *stack
}

func (p *prover) try(ctx context.Context, offers []offer) (verdict, error) {
	after, reason, err := p.planWith(ctx, offers, opsOf(offers))
	if reason != "" || err != nil {
		return verdict{all: reason}, err
	}
	v := judge(p.stack, p.baseline, after, offers)
	if !v.holds() {
		return v, nil
	}
	if v.all, err = p.withoutInputs(ctx, offers); v.all == "" && err == nil {
		p.last = after
	}
	return v, err
}

// withoutInputs judges new optional inputs for a caller that does not pass them.
func (p *prover) withoutInputs(ctx context.Context, offers []offer) (string, error) {
	ops, rest := opsOf(offers), slices.Clone(offers)
	for _, o := range offers {
		ops = slices.DeleteFunc(ops, func(op edit.Op) bool { return slices.Contains(o.optional, op) })
	}
	if rest = slices.DeleteFunc(rest, func(o offer) bool { return len(o.optional) > 0 }); len(rest) == len(offers) {
		return "", nil
	}
	after, reason, err := p.planWith(ctx, offers, ops)
	if after != nil && (reason == "" || p.baseline.Errored) {
		reason = ""
		if objections := compare(p.stack, p.baseline, after, rest).harm(); len(objections) > 0 {
			reason = objections[0].reason
		}
	}
	if reason != "" {
		reason = "without the new input, " + reason
	}
	return reason, err
}

// planWith plans the ops and analyses the result. Where there is a reason against them, there may
// still be a partial plan.
func (p *prover) planWith(ctx context.Context, offers []offer, ops []edit.Op) (after *stack, reason string, err error) {
	edited, err := p.editor.Apply(ops)
	if err != nil {
		return nil, err.Error(), nil
	}
	attempt := trial.Attempt{Files: maps.Clone(p.result.Files)}
	maps.Copy(attempt.Files, edited)
	for name := range edited {
		if earlier, again := p.result.Files[name]; again && !bytes.Equal(earlier, p.Config.Sources[name]) {
			return nil, edit.ErrOverlap.Error(), nil
		}
	}
	attempt.Variables, attempt.Files = p.editedVariables(attempt.Files), p.asRun(attempt.Files)
	for _, o := range slices.Concat(p.earlier, offers) {
		attempt.Refresh = attempt.Refresh || o.refresh
		for _, instance := range o.Replace {
			attempt.Replace = append(attempt.Replace, instance.String())
		}
	}
	planned, err := p.plan(ctx, attempt, "planning with "+count(len(offers), "fix", "fixes"))
	if failure, refused := errors.AsType[*trial.Failure](err); refused {
		reason = "the plan fails: " + failure.Error()
	} else if err != nil {
		return nil, "", err
	}
	if planned == nil {
		return nil, reason, nil
	}
	analysis, err := p.Analyze(withHistory(planned, p.Plan))
	if err != nil {
		return nil, "", err
	}
	return newStack(analysis), reason, nil
}

// plan runs a trial, unless the same one has run before.
func (r *run) plan(ctx context.Context, attempt trial.Attempt, doing string) (*plan.Plan, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %#v %q %t", attempt.Files, attempt.Variables, distinct(attempt.Replace), attempt.Refresh))
	known, ran := r.planned[key]
	if !ran {
		r.result.Trials++
		r.Progress(fmt.Sprintf("Trial %d: %s", r.result.Trials, doing))
		known.plan, known.err = r.copy.Plan(ctx, attempt)
		r.planned[key] = known
	}
	return known.plan, known.err
}

// withHistory gives a trial's plan what only the user's plan knows: the state before the refresh.
func withHistory(planned, origin *plan.Plan) *plan.Plan {
	full := *planned
	full.Tofu, full.Previous, full.Drift = origin.Tofu, maps.Clone(origin.Previous), nil
	moved := map[addr.Instance]addr.Instance{}
	for _, change := range planned.Changes {
		if change.MovedFrom != nil {
			moved[*change.MovedFrom] = change.Addr
			delete(full.Previous, *change.MovedFrom)
		}
	}
	for from, to := range moved {
		if old := origin.Previous[from]; old != nil {
			full.Previous[to] = old
		}
	}
	for _, drift := range origin.Drift {
		again := *drift
		if to, ok := moved[drift.Addr]; ok {
			again.Addr = to
		}
		full.Drift = append(full.Drift, &again)
	}
	return &full
}

// editedVariables returns the values that edited files of variables now give. A trial takes its
// inputs from the plan, and not from those files.
func (s *stack) editedVariables(files trial.Files) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, text := range files {
		edited, err := config.Parse(name, text)
		if !isVarFile(name) || err != nil {
			continue
		}
		for variable, attribute := range edited.Attributes {
			before, _ := s.file(name).Attributes[variable].Expr.Value(nil)
			if now, _ := attribute.Expr.Value(nil); !now.RawEquals(before) {
				values[variable] = now
			}
		}
	}
	return values
}
