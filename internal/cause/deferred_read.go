package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// DeferredRead means that a data source waits for apply though its arguments are as before.
const DeferredRead Kind = "deferred-read"

var deferredReadKind = Definition{
	Name: DeferredRead, Verdict: Avoidable, ProvenBy: evidence.OldAnswer, ByLine: true,
	Summary: "A data source waits for apply though its arguments are as before.",
	Detail: "All that it answers is unknown until then, so whatever uses the answer is updated or replaced. It lies at the depends_on or the reference that defers the read. " +
		"A read whose arguments really change is no cause: the chain goes on through it. " +
		"Nor is a read that waits for what can change its answer, such as a step that writes its file. Only a saved plan holds the old answer that proves it.",
	Example: `module "service" {
  source     = "./service"
  depends_on = [aws_sqs_queue.jobs] # any change to the queue defers every lookup in the module
}
`,
}

// Deferral is the evidence of a DeferredRead.
type Deferral struct {
	// Wait is the link that puts off the Lookups. It is nil without a configuration, and where an
	// unknown argument puts them off.
	Wait    *graph.Wait
	Lookups []addr.Instance
	// Awaited is a pending change that they wait for, where the plan shows one.
	Awaited *plan.Change
}

const (
	readDuringApply = "is read during apply"
	deferredSummary = "A lookup waits for apply, so Terraform cannot tell that nothing changed"
)

// compareLookup links a data source to whatever makes its arguments differ from those of its last answer.
func (a *analyzer) compareLookup(ch *instanceChange) {
	old, current := a.Tracer.Answers(ch.Addr)
	now, then := a.planned.Body(ch.Addr), a.applied.Body(ch.Addr)
	if now == nil || then == nil {
		return
	}
	if ch.Action == plan.Read {
		current = ch.After.Value()
	}
	for _, key := range now.Keys() {
		name, _ := key.Name()
		if old.IsNull() {
			if !a.follow(ch, link{path: plan.Path{key}}, trace.Diverge(now.Member(key), then.Member(key))) && ch.Action == plan.Read {
				a.editedLookup(ch, name, then.Member(key))
			}
		} else if before, after := value.At(old, key), value.At(current, key); !value.Same(before, after) {
			a.compare(ch, &argument{name: name, attribute: name, before: before, after: after, now: now.Member(key), old: then.Member(key)}, false)
		}
	}
}

// editedWhileWaiting looks for edits of a lookup that only rearranges its arguments, where the plan
// holds neither its old answer nor its new one. The document that its user stored is that old answer.
func (a *analyzer) editedWhileWaiting(ch *instanceChange, l link) bool {
	data := l.source.Instance
	read := a.byAddr[data]
	if read == nil || data.Mode != addr.Data || l.path == nil || ch.Before == nil || !a.Facts.Traits(data.Resource.TypeName()).Pure {
		return false
	}
	stored := value.At(ch.Before.Value(), l.path...)
	document, ok := value.Document(stored)
	now, then := a.planned.Body(data), a.applied.Body(data)
	if old, _ := a.Tracer.Answers(data); !ok || !old.IsNull() || now == nil || then == nil || !a.passesOn(ch, l) {
		return false
	}
	model := link{path: l.path, forces: l.forces, stored: stored, fact: data.String() + " " + readDuringApply}
	if questions := invert.AgainstAnswer(then, document); len(questions) == 0 || !a.askAboutLookup(ch, model, questions) {
		return false
	}
	a.follow(ch, model, trace.Diverge(now, then))
	return true
}

// passesOn reports whether an argument is the lookup's answer itself, and not something made from it.
func (a *analyzer) passesOn(ch *instanceChange, l link) bool {
	body := a.planned.Body(ch.Addr)
	return body != nil && body.At(l.path...).IsSource(l.source)
}

// throughLookup finds why an attribute of a data source is not what it was.
func (a *analyzer) throughLookup(ch *instanceChange, l *link) []Reason {
	data := l.source.Instance
	read := a.byAddr[data]
	if read == nil {
		return a.throughAnswer(l)
	}
	attribute := l.source.Path.String()
	if attribute == "" {
		attribute = "its answer"
	}
	old, _ := a.Tracer.Answers(data)
	was := value.At(old, l.source.Path...)
	target, changes := a.lookedUp(read, l.source.Path, was)
	if changes {
		if reasons := a.reasonsAt(target, l.source.Path); len(reasons) > 0 {
			return reasons
		}
		return a.actionReasons(target)
	}
	if len(read.links) > 0 && target == nil {
		return a.reasons(read, anyLink)
	}
	if reasons := a.rightlyDeferred(read, target, l.source.Path.Head()); len(reasons) > 0 {
		return reasons
	}
	l.fact = attribute + " is unknown"
	if !was.IsNull() {
		answer := &plan.Change{Addr: data, Before: a.Plan.Previous[data], After: read.After}
		l.fact += "; it was " + a.Secrets().Show(answer, l.source.Path, was)
	}
	if len(read.links) > 0 {
		l.fact += ", and the plan keeps it for " + target.Addr.String()
	} else if !old.IsNull() {
		l.fact += ", and the lookup's arguments are the same"
	}
	if reason := a.deferral(read, target); reason != nil {
		read.waiting = reason
		return []Reason{*reason}
	}
	return []Reason{{Cause: a.unexplained(ch, l.path)}}
}

