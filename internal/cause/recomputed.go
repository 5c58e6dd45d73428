package cause

import (
	"slices"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Recomputed means that an update in place makes an attribute unknown, and that alone replaces something else.
const Recomputed Kind = "recomputed"

var recomputedKind = Definition{
	Name: Recomputed, Verdict: Review, ProvenBy: evidence.Traced, ByLine: true,
	Summary: "An update in place makes an attribute unknown, and that alone replaces something else.",
	Detail:  "It lies at the reference to the attribute.",
	Example: `resource "random_id" "suffix" {
  keepers = { name = terraform_data.settings.output.name } # unknown whenever any input changes
}
`,
}

// throughUpdate follows a link to a computed attribute of something that is updated in place.
func (a *analyzer) throughUpdate(ch *instanceChange, l *link, from *instanceChange) []Reason {
	path := l.source.Path
	before, after := from.Before.Value(), from.After.Value()
	if argument, ok := a.Facts.Traits(from.Addr.Type).Mirrors[path.Head()]; ok {
		mirrored := slices.Concat(plan.Attr(argument), path[1:])
		if !value.Same(value.At(before, mirrored...), value.At(after, mirrored...)) {
			return a.reasonsAt(from, mirrored)
		}
	}
	alone := !slices.ContainsFunc(ch.links, func(other *link) bool {
		return other.forces && (other.source == nil || other.source.Instance != from.Addr)
	})
	if ch.Action != plan.Replace || !l.forces || l.trigger || !alone || value.At(after, path...).IsWhollyKnown() {
		return a.actionReasons(from)
	}
	at := ch.place(l.path)
	if reference := l.trail.Owned(); reference != nil {
		at, l.trail = reference.At, reference.Next
	}
	name := from.Addr.Resource.Static().String()
	c := a.intern("", &Cause{
		Kind: Recomputed, grounds: evidence.Traced, At: at,
		Summary: "An update of " + name + " makes its " + path.Head() + " unknown, and that alone forces a replacement",
		Advice:  "refer to an attribute that the update leaves known, such as the argument itself",
	})
	return []Reason{{Cause: c, Last: &Step{Text: from.Addr.String() + " is updated in place"}}}
}
