package read

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// The field numbers in this file are those of planfile.proto in Terraform and OpenTofu.
const savedFormat = 3

// firstExperimentalField starts the numbers that OpenTofu keeps for its own bookkeeping.
const firstExperimentalField = 500_000_000

var savedReasons = map[uint64]plan.Reason{
	1: plan.Tainted, 2: plan.Requested, 3: plan.CannotUpdate, 4: plan.NoResourceConfig,
	5: plan.WrongRepetition, 6: plan.CountIndex, 7: plan.EachKey, 8: plan.NoModule,
	9: plan.Triggered, 10: plan.ConfigUnknown, 11: plan.DependencyPending, 12: plan.NoMoveTarget,
	13: plan.CheckNested, 14: plan.EnabledFalse,
	15: "forgot_because_lifecycle_destroy_in_state", 16: "forgot_because_lifecycle_destroy_in_config",
}

var savedActions = map[uint64]plan.Change{
	0:  {Action: plan.NoOp},
	1:  {Action: plan.Create},
	2:  {Action: plan.Read},
	3:  {Action: plan.Update},
	5:  {Action: plan.Delete},
	6:  {Action: plan.Replace},
	7:  {Action: plan.Replace, CreateFirst: true},
	8:  {Action: plan.Forget},
	9:  {Action: plan.Replace, CreateFirst: true, KeepsOld: true},
	10: {Action: plan.Replace, KeepsOld: true},
}

// savedEvents are the values of ActionTriggerEvent.
var savedEvents = map[uint64]string{
	1: "before_create", 2: "after_create", 3: "before_update", 4: "after_update", 5: "before_destroy", 6: "after_destroy",
}

var savedModes = map[uint64]plan.Mode{0: plan.Normal, 1: plan.Destroy, 2: plan.RefreshOnly}

// planDecoder fills a plan from its message.
type planDecoder struct {
	wire
	plan *plan.Plan
}

func decodePlan(message []byte) (*plan.Plan, error) {
	w := planDecoder{plan: &plan.Plan{Form: plan.Saved, Variables: map[string]cty.Value{}}}
	if version := w.get(message, 1).number; w.err == nil && version != savedFormat {
		return nil, refusal(fmt.Sprintf("this saved plan has format version %d, and only %d can be read; %s", version, savedFormat, passJSON))
	}
	for number, f := range w.fields(message) {
		if !w.work(number, f) && !w.setting(number, f) && number < firstExperimentalField {
			unread(w.plan, "field %d of the saved plan", number)
		}
	}
	return w.plan, w.err
}

// work reads a field that says what the plan found or will do.
func (w *planDecoder) work(number protowire.Number, f field) bool {
	switch p := w.plan; number {
	case 3:
		p.Changes = w.appendChange(p.Changes, f.bytes)
	case 4:
		p.Outputs = w.appendOutput(p.Outputs, f.bytes)
	case 18:
		p.Drift = w.appendChange(p.Drift, f.bytes)
	case 19:
		p.FailedChecks = append(p.FailedChecks, failedChecks(f.bytes)...)
	case 20:
		p.Errored = f.number != 0
	case 27, 31:
		p.Deferred = true
	case 30:
		trigger := w.get(f.bytes, 6).bytes
		p.Actions = append(p.Actions, invocation(w.get(f.bytes, 1).String(), w.get(trigger, 1).String(), savedEvents[w.get(trigger, 2).number]))
	default:
		return false
	}
	return true
}

// setting reads a field that says how the plan was made.
func (w *planDecoder) setting(number protowire.Number, f field) bool {
	switch p := w.plan; number {
	case 2:
		p.Variables[w.get(f.bytes, 1).String()] = unpack(w.packed(w.get(f.bytes, 2).bytes))
	case 5:
		p.Targets, p.Targeted = append(p.Targets, f.String()), true
	case 6:
		p.Excludes, p.Targeted, p.Tofu = append(p.Excludes, f.String()), true, true
	case 13, 29: // a backend, or a state store
		p.Backend, p.Workspace = w.get(f.bytes, 1).String(), w.get(f.bytes, 3).String()
	case 14:
		p.Version = f.String()
	case 17:
		var known bool
		if p.Mode, known = savedModes[f.number]; !known {
			unread(p, "planning mode %d", f.number)
		}
	case 21:
		p.Timestamp = f.String()
	case 22: // a variable's name in OpenTofu; in Terraform a message, which starts with the tag 0x0a
		if len(f.bytes) > 0 && f.bytes[0] >= 'A' {
			p.EphemeralVariables, p.Tofu = append(p.EphemeralVariables, f.String()), true
		}
	case 28:
		p.EphemeralVariables = append(p.EphemeralVariables, f.String())
	case 1, 15, 16, 25, 26, 32: // the format, relevant attributes, -replace, applyable, complete, -invoke: other fields tell
	default:
		return false
	}
	return true
}

