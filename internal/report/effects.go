package report

import "slices"

// This file holds what a plan does besides changing resources, and what it does not show.

// OutputPrefix starts the address of a root output, as in "output.url".
const OutputPrefix = "output."

// Invocation is a provider's action that the apply will run.
type Invocation struct {
	// Address is that of the action, such as "action.aws_ec2_stop_instance.web".
	Address string `json:"address"`
	// Trigger is the instance whose change runs the action, at Event, such as "after_update".
	// Both are empty for an action that -invoke names.
	Trigger  string    `json:"trigger,omitempty"`
	Event    string    `json:"event,omitempty"`
	Summary  string    `json:"summary"`
	Location *Location `json:"location,omitempty"`

	Stack      string     `json:"stack,omitempty"`
	Comparison Comparison `json:"comparison,omitempty"`
}

// Import is an existing object that the apply takes into the state.
type Import struct {
	Address string `json:"address"`
	// ID is the object's id or its identity, where the plan gives one.
	ID string `json:"id,omitempty"`
	// Action is what then happens to the object. Unless it is "no-op", Changes has an entry too.
	Action string `json:"action"`
	// Destroys is set where the object is imported only to be replaced.
	Destroys bool      `json:"destroys,omitempty"`
	Summary  string    `json:"summary"`
	Location *Location `json:"location,omitempty"`

	Stack      string     `json:"stack,omitempty"`
	Comparison Comparison `json:"comparison,omitempty"`
}

// Move is an object that gets another address in the state.
type Move struct {
	Address string `json:"address"`
	From    string `json:"from"`

	Stack      string     `json:"stack,omitempty"`
	Comparison Comparison `json:"comparison,omitempty"`
}

// KeptDrift is a change made outside Terraform that the apply does not undo.
type KeptDrift struct {
	Address string `json:"address"`
	Summary string `json:"summary"`
	// Differences go from the stored value to the live one. They have no causes.
	Differences []Difference `json:"differences,omitempty"`
	Location    *Location    `json:"location,omitempty"`

	Stack string `json:"stack,omitempty"`
}

// Unseen is one reason why a plan may do more than the report shows.
type Unseen struct {
	Kind    UnseenKind `json:"kind"`
	Summary string     `json:"summary"`
	Stack   string     `json:"stack,omitempty"`
}

// UnseenKind sorts the reasons why a plan is not seen whole.
type UnseenKind string

// The reasons why a plan is not seen whole.
const (
	// UnseenFailed is a plan that ended in an error.
	UnseenFailed UnseenKind = "failed"
	// UnseenFragment is an input that holds only part of a run's output.
	UnseenFragment UnseenKind = "fragment"
	// UnseenTargeted is a plan that -target or -exclude limited.
	UnseenTargeted UnseenKind = "targeted"
	// UnseenDeferred is a plan that leaves some changes to a later one.
	UnseenDeferred UnseenKind = "deferred"
	// UnseenUnplanned is a directory that may be a stack, and that plan passed over.
	UnseenUnplanned UnseenKind = "unplanned"
	// UnseenUnread is a plan that holds something which tfblame cannot read.
	UnseenUnread UnseenKind = "unread"
)

// Hop is one step on the way to an error: a reference of a cycle, or one that a refused value passes through.
type Hop struct {
	Text     string    `json:"text"`
	Location *Location `json:"location,omitempty"`
}

// SeenWhole reports whether every plan was seen to its end. Only then may a report reassure.
func (r *Report) SeenWhole() bool {
	return r.Gap == "" && len(r.Unseen) == 0 &&
		!slices.ContainsFunc(r.Stacks, func(s Stack) bool { return s.Error != "" || s.Gap != "" })
}

// HasEffects reports whether the apply does anything that Changes does not list. Drift that it
// leaves in place is nothing that it does.
func (r *Report) HasEffects() bool {
	return slices.ContainsFunc(r.Outputs, func(c Change) bool { return c.Comparison != ComparisonGone }) ||
		slices.ContainsFunc(r.Actions, func(a Invocation) bool { return a.Comparison != ComparisonGone }) ||
		slices.ContainsFunc(r.Imports, func(i Import) bool { return i.Comparison != ComparisonGone }) ||
		slices.ContainsFunc(r.Moves, func(m Move) bool { return m.Comparison != ComparisonGone })
}
