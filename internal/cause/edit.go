package cause

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Edit means that the configuration or an input differs from what was applied.
const Edit Kind = "edit"

var editKind = Definition{
	Name: Edit, Verdict: Intended, ProvenBy: evidence.Reproduced | evidence.Blocks | evidence.Stated,
	Summary: "The configuration or an input differs from what was applied.",
	Detail: "It lies at the literal or reference that gives the new value, at the header of a new block, or at the block or collection from which something was removed. " +
		"A new or removed block is proven. Any other edit is likely until an earlier revision confirms it, since the state alone cannot tell an edit from a value that an API respells.",
	Example: `variable "cidr" {
  default = "10.1.0.0/16" # was 10.0.0.0/16: the VPC and all inside it are replaced
}
`,
}

// editAt makes every cause of the kind.
func editAt(at hcl.Range, summary string, grounds evidence.Grounds) *Cause {
	return &Cause{Kind: Edit, At: at, Summary: summary, grounds: grounds}
}

// Factors by which a suspect's weight follows from where it lies.
const (
	factorDownloaded = 0.05 // an edit there takes a new version
	factorUpgraded   = 0.7  // and the version is known to be new
	factorHardCoded  = 0.25 // few people write out the id of an object that they manage
	factorTouched    = 8    // the line differs from the base revision's
)

func (a *analyzer) prior(s *invert.Suspect) float64 {
	factor := 1.0
	switch {
	case s.Kind == invert.Answer && a.Plan.Form == plan.Saved:
		factor = 0.5 // the lookup is new
	case s.Kind == invert.Answer, s.Kind == invert.Given, s.Kind == invert.Clock:
	case a.upgraded(s.Module):
		factor = factorUpgraded
	case a.keptVersion(s.Module):
		factor = factorDownloaded * factorDownloaded
	case s.Module.Downloaded, config.InSource(s.At.Filename):
		factor = factorDownloaded
	case a.past.touched(s):
		factor = factorTouched
	}
	if s.Kind != invert.Redirected && s.Kind != invert.Answer && s.Old != cty.NilVal && a.isGeneratedID(s.Old) {
		factor *= factorHardCoded
	}
	return factor
}

// isGeneratedID reports whether a value is the id that a provider made up for an object in the state.
func (a *analyzer) isGeneratedID(v cty.Value) bool {
	text, _ := value.Text(v)
	if !strings.ContainsAny(text, "0123456789") || !strings.ContainsAny(text, "-:/") || len(a.Plan.Prior) > maxIdentified {
		return false
	}
	return slices.ContainsFunc(a.identities()[text], func(owner addr.Instance) bool {
		return !value.Same(value.Attr(a.live(owner), "name"), v)
	})
}

// maxIdentified is the size of state above which a mere hint is not worth decoding every object.
const maxIdentified = 2000

// edit turns a settled question into its cause.
func (a *analyzer) edit(ch *instanceChange, l *link) (*Cause, *trace.Trail) {
	if c := a.fromPast(ch, l); c != nil {
		return c, nil
	}
	question := l.question
	best := question.Best
	if best == nil || !question.Strong && len(question.Rivals) > 1 && best.Kind != invert.Answer {
		return a.undecided(ch, l), nil
	}
	var c *Cause
	switch {
	case best.Kind == invert.Clock:
		c = a.timePassed(best.Source)
	case best.Kind == invert.Answer:
		c = a.answered(ch, l, best)
	case best.Module.Downloaded:
		c = a.moduleUpgrade(best.Module, best.At, a.describe(ch, l, best))
	case best.Kind == invert.Added && best.Node == nil:
		c = a.blockIsNew(best.At, best.Name, best.Exact && len(question.Suspects) == 1)
	default:
		if c = a.supplied(best); c == nil || a.past.touched(best) {
			c = a.edited(ch, l, best)
		}
	}
	for _, rival := range question.Rivals {
		if !rival.Module.Downloaded && !slices.Contains(c.Alternatives, rival.At) && len(c.Starts) == 0 {
			c.Alternatives = append(c.Alternatives, rival.At)
		}
	}
	return c, best.Trail
}

func (a *analyzer) edited(ch *instanceChange, l *link, best *invert.Suspect) *Cause {
	c := a.intern("", editAt(best.At, "", 0))
	a.noteEdit(c, ch, l, best)
	if a.past.confirms(ch, l, best) {
		c.grounds |= evidence.Reproduced
		c.cite("The earlier configuration gives the old value, and this line has changed since")
	}
	if origin := a.inputSource(best); origin != "" && len(c.Starts) == 0 {
		c.Evidence = append(c.Evidence, origin)
	}
	if l.path != nil && l.stored != cty.NilVal && !value.Empty(l.stored) && l.configured != cty.NilVal && l.configured.IsNull() && len(l.path) == 1 {
		c.empties = true
	}
	return c
}
