package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/trace"
)

var unstableValue = Rule{
	Name:    "unstable-value",
	Summary: "timestamp(), uuid() or bcrypt() reaches an argument that is not ignored.",
	Detail: "These functions give a new value on each run, so the plan is never empty. In a provider's default " +
		"tags the unknown value also makes the apply fail. Keep the value in a time_static or a random_* " +
		"resource, or ignore the one argument or key that takes it.",
	find: findUnstableValues,
}

// unstableCalls gathers one finding for each call, however many arguments it reaches.
type unstableCalls struct {
	found    []Finding
	position map[hcl.Range]int
	seen     map[unstableReach]bool
}

type unstableReach struct {
	call, holder hcl.Range
	pattern      string
}

func findUnstableValues(s *checker) []Finding {
	calls := &unstableCalls{position: map[hcl.Range]int{}, seen: map[unstableReach]bool{}}
	unstable := func(v view) bool { return v.body.Unstable() }
	throughData := slices.ContainsFunc(s.data, func(read *config.Resource) bool { return slices.ContainsFunc(s.usual(read), unstable) })
	for _, block := range s.managed {
		for _, v := range s.usual(block) {
			if !throughData && !unstable(v) {
				continue
			}
			for _, o := range s.feeds(v.world, v.body.Possibilities()) {
				// A write-only argument is never compared.
				writeOnly := slices.ContainsFunc(o.under, func(name string) bool { return strings.HasSuffix(name, "_wo") })
				if o.Kind == trace.Unstable && !o.relayed && !writeOnly && !s.ignores(block, o.under) {
					calls.add(s, o, block.Addr.String(), &block.Meta, UnstableUse{Block: block, Path: plan.Attr(o.under...)})
				}
			}
		}
	}
	for _, v := range s.providerUsers() {
		fact, provider := s.facts.DefaultTags(v.block.Addr.Type), v.block.Provider
		if fact == nil {
			continue
		}
		for _, o := range s.feeds(v.world, v.world.ProviderBody(v.instance).Possibilities(fact.Provider...)) {
			if o.Kind == trace.Unstable && !o.relayed {
				use := UnstableUse{Provider: provider, Path: plan.Attr(slices.Concat(fact.Provider, o.under)...)}
				calls.add(s, o, "provider."+provider.Name, &config.Meta{Module: provider.Module, Header: provider.Header}, use)
			}
		}
	}
	return calls.found
}

func (c *unstableCalls) add(s *checker, call feed, address string, holder *config.Meta, use UnstableUse) {
	i, started := c.position[call.At]
	if !started {
		i = len(c.found)
		c.position[call.At], c.found = i, append(c.found, Finding{
			Address: address, Module: s.moduleOf(call.At, holder.Module), Range: call.At, Evidence: UnstableValue{Function: call.Name},
			Summary: fmt.Sprintf("%s() gives a new value on each run, so every plan changes the %s of %s", call.Name, use.Path.Head(), address),
			Advice:  "Keep the value in a time_static or a random_* resource",
		})
	}
	f := &c.found[i]
	if !started && use.Block != nil && s.purpose().Job(use.Block, use.Path.Head()) != nil {
		f.Advice = "Use a hash of what it depends on instead. If it is meant to fire on every apply, say so with # " + directive + " unstable-value REASON"
	} else if !started && use.Block != nil && s.isStamp(use) {
		f.Advice += ", or name the argument or key that takes it in ignore_changes"
	}
	if use.Provider != nil && call.Name != "plantimestamp" {
		f.Summary = fmt.Sprintf("%s() is unknown while planning, and in the provider's %s that makes plan and apply disagree", call.Name, use.Path.Head())
		f.Advice = "Take it out of the provider block, or pass the value in as a variable"
	}
	if reach := (unstableReach{call.At, holder.Header, use.Path.Pattern()}); !c.seen[reach] {
		evidence := f.Evidence.(UnstableValue)
		evidence.Uses = append(evidence.Uses, use)
		c.seen[reach], f.Evidence = true, evidence
		f.relate(holder.Header)
	}
}

// moduleOf returns the module in whose directory a range lies, or else the given one.
func (s *checker) moduleOf(where hcl.Range, otherwise *config.Module) *config.Module {
	dir := path.Dir(where.Filename)
	if i := slices.IndexFunc(s.modules, func(m *config.Module) bool { return m.Dir == dir }); i >= 0 && otherwise.Dir != dir {
		return s.modules[i]
	}
	return otherwise
}

// isStamp reports whether the call alone feeds the use, so that ignoring it would hide no edit.
func (s *checker) isStamp(use UnstableUse) bool {
	return !slices.ContainsFunc(s.usual(use.Block), func(v view) bool { return !purpose.IsStamp(v.body.Nested(use.Path)) })
}

func (s *checker) purpose() *purpose.Stack {
	return &purpose.Stack{Config: s.config, Facts: s.facts, Graph: s.graph, Tracer: s.tracer, World: s.static}
}
