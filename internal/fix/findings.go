package fix

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/graph"
)

// mechanical returns the fix of a finding, or nil. With no plan to judge by, there is one only
// where it cannot change or destroy an object by itself: not for a name, an owner or a key.
func (s *stack) mechanical(finding *check.Finding) *Candidate {
	c := s.forEvidence(finding)
	switch finding.Evidence.(type) {
	case check.UnstableValue, check.BroadTrigger, check.MissingTrigger:
		return c
	}
	return forAnyCaller(c, true) // the others follow from the text of the module alone
}

func (s *stack) forEvidence(finding *check.Finding) *Candidate {
	switch e := finding.Evidence.(type) {
	case check.QuotedReference:
		written := s.text(e.Entry.Expr.Range())
		if text, problems := e.Entry.Expr.Value(nil); !problems.HasErrors() && text.Type().IsPrimitiveType() {
			return &Candidate{Title: "Take the quotes off " + written, Ops: []edit.Op{edit.Replace{At: e.Entry.Expr.Range(), Text: text.AsString()}}}
		}
	case check.IneffectiveIgnore:
		return s.correctIgnore(e)
	case check.BroadTrigger:
		c := s.narrowTrigger(e.Block, e.Target, &e.Entry)
		if job := s.purpose.Triggered(e.Block); c != nil && job != nil {
			c.refusal = meantToRun(job.Addr)
		}
		return c
	case check.MissingTrigger:
		if e.Reference != "" && e.Child.Block != nil && s.Facts.Store(e.Child.Addr.Type) == nil {
			return s.followParent(e.Child, e.Parent.Addr, e.Reference, stillAttached)
		}
	case check.NeedsCreateFirst:
		if e.Name == nil && e.Block.Block != nil {
			return createBeforeDestroy(e.Block)
		}
	case check.UnstableValue:
		return each(e.Uses, func(u check.UnstableUse) *Candidate {
			if u.Block == nil || u.Block.Block == nil || u.Block.Body.Attributes[u.Path.Head()] == nil {
				return nil
			}
			return s.ignoreUnstable(u.Block, u.Path)
		})
	case check.InvertedGuard:
		return s.turnGuard(e)
	case check.DeferrableRead:
		return s.dropImplied(e)
	}
	return nil
}

func (s *stack) correctIgnore(e check.IneffectiveIgnore) *Candidate {
	written := s.text(e.Entry.Expr.Range())
	if e.Corrected == "" {
		return &Candidate{
			Title: fmt.Sprintf("Remove %s from the ignore_changes of %s", written, e.Block.Addr),
			Ops:   []edit.Op{edit.Exclude{Argument: e.Entry.List.SrcRange, Element: e.Entry.Expr.Range()}},
		}
	}
	return &Candidate{
		Title: fmt.Sprintf("Write %s as %s", written, e.Corrected),
		Cost:  "The entry starts to work, so changes to it no longer reach the plan.",
		Ops:   []edit.Op{edit.Replace{At: e.Entry.Expr.Range(), Text: e.Corrected}},
	}
}

func (s *stack) turnGuard(e check.InvertedGuard) *Candidate {
	if e.Comparison == nil {
		return nil
	}
	operator := " == "
	if e.Comparison.Op == hclsyntax.OpEqual {
		operator = " != "
	}
	left, right := e.Comparison.LHS.Range(), e.Comparison.RHS.Range()
	return &Candidate{
		Title: fmt.Sprintf("Run %s only when the value is not given", e.Read.Addr),
		Ops:   []edit.Op{edit.Replace{At: hcl.Range{Filename: left.Filename, Start: left.End, End: right.Start}, Text: operator}},
	}
}

// dropImplied removes a depends_on whose whole order references give already.
func (s *stack) dropImplied(e check.DeferrableRead) *Candidate {
	var parts []*Candidate
	for i := range e.Entries {
		if !s.Graph.Ordering(e.Holder, &e.Entries[i]).Implied() {
			return nil
		}
		parts = append(parts, s.drop(hold{holder: e.Holder, name: s.text(e.Holder.Header), entry: &e.Entries[i]}))
	}
	whole := combine(parts...)
	if whole != nil {
		whole.refusal = s.readsTooEarly(func(_ addr.Resource, wait graph.Wait) bool {
			return wait.Entry != nil && slices.ContainsFunc(e.Entries, func(entry config.Entry) bool { return entry.Expr == wait.Entry.Expr })
		})
	}
	return whole
}
