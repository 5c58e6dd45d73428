// Package fix proposes edits for causes, hazards and findings, and keeps those that a new plan proves.
package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/hazard"
)

// Problem is one thing to fix. Exactly one of Cause, Hazard and Finding is set.
type Problem struct {
	Cause   *cause.Cause
	Hazard  *hazard.Hazard
	Finding *check.Finding

	// Chosen is the candidate that is offered, or nil.
	Chosen   *Candidate
	Standing Standing
	Rejected []Rejection
	// Advice says what to do by hand, where nothing is chosen.
	Advice string
	// Uncovered marks a problem of the plan that earlier fixes give. Its ranges lie in their edited files.
	Uncovered bool

	// queue holds the candidates that are still to be tried, best first.
	queue []*Candidate
	// upstream is the best candidate that would edit a downloaded module.
	upstream *Candidate
}

// Standing says how far a chosen candidate can be trusted.
type Standing string

// The standings. Only the first two are ever written.
const (
	Proven    Standing = "proven"
	Validated Standing = "validated"
	Unproven  Standing = "unproven"
	Upstream  Standing = "upstream"
)

// Rejection is a candidate that was turned down.
type Rejection struct {
	Title  string `json:"title"`
	Reason string `json:"reason"`
}

// Candidate is a way to fix a problem. Its prose holds no sensitive value.
type Candidate struct {
	Title string
	// Cost is what the user gives up by taking it.
	Cost string
	Ops  []edit.Op
	// Replace names instances for which the next plan needs -replace.
	Replace []addr.Instance
	// Callers names the other stacks that use a file which it edits.
	Callers []string

	// titles and costs are those of its parts, if it is made of some.
	titles, costs []string
	// refusal says why the candidate is not even tried.
	refusal string
	// inputs are new optional inputs, and optional the Ops that pass them. The rest must plan without those too.
	inputs   []string
	optional []edit.Op
	// ignores lets the judge's rules for ignore_changes refuse the candidate before any trial.
	ignores []ignored
	// only names the starts of the cause that it is about, where the others are to stay.
	only []cause.Start
	// portable marks an edit that is right for any of the Callers.
	portable bool
	// refresh marks an edit that acts during the refresh.
	refresh bool
	// releases are the blocks that stop holding reads back, besides those that stop changing.
	releases []addr.Resource
	effects
}

// effects are what a candidate may do to a plan besides removing its target.
type effects struct {
	// neutral marks edits of order or address only. They cannot alter a value, so a change that
	// outlives them is a real one that the problem was hiding.
	neutral bool
	// alters are arguments whose planned value may differ.
	alters []argument
	// replaces are objects that may be destroyed. What follows them may become unknown.
	replaces []addr.Instance
	// drops are objects that may be deleted in the place of others, and imports those that must be imported and kept.
	drops, imports []addr.Instance
	// ripples marks any other edit after which values may be unknown that were known.
	ripples bool
	// updates are instances that may be updated though they were not, and spares the reverse.
	updates, spares []addr.Instance
	// adds and forgets are blocks, as TYPE.NAME, whose instances may appear or leave the state.
	adds, forgets []string
	// readdresses are blocks and modules whose instances get other addresses.
	readdresses []func(addr.Instance) bool
}

// argument is a top-level argument of the block with this header, in every call of its module.
type argument struct {
	block hcl.Range
	name  string
}

func (e *effects) add(other effects) {
	e.alters = append(e.alters, other.alters...)
	e.replaces = append(e.replaces, other.replaces...)
	e.updates = append(e.updates, other.updates...)
	e.spares = append(e.spares, other.spares...)
	e.ripples = e.ripples || other.ripples
	e.drops = append(e.drops, other.drops...)
	e.imports = append(e.imports, other.imports...)
	e.adds = append(e.adds, other.adds...)
	e.forgets = append(e.forgets, other.forgets...)
	e.readdresses = append(e.readdresses, other.readdresses...)
}

func (e *effects) readdressed(instance addr.Instance) bool {
	return slices.ContainsFunc(e.readdresses, func(covers func(addr.Instance) bool) bool { return covers(instance) })
}

// merge adds the edits and effects of a part to the candidate.
func (c *Candidate) merge(part *Candidate) {
	c.Ops = append(c.Ops, part.Ops...)
	c.Replace = append(c.Replace, part.Replace...)
	c.inputs, c.optional = append(c.inputs, part.inputs...), append(c.optional, part.optional...)
	c.releases, c.ignores = append(c.releases, part.releases...), append(c.ignores, part.ignores...)
	c.refresh = c.refresh || part.refresh
	c.add(part.effects)
	if c.refusal == "" {
		c.refusal = part.refusal
	}
	c.titles, c.costs = gather(c.titles, c.Title, part.titles, part.Title), gather(c.costs, c.Cost, part.costs, part.Cost)
	c.Title, c.Cost = steps(c.titles), strings.Join(c.costs[:min(len(c.costs), maxNamed+1)], " ")
	if more := len(c.costs) - maxNamed - 1; more > 0 {
		c.Cost += fmt.Sprintf(" And %d more of the kind.", more)
	}
}

// combine makes one candidate of parts. It is nil if there is no part, or one is nil.
func combine(parts ...*Candidate) *Candidate {
	if len(parts) == 0 || slices.Contains(parts, nil) {
		return nil
	}
	whole := &Candidate{portable: true, effects: effects{neutral: true}}
	for _, part := range parts {
		whole.merge(part)
		whole.neutral, whole.portable = whole.neutral && part.neutral, whole.portable && part.portable
	}
	return whole
}

// each combines the candidates that part gives for the items.
func each[T any](items []T, part func(T) *Candidate) *Candidate {
	parts := make([]*Candidate, len(items))
	for i, item := range items {
		parts[i] = part(item)
	}
	return combine(parts...)
}

// Kind is the kind of the cause or the hazard, or the finding's rule.
func (p *Problem) Kind() string {
	switch {
	case p.Cause != nil:
		return string(p.Cause.Kind)
	case p.Hazard != nil:
		return string(p.Hazard.Kind)
	}
	return p.Finding.Rule
}

// Describe returns the problem's summary and place.
func (p *Problem) Describe() (summary string, at hcl.Range) {
	switch {
	case p.Cause != nil:
		return p.Cause.Summary, p.Cause.At
	case p.Hazard != nil:
		return p.Hazard.Summary, p.Hazard.Range
	}
	return p.Finding.Summary, p.Finding.Range
}

// reject turns the next candidate down.
func (p *Problem) reject(reason string) {
	p.Rejected = append(p.Rejected, Rejection{p.queue[0].Title, reason})
	p.queue = p.queue[1:]
}

// choose takes the next candidate.
func (p *Problem) choose(standing Standing) {
	p.Chosen, p.Standing, p.queue = p.queue[0], standing, nil
}
