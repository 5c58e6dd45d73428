package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/evidence"
)

// Kind names a sort of cause. Each is defined in a file of its own.
type Kind string

// registry lists the kinds in the order of the manual.
var registry = []*Definition{
	&editKind,
	&missingCommitKind,
	&importKind,
	&deferredReadKind,
	&normalizationKind,
	&unstableKind,
	&driftKind,
	&conflictKind,
	&dataChangedKind,
	&addressKind,
	&triggerKind,
	&providerUpgradeKind,
	&moduleUpgradeKind,
	&recomputedKind,
	&environmentKind,
	&stateOnlyKind,
	&requestedKind,
	&unexplainedKind,
}

// Definition is all that holds for every cause of one kind.
type Definition struct {
	Name    Kind
	Verdict Verdict
	// ProvenBy lists the evidence of which any one makes a cause proven, unless another reading fits too.
	ProvenBy evidence.Grounds
	// ByLine is set where the line itself is the cause, so that its last commit is to blame.
	ByLine bool

	Summary string // one sentence
	// Detail says where the cause is located, and what proves it.
	Detail  string
	Example string // HCL, with comments that say what happens

	// detect links a change as a whole to a cause of this kind, and reports whether that is all there is
	// to the change. It is nil for a kind that lies behind an argument.
	detect func(*analyzer, *instanceChange) bool
}

// Kinds defines every kind of cause.
func Kinds() []Definition {
	kinds := make([]Definition, len(registry))
	for i, kind := range registry {
		kinds[i] = *kind
	}
	return kinds
}

func (k Kind) definition() *Definition {
	return registry[slices.IndexFunc(registry, func(d *Definition) bool { return d.Name == k })]
}

// detected lets each kind look at a change as a whole, the last in the registry first.
func (a *analyzer) detected(ch *instanceChange) bool {
	for _, kind := range slices.Backward(registry) {
		if kind.detect != nil && kind.detect(a, ch) {
			return true
		}
	}
	return false
}
