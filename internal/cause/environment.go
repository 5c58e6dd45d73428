package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// Environment means that the value depends on who plans, or where.
const Environment Kind = "environment"

var environmentKind = Definition{
	Name: Environment, Verdict: Avoidable,
	Summary: "The value depends on who plans, or where.",
	Detail:  "Examples are path.cwd, abspath and the hash of a rebuilt archive. It lies at the expression, and is likely, since a plan does not record its machine.",
	Example: `resource "local_file" "notes" {
  filename = "${path.cwd}/notes.txt" # differs between a laptop and CI
}
`,
}

// environmentBehind returns the cause for a value that names a place on the planning machine, or nil.
func (a *analyzer) environmentBehind(n *trace.Node) *Cause {
	for _, source := range n.Sources() {
		if source.Kind == trace.Environment {
			return a.intern("", &Cause{
				Kind: Environment, At: source.At, Summary: source.Name + " depends on where the plan is made",
				Advice: "use path.module or path.root, which are relative",
			})
		}
	}
	return nil
}

// environmentAnswer returns the cause for an attribute of a lookup that depends on who plans, or nil.
func (a *analyzer) environmentAnswer(data addr.Instance, path plan.Path, trail *trace.Trail) *Cause {
	block := a.block(data.Resource)
	if block == nil || !slices.Contains(a.Facts.Traits(data.Resource.TypeName()).Environment, path.Head()) {
		return nil
	}
	c := &Cause{
		Kind: Environment, At: block.Header,
		Summary:  data.Resource.Static().String() + "." + path.Head() + " depends on who plans, or where",
		Evidence: []string{"The lookup's arguments are as before. What it reads may also really have changed"},
		Advice:   "make the value the same on every machine, or pass it in as an input",
	}
	if trail != nil && !trail.Downloaded {
		c.At, c.Alternatives = trail.At, []hcl.Range{block.Header}
	}
	return a.intern("", c)
}
