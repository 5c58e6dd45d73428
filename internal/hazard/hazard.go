// Package hazard predicts the ways in which an apply will fail or do harm, and names the cause
// where one has failed. It works from the order of operations and from values in the states, so it
// also sees links that no reference in the configuration makes.
package hazard

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// maxListed bounds each list in a hazard. Without it, many hazards behind many deletes would take
// quadratic space.
const maxListed = 100

// Hazard is a way in which the apply will fail, has failed, or will do harm.
type Hazard struct {
	Kind Kind
	Addr addr.Instance // zero for an error in a log that names no resource
	// About stands in for Addr where the hazard is not that of a resource.
	About  string
	Change *plan.Change // nil where the plan has no entry for Addr
	Proven bool
	// Happened marks what a log shows, as against what is predicted.
	Happened bool

	// Summary, Error and Advice hold no sensitive value. Error is what the apply prints.
	Summary, Error, Advice string
	// Range is the best place in the configuration, or zero.
	Range hcl.Range
	// Path is the argument at fault: the name, the protection, the ignored or the refused value.
	Path plan.Path
	// Links are the other objects involved: those that block a delete, hold a name, or take a child along.
	Links []Link
	// Destroyed lists the first of the DestroyedCount objects that are gone when the apply stops.
	Destroyed      []addr.Instance
	DestroyedCount int

	// Steps go round a cycle, or from where a refused value is given to the error.
	Steps []Step

	// Name is the fact behind a NameCollision.
	Name *facts.UniqueName
	// InheritedFrom is the block whose create_before_destroy spreads to this one.
	InheritedFrom *addr.Resource
}

// Link is another object's part in a hazard.
type Link struct {
	Change *plan.Change
	// Path is the argument, in whichever of the two points at the other, that holds the attribute Target.
	Path   plan.Path
	Target string
	// Blocking is the fact behind a BlockedDestroy.
	Blocking *facts.Blocking
}

// Find returns the hazards of a plan, by kind and then in the plan's order. Where the input is the
// log of a run, its failures come first.
func Find(in Input) []Hazard {
	s := newPredictor(in)
	var found []Hazard
	for _, kind := range kinds {
		if kind.find != nil {
			found = append(found, kind.find(s)...)
		}
	}
	if in.Plan.Log != nil {
		found = s.settle(found, in.Plan.Log)
	}
	if in.Plan.Errored && (in.Plan.Log == nil || len(in.Plan.Log.Failures) == 0) {
		found = append(s.recordedFailures(found), found...)
	}
	return found
}

// Abandoned lists the deletes and replacements whose provider is set to leave the old object in place.
func Abandoned(in Input) map[*plan.Change]bool {
	s, found := newPredictor(in), map[*plan.Change]bool{}
	for _, change := range in.Index.Managed() {
		if change.Destroys() && !s.deletes(change) {
			found[change] = true
		}
	}
	return found
}

// Replacement gives the planned replacement without which there would be no hazard, or nil.
func (h *Hazard) Replacement() *plan.Change {
	change := h.Change
	if h.Kind == LostChild {
		change = h.Links[0].Change
	}
	// A name that another object holds, or a mismatch, would be in the way of any create.
	ofReplacement := h.Kind != InconsistentPlan && (h.Kind != NameCollision || len(h.Links) == 0)
	if change == nil || change.Action != plan.Replace || !ofReplacement || h.Happened && h.Error == "" {
		return nil
	}
	return change
}

// Address names what the hazard is about, and is empty where that is not known.
func (h *Hazard) Address() string {
	if h.Addr == (addr.Instance{}) {
		return h.About
	}
	return h.Addr.String()
}

// hazard starts a hazard of the change, located at the argument or else at the block.
func (s *predictor) hazard(kind Kind, change *plan.Change, path plan.Path) Hazard {
	h := Hazard{Kind: kind, Addr: change.Addr, Change: change, Path: path, Proven: true}
	if block := s.block(change.Addr.Resource); block != nil {
		h.Range = block.Header
		if argument := block.Body.Attributes[path.Head()]; argument != nil {
			h.Range = argument.SrcRange
		}
	}
	return h
}

// stopsAt records what is gone when the operation fails.
func (s *predictor) stopsAt(h *Hazard, op operation) {
	h.Destroyed, h.DestroyedCount = s.order().destroyedBefore(op)
}

// show quotes a value of the change.
func (s *predictor) show(change *plan.Change, path plan.Path, value cty.Value) string {
	if s.Show == nil {
		return "(hidden)"
	}
	return s.Show(change, path, value)
}

// fate says what the plan does to an object that it destroys.
func fate(change *plan.Change) string {
	return cmp.Or(map[plan.Action]string{plan.Replace: "replaced"}[change.Action], "deleted")
}

// andOthers names the first of the links, and counts the rest.
func andOthers(links []Link, count int) string {
	if count == 1 {
		return links[0].Change.Addr.String()
	}
	return fmt.Sprintf("%s and %d more", links[0].Change.Addr, count-1)
}
