package cause

import (
	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/trace"
)

// Unstable means that a function gives a new value on each run.
const Unstable Kind = "unstable"

var unstableKind = Definition{
	Name: Unstable, Verdict: Avoidable, ProvenBy: evidence.Traced, ByLine: true,
	Summary: "A function gives a new value on each run.",
	Detail: "These are timestamp, plantimestamp, uuid and bcrypt. It lies at the call. " +
		"Where the value reaches a provisioner or a trigger, the job looks meant to run on every apply, and the verdict is review.",
	Example: `locals {
  tags = { Deployed = timestamp() } # every plan updates all that has these tags
}
`,
}

func (a *analyzer) unstable(source *trace.Source) *Cause {
	advice := "keep the first value in a time_static resource"
	switch source.Name {
	case "uuid":
		advice = "keep the first value in a random_uuid resource"
	case "bcrypt":
		advice = "make the hash once and pass it in, or take the bcrypt_hash of a random_password"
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

// onlyStamps reports whether nothing but the call feeds each value that the cause acts on.
func (a *analyzer) onlyStamps(c *Cause) bool {
	stamps := 0
	for _, start := range c.Starts {
		body := a.planned.Body(start.Change.Addr)
		if body == nil || start.Change.Addr.Mode != addr.Managed {
			continue
		}
		for _, path := range purpose.UnstablePaths(body.At(start.Path...), start.Path) {
			if stamps++; !purpose.IsStamp(body.At(path...)) {
				return false
			}
		}
	}
	return stamps > 0
}
