package cause

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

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
	case s.Kind == invert.Answer, s.Kind == invert.Given:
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

// edit turns a settled doubt into its cause.
func (a *analyzer) edit(s *subject, l *link) (*Cause, *trace.Trail) {
	if c := a.fromPast(s, l); c != nil {
		return c, nil
	}
	doubt := l.doubt
	best := doubt.Best
	if best == nil || !doubt.Strong && len(doubt.Rivals) > 1 && best.Kind != invert.Answer {
		return a.undecided(s, l), nil
	}
	var c *Cause
	switch {
	case best.Kind == invert.Answer:
		c = a.answered(s, l, best)
	case best.Module.Downloaded:
		c = a.moduleUpgrade(best.Module, best.At, a.describe(s, l, best))
	case best.Kind == invert.Added && best.Node == nil:
		c = a.blockIsNew(best.At, best.Name, best.Exact && len(doubt.Suspects) == 1)
	default:
		if c = a.supplied(best); c == nil || a.past.touched(best) {
			c = a.edited(s, l, best)
		}
	}
	for _, rival := range doubt.Rivals {
		if !rival.Module.Downloaded && !slices.Contains(c.Alternatives, rival.At) && len(c.Starts) == 0 {
			c.Alternatives = append(c.Alternatives, rival.At)
		}
	}
	return c, best.Trail
}

func (a *analyzer) edited(s *subject, l *link, best *invert.Suspect) *Cause {
	c := &Cause{Kind: Edit, At: best.At}
	if c = a.intern("", c); c.Summary == "" {
		c.Summary = a.describe(s, l, best)
	}
	if a.past.confirms(s, l, best) && !c.Proven {
		c.Proven, c.Evidence = true, append(c.Evidence, "The earlier configuration gives the old value, and this line has changed since")
	}
	if origin := a.origin(best); origin != "" && len(c.Starts) == 0 {
		c.Evidence = append(c.Evidence, origin)
	}
	if l.path != nil && l.stored != cty.NilVal && !value.Empty(l.stored) && l.configured != cty.NilVal && l.configured.IsNull() && len(l.path) == 1 {
		c.empties = true
	}
	return c
}

var lastIndex = regexp.MustCompile(`\[\d+\]$`)

// describe says in a phrase what was edited.
func (a *analyzer) describe(s *subject, l *link, best *invert.Suspect) string {
	subject := l.path.String()
	if l.path == nil {
		subject = "the instances of " + s.Addr.Resource.Static().String()
	}
	name := a.nameAt(best)
	if l.doubt.Absorbed && name != "" {
		subject = name
	}
	switch best.Kind {
	case invert.Added:
		if name == "" || best.Trail == nil && l.path != nil {
			name = subject
		}
		if best.Name == "" {
			return lastIndex.ReplaceAllString(name, "") + " has a new element"
		}
		return name + " is new"
	case invert.Removed:
		switch {
		case best.Name != "" && name != "" && name != best.Name && best.Trail != nil:
			return name + " no longer has " + best.Name
		case best.Name != "" && best.Trail == nil && l.path != nil:
			return subject + " is no longer set"
		case best.Name != "":
			return best.Name + " is no longer set"
		case best.Old != cty.NilVal && !value.IsCollection(best.Old):
			return cmp.Or(name, subject) + " no longer holds " + a.show(s, l, best, best.Old)
		}
		return cmp.Or(name, subject) + " has lost an element"
	case invert.Redirected:
		return "The expression for " + subject + " gives another value than was applied"
	case invert.Given:
		name = "var." + best.Name
	}
	if best.Trail == nil && l.path != nil {
		name = subject
	}
	name = cmp.Or(name, "The value behind "+subject)
	switch now := best.Node.Value(); {
	case best.Old != cty.NilVal && best.Old.IsNull():
		return name + " is new"
	case best.Old == cty.NilVal || !now.IsKnown() || best.At.Start.Line != best.Node.Range().End.Line && best.Kind == invert.Changed || a.Plan.Partial() && a.Secrets.Hides(s.Change, l.path):
		return name + " has changed"
	case a.show(s, l, best, best.Old) == secret.Mask:
		return name + " has changed"
	case best.Node.IsKey():
		return name + " had the key " + a.show(s, l, best, best.Old)
	case best.Kind == invert.Given && now.Type() == cty.String && best.Old.Type().IsPrimitiveType():
		// The command line and the environment give every value as text.
		if typed, err := convert.Convert(now, best.Old.Type()); err == nil {
			now = typed
		}
		return name + " changes from " + a.show(s, l, best, best.Old) + " to " + a.show(s, l, best, now)
	case best.Old.Type() == cty.String && now.Type() != cty.String && !now.IsNull():
		old, _ := convert.Convert(best.Old, now.Type())
		return name + " changes from " + a.show(s, l, best, cmp.Or(old, best.Old)) + " to " + a.show(s, l, best, now)
	default:
		return name + " changes from " + a.show(s, l, best, best.Old) + " to " + a.show(s, l, best, now)
	}
}

// show renders a value that the suspect's line has or had.
func (a *analyzer) show(s *subject, l *link, best *invert.Suspect, v cty.Value) string {
	if best.Node.Sensitive() || strings.Contains(a.Secrets.Line(best.At.Filename, best.At.Start.Line), secret.Mask) ||
		best.Kind == invert.Given && a.Secrets.HidesVariable(best.Name) {
		return secret.Mask
	}
	path := l.path
	if path == nil {
		path = plan.Attr("")
	}
	return a.Secrets.Show(s.Change, path, v)
}
