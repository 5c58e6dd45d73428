package invert

// This file holds every number by which suspects are ranked. They are judgements, not measurements,
// and only their ratios matter. A suspect starts with the weight of its kind. Each step that leads to it
// multiplies that by a factor, and so does each test that package narrow makes of it.

// The weights of the kinds of edit.
const (
	weightLiteral     = 1.0  // a changed literal or input variable is the commonest edit, and the unit
	weightAdded       = 0.9  // a new member is nearly as common, and explains less of the old value
	weightAnswer      = 0.9  // data sources change often, but a literal that fits is the simpler reading
	weightRemoved     = 0.8  // nothing in today's text shows that the member was ever there
	weightUnpassed    = 0.35 // a module has many inputs that its call never passed
	weightReference   = 0.2  // any reference on the way could have been redirected, and few are
	weightClock       = 1.3  // time passes without anyone's doing, so it beats an edit that fits as well
	weightClockUnseen = 0.5  // the date is somewhere in the value, which does not show whether it changed
)

// Factors for how well another option of a condition, a key or a default fits the old value.
const (
	factorConfirmed   = 1.3 // it holds the old value, which is hardly chance
	factorPlausible   = 1.0 // it fits, but only as an empty value or a longer list fits anything
	factorOtherLength = 0.8 // it is a list that lacks the new element, though it may differ in more
	factorUnlistedKey = 0.9 // the default holds the old value, but a table gains a row sooner than its key changes
	factorVague       = 0.3 // nothing speaks for or against it
)

// Factors for a reference that may have named something else.
const (
	factorLookAlike     = 5.5 // a like object, or an unused variable or local, holds the old value: just above a literal
	factorOtherKey      = 3   // another key of the same collection holds the old value
	factorNamesResource = 1.5 // the reference that names a resource is edited sooner than those that hand its value on
)

// Factors for the members of collections.
const (
	factorWasEmpty     = 0.8  // the old value was empty and not null, so the member was more likely there than not
	factorNewParent    = 0.7  // a whole new collection is a larger edit than one new member
	factorWasBlank     = 0.6  // the member was there but blank, so that compact or a set dropped it
	factorOffByOne     = 0.8  // a bound of slice was one off, which is only a guess at its old value
	factorOtherDropped = 0.7  // the condition let in an element that is not seen to be the lost one
	factorEarlyElement = 0.5  // a list grew, and people add at its end
	factorHasDynamic   = 0.3  // beside a dynamic block, it is sooner that one that shrank than a written one that went
	factorRegrouped    = 0.75 // an element was in another group: below a new or a lost one, until it explains both groups
	factorOutranked    = 0.8  // another member of a sorted list held the old value, and has moved from that index
	factorNeighbour    = 1.2  // this list holds the element most like the lost one
)

// Factors for texts and functions.
const (
	factorTemplateText  = 0.8 // the text between interpolations is edited less than what they insert
	factorHeldLines     = 0.4 // a one-line string seldom had several, so the lines were sooner the template's own
	factorHeldSeparator = 0.7 // a member that holds join's separator is rarer than one more member
	factorLostFromJoin  = 1.2 // the old text is the new one with a piece more, just as a lost member would leave it
	factorLaterArgument = 0.9 // where several arguments of a call would do, the first is mostly the data and the rest settings
	factorConstantSide  = 0.3 // in `x == "prod"`, it is x that changes
	factorDeciding      = 0.5 // with no old value to go by, a condition is further from the value than its parts
	factorKey           = 0.5 // and a key is edited less than a value
)

// Shares by which an argument of a data source is recognised in its answer.
const (
	leastOverlap       = 0.4 // of their values, below which an argument is not the part that differs
	shareOfNeighbours  = 0.3 // of the rank goes by the values beside it, which tells equal arguments apart
	leastResemblance   = 0.3 // of its text, below which a lost value is not the argument's old one
	leastInSoleElement = 0.1 // the same for a list of one, where little else could be meant
)

// Factors for what package narrow finds when it undoes a suspect.
const (
	FactorRefuted      = 0.02 // it changes what the plan leaves alone; not 0, since some answer beats none
	FactorRefutedProbe = 0.03 // the same with a made-up old value, which is weaker proof
	FactorUntried      = 0.3  // no old value is known that explains the change
	FactorPartial      = 0.6  // its old value does not explain the change alone
	FactorWorsens      = 0.5  // it takes another changed value further from its old one
	FactorBreadth      = 0.5  // is added for each e-fold of the changes that it explains: one edit is likelier than many
)

// MostUnfounded is the most changes that count for a reference with nothing else to speak for it. It lies
// behind every one of many separate edits to a map, and must not outweigh them by their number.
const MostUnfounded = 32

// Shares of the best suspect's score from which another is named beside it.
const (
	RivalShare          = 0.6 // near enough that the weights above cannot be trusted to tell them apart
	RivalShareReference = 0.8 // there is a reference in every chain, so it must come nearer to be worth reading
)
