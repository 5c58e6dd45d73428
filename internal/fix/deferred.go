package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
)

// A hold is an entry of depends_on that puts a lookup off in this plan.
type hold struct {
	holder *config.Meta
	name   string // the holder's address
	entry  *config.Entry
	// pending are the changes that it waits for.
	pending []addr.Instance
}

// deferral is everything that puts off the lookups of one cause.
type deferral struct {
	lookups []*config.Resource
	holds   []hold
	// references are direct references to resources with pending changes, by the lookup that has them.
	references map[*config.Resource][]addr.Resource
	pending    []addr.Instance
}

func (s *stack) deferral(c *cause.Cause) deferral {
	d := deferral{references: map[*config.Resource][]addr.Resource{}}
	for _, instance := range c.Lookups {
		lookup := s.block(instance.Resource)
		if lookup == nil || slices.Contains(d.lookups, lookup) {
			continue
		}
		d.lookups = append(d.lookups, lookup)
		for _, wait := range s.Graph.Waits(lookup.Addr) {
			pending := s.pendingBehind(wait)
			d.pending = append(d.pending, pending...)
			switch {
			case len(pending) == 0 || slices.ContainsFunc(d.holds, func(h hold) bool { return h.entry == wait.Entry }):
			case wait.Kind == graph.ModuleDependsOn:
				d.holds = append(d.holds, hold{&wait.Call.Meta, wait.Call.Child.Addr.String(), wait.Entry, pending})
			case wait.Kind == graph.DependsOn:
				d.holds = append(d.holds, hold{&lookup.Meta, lookup.Addr.String(), wait.Entry, pending})
			case wait.Kind == graph.Reference:
				d.references[lookup] = append(d.references[lookup], wait.Resources...)
			}
		}
	}
	return d
}

func (s *stack) pendingBehind(wait graph.Wait) []addr.Instance {
	var pending []addr.Instance
	for _, change := range s.Plan.Changes {
		if acts(change) && wait.Covers(change.Addr.Static()) {
			pending = append(pending, change.Addr)
		}
	}
	return pending
}

// undefer offers the ways to have a lookup's answer known while planning.
func (s *stack) undefer(p *Problem) []*Candidate {
	d := s.deferral(p.Cause)
	// What the cause itself changes is not pending once it is fixed.
	lasts := func(instance addr.Instance) bool {
		return !slices.Equal(s.causes[s.Index.Change(instance)], []*cause.Cause{p.Cause})
	}
	d.holds = slices.DeleteFunc(d.holds, func(h hold) bool { return !slices.ContainsFunc(h.pending, lasts) })
	if first := slices.DeleteFunc(d.pending, func(i addr.Instance) bool { return !lasts(i) }); len(first) > 0 && !s.anyHazard(first) {
		p.Advice = "For this once, apply what the lookup waits for first, with " + shellFlags("-target", first)
	}
	early := s.readsTooEarly(func(lookup addr.Resource, wait graph.Wait) bool {
		return slices.ContainsFunc(d.holds, func(h hold) bool { return h.entry == wait.Entry }) ||
			wait.Kind == graph.Reference && len(d.references[s.Config.Resource(lookup)]) > 0
	})
	// Each way of lifting a depends_on also has to get round any direct reference.
	lifting := func(lift func(hold) *Candidate) *Candidate {
		whole := each(d.holds, lift)
		if len(d.holds) == 0 && len(d.references) > 0 {
			whole = &Candidate{}
		}
		if whole == nil {
			return nil
		}
		if len(d.references) > 0 {
			whole.merge(s.throughLocals(d))
		}
		whole.neutral, whole.portable, whole.refusal = true, true, early
		return whole
	}
	drop := lifting(s.drop)
	ordered := !slices.ContainsFunc(d.holds, func(h hold) bool { return !s.Graph.Ordering(h.holder, h.entry).Referenced() })
	// With other inputs, a lookup that names its object by value may find another.
	bound := !slices.ContainsFunc(p.Cause.Lookups, func(lookup addr.Instance) bool {
		object := s.purpose.LookedUp(lookup)
		return object == nil || !s.purpose.RefersTo(lookup, object.Addr.Static())
	})
	others := []*Candidate{forAnyCaller(each(d.lookups, s.takeFromResource), bound), forAnyCaller(s.passIn(d.lookups), bound)}
	if len(d.holds) == 0 {
		return append(others, drop)
	}
	if others = slices.Insert(others, 0, lifting(s.narrow)); ordered {
		return slices.Insert(others, 0, drop)
	}
	return append(others, drop)
}

// anyHazard reports whether -target for the instances could apply a change that carries a hazard.
func (s *stack) anyHazard(targets []addr.Instance) bool {
	return slices.ContainsFunc(s.Hazards, func(h hazard.Hazard) bool {
		return slices.ContainsFunc(targets, func(target addr.Instance) bool {
			return target == h.Addr || slices.Contains(s.Graph.Upstream(target.Resource), h.Addr.Static())
		})
	})
}

