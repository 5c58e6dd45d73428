package read

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// record is one line of `plan -json` or `apply -json`.
type record struct {
	Type            string
	Terraform, Tofu string
	Change          struct {
		Resource         struct{ Addr string }
		PreviousResource struct{ Addr string } `json:"previous_resource"`
		Action, Reason   string
		Importing        *struct{ ID string }
	}
	Changes struct {
		Add, Change, Remove, Import int
		Actions                     int `json:"action_invocation"`
		Operation                   string
	}
	Invocation struct {
		Action  struct{ Addr string } `json:"action_addr"`
		Trigger struct {
			Resource struct{ Addr string } `json:"triggering_resource"`
			Event    string                `json:"triggering_event"`
		} `json:"lifecycle_trigger"`
	}
	Hook struct {
		Resource struct{ Addr string }
		Action   plan.Action
		IDKey    string `json:"id_key"`
		IDValue  string `json:"id_value"`
	}
	Diagnostic struct {
		Severity, Summary, Detail, Address string
		Range                              struct {
			Filename string
			Start    struct{ Line int }
		}
		Snippet struct{ Context string }
	}
	Outputs map[string]struct {
		Sensitive bool
		Action    string
	}
}

var streamActions = map[string]plan.Action{
	"noop": plan.NoOp, "open": plan.NoOp, "move": plan.NoOp, "import": plan.NoOp, "create": plan.Create, "read": plan.Read,
	"update": plan.Update, "replace": plan.Replace, "delete": plan.Delete, "remove": plan.Forget, "forget": plan.Forget,
}

// streamReasons are those that the stream spells otherwise than plan JSON.
var streamReasons = map[string]plan.Reason{
	"tainted": plan.Tainted, "requested": plan.Requested, "cannot_update": plan.CannotUpdate, "replace_triggered_by": plan.Triggered,
}

// quietType matches the messages that say nothing of what a plan does: progress, and those of init and test.
var quietType = regexp.MustCompile(`^(?:|log|init_output|policy_(?:info|result|query_summary)|refresh_complete|apply_errored|action_(?:start|progress|complete|errored)|` +
	`(?:provision|ephemeral|test|list|migration|provider|state_store_provider|built_in_provider|third_party_providers)_\w+)$`)

func (r *textReader) streamRecord(line string) bool {
	if !strings.HasPrefix(line, "{") || !strings.Contains(line, `"@level"`) {
		return false
	}
	var rec record
	err := json.Unmarshal([]byte(line), &rec)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed { // a line that was cut short
		r.run.Incomplete = true
		return true
	}
	switch {
	case quietType.MatchString(rec.Type):
	case err == nil && r.streamMessage(rec):
		r.run.Form = plan.Stream
	default:
		unread(r.run.Plan, "the message %.40q", rec.Type)
	}
	return true
}

// streamMessage reports whether it knows the message's type.
func (r *textReader) streamMessage(rec record) bool {
	switch rec.Type {
	case "version":
		// An apply of a saved plan may follow, and belongs to the same run.
		if r.run.ended {
			r.endRun()
		}
		r.run.Version, r.run.Tofu = cmp.Or(rec.Terraform, rec.Tofu), rec.Tofu != ""
	case "planned_change", "resource_drift":
		r.streamChange(rec)
	case "planned_action_invocation":
		r.planning()
		shown := rec.Invocation
		r.run.Actions = append(r.run.Actions, invocation(shown.Action.Addr, shown.Trigger.Resource.Addr, shown.Trigger.Event))
	case "change_summary":
		r.streamSummary(rec)
	case "outputs":
		for _, name := range slices.Sorted(maps.Keys(rec.Outputs)) {
			output := rec.Outputs[name]
			if action := streamActions[output.Action]; action != "" {
				r.run.Outputs = append(r.run.Outputs, &plan.Output{Name: name, Action: action, Sensitive: output.Sensitive})
			} else if output.Action != "" { // the outputs of an apply have none
				unread(r.run.Plan, "the action %.40q on output.%.200s", output.Action, name)
			}
		}
	case "refresh_start", "apply_start", "apply_progress", "apply_complete":
		r.streamHook(rec)
	case "diagnostic":
		d := rec.Diagnostic
		if r.warning(d.Summary); d.Severity == "error" {
			r.addFailure(plan.Failure{
				Summary: d.Summary, Detail: d.Detail, Addr: shownAddress(d.Address),
				File: d.Range.Filename, Line: d.Range.Start.Line, Block: d.Snippet.Context,
			})
		}
	default:
		return false
	}
	return true
}

func (r *textReader) streamSummary(rec record) {
	shown := rec.Changes
	if shown.Operation != "plan" {
		r.run.ended = true
		return
	}
	if len(r.run.Changes) == 0 || r.run.summary != nil {
		r.planning()
	}
	r.run.summary = &counts{add: shown.Add, change: shown.Change, destroy: shown.Remove, imports: shown.Import, actions: shown.Actions}

	// Terraform calls a replacement under destroy = false a "replace" like any other, but does not count it.
	left := r.run.summary.less(r.run.Plan)
	uncounted := -left.add
	replaced := slices.DeleteFunc(slices.Clone(r.run.Changes), func(c *plan.Change) bool { return c.Action != plan.Replace })
	if r.run.Tofu || uncounted <= 0 || left.destroy != left.add || uncounted > len(replaced) {
		return
	}
	if r.run.summary.add += uncounted; uncounted < len(replaced) {
		r.run.summary.destroy += uncounted
		unread(r.run.Plan, "which of the replacements keep the old object")
		return
	}
	for _, change := range replaced {
		change.CreateFirst, change.KeepsOld = true, true
	}
}

func (r *textReader) streamChange(rec record) {
	shown := rec.Change
	r.planning()
	address, action := shownAddress(shown.Resource.Addr), streamActions[shown.Action]
	if address == nil || action == "" {
		unread(r.run.Plan, "the action %.40q on %.200s", shown.Action, shown.Resource.Addr)
		return
	}
	change := &plan.Change{Addr: *address, Action: action, Reason: streamReasons[shown.Reason]}
	if shown.Importing != nil {
		change.Importing, change.ImportID = true, shown.Importing.ID
	}
	// OpenTofu has no word for a replacement under destroy = false, and writes it as if nothing
	// happened. It lists no true no-op, and gives none a reason to be replaced.
	if rec.Type == "planned_change" && action == plan.NoOp && address.Mode == addr.Managed && (shown.Action == "noop" || change.Reason != "") {
		change.Action, change.KeepsOld = plan.Replace, true
	}
	if strings.Contains(shown.Reason, "_because_") {
		change.Reason = plan.Reason(shown.Reason)
	}
	if shown.PreviousResource.Addr != "" {
		change.MovedFrom = shownAddress(shown.PreviousResource.Addr)
	}
	if fillUnshown(change); rec.Type == "resource_drift" {
		r.run.Drift = append(r.run.Drift, change)
		return
	}
	r.run.announced = true // a deposed object has the same address as the current one
	r.addChange(change)
}

func (r *textReader) streamHook(rec record) {
	address := shownAddress(rec.Hook.Resource.Addr)
	if address == nil || rec.Hook.Action == "noop" {
		return
	}
	op := plan.Operation{Addr: *address, Action: rec.Hook.Action, Done: rec.Type == "apply_complete"}
	if rec.Hook.IDKey == "id" {
		op.ID = rec.Hook.IDValue
	}
	r.addOperation(op, rec.Type == "apply_progress")
}
