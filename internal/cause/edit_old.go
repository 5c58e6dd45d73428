package cause

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// withTrueOld takes a suspect's old value away unless the earlier nodes had it. That value is only what
// would explain the state, so the line may never have had it.
func (a *analyzer) withTrueOld(ch *instanceChange, l *link, s *invert.Suspect, earlier []*trace.Node) *invert.Suspect {
	if s.Kind != invert.Changed || s.Old == cty.NilVal || l.found.Revision == nil {
		return s
	}
	corrected := *s
	corrected.Old = cty.NilVal
	whole := l.stored != cty.NilVal && value.Same(l.stored, s.Old)
	switch d := l.difference; {
	case whole && len(earlier) == 1 && earlier[0].Value().IsNull():
		corrected.Old = value.Null // the provider gave the stored value
		return &corrected
	case d != nil && len(d.stablePath()) < len(d.Path) && len(l.found.Steps) > 1:
		// One element that went and another that came look like one that changed.
		find := a.stepThat(ch, l)
		if went, came := find(s.Old, -1), find(s.Node.Value(), +1); went != nil && came != nil && went != came {
			return &corrected
		}
	}
	if whole {
		return s
	}
	old, plain := value.Text(s.Old)
	had := !plain || len(earlier) == 0
	for _, n := range earlier {
		n.Walk(func(at *trace.Node, _ bool) {
			text, _ := value.Text(at.Value())
			had = had || value.Alike(at.Value(), s.Old) || at.Op == trace.OpLiteral && strings.Contains(text, old)
		})
	}
	if had {
		return s
	}
	return &corrected
}

// stillWritten reports whether the old value that a suspect is said to have had stands in a local value
// which is unedited, and no longer feeds the argument. The edit then lies in what chose that one.
func stillWritten(r *evidence.Revision, s *invert.Suspect, earlier []*trace.Node, is map[string]int) (stands bool) {
	if s.Kind != invert.Changed || s.Old == cty.NilVal || is[value.Render(s.Old)] > 0 {
		return false
	}
	lost := false
	for _, n := range earlier {
		n.Walk(func(at *trace.Node, _ bool) {
			if at.Op != trace.OpLiteral || !value.Same(at.Value(), s.Old) {
				return
			}
			place := at.Range()
			lost = lost || r.Diff(place.Filename).Lost(place.Start.Line, place.End.Line)
			stands = stands || inAny(at.Module().Locals, at)
		})
	}
	return stands && !lost
}

func inAny(attributes hclsyntax.Attributes, n *trace.Node) bool {
	for _, attribute := range attributes {
		if attribute.SrcRange.Overlaps(n.Range()) {
			return true
		}
	}
	return false
}

// movedHolder finds the collection that has lost a member, where the diff cannot since the collection has
// been moved or rewritten. The revision has one with the lost member and some of those that stay.
func (a *analyzer) movedHolder(ch *instanceChange, l *link, r *evidence.Revision) (holder *invert.Suspect) {
	q := l.question
	if l.found.Revision == nil || l.path == nil || q.Best == nil || q.Best.Kind != invert.Removed {
		return nil
	}
	old := a.at(r.World(), ch, l.path[:1])
	for i := range q.Suspects {
		s := &q.Suspects[i]
		switch {
		case s.Kind != invert.Removed:
		case old == nil, touched(r, s):
			return nil
		case s.Node.Op != trace.OpCollection || !r.Touches(s.Node.Range()) || !heldWithOthers(old, s):
		case holder != nil && holder.At != s.At:
			return nil
		default:
			holder = s
		}
	}
	return holder
}

func heldWithOthers(old *trace.Node, s *invert.Suspect) (held bool) {
	has := func(collection cty.Value, key addr.Key, member cty.Value) bool {
		if name, _ := key.Name(); name != "" {
			return !value.At(collection, key).IsNull()
		}
		return member != cty.NilVal && slices.ContainsFunc(value.Elements(collection), func(element cty.Value) bool { return value.Alike(element, member) })
	}
	old.Walk(func(at *trace.Node, _ bool) {
		_, merged := at.Expr.(*hclsyntax.FunctionCallExpr)
		if at.Op != trace.OpCollection || merged || at.Expr == nil && !at.Collection.Block || !has(at.Value(), addr.NameKey(s.Name), s.Old) {
			return
		}
		for key, member := range value.Members(s.Node.Value()) {
			held = held || has(at.Value(), key, member)
		}
	})
	return held
}
