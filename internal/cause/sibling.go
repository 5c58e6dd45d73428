package cause

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// maxSiblings bounds the objects that are looked at for one that points at a changed object.
const maxSiblings = 2000

// sharers lists the resources that point at the object, and give what the plan removes from it. That holds
// on any provider, and so is only a likeness: no fact says that the two manage the same thing. partly
// lists those that give some of it.
func (a *analyzer) sharers(d *difference) (siblings, partly []addr.Instance) {
	if len(a.Plan.Prior) > maxSiblings {
		return nil, nil
	}
	siblings = a.duplicates(d)
	removed := d.removedTexts()
	if len(removed) == 0 {
		return siblings, nil
	}
	names := a.namesOf(d.ch.Addr)
	for _, other := range a.pointingAt(d.ch, names) {
		given := a.textsGivenBy(other, d.arg.name)
		shared := slices.DeleteFunc(slices.Clone(removed), func(text string) bool { return !given[text] || slices.Contains(names, text) })
		switch {
		case !slices.ContainsFunc(shared, func(text string) bool { return isDistinctive(cty.StringVal(text)) }):
		case 2*len(shared) > len(removed):
			siblings = append(siblings, other)
		case slices.ContainsFunc(shared, func(text string) bool { return strings.ContainsAny(text, "0123456789") }):
			partly = append(partly, other)
		}
	}
	return siblings, partly
}

// duplicates lists the resources of the same type that seem to manage the very same object, and give
// what it has. They have its id, or where the plan shows none, the same values in every other argument.
func (a *analyzer) duplicates(d *difference) (others []addr.Instance) {
	if value.Empty(d.Stored) || d.ch.block == nil {
		return nil
	}
	id, own := value.Attr(d.ch.Before.Value(), "id"), a.planned.Body(d.ch.Addr).Value()
	candidates := a.kept(d.ch.Addr.Type)
	if text, _ := value.Text(id); len(candidates) > maxCandidates {
		candidates = a.Index.Named(text)
	}
	for _, other := range candidates {
		if other == d.ch.Addr || other.Type != d.ch.Addr.Type || other.Mode != addr.Managed {
			continue
		}
		otherID := value.Attr(a.Index.Live(other), "id")
		if !value.Empty(otherID) && !value.Same(otherID, id) || a.planned.Body(other) == nil || a.block(other.Resource).Provider != d.ch.block.Provider {
			continue
		}
		body := a.planned.Body(other)
		rest := slices.DeleteFunc(differingNames(own, body.Value()), func(name string) bool { return name == d.arg.name })
		same := !value.Empty(otherID) || len(rest) == 0 && len(body.Keys()) > 1
		if same && body.Attr(d.arg.name).Value().IsWhollyKnown() && !body.Attr(d.arg.name).IsNull() &&
			evidence.Cured(d.Mismatch, trace.Mismatches(body.Attr(d.arg.name), d.stored, cty.NilVal)) {
			others = append(others, other)
		}
	}
	return others
}

// removedTexts lists what makes up the element, the key or the reference that the plan takes from the object.
func (d *difference) removedTexts() (texts []string) {
	text, plain := value.Text(d.Stored)
	_, isDocument := value.Document(d.Stored)
	last := d.path[len(d.path)-1]
	switch key, _ := last.Name(); {
	case !d.Surplus && (!isIndex(last) || d.Kind != trace.Differs):
		return nil
	case plain && d.Kind == trace.Unset && !isDocument && !strings.ContainsAny(text, "0123456789/:"):
		return nil // a plain setting, such as a region, which a neighbour has for reasons of its own
	case plain && d.Kind == trace.Differs && key != "":
		texts = []string{key}
	}
	return append(texts, meaningful(d.Stored)...)
}

// meaningful lists the texts in a value, without the zero values that a provider fills in.
func meaningful(v cty.Value) (texts []string) {
	if document, ok := value.Document(v); ok {
		return []string{value.Render(document)}
	}
	if text, plain := value.Text(v); plain && !value.Empty(v) {
		return []string{text}
	}
	for _, member := range value.Members(v) {
		texts = append(texts, meaningful(member)...)
	}
	return texts
}

// namesOf lists the values by which another resource can name an object.
func (a *analyzer) namesOf(instance addr.Instance) (names []string) {
	for _, attribute := range a.Facts.Identifiers(instance.Type) {
		if v := a.attribute(instance, attribute); isDistinctive(v) {
			names = append(names, value.Texts(v)...)
		}
	}
	return names
}

// pointingAt lists the objects that stay, and that refer to a changed one or are given its name.
func (a *analyzer) pointingAt(ch *instanceChange, names []string) []addr.Instance {
	if ch.pointing != nil {
		return ch.pointing
	}
	ch.pointing = []addr.Instance{}
	for _, other := range a.keptObjects() {
		body := a.planned.Body(other)
		if body == nil || other.Static() == ch.Addr.Static() {
			continue
		}
		if slices.ContainsFunc(body.Sources(), func(source *trace.Source) bool { return source.Instance == ch.Addr }) || isPartOf(other, ch.Addr) &&
			slices.ContainsFunc(value.Texts(body.Value()), func(text string) bool { return slices.Contains(names, text) }) {
			ch.pointing = append(ch.pointing, other)
		}
	}
	return ch.pointing
}

// isPartOf reports whether a type is named like a part of another. Unrelated objects often share a name.
func isPartOf(part, whole addr.Instance) bool {
	stem := whole.Type[:max(strings.LastIndex(whole.Type, "_"), 0)]
	return part.Type != whole.Type && strings.HasPrefix(part.Type, stem+"_")
}

// textsGivenBy gives a sibling's id and its configured values. An argument or a single block of the
// same name, such as tags, is the sibling's own, unless that is all which the sibling is for.
func (a *analyzer) textsGivenBy(sibling addr.Instance, argument string) map[string]bool {
	given := map[string]bool{}
	texts := value.Texts(value.Attr(a.Index.Live(sibling), "id"))
	for key, member := range value.Members(a.planned.Body(sibling).Value()) {
		oneBlock := value.IsSequence(member) && member.LengthInt() == 1 && value.IsMapping(value.Elements(member)[0])
		if name, _ := key.Name(); name == argument && (value.IsMapping(member) || oneBlock) && !strings.HasSuffix(sibling.Type, argument) {
			continue
		}
		texts = append(texts, meaningful(member)...)
		for inner := range value.Members(member) {
			if name, named := inner.Name(); named {
				texts = append(texts, name)
			}
		}
	}
	for _, text := range texts {
		given[text] = true
	}
	return given
}
