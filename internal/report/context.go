package report

import "time"

// The commands that make a report.
const (
	CommandExplain = "explain"
	CommandPlan    = "plan"
	CommandCompare = "compare"
	CommandCheck   = "check"
	CommandFix     = "fix"
)

// Blame is the commit that brought a cause about.
type Blame struct {
	Commit  string    `json:"commit,omitempty"`
	Author  string    `json:"author,omitempty"`
	Date    time.Time `json:"date,omitzero"`
	Subject string    `json:"subject,omitempty"`
	// Branch is set where the planned checkout lacks the commit.
	Branch string `json:"branch,omitempty"`
	// Uncommitted is set, and nothing else, when the line differs from the last commit.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// Origin says whether a cause came with the changes since the base revision.
type Origin string

// The origins of a cause.
const (
	OriginPullRequest Origin = "pull-request"
	OriginPending     Origin = "pending"
)

// Fix is a proposed change to the configuration.
type Fix struct {
	Title string `json:"title"`
	// Cost is what the user gives up by taking it.
	Cost string `json:"cost,omitempty"`
	// Proven is set when a new plan showed that it works.
	Proven bool   `json:"proven"`
	Edits  []Edit `json:"edits,omitempty"`
}

// Edit replaces the text from Start up to, but not including, End. Equal positions insert.
type Edit struct {
	File    string   `json:"file"`
	Start   Position `json:"start"`
	End     Position `json:"end"`
	NewText string   `json:"new_text"`
	// OldText is what the range holds now, for display.
	OldText string `json:"old_text,omitempty"`
}

// Position is a place in a file. Both count from 1, and Column counts characters.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Baseline says how an entry stands against the file of accepted ones.
type Baseline struct {
	Status BaselineStatus `json:"status"`
	// Reason is why a known entry was accepted.
	Reason string `json:"reason,omitempty"`
}

// BaselineStatus says whether the baseline holds an entry.
type BaselineStatus string

// The baseline statuses.
const (
	BaselineNew   BaselineStatus = "new"
	BaselineKnown BaselineStatus = "known"
)

// Known reports whether the baseline accepts the entry. It is false for a nil Baseline.
func (b *Baseline) Known() bool { return b != nil && b.Status == BaselineKnown }

// Resolved is an entry of the baseline that no longer occurs.
type Resolved struct {
	Fingerprint string `json:"fingerprint"`
	// Kind is the cause kind, hazard kind or rule.
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	Stack   string `json:"stack,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Stack is one root module among many.
type Stack struct {
	Name string `json:"name"`
	// Error is why the stack could not be explained.
	Error string `json:"error,omitempty"`
	// State names its state, such as "s3:bucket/key".
	State string `json:"state,omitempty"`
	// Incomplete is as in a Report.
	Incomplete bool `json:"incomplete,omitempty"`
	// Gap is as in a Report.
	Gap Gap `json:"gap,omitempty"`
}

// Gap says why a plan was not seen whole.
type Gap string

// The reasons for a gap.
const (
	GapFailed   Gap = "failed"
	GapFragment Gap = "fragment"
)

// Upstream is an output of another stack.
type Upstream struct {
	// Stack is that stack's directory, named as files are, where it is known.
	Stack  string `json:"stack,omitempty"`
	State  string `json:"state,omitempty"`
	Output string `json:"output"`
}

// Comparison says which of two compared plans hold a change.
type Comparison string

// The results of a comparison.
const (
	ComparisonNew  Comparison = "new"
	ComparisonGone Comparison = "gone"
	ComparisonSame Comparison = "same"
)

// RunDifference is something that differs between two runs: a version, an input, an answer.
type RunDifference struct {
	// Kind sorts the difference: "provider", "variable", "data".
	Kind     string    `json:"kind"`
	Summary  string    `json:"summary"`
	Before   string    `json:"before,omitempty"`
	After    string    `json:"after,omitempty"`
	Location *Location `json:"location,omitempty"`
}

// Mask is what keeps an argument from changing, such as an entry of ignore_changes.
type Mask struct {
	Address  string    `json:"address"`
	Path     string    `json:"path,omitempty"`
	Summary  string    `json:"summary"`
	Location *Location `json:"location,omitempty"`
}

// Applied is an action that an apply finished before it failed.
type Applied struct {
	Address string `json:"address"`
	Action  string `json:"action"`
	Stack   string `json:"stack,omitempty"`
}
