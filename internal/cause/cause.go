// Package cause finds the root cause of every change in a plan.
package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// Verdict says what to make of a cause.
type Verdict string

// The verdicts.
const (
	Avoidable Verdict = "avoidable"
	Review    Verdict = "review"
	Intended  Verdict = "intended"
)

// Cause is where a chain ends. Its prose holds no sensitive value; its cty values may.
type Cause struct {
	Kind Kind
	// Verdict and Proven follow from the kind and the evidence. Only judge sets them.
	Verdict Verdict
	Proven  bool
	// At is the best place, or zero where the configuration has none.
	At           hcl.Range
	Alternatives []hcl.Range

	Summary, Advice string
	Evidence        []string

	// Starts are the arguments that the cause acts on directly.
	Starts []Start
	// Changes are all that follow from it, in the plan's order.
	Changes []*plan.Change

	Deferral
	Readdressing
	Rivalry
	// Upstream is set where the value is another stack's output.
	Upstream *Upstream
	// Respelling is the fact behind a Normalization. It is nil where no fact covers it.
	Respelling *facts.Respelling
	// Entry is the replace_triggered_by entry of a Trigger.
	Entry *config.Entry

	Past

	grounds evidence.Grounds
	// uncertain is set where another reading fits the evidence too.
	uncertain bool
	// inBase marks an upgrade whose old version is the Base's.
	inBase bool
	// destroys is set where the cause itself forces a delete or a replacement.
	destroys bool
	// phrases are what the summary of an edit is made of.
	phrases editPhrases
	outside driftWords
	// empties marks an edit that makes a set value null.
	empties bool
	// stalls marks a cause whose unknown value stops the plan.
	stalls bool
	// meant marks a cause that looks written to fire a job.
	meant bool
	// newBlock marks an edit that is a whole new resource or module call.
	newBlock bool
}

// maxCited bounds the lines of evidence under one cause.
const maxCited = 5

func (c *Cause) cite(evidence string) {
	if len(c.Evidence) < maxCited && !slices.Contains(c.Evidence, evidence) {
		c.Evidence = append(c.Evidence, evidence)
	}
}

// qualify names another reading that fits the evidence, which keeps the cause from being proven.
func (c *Cause) qualify(reading string) {
	c.uncertain = true
	c.cite(reading)
}

// Stalls reports whether the cause gives an unknown value that stops the plan.
func (c *Cause) Stalls() bool { return c.stalls }

// Start is an argument that a cause acts on directly. Path is nil where it acts on the whole instance.
type Start struct {
	Change *plan.Change
	// Path counts the elements of a list or set as the configuration writes them. For a tag that the
	// provider merges with its default tags, it starts with the resource's own argument.
	Path plan.Path
	// Stored is the live value at Path, and Configured what the configuration gives. Either may be
	// null: for an element that only the live object has, Path ends at the collection.
	Stored, Configured cty.Value
}
