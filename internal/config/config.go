// Package config loads a tree of Terraform modules: blocks and expressions with their
// positions, unevaluated.
//
// Every expression is a native-syntax tree, those of JSON files included, and override files are
// already merged. The file name in a range is relative to the root module, with forward slashes.
// A file is parsed once, so two calls of one module share their expressions.
package config

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// Config is a root module and all that it calls.
type Config struct {
	Dir  string // the root module's directory on disk
	Root *Module
	// Sources holds the text that ranges point into, by file name.
	Sources map[string][]byte
	// VarFiles are in rising precedence: those that are never loaded by default come first.
	VarFiles []*VarFile
	// Passed holds the root variables whose value is known to come from no file, each with its
	// source: "-var on the command line", "the environment variable TF_VAR_size". No revision of
	// the files can speak for those.
	Passed map[string]string
	// Warnings say what is missing or differs from the plan.
	Warnings []string
	// Stale names the files on disk that differ from those in the plan, or are missing.
	Stale []string
	// Locks holds the lock file's entries by provider address, such as registry.terraform.io/hashicorp/aws.
	Locks map[string]*Lock
	// Terragrunt is nil unless Dir is a Terragrunt unit.
	Terragrunt *Unit
	// Files is what the configuration was read from, apart from a plan's snapshot.
	Files Files

	rename func(string) string
	mutex  sync.Mutex // guards Sources and lines in ReadFile and Line
	lines  map[string][]int
}

// Alone gives one of the modules as if it were the root, with no variables files.
func (c *Config) Alone(module *Module) *Config {
	return &Config{Dir: c.Dir, Root: module, Sources: c.Sources, Locks: c.Locks, Files: c.Files, rename: c.rename, lines: c.lines}
}

// Lock is a provider's entry in the lock file.
type Lock struct {
	Version string
	At      hcl.Range // the version argument
}

// VarFile is a file of values for the root module's variables.
type VarFile struct {
	Name   string
	Auto   bool // it is certainly loaded: by default, or because it is Given
	Given  bool // it is named in Options.VarFiles
	Values hclsyntax.Attributes
	// Supplied describes, by range, each literal in Values that stands in for a value which only
	// the plan has, such as "dependency.vpc.outputs.id" in Terragrunt's inputs.
	Supplied map[hcl.Range]Supply
}

// Module is the source of one module call, or the root.
type Module struct {
	Addr       addr.Module // without keys
	Dir        string      // relative to the root module; the value of path.module
	Call       *Call       // nil for the root
	Downloaded bool        // it, or a module that calls it, has a remote source

	Variables map[string]*Variable
	Locals    map[string]*hclsyntax.Attribute
	Outputs   map[string]*Output
	Calls     map[string]*Call
	// Resources are keyed by their full address, without keys.
	Resources map[addr.Resource]*Resource
	Providers []*Provider

	Version      string                  // the installed version of a registry module
	Requirements map[string]*Requirement // required_providers, by local name
	Backend      *hclsyntax.Block        // the backend, cloud or state_store block
	Moved        []*Refactoring
	Removed      []*Refactoring
	Imports      []*Refactoring

	content *directory
}

// Requirement is an entry of required_providers.
type Requirement struct {
	Name       string
	Source     string // namespace/type in lower case, without the host
	Constraint string
	At         hcl.Range // the constraint, or the entry where it has none
}

// Refactoring is a moved, removed or import block. What the block lacks is nil.
type Refactoring struct {
	Header   hcl.Range
	From, To hclsyntax.Expression
	Body     *hclsyntax.Body
}

// Variable is an input variable.
type Variable struct {
	Name      string
	Header    hcl.Range
	Type      cty.Type             // cty.DynamicPseudoType if none is given
	TypeExpr  hclsyntax.Expression // nil if none is given
	Defaults  *typeexpr.Defaults
	Default   *hclsyntax.Attribute
	Sensitive bool // or ephemeral
	Nullable  bool
	// Conditions are the expressions of its validations.
	Conditions []hclsyntax.Expression
}

// Output is an output value.
type Output struct {
	Name      string
	Header    hcl.Range
	Value     *hclsyntax.Attribute
	Sensitive bool
	DependsOn []Entry
	// Conditions are the expressions of its preconditions.
	Conditions []hclsyntax.Expression

	asBlock *Resource
}

// Entry is one element of depends_on, ignore_changes or replace_triggered_by.
type Entry struct {
	Expr hclsyntax.Expression
	// Traversal is the leading static part of Expr, also where it is written in quotes.
	Traversal hcl.Traversal
	Quoted    bool
	List      *hclsyntax.Attribute // the argument that holds the entry
}

// Meta holds what resources and module calls have in common.
type Meta struct {
	Module  *Module          // the module that declares the block
	Header  hcl.Range        // the block's type and labels
	Block   *hclsyntax.Block // as written in its first file, for edits; nil in JSON or if generated
	Count   *hclsyntax.Attribute
	ForEach *hclsyntax.Attribute
	Enabled *hclsyntax.Attribute // OpenTofu's lifecycle.enabled
	// Body holds the arguments and nested blocks, dynamic ones included, without meta-arguments.
	// JSON cannot tell a plain nested block from an argument, so there it is an argument.
	Body      *hclsyntax.Body
	DependsOn []Entry
}

// Call is a module block.
type Call struct {
	Meta
	Name    string
	Source  *hclsyntax.Attribute
	Version *hclsyntax.Attribute
	Child   *Module // nil where the source is not at hand

	passed map[providerName]providerName // the providers argument, by the child's names
}

// Resource is a resource, data or ephemeral block.
type Resource struct {
	Meta
	Addr addr.Resource // without keys
	// Provider is the provider block that configures it, or nil where there is none.
	Provider *Provider

	CreateBeforeDestroy *hclsyntax.Attribute
	PreventDestroy      *hclsyntax.Attribute
	IgnoreAll           *hclsyntax.Attribute
	IgnoreChanges       []Entry
	ReplaceTriggeredBy  []Entry
	// Conditions are the expressions of its preconditions and postconditions.
	Conditions []hclsyntax.Expression
	InCheck    bool // a data block inside a check block
	// Provisioners are its provisioner and connection blocks.
	Provisioners []*hclsyntax.Block

	provider providerName
}

// Provider is a provider block.
type Provider struct {
	Module      *Module
	Name, Alias string
	Header      hcl.Range
	Block       *hclsyntax.Block // nil in JSON
	ForEach     *hclsyntax.Attribute
	Body        *hclsyntax.Body
}
