package hazard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// hazardKey matches a failure with its prediction.
type hazardKey struct {
	kind     Kind
	instance addr.Instance
}

// settle holds predictions against a log. Its failures are hazards for certain; what it shows to
// have worked is none; and what the apply never reached still lies ahead.
func (s *predictor) settle(predicted []Hazard, log *plan.Log) []Hazard {
	run := newProgress(log)
	expected := map[hazardKey]*Hazard{}
	for i, h := range predicted {
		expected[hazardKey{h.Kind, h.Addr}] = &predicted[i]
	}
	var found []Hazard
	seen := map[hazardKey]bool{}
	type quotation struct {
		hazardKey
		text string
		at   hcl.Range
	}
	quoted := map[quotation]bool{}
	for _, failure := range log.Failures {
		op := run.stoppedBy(failure)
		known := s.classify(failure, op.Action)
		key := hazardKey{Kind(known.Hazard), op.Addr}
		if q := (quotation{key, s.quote(failure), lineOf(failure)}); !quoted[q] {
			seen[key], quoted[q] = true, true
			found = append(found, s.failed(known, failure, op, expected[key], run))
		}
	}
	for _, h := range predicted {
		if !seen[hazardKey{h.Kind, h.Addr}] && run.leaves(&h) {
			found = append(found, h)
		}
	}
	return found
}

// failed describes a failure, in the words of its prediction if there is one, since that knows more.
func (s *predictor) failed(known *facts.ApplyError, failure plan.Failure, op plan.Operation, expected *Hazard, run *progress) Hazard {
	h := Hazard{Kind: Kind(known.Hazard), Addr: op.Addr}
	switch {
	case h.Kind == FailedPlan:
		return s.planFailure(failure)
	case h.Kind == Cycle:
		return s.cycle(failure)
	case expected != nil && known.Reason == "":
		h = *expected
	default:
		h.Summary, h.Advice = s.diagnose(known, failure, op)
		if h.Range = lineOf(failure); failure.File == "" {
			h.Range = s.header(op.Addr)
		}
	}
	if h.Kind == UnclassifiedError && op.Action != plan.Delete && failure.Addr != nil {
		at := s.faultAt(failure)
		if at.evaluate == nil {
			at.fault = s.refusedArgument(op.Addr, failure)
		}
		s.follow(&h, at)
	}
	h.Proven, h.Happened, h.Error = true, true, s.quote(failure)
	h.Destroyed, h.DestroyedCount = run.destroyed[:min(len(run.destroyed), maxListed)], len(run.destroyed)
	if run.started {
		h.Summary += ". " + run.account()
		h.Advice = strings.TrimSuffix(h.Advice, ", and plan again") + ". Then plan again: what was done is in the state, and a saved plan is now stale"
	}
	return h
}

// progress is how far an apply got.
type progress struct {
	started   bool
	done      map[task]bool
	counts    map[plan.Action]int
	destroyed []addr.Instance
	// open holds the last unfinished operation on each instance, and byID the same by the object's id.
	open map[addr.Instance]plan.Operation
	byID map[string][]plan.Operation
	// unclaimed are the unfinished operations that no error names.
	unclaimed []plan.Operation
}

type task struct {
	instance addr.Instance
	action   plan.Action
}

func newProgress(log *plan.Log) *progress {
	run := &progress{
		started: len(log.Operations) > 0, done: map[task]bool{}, counts: map[plan.Action]int{},
		open: map[addr.Instance]plan.Operation{}, byID: map[string][]plan.Operation{},
	}
	named := map[addr.Instance]bool{}
	for _, failure := range log.Failures {
		if failure.Addr != nil {
			named[*failure.Addr] = true
		}
	}
	for _, op := range log.Operations {
		if op.Done {
			run.done[task{op.Addr, op.Action}] = true
			run.counts[op.Action]++
			if op.Action == plan.Delete {
				run.destroyed = append(run.destroyed, op.Addr)
			}
			continue
		}
		run.open[op.Addr] = op
		if !named[op.Addr] {
			run.unclaimed, run.byID[op.ID] = append(run.unclaimed, op), append(run.byID[op.ID], op)
		}
	}
	return run
}

// stoppedBy returns the operation that an error belongs to, as far as it can be told. The error of
// a delete names no address, but most quote the object's id, and first.
func (run *progress) stoppedBy(failure plan.Failure) plan.Operation {
	if failure.Addr != nil {
		op := run.open[*failure.Addr]
		op.Addr = *failure.Addr
		return op
	}
	text := failure.Summary + " " + failure.Detail
	words := wordsOf(text)
	for _, word := range words {
		if ops := run.byID[word]; len(ops) > 0 && ops[0].ID != "" {
			return likeliest(ops, text)
		}
	}
	// Others quote only the last part of a path-like id.
	var named []plan.Operation
	for _, op := range run.unclaimed[:min(len(run.unclaimed), maxListed)] {
		if slices.Contains(words, op.ID[strings.LastIndex(op.ID, "/")+1:]) {
			named = append(named, op)
		}
	}
	switch {
	case len(named) > 0:
		return likeliest(named, text)
	case len(run.unclaimed) == 1:
		return run.unclaimed[0]
	}
	return plan.Operation{}
}

// likeliest picks, among objects of one name, the one whose type shares most words with the error.
func likeliest(ops []plan.Operation, text string) plan.Operation {
	text = strings.ToLower(text)
	score := func(op plan.Operation) (shared int) {
		for word := range strings.SplitSeq(op.Addr.Type, "_") {
			if strings.Contains(text, word) {
				shared++
			}
		}
		return shared
	}
	return slices.MaxFunc(ops[:min(len(ops), maxListed)], func(a, b plan.Operation) int { return cmp.Compare(score(a), score(b)) })
}

// leaves reports whether a prediction still stands after the run, and marks one that has come true.
func (run *progress) leaves(h *Hazard) bool {
	did := func(action plan.Action) bool { return run.done[task{h.Addr, action}] }
	switch h.Kind {
	case BlockedDestroy, DeletionProtection:
		return !did(plan.Delete)
	case DataLoss:
		// A delete that has begun may have been refused, or may have run out of time and still be under way.
		if h.Happened = did(plan.Delete); !h.Happened && run.open[h.Addr].Action == plan.Delete {
			h.Summary += ". The delete did not finish in this apply, and the next will try it again"
		}
	case IgnoredReset:
		h.Happened = did(plan.Create)
	case LostChild:
		h.Happened = run.done[task{h.Links[0].Change.Addr, plan.Delete}]
	default:
		return !did(plan.Create) && !did(plan.Update)
	}
	if h.Happened {
		h.Summary += ". The apply has already done this"
		h.Advice = map[Kind]string{
			DataLoss:     "Restore the data from a backup or a final snapshot",
			IgnoredReset: "Set the value again on the new object",
			LostChild:    "Plan and apply again, which creates it anew",
		}[h.Kind]
	}
	return true
}

func (run *progress) account() string {
	created, updated, destroyed := run.counts[plan.Create], run.counts[plan.Update], run.counts[plan.Delete]
	if created+updated+destroyed == 0 {
		return "The apply failed with nothing yet changed"
	}
	return fmt.Sprintf("The apply failed with %d created, %d updated and %d destroyed", created, updated, destroyed)
}
