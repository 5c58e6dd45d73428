package fix

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/trial"
)

// Validator validates variations of a configuration. A *trial.Copy is one.
type Validator interface {
	Validate(context.Context, trial.Files) error
}

// Findings fixes those findings that have a mechanical fix. open makes the scratch copy.
func Findings(ctx context.Context, analysis *Analysis, findings []check.Finding, open func() (Validator, error), opts Options) (*Account, error) {
	v := &validation{stack: newStack(analysis), open: open, progress: opts.Progress}
	picked, err := pick(opts.Only, analysis)
	if err != nil {
		return nil, err
	}
	result := &Result{Problems: v.findingProblems(findings, picked, opts)}
	validating := search{standing: Validated, try: v.try}
	err = validating.settle(ctx, result.Problems)
	if reason, is := errors.AsType[Unprovable](err); is {
		result = &Result{Problems: v.findingProblems(findings, picked, opts), Unprovable: reason}
		err = result.propose(v.stack)
	} else if err == nil {
		result.offerUpstream(v.stack, result.Problems)
		result.Files, err = v.editor.Apply(opsOf(validating.accepted))
	}
	result.Trials = v.trials
	return &Account{Result: result, Analysis: analysis}, err
}

func (s *stack) findingProblems(findings []check.Finding, picked func(*Problem) bool, opts Options) []*Problem {
	var problems []*Problem
	for i := range findings {
		if p := (&Problem{Finding: &findings[i], Advice: findings[i].Advice}); picked(p) {
			s.enqueue(p, []*Candidate{s.mechanical(p.Finding)})
			for _, c := range p.queue {
				opts.weighCallers(c)
			}
			problems = append(problems, p)
		}
	}
	return problems
}

// A validation tries offers with validate.
type validation struct {
	*stack
	open     func() (Validator, error)
	progress func(string)
	copy     Validator
	trials   int
	// sound is set once the unchanged copy is known to validate.
	sound bool
}

func (v *validation) try(ctx context.Context, offers []offer) (verdict, error) {
	files, reason := v.applied(offers)
	if reason != "" {
		return verdict{all: reason}, nil
	}
	err := v.validate(ctx, files)
	failure, refused := errors.AsType[*trial.Failure](err)
	if !refused {
		v.sound = v.sound || err == nil
		return verdict{}, err
	}
	if !v.sound {
		err := v.validate(ctx, nil)
		if failure, refused := errors.AsType[*trial.Failure](err); refused {
			return verdict{}, Unprovable("an unchanged copy does not validate: " + failure.Error())
		} else if err != nil {
			return verdict{}, err
		}
		v.sound = true
	}
	return verdict{all: "validate fails: " + failure.Error()}, nil
}

func (v *validation) validate(ctx context.Context, files trial.Files) (err error) {
	if v.copy == nil {
		if v.copy, err = v.open(); err != nil {
			return err
		}
	}
	v.trials++
	v.progress(fmt.Sprintf("Trial %d: validating", v.trials))
	return v.copy.Validate(ctx, v.asRun(files))
}
