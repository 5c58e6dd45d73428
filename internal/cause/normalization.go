package cause

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

func (a *analyzer) respelling(s *subject, path plan.Path, m trace.Mismatch) *facts.Respelling {
	spelling := facts.Spelling{
		Type: s.Addr.Type, Argument: path.Pattern(), Configured: m.Node.Value(), Stored: m.Stored,
		Holder: m.Holder, Object: s.Before.Value(), Owner: a.owners,
	}
	if m.Kind == trace.Lacking {
		spelling.Configured = value.Null
	}
	if m.Holder.IsNull() {
		spelling.Holder, spelling.Planned = spelling.Object, s.After.Value()
	}
	return a.Facts.Respelled(spelling)
}

func (a *analyzer) owners(identifier string) []cty.Value {
	var owners []cty.Value
	for _, instance := range a.identities()[identifier] {
		owners = append(owners, a.live(instance))
	}
	return owners
}

// normalization returns the cause for a value that the API spells otherwise, or nil. outside says
// that the last apply stored the value as it is configured.
func (a *analyzer) normalization(s *subject, arg *argument, m trace.Mismatch, outside bool) *Cause {
	path := slices.Concat(plan.Attr(arg.name), m.Path)
	returned := a.cameBack(s, arg)
	if !outside && !returned && a.past == nil && !a.Facts.HasRespellings(s.Addr.Type) {
		return nil // a general respelling would lack its evidence
	}
	fact := a.respelling(s, path, m)
	switch {
	case fact == nil && (!returned || outside):
		return nil
	case fact == nil:
		return a.intern(path.Pattern(), &Cause{
			Kind: Normalization, Proven: true, At: placeOf(s, path, m.Node),
			Summary:  "The provider stores " + path.Pattern() + " otherwise than it is written, so the change comes back after every apply",
			Evidence: []string{cameBack}, Advice: "write the value as it is stored (tfblame fix)",
		})
	case fact.General && !outside && !returned && !a.past.unedited(s, arg):
		return nil
	}
	return a.respelled(s, path, placeOf(s, path, m.Node), fact, returned)
}

const cameBack = "The earlier plan made the same change, and it is back"

func (a *analyzer) respelled(s *subject, path plan.Path, at hcl.Range, fact *facts.Respelling, returned bool) *Cause {
	// The argument that a value moves to differs too, for the same reason.
	for _, l := range s.links {
		if l.cause != nil && l.cause.Respelling == fact && !fact.General && l.path.Head() != path.Head() {
			return l.cause
		}
	}
	c := &Cause{Kind: Normalization, Proven: !fact.General && !fact.Assumed || returned, At: at, Summary: strings.TrimSuffix(fact.Summary, "."), Advice: fact.Advice, Respelling: fact}
	if returned {
		c.Evidence = []string{cameBack}
	}
	return a.intern("", c)
}

// placeOf is the argument that holds a part of a block, where that is written in the block itself.
func placeOf(s *subject, path plan.Path, n *trace.Node) hcl.Range {
	at := n.Range()
	if block := s.block.Block; block != nil && at.Filename == s.block.Header.Filename && block.Range().ContainsOffset(at.Start.Byte) && !n.Missing() {
		return at
	}
	return s.place(path)
}

// cameBack reports whether the earlier plan, which has been applied, made the very same change.
func (a *analyzer) cameBack(s *subject, arg *argument) bool {
	if a.Earlier == nil {
		return false
	}
	if a.earlier == nil {
		a.earlier = map[addr.Instance]*plan.Change{}
		for _, change := range a.Earlier.Changes {
			a.earlier[change.Addr] = change
		}
	}
	earlier := a.earlier[s.Addr]
	if earlier == nil || earlier.Action == plan.NoOp || earlier.After == nil {
		return false
	}
	planned := value.Attr(earlier.After.Value(), arg.attribute)
	return !value.Alike(value.Attr(earlier.Before.Value(), arg.attribute), planned) && value.Render(planned) == value.Render(arg.after)
}
