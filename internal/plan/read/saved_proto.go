package read

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// The field numbers in this file are those of planfile.proto in Terraform and OpenTofu.
const savedFormat = 3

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

func decodePlan(message []byte) (*plan.Plan, error) {
	var w wire
	if version := w.get(message, 1).number; w.err == nil && version != savedFormat {
		return nil, refusal(fmt.Sprintf("this saved plan has format version %d, and only %d can be read; %s", version, savedFormat, passJSON))
	}
	p := &plan.Plan{Form: plan.Saved, Variables: map[string]cty.Value{}}
	for number, f := range w.fields(message) {
		switch number {
		case 2:
			p.Variables[w.get(f.bytes, 1).String()] = unpack(w.packed(w.get(f.bytes, 2).bytes))
		case 3:
			p.Changes = append(p.Changes, w.resourceChange(f.bytes))
		case 4:
			p.Outputs = w.appendOutput(p.Outputs, f.bytes)
		case 5:
			p.Targets = append(p.Targets, f.String())
		case 6:
			p.Excludes, p.Tofu = append(p.Excludes, f.String()), true
		case 13:
			p.Backend, p.Workspace = w.get(f.bytes, 1).String(), w.get(f.bytes, 3).String()
		case 14:
			p.Version = f.String()
		case 17:
			p.Mode = map[uint64]plan.Mode{1: plan.Destroy, 2: plan.RefreshOnly}[f.number]
		case 18:
			p.Drift = append(p.Drift, w.resourceChange(f.bytes))
		case 20:
			p.Errored = f.number != 0
		case 21:
			p.Timestamp = f.String()
		case 22: // a variable's name in OpenTofu; in Terraform a message, which starts with the tag 0x0a
			if len(f.bytes) > 0 && f.bytes[0] >= 'A' {
				p.EphemeralVariables, p.Tofu = append(p.EphemeralVariables, f.String()), true
			}
		case 28:
			p.EphemeralVariables = append(p.EphemeralVariables, f.String())
		}
	}
	return p, w.err
}

func (w *wire) resourceChange(message []byte) *plan.Change {
	change := w.change(w.get(message, 9).bytes)
	change.Addr = w.instance(w.get(message, 13))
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
		}
	}
	change.ReplacePaths = tidyPaths(change.ReplacePaths)
	return change
}

func (w *wire) instance(f field) addr.Instance {
	instance, err := addr.ParseInstance(f.String())
	w.fail(err)
	return instance
}

func (w *wire) appendOutput(outputs []*plan.Output, message []byte) []*plan.Output {
	change := w.change(w.get(message, 2).bytes)
	return append(outputs, &plan.Output{
		Name: w.get(message, 1).String(), Sensitive: w.get(message, 3).number != 0,
		Action: change.Action, Before: change.Before, After: change.After,
	})
}

func (w *wire) change(message []byte) *plan.Change {
	action := w.get(message, 1).number
	change, known := savedActions[action]
	if !known {
		w.fail(refusal(fmt.Sprintf("this saved plan has an action (%d) that is newer than tfblame; %s", action, passJSON)))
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
			change.Importing = true
		case 7:
			change.Identity = packedObject(w.packed(f.bytes), nil)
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

var packedNull = []byte{0xc0}

// packed returns the checked content of a DynamicValue.
func (w *wire) packed(message []byte) []byte {
	data := w.get(message, 1).bytes
	if len(data) == 0 {
		return packedNull
	}
	if err := checkPacked(data); err != nil {
		w.fail(err)
		return packedNull
	}
	return data
}

func packedObject(data []byte, sensitive []plan.Path) *plan.Object {
	if slices.Equal(data, packedNull) {
		return nil
	}
	return plan.LazyObject(func() cty.Value { return unpack(data) }, tidyPaths(sensitive)...)
}

func (w *wire) path(message []byte) plan.Path {
	path := plan.Path{}
	for _, step := range w.fields(message) {
		key := addr.NameKey(w.get(step.bytes, 1).String())
		if element := w.get(step.bytes, 2).bytes; element != nil {
			key = keyOf(unpack(w.packed(element)))
		}
		if key.IsNone() {
			break
		}
		path = append(path, key)
	}
	return path
}

// keyOf gives the zero Key for an element of a set, where a path ends.
func keyOf(key cty.Value) addr.Key {
	switch {
	case key.Type().Equals(cty.String):
		return addr.NameKey(key.AsString())
	case key.Type().Equals(cty.Number):
		if index, accuracy := key.AsBigFloat().Int64(); accuracy == big.Exact {
			return addr.IndexKey(int(index))
		}
	}
	return addr.Key{}
}
