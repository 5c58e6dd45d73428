package explain

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// addEffects lists what the plan does besides changing resources.
func (r reporter) addEffects(out *report.Report) {
	for _, change := range r.Plan.Changes {
		if change.Importing {
			out.Imports = append(out.Imports, r.imported(change))
		}
		if change.MovedFrom != nil && change.Deposed == "" {
			out.Moves = append(out.Moves, report.Move{Address: change.Addr.String(), From: change.MovedFrom.String()})
		}
	}
	for _, action := range r.Plan.Actions {
		out.Actions = append(out.Actions, r.invocation(action))
	}
	out.Drift = r.keptDrift()
	for _, explained := range r.Outputs {
		out.Outputs = append(out.Outputs, r.output(explained))
	}
}

func (r reporter) output(explained *cause.Explained) report.Change {
	out := r.change(explained)
	if r.Plan.Form == plan.Stream { // it has no values
		out.Differences = nil
	} else if len(out.Differences) == 0 {
		out.Differences = []report.Difference{r.difference(explained.Change, plan.Attr(explained.Change.Addr.Name))}
	}
	// The engine knows the output's one argument by the output's name.
	name := plan.Attr(explained.Change.Addr.Name).String()
	rename := func(path *string) {
		if rest, ok := strings.CutPrefix(*path, name); ok {
			*path = "value" + rest
		}
	}
	for i := range out.Chain {
		if out.Chain[i].Address == out.Address {
			rename(&out.Chain[i].Text)
		}
	}
	for i := range out.Differences {
		rename(&out.Differences[i].Path)
		for j := range out.Differences[i].Parts {
			rename(&out.Differences[i].Parts[j].Path)
		}
	}
	return out
}

func (r reporter) imported(change *plan.Change) report.Import {
	out := report.Import{
		Address: change.Addr.String(), ID: r.Secrets.Redact(change.ImportID), Action: string(change.Action),
		Destroys: change.Destroys(), Location: r.locate(r.importBlock(change.Addr.Resource)),
	}
	out.Summary = out.Address + " is imported"
	if out.ID != "" {
		out.Summary += " from " + out.ID
	}
	switch {
	case out.Destroys:
		out.Summary += " and then replaced, which destroys the imported object"
	case change.Action == plan.NoOp:
		out.Summary += " as it is"
	default:
		out.Summary += " and then changed to match its block"
	}
	return out
}

// importBlock finds the import block of a resource, or else the resource's own.
func (r reporter) importBlock(resource addr.Resource) hcl.Range {
	if r.Config == nil {
		return hcl.Range{}
	}
	var found []hcl.Range
	for _, block := range r.Config.Root.Imports {
		if to, ok := addr.ParseBlock(addr.Module{}, block.To); ok && to == resource.Static() {
			found = append(found, block.Header)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return r.header(resource)
}

func (r reporter) header(resource addr.Resource) hcl.Range {
	if r.Config == nil || r.Config.Resource(resource) == nil {
		return hcl.Range{}
	}
	return r.Config.Resource(resource).Header
}

func (r reporter) invocation(action plan.ProviderAction) report.Invocation {
	out := report.Invocation{Address: action.Address, Event: action.Event, Summary: action.Address + " runs, as -invoke asks"}
	if action.Trigger == (addr.Instance{}) {
		return out
	}
	out.Trigger, out.Location = action.Trigger.String(), r.locate(r.header(action.Trigger.Resource))
	out.Summary = action.Address + " runs when " + out.Trigger + " changes"
	when, step, _ := strings.Cut(action.Event, "_")
	if done := map[string]string{"create": "created", "update": "updated", "destroy": "destroyed"}[step]; done != "" {
		out.Summary = action.Address + " runs " + when + " " + out.Trigger + " is " + done
	}
	return out
}

// unseen gives each reason why the plan may do more than the report shows.
func (r reporter) unseen() []report.Unseen {
	var reasons []report.Unseen
	add := func(holds bool, kind report.UnseenKind, summary string) {
		if holds {
			reasons = append(reasons, report.Unseen{Kind: kind, Summary: summary})
		}
	}
	p := r.Plan
	add(p.Errored, report.UnseenFailed, "Planning failed, so what depends on the failure is missing from this plan")
	add(p.Incomplete && !p.Errored, report.UnseenFragment, "The input is only part of a run's output")
	add(p.Targeted, report.UnseenTargeted, "This plan was limited with -target or -exclude, so more may be pending")
	add(p.Deferred, report.UnseenDeferred, "This plan leaves some changes to a later one")
	add(len(p.Unread) > 0, report.UnseenUnread, r.Secrets.Redact("The plan may do more than is shown, since tfblame cannot read "+strings.Join(p.Unread, ", ")))
	return reasons
}
