package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Trigger means that replace_triggered_by names a whole resource that is merely updated.
const Trigger Kind = "trigger"

var triggerKind = Definition{
	Name: Trigger, Verdict: Avoidable, ProvenBy: evidence.Stated, ByLine: true, detect: (*analyzer).triggered,
	Summary: "replace_triggered_by names a whole resource that is merely updated.",
	Detail: "It lies at the entry. A resource whose purpose is to trigger others, such as terraform_data, is no cause: the chain goes on through it. " +
		"Where the replacement runs a provisioner, it looks meant, and the verdict is review.",
	Example: `lifecycle {
  replace_triggered_by = [aws_vpc.main] # a new tag on the VPC fires it too
}
`,
}

// triggered links a replacement to each entry of replace_triggered_by that fires. The plan does not say which did.
func (a *analyzer) triggered(ch *instanceChange) bool {
	if ch.Reason != plan.Triggered || ch.block == nil || a.moved[ch.Addr] != nil {
		return false
	}
	for i := range ch.block.ReplaceTriggeredBy {
		entry := &ch.block.ReplaceTriggeredBy[i]
		for _, source := range a.triggerSources(ch, entry) {
			if from := a.byAddr[source.Instance]; from != nil {
				a.fire(ch, entry, from, source)
			}
		}
	}
	return false
}

func (a *analyzer) triggerSources(ch *instanceChange, entry *config.Entry) []*trace.Source {
	var expr hclsyntax.Expression = &hclsyntax.ScopeTraversalExpr{Traversal: entry.Traversal, SrcRange: entry.Expr.Range()}
	if !entry.Quoted {
		expr = entry.Expr
	}
	reference, _ := addr.ParseReference(entry.Traversal)
	return slices.DeleteFunc(a.planned.Eval(ch.Addr, expr).Sources(), func(source *trace.Source) bool {
		return source.Kind != trace.Attribute || source.Instance.Mode != addr.Managed || source.Instance.Type != reference.Type
	})
}

func (a *analyzer) fire(ch *instanceChange, entry *config.Entry, from *instanceChange, source *trace.Source) {
	l := &link{forces: true, trigger: true, at: entry.Expr.Range(), source: source}
	switch {
	case from.Action == plan.Create && a.Plan.Tofu, from.Action == plan.Replace && len(source.Path) == 0:
	case from.Action != plan.Update && from.Action != plan.Replace:
		return
	case len(source.Path) > 0:
		if value.Same(value.At(from.Before.Value(), source.Path...), value.At(from.After.Value(), source.Path...)) {
			return
		}
	case !a.Facts.Traits(from.Addr.Type).Signal:
		name := from.Addr.Resource.Static().String()
		l.source, l.fact = nil, from.Addr.String()+" is updated in place"
		l.cause = a.intern(name, &Cause{
			Kind: Trigger, grounds: evidence.Stated, At: l.at, Entry: entry,
			Summary: "replace_triggered_by names all of " + name + ", so any update of it forces a replacement",
			Advice:  "name its id, which changes only when it is replaced (tfblame fix)",
		})
	}
	ch.add(l)
}
