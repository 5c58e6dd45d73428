// Package report holds what tfblame tells its user, and writes it in each format.
//
// A Report holds no secret: whoever builds one masks values and source lines first. Its strings
// are otherwise raw, so each format escapes them.
package report

import "strconv"

// FormatVersion is the version of the JSON form.
const FormatVersion = "1.0"

// Report is the result of one command. In JSON its lists are never null.
type Report struct {
	FormatVersion string `json:"format_version"`
	// Command is the command that made the report, one of the Command constants.
	Command string `json:"command,omitempty"`
	// Root is the directory from which files and stacks are named, within its repository.
	Root string `json:"root,omitempty"`
	// State names the state of a report's only stack.
	State string `json:"state,omitempty"`
	// Incomplete is set where a plan failed, was not seen whole, or was made to destroy or only to refresh.
	Incomplete bool `json:"incomplete,omitempty"`
	// Gap is why the report may lack changes that the user asked Terraform for.
	Gap Gap `json:"gap,omitempty"`

	Causes   []Cause   `json:"causes"`
	Changes  []Change  `json:"changes"`
	Hazards  []Hazard  `json:"hazards"`
	Findings []Finding `json:"findings"`
	// Warnings say what the answer lacks, and why.
	Warnings []string `json:"warnings"`

	// Unseen says why the plan may do more than the report shows.
	Unseen []Unseen `json:"unseen,omitempty"`
	// Outputs are the root outputs that change, each under OutputPrefix and its name.
	Outputs []Change     `json:"outputs,omitempty"`
	Actions []Invocation `json:"actions,omitempty"`
	Imports []Import     `json:"imports,omitempty"`
	Moves   []Move       `json:"moves,omitempty"`
	Drift   []KeptDrift  `json:"drift,omitempty"`

	// Masks say why something that the user asked about does not change.
	Masks []Mask `json:"masks,omitempty"`
	// Applied is what a failed apply had already done.
	Applied []Applied `json:"applied,omitempty"`
	// RunDifferences are what differs between two compared runs.
	RunDifferences []RunDifference `json:"run_differences,omitempty"`
	// Stacks lists every root module of a report on many.
	Stacks []Stack `json:"stacks,omitempty"`
	// Resolved are the baseline's entries that no longer occur.
	Resolved []Resolved `json:"resolved,omitempty"`
}

// Location is a line of a file, relative to the root module. In a report on many stacks it is
// relative to the directory from which the stacks are named.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
	Source string `json:"source,omitempty"` // the line's text, trimmed
}

// CauseID is the id of the cause at an index.
func CauseID(index int) string { return "c" + strconv.Itoa(index+1) }

// Cause is where a chain ends.
type Cause struct {
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Verdict    string `json:"verdict"`
	Confidence string `json:"confidence"`
	Summary    string `json:"summary"`
	// Evidence holds further sentences on what is known.
	Evidence []string `json:"evidence,omitempty"`
	// Advice is the next step.
	Advice       string     `json:"advice,omitempty"`
	Location     *Location  `json:"location,omitempty"`
	Alternatives []Location `json:"alternatives,omitempty"`

	Blame *Blame `json:"blame,omitempty"`
	// Origin is set when there is a base revision to judge by.
	Origin Origin `json:"origin,omitempty"`
	Fix    *Fix   `json:"fix,omitempty"`
	// Upstream is set where the value is another stack's output.
	Upstream *Upstream `json:"upstream,omitempty"`
	// Stacks names the stacks that share this cause.
	Stacks []string `json:"stacks,omitempty"`
	// Comparison is set in a comparison of two plans. A cause is new if any of its changes is.
	Comparison Comparison `json:"comparison,omitempty"`
	// Fingerprint stays the same from run to run, whatever lines move.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Values holds a digest of the values that the cause changes, one for each of its stacks.
	Values   []string  `json:"values,omitempty"`
	Baseline *Baseline `json:"baseline,omitempty"`
}

// Change is one planned action on one instance.
type Change struct {
	Address string `json:"address"`
	// Block is the address without instance keys. Instances of one block fold into one line.
	Block  string `json:"block"`
	Action string `json:"action"`
	// KeepsOld marks a replacement or a delete that only forgets the old object, and so destroys nothing.
	KeepsOld    bool      `json:"keeps_old,omitempty"`
	CreateFirst bool      `json:"create_before_destroy,omitempty"`
	Deposed     string    `json:"deposed,omitempty"`
	Location    *Location `json:"location,omitempty"`
	Causes      []string  `json:"causes"`
	// ForcedBy are those of a replacement's causes that bring it about. The others only alter arguments.
	ForcedBy []string `json:"forced_by,omitempty"`
	// Chain holds, for each cause in turn, the steps from it to this change, which is the last.
	Chain       []Step       `json:"chain"`
	Differences []Difference `json:"differences,omitempty"`
	// Risks are the ways in which the change loosens something.
	Risks []Risk `json:"risks,omitempty"`
	// Identity says which object is created, deleted, forgotten or replaced.
	Identity *Identity `json:"identity,omitempty"`

	Stack      string     `json:"stack,omitempty"`
	Comparison Comparison `json:"comparison,omitempty"`
}

