package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Conflict means that two resources here own one thing.
const Conflict Kind = "conflict"

var conflictKind = Definition{
	Name: Conflict, Verdict: Avoidable, ProvenBy: evidence.Documented,
	Summary: "Two resources here own one thing.",
	Detail:  "Each apply of one undoes the other. It lies at the inline owner, and the other is listed as an alternative.",
	Example: `resource "aws_route_table" "public" {
  route = [] # claims every route, so it removes the one below
}
resource "aws_route" "out" {
  route_table_id = aws_route_table.public.id
}
`,
}

// Rivalry is the evidence of a Conflict.
type Rivalry struct {
	// Ownership is the fact by which the cause's Starts lie in an inline owner, or nil.
	Ownership *facts.Ownership
	// Rivals are the other owners.
	Rivals []addr.Instance
}

// kept lists the managed objects of a type that exist now and that the plan does not delete.
func (a *analyzer) kept(kind string) []addr.Instance {
	if a.byType == nil {
		a.byType = map[string][]addr.Instance{}
		for _, instance := range sortedInstances(a.Plan.Prior) {
			if ch := a.byAddr[instance]; instance.Mode == addr.Managed && (ch == nil || ch.After != nil) {
				a.byType[instance.Type] = append(a.byType[instance.Type], instance)
			}
		}
		a.addUnlisted()
	}
	return a.byType[kind]
}

// addUnlisted adds the instances that plan text does not name because they do not change.
func (a *analyzer) addUnlisted() {
	if !a.Plan.Partial() || a.Config == nil {
		return
	}
	for _, block := range a.Config.Resources() {
		for _, instance := range a.planned.Instances(block) {
			if instance.Mode == addr.Managed && a.Plan.Prior[instance] == nil && a.byAddr[instance] == nil {
				a.byType[instance.Type] = append(a.byType[instance.Type], instance)
			}
		}
	}
}

// attribute returns an object's live value at a pattern, or what its block gives where the plan has none.
func (a *analyzer) attribute(instance addr.Instance, name string) cty.Value {
	v := value.Attr(a.live(instance), name)
	if v.IsNull() && a.planned != nil && (a.Plan.Partial() || a.live(instance).IsNull()) {
		if body := a.planned.Body(instance); body != nil {
			return body.Attr(name).Value()
		}
	}
	return v
}

// belongs reports whether a standalone child is attached to the parent.
func (a *analyzer) belongs(fact *facts.Ownership, child, parent addr.Instance) bool {
	for name, want := range fact.When {
		if text, _ := value.Text(a.attribute(child, name)); text != want {
			return false
		}
	}
	link := a.attribute(child, fact.Link)
	if link.IsKnown() || a.planned == nil || a.planned.Body(child) == nil {
		return shares(link, a.attribute(parent, fact.Target))
	}
	return slices.ContainsFunc(a.planned.Body(child).Attr(fact.Link).Sources(), func(source *trace.Source) bool { return source.Instance == parent })
}

// shares reports whether two values, each one or a list, have a value in common.
func shares(x, y cty.Value) bool {
	if value.IsSequence(x) {
		return slices.ContainsFunc(value.Elements(x), func(element cty.Value) bool { return shares(element, y) })
	}
	if value.IsSequence(y) {
		return shares(y, x)
	}
	return !value.Empty(x) && value.Alike(x, y)
}

// describes reports whether a stored inline element is the one that the child manages.
func (a *analyzer) describes(fact *facts.Ownership, child addr.Instance, element cty.Value) bool {
	for inline, standalone := range fact.Fields {
		field, own := element, a.attribute(child, standalone)
		if inline != "" {
			field = value.Attr(element, inline)
		}
		if !value.Empty(own) && own.IsWhollyKnown() && !value.Empty(field) && !shares(field, own) {
			return false
		}
	}
	return true
}

