// Package check finds the traps in a configuration, with no plan, state or provider.
package check

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/plan"
)

// Finding is a trap in a configuration.
type Finding struct {
	Rule string
	// Address is the block at fault, without instance keys.
	Address string
	// Module holds the code at fault. If it is a downloaded one, Range lies at the call instead.
	Module  *config.Module
	Range   hcl.Range
	Related []hcl.Range
	// Steps go round a cycle.
	Steps []graph.Step
	// Summary and Advice quote names from the configuration, never values.
	Summary, Advice string
	Evidence        Evidence
}

// Evidence is what a fix needs to know of a finding. Each rule has a type of its own, named after it.
type Evidence interface{ evidence() }

// Cycle is a circle of references.
type Cycle struct{ graph.Cycle }

// DeferrableRead is a depends_on that puts lookups off.
type DeferrableRead struct {
	// Holder is the module call or the data block with the depends_on.
	Holder *config.Meta
	// Entries are those that can have a change pending.
	Entries []config.Entry
	// Reads are the data sources whose answers must not be unknown.
	Reads []*config.Resource
}

// MissingTrigger is an attached child that outlives its parent's replacement.
type MissingTrigger struct {
	Child, Parent *config.Resource
	// Reference is how the child's argument names the parent's instance, without the attribute:
	// "aws_vpc.main[0]". It is empty where replace_triggered_by could not say the same.
	Reference string
	Fact      *facts.Blocking
}

// BroadTrigger is an entry of replace_triggered_by that names no attribute.
type BroadTrigger struct {
	Block, Target *config.Resource
	Entry         config.Entry
	// NeedsKey is set where the entry names all instances of the target, so that ".id" cannot follow it.
	NeedsKey bool
}

// NeedsCreateFirst is a resource that is destroyed while another still uses it.
type NeedsCreateFirst struct {
	Block, User *config.Resource
	Fact        *facts.Blocking
	// Name is set where create_before_destroy alone would collide on a fixed name.
	Name *facts.UniqueName
}

// FixedName is a unique name that a replacement asks for while the old object has it.
type FixedName struct {
	Block *config.Resource
	// Setter has the create_before_destroy: Block itself, or one that depends on it.
	Setter *config.Resource
	Fact   *facts.UniqueName
}

// NeverConverges is a value that the API reads back otherwise.
type NeverConverges struct {
	Block *config.Resource
	// Argument is where Fact.Argument is written.
	Argument *hclsyntax.Attribute
	Fact     *facts.Respelling
}

// UnstableValue is a call whose result differs on every plan.
type UnstableValue struct {
	Function string
	Uses     []UnstableUse
}

// UnstableUse is an argument that such a result reaches.
type UnstableUse struct {
	// Block is nil where the argument is in a provider block.
	Block    *config.Resource
	Provider *config.Provider
	// Path holds names only: it leaves out the indexes of nested blocks.
	Path plan.Path
}

// TwoOwners is a thing that is managed both inline and by a resource of its own.
type TwoOwners struct {
	Parent, Child *config.Resource
	Fact          facts.Ownership
}

// Rivals is the evidence of two-owners where both owners are resources of their own.
type Rivals struct {
	Block, Other *config.Resource
	Fact         facts.Rival
}

// PositionalKey is a count whose instances take their identity from a list.
type PositionalKey struct {
	// Counted is the resource or module call with the count, and Store what holds the data.
	Counted  *config.Meta
	Store    *config.Resource
	Argument string
}

// InvertedGuard is a fallback lookup that runs only when it is not needed.
type InvertedGuard struct {
	Read *config.Resource
	// Comparison is the test with == or != that should be the other way round. It is nil where the
	// guard has another form, or tests the value more than once.
	Comparison *hclsyntax.BinaryOpExpr
	// Fallback is the expression that chooses between the lookup and the given value.
	Fallback hclsyntax.Expression
}

// QuotedReference is an entry in the legacy quoted form.
type QuotedReference struct{ Entry config.Entry }

// IneffectiveIgnore is an entry of ignore_changes that does nothing.
type IneffectiveIgnore struct {
	Block *config.Resource
	Entry config.Entry
	// Corrected is the entry as it has to be written, or empty if it should go.
	Corrected string
}

func (Cycle) evidence()             {}
func (DeferrableRead) evidence()    {}
func (MissingTrigger) evidence()    {}
func (BroadTrigger) evidence()      {}
func (NeedsCreateFirst) evidence()  {}
func (FixedName) evidence()         {}
func (NeverConverges) evidence()    {}
func (UnstableValue) evidence()     {}
func (TwoOwners) evidence()         {}
func (Rivals) evidence()            {}
func (PositionalKey) evidence()     {}
func (InvertedGuard) evidence()     {}
func (QuotedReference) evidence()   {}
func (IneffectiveIgnore) evidence() {}

// maxRelated keeps a finding short where one line harms very many.
const maxRelated = 8

func (f *Finding) relate(ranges ...hcl.Range) {
	for _, related := range ranges {
		if len(f.Related) < maxRelated && related != f.Range && !slices.Contains(f.Related, related) {
			f.Related = append(f.Related, related)
		}
	}
}
