// Package addr names modules, resources and their instances. Addresses are
// immutable and comparable, so they serve as map keys.
package addr

import (
	"cmp"
	"strconv"
	"unique"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Key is an instance key. The zero Key is that of a block with neither count nor for_each.
type Key struct {
	kind  keyKind
	index int
	name  string
}

type keyKind uint8

const (
	noKey keyKind = iota
	indexKey
	nameKey
)

// IndexKey is the key of a count instance.
func IndexKey(index int) Key { return Key{kind: indexKey, index: index} }

// NameKey is the key of a for_each instance.
func NameKey(name string) Key { return Key{kind: nameKey, name: name} }

// IsNone reports whether this is the zero Key.
func (k Key) IsNone() bool { return k.kind == noKey }

// Index returns the count index, if this is one.
func (k Key) Index() (int, bool) { return k.index, k.kind == indexKey }

// Name returns the for_each key, if this is one.
func (k Key) Name() (string, bool) { return k.name, k.kind == nameKey }

// Compare orders keys as Terraform lists them.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.kind, other.kind), cmp.Compare(k.index, other.index), cmp.Compare(k.name, other.name))
}

func (k Key) String() string {
	switch k.kind {
	case indexKey:
		return "[" + strconv.Itoa(k.index) + "]"
	case nameKey:
		return "[" + quote(k.name) + "]"
	default:
		return ""
	}
}

func quote(text string) string {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '{' {
			return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
		}
	}
	return `"` + text + `"`
}

// Module is a path of module calls, each with its instance key. The zero Module is the root.
type Module struct{ last unique.Handle[moduleStep] }

type moduleStep struct {
	parent Module
	name   string
	key    Key
}

// IsRoot reports whether this is the root module.
func (m Module) IsRoot() bool { return m == Module{} }

// Child is the instance key of the call name inside m.
func (m Module) Child(name string, key Key) Module {
	return Module{unique.Make(moduleStep{m, name, key})}
}

// Split undoes Child. The root gives zero values.
func (m Module) Split() (parent Module, name string, key Key) {
	if m.IsRoot() {
		return Module{}, "", Key{}
	}
	step := m.last.Value()
	return step.parent, step.name, step.key
}

// Static drops every instance key, which leaves the module's place in the configuration.
func (m Module) Static() Module {
	if m.IsRoot() {
		return m
	}
	parent, name, _ := m.Split()
	return parent.Static().Child(name, Key{})
}

// Contains reports whether other is m or lies inside it.
func (m Module) Contains(other Module) bool {
	for other != m && !other.IsRoot() {
		other, _, _ = other.Split()
	}
	return other == m
}

func (m Module) String() string {
	if m.IsRoot() {
		return ""
	}
	parent, name, key := m.Split()
	return parent.prefix() + "module." + name + key.String()
}

func (m Module) prefix() string {
	if m.IsRoot() {
		return ""
	}
	return m.String() + "."
}

// Mode tells the kinds of resource block apart.
type Mode uint8

// The modes.
const (
	Managed Mode = iota
	Data
	Ephemeral
	// Output is that of a root output where it stands in for a resource. No plan has such an address.
	Output
)

// Resource is a resource block within a module instance.
type Resource struct {
	Module Module
	Mode   Mode
	Type   string
	Name   string
}

// Static drops the keys of the enclosing modules, which leaves the block in the configuration.
func (r Resource) Static() Resource {
	r.Module = r.Module.Static()
	return r
}

// TypeName is the type as facts know it: that of a data source begins with "data.".
func (r Resource) TypeName() string {
	if r.Mode == Data {
		return "data." + r.Type
	}
	return r.Type
}

// OfOutput is the address under which a root output stands in for a resource: output.NAME.
func OfOutput(name string) Resource { return Resource{Mode: Output, Type: "output", Name: name} }

// Instance is the instance of r with the given key.
func (r Resource) Instance(key Key) Instance { return Instance{r, key} }

func (r Resource) String() string {
	return r.Module.prefix() + [...]string{"", "data.", "ephemeral.", ""}[r.Mode] + r.Type + "." + r.Name
}

// Instance is one instance of a resource.
type Instance struct {
	Resource
	Key Key
}

func (i Instance) String() string { return i.Resource.String() + i.Key.String() }

// Compare orders instances by resource, and then by key.
func (i Instance) Compare(other Instance) int {
	if i.Resource == other.Resource {
		return i.Key.Compare(other.Key)
	}
	return cmp.Compare(i.Resource.String(), other.Resource.String())
}
