package cause

import (
	"github.com/tfblame/tfblame/internal/plan"
)

// Unexplained means that the evidence does not say.
const Unexplained Kind = "unexplained"

var unexplainedKind = Definition{
	Name: Unexplained, Verdict: Review,
	Summary: "The evidence does not say.",
	Detail:  "The report says what is known and what would settle it. It lies at the argument.",
	Example: `resource "example_widget" "main" {
  name = "main" # the provider replaces it, and the plan shows no argument that differs
}
`,
}

// unexplained says what is known of a change, or of one argument, and what would settle it.
func (a *analyzer) unexplained(ch *instanceChange, path plan.Path) *Cause {
	if c := a.upgradeAlone(ch, path); c != nil {
		return c
	}
	block := ch.Addr.Resource.Static().String()
	c := &Cause{Kind: Unexplained, At: ch.place(path), Summary: "Nothing at hand says why " + block + " changes"}
	if path != nil {
		c.Summary = "Nothing at hand says why " + path.Pattern() + " of " + block + " changes"
	}
	switch {
	case a.Config == nil:
		c.Advice = "pass the configuration with --dir, or a saved plan, which holds it"
	case ch.block == nil:
		c.Evidence = []string{"The configuration has no such block, or its module is not installed"}
		c.Advice = "pass the saved plan, which holds all the source, or run init in the configuration that was planned"
	case a.Plan.Form != plan.Saved && a.readsLookups(ch):
		c.Advice = "pass the saved plan, which holds the old values of data sources"
	case a.Plan.Partial():
		c.Advice = "pass the saved plan, which holds the values that plan text hides"
	case a.Base == nil && a.History == nil:
		c.Advice = "pass --base-dir with the configuration that was last applied, or --previous with the plan that was last applied"
	default:
		c.Advice = "pass --previous with the plan that was last applied, to see whether the change comes back"
	}
	return a.intern(block+" "+path.Pattern(), c)
}

// undecided is for a change that several edits would explain equally well.
func (a *analyzer) undecided(ch *instanceChange, l *link) *Cause {
	c := a.unexplained(ch, l.path)
	if best := l.question.Best; best != nil && c.Kind == Unexplained && len(c.Alternatives) == 0 {
		c.Alternatives = append(c.Alternatives, best.At)
		for _, rival := range l.question.Rivals {
			c.Alternatives = append(c.Alternatives, rival.At)
		}
		c.Evidence = append(c.Evidence, "The configuration gives another value than was applied, but the old value does not tell which of several lines was edited")
		if a.Base == nil && a.History == nil {
			c.Advice = "run it in the git checkout, or pass --base-dir with the configuration that was last applied"
		}
	}
	return c
}

func (a *analyzer) readsLookups(ch *instanceChange) bool {
	body := a.planned.Body(ch.Addr)
	return body != nil && len(a.feeding(a.planned, body)) > 1
}

// appliedOtherwise is for a value that no revision gives, of a type that nothing but an apply can change.
func (a *analyzer) appliedOtherwise(d *difference) *Cause {
	c := a.intern(d.path.Pattern(), &Cause{
		Kind: Unexplained, At: d.place(), Summary: "The state has a value for " + d.path.Pattern() + " that no commit here gives",
		Advice: "find out what the last apply was run with; git fetch brings the branches of others",
	})
	a.citeRefutation(c, d)
	c.cite("No API stands behind " + d.ch.Addr.Type + ", so the last apply had other inputs, work that was not committed, or a commit that this clone lacks")
	return c
}