// lookedUp returns the changed object of this plan that a data source reads, if the plan knows its
// attribute at path, and whether that attribute changes.
func (a *analyzer) lookedUp(read *instanceChange, path plan.Path, was cty.Value) (target *instanceChange, changes bool) {
	body := a.planned.Body(read.Addr)
	if body == nil || len(path) == 0 {
		return nil, false
	}
	for _, source := range body.Sources() {
		from := a.byAddr[source.Instance]
		if from == nil || source.Instance.Mode != addr.Managed || source.Instance.Type != a.Facts.Reads(read.Addr.Type) || from.Before == nil || from.After == nil {
			continue
		}
		before, after := value.At(from.Before.Value(), path...), value.At(from.After.Value(), path...)
		hidden := a.Plan.Partial() && before.IsNull() && after.IsNull()
		if hidden || after.IsWhollyKnown() && !after.IsNull() && (was.IsNull() || value.Alike(before, was)) {
			return from, !value.Alike(before, after)
		}
	}
	if from := a.spelledOut(read, body); from != nil {
		before, after := value.At(from.Before.Value(), path...), value.At(from.After.Value(), path...)
		if !before.IsNull() && !value.Alike(before, after) && (was.IsNull() || value.Alike(before, was)) {
			return from, true
		}
	}
	return nil, false
}

// spelledOut returns the changed object that a lookup names by value, and not by a reference, or nil.
func (a *analyzer) spelledOut(read *instanceChange, body *trace.Node) *instanceChange {
	names := func(instance addr.Instance) bool {
		from, shared := a.byAddr[instance], 0
		if from == nil || from.Before == nil || from.After == nil {
			return false
		}
		for key, asked := range value.Members(body.Value()) {
			name, _ := key.Name()
			if stored := a.attribute(instance, name); !value.IsCollection(asked) && !value.Empty(asked) && !stored.IsNull() {
				if shared++; !value.Same(asked, stored) {
					return false
				}
			}
		}
		return shared > 0
	}
	objects := a.kept(a.Facts.Reads(read.Addr.Type))
	if at := slices.IndexFunc(objects[:min(len(objects), maxIdentified)], names); at >= 0 {
		return a.byAddr[objects[at]]
	}
	return nil
}

// deferral is the cause for a read that waits though nothing that it would answer changes. target
// is set where an unknown argument from the object that it reads makes it wait.
func (a *analyzer) deferral(read, target *instanceChange) *Reason {
	old, _ := a.Tracer.Answers(read.Addr)
	c := &Cause{Kind: DeferredRead, grounds: evidence.OldAnswer, uncertain: old.IsNull(), Summary: deferredSummary}
	var pending *instanceChange
	waits := a.pendingWaits(read.Addr.Resource)
	switch {
	case len(read.links) > 0:
		pending, c.At = target, read.place(read.links[0].path)
		c.Advice = "take the value from " + target.Addr.Resource.Static().String() + " itself (tfblame fix)"
		if reference := read.links[0].trail.Owned(); read.block.Module.Downloaded && reference != nil {
			c.At, c.Advice = reference.At, "the lookup is inside a downloaded module: pass the value in, if it has an input for that"
		}
	case len(waits) > 0:
		wait := waits[0]
		pending, c.At, c.Wait, c.Advice = wait.pending, wait.At, &wait.Wait, adviceOn(wait.Wait, read.Addr.Static())
		for _, other := range waits[1:] {
			if other.At.Filename != c.At.Filename || other.At.Start.Line != c.At.Start.Line {
				c.Alternatives = append(c.Alternatives, other.At)
			}
		}
		if wait.Call == nil && read.block.Module.Downloaded {
			c.Advice = "the lookup is inside a downloaded module: pass the value in if it has an input for that, or apply " + pending.Addr.String() + " first with -target"
		} else if feeder, feeds := a.mayFeed(read, target); feeds && wait.Kind != graph.Condition {
			c.Advice = "keep the wait, since " + feeder.String() + " may change the answer. Take the value from a resource in place of the lookup, or pass it in"
		}
	default:
		return nil
	}
	c.Awaited = pending.Change
	first := a.intern("", c)
	if !slices.Contains(first.Lookups, read.Addr) {
		first.Lookups = append(first.Lookups, read.Addr)
	}
	fact := &Step{Text: pending.Addr.String() + " has a pending " + pendingNoun[pending.Action]}
	return &Reason{Cause: first, Last: &Step{Previous: fact, Change: read.Change, Text: readDuringApply, At: read.header()}}
}

var pendingNoun = map[plan.Action]string{
	plan.Create: "create", plan.Update: "update", plan.Replace: "replacement", plan.Delete: "delete", plan.Forget: "removal",
}

func adviceOn(wait graph.Wait, data addr.Resource) string {
	switch wait.Kind {
	case graph.ModuleDependsOn:
		return "remove depends_on from module." + wait.Call.Name + ", or order only what needs it with a reference (tfblame fix)"
	case graph.DependsOn:
		return "remove depends_on from " + data.String() + " (tfblame fix)"
	case graph.Reference:
		return "take the value from the resource itself, or pass the reference through a local (tfblame fix)"
	}
	return "move the condition to a check block, or to the resource that needs it"
}

// readReasons explains a read itself. One that harms nothing and has no earlier answer follows from what it waits for.
func (a *analyzer) readReasons(read *instanceChange) []Reason {
	if read.waiting != nil {
		return []Reason{*read.waiting}
	}
	if len(read.links) > 0 || read.block == nil {
		return a.reasons(read, anyLink)
	}
	old, _ := a.Tracer.Answers(read.Addr)
	waits := a.pendingWaits(read.Addr.Resource)
	if len(waits) == 0 {
		return nil
	}
	if reasons := a.rightlyDeferred(read, nil); len(reasons) > 0 {
		return reasons
	}
	if !old.IsNull() || a.Plan.Form != plan.Saved && waits[0].pending.Action != plan.Create {
		return []Reason{*a.deferral(read, nil)}
	}
	read.add(&link{source: &trace.Source{Kind: trace.Instances, Instance: waits[0].pending.Addr}})
	return a.reasons(read, anyLink)
}
