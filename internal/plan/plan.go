// Package plan holds one model of a Terraform or OpenTofu plan. Package read fills it
// from each form that a plan comes in.
//
// No reader has provider schemas, so values are loosely typed: every map and block is a
// cty object, every list and set a tuple, a null is cty.NullVal(cty.DynamicPseudoType), and
// what is known only after apply is cty.DynamicVal. Values carry no marks. In a saved plan's
// changes and variables, a number that no float64 holds exactly, such as 0.1, is a string.
package plan

import (
	"github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// Form is what a plan was read from.
type Form string

// The forms, from the one that holds most to the one that holds least.
const (
	Saved  Form = "saved"
	JSON   Form = "json"
	Text   Form = "text"
	Stream Form = "stream"
)

// Mode is the planning mode.
type Mode uint8

// The planning modes.
const (
	Normal Mode = iota
	Destroy
	RefreshOnly
)

// Plan is one plan of one root module.
type Plan struct {
	// Name is the unit or project that a log says the plan belongs to, if it says.
	Name    string
	Form    Form
	Version string
	Tofu    bool // a hint only: no field of a plan names the product
	Mode    Mode
	Errored bool
	// Incomplete is set when a run's output may lack changes: it has no summary line, or one
	// that counts other changes than it shows.
	Incomplete bool
	// Targeted is set when -target or -exclude limited the plan. Only a saved plan lists their addresses.
	Targeted bool
	// LeftOut are the blocks whose absence from plan JSON is the only sign of a target. The
	// configuration may show that they have no instances.
	LeftOut []addr.Resource
	// Deferred is set when the plan leaves some changes to a later one.
	Deferred bool
	// Unread names each thing in the input that the reader does not know, and that may stand for
	// something which the apply does: `the key "x"`.
	Unread []string

	// Variables are the root module's inputs. A saved plan has only those that were set.
	Variables map[string]cty.Value
	// Invocation is nil unless tfblame ran the plan itself.
	Invocation *Invocation
	// SensitiveVariables come from plan JSON alone; elsewhere the configuration tells.
	SensitiveVariables []string
	// EphemeralVariables were set, but a saved plan keeps only their names.
	EphemeralVariables []string
	// Changes includes no-ops where the form has them.
	Changes []*Change
	Outputs []*Output
	Actions []ProviderAction
	// Drift lists what the refresh found: Before is the stored object and After the live one.
	Drift []*Change

	// Prior is the state after the refresh. It holds data sources that were read while planning.
	Prior State
	// Previous is the state that the last apply left. Only a saved plan has its data sources.
	Previous State

	// ProviderConstraints, by namespace/type, and ModuleCalls, by address, come from plan JSON alone.
	// They are those of the root module.
	ProviderConstraints map[string]string
	ModuleCalls         map[string]ModuleCall

	File      string // the file that it was read from, or ""
	Timestamp string // when the plan was made, in RFC 3339, where the form has it
	Backend   string // the backend's type
	Workspace string
	Targets   []string
	Excludes  []string
	Replace   []string
	// Snapshot is nil unless the form is Saved.
	Snapshot *Snapshot
	// FailedChecks come from a saved plan or plan JSON, which hold no other trace of an error.
	FailedChecks []FailedCheck
	// Log is nil unless the input is a run's output that holds errors or an apply.
	Log *Log
}

// ModuleCall is where a downloaded module comes from.
type ModuleCall struct{ Source, Constraint string }

// Partial reports whether the form leaves out unchanged resources and attributes. In such a
// plan an absent attribute is one that was not shown, and a removed one is an explicit null.
func (p *Plan) Partial() bool { return p.Form == Text || p.Form == Stream }

// AtLeast reports whether the plan is known to be made by the given version or a later one.
func (p *Plan) AtLeast(minimum string) bool {
	have, err := version.NewVersion(p.Version)
	return err == nil && have.Core().GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
}

// State holds the current (not deposed) objects of a state.
type State map[addr.Instance]*Object

// Snapshot holds the files that a saved plan embeds.
type Snapshot struct {
	Modules []SnapshotModule
	Lock    []byte // .terraform.lock.hcl
	State   []byte // the refreshed state file
}

// SnapshotModule is the source of one module call.
type SnapshotModule struct {
	Key     string // "" for the root, "a.b" for a nested call
	Source  string
	Version string
	Dir     string // relative to the root module, with forward slashes
	Files   map[string][]byte
}
