package read

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// jsonFile is the output of `show -json`, with the keys that give away other JSON files.
type jsonFile struct {
	FormatVersion    string `json:"format_version"`
	TerraformVersion string `json:"terraform_version"`
	Timestamp        string
	Errored          *bool
	Applyable        *bool
	Complete         *bool
	Variables        map[string]struct{ Value rawValue }
	PlannedValues    *struct{}             `json:"planned_values"`
	ResourceChanges  []jsonResourceChange  `json:"resource_changes"`
	ResourceDrift    []jsonResourceChange  `json:"resource_drift"`
	OutputChanges    map[string]jsonChange `json:"output_changes"`
	Actions          []jsonInvocation      `json:"action_invocations"`
	DeferredChanges  []struct{}            `json:"deferred_changes"`
	DeferredActions  []struct{}            `json:"deferred_action_invocations"`
	Checks           []jsonCheck
	PriorState       struct {
		Values struct {
			RootModule jsonModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Providers map[string]struct {
			FullName   string `json:"full_name"`
			Constraint string `json:"version_constraint"`
			Module     string `json:"module_address"`
		} `json:"provider_config"`
		RootModule jsonSource `json:"root_module"`
	}

	Values            *struct{}
	Lineage           string
	EncryptionVersion string `json:"encryption_version"`
	RemotePlanFormat  int    `json:"remote_plan_format"`
}

// jsonSource is what plan JSON says of a module's configuration.
type jsonSource struct {
	Variables map[string]struct{ Sensitive bool }
	Resources []struct {
		jsonRepetition
		Mode, Type, Name string
	}
	Calls map[string]struct {
		jsonRepetition
		Source     string
		Constraint string `json:"version_constraint"`
		Module     *jsonSource
	} `json:"module_calls"`
}

type jsonRepetition struct {
	Count   *struct{} `json:"count_expression"`
	ForEach *struct{} `json:"for_each_expression"`
}

type jsonModule struct {
	Resources []struct {
		Address    string
		DeposedKey string `json:"deposed_key"`
		Values     rawValue
		Sensitive  rawValue `json:"sensitive_values"`
		DependsOn  []string `json:"depends_on"`
	}
	ChildModules []jsonModule `json:"child_modules"`
}

// commandLines are what the setup-terraform wrapper prints ahead of the command's own output.
var commandLines = regexp.MustCompile(`\A(?:\[command\].*\s*)*`)

// jsonDocument returns the input from where it starts to be a JSON document, if it does.
func jsonDocument(data []byte) ([]byte, bool) {
	data = bytes.TrimLeft(data, " \t\r\n")
	data = data[len(commandLines.Find(data)):]
	return data, bytes.HasPrefix(data, []byte("{")) && !startsWithLogRecord(data)
}

// startsWithLogRecord tells the stream of -json, and Terragrunt's JSON log, from a document.
func startsWithLogRecord(data []byte) bool {
	line := data
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
		line = data[:end]
	}
	var record struct {
		Level       string
		StreamLevel string `json:"@level"`
	}
	return bytes.Contains(line, []byte(`level"`)) && json.Unmarshal(line, &record) == nil && record.Level+record.StreamLevel != ""
}

// wrappedJSON finds the output of `show -json` in a log or a code fence.
func wrappedJSON(u *unit) (document json.RawMessage, ok bool) {
	start := slices.IndexFunc(u.lines, func(line string) bool { return strings.HasPrefix(line, "{") })
	if start < 0 {
		return nil, false
	}
	err := json.NewDecoder(strings.NewReader(strings.Join(u.lines[start:], "\n"))).Decode(&document)
	return document, err == nil && bytes.Contains(document, []byte(`"planned_values"`))
}

func (file *jsonFile) addVersions(p *plan.Plan) {
	p.ProviderConstraints, p.ModuleCalls = map[string]string{}, map[string]plan.ModuleCall{}
	for _, provider := range file.Configuration.Providers {
		if _, source, _ := strings.Cut(provider.FullName, "/"); provider.Module == "" && provider.Constraint != "" {
			p.ProviderConstraints[source] = provider.Constraint
		}
	}
	for name, call := range file.Configuration.RootModule.Calls {
		if !strings.HasPrefix(call.Source, ".") {
			p.ModuleCalls["module."+name] = plan.ModuleCall{Source: call.Source, Constraint: call.Constraint}
		}
	}
}

