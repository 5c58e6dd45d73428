package check

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/trace"
)

var deferrableRead = Rule{
	Name:    "deferrable-read",
	Summary: "A depends_on covers a data source whose answer must be known while planning.",
	Detail: "While anything under a depends_on has a change pending, even a new tag, the data sources that it " +
		"covers are read only during apply. On a module call it covers every data source inside. An unknown " +
		"answer replaces the resources that take it in an argument which forces replacement, fails a count or " +
		"a for_each, and leaves a provider without its settings. Order by references, or pass the value in.",
	latent: true,
	find:   findDeferrableReads,
}

// A need is a place where an unknown does harm.
type need struct {
	where hcl.Range
	harm  string
}

func findDeferrableReads(s *checker) []Finding {
	var found []Finding
	var needs map[*config.Resource]need
	position := map[*config.Meta]int{}
	for _, read := range s.data {
		for _, wait := range s.graph.Waits(read.Addr) {
			if wait.Kind != graph.ModuleDependsOn && wait.Kind != graph.DependsOn {
				continue
			}
			if needs == nil {
				needs = s.needs()
			}
			harmed, needed := needs[read]
			if !needed {
				break
			}
			f := deferral(read, wait, harmed)
			if feeder := s.feeder(read, wait); feeder != nil {
				f.Advice = fmt.Sprintf("Keep the depends_on, since %s may give the answer. If that must be known while planning, take it from a resource, or pass it in", feeder.Addr)
			}
			holder := f.Evidence.(DeferrableRead).Holder
			if _, started := position[holder]; !started {
				position[holder], found = len(found), append(found, f)
			}
			found[position[holder]].addRead(read, *wait.Entry, harmed)
		}
	}
	return found
}

// feeder returns a block behind the wait whose change could alter what the lookup answers, or nil.
func (s *checker) feeder(read *config.Resource, wait graph.Wait) *config.Resource {
	for _, v := range s.usual(read) {
		for _, address := range wait.Resources {
			if block := s.blocks[address]; block != nil && s.purpose().Feeds(block, purpose.Read{Addr: v.instance, Own: wait.Kind == graph.DependsOn}) {
				return block
			}
		}
	}
	return nil
}

func deferral(read *config.Resource, wait graph.Wait, harmed need) Finding {
	f, holder := at(read, wait.Entry.List.SrcRange), &read.Meta
	f.Advice = "Drop the depends_on, and take the value from the resource itself"
	if call := wait.Call; call != nil {
		f.Address, f.Module, holder = callAddress(call), call.Module, &call.Meta
		f.Advice = "Drop the depends_on, and let references order the module. If it must stay, pass in what the module looks up"
	}
	f.Summary = fmt.Sprintf("Any pending change behind this depends_on puts off %s, and then %s", read.Addr, harmed.harm)
	f.Evidence = DeferrableRead{Holder: holder}
	return f
}

func (f *Finding) addRead(read *config.Resource, entry config.Entry, harmed need) {
	evidence := f.Evidence.(DeferrableRead)
	if !slices.Contains(evidence.Reads, read) {
		evidence.Reads = append(evidence.Reads, read)
		f.relate(read.Header, harmed.where)
	}
	if !slices.ContainsFunc(evidence.Entries, func(other config.Entry) bool { return other.Expr == entry.Expr }) {
		evidence.Entries = append(evidence.Entries, entry)
	}
	f.Evidence = evidence
}

// needs returns, for each resource or data source, the first place that needs one of its attributes known.
func (s *checker) needs() map[*config.Resource]need {
	needs := map[*config.Resource]need{}
	note := func(o feed, where hcl.Range, format string, args ...any) {
		// A lookup's own arguments stay known while it waits.
		if _, noted := needs[o.block]; !noted && o.block != nil && !o.configured() {
			needs[o.block] = need{where, fmt.Sprintf(format, args...)}
		}
	}
	for _, block := range s.managed {
		for _, v := range s.usual(block) {
			for _, o := range s.feeds(v.world, v.body.Possibilities()) {
				if s.forces(block, o.under) {
					where, _ := written(block, joined(o.under))
					note(o, where, "%s is replaced for its unknown %s", block.Addr, o.under[0])
				}
			}
		}
	}
	for _, r := range s.repeaters() {
		for _, o := range s.repetitionOrigins(r.meta) {
			note(o, r.argument.SrcRange, "the %s of %s cannot be planned", r.argument.Name, r.address)
		}
	}
	for _, v := range s.providerUsers() {
		for _, o := range s.feeds(v.world, v.world.ProviderBody(v.instance).Possibilities()) {
			note(o, v.block.Provider.Header, "the provider %s has unknown settings", v.block.Provider.Name)
		}
	}
	return needs
}

// repetitionOrigins returns what a block's set of instances waits for.
func (s *checker) repetitionOrigins(meta *config.Meta) []feed {
	var found []feed
	world := s.worldFor(meta.Module)
	for _, in := range world.Modules(meta.Module) {
		if x := world.Expansion(in, meta); !x.Known {
			found = append(found, s.feeds(world, keysOf(meta, x))...)
		}
	}
	return found
}

func keysOf(meta *config.Meta, x *trace.Expansion) func(func(trace.Possibility) bool) {
	if meta.ForEach != nil {
		return x.Node.KeyPossibilities()
	}
	return x.Node.Possibilities()
}
