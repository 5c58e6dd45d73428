package addr

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ReferenceKind is the sort of thing that a reference names.
type ReferenceKind uint8

// The kinds. The zero kind is that of a traversal that is no reference.
const (
	ToResource  ReferenceKind = iota + 1 // TYPE.NAME, alone or after resource., data. or ephemeral.
	ToVariable                           // var.NAME
	ToLocal                              // local.NAME
	ToModule                             // module.NAME
	ToPath                               // path.NAME
	ToTerraform                          // terraform.NAME, or OpenTofu's tofu.NAME
	ToCount                              // count.index
	ToEach                               // each.key and each.value
	ToSelf                               // self
	ToAction                             // action.TYPE.NAME
)

var referenceKinds = map[string]ReferenceKind{
	"var": ToVariable, "local": ToLocal, "module": ToModule, "path": ToPath, "terraform": ToTerraform, "tofu": ToTerraform,
	"count": ToCount, "each": ToEach, "self": ToSelf, "action": ToAction,
}

var modes = map[string]Mode{"resource": Managed, "data": Data, "ephemeral": Ephemeral}

// ModeOf gives the mode of the blocks that begin with the keyword: resource, data or ephemeral.
func ModeOf(keyword string) (Mode, bool) {
	mode, ok := modes[keyword]
	return mode, ok
}

// Reference is what an expression names, within its own module.
type Reference struct {
	Kind ReferenceKind
	Mode Mode   // of a resource
	Type string // of a resource or an action
	Name string // empty for self
	// Head holds the steps that name the thing, and Rest those after them, instance keys included.
	Head, Rest hcl.Traversal
}

// ParseReference reads a traversal as Terraform does. It knows nothing of scopes, so the caller
// first rules out the symbols of for expressions and the iterators of dynamic blocks.
func ParseReference(traversal hcl.Traversal) (Reference, bool) {
	if len(traversal) == 0 {
		return Reference{}, false
	}
	root := StepName(traversal[0])
	mode, prefixed := modes[root]
	r, length := Reference{Kind: referenceKinds[root], Mode: mode}, 2
	switch {
	case r.Kind == ToSelf:
		return Reference{Kind: ToSelf, Head: traversal[:1], Rest: traversal[1:]}, true
	case prefixed:
		r.Kind, length = ToResource, 3
	case r.Kind == ToAction:
		length = 3
	case r.Kind == 0:
		r.Kind = ToResource
	}
	if len(traversal) < length || slices.ContainsFunc(traversal[:length], func(step hcl.Traverser) bool { return StepName(step) == "" }) {
		return Reference{}, false
	}
	r.Name, r.Head, r.Rest = StepName(traversal[length-1]), traversal[:length], traversal[length:]
	if r.Kind == ToResource || r.Kind == ToAction {
		r.Type = StepName(traversal[length-2])
	}
	return r, true
}

// Resource is the resource that a reference of kind ToResource names, where it is written in the module.
func (r Reference) Resource(in Module) Resource { return Resource{in, r.Mode, r.Type, r.Name} }

// Attribute is the first name after the head, past any instance key: an attribute, or a module's
// output. It is empty where the whole object is meant.
func (r Reference) Attribute() string {
	for _, step := range r.Rest {
		if name := StepName(step); name != "" {
			return name
		}
	}
	return ""
}

// String names the thing, without keys. The two spellings of a managed resource give the same text.
func (r Reference) String() string {
	if r.Kind == ToResource {
		return r.Resource(Module{}).String()
	}
	return PathOf(r.Head).String()
}

// StepName is the name of a step of a traversal, or "" for an index or a splat.
func StepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	}
	return ""
}

// ParseBlock gives the resource block that the address in an import, moved or removed block names.
// It drops the keys, which may be expressions there.
func ParseBlock(in Module, address hclsyntax.Expression) (Resource, bool) {
	reference, ok := ParseReference(namesOf(address))
	for ok && reference.Kind == ToModule {
		in = in.Child(reference.Name, Key{})
		reference, ok = ParseReference(reference.Rest)
	}
	return reference.Resource(in), ok && reference.Kind == ToResource
}

func namesOf(address hclsyntax.Expression) (steps hcl.Traversal) {
	switch address := address.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = slices.Clone(address.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		steps = append(namesOf(address.Source), address.Traversal...)
	case *hclsyntax.IndexExpr:
		steps = namesOf(address.Collection)
	}
	return slices.DeleteFunc(steps, func(step hcl.Traverser) bool { return StepName(step) == "" })
}
