package cause

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// A stall is a value that must be known while planning, and is not.
type stall struct {
	what string // "the for_each of aws_subnet.this"
	at   hcl.Range
	node *trace.Node
	// named is set where an error of the run points at it.
	named bool
}

var unknownError = regexp.MustCompile(`(?i)determined until apply|known only after apply|not (yet )?known until|unknown (value|configuration)`)

// traceStalls finds what stopped a plan that failed on an unknown value. It returns the causes of that value.
func (a *analyzer) traceStalls() (causes []*Cause) {
	if a.Config == nil || !a.Plan.Errored && (a.Plan.Log == nil || len(a.Plan.Log.Operations) > 0) {
		return nil
	}
	stalls := slices.Concat(a.repetitionStalls(), a.providerStalls())
	if a.Plan.Log != nil {
		stalls = slices.DeleteFunc(stalls, func(s stall) bool { return !s.named })
	}
	for _, s := range stalls {
		for _, source := range a.unknownSources(s) {
			name := source.Instance.String()
			if len(source.Path) > 0 {
				name += "." + source.Path.String()
			}
			evidence := "This stops the plan: " + s.what + " (" + s.at.Filename + ":" + strconv.Itoa(s.at.Start.Line) + ") needs " + name + ", which is known only after apply"
			for _, c := range a.behindUnknown(s, source) {
				if !c.stalls {
					c.stalls, c.Evidence, causes = true, append(c.Evidence, evidence), append(causes, c)
				}
				if c.Advice == "" {
					c.Advice = "base " + s.what + " on values that the configuration gives, or apply " + source.Instance.Resource.String() + " first with -target"
				}
			}
		}
	}
	return causes
}

// names reports whether an error about an unknown value lies within the lines.
func (a *analyzer) names(at hcl.Range) bool {
	return a.Plan.Log != nil && slices.ContainsFunc(a.Plan.Log.Failures, func(f plan.Failure) bool {
		return f.File == at.Filename && at.Start.Line <= f.Line && f.Line <= at.End.Line && unknownError.MatchString(f.Summary+" "+f.Detail)
	})
}

func (a *analyzer) repetitionStalls() (stalls []stall) {
	for _, module := range a.Config.Modules() {
		instances := a.planned.Modules(module)
		add := func(meta *config.Meta, name string) {
			argument := "for_each"
			if meta.ForEach == nil {
				argument = "count"
			}
			for _, in := range instances {
				if x, named := a.planned.Expansion(in, meta), a.names(repeater(meta)); repeats(meta) && (named && a.Plan.Partial() || !x.Known) {
					stalls = append(stalls, stall{"the " + argument + " of " + name, repeater(meta), x.Node, named})
				}
			}
		}
		for _, block := range sortedBlocks(module) {
			add(&block.Meta, block.Addr.String())
		}
		for _, call := range sortedCalls(module) {
			add(&call.Meta, module.Addr.Child(call.Name, addr.Key{}).String())
		}
	}
	return stalls
}

// providerStalls lists the providers that are configured from unknowns. Many do not say so: they
// fall back on a default, and fail on their first resource.
func (a *analyzer) providerStalls() (stalls []stall) {
	seen := map[*config.Provider]bool{}
	for _, module := range a.Config.Modules() {
		for _, block := range sortedBlocks(module) {
			provider := block.Provider
			if provider == nil || provider.Block == nil || seen[provider] {
				continue
			}
			seen[provider] = true
			fails := a.Plan.Log != nil && slices.ContainsFunc(a.Plan.Log.Failures, func(f plan.Failure) bool {
				return f.Addr != nil && a.block(f.Addr.Resource) != nil && a.block(f.Addr.Resource).Provider == provider
			})
			body := a.planned.ProviderBody(block.Addr.Instance(addr.Key{}))
			if body != nil && (a.names(provider.Block.Range()) || fails && slices.ContainsFunc(body.Sources(), (*trace.Source).Pending)) {
				stalls = append(stalls, stall{"the " + provider.Name + " provider", provider.Header, body, true})
			}
		}
	}
	return stalls
}

// unknownSources lists what the plan shows to be unknown behind a stall. A log may show nothing of the
// plan, and then all that the value reads is in question.
func (a *analyzer) unknownSources(s stall) []*trace.Source {
	sources := slices.DeleteFunc(s.node.Sources(), func(source *trace.Source) bool { return source.Kind != trace.Attribute })
	if pending := slices.DeleteFunc(slices.Clone(sources), func(source *trace.Source) bool { return !source.Pending() }); len(pending) > 0 || !s.named {
		return pending
	}
	return sources
}

func (a *analyzer) behindUnknown(s stall, source *trace.Source) (causes []*Cause) {
	if from := a.byAddr[source.Instance]; from != nil {
		user := &instanceChange{Change: &plan.Change{Addr: source.Instance}}
		user.add(&link{source: source, trigger: true})
		for _, reason := range a.reasons(user, anyLink) {
			causes = append(causes, reason.Cause)
		}
		return causes
	}
	if waits := a.Graph.Waits(source.Instance.Static()); source.Instance.Mode == addr.Data && len(waits) > 0 {
		return []*Cause{a.intern("", &Cause{
			Kind: DeferredRead, At: waits[0].At, Summary: "A lookup waits for apply, so its answer is unknown",
			Advice: adviceOn(waits[0], source.Instance.Static()), Deferral: Deferral{Wait: &waits[0], Lookups: []addr.Instance{source.Instance}},
		})}
	}
	return []*Cause{a.intern("stall", &Cause{Kind: Unexplained, At: s.at, Summary: "The output does not show why " + s.what + " is unknown"})}
}
