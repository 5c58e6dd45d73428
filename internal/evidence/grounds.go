// Package evidence gathers what the state, the refresh, the history and the other resources say of a
// difference. It decides nothing: package cause does.
package evidence

// Grounds is a set of the sorts of evidence that a cause rests on.
type Grounds uint16

// The sorts of evidence.
const (
	// Stated means that the plan says so itself, by its mode, a reason or a mark.
	Stated Grounds = 1 << iota
	// Traced means that evaluation leads to the line with nothing assumed.
	Traced
	// Blocks means that only the configuration, or only the state, has a block.
	Blocks
	// Refreshed means that the plan holds the value from before the refresh and from after it.
	Refreshed
	// Reproduced means that an earlier revision gives the stored value.
	Reproduced
	// Documented means that a fact on the resource type covers the very difference.
	Documented
	// OldAnswer means that the plan holds what a data source answered at the last apply.
	OldAnswer
	// SameObject means that the state shows one object under two addresses.
	SameObject
	// OldVersion means that the version which was last applied is on record.
	OldVersion
	// CameBack means that a plan which has been applied made the very same change.
	CameBack
)

// If gives g where the condition holds, and otherwise no grounds.
func (g Grounds) If(holds bool) Grounds {
	if holds {
		return g
	}
	return 0
}
