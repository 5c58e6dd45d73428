package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// gatherLikeness asks whether the stored value may be the API's own form of the configured one.
func (a *analyzer) gatherLikeness(d *difference) {
	m := d.Mismatch
	// Plan text shows what it does not let us evaluate, and leaves the same parts out of both documents.
	if _, isDocument := value.Document(m.Stored); (!m.Node.Known() || isDocument && d.HidesDrift) && m.Planned != cty.NilVal && m.Planned.IsWhollyKnown() {
		m.Node = trace.Fixed(m.Planned)
	}
	d.respelling = a.respelling(d.ch, d.path, m)
	if written, moved, ok := a.readBackElsewhere(d); ok {
		d.written, d.Related = written, &evidence.Likeness{How: "The value is read back under another argument"}
		d.respelling = cmp.Or(d.respelling, a.respelling(d.ch, written, moved))
	}
	fact := d.respelling
	d.Respelled = fact != nil && !fact.General
	d.FilledIn = d.HidesDrift && a.onlyFilledIn(d.ch)
	switch {
	case d.Related != nil:
	case a.isOtherAttribute(d):
		d.Related = &evidence.Likeness{How: "The stored value is another attribute of the object that the argument refers to", Telling: true}
	case (d.Surplus || d.vague && evidence.Blank(d.Planned)) && evidence.Blank(d.Stored):
		d.Related = &evidence.Likeness{How: "The API stores an empty value where none is set"}
	case d.reorderedList() != nil:
		d.Related, d.written = evidence.Reordered(), d.reorderedList()
	default:
		d.Related = evidence.Related(m.Node.Value(), m.Stored)
	}
	if d.Related == nil && fact != nil {
		d.Related = &evidence.Likeness{How: strings.TrimSuffix(fact.Summary, "."), Telling: true}
	}
}

func (a *analyzer) respelling(ch *instanceChange, path plan.Path, m trace.Mismatch) *facts.Respelling {
	spelling := facts.Spelling{
		Type: ch.Addr.Type, Argument: path.Pattern(), Configured: m.Node.Value(), Stored: m.Stored,
		Holder: m.Holder, Object: ch.Before.Value(), Owner: a.owners,
	}
	if m.Kind == trace.Lacking {
		spelling.Configured = value.Null
	}
	if m.Holder.IsNull() {
		spelling.Holder, spelling.Planned = spelling.Object, ch.After.Value()
	}
	return a.Facts.Respelled(spelling)
}

// isRespelled reports whether the provider would have stored a value as the state has it.
func (a *analyzer) isRespelled(ch *instanceChange, path plan.Path, m trace.Mismatch) bool {
	likeness := evidence.Related(m.Node.Value(), m.Stored)
	return m.Cosmetic() || likeness != nil && likeness.Telling || a.respelling(ch, path, m) != nil
}

func (a *analyzer) owners(identifier string) []cty.Value {
	var owners []cty.Value
	for _, instance := range a.Index.Named(identifier) {
		owners = append(owners, a.Index.Live(instance))
	}
	return owners
}

// isOtherAttribute reports whether the argument refers to one attribute of an object, and the state holds another.
func (a *analyzer) isOtherAttribute(d *difference) bool {
	source := d.Node.Core.Source
	if d.Node.Core.Op != trace.OpSource || source.Kind != trace.Attribute || !isDistinctive(d.Stored) {
		return false
	}
	for _, attribute := range value.Members(a.object(source.Instance)) {
		if value.Same(attribute, d.Stored) {
			return true
		}
	}
	return false
}

// isDistinctive reports whether a value is a text that two arguments would hardly share by chance.
func isDistinctive(v cty.Value) bool {
	text, _ := value.Text(v)
	_, isNumber := value.Number(v)
	_, isBool := value.Bool(v)
	// A long number is an id, unless it is round, as sizes and periods are.
	return len(text) > 2 && (!isNumber || len(text) > len("65535") && !strings.HasSuffix(text, "00")) && !isBool && text != plan.Masked
}

// findReorderedList leads to the list around the part that holds what is stored in another order, or is nil.
func (d *difference) findReorderedList() plan.Path {
	for i, step := range d.Path {
		if !isIndex(step) || d.Kind != trace.Differs && d.Kind != trace.Unset {
			continue
		}
		members, stored := d.arg.old.At(d.Path[:i]...).Members(), value.Elements(value.At(d.stored, d.Path[:i]...))
		if len(members) > maxCandidates || len(stored) != len(value.Elements(value.At(d.arg.after, d.Path[:i]...))) || inOrder(members, stored) {
			continue
		}
		if !slices.ContainsFunc(stored, func(element cty.Value) bool { return !inOrder(members, []cty.Value{element}) }) {
			return d.path[:i+1]
		}
	}
	return nil
}

