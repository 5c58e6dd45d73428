package read

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

type jsonResourceChange struct {
	Address         string
	PreviousAddress string `json:"previous_address"`
	Deposed         string
	ProviderName    string      `json:"provider_name"`
	ActionReason    plan.Reason `json:"action_reason"`
	Change          jsonChange
	// These stand in for Address, which the drift of Terraform 1.0 lacks.
	Module     string `json:"module_address"`
	Type, Name string
}

type jsonChange struct {
	Actions         []string
	Before, After   rawValue
	BeforeIdentity  rawValue     `json:"before_identity"`
	AfterUnknown    rawValue     `json:"after_unknown"`
	BeforeSensitive rawValue     `json:"before_sensitive"`
	AfterSensitive  rawValue     `json:"after_sensitive"`
	ReplacePaths    [][]rawValue `json:"replace_paths"`
	Importing       *struct {
		ID       string
		Identity rawValue
	}
}

type jsonInvocation struct {
	Address string
	Trigger struct {
		Resource string `json:"triggering_resource_address"`
		Event    string `json:"action_trigger_event"`
	} `json:"lifecycle_action_trigger"`
}

type jsonCheck struct {
	Address   jsonCheckAddress
	Instances []struct {
		Address  jsonCheckAddress
		Status   string
		Problems []struct{ Message string }
	}
}

type jsonCheckAddress struct {
	Kind string
	Text string `json:"to_display"`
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

func jsonChanges(p *plan.Plan, entries []jsonResourceChange) (changes []*plan.Change, err error) {
	var unkeyed keyFinder
	for _, entry := range entries {
		change := entry.Change.decode(p, entry.Address)
		if change == nil {
			continue
		}
		address := cmp.Or(entry.Address, strings.TrimPrefix(entry.Module+"."+entry.Type+"."+entry.Name, "."))
		if change.Addr, err = addr.ParseInstance(address); err != nil {
			return nil, err
		}
		if entry.Address == "" {
			unkeyed.complete(p, change)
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

// keyFinder gives back the instance keys that Terraform 1.0 leaves out of drift.
type keyFinder struct {
	live    map[objectID]addr.Instance
	created map[addr.Resource][]addr.Instance
}

type objectID struct {
	resource addr.Resource
	id       string
}

func idOf(resource addr.Resource, object *plan.Object) objectID {
	id := value.Attr(object.Value(), "id")
	return objectID{resource, id.GoString()}
}

func (k *keyFinder) complete(p *plan.Plan, drift *plan.Change) {
	if k.live == nil {
		k.live, k.created = map[objectID]addr.Instance{}, map[addr.Resource][]addr.Instance{}
		for instance, object := range p.Prior {
			k.live[idOf(instance.Resource, object)] = instance
		}
		for _, change := range p.Changes {
			if change.Action == plan.Create {
				k.created[change.Addr.Resource] = append(k.created[change.Addr.Resource], change.Addr)
			}
		}
	}
	if drift.After == nil {
		if drift.Action = plan.Delete; len(k.created[drift.Addr.Resource]) == 1 {
			drift.Addr = k.created[drift.Addr.Resource][0]
		}
	} else if instance, found := k.live[idOf(drift.Addr.Resource, drift.After)]; found {
		drift.Addr = instance
	}
}

func jsonOutputs(p *plan.Plan, entries map[string]jsonChange) (outputs []*plan.Output) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		if change := entry.decode(p, "output."+name); change != nil {
			outputs = append(outputs, &plan.Output{
				Name: name, Action: change.Action, Before: change.Before, After: change.After,
				Sensitive: entry.BeforeSensitive.flags() != nil || entry.AfterSensitive.flags() != nil,
			})
		}
	}
	return outputs
}

func (file *jsonFile) addActionsAndChecks(p *plan.Plan) {
	for _, action := range file.Actions {
		p.Actions = append(p.Actions, invocation(action.Address, action.Trigger.Resource, action.Trigger.Event))
	}
	for _, check := range file.Checks {
		for _, instance := range check.Instances {
			if instance.Status != "fail" || check.Address.Kind == "check" { // a check block only warns
				continue
			}
			var messages []string
			for _, problem := range instance.Problems {
				messages = append(messages, problem.Message)
			}
			p.FailedChecks = appendChecks(p.FailedChecks, instance.Address.Text, messages)
		}
	}
}

// decode gives nil for an action that it does not know.
func (c jsonChange) decode(p *plan.Plan, address string) *plan.Change {
	actions := strings.Join(c.Actions, ",")
	change, known := jsonActions[actions]
	if !known {
		unread(p, "the action %.40q on %.200s", actions, address)
		return nil
	}
	if c.Importing != nil {
		change.Importing, change.ImportID = true, cmp.Or(c.Importing.ID, identityText(c.Importing.Identity.decode(nil)))
	}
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
	return &change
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