// onlyDeferred reports whether the change comes from lookups that wait, and from nothing else.
func (s *stack) onlyDeferred(change *plan.Change) bool {
	causes := s.causes[change]
	return len(causes) > 0 && !slices.ContainsFunc(causes, func(c *cause.Cause) bool { return c.Kind != cause.DeferredRead })
}

func (h hold) released() []addr.Resource {
	var blocks []addr.Resource
	for _, instance := range h.pending {
		blocks = append(blocks, instance.Static())
	}
	return blocks
}

func (s *stack) drop(h hold) *Candidate {
	entry := s.text(h.entry.Expr.Range())
	c := &Candidate{
		Title:    fmt.Sprintf("Remove %s from the depends_on of %s", entry, h.name),
		portable: true,
		Ops:      []edit.Op{edit.Exclude{Argument: h.entry.List.SrcRange, Element: h.entry.Expr.Range()}},
		releases: h.released(),
	}
	switch order := s.Graph.Ordering(h.holder, h.entry); {
	case order.Implied():
	case len(order.Loose) > 0:
		c.Cost = fmt.Sprintf("Gives up an ordering, which no plan can prove needless: %s may now run before %s is applied.", list(order.Loose), entry)
	default:
		c.Cost = fmt.Sprintf("Gives up an ordering, which no plan can prove needless: %s may now run before %s is applied.", h.name, entry)
	}
	return c
}

// narrow makes an entry that names a whole module name those of its outputs that wait for nothing pending.
func (s *stack) narrow(h hold) *Candidate {
	entry := s.text(h.entry.Expr.Range())
	call := h.holder.Module.Calls[strings.TrimPrefix(entry, "module.")]
	if call == nil || call.Child == nil || repeated(&call.Meta) {
		return nil
	}
	var kept []string
	for _, name := range slices.Sorted(maps.Keys(call.Child.Outputs)) {
		if output := call.Child.Outputs[name]; len(output.DependsOn) == 0 && s.settled(call.Child, output.Value.Expr) {
			kept = append(kept, entry+"."+name)
		}
	}
	if len(kept) == 0 || len(kept) > maxNamed {
		return nil
	}
	return &Candidate{
		Title:    fmt.Sprintf("Narrow the depends_on of %s to %s", h.name, list(kept)),
		Cost:     fmt.Sprintf("Gives up an ordering, which no plan can prove needless: %s no longer waits for the rest of %s.", h.name, entry),
		Ops:      []edit.Op{edit.Replace{At: h.entry.Expr.Range(), Text: strings.Join(kept, ", ")}},
		releases: h.released(),
	}
}

// settled reports whether an expression refers to resources of the module, and nothing is pending
// in or above them.
func (s *stack) settled(module *config.Module, expr hclsyntax.Expression) bool {
	refers := false
	for _, block := range module.Resources {
		if block.Addr.Mode != addr.Managed || len(usesIn(expr, local(block.Addr))) == 0 {
			continue
		}
		refers = true
		for _, above := range append([]addr.Resource{block.Addr}, s.Graph.Upstream(block.Addr)...) {
			if slices.ContainsFunc(s.Index.Instances(above), acts) {
				return false
			}
		}
	}
	return refers
}

// throughLocals moves direct references into local values, through which a pending change does not
// put a read off.
func (s *stack) throughLocals(d deferral) *Candidate {
	whole := &Candidate{effects: effects{neutral: true}}
	for _, lookup := range d.lookups {
		var lines []string
		for _, target := range distinct(d.references[lookup]) {
			whole.releases = append(whole.releases, target)
			for _, u := range usesIn(lookup.Block, local(target)) {
				if u.argument() == "depends_on" {
					continue
				}
				at, words := u.head, []string{lookup.Addr.Name, noun(target.Type), target.Name}
				if attribute := firstAttribute(u.rest); attribute != "" && len(u.rest) == 1 {
					at, words = u.expr.Range(), append(words, attribute)
				}
				name := freeName(strings.Join(distinct(words), "_"), func(name string) bool { return lookup.Module.Locals[name] != nil })
				lines = append(lines, name+" = "+s.text(at)+"\n")
				whole.Ops = append(whole.Ops, edit.Replace{At: at, Text: "local." + name})
			}
		}
		if len(lines) > 0 {
			whole.merge(&Candidate{
				Title: fmt.Sprintf("Let %s refer to %s through a local value", lookup.Addr, list(d.references[lookup])),
				Cost:  "The lookup is read while planning, so it answers from before the pending change.",
				Ops: []edit.Op{edit.After{
					Block:   lookup.Block.Range(),
					Comment: "A direct reference would put the lookup off whenever the resource has a pending change.",
					Text:    "locals {\n" + strings.Join(distinct(lines), "") + "}",
				}},
			})
		}
	}
	return whole
}
