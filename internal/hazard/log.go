package hazard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

type subject struct {
	kind     Kind
	instance addr.Instance
}

// settle holds predictions against a log. Its failures are hazards for certain; what it shows to
// have worked is none; and what the apply never reached still lies ahead.
func (s *predictor) settle(predicted []Hazard, log *plan.Log) []Hazard {
	run := newProgress(log)
	expected := map[subject]*Hazard{}
	for i, h := range predicted {
		expected[subject{h.Kind, h.Addr}] = &predicted[i]
	}
	var found []Hazard
	seen := map[subject]bool{}
	for _, failure := range log.Failures {
		op := run.stoppedBy(failure)
		kind := s.classify(failure, op.Action)
		// Before the apply starts, an error of no known kind is one of planning.
		about := subject{kind, op.Addr}
		if kind == UnclassifiedError && len(log.Operations) == 0 || seen[about] && op.Addr != (addr.Instance{}) {
			continue
		}
		seen[about] = true
		found = append(found, s.failed(kind, failure, op, expected[about], run))
	}
	for _, h := range predicted {
		if !seen[subject{h.Kind, h.Addr}] && run.leaves(&h) {
			found = append(found, h)
		}
	}
	return found
}

// failed describes a failure, in the words of its prediction if there is one, since that knows more.
func (s *predictor) failed(kind Kind, failure plan.Failure, op plan.Operation, expected *Hazard, run *progress) Hazard {
	h := Hazard{Kind: kind, Addr: op.Addr}
	if expected != nil {
		h = *expected
	} else {
		h.Summary, h.Advice = s.diagnose(kind, failure, op)
		if failure.File != "" {
			h.Range = hcl.Range{Filename: failure.File, Start: hcl.Pos{Line: failure.Line}}
		} else if block := s.block(op.Addr.Resource); block != nil {
			h.Range = block.Header
		}
	}
	h.Proven, h.Happened, h.Error = true, true, s.quote(failure)
	h.Destroyed, h.DestroyedCount = run.destroyed[:min(len(run.destroyed), maxListed)], len(run.destroyed)
	if run.started {
		h.Summary += ". " + run.account()
		h.Advice += ". Then plan again: what was done is in the state, and a saved plan is now stale"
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
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\n()[]\"'`,", c) })
	for _, word := range words {
		if ops := run.byID[strings.TrimRight(word, ".:")]; len(ops) > 0 && ops[0].ID != "" {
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
		h.Happened = did(plan.Delete)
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
