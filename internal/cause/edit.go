package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/lifecycle"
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
		"It is proven where an earlier revision gives the stored value, and for a new or removed block. Any other edit is likely, since the state alone cannot tell an edit from a value that an API respells.",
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
	factorTouched    = 8    // the line differs from that of the revision which gives the stored value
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
	return slices.ContainsFunc(a.Index.Named(text), func(owner addr.Instance) bool {
		return !value.Same(value.Attr(a.Index.Live(owner), "name"), v)
	})
}

// maxIdentified is the size of state above which a mere hint is not worth decoding every object.
const maxIdentified = 2000

// edit turns a settled question into its cause.
func (a *analyzer) edit(ch *instanceChange, l *link) (*Cause, *trace.Trail) {
	if l.missing {
		return a.undoneValue(ch, l), nil
	}
	if c := a.notThatLine(ch, l); c != nil {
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
		a.confirm(c, l)
	default:
		if c = a.supplied(best); c == nil || touched(l.revision(), best) {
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
	a.confirm(c, l)
	if source := a.inputSource(best); source != "" {
		c.cite(source)
	}
	if l.path != nil && l.stored != cty.NilVal && !value.Empty(l.stored) && l.configured != cty.NilVal && l.configured.IsNull() && len(l.path) == 1 {
		c.empties = true
	}
	return c
}

const unconfirmable = "The history cannot confirm this edit: "

// confirm adds what the history says of an edit.
func (a *analyzer) confirm(c *Cause, l *link) {
	found, d := l.found, l.difference
	if found == nil {
		return
	}
	if l.confirmed || len(found.Steps) > 0 && (l.question == nil || touched(l.revision(), l.question.Best)) {
		a.blameStep(c, cmp.Or(l.maker, found.Maker(c.At)))
	}
	switch {
	case l.confirmed && c.newBlock:
		c.grounds |= evidence.Reproduced
	case l.confirmed:
		c.grounds |= evidence.Reproduced
		if c.cite("The earlier configuration gives the old value, and this line has changed since"); d != nil && d.Respelled {
			c.cite("The API stores the new value in the old spelling, so this change will come back after every apply")
			c.Advice = d.respelling.Advice
		}
	case c.grounds&evidence.Reproduced != 0:
		return
	case found.Silence != "" && found.Revision == nil && c.grounds == 0:
		c.cite(unconfirmable + found.Silence)
	}
	if d != nil && d.outdated {
		c.cite("The files here have changed this value again since the plan was made")
	}
	switch {
	case found.Lacked != nil:
		c.qualify(fmt.Sprintf("Commit %.7s of %s sets it back. If that was applied, the plan undoes it", found.Lacked.Commit.Hash, found.Lacked.Branch))
	case found.Disputed:
		c.qualify("Other changes of that commit, or of a later one, seem to have been applied. If this one was too, the API or something outside has set the value back")
	case l.confirmed || d == nil || found.Revision != nil:
	case d.Related != nil:
		c.cite(d.Related.How + ", so the API may instead store it so by itself")
	case d.Surplus && d.HidesDrift:
		c.cite("An edit may have removed it, or something outside may have added it. A saved plan would tell which")
	case d.Surplus && !d.Edited:
		c.cite("An edit may have removed it, or the API or something outside may have added it before the state was last written")
	}
}

// notThatLine returns the cause where a question's best suspect is no edit after all, or else nil.
func (a *analyzer) notThatLine(ch *instanceChange, l *link) *Cause {
	best := l.question.Best
	if c := a.unignored(ch, l); c != nil {
		return c
	}
	if c := a.providerUpgrade(ch, l, best); c != nil || best == nil || best.Kind == invert.Answer {
		return c
	}
	if !best.Module.Downloaded {
		return a.throughUpgrade(ch, l, best)
	}
	// A lookup's old answer holds defaults and positions that its arguments never had.
	if d := a.download(best.Module); ch.Addr.Mode == addr.Managed && a.past != nil && a.agrees(a.past.Revision, ch, l.path) && (d.moved || !d.outgrown) {
		c := a.unexplained(ch, l.path)
		c.cite(a.past.Name + " gives the same value, so the change is not new since then")
		return c
	}
	return nil
}

// unignored returns the cause for a difference that the revision ignored, or nil.
func (a *analyzer) unignored(ch *instanceChange, l *link) *Cause {
	r := l.revision()
	if !a.wasIgnored(r, ch, l.path) || ch.block.Module.Downloaded || l.question.Best != nil && touched(r, l.question.Best) {
		return nil
	}
	c := editAt(ch.header(), "ignore_changes no longer covers "+l.path.Pattern()+", so the configured value takes the live one's place", evidence.Reproduced)
	c.Alternatives = []hcl.Range{ch.place(l.path)}
	a.blame(c, l.found)
	return a.intern(l.path.Head(), c)
}

// wasIgnored reports whether a revision's ignore_changes covered a path, and the present one does not.
func (a *analyzer) wasIgnored(r *evidence.Revision, ch *instanceChange, path plan.Path) bool {
	return r != nil && path != nil && ch.block != nil && !a.ignores(ch, path) && lifecycle.Ignores(r.Config.Resource(ch.Addr.Resource), a.Facts, path)
}
