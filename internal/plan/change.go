package plan

import "github.com/tfblame/tfblame/internal/addr"

// Action is what a plan does to an instance.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Read    Action = "read"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget"
)

// Reason is Terraform's action_reason.
type Reason string

// The reasons.
const (
	Tainted           Reason = "replace_because_tainted"
	Requested         Reason = "replace_by_request"
	CannotUpdate      Reason = "replace_because_cannot_update"
	Triggered         Reason = "replace_by_triggers"
	NoResourceConfig  Reason = "delete_because_no_resource_config"
	WrongRepetition   Reason = "delete_because_wrong_repetition"
	CountIndex        Reason = "delete_because_count_index"
	EachKey           Reason = "delete_because_each_key"
	NoModule          Reason = "delete_because_no_module"
	NoMoveTarget      Reason = "delete_because_no_move_target"
	EnabledFalse      Reason = "delete_because_enabled_false"
	ConfigUnknown     Reason = "read_because_config_unknown"
	DependencyPending Reason = "read_because_dependency_pending"
	CheckNested       Reason = "read_because_check_nested"
)

// Plan text hides sensitive values. These stand in for them: Masked, and MaskedChanged for the
// new side of a value that changes, which may in truth be unknown.
const (
	Masked        = "(sensitive value)"
	MaskedChanged = "(sensitive value, changed)"
)

// Change is one planned action on one instance.
type Change struct {
	Addr      addr.Instance
	MovedFrom *addr.Instance
	Deposed   string
	Provider  string // the provider configuration's address, as far as the form gives it
	Importing bool
	ImportID  string // the id or identity of the imported object, where the form gives it

	Action      Action
	Reason      Reason
	CreateFirst bool // a replacement that creates before it destroys
	KeepsOld    bool // a replacement that forgets the old object
	// ReplacePaths force the replacement. Plan text often fails to mark a dynamically typed one.
	ReplacePaths []Path

	// Before is nil for a create or a read, and After for a delete or a forget.
	Before, After *Object
	// Identity is the resource identity that the provider stored with Before, if it has one.
	Identity *Object
	// Elided lists the collections and blocks, the object itself among them (the empty path), in
	// which plan text hid unchanged content. In such a list, positions are those of what was shown.
	Elided []Path
	// Inexact lists the strings that plan text showed as JSON or as a heredoc. Their layout, or
	// the white space at their ends, is a guess.
	Inexact []Path
}

// Destroys reports whether the change deletes an object. A nil change does not.
func (c *Change) Destroys() bool {
	return c != nil && (c.Action == Delete || c.Action == Replace && !c.KeepsOld)
}

// Creates reports whether the change makes a new object. A nil change does not.
func (c *Change) Creates() bool { return c != nil && (c.Action == Create || c.Action == Replace) }

// OldAddr is the address that the object had before the plan moved it, if it did.
func (c *Change) OldAddr() addr.Instance {
	if c.MovedFrom != nil {
		return *c.MovedFrom
	}
	return c.Addr
}
