package facts

import (
	"regexp"
	"slices"
)

// Blocking says that an object cannot be deleted while another points at it.
type Blocking struct {
	Type, Target  string // what is deleted, and its attribute that the blocker holds
	Blocker, Link string // what points at it, and by which argument
	// Attached marks a child that belongs to the object and should be replaced with it. Any other
	// blocker merely uses the object, which should then be created first.
	Attached bool
	Error    string
	// Unless lifts the fact where any of these arguments of the old object has the given value.
	Unless   map[string]string
	Source   string
	Inferred bool
}

// UniqueName says that no two objects of a type can have one name.
type UniqueName struct {
	Type, Argument string
	// Scope lists the arguments within which the name is unique, such as a VPC.
	Scope []string
	// Global marks a name that is unique across regions and accounts.
	Global bool
	// Prefix is the argument that has the provider make a name up, if there is one.
	Prefix string
	// Reserved marks a name that stays taken after a delete, unless an argument in ReservedUnless has its value.
	Reserved       bool
	ReservedUnless map[string]string
	// Overwrites marks a type whose create takes over an object of that name, and so does not fail.
	// OverwritesWhen says the same where any of these arguments of the new object has the given value.
	Overwrites     bool
	OverwritesWhen map[string]string
	Error          string
	Source         string
	Inferred       bool
}

// Store says that objects of a type hold data.
type Store struct {
	Type   string
	Holds  string // a plural noun: "items"
	Unless map[string]string
	// UnlessSet lists arguments that, with any value, make the object a view or a replica of data kept elsewhere.
	UnlessSet []string
	Source    string
	Inferred  bool
}

// Protection is an argument that, with the given value, makes a delete fail.
type Protection struct {
	Type, Argument, Value string
	Default               bool // it has that value where it is not set
	Error                 string
	Unless                map[string]string
	Source                string
	Inferred              bool
}

// Abandonment is an argument that, with the given value, has the provider forget an object in
// place of deleting it.
type Abandonment struct {
	Type, Argument, Value string
	Source                string
}

// LostChild says that deleting a parent silently takes a child, or its link, along.
type LostChild struct {
	Parent, Target string
	Child, Link    string
	Source         string
	Inferred       bool
}

// RejectedUpdate is an argument that the provider updates in place, but that the API lets only rise.
type RejectedUpdate struct {
	Type, Argument string
	Version        bool // it is a version, not a number
	Error          string
	Unless         map[string]string
	Source         string
	Inferred       bool
}

// ApplyError recognises a kind of hazard in the text of a provider's error.
type ApplyError struct {
	Hazard string
	// During is the operation that the error can come from: create, update or delete.
	During  string
	Pattern *regexp.Regexp
	// Reason and Advice, where set, stand in for the words that the kind has.
	Reason, Advice string
	Source         string
}

// Blockings returns what can block a delete of the type.
func (f *Facts) Blockings(typeName string) []*Blocking {
	return all(f, typeName, func(in *file) []*Blocking { return in.Blockings },
		func(b *Blocking) bool { return b.Type == typeName })
}

// UniqueName returns the fact on the type's name, or nil.
func (f *Facts) UniqueName(typeName string) *UniqueName {
	return first(f, typeName, func(in *file) []*UniqueName { return in.UniqueNames },
		func(n *UniqueName) bool { return n.Type == typeName })
}

// Store returns the fact on the data that the type holds, or nil.
func (f *Facts) Store(typeName string) *Store {
	return first(f, typeName, func(in *file) []*Store { return in.Stores },
		func(s *Store) bool { return s.Type == typeName })
}

// Protections returns the type's guards against a delete.
func (f *Facts) Protections(typeName string) []*Protection {
	return all(f, typeName, func(in *file) []*Protection { return in.Protections },
		func(p *Protection) bool { return p.Type == typeName })
}

// Abandonments returns the settings under which a delete leaves an object of the type in place:
// each argument with its value.
func (f *Facts) Abandonments(typeName string) map[string]string {
	settings := map[string]string{}
	for _, fact := range slices.Backward(all(f, typeName, func(in *file) []*Abandonment { return in.Abandonments },
		func(a *Abandonment) bool { return a.Type == typeName })) {
		settings[fact.Argument] = fact.Value
	}
	return settings
}

// LostChildren returns what a delete of the type takes along.
func (f *Facts) LostChildren(parent string) []*LostChild {
	return all(f, parent, func(in *file) []*LostChild { return in.LostChildren },
		func(l *LostChild) bool { return l.Parent == parent })
}

// RejectedUpdates returns the type's arguments that cannot be lowered.
func (f *Facts) RejectedUpdates(typeName string) []*RejectedUpdate {
	return all(f, typeName, func(in *file) []*RejectedUpdate { return in.RejectedUpdates },
		func(r *RejectedUpdate) bool { return r.Type == typeName })
}

// ApplyErrors returns the patterns for errors of an apply, the most specific first.
func (f *Facts) ApplyErrors() []*ApplyError {
	return all(f, "", func(in *file) []*ApplyError { return in.ApplyErrors },
		func(*ApplyError) bool { return true })
}
