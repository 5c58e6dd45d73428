package read

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// run is a plan that is being read, with the apply that follows it.
type run struct {
	*plan.Plan
	log plan.Log
	// announced is set by the line that opens the list of changes.
	announced bool
	// generated is set by the line that opens a plan up to Terraform 0.14. The oldest have no other.
	generated bool
	summary   *counts
	// ended is set by the last line of an apply, or by an error.
	ended bool
	// refreshing is set by a refresh or a read that belongs to the making of the plan.
	refreshing bool
	// legacyErrors is set for the errors of a release before 0.12, whose heading names the step that failed.
	legacyErrors bool

	planned  map[instanceObject]*plan.Change
	started  map[operationKey]int
	failures map[failureKey]bool
	// importIDs are from the progress lines. The header of an import that changes nothing lacks the id.
	importIDs map[addr.Instance]string
}

type counts struct{ add, change, destroy, forget, imports, actions int }

type instanceObject struct {
	addr    addr.Instance
	deposed string
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (r *run) pastPlanning() bool {
	return r.summary != nil || r.ended || len(r.log.Operations) > 0 || len(r.Outputs) > 0
}

// listing reports whether the reader is within the list of changes.
func (r *run) listing() bool { return (r.announced || r.generated) && !r.pastPlanning() }

// planning is called for a line that belongs to the making of a plan. After the end of one, it starts the next.
func (r *textReader) planning() {
	if r.run.pastPlanning() {
		r.endRun()
	}
}

func (r *textReader) endRun() {
	if r.run.Plan != nil && r.run.complete() {
		r.plans = append(r.plans, r.run.Plan)
	} else if r.run.Plan != nil {
		r.noteUnfinished()
	}
	r.run = run{
		Plan:    &plan.Plan{Name: r.name, Form: plan.Text, Prior: plan.State{}},
		planned: map[instanceObject]*plan.Change{}, started: map[operationKey]int{}, failures: map[failureKey]bool{},
		importIDs: map[addr.Instance]string{},
	}
}

func (r *textReader) addChange(change *plan.Change) {
	key := instanceObject{change.Addr, change.Deposed}
	// Within an announced list, an address comes twice only where a mask hides its key.
	if r.run.planned[key] != nil && !r.run.announced {
		r.endRun()
	}
	// A report often quotes the error first, and then the change that it is about.
	if len(r.run.log.Failures) > 0 && len(r.run.log.Operations)+len(r.run.Changes)+len(r.run.Prior) == 0 {
		r.run.ended = false
	}
	r.planning()
	r.run.planned[key] = change
	r.run.Changes = append(r.run.Changes, change)
}

// complete fills in what follows from the whole run, and reports whether it held anything.
func (r *run) complete() bool {
	if len(r.log.Operations)+len(r.log.Failures) > 0 {
		r.Log = &plan.Log{Operations: r.log.Operations, Failures: r.log.Failures}
	}
	if r.Log == nil && r.summary == nil && len(r.Changes)+len(r.Drift)+len(r.Outputs)+len(r.Actions) == 0 {
		return false
	}
	r.Errored = r.Errored || r.failedBeforeApply()
	onlyOutputs := len(r.Outputs) > 0 && len(r.Changes) == 0 && !r.announced
	if r.summary == nil && !onlyOutputs || r.summary != nil && len(r.Unread) == 0 && !r.summary.matches(r.Plan) {
		r.Incomplete = true
	}
	for _, change := range r.Drift {
		if change.Action == plan.Delete {
			delete(r.Prior, change.Addr)
		}
	}
	for _, change := range r.Changes {
		if change.Before != nil && change.Deposed == "" && change.Before.Value().LengthInt() > 0 {
			r.Prior[change.Addr] = change.Before
		}
	}
	finish(r.Plan)
	r.Previous = undoDrift(r.Prior, r.Drift)
	return true
}

func (c counts) matches(p *plan.Plan) bool {
	left := c.less(p)
	// Only OpenTofu counts what is forgotten.
	left.forget = max(left.forget, 0)
	return left == counts{}
}

// less takes what the plan shows off the counts.
func (c counts) less(p *plan.Plan) counts {
	take := func(count *int, counted bool) {
		if counted {
			*count--
		}
	}
	for _, change := range p.Changes {
		take(&c.add, change.Action == plan.Create || change.Action == plan.Replace)
		take(&c.change, change.Action == plan.Update)
		take(&c.destroy, change.Destroys())
		take(&c.forget, change.Action == plan.Forget || change.KeepsOld)
		take(&c.imports, change.Importing)
	}
	c.actions -= len(p.Actions)
	return c
}

// fillUnshown gives objects with nothing in them to a change whose values the output lacks.
func fillUnshown(change *plan.Change) {
	change.Elided = []plan.Path{{}}
	setObjects(change, plan.NewObject(cty.EmptyObjectVal), plan.NewObject(cty.EmptyObjectVal))
}

// setObjects keeps the sides that the change's action has.
func setObjects(change *plan.Change, before, after *plan.Object) {
	if change.Action != plan.Create && change.Action != plan.Read {
		change.Before = before
	}
	if change.Action != plan.Delete && change.Action != plan.Forget {
		change.After = after
	}
}

// withoutRepeats drops a plan that the next one shows again, as apply does after plan, and
// errors that a wrapper repeats on their own.
func withoutRepeats(plans []*plan.Plan) (kept []*plan.Plan) {
	onlyErrors := func(p *plan.Plan) bool {
		return p.Name == "" && len(p.Changes) == 0 && p.Log != nil && len(p.Log.Operations) == 0
	}
	reported := map[failureKey]bool{}
	for _, p := range plans {
		if p.Log != nil && !onlyErrors(p) {
			for _, failure := range p.Log.Failures {
				reported[keyOfFailure(failure)] = true
			}
		}
	}
	isNew := func(failure plan.Failure) bool { return !reported[keyOfFailure(failure)] }
	for _, p := range plans {
		switch last := len(kept) - 1; {
		case onlyErrors(p) && !slices.ContainsFunc(p.Log.Failures, isNew):
		case last >= 0 && kept[last].Log == nil && kept[last].Name == p.Name && len(p.Changes) > 0 &&
			slices.EqualFunc(kept[last].Changes, p.Changes, sameChange):
			kept[last].Log, kept[last].Targeted = p.Log, kept[last].Targeted || p.Targeted
			kept[last].Errored = kept[last].Errored || p.Errored
		default:
			kept = append(kept, p)
		}
	}
	return kept
}

func sameChange(a, b *plan.Change) bool {
	return a.Addr == b.Addr && a.Action == b.Action && reflect.DeepEqual(a.ReplacePaths, b.ReplacePaths) &&
		a.Before.Value().RawEquals(b.Before.Value()) && a.After.Value().RawEquals(b.After.Value())
}
