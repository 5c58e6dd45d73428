package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
)

// warnings say what the answer lacks, and why.
func (a *Analysis) warnings() []string {
	var warnings []string
	if a.Plan.Errored {
		warnings = append(warnings, "Planning failed, so this plan is incomplete: what depends on the failed resource is missing from it")
	}
	if a.Plan.Targeted {
		warnings = append(warnings, "This plan was limited with -target or -exclude, so more may be pending")
	}
	if a.Plan.Mode == plan.RefreshOnly {
		warnings = append(warnings, "This plan only refreshes the state, so it does not show what an edit would change")
	}
	if a.Config == nil {
		if len(a.Changes) > 0 {
			warnings = append(warnings, "No configuration was found, so causes have no lines. Pass --dir, or a saved plan, which holds its own source")
		}
		return warnings
	}
	warnings = append(warnings, a.Config.Warnings...)
	if count, first := a.strangers(); count > 0 {
		warnings = append(warnings, fmt.Sprintf("The configuration does not match the plan: it lacks the block of %s, and of %d changes in all. Is --dir right?", first, count))
	}
	if a.Plan.Partial() && len(a.Changes) > 0 {
		lacks := "unchanged values and most drift"
		if slices.ContainsFunc(a.Config.Resources(), func(block *config.Resource) bool { return block.Addr.Mode == addr.Data }) {
			lacks = "unchanged values, most drift and the old answers of data sources"
		}
		warnings = append(warnings, "Plan text leaves out "+lacks+". A saved plan (plan -out) gives surer causes")
	}
	if a.history.StoppedEarly() {
		warnings = append(warnings, "The search of the git history stopped at its limit, so some edits are neither confirmed nor ruled out. --base names the revision that was applied")
	}
	if a.Tracer.Exhausted() {
		warnings = append(warnings, "Some expressions were too large or too deep to evaluate, and were taken as unknown. They passed the limit on "+strings.Join(a.Tracer.Limits(), ", and on "))
	}
	if a.Tracer.Abridged() {
		warnings = append(warnings, "A value differs in too many places to trace each, so the report may name only some of its causes")
	}
	return slices.Compact(warnings)
}

// strangers counts the changes that need a block which the configuration does not have.
func (a *Analysis) strangers() (count int, first string) {
	for _, explained := range a.Changes {
		change := explained.Change
		if change.After == nil || change.Action == plan.Forget || a.Config.Resource(change.Addr.Resource) != nil || a.inUnloadedModule(change) {
			continue
		}
		if count++; count == 1 {
			first = change.Addr.String()
		}
	}
	return count, first
}

// inUnloadedModule reports whether the change lies in a module that the loader has already warned of.
func (a *Analysis) inUnloadedModule(change *plan.Change) bool {
	for in := change.Addr.Module; !in.IsRoot(); {
		parent, name, _ := in.Split()
		if caller := a.Config.Module(parent); caller != nil {
			return caller.Calls[name] != nil && caller.Calls[name].Child == nil
		}
		in = parent
	}
	return false
}
