package cause

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Normalization means that the API keeps another spelling of the same value.
const Normalization Kind = "normalization"

var normalizationKind = Definition{
	Name: Normalization, Verdict: Avoidable, ProvenBy: evidence.Documented | evidence.CameBack,
	Summary: "The API keeps another spelling of the same value.",
	Detail: "The change comes back after every apply. It lies at the argument. A respelling that is known of the type is proven. " +
		"A general one, such as letter case, counts only with evidence that the value was not edited, and is likely unless an earlier plan made the same change.",
	Example: `resource "aws_ebs_volume" "data" {
  kms_key_id = aws_kms_alias.data.arn # read back as the key's own ARN
}
`,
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

func (a *analyzer) owners(identifier string) []cty.Value {
	var owners []cty.Value
	for _, instance := range a.identities()[identifier] {
		owners = append(owners, a.live(instance))
	}
	return owners
}

// normalization returns the cause for a value that the API spells otherwise, or nil. outside says
// that the last apply stored the value as it is configured.
func (a *analyzer) normalization(ch *instanceChange, arg *argument, m trace.Mismatch, outside bool) *Cause {
	path := slices.Concat(plan.Attr(arg.name), m.Path)
	returned := a.cameBack(ch, arg)
	if !outside && !returned && a.past == nil && !a.Facts.HasRespellings(ch.Addr.Type) {
		return nil // a general respelling would lack its evidence
	}
	fact := a.respelling(ch, path, m)
	switch {
	case fact == nil && (!returned || outside):
		return nil
	case fact == nil:
		return a.intern(path.Pattern(), &Cause{
			Kind: Normalization, grounds: evidence.CameBack, At: placeOf(ch, path, m.Node),
			Summary:  "The provider stores " + path.Pattern() + " otherwise than it is written, so the change comes back after every apply",
			Evidence: []string{cameBack}, Advice: "write the value as it is stored (tfblame fix)",
		})
	case fact.General && !outside && !returned && !a.past.unedited(ch, arg):
		return nil
	}
	return a.respelled(ch, path, placeOf(ch, path, m.Node), fact, returned)
}

const cameBack = "The earlier plan made the same change, and it is back"

func (a *analyzer) respelled(ch *instanceChange, path plan.Path, at hcl.Range, fact *facts.Respelling, returned bool) *Cause {
	// The argument that a value moves to differs too, for the same reason.
	for _, l := range ch.links {
		if l.cause != nil && l.cause.Respelling == fact && !fact.General && l.path.Head() != path.Head() {
			return l.cause
		}
	}
	c := &Cause{Kind: Normalization, grounds: evidence.Documented.If(!fact.General && !fact.Assumed) | evidence.CameBack.If(returned), At: at, Summary: strings.TrimSuffix(fact.Summary, "."), Advice: fact.Advice, Respelling: fact}
	if returned {
		c.Evidence = []string{cameBack}
	}
	return a.intern("", c)
}

// placeOf is the argument that holds a part of a block, where that is written in the block itself.
func placeOf(ch *instanceChange, path plan.Path, n *trace.Node) hcl.Range {
	at := n.Range()
	if block := ch.block.Block; block != nil && at.Filename == ch.block.Header.Filename && block.Range().ContainsOffset(at.Start.Byte) && !n.Missing() {
		return at
	}
	return ch.place(path)
}

// cameBack reports whether the earlier plan, which has been applied, made the very same change.
func (a *analyzer) cameBack(ch *instanceChange, arg *argument) bool {
	if a.Earlier == nil {
		return false
	}
	if a.earlier == nil {
		a.earlier = map[addr.Instance]*plan.Change{}
		for _, change := range a.Earlier.Changes {
			a.earlier[change.Addr] = change
		}
	}
	earlier := a.earlier[ch.Addr]
	if earlier == nil || earlier.Action == plan.NoOp || earlier.After == nil {
		return false
	}
	planned := value.Attr(earlier.After.Value(), arg.attribute)
	return !value.Alike(value.Attr(earlier.Before.Value(), arg.attribute), planned) && value.Render(planned) == value.Render(arg.after)
}
