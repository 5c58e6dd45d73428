package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// LockFile is the name of the file that records the chosen provider versions.
const LockFile = ".terraform.lock.hcl"

// A providerName names a provider configuration within one module.
type providerName struct{ name, alias string }

func providerNamed(expr hclsyntax.Expression) (named providerName) {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	expr, _ = unquoted(expr)
	for i, step := range leadingTraversal(expr) {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			named.name = step.Name
		case hcl.TraverseAttr:
			if i == 1 {
				named.alias = step.Name
			}
		}
	}
	return named
}

func (m *Module) provider(block *declaration) *Provider {
	arguments, name := block.Body.Attributes, block.Labels[0]
	if version := arguments["version"]; version != nil && m.Requirements[name] == nil {
		m.Requirements[name] = requirement(name, version)
	}
	return &Provider{
		Module: m, Name: name, Alias: Text(arguments["alias"]), Header: block.DefRange(), Block: block.written,
		ForEach: arguments["for_each"], Body: without(block.Body, "alias", "version", "for_each"),
	}
}

func (m *Module) settings(body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		switch block.Type {
		case "backend", "cloud", "state_store":
			m.Backend = block
		case "required_providers":
			for name, entry := range block.Body.Attributes {
				m.Requirements[name] = requirement(name, entry)
			}
		}
	}
}

func requirement(name string, entry *hclsyntax.Attribute) *Requirement {
	required := &Requirement{Name: name, Source: "hashicorp/" + name, Constraint: Text(entry), At: entry.SrcRange}
	for _, item := range items(entry) {
		switch constantText(item.KeyExpr) {
		case "source":
			required.Source = shortSource(constantText(item.ValueExpr))
		case "version":
			required.Constraint = constantText(item.ValueExpr)
			required.At = hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
		}
	}
	return required
}

// shortSource drops the host, which Terraform and OpenTofu default differently.
func shortSource(source string) string {
	parts := strings.Split("hashicorp/"+strings.ToLower(source), "/")
	return strings.Join(parts[len(parts)-2:], "/")
}

func (m *Module) sourceOf(localName string) string {
	if required := m.Requirements[localName]; required != nil {
		return required.Source
	}
	return "hashicorp/" + localName
}

func (m *Module) localName(source string) string {
	for _, name := range slices.Sorted(maps.Keys(m.Requirements)) {
		if m.Requirements[name].Source == source {
			return name
		}
	}
	if name := strings.TrimPrefix(source, "hashicorp/"); m.Requirements[name] == nil {
		return name
	}
	return ""
}

// ProviderSource gives the namespace/type of the resource's provider.
func (r *Resource) ProviderSource() string { return r.Module.sourceOf(r.provider.name) }

// configuration finds the provider block that a name stands for. An empty block in a called module
// only makes room for one that is handed down.
func (m *Module) configuration(named providerName) *Provider {
	var own *Provider
	for _, block := range m.Providers {
		if (providerName{block.Name, block.Alias}) == named {
			own = block
		}
	}
	if m.Call == nil || own != nil && len(own.Body.Attributes)+len(own.Body.Blocks) > 0 {
		return own
	}
	caller := m.Call.Module
	outer, passed := m.Call.passed[named]
	if !passed {
		if named.alias != "" {
			return own
		}
		outer.name = caller.localName(m.sourceOf(named.name))
	}
	if inherited := caller.configuration(outer); inherited != nil {
		return inherited
	}
	return own
}

// ParseLocks reads a lock file's entries by provider address.
func ParseLocks(name string, source []byte) (map[string]*Lock, error) {
	body, err := Parse(name, source)
	if err != nil {
		return nil, err
	}
	locks := map[string]*Lock{}
	for _, block := range body.Blocks {
		if version := block.Body.Attributes["version"]; block.Type == "provider" && len(block.Labels) == 1 && version != nil {
			locks[block.Labels[0]] = &Lock{Version: Text(version), At: version.SrcRange}
		}
	}
	return locks, nil
}

// Lock finds the lock of a provider, given with or without its host, or gives nil.
func (c *Config) Lock(source string) *Lock {
	if lock := c.Locks[source]; lock != nil {
		return lock
	}
	for _, address := range slices.Sorted(maps.Keys(c.Locks)) {
		if shortSource(address) == shortSource(source) {
			return c.Locks[address]
		}
	}
	return nil
}

// BackendType is the type of the module's backend, such as "s3" or "cloud", or "" if it has none.
func (m *Module) BackendType() string {
	switch {
	case m.Backend == nil:
		return ""
	case len(m.Backend.Labels) > 0:
		return m.Backend.Labels[0]
	}
	return m.Backend.Type
}
