package cause

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// Normalization means that the API keeps another spelling of the same value.
const Normalization Kind = "normalization"

var normalizationKind = Definition{
	Name: Normalization, Verdict: Avoidable, ProvenBy: evidence.Documented | evidence.CameBack,
	Summary: "The API keeps another spelling of the same value.",
	Detail: "It may also fill in what is not set. The change comes back after every apply. It lies at the innermost argument or block. A respelling that is known of the type is proven. " +
		"Any other is likely: the two values are [related](history.md#related-values), or the history shows that no edit explains them.",
	Example: `resource "aws_ebs_volume" "data" {
  kms_key_id = aws_kms_alias.data.arn # read back as the key's own ARN
}
`,
}

// normalization is the cause for a value that the API respells or fills in.
func (a *analyzer) normalization(d *difference) *Cause {
	// That a change comes back shows that it is no edit. Only a likeness, or the very same stored value, shows why.
	returned := d.cameBack || d.Refreshed && a.cameBack(d)
	var c *Cause
	if d.respelling != nil {
		c = a.respelled(d.ch, d.path, d.place(), d.respelling, returned)
	} else {
		c = &Cause{
			Kind: Normalization, grounds: evidence.CameBack.If(returned && d.Related != nil && !d.Related.Added), At: d.place(),
			Summary: "The API probably stores " + d.written.Pattern() + " otherwise than it is written; if so, the change comes back after every apply",
			Advice:  "write the value as it is stored (tfblame fix)",
		}
		if c.grounds != 0 {
			c.Summary = "The API stores " + d.written.Pattern() + " otherwise than it is written, so the change comes back after every apply"
		} else if !d.Refreshed && (d.History != evidence.Refutes || d.mayBePending()) {
			c.Advice = "unless the line was edited since the last apply, write the value as it is stored"
		}
		c = a.intern("", c)
	}
	switch {
	case d.respelling != nil:
	case d.Related != nil:
		c.cite(d.Related.How)
	case d.Surplus && len(c.Starts) == 0:
		c.Summary = "The API probably fills in " + d.path.Pattern() + ", which the configuration lacks; if so, each plan removes it again"
	}
	if d.Respelled && !d.respelling.Assumed || c.grounds&evidence.CameBack != 0 {
		return c
	}
	a.citeRefutation(c, d)
	switch {
	case d.Refreshed:
		c.cite("The refresh found it so. Something outside may instead have changed it")
	case d.History != evidence.Refutes:
		c.cite("The line may instead have been edited; the history cannot say")
	case d.HidesDrift:
		c.cite("Something outside may instead have changed it. Plan text hides drift; a saved plan would tell which")
	default:
		c.cite("It may instead be drift that an earlier refresh stored, or have been applied with other inputs, or from work that this repository lacks")
	}
	return c
}

const cameBack = "The earlier plan made the same change, and it is back"

func (a *analyzer) respelled(ch *instanceChange, path plan.Path, at hcl.Range, fact *facts.Respelling, returned bool) *Cause {
	// The argument that a value moves to differs too, for the same reason.
	for _, l := range ch.links {
		if l.cause != nil && l.cause.Respelling == fact && !fact.General && l.path.Head() != path.Head() {
			return l.cause
		}
	}
	c := &Cause{Kind: Normalization, grounds: evidence.Documented.If(!fact.General && !fact.Assumed) | evidence.CameBack.If(returned), At: at, Summary: strings.TrimSuffix(fact.Summary, "."), Advice: fact.Advice, Respelling: fact}
	if returned {
		c.Evidence = []string{cameBack}
	}
	return a.intern("", c)
}