// Renumber gives the change's causes the ids that they have in another report.
func (c *Change) Renumber(ids map[string]string) {
	renumber := func(old []string) (renumbered []string) {
		for _, id := range old {
			renumbered = append(renumbered, ids[id])
		}
		return renumbered
	}
	c.Causes, c.ForcedBy = renumber(c.Causes), renumber(c.ForcedBy)
	for i := range c.Chain {
		c.Chain[i].Cause = ids[c.Chain[i].Cause]
	}
	for i := range c.Differences {
		c.Differences[i].Causes = renumber(c.Differences[i].Causes)
	}
	for i := range c.Risks {
		c.Risks[i].Causes = renumber(c.Risks[i].Causes)
	}
}

// Step is one link of a chain.
type Step struct {
	Cause string   `json:"cause"`
	Kind  StepKind `json:"kind"`
	Text  string   `json:"text"`
	// Address is set on a StepChange.
	Address  string    `json:"address,omitempty"`
	Location *Location `json:"location,omitempty"`
}

// StepKind says what a step stands for.
type StepKind string

// The kinds of step.
const (
	// StepChange is a planned change, a deferred read included. Text says what differs in it.
	StepChange StepKind = "change"
	// StepFact explains the next step: "aws_sqs_queue.jobs has a pending update".
	StepFact StepKind = "fact"
	// StepValue is a reference that the value passes through: "var.size". Only detailed views show it.
	StepValue StepKind = "value"
)

// Difference is one argument that changes. Values are rendered as HCL, shortened.
type Difference struct {
	Path   string   `json:"path"`
	Before string   `json:"before"`
	After  string   `json:"after"`
	Forces bool     `json:"forces_replacement,omitempty"`
	Causes []string `json:"causes"`
	// Parts are what differs inside a collection, a document or a text of several lines.
	Parts []Part `json:"parts,omitempty"`
}

// Part is the smallest piece of an argument that differs. Before is empty for what is new, and
// After for what goes.
type Part struct {
	// Path starts with the argument. It names an element of a set by what identifies it.
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Diff stands in for Before and After where they are texts of several lines. Each of its
	// lines begins with "- ", "+ " or two spaces.
	Diff []string `json:"diff,omitempty"`
}

// Identity tells an object from others of its type: `name = "web"`, or "tcp 22 from 10.0.0.0/8".
type Identity struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Risk is a step from the old value to the new one that loosens something.
type Risk struct {
	Kind string `json:"kind"`
	// Path is the argument that loosens. It is empty where the whole object comes or goes.
	Path    string `json:"path,omitempty"`
	Summary string `json:"summary"`
	// Causes are those of the change's causes that bring the risk.
	Causes []string `json:"causes,omitempty"`
}

// Hazard is a way in which the apply will fail or do harm.
type Hazard struct {
	Kind       string `json:"kind"`
	Address    string `json:"address"`
	Confidence string `json:"confidence"`
	Summary    string `json:"summary"`
	// Happened is set on a failure that a log shows, as against one that is predicted.
	Happened bool `json:"happened,omitempty"`
	// Error is what the apply would print.
	Error string `json:"error,omitempty"`
	// Related are the other instances involved, such as what blocks a delete.
	Related []string `json:"related,omitempty"`
	// Destroyed is what will already be gone when the apply stops.
	Destroyed []string  `json:"destroyed,omitempty"`
	Advice    string    `json:"advice,omitempty"`
	Location  *Location `json:"location,omitempty"`
	// Steps go round a cycle, or from the line that gives a refused value to the error.
	Steps []Hop `json:"steps,omitempty"`

	Fix         *Fix      `json:"fix,omitempty"`
	Stack       string    `json:"stack,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	Baseline    *Baseline `json:"baseline,omitempty"`
	// Values is a digest of the values that bring the hazard about.
	Values string `json:"values,omitempty"`
}

// Finding is a trap in a configuration.
type Finding struct {
	Rule     string     `json:"rule"`
	Address  string     `json:"address,omitempty"`
	Summary  string     `json:"summary"`
	Advice   string     `json:"advice,omitempty"`
	Location *Location  `json:"location,omitempty"`
	Related  []Location `json:"related,omitempty"`
	// Steps go round a cycle.
	Steps []Hop `json:"steps,omitempty"`

	Fix         *Fix      `json:"fix,omitempty"`
	Stack       string    `json:"stack,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	Baseline    *Baseline `json:"baseline,omitempty"`
}