func jsonPlan(data []byte) (*plan.Plan, error) {
	// The wrapper's workflow commands may follow the document, and no line of JSON starts as they do.
	data, _, _ = bytes.Cut(data, []byte("\n::"))
	file, err := decodeJSONFile(data)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{
		Form: plan.JSON, Version: file.TerraformVersion, Timestamp: file.Timestamp, Errored: file.Errored != nil && *file.Errored,
		Variables: map[string]cty.Value{}, Prior: plan.State{},
	}
	// Terraform has written this field since 1.8, and OpenTofu does not.
	p.Tofu = file.Applyable == nil && p.AtLeast("1.8")
	for name, variable := range file.Variables {
		p.Variables[name] = variable.Value.decode(nil)
	}
	for name, variable := range file.Configuration.RootModule.Variables {
		if variable.Sensitive {
			p.SensitiveVariables = append(p.SensitiveVariables, name)
		}
	}
	slices.Sort(p.SensitiveVariables)
	file.addVersions(p)
	if err := file.PriorState.Values.RootModule.addTo(p.Prior, dependencies{}); err != nil {
		return nil, err
	}
	if p.Changes, err = jsonChanges(p, file.ResourceChanges); err != nil {
		return nil, err
	}
	if p.Drift, err = jsonChanges(p, file.ResourceDrift); err != nil {
		return nil, err
	}
	p.Outputs = jsonOutputs(p, file.OutputChanges)
	file.addActionsAndChecks(p)
	markUnknownKeys(p, data)
	finish(p)
	p.Previous = undoDrift(p.Prior, p.Drift)
	p.Mode = inferMode(p)
	file.addGaps(p)
	return p, nil
}

func decodeJSONFile(data []byte) (*jsonFile, error) {
	var file jsonFile
	err := json.Unmarshal(data, &file)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	mismatch, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	major, _, _ := strings.Cut(file.FormatVersion, ".")
	switch {
	case errors.Is(err, errTooDeep), malformed && strings.Contains(syntax.Error(), "max depth"):
		return nil, errTooDeep
	case malformed && syntax.Offset >= int64(len(data)):
		return nil, errors.New("the JSON is truncated")
	case malformed:
		return nil, fmt.Errorf("the JSON is malformed at byte %d", syntax.Offset)
	case file.Lineage != "", file.Values != nil && file.FormatVersion != "":
		return nil, errors.New("this is a state, not a plan; save a plan with `terraform plan -out=plan.tfplan` and pass that")
	case file.EncryptionVersion != "":
		return nil, errors.New("this saved plan is encrypted; pass the output of `tofu show -json` instead")
	case file.RemotePlanFormat != 0:
		return nil, errors.New("this file only points to a remote run; pass the output of `terraform show -json` instead")
	case major != "" && major != "0" && major != "1":
		return nil, fmt.Errorf("this JSON has format version %.20q, which is newer than tfblame", file.FormatVersion)
	case file.ResourceChanges == nil && (major == "" || file.PlannedValues == nil):
		return nil, errors.New("this JSON is not a plan; make one with `terraform show -json plan.tfplan`")
	case mistyped:
		return nil, fmt.Errorf("the plan JSON is malformed: %.200q has the wrong type", mismatch.Field)
	}
	return &file, err
}

func (m jsonModule) addTo(state plan.State, known dependencies) error {
	for _, resource := range m.Resources {
		address, err := addr.ParseInstance(resource.Address)
		if err != nil {
			return err
		}
		object := jsonObject(resource.Values, nil, resource.Sensitive)
		if object != nil && resource.DeposedKey == "" && address.Mode != addr.Ephemeral {
			object.Dependencies = known.parse(resource.DependsOn)
			state[address] = object
		}
	}
	for _, child := range m.ChildModules {
		if err := child.addTo(state, known); err != nil {
			return err
		}
	}
	return nil
}

// undoDrift gives the managed resources as they were before the refresh.
func undoDrift(prior plan.State, drift []*plan.Change) plan.State {
	previous := maps.Clone(prior)
	maps.DeleteFunc(previous, func(address addr.Instance, _ *plan.Object) bool { return address.Mode != addr.Managed })
	for _, change := range drift {
		if change.Before == nil || change.Deposed != "" {
			continue
		}
		if live := prior[change.Addr]; live != nil {
			change.Before.Dependencies = live.Dependencies
		}
		previous[change.Addr] = change.Before
	}
	return previous
}

// inferMode tells the planning mode, which JSON leaves out, from its traces. A normal plan lists
// every managed instance, if only as a no-op, and gives a reason for each that it deletes.
func inferMode(p *plan.Plan) plan.Mode {
	if len(p.Changes) == 0 && len(p.Drift) > 0 && !p.Errored {
		for address := range p.Prior {
			if address.Mode == addr.Managed {
				return plan.RefreshOnly
			}
		}
	}
	mode := plan.Normal
	for _, change := range p.Changes {
		switch {
		case change.Action != plan.Delete:
			return plan.Normal
		case change.Reason == "" && change.Deposed == "" && p.AtLeast("1.1"):
			mode = plan.Destroy
		}
	}
	return mode
}
