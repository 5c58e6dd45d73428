package read

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

type jsonResourceChange struct {
	Address         string
	PreviousAddress string `json:"previous_address"`
	Deposed         string
	ProviderName    string      `json:"provider_name"`
	ActionReason    plan.Reason `json:"action_reason"`
	Change          jsonChange
}

type jsonChange struct {
	Actions         []string
	Before, After   rawValue
	BeforeIdentity  rawValue     `json:"before_identity"`
	AfterUnknown    rawValue     `json:"after_unknown"`
	BeforeSensitive rawValue     `json:"before_sensitive"`
	AfterSensitive  rawValue     `json:"after_sensitive"`
	ReplacePaths    [][]rawValue `json:"replace_paths"`
	Importing       *struct{}
}

var jsonActions = map[string]plan.Change{
	"no-op":         {Action: plan.NoOp},
	"open":          {Action: plan.NoOp},
	"create":        {Action: plan.Create},
	"read":          {Action: plan.Read},
	"update":        {Action: plan.Update},
	"delete":        {Action: plan.Delete},
	"forget":        {Action: plan.Forget},
	"delete,create": {Action: plan.Replace},
	"create,delete": {Action: plan.Replace, CreateFirst: true},
	"forget,create": {Action: plan.Replace, KeepsOld: true},
	"create,forget": {Action: plan.Replace, CreateFirst: true, KeepsOld: true},
}

func jsonChanges(entries []jsonResourceChange) (changes []*plan.Change, err error) {
	for _, entry := range entries {
		change, err := entry.Change.decode()
		if err != nil {
			return nil, err
		}
		if change.Addr, err = addr.ParseInstance(entry.Address); err != nil {
			return nil, err
		}
		if entry.PreviousAddress != "" && entry.PreviousAddress != entry.Address {
			from, err := addr.ParseInstance(entry.PreviousAddress)
			if err != nil {
				return nil, err
			}
			change.MovedFrom = &from
		}
		if entry.ProviderName != "" {
			change.Provider = "provider[" + strconv.Quote(entry.ProviderName) + "]"
		}
		change.Deposed, change.Reason = entry.Deposed, entry.ActionReason
		changes = append(changes, change)
	}
	return changes, nil
}

func jsonOutputs(entries map[string]jsonChange) (outputs []*plan.Output, err error) {
	for name, entry := range entries {
		change, err := entry.decode()
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, &plan.Output{
			Name: name, Action: change.Action, Before: change.Before, After: change.After,
			Sensitive: entry.BeforeSensitive.flags() != nil || entry.AfterSensitive.flags() != nil,
		})
	}
	return outputs, nil
}

func (c jsonChange) decode() (*plan.Change, error) {
	actions := strings.Join(c.Actions, ",")
	change, known := jsonActions[actions]
	if !known {
		return nil, fmt.Errorf("the plan JSON has an unknown action %.40q", actions)
	}
	change.Importing = c.Importing != nil
	change.Before = jsonObject(c.Before, nil, c.BeforeSensitive)
	change.Identity = jsonObject(c.BeforeIdentity, nil, nil)
	if change.Action == plan.NoOp && bytes.Equal(c.Before, c.After) && bytes.Equal(c.BeforeSensitive, c.AfterSensitive) {
		change.After = change.Before
	} else if change.Action != plan.Delete && change.Action != plan.Forget {
		change.After = jsonObject(c.After, c.AfterUnknown, c.AfterSensitive)
	}
	for _, steps := range c.ReplacePaths {
		change.ReplacePaths = append(change.ReplacePaths, jsonPath(steps))
	}
	change.ReplacePaths = tidyPaths(change.ReplacePaths)
	return &change, nil
}

func jsonPath(steps []rawValue) plan.Path {
	path := plan.Path{}
	for _, step := range steps {
		key := keyOf(step.decodeStored())
		if key.IsNone() {
			break
		}
		path = append(path, key)
	}
	return path
}

func jsonObject(value, unknown, sensitive rawValue) *plan.Object {
	if value.isNull() && string(unknown) != "true" {
		return nil
	}
	return plan.LazyObject(func() cty.Value { return value.decode(unknown) }, sensitive.flaggedPaths()...)
}