// inOrder reports whether the members give the stored elements in their order. Plan text shows only some.
func inOrder(members []*trace.Node, stored []cty.Value) bool {
	for _, member := range members {
		if len(stored) > 0 && member.Known() && shows(stored[0], member.Value()) {
			stored = stored[1:]
		}
	}
	return len(stored) == 0
}

// shows reports whether a value of the plan could be the configured one, less what plan text hides and with
// what the provider adds.
func shows(shown, configured cty.Value) bool {
	if document, ok := value.Document(shown); ok {
		own, _ := value.Document(configured)
		return shows(document, own)
	}
	if !value.IsCollection(shown) || !value.IsCollection(configured) {
		text, _ := value.Text(shown)
		return !shown.IsKnown() || !configured.IsKnown() || configured.IsNull() || text == plan.Masked || text == plan.MaskedChanged || value.Alike(shown, configured)
	}
	for key, member := range value.Members(shown) {
		if isIndex(key) && !slices.ContainsFunc(value.Elements(configured), func(element cty.Value) bool { return shows(member, element) }) ||
			!isIndex(key) && !shows(member, value.At(configured, key)) {
			return false
		}
	}
	return true
}

// onlyFilledIn reports whether all that differs in an object is arguments and blocks that are not written.
func (a *analyzer) onlyFilledIn(ch *instanceChange) bool {
	if ch.filledIn == nil {
		only := !slices.ContainsFunc(a.differingArguments(ch), func(arg *argument) bool {
			return slices.ContainsFunc(trace.Mismatches(arg.old, arg.before, arg.after), func(m trace.Mismatch) bool {
				return (m.Kind != trace.Unset || value.IsMapping(m.Stored) && (m.Planned == cty.NilVal || m.Planned.IsKnown())) && (m.Kind != trace.Lacking || !m.Node.IsBlocks())
			})
		})
		ch.filledIn = &only
	}
	return *ch.filledIn
}

// readBackElsewhere finds, for either of the two arguments, a value that is written in one and stored
// in the one beside it. It gives the path and the mismatch of the written one.
func (a *analyzer) readBackElsewhere(d *difference) (plan.Path, trace.Mismatch, bool) {
	at := len(d.path) - 1
	for isIndex(d.path[at]) {
		at--
	}
	block, holder := a.applied.Body(d.ch.Addr), d.ch.Before.Value()
	if at > 0 {
		block, holder = d.arg.old.At(d.path[1:at]...), d.Holder
	}
	movesTo := func(from, to addr.Key) bool {
		written, there, here := value.Texts(block.Member(from).Value()), value.Texts(value.At(holder, to)), value.Texts(value.At(holder, from))
		return slices.ContainsFunc(written, func(text string) bool {
			return isDistinctive(cty.StringVal(text)) && slices.Contains(there, text) && !slices.Contains(here, text) && !slices.Contains(value.Texts(block.Member(to).Value()), text)
		})
	}
	if block == nil || d.vague || at > 0 && (block.Core.Collection == nil || !block.Core.Collection.Block) && !slices.ContainsFunc(d.path[:at], isIndex) {
		return nil, trace.Mismatch{}, false
	}
	for other := range value.Members(holder) {
		switch own := d.path[at]; {
		case !d.Surplus && value.Empty(d.Stored) && movesTo(own, other) && a.planChanges(d, at, other):
			return d.path, d.Mismatch, true
		case d.Surplus && movesTo(other, own):
			return d.path[:at].With(other), trace.Mismatch{Node: block.Member(other), Stored: value.At(holder, other), Holder: holder}, true
		}
	}
	return nil, trace.Mismatch{}, false
}

// planChanges reports whether the plan alters the argument beside a top-level one. One that it leaves
// alone, such as an id, merely happens to hold the value.
func (a *analyzer) planChanges(d *difference, depth int, other addr.Key) bool {
	after := value.At(d.ch.After.Value(), other)
	return depth > 0 || after.IsKnown() && !value.Alike(value.At(d.ch.Before.Value(), other), after)
}

func isIndex(key addr.Key) bool {
	_, is := key.Index()
	return is
}
