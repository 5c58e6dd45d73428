package hazard

import (
	"embed"
	"slices"
)

// Kind is a kind of hazard, by its name in reports and in --fail-on.
type Kind string

// The kinds.
const (
	Cycle              Kind = "cycle"
	FailedPlan         Kind = "failed-plan"
	BlockedDestroy     Kind = "blocked-destroy"
	NameCollision      Kind = "name-collision"
	DataLoss           Kind = "data-loss"
	DeletionProtection Kind = "deletion-protection"
	IgnoredReset       Kind = "ignored-reset"
	LostChild          Kind = "lost-child"
	RejectedUpdate     Kind = "rejected-update"
	InconsistentPlan   Kind = "inconsistent-plan"
	MockOutput         Kind = "mock-output"
	UnclassifiedError  Kind = "unclassified-error"
)

// Description documents a kind.
type Description struct {
	Name    Kind
	Summary string // one sentence
	Detail  string
	Example string // HCL, with comments that say what happens

	find func(*predictor) []Hazard
}

// kinds is in the order of a report: what stops the plan, what stops the apply, then what it silently loses.
var kinds = []Description{
	cycle, failedPlan, blockedDestroy, nameCollision, deletionProtection, rejectedUpdate, inconsistentPlan, mockOutput,
	unclassifiedError, dataLoss, lostChild, ignoredReset,
}

//go:embed examples/*.tf
var examples embed.FS

// Kinds describes every kind of hazard.
func Kinds() []Description {
	described := slices.Clone(kinds)
	for i, kind := range described {
		example, _ := examples.ReadFile("examples/" + string(kind.Name) + ".tf") // a test finds any that is missing
		described[i].Example = string(example)
	}
	return described
}
