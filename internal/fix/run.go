package fix

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trial"
)

// maxRounds bounds how often a fixed plan is searched for problems that the last fixes uncovered.
const maxRounds = 4

// Planner plans variations of a configuration. A *trial.Copy is one.
type Planner interface {
	Plan(context.Context, trial.Attempt) (*plan.Plan, error)
}

// Unprovable is the reason why no trial is possible. The fixes are then offered as not proven.
type Unprovable string

func (u Unprovable) Error() string { return string(u) }

// Options say what to fix, and how to prove it.
type Options struct {
	Drift Drift
	// Only names the problems to fix, by kind, cause id or address. If it is empty, all are.
	Only []string
	// SideEffects lets a trial run a data source with side effects that the user's plan did not run.
	SideEffects bool
	// Callers may be nil. AllowShared writes a fix that is not proven for them.
	Callers     Callers
	AllowShared bool
	// Open makes the scratch copy, once there is something to try. It may return an Unprovable.
	Open func(context.Context) (Planner, error)
	// Analyze explains a trial's plan.
	Analyze  func(*plan.Plan) (*Analysis, error)
	Progress func(string)
}

// Result is what a run found.
type Result struct {
	Problems []*Problem
	// Files holds each file that a writable fix changes, and Untried each that another fix would.
	Files, Untried trial.Files
	// Upstream holds the edited files of downloaded modules.
	Upstream trial.Files
	// After is the plan with all proven fixes, or nil if there is none.
	After  *Analysis
	Trials int
	// Drift is the choice that the run was given.
	Drift Drift
	// Unprovable says why there are Untried files.
	Unprovable Unprovable
}

type run struct {
	Options
	picked  func(*Problem) bool
	result  *Result
	copy    Planner
	planned map[[sha256.Size]byte]trialOutcome
	// earlier are the offers that past rounds accepted, and met the problems that they had.
	earlier []offer
	met     map[string]bool
	// explained holds the differences at which a cause of the user's own plan starts.
	explained map[string]bool
}

type trialOutcome struct {
	plan *plan.Plan
	err  error
}

func newRun(opts Options, picked func(*Problem) bool) *run {
	return &run{
		Options: opts, picked: picked, result: &Result{Files: trial.Files{}},
		planned: map[[sha256.Size]byte]trialOutcome{}, met: map[string]bool{}, explained: map[string]bool{},
	}
}

// Plan fixes the causes and hazards of a plan.
func Plan(ctx context.Context, analysis *Analysis, opts Options) (*Account, error) {
	picked, err := pick(opts.Only, analysis)
	if err != nil {
		return nil, err
	}
	r, first := newRun(opts, picked), newStack(analysis)
	err = r.prove(ctx, first)
	if reason, is := errors.AsType[Unprovable](err); is {
		opts.Open = nil
		r.result = &Result{Problems: newRun(opts, picked).problems(first), Unprovable: reason, Trials: r.result.Trials}
		err = r.result.propose(first)
	}
	r.result.Drift = opts.Drift
	return &Account{Result: r.result, Analysis: analysis}, err
}

// prove fixes the plan's problems, and then those that the fixes uncover.
func (r *run) prove(ctx context.Context, first *stack) error {
	p := &prover{run: r, stack: first}
	for _, c := range first.Causes {
		for _, start := range arguments(c.Starts) {
			r.explained[startOf(start)] = true
		}
	}
	for range maxRounds {
		problems := r.problems(p.stack)
		if len(problems) == 0 {
			break
		}
		r.result.Problems = append(r.result.Problems, problems...)
		if err := p.round(ctx, problems); err != nil {
			return err
		}
		if p.stack == first {
			r.result.offerUpstream(first, problems)
		}
		if p.last != nil {
			r.result.After = p.last.Analysis
			p = &prover{run: r, stack: p.last, baseline: p.last.Plan}
		}
	}
	return nil
}