// conflict returns the cause for an inline element that the plan drops though another resource here manages it, or nil.
func (a *analyzer) conflict(ch *instanceChange, arg *argument, m trace.Mismatch) *Cause {
	for _, fact := range a.Facts.Ownerships(ch.Addr.Type) {
		if fact.Parent != ch.Addr.Type || fact.Argument != arg.name || m.Kind == trace.Extra || value.Empty(m.Stored) {
			continue
		}
		element := m.Stored
		if len(m.Path) > 1 {
			element = m.Holder
		}
		var rivals []addr.Instance
		for _, child := range a.kept(fact.Child) {
			if child != ch.Addr && a.belongs(&fact, child, ch.Addr) && a.describes(&fact, child, element) && (len(m.Path) < 2 || a.accountsFor(&fact, child, m)) {
				rivals = append(rivals, child)
			}
		}
		if len(rivals) > 0 {
			return a.twoOwners(&fact, ch.Addr, rivals)
		}
	}
	return nil
}

// accountsFor reports whether the child holds the very value by which an element differs.
func (a *analyzer) accountsFor(fact *facts.Ownership, child addr.Instance, m trace.Mismatch) bool {
	for _, standalone := range fact.Fields {
		if shares(m.Stored, a.attribute(child, standalone)) {
			return true
		}
	}
	return false
}

func (a *analyzer) twoOwners(fact *facts.Ownership, parent addr.Instance, rivals []addr.Instance) *Cause {
	owner := &instanceChange{Change: &plan.Change{Addr: parent}, block: a.block(parent.Resource)}
	c := a.intern(fact.Argument, &Cause{
		Kind: Conflict, grounds: evidence.Documented, uncertain: a.Plan.Partial(), At: owner.place(plan.Attr(fact.Argument)), Rivalry: Rivalry{Ownership: fact},
		Summary: fact.Argument + " of " + parent.Resource.Static().String() + " and " + rivals[0].Resource.Static().String() +
			" manage the same thing, so each apply undoes the other",
		Advice: "keep one owner: all inline, or all standalone (tfblame fix)",
	})
	for _, rival := range rivals {
		if !slices.Contains(c.Rivals, rival) {
			c.Rivals = append(c.Rivals, rival)
		}
		if block := a.block(rival.Resource); block != nil && !slices.Contains(c.Alternatives, block.Header) {
			c.Alternatives = append(c.Alternatives, block.Header)
		}
	}
	return c
}

// evicted returns the cause for a standalone child that its parent's inline list has removed, or nil.
func (a *analyzer) evicted(ch *instanceChange) *Cause {
	if a.planned == nil {
		return nil
	}
	for _, fact := range a.Facts.Ownerships(ch.Addr.Type) {
		if fact.Child != ch.Addr.Type {
			continue
		}
		for _, parent := range a.kept(fact.Parent) {
			if body := a.planned.Body(parent); body != nil && !body.Attr(fact.Argument).Value().IsNull() && parent != ch.Addr && a.belongs(&fact, ch.Addr, parent) {
				return a.twoOwners(&fact, parent, []addr.Instance{ch.Addr})
			}
		}
	}
	return a.rival(ch, nil)
}

// rival returns the cause for an object that another standalone resource here overwrites, or nil.
func (a *analyzer) rival(ch *instanceChange, path plan.Path) *Cause {
	for _, fact := range a.Facts.Rivals(ch.Addr.Type) {
		kind := fact.Other
		if kind == ch.Addr.Type {
			kind = fact.Type
		}
		for _, other := range a.kept(kind) {
			agree := other != ch.Addr && !slices.ContainsFunc(fact.Keys, func(key string) bool {
				return !shares(a.attribute(ch.Addr, key), a.attribute(other, key))
			})
			if !agree {
				continue
			}
			c := &Cause{
				Kind: Conflict, At: ch.header(), Rivalry: Rivalry{Rivals: []addr.Instance{other}}, grounds: evidence.Documented.If(path != nil), Advice: "merge the two into one resource",
				Summary: ch.Addr.Resource.Static().String() + " and " + other.Resource.Static().String() + " both manage the " + fact.Owns,
			}
			if block := a.block(other.Resource); block != nil {
				c.Alternatives = []hcl.Range{block.Header}
			}
			return a.intern("", c)
		}
	}
	return nil
}
