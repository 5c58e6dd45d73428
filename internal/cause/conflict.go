package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// Conflict means that two resources here own one thing.
const Conflict Kind = "conflict"

var conflictKind = Definition{
	Name: Conflict, Verdict: Avoidable, ProvenBy: evidence.Documented,
	Summary: "Two resources here own one thing.",
	Detail: "Each apply of one undoes the other. It lies at the owner that the plan changes, and the other is listed as an alternative. " +
		"A fact on the two types proves it. With none, it is likely where the other resource points at this object and gives what the plan removes.",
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

// conflict is the cause for a part that another resource here manages.
func (a *analyzer) conflict(d *difference) *Cause {
	switch owners := d.owners; {
	case owners.ownership != nil:
		return a.twoOwners(owners.ownership, d.ch.Addr, owners.instances)
	case owners.rival != nil:
		c := a.twoRivals(d.ch, owners.instances[0], owners.rival)
		c.grounds |= evidence.Documented.If(!d.HidesDrift)
		return c
	}
	c := a.intern(d.arg.name, &Cause{
		Kind: Conflict, At: d.place(),
		Summary: "The plan removes from " + d.path.Pattern() + " what " + d.owners.instances[0].Resource.Static().String() + " gives, so each apply may undo the other",
		Advice:  "keep one owner: write it here and remove the other resource, or leave the argument to that resource",
	})
	link := "That resource points at this object."
	if d.owners.instances[0].Type == d.ch.Addr.Type {
		link = "That resource seems to be for the very same object."
	}
	c.cite(link + " No fact says that the two manage the same thing, so they may hold the same value by chance")
	a.addRivals(c, d.owners.instances)
	return c
}

func (a *analyzer) twoOwners(fact *facts.Ownership, parent addr.Instance, rivals []addr.Instance) *Cause {
	owner := &instanceChange{Change: &plan.Change{Addr: parent}, block: a.block(parent.Resource)}
	c := a.intern(fact.Argument, &Cause{
		Kind: Conflict, grounds: evidence.Documented, uncertain: a.Plan.Partial(), At: owner.place(plan.Attr(fact.Argument)), Rivalry: Rivalry{Ownership: fact},
		Summary: fact.Argument + " of " + parent.Resource.Static().String() + " and " + rivals[0].Resource.Static().String() +
			" manage the same thing, so each apply undoes the other",
		Advice: "keep one owner: all inline, or all standalone (tfblame fix)",
	})
	a.addRivals(c, rivals)
	return c
}

func (a *analyzer) addRivals(c *Cause, rivals []addr.Instance) {
	for _, rival := range rivals {
		if !slices.Contains(c.Rivals, rival) {
			c.Rivals = append(c.Rivals, rival)
		}
		if block := a.block(rival.Resource); block != nil && !slices.Contains(c.Alternatives, block.Header) {
			c.Alternatives = append(c.Alternatives, block.Header)
		}
	}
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
	if rivals := a.rivalsOf(ch); len(rivals) > 0 {
		return a.twoRivals(ch, rivals[0].Instance, rivals[0].Rival)
	}
	return nil
}

func (a *analyzer) twoRivals(ch *instanceChange, other addr.Instance, fact *facts.Rival) *Cause {
	c := a.intern("", &Cause{
		Kind: Conflict, At: ch.header(), Advice: "merge the two into one resource",
		Summary: ch.Addr.Resource.Static().String() + " and " + other.Resource.Static().String() + " both manage the " + fact.Owns + ", so each apply undoes the other",
	})
	a.addRivals(c, []addr.Instance{other})
	return c
}