// problems returns those not met before. A hazard waits a round while a fix may remove its change.
func (r *run) problems(s *stack) []*Problem {
	var found []*Problem
	take := func(p *Problem) bool {
		if p == nil || !r.picked(p) || !slices.ContainsFunc(p.identity(), func(key string) bool { return !r.met[key] }) {
			return false
		}
		for _, key := range p.identity() {
			r.met[key] = true
		}
		for _, c := range p.queue {
			if c.refusal == "" && r.Open != nil {
				c.refusal = r.beforeTrial(s, p, c)
			}
			r.weighCallers(c)
		}
		p.Uncovered = r.result.After != nil
		found = append(found, p)
		return len(p.queue) > 0
	}
	fixing := map[*cause.Cause]bool{}
	for _, c := range s.Causes {
		// A trial is explained without the history, and so may give an old difference a worse cause.
		if r.result.After == nil || !slices.ContainsFunc(c.Starts, func(start cause.Start) bool { return r.explained[startOf(start)] }) {
			fixing[c] = take(s.causeProblem(c, r.Drift))
		}
	}
	for i, h := range s.Hazards {
		if !slices.ContainsFunc(s.causes[h.Change], func(c *cause.Cause) bool { return fixing[c] }) {
			take(s.hazardProblem(&s.Hazards[i]))
		}
	}
	return found
}

func startOf(start cause.Start) string { return fmt.Sprint(start.Change.OldAddr(), start.Path) }

// beforeTrial says why a candidate is not worth a trial, or needs the user's word, or gives "".
func (r *run) beforeTrial(s *stack, p *Problem, c *Candidate) string {
	if _, err := s.editor.Changes(c.Ops); err != nil {
		return err.Error()
	}
	if block := s.startsSideEffects(p, c); block != nil && !r.SideEffects {
		return fmt.Sprintf("its trial could run %s, which has side effects and which your plan did not run: allow that with --side-effects", block.Addr)
	}
	if p.Cause != nil && len(r.Only) == 0 && s.mayBeEdit(p.Cause) {
		return "the difference may be an edit, which this would undo: if it is none, pass --only " + p.Cause.Starts[0].Change.Addr.Static().String()
	}
	return ""
}

// round proves what it can of the problems, and adds the edits to the result.
func (p *prover) round(ctx context.Context, problems []*Problem) error {
	s := search{standing: Proven, try: func(ctx context.Context, offers []offer) (verdict, error) {
		if err := p.prepare(ctx); err != nil {
			return verdict{}, err
		}
		return p.try(ctx, offers)
	}}
	if err := s.settle(ctx, problems); err != nil {
		return err
	}
	edited, err := p.editor.Apply(opsOf(s.accepted))
	maps.Copy(p.result.Files, edited)
	p.earlier = append(p.earlier, s.accepted...)
	return err
}

// prepare makes the scratch copy and plans it unchanged, once.
func (p *prover) prepare(ctx context.Context) (err error) {
	if p.baseline != nil {
		return nil
	}
	if p.copy, err = p.Open(ctx); err != nil {
		return err
	}
	p.baseline, err = p.plan(ctx, trial.Attempt{}, "planning an unchanged copy")
	if failure, refused := errors.AsType[*trial.Failure](err); refused && p.Plan.Errored && p.baseline != nil {
		return nil // as the user's plan did, perhaps for a replacement that a fix removes
	} else if refused {
		reason := "an unchanged copy does not plan: " + failure.Quote()
		if names := p.Plan.EphemeralVariables; len(names) > 0 {
			reason += fmt.Sprintf(". A saved plan does not keep the ephemeral %s: pass -var or -var-file after --, or set TF_VAR_%s", list(names), names[0])
		}
		return Unprovable(reason)
	}
	return err
}

// propose takes each problem's first candidate on trust.
func (r *Result) propose(s *stack) (err error) {
	accepted := s.trust(r.Problems, Unproven)
	r.offerUpstream(s, r.Problems)
	r.Untried, err = s.editor.Apply(opsOf(accepted))
	return err
}

// trust chooses the first candidates whose edits can be made together.
func (s *stack) trust(problems []*Problem, standing Standing) []offer {
	trusting := search{standing: standing, try: func(_ context.Context, offers []offer) (verdict, error) {
		_, reason := s.applied(offers)
		return verdict{all: reason}, nil
	}}
	_ = trusting.settle(context.Background(), problems) // only a trial can fail
	return trusting.accepted
}

// applied returns the edited files, or the reason why the offers cannot be made together.
func (s *stack) applied(offers []offer) (trial.Files, string) {
	files, err := s.editor.Apply(opsOf(offers))
	if err != nil {
		return nil, err.Error()
	}
	return files, ""
}

// offerUpstream gives each problem that has no fix the one for its downloaded module, if there is one.
func (r *Result) offerUpstream(s *stack, problems []*Problem) {
	var left []*Problem
	for _, p := range problems {
		if p.Chosen == nil && p.upstream != nil {
			p.queue, left = []*Candidate{p.upstream}, append(left, p)
		}
	}
	r.Upstream, _ = s.applied(s.trust(left, Upstream))
}
