package cause

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/diff"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// driftWords are what a drift's summary is made of. One cause stands for every element and instance.
type driftWords struct {
	verb     string
	elements []string
	seen     map[string]bool
}

const verbGiven = "given"

// noteDrift words a cause anew with one more difference.
func (a *analyzer) noteDrift(c *Cause, d *difference) {
	verb, w := "changed", &c.outside
	switch {
	case d.Kind == trace.Lacking:
		verb = verbGiven
	case d.Surplus:
		verb = "added"
	case d.Stored.IsNull():
		verb = "removed"
	}
	if w.verb == "" {
		w.verb, w.seen = verb, map[string]bool{}
	} else if w.verb != verb {
		w.verb = "changed"
	}
	what := w.verb
	if w.verb == verbGiven {
		if element := a.elementName(d); !w.seen[element] {
			w.seen[element], w.elements = true, append(w.elements, element)
		}
		what += " " + firstFew(w.elements)
	}
	if !d.Refreshed {
		what = "probably " + what
	}
	c.Summary = d.path.Pattern() + " was " + what + " outside this configuration, and the plan reverts that"
}

// elementName names the stored element that the configuration lacks, as far as it is no secret.
func (a *analyzer) elementName(d *difference) string {
	const nameless = "another element"
	if a.Secrets().Hides(d.ch.Change, d.path) {
		return nameless
	}
	if _, plain := value.Text(d.Stored); plain {
		return a.Secrets().Show(d.ch.Change, d.path, d.Stored)
	}
	var fields []string
	for _, field := range diff.Identity(d.Stored) {
		fields = append(fields, field.Path.Pattern()+" = "+a.Secrets().Show(d.ch.Change, slices.Concat(d.path, field.Path), field.Value))
	}
	if len(fields) == 0 {
		return nameless
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}
