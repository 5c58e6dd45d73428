package cause

import (
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/trace"
)

// Unstable means that a function gives a new value on each run.
const Unstable Kind = "unstable"

var unstableKind = Definition{
	Name: Unstable, Verdict: Avoidable, ProvenBy: evidence.Traced,
	Summary: "A function gives a new value on each run.",
	Detail:  "These are timestamp, plantimestamp, uuid and bcrypt. It lies at the call.",
	Example: `locals {
  tags = { Deployed = timestamp() } # every plan updates all that has these tags
}
`,
}

func (a *analyzer) unstable(source *trace.Source) *Cause {
	advice := "keep the first value in a time_static resource, or ignore the one key that holds it (tfblame fix)"
	if source.Name == "uuid" || source.Name == "bcrypt" {
		advice = "keep the first value in a random_* resource, or ignore the argument that holds it (tfblame fix)"
	}
	return a.intern("", &Cause{
		Kind: Unstable, grounds: evidence.Traced, At: source.At, Advice: advice,
		Summary: source.Name + "() gives a new value on every run, so this plan never comes out empty",
	})
}

// timePassed is the cause where a date or a comparison that is made from plantimestamp() has another value than at the last apply.
func (a *analyzer) timePassed(source *trace.Source) *Cause {
	return a.intern("time", &Cause{
		Kind: Unstable, At: source.At,
		Summary: "Time has passed since the last apply, so what is made from plantimestamp() has another value",
		Advice:  "if it should not follow the date, keep the first value in a time_static resource",
	})
}
