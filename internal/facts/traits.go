package facts

import "strings"

// Traits are facts about a type that fit in a word. The zero value means none is known.
type Traits struct {
	// Signal marks a type whose purpose is to trigger others.
	Signal bool
	// Verbatim marks a type with no API behind it, whose state holds its arguments as they were written.
	Verbatim bool
	// Pure marks a data source whose answer follows from its arguments alone.
	Pure bool
	// Environment lists a data source's attributes that depend on the machine or caller that plans.
	Environment []string
	// Mirrors maps a computed attribute to the argument whose value it takes on apply.
	Mirrors map[string]string
	// SideEffects marks a data source whose read runs a program or changes something.
	SideEffects bool
	// Files lists the arguments that name what a resource writes, or a data source reads, on the machine that applies.
	Files []string
}

type typeTraits struct {
	Type string
	Traits
	// Reads is the managed type that a data source looks up, where their names differ.
	Reads  string
	Source string
}

// Traits returns the traits of a managed resource type, or of a data source as "data.TYPE".
func (f *Facts) Traits(typeName string) Traits { return f.traitsOf(typeName).Traits }

// Reads returns the managed type whose objects a data source (with or without "data.") looks up.
func (f *Facts) Reads(dataType string) string {
	name := strings.TrimPrefix(dataType, "data.")
	if managed := f.traitsOf("data." + name).Reads; managed != "" {
		return managed
	}
	return name
}

func (f *Facts) traitsOf(typeName string) typeTraits {
	found := first(f, typeName, func(in *file) []*typeTraits { return in.Traits },
		func(t *typeTraits) bool { return t.Type == typeName })
	if found == nil {
		return typeTraits{}
	}
	return *found
}