// failedChecks reads one CheckResults. Terraform 1.2 has another message in its place, which gives none.
func failedChecks(message []byte) (failed []plan.FailedCheck) {
	const checkBlock, statusFail = 3, 2
	var w wire
	if kind := w.get(message, 1).number; kind == 0 || kind == checkBlock { // a check block only warns
		return nil
	}
	for number, object := range w.fields(message) {
		if number != 4 || w.get(object.bytes, 2).number != statusFail {
			continue
		}
		var messages []string
		for number, f := range w.fields(object.bytes) {
			if number == 3 {
				messages = append(messages, f.String())
			}
		}
		failed = appendChecks(failed, w.get(object.bytes, 1).String(), messages)
	}
	return failed
}

func (w *planDecoder) appendChange(changes []*plan.Change, message []byte) []*plan.Change {
	if w.get(message, 13).bytes == nil && w.get(message, 3).bytes != nil {
		w.fail(refusal("this saved plan is from Terraform 1.0 or earlier; " + passJSON))
	}
	address := w.instance(w.get(message, 13))
	change := w.change(w.get(message, 9).bytes, address)
	if change == nil {
		return changes
	}
	change.Addr = address
	for number, f := range w.fields(message) {
		switch number {
		case 7:
			change.Deposed = f.String()
		case 8:
			change.Provider = f.String()
		case 11:
			change.ReplacePaths = append(change.ReplacePaths, w.path(f.bytes))
		case 12:
			change.Reason = savedReasons[f.number]
		case 14:
			if from := w.instance(f); from != change.Addr {
				change.MovedFrom = &from
			}
		case 9, 10, 13: // 10 is the provider's private data
		default:
			w.unknownInChange(number)
		}
	}
	change.ReplacePaths = tidyPaths(change.ReplacePaths)
	return append(changes, change)
}

func (w *planDecoder) unknownInChange(number protowire.Number) {
	if number < firstExperimentalField {
		unread(w.plan, "field %d of a change", number)
	}
}

func (w *wire) instance(f field) addr.Instance {
	instance, err := addr.ParseInstance(f.String())
	w.fail(err)
	return instance
}

func (w *planDecoder) appendOutput(outputs []*plan.Output, message []byte) []*plan.Output {
	name := w.get(message, 1).String()
	change := w.change(w.get(message, 2).bytes, "output."+name)
	if change == nil {
		return outputs
	}
	return append(outputs, &plan.Output{
		Name: name, Sensitive: w.get(message, 3).number != 0, Action: change.Action, Before: change.Before, After: change.After,
	})
}

// change gives nil for an action that it does not know. The address is for that message.
func (w *planDecoder) change(message []byte, address any) *plan.Change {
	action := w.get(message, 1).number
	change, known := savedActions[action]
	if !known {
		unread(w.plan, "action %d on %.200s", action, address)
		return nil
	}
	var values [][]byte
	var beforeSensitive, afterSensitive []plan.Path
	for number, f := range w.fields(message) {
		switch number {
		case 2:
			values = append(values, w.packed(f.bytes))
		case 3:
			beforeSensitive = append(beforeSensitive, w.path(f.bytes))
		case 4:
			afterSensitive = append(afterSensitive, w.path(f.bytes))
		case 5:
			change.Importing, change.ImportID = true, w.importID(f.bytes)
		case 7:
			change.Identity = packedObject(w.packed(f.bytes), nil)
		case 1, 6, 8: // 6 is the generated configuration, and 8 the identity after the apply
		default:
			w.unknownInChange(number)
		}
	}
	switch {
	case len(values) == 0 && action == 9: // OpenTofu opens an ephemeral resource
		change = plan.Change{Action: plan.NoOp}
	case len(values) == 2 && change.Action != plan.NoOp:
		change.Before, change.After = packedObject(values[0], beforeSensitive), packedObject(values[1], afterSensitive)
	case len(values) == 1 && change.Action == plan.Create:
		change.After = packedObject(values[0], afterSensitive)
	case len(values) == 1 && change.Action == plan.NoOp:
		change.Before = packedObject(values[0], slices.Concat(beforeSensitive, afterSensitive))
		change.After = change.Before
	case len(values) == 1 && (change.Action == plan.Delete || change.Action == plan.Forget):
		change.Before = packedObject(values[0], beforeSensitive)
	default:
		w.fail(errors.New("a change lacks its values"))
	}
	return &change
}

func (w *wire) importID(message []byte) string {
	if id := w.get(message, 1).String(); id != "" {
		return id
	}
	identity := w.get(message, 3).bytes
	if identity == nil { // OpenTofu's field
		identity = w.get(message, 2).bytes
	}
	return identityText(unpack(w.packed(identity)))
}
