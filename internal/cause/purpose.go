package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/purpose"
)

func (a *analyzer) purpose() *purpose.Stack {
	return &purpose.Stack{Plan: a.Plan, Config: a.Config, Facts: a.Facts, Graph: a.Graph, Index: a.Index, Tracer: a.Tracer, World: a.planned}
}

// KeepsRunning reports whether one of the cause's changes is a job that it looks written to fire.
func (c *Cause) KeepsRunning(change *plan.Change, stack *purpose.Stack) bool {
	if c.Kind != Trigger {
		return stack.Fires(change) || change.Reason == plan.Triggered
	}
	// A broad entry is meant where it reaches a script at once, or through a block that only passes it on.
	return stack.RunsScript(change) && slices.ContainsFunc(c.Starts, func(start Start) bool {
		return start.Change.Addr == change.Addr || stack.Facts.Traits(start.Change.Addr.Type).Signal
	})
}

// weighPurpose keeps the advice on an unstable value or a broad trigger from stopping a job or hiding an edit.
func (a *analyzer) weighPurpose(c *Cause) {
	if c.Kind != Unstable && c.Kind != Trigger || a.Config == nil {
		return
	}
	stack := a.purpose()
	jobs := slices.DeleteFunc(slices.Clone(c.Changes), func(change *plan.Change) bool { return !c.KeepsRunning(change, stack) })
	if len(jobs) == 0 {
		if c.Kind == Unstable && a.onlyStamps(c) {
			c.Advice += ", or ignore the one key that holds it (tfblame fix)"
		}
		return
	}
	job := jobs[max(0, slices.IndexFunc(jobs, stack.RunsScript))].Addr.Static().String()
	c.meant = true
	c.Evidence = append(c.Evidence, "It fires "+job+", which looks meant to run")
	c.Advice = "leave it if " + job + " should run each time. If not, trigger it by a hash of what it depends on"
}
