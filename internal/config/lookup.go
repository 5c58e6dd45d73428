package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
)

// Modules lists the root and every module that is at hand, each before those that it calls, and
// calls by name.
func (c *Config) Modules() []*Module {
	var all []*Module
	var visit func(*Module)
	visit = func(m *Module) {
		if m == nil {
			return
		}
		all = append(all, m)
		for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
			visit(m.Calls[name].Child)
		}
	}
	visit(c.Root)
	return all
}

// Resources lists every resource block in the order of Modules, then by mode, type and name.
func (c *Config) Resources() []*Resource {
	var all []*Resource
	for _, m := range c.Modules() {
		all = append(all, slices.SortedFunc(maps.Values(m.Resources), func(a, b *Resource) int {
			return cmp.Or(cmp.Compare(a.Addr.Mode, b.Addr.Mode), cmp.Compare(a.Addr.Type, b.Addr.Type), cmp.Compare(a.Addr.Name, b.Addr.Name))
		})...)
	}
	return all
}

// Module finds a module whatever its instance keys, or gives nil.
func (c *Config) Module(at addr.Module) *Module {
	if at.IsRoot() {
		return c.Root
	}
	parent, name, _ := at.Split()
	if caller := c.Module(parent); caller != nil && caller.Calls[name] != nil {
		return caller.Calls[name].Child
	}
	return nil
}

// Resource finds a block whatever the instance keys of its modules, or gives nil.
func (c *Config) Resource(at addr.Resource) *Resource {
	m := c.Module(at.Module)
	if m == nil {
		return nil
	}
	return m.Block(at.Mode, at.Type, at.Name)
}

// Block finds one of the module's resource blocks, or gives nil. For addr.Output it gives the
// output as a block whose one argument has the output's name.
func (m *Module) Block(mode addr.Mode, typeName, name string) *Resource {
	if output := m.Outputs[name]; mode == addr.Output && output != nil {
		return output.asBlock
	}
	return m.Resources[addr.Resource{Module: m.Addr, Mode: mode, Type: typeName, Name: name}]
}

// Referenced finds the resource block that a reference in the module names, or gives nil.
func (m *Module) Referenced(traversal hcl.Traversal) (*Resource, addr.Reference) {
	reference, _ := addr.ParseReference(traversal)
	if reference.Kind != addr.ToResource {
		return nil, reference
	}
	return m.Resources[reference.Resource(m.Addr)], reference
}
