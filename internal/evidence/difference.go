package evidence

// Difference is all that is known of one part of an argument which the configuration does not give
// as the state holds it.
type Difference struct {
	// Imported is set where the plan imports the object.
	Imported bool
	// Owned is set where a fact gives the value to another resource here. Shared is set where no fact does,
	// but a resource that points at this object gives what the plan removes.
	Owned, Shared bool
	// Respelled is set where a fact on the type says that the API stores the value so.
	Respelled bool
	// Verbatim is set where a fact says that no API stands behind the type.
	Verbatim bool
	// Related is nil where the two values have no likeness.
	Related *Likeness
	// Refreshed is set where the refresh found the part changed, and HidesDrift where the form would not show that.
	Refreshed, HidesDrift bool
	// Surplus is set where the object has a key, an element or a block that the configuration lacks.
	Surplus bool
	// FilledIn is set where all that differs in the object is whole arguments or blocks, which an API is likelier to add than a person.
	FilledIn bool
	// OutsideTag is set where that is a tag, and no other tag differs.
	OutsideTag bool

	// History is what the commits say. An earlier plan that made the same change refutes an edit too.
	History Testimony
	// Edited is set where the values cannot be compared, and a commit that may be pending changed what feeds them.
	Edited bool
	// Unedited is set where a base that the user named gives the same as the configuration.
	Unedited bool
	// LookedUp is set where a data source feeds the part, and the plan lacks its old answer.
	LookedUp bool
	// Timed is set where the part is made from the plan's date, which may have rolled over.
	Timed bool
	// Upgraded is set where the provider's version changed, and the state does not show that applied.
	Upgraded bool
}
