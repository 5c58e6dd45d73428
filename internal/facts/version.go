package facts

import (
	"github.com/hashicorp/go-version"
)

// VersionChange is a way in which a provider plans differently from some version on.
type VersionChange struct {
	Provider string // the first word of its types
	Since    string // the first version with the new behaviour
	// Type is empty for a change to all of the provider's types, and Argument for one to the whole type.
	Type, Argument string
	Summary        string
	// Successor is the type that takes over from Type, or from Argument where that is set.
	Successor string
	// ImportID is the attribute of the old object by which the successor imports it, if one does.
	ImportID string
	// Fills marks an attribute that the version added to stored objects. A state without it is older.
	Fills  bool
	Source string
}

// VersionChanges returns the known changes to the type, and those of which it is the successor.
func (f *Facts) VersionChanges(typeName string) []VersionChange {
	return copies(all(f, typeName, func(in *file) []*VersionChange { return in.VersionChanges },
		func(v *VersionChange) bool {
			return v.Type == typeName || v.Successor == typeName || v.Type == "" && v.Provider == providerOf(typeName)
		}))
}

// AppliesTo reports whether the provider version has the new behaviour.
func (v VersionChange) AppliesTo(providerVersion string) bool {
	have, since := parseVersion(providerVersion), parseVersion(v.Since)
	return have != nil && since != nil && have.GreaterThanOrEqual(since)
}

// Between reports whether an upgrade from one provider version to another brings the change.
func (v VersionChange) Between(from, to string) bool {
	return parseVersion(from) != nil && !v.AppliesTo(from) && v.AppliesTo(to)
}

// parseVersion returns nil for text that is no version.
func parseVersion(text string) *version.Version {
	parsed, _ := version.NewSemver(text)
	return parsed
}
