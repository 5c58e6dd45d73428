package addr

import (
	"slices"
	"strings"
)

// Declaration is a module call or a resource block, in one instance of its module.
type Declaration struct {
	In Module
	// Name is how a reference writes it: module.NAME or TYPE.NAME.
	Name string
}

func (d Declaration) String() string { return d.In.prefix() + d.Name }

// Step is one part of an instance's address.
type Step struct {
	Declaration
	Key Key
}

// String is the address up to and including the step.
func (s Step) String() string { return s.Declaration.String() + s.Key.String() }

// Steps lists the steps of the address, from the root down.
func (i Instance) Steps() []Step {
	local := i.Resource
	local.Module = Module{}
	steps := []Step{{Declaration{i.Module, local.String()}, i.Key}}
	for module := i.Module; !module.IsRoot(); {
		in, name, key := module.Split()
		steps, module = append(steps, Step{Declaration{in, "module." + name}, key}), in
	}
	slices.Reverse(steps)
	return steps
}

// Relative writes steps as an address inside the module of the first.
func Relative(steps []Step) string {
	parts := make([]string, len(steps))
	for i, step := range steps {
		parts[i] = step.Name + step.Key.String()
	}
	return strings.Join(parts, ".")
}
