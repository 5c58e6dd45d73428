package facts

import "slices"

// Identifier is an attribute by which other objects name an object.
type Identifier struct {
	Type      string // empty for every type
	Attribute string
	// Unique says that the value stands for one object among all, as an id does and a name does not.
	Unique bool
	Source string
}

// Identifiers returns the attributes by which an object of the type is named, the strongest first.
func (f *Facts) Identifiers(typeName string) []string { return f.identifiers(typeName, false) }

// IDs returns those of the Identifiers that are unique.
func (f *Facts) IDs(typeName string) []string { return f.identifiers(typeName, true) }

func (f *Facts) identifiers(typeName string, onlyUnique bool) []string {
	var names []string
	for _, fact := range all(f, typeName, func(in *file) []*Identifier { return in.Identifiers },
		func(i *Identifier) bool { return (i.Type == "" || i.Type == typeName) && (i.Unique || !onlyUnique) }) {
		if !slices.Contains(names, fact.Attribute) {
			names = append(names, fact.Attribute)
		}
	}
	return names
}
