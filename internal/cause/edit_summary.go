package cause

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

var lastIndex = regexp.MustCompile(`\[\d+\]$`)

// describe says in a phrase what was edited.
func (a *analyzer) describe(ch *instanceChange, l *link, best *invert.Suspect) string {
	argument := l.path.String()
	if l.path == nil {
		argument = "the instances of " + ch.Addr.Resource.Static().String()
	}
	name := a.nameAt(best)
	if l.question.Absorbed && name != "" {
		argument = name
	}
	switch best.Kind {
	case invert.Added:
		if name == "" || best.Trail == nil && l.path != nil {
			name = argument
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
			return argument + " is no longer set"
		case best.Name != "":
			return best.Name + " is no longer set"
		case best.Old != cty.NilVal && !value.IsCollection(best.Old):
			return cmp.Or(name, argument) + " no longer holds " + a.show(ch, l, best, best.Old)
		}
		return cmp.Or(name, argument) + " has lost an element"
	case invert.Redirected:
		return "The expression for " + argument + " gives another value than was applied"
	case invert.Given:
		name = "var." + best.Name
	}
	if best.Trail == nil && l.path != nil {
		name = argument
	}
	name = cmp.Or(name, "The value behind "+argument)
	switch now := best.Node.Value(); {
	case best.Old != cty.NilVal && best.Old.IsNull():
		return name + " is new"
	case best.Old == cty.NilVal || !now.IsKnown() || best.At.Start.Line != best.Node.Range().End.Line && best.Kind == invert.Changed || a.Plan.Partial() && a.Secrets.Hides(ch.Change, l.path):
		return name + " has changed"
	case a.show(ch, l, best, best.Old) == secret.Mask:
		return name + " has changed"
	case best.Node.IsKey():
		return name + " had the key " + a.show(ch, l, best, best.Old)
	case best.Kind == invert.Given && now.Type() == cty.String && best.Old.Type().IsPrimitiveType():
		// The command line and the environment give every value as text.
		if typed, err := convert.Convert(now, best.Old.Type()); err == nil {
			now = typed
		}
		return name + " changes from " + a.show(ch, l, best, best.Old) + " to " + a.show(ch, l, best, now)
	case best.Old.Type() == cty.String && now.Type() != cty.String && !now.IsNull():
		old, _ := convert.Convert(best.Old, now.Type())
		return name + " changes from " + a.show(ch, l, best, cmp.Or(old, best.Old)) + " to " + a.show(ch, l, best, now)
	default:
		return name + " changes from " + a.show(ch, l, best, best.Old) + " to " + a.show(ch, l, best, now)
	}
}

// show renders a value that the suspect's line has or had.
func (a *analyzer) show(ch *instanceChange, l *link, best *invert.Suspect, v cty.Value) string {
	if best.Node.Sensitive() || strings.Contains(a.Secrets.Line(best.At.Filename, best.At.Start.Line), secret.Mask) ||
		best.Kind == invert.Given && a.Secrets.HidesVariable(best.Name) {
		return secret.Mask
	}
	path := l.path
	if path == nil {
		path = plan.Attr("")
	}
	return a.Secrets.Show(ch.Change, path, v)
}
