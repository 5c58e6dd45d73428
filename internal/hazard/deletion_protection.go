package hazard

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
)

var deletionProtection = Description{
	Name:    DeletionProtection,
	Summary: "The provider's deletion protection, or prevent_destroy, will stop the run.",
	Detail: "What counts is the old object's setting. Switching protection off in the plan that replaces the " +
		"object does not help, since the object is never updated before it is deleted. prevent_destroy stops " +
		"the plan itself, and is found in the errored plan that Terraform still saves.",
	find: findProtections,
}

const (
	preventDestroyError = "Instance cannot be destroyed"
	protectionAdvice    = "Remove what causes the delete. If it is meant, save the data, and lift the protection in an apply of its own first"
	preventAdvice       = "Remove what causes the delete. If it is meant, save the data before you take prevent_destroy away"
)

func findProtections(s *predictor) []Hazard {
	var found []Hazard
	for _, change := range s.Index.Managed() {
		if !change.Destroys() {
			continue
		}
		if s.Plan.Errored && change.Deposed == "" && s.preventsDestroy(change.Addr.Resource) {
			found = append(found, s.prevented(change))
			continue
		}
		for _, fact := range s.Facts.Protections(change.Addr.Type) {
			if h, protected := s.protected(change, fact); protected {
				found = append(found, h)
				break
			}
		}
	}
	if s.Plan.Errored && !s.Plan.Partial() && !slices.ContainsFunc(found, func(h Hazard) bool { return h.Error == preventDestroyError }) {
		found = append(found, s.unplannedGuards()...)
	}
	return found
}

func (s *predictor) protected(change *plan.Change, fact *facts.Protection) (Hazard, bool) {
	setting := first(s.oldParts(change, fact.Argument))
	assumed := setting.value.IsNull() && fact.Default && s.hidden(change, fact.Argument)
	if !assumed && setting.text() != fact.Value || s.holdsAny(change, fact.Unless) || !s.deletes(change) {
		return Hazard{}, false
	}
	h := s.hazard(DeletionProtection, change, plan.Attr(fact.Argument))
	h.Proven, h.Error, h.Advice = !assumed && !fact.Inferred, fact.Error, protectionAdvice
	h.Summary = fmt.Sprintf("%s is %s, but its %s forbids the delete", change.Addr, fate(change), fact.Argument)
	switch {
	case assumed:
		h.Summary += ", unless that is switched off: it is on by default, and the text hides it"
	case change.Action == plan.Replace && !s.renews(change, fact.Argument):
		h.Summary += ". The new setting applies only to the new object"
	}
	s.stopsAt(&h, destroyOf(change))
	return h, true
}

func (s *predictor) preventsDestroy(resource addr.Resource) bool {
	block := s.block(resource)
	if block == nil || block.PreventDestroy == nil {
		return false
	}
	return lifecycle.PreventsDestroy(block) || len(block.PreventDestroy.Expr.Variables()) > 0 // OpenTofu takes an expression
}

func (s *predictor) prevented(change *plan.Change) Hazard {
	h, guard := s.hazard(DeletionProtection, change, nil), s.block(change.Addr.Resource).PreventDestroy
	h.Range, h.Proven, h.Error, h.Advice = guard.SrcRange, config.Flag(guard, false), preventDestroyError, preventAdvice
	h.Summary = fmt.Sprintf("%s would be %s, but prevent_destroy stops the plan", change.Addr, fate(change))
	return h
}

// unplannedGuards finds the guard that stopped a plan of Terraform before 1.7, which does not save the
// offending change: a guarded object with no entry, though all that it depends on has one.
func (s *predictor) unplannedGuards() []Hazard {
	missing := s.Index.Unlisted()
	incomplete := map[addr.Resource]bool{}
	for _, change := range missing {
		incomplete[change.Addr.Static()] = true
	}
	var found []Hazard
	for _, change := range missing {
		skipped := slices.ContainsFunc(s.recordedDependencies(change), func(block addr.Resource) bool { return incomplete[block] })
		if skipped || s.Plan.Targeted || !s.preventsDestroy(change.Addr.Resource) {
			continue
		}
		h := s.prevented(change)
		h.Change, h.Proven = nil, false
		h.Summary = fmt.Sprintf("The plan failed before it recorded %s, which has prevent_destroy", change.Addr)
		found = append(found, h)
	}
	return found
}
