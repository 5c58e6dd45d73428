package cause

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/identity"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/trace"
)

// Input is a plan and what is known around it.
type Input struct {
	Plan  *plan.Plan
	Index *index.Index
	Facts *facts.Facts
	// Secrets waits until they are found.
	Secrets func() *secret.Masker
	// Config, Graph and Tracer are all nil where there is no configuration.
	Config *config.Config
	Graph  *graph.Graph
	Tracer *trace.Tracer
	// History is nil outside git.
	History *evidence.History
	// CoOwners lists the other resources that a fact lets manage a part of an instance. It is nil without a configuration.
	CoOwners func(addr.Instance) []check.CoOwner
	// Base is an earlier configuration, or nil.
	Base *Base
	// Earlier is a plan that has been applied since, or nil.
	Earlier *plan.Plan
}

// Result is every change of a plan with its causes.
type Result struct {
	// Causes are in the order of their first change.
	Causes  []*Cause
	Changes []*Explained
	// Outputs are the root outputs that change. Their causes are among Causes, but do not list them.
	Outputs []*Explained
	// Applied is the old world, with renamed objects paired. It is nil without a configuration.
	Applied *trace.World

	analyzer *analyzer
}

// Explained is a change that is not a no-op.
type Explained struct {
	Change      *plan.Change
	Reasons     []Reason
	Differences []Difference
}

// Reason is one cause of a change, and the last step of the chain from it.
type Reason struct {
	Cause *Cause
	Last  *Step
	// Forces is set where the cause brings about the change's action. One that merely alters an argument of an
	// object which something else replaces does not.
	Forces bool
}

// Step is one link of a chain. It is a change, a reference that the value passes through, or else a fact.
type Step struct {
	Previous  *Step
	Change    *plan.Change
	Reference bool
	Text      string
	At        hcl.Range
}

// Difference is an argument that changes.
type Difference struct {
	Path   plan.Path
	Forces bool
	Causes []*Cause
}

type analyzer struct {
	Input
	planned, applied *trace.World

	changes []*instanceChange
	byAddr  map[addr.Instance]*instanceChange
	// answers holds the data sources that were read while planning, once they are asked about.
	answers    map[addr.Instance]*instanceChange
	causes     map[causeKey]*Cause
	questions  []*narrow.Question
	inversions invert.Memo
	bodies     map[string]*hclsyntax.Body

	// renames maps a new address to the old one, and moved holds both.
	renames map[addr.Instance]addr.Instance
	moved   map[addr.Instance]*Cause
	// slid holds the moves within a count, by their new address.
	slid map[addr.Instance]Move

	stored     func() *storedInstances
	repetition map[repetitionKey]*repetition
	// relabelled holds the blocks that each revision has under other names.
	relabelled map[*evidence.Revision]identity.Relabellings
	// repetitionTexts holds the signature of each count and for_each, which all its instances share.
	repetitionTexts map[*trace.Node]string
	waits           map[addr.Resource][]pendingWait
	past            *past
	downloads       map[*config.Module]*download
	providers       map[string]*providerVersion
	earlier         func() *index.Index
	byType          map[string][]addr.Instance
	keptList        []addr.Instance
	// deferredReads and onlyDestroys are nil until they are asked for.
	deferredReads []*instanceChange
	onlyDestroys  *bool
	users         map[addr.Resource]addr.Instance // see storedUsers
}

// An instanceChange is a change under examination.
type instanceChange struct {
	*plan.Change
	block *config.Resource // nil where the configuration lacks it
	links []*link
	// waiting is the deferred-read cause that some user of this lookup was traced to.
	waiting *Reason
	// pointing lists the objects that point at this one, once they are asked for.
	pointing []addr.Instance
	// filledIn is the answer of onlyFilledIn, once it is asked for.
	filledIn *bool
}

// Find explains every change of the plan.
func Find(in Input) *Result {
	a := &analyzer{
		Input: in, byAddr: make(map[addr.Instance]*instanceChange, len(in.Plan.Changes)), answers: map[addr.Instance]*instanceChange{},
		causes: map[causeKey]*Cause{}, bodies: map[string]*hclsyntax.Body{},
		renames: map[addr.Instance]addr.Instance{}, moved: map[addr.Instance]*Cause{}, slid: map[addr.Instance]Move{},
		relabelled: map[*evidence.Revision]identity.Relabellings{},
		repetition: map[repetitionKey]*repetition{}, repetitionTexts: map[*trace.Node]string{}, waits: map[addr.Resource][]pendingWait{},
	}
	a.stored, a.earlier = sync.OnceValue(a.listStored), sync.OnceValue(func() *index.Index { return index.New(a.Earlier, a.Facts) })
	a.listChanges()
	if a.Config != nil {
		a.planned, a.applied = a.Tracer.Planned(), a.Tracer.Applied(nil)
		a.past = a.newPast()
	}
	if a.Plan.Mode != plan.Destroy {
		a.pairAddresses()
	}
	a.listOutputs()
	for _, ch := range a.changes {
		a.examine(ch)
	}
	if len(a.questions) > 0 {
		narrow.Solve(narrow.Problem{Tracer: a.Tracer, World: a.applied, Questions: a.questions, Observations: a.observations, Prior: a.prior})
		for _, ch := range slices.Concat(a.changes, slices.Collect(maps.Values(a.answers))) {
			a.locateEdits(ch)
		}
	}
	a.followUnfinishedApply()
	return a.conclude()
}

func (a *analyzer) listChanges() {
	changes := a.Plan.Changes
	if a.Plan.Mode == plan.RefreshOnly {
		changes = a.Plan.Drift
	}
	for _, change := range changes {
		if change.Action == plan.NoOp || change.Addr.Mode == addr.Ephemeral || change.Reason == plan.CheckNested ||
			change.Addr.Mode == addr.Data && change.Action != plan.Read {
			continue
		}
		ch := &instanceChange{Change: change, block: a.block(change.Addr.Resource)}
		if a.changes = append(a.changes, ch); change.Deposed == "" {
			a.byAddr[change.Addr] = ch
		}
	}
}

func (a *analyzer) block(resource addr.Resource) *config.Resource {
	if a.Config == nil {
		return nil
	}
	return a.Config.Resource(resource)
}

// examine links a change to what lies directly behind it.
func (a *analyzer) examine(ch *instanceChange) {
	switch {
	case isOutput(ch.Change):
		a.examineOutput(ch)
	case a.Plan.Mode == plan.RefreshOnly:
		a.refreshed(ch)
	case a.detected(ch):
	case ch.Action == plan.Create:
		a.created(ch)
	case ch.Action == plan.Delete, ch.Action == plan.Forget:
		a.deleted(ch)
	case ch.block == nil:
		a.withoutConfiguration(ch)
	case ch.Action == plan.Read:
		a.compareLookup(ch)
	default:
		a.compareArguments(ch)
	}
}

// causeKey is the same for the causes that are one.
type causeKey struct {
	kind Kind
	file string
	line int
	name string
}

// intern returns the cause that equals c, which is c if it is the first. name tells apart causes on one line.
func (a *analyzer) intern(name string, c *Cause) *Cause {
	key := causeKey{c.Kind, c.At.Filename, c.At.Start.Line, name}
	if first := a.causes[key]; first != nil {
		first.grounds, first.uncertain = first.grounds|c.grounds, first.uncertain || c.uncertain
		return first
	}
	a.causes[key] = c
	return c
}
