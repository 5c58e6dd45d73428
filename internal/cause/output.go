package cause

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// An output is examined as a block with one argument, so all that explains an argument explains it too.

// listOutputs puts the root outputs that change after the plan's other changes.
func (a *analyzer) listOutputs() {
	for _, output := range a.Plan.Outputs {
		if output.Action != plan.NoOp {
			change := output.AsChange()
			a.changes = append(a.changes, &instanceChange{Change: change, block: a.block(change.Addr.Resource)})
		}
	}
}

func isOutput(change *plan.Change) bool { return change.Addr.Mode == addr.Output }

func (a *analyzer) examineOutput(ch *instanceChange) {
	path := plan.Attr(ch.Addr.Name)
	edit := func(at hcl.Range, what string, grounds evidence.Grounds) {
		ch.add(&link{path: path, cause: a.intern(ch.Addr.String(), editAt(at, ch.Addr.String()+what, grounds))})
	}
	switch {
	case ch.Action == plan.Delete && (a.Plan.Mode == plan.Destroy || a.destroysAll()):
		a.requested(ch)
	case ch.block == nil && ch.Action == plan.Delete:
		// An output whose value turns null is deleted too, and only the configuration tells the two apart.
		edit(hcl.Range{}, " is no longer given", evidence.Blocks.If(a.Config != nil))
	case ch.block == nil && ch.Action == plan.Create:
		edit(hcl.Range{}, " is new", 0)
	case ch.block == nil:
		a.bareArguments(ch)
	case ch.Action == plan.Create:
		// A null output is not stored, so one that gets a value looks new.
		now, old := a.planned.Body(ch.Addr).At(path...), a.applied.Body(ch.Addr).At(path...)
		if !a.follow(ch, link{path: path}, fromNewObjects(trace.Diverge(now, old), old.Value())) {
			edit(ch.header(), " is new", evidence.Blocks.If(len(ch.block.Body.Attributes[ch.Addr.Name].Expr.Variables()) == 0))
		}
	case a.Plan.Form == plan.Stream: // it has no values
		a.follow(ch, link{path: path}, trace.Diverge(a.planned.Body(ch.Addr).At(path...), a.applied.Body(ch.Addr).At(path...)))
	default:
		a.compareArguments(ch)
	}
}

// fromNewObjects keeps the divergences of a new output, unless it would have had a value before them.
func fromNewObjects(divergences []trace.Divergence, old cty.Value) []trace.Divergence {
	if old.IsWhollyKnown() && !old.IsNull() {
		return nil
	}
	return divergences
}

// separateOutputs moves the outputs to a list of their own. No fix aims at one, so the causes forget them.
func (a *analyzer) separateOutputs(result *Result) {
	first := slices.IndexFunc(result.Changes, func(e *Explained) bool { return isOutput(e.Change) })
	if first < 0 {
		return
	}
	result.Changes, result.Outputs = result.Changes[:first:first], result.Changes[first:]
	// Beside changes of resources, an output that nothing explains is not worth a cause to review.
	unhelpful := func(c *Cause) bool {
		return c.Kind == Unexplained && first > 0 && len(c.Changes) > 0 && isOutput(c.Changes[0])
	}
	for _, output := range result.Outputs {
		output.Reasons = slices.DeleteFunc(output.Reasons, func(reason Reason) bool { return unhelpful(reason.Cause) })
		for i := range output.Differences {
			output.Differences[i].Causes = slices.DeleteFunc(output.Differences[i].Causes, unhelpful)
		}
	}
	result.Causes = slices.DeleteFunc(result.Causes, unhelpful)
	for _, c := range result.Causes {
		if c.Changes = slices.DeleteFunc(c.Changes, isOutput); len(c.Changes) == 0 && !c.stalls {
			c.Advice = strings.ReplaceAll(c.Advice, " (tfblame fix)", "")
		}
		c.Starts = slices.DeleteFunc(c.Starts, func(start Start) bool { return isOutput(start.Change) })
	}
}
