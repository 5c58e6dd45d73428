package cause

import "github.com/tfblame/tfblame/internal/evidence"

// Import means that the block differs from the object that it imports.
const Import Kind = "import"

var importKind = Definition{
	Name: Import, Verdict: Review, ProvenBy: evidence.Stated,
	Summary: "The block differs from the object that it imports.",
	Detail:  "The apply changes the object as it takes it over. It lies at the argument, or at the block that lacks it.",
	Example: `resource "aws_sqs_queue" "jobs" {
  delay_seconds = 0 # the queue that the import block names has 30
}
`,
}

func (a *analyzer) imported(d *difference) *Cause {
	how := " is written otherwise than the imported object has it"
	if d.Surplus {
		how = " of the imported object is missing from the block"
	}
	return a.intern(d.path.Pattern(), &Cause{
		Kind: Import, grounds: evidence.Stated, At: d.place(), Summary: d.path.Pattern() + how,
		Advice: "to take the object over as it is, write the live value (tfblame fix --drift=adopt)",
	})
}
