package cause

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// coOwners are the other resources that manage what a difference is about. With neither fact, they merely give the same.
type coOwners struct {
	instances []addr.Instance
	ownership *facts.Ownership
	rival     *facts.Rival
}

// gatherOwners asks whether another resource here manages the part that the plan changes.
func (a *analyzer) gatherOwners(d *difference) {
	if d.owners = cmp.Or(a.standaloneChildren(d), a.rivals(d)); d.owners != nil {
		d.Owned = true
		return
	}
	siblings, partly := a.sharers(d)
	d.owners, d.Shared = &coOwners{instances: append(siblings, partly...)}, len(siblings) > 0
}

// standaloneChildren finds the resources that manage an inline element which the plan drops.
func (a *analyzer) standaloneChildren(d *difference) *coOwners {
	ch, m := d.ch, d.Mismatch
	for _, fact := range a.Facts.Ownerships(ch.Addr.Type) {
		if fact.Parent != ch.Addr.Type || fact.Argument != d.arg.name || m.Kind == trace.Extra || value.Empty(m.Stored) || d.vague {
			continue
		}
		element := m.Stored
		if len(m.Path) > 1 {
			element = m.Holder
		}
		var children []addr.Instance
		for _, child := range a.kept(fact.Child) {
			if child != ch.Addr && a.belongs(&fact, child, ch.Addr) && a.describes(&fact, child, element) && (len(m.Path) < 2 || a.accountsFor(&fact, child, m)) {
				children = append(children, child)
			}
		}
		if len(children) > 0 {
			return &coOwners{instances: children, ownership: &fact}
		}
	}
	return nil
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

// accountsFor reports whether the child holds the very value by which an element differs.
func (a *analyzer) accountsFor(fact *facts.Ownership, child addr.Instance, m trace.Mismatch) bool {
	for _, standalone := range fact.Fields {
		if shares(m.Stored, a.attribute(child, standalone)) {
			return true
		}
	}
	return false
}

// rivals finds a standalone resource that manages the same thing, and that gives what the object has
// in place of what is configured, or takes away what it lacks.
func (a *analyzer) rivals(d *difference) *coOwners {
	rivals := a.rivalsOf(d.ch)
	if len(rivals) == 0 {
		return nil
	}
	stored := meaningful(d.Stored)
	if document, ok := value.Document(d.Stored); ok {
		stored = value.Texts(document)
	}
	own := value.Texts(d.arg.old.Value())
	if document, ok := value.Document(d.Node.Value()); ok {
		own = value.Texts(document)
	}
	for _, other := range rivals {
		given := value.Texts(a.object(other.Instance))
		for text := range a.textsGivenBy(other.Instance, "") {
			given = append(given, text)
		}
		hidden := !a.planned.Body(other.Instance).Value().IsWhollyKnown() && d.Surplus
		if hidden || d.Refreshed && !d.Surplus || slices.ContainsFunc(stored, func(text string) bool {
			return !slices.Contains(own, text) && slices.ContainsFunc(given, func(held string) bool { return held == text || strings.Contains(held, strconv.Quote(text)) })
		}) {
			return &coOwners{instances: []addr.Instance{other.Instance}, rival: other.Rival}
		}
	}
	return nil
}

// rivalsOf lists the objects that stay, and that a fact lets overwrite the instance.
func (a *analyzer) rivalsOf(ch *instanceChange) (rivals []check.CoOwner) {
	known := a.Facts.Rivals(ch.Addr.Type)
	if len(known) == 0 {
		return nil
	}
	for _, other := range a.CoOwners(ch.Addr) {
		if other.Rival != nil && slices.Contains(a.kept(other.Instance.Type), other.Instance) {
			rivals = append(rivals, other)
		}
	}
	// The state may show two keys to be the same where the configuration does not.
	for _, fact := range known {
		kind := fact.Other
		if kind == ch.Addr.Type {
			kind = fact.Type
		}
		for _, other := range a.kept(kind) {
			if other != ch.Addr && a.planned.Body(other) != nil && !slices.ContainsFunc(fact.Keys, func(key string) bool { return !shares(a.attribute(ch.Addr, key), a.attribute(other, key)) }) {
				rivals = append(rivals, check.CoOwner{Instance: other, Rival: &fact})
			}
		}
	}
	return rivals
}
