package fix

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
)

// Callers names the other stacks that use a file of the configuration. thorough is set where a fix
// depends on the answer, and allows what costs more, such as asking the backend for its workspaces.
type Callers func(file string, thorough bool) []string

// forAnyCaller marks a candidate whose edit is right whatever inputs and state another stack has.
// A candidate with no such mark is taken to fit this stack alone.
func forAnyCaller(c *Candidate, portable bool) *Candidate {
	if c != nil {
		c.portable = portable
	}
	return c
}

// weighCallers notes who else uses the candidate's files, and refuses it if it could harm them.
func (o *Options) weighCallers(c *Candidate) {
	if o.Callers == nil || c.refusal != "" {
		return
	}
	portable := c.portable || onlyKeepsKeys(c.Ops)
	var files []string
	for _, op := range c.Ops {
		files = append(files, op.Place().Filename)
	}
	for _, file := range distinct(files) {
		c.Callers = append(c.Callers, o.Callers(file, !portable)...)
	}
	switch c.Callers = distinct(c.Callers); {
	case portable, len(c.Callers) == 0:
	case o.AllowShared:
		c.Cost = fmt.Sprintf("It is not proven for %s: plan there before any apply. %s", list(c.Callers), c.Cost)
	default:
		c.refusal = fmt.Sprintf("it fits this stack alone, and edits what %s may use too: accept that risk with --allow-shared", list(c.Callers))
	}
}

// onlyKeepsKeys reports whether the ops only add moved blocks that put no key in the place of another.
// Which object lies under a key differs from one state to the next.
func onlyKeepsKeys(ops []edit.Op) bool {
	for _, op := range ops {
		added, _ := op.(edit.After)
		body, err := config.Parse("moved.tf", []byte(added.Text+"\n"))
		if err != nil || len(body.Blocks) == 0 {
			return false
		}
		for _, block := range body.Blocks {
			from, to := block.Body.Attributes["from"], block.Body.Attributes["to"]
			if block.Type != "moved" || len(keysIn(from.Expr)) > 0 && !slices.Equal(keysIn(from.Expr), keysIn(to.Expr)) {
				return false
			}
		}
	}
	return true
}

func keysIn(address hcl.Expression) []string {
	steps, _ := hcl.AbsTraversalForExpr(address)
	var keys []string
	for _, step := range steps {
		if index, ok := step.(hcl.TraverseIndex); ok {
			keys = append(keys, literal(index.Key))
		}
	}
	return keys
}
