package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// gatherHistory asks the commits, the base and the earlier plan about a difference.
func (a *analyzer) gatherHistory(d *difference) {
	if d.cameBack = a.cameBack(d); d.cameBack {
		d.History = evidence.Refutes
		return
	}
	if a.History == nil && a.past == nil {
		return
	}
	q := a.questionAbout(d)
	// Where no API can have set the value back, its commit was not applied in full, however old it is.
	if d.found = a.search(q); d.Verbatim && d.found.Applied != nil && d.found.Revision == nil {
		q.Lasting = true
		d.found = a.search(q)
	}
	if d.found.Testimony == evidence.Refutes {
		if why := a.beyondHistory(d); why != "" {
			d.found.Testimony, d.found.Silence = evidence.Silent, why
		}
	}
	a.passOverUnplanned(d)
	d.History = d.found.Testimony
	d.Edited = len(d.found.Steps) > 0 && (d.History == evidence.Silent || !a.comparable(d) || a.editedInPart(d))
	d.Unedited = a.past != nil && a.past.Plan == nil && a.agrees(a.past.Revision, d.ch, d.path)
}

// passOverUnplanned drops the steps that were made after the plan. They show where the files here do not
// give the planned value, and an earlier step does.
func (a *analyzer) passOverUnplanned(d *difference) {
	if a.Plan.Form == plan.Saved || d.vague || d.Kind != trace.Differs || len(d.found.Steps) < 2 || d.Planned == cty.NilVal || !d.Planned.IsWhollyKnown() || value.Alike(d.Node.Value(), d.Planned) {
		return
	}
	at := slices.IndexFunc(d.found.Steps, func(step evidence.Step) bool {
		then := a.at(step.After.World(), d.ch, d.path)
		return then != nil && value.Alike(then.Value(), d.Planned)
	})
	if d.outdated = at > 0; d.outdated {
		d.found.Steps = d.found.Steps[at:]
	}
}

// search puts a question to the commits, and then to the base that the user named.
func (a *analyzer) search(q evidence.Question) evidence.Finding {
	found := a.History.Search(q)
	if found.Revision == nil && a.past != nil && q.Read(a.past.Revision).Gives {
		return evidence.Finding{Testimony: evidence.Behind, Revision: a.past.Revision, Steps: found.Steps}
	}
	return found
}

// formerAddresses lists the addresses under which a revision may have an object, today's first.
func (a *analyzer) formerAddresses(ch *instanceChange) []addr.Instance {
	addresses := []addr.Instance{ch.Addr}
	if ch.MovedFrom != nil {
		addresses = append(addresses, *ch.MovedFrom)
	}
	if from, renamed := a.renames[ch.Addr]; renamed {
		addresses = append(addresses, from)
	}
	if pair, slid := a.slid[ch.Addr]; slid {
		addresses = append(addresses, pair.From)
	}
	return addresses
}

func (a *analyzer) questionAbout(d *difference) evidence.Question {
	addresses := a.formerAddresses(d.ch)
	q := evidence.Question{Read: func(r *evidence.Revision) evidence.Reading {
		first := a.read(r, addresses[0], d)
		for _, former := range addresses[1:] {
			if other := a.read(r, former, d); first.Absent || other.Gives && !first.Gives {
				first = other
			}
		}
		if !first.Absent {
			return first
		}
		if former, renamed := a.relabelledIn(r, d.ch.Addr); renamed {
			first = a.read(r, former, d)
			first.Renamed = true
		}
		return first
	}}
	for _, address := range addresses {
		q.Blocks = append(q.Blocks, address.Resource)
	}
	return q
}

// read evaluates, in a revision, the part that a difference is about.
func (a *analyzer) read(r *evidence.Revision, instance addr.Instance, d *difference) evidence.Reading {
	if has, known := r.Has(instance); known && !has {
		return evidence.Reading{Absent: true}
	}
	whole := a.evaluate(r.World(), instance, d.arg)
	if whole == nil {
		return evidence.Reading{Text: "not loaded", Unknown: true}
	}
	part, present := whole.At(d.stablePath()...), d.arg.old.At(d.stablePath()...)
	reading := evidence.Reading{Text: a.signature(r.World(), part, map[addr.Instance]bool{})}
	switch reading.Unknown = !part.Value().IsWhollyKnown() && present.Value().IsWhollyKnown(); {
	case lifecycle.Ignores(r.Config.Resource(instance.Resource), a.Facts, d.path) && !a.ignores(d.ch, d.path):
		return evidence.Reading{Text: "ignored", Gives: true}
	case reading.Unknown:
	case d.vague:
		reading.Gives = value.Alike(part.Value(), d.Stored) && !value.Same(part.Value(), present.Value())
	case reading.Text != a.signature(a.applied, present, map[addr.Instance]bool{}):
		reading.Gives, reading.Loosely = a.gives(whole, d)
	}
	return reading
}

// stablePath leads to the part, or to the list around it, in which positions differ between revisions.
func (d *difference) stablePath() plan.Path {
	for i, step := range d.Path {
		if isIndex(step) && !d.vague && (d.arg.old.At(d.Path[:i]...).Len() != 1 || i+1 == len(d.Path)) || d.Kind == trace.Renamed && i+1 == len(d.Path) {
			return d.Path[:i]
		}
	}
	return d.Path
}

// gives reports whether an earlier form of the argument lacks the difference, and whether only by leaving
// the value to the provider.
func (a *analyzer) gives(whole *trace.Node, d *difference) (gives, loosely bool) {
	if list := d.reorderedList(); list != nil {
		return inOrder(whole.At(list[1:]...).Members(), value.Elements(value.At(d.stored, list[1:]...))), false
	}
	// The planned value tells what plan text hides, but it may also make an element that was removed look hidden.
	if gives, loosely = a.lacks(trace.Mismatches(whole, d.stored, d.arg.after), d); gives {
		return gives, loosely
	}
	return a.lacks(trace.Mismatches(whole, d.stored, cty.NilVal), d)
}

// lacks is gives for an earlier form's mismatches. Where today's value is itself like the stored one, only the very value counts.
func (a *analyzer) lacks(mismatches []trace.Mismatch, d *difference) (lacks, loosely bool) {
	exactly := d.Respelled || d.Related != nil
	for _, old := range mismatches {
		switch {
		case !evidence.SamePart(d.Mismatch, old):
		case exactly:
			return false, false
		case old.Kind == trace.Unset && !d.Surplus, old.Kind == trace.Lacking && old.Node.Len() == 0 && d.Kind == trace.Differs && !d.Surplus:
			loosely = true
		case old.Kind != trace.Differs || !a.isRespelled(d.ch, slices.Concat(plan.Attr(d.arg.name), old.Path), old):
			return false, false
		}
	}
	return true, loosely
}

// signature is the same for two revisions that give the same value. Where the plan does not show what
// a value would have been, it tells by what the value is made from.
func (a *analyzer) signature(w *trace.World, n *trace.Node, seen map[addr.Instance]bool) string {
	text, known := value.Render(n.Value()), n.Value().IsWhollyKnown()
	if known && a.Plan.Form == plan.Saved {
		return text
	}
	n.Walk(func(at *trace.Node, _ bool) {
		if data, isLookup := a.unrecordedLookup(at); isLookup && !seen[data] && w.Body(data) != nil {
			seen[data] = true
			text += a.signature(w, w.Body(data), seen)
		}
		switch {
		case known:
		case at.Op == trace.OpSource:
			text += " " + at.Source.Instance.String() + at.Source.Name + at.Source.Path.String()
		case at.Op == trace.OpCall:
			text += " " + at.Function
		case at.Op == trace.OpLiteral:
			text += " " + value.Render(at.Value())
		}
	})
	return text
}

// unrecordedLookup reports whether a node is the answer of a data source whose old answer the plan lacks.
func (a *analyzer) unrecordedLookup(n *trace.Node) (addr.Instance, bool) {
	if n.Op != trace.OpSource || n.Source.Kind != trace.Attribute || n.Source.Instance.Mode != addr.Data {
		return addr.Instance{}, false
	}
	old, _ := a.Tracer.Answers(n.Source.Instance)
	return n.Source.Instance, old.IsNull()
}

// feeding lists a node, and the arguments of the unrecorded lookups behind it.
func (a *analyzer) feeding(w *trace.World, n *trace.Node) []*trace.Node {
	nodes, seen := []*trace.Node{n}, map[addr.Instance]bool{}
	for i := 0; i < len(nodes); i++ {
		nodes[i].Walk(func(at *trace.Node, _ bool) {
			if data, isLookup := a.unrecordedLookup(at); isLookup && !seen[data] && w.Body(data) != nil {
				seen[data], nodes = true, append(nodes, w.Body(data))
			}
		})
	}
	return nodes
}

// comparable reports whether the revision that was applied would be seen to give the stored value.
func (a *analyzer) comparable(d *difference) bool {
	return !d.vague && !d.Transformed() && d.Node.Value().IsWhollyKnown() && len(a.feeding(a.applied, d.Node)) == 1
}

// editedInPart reports whether the stored value is a document to which an earlier revision came closer.
func (a *analyzer) editedInPart(d *difference) bool {
	if _, isDocument := value.Document(d.Stored); !isDocument {
		return false
	}
	now, _ := trace.Distance(d.Node, d.Stored)
	return slices.ContainsFunc(d.found.Steps, func(step evidence.Step) bool {
		old := a.at(step.Before.World(), d.ch, d.path)
		if old == nil {
			return false
		}
		then, _ := trace.Distance(old, d.Stored)
		return then < now
	})
}
