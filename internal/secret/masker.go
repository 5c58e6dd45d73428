// Package secret keeps sensitive values out of all that tfblame prints.
//
// A Masker works out what is secret in one configuration and one plan: by the plan's marks, by a
// provider's schema, by a name, or by what a value is made from. It masks a value or a line where it
// stands. The Gate then searches all output for the same secrets, wherever else they got to.
package secret

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Mask stands in for a sensitive value.
const Mask = "(sensitive)"

const maxShown = 120

// Masker hides the secrets of one configuration and one plan. It is not safe for concurrent use.
type Masker struct {
	config *config.Config
	plan   *plan.Plan
	facts  *facts.Facts

	texts *texts
	// hidden holds the parts of source lines that are not shown, by file and line.
	hidden map[string]map[int]int
	// derived lists, for each instance, the arguments that are made from secrets. Its paths have no indexes.
	derived map[addr.Instance][]addr.Path
	// variables are the root variables that are secret by what they are used for.
	variables map[string]bool
	// mapKeys are the keys of secret maps, until learnKeys has judged them.
	mapKeys []string
	flow    *flow // nil without a configuration
}

// New finds the secrets. The configuration and the plan may each be nil.
func New(cfg *config.Config, p *plan.Plan, known *facts.Facts) *Masker {
	return SearchPlan(p, known).Finish(cfg, index.New(p, known))
}

// Earlier takes in the secrets of an earlier configuration or plan of the same stack, either of which
// may be nil. It gives the Masker for that configuration's lines. What is secret in one is so in both.
func (m *Masker) Earlier(cfg *config.Config, p *plan.Plan) *Masker {
	return searchPlan(p, m.facts, m.texts, m.variables).Finish(cfg, index.New(p, m.facts))
}

// Pending is the part of New that needs the plan alone, and so can run beside other work on the configuration.
type Pending struct{ masker *Masker }

// SearchPlan finds the secrets that the plan shows to be such.
func SearchPlan(p *plan.Plan, known *facts.Facts) Pending {
	return searchPlan(p, known, newTexts(), map[string]bool{})
}

func searchPlan(p *plan.Plan, known *facts.Facts, found *texts, variables map[string]bool) Pending {
	m := &Masker{
		plan: p, facts: known, texts: found, variables: variables,
		hidden: map[string]map[int]int{}, derived: map[addr.Instance][]addr.Path{},
	}
	if p != nil {
		m.learnPlan()
	}
	return Pending{m}
}

// Finish follows the secrets through the configuration, which may be nil. objects is the plan's index.
func (p Pending) Finish(cfg *config.Config, objects *index.Index) *Masker {
	m := p.masker
	if m.config = cfg; cfg != nil {
		m.flow = newFlow(m, objects)
		m.flow.run()
	}
	m.learnKeys()
	return m
}

// Hides reports whether any of the value at a path of the change is sensitive.
func (m *Masker) Hides(change *plan.Change, path addr.Path) bool {
	if m.namedSecret(change.Addr.Resource, path) && !isFlag(change, path) {
		return true
	}
	// The elements of a set have no stable position, so a mark on one covers them all.
	names := path.Names()
	return slices.ContainsFunc(m.derivedPaths(change.Addr), names.Overlaps) || slices.ContainsFunc(marks(change), func(mark addr.Path) bool {
		inner := mark.Names()
		return mark.Overlaps(path) || len(inner) > 1 && names.HasPrefix(inner)
	})
}

// ShownPath cuts a path short where it leads into a map that is sensitive as a whole, keys and all.
func (m *Masker) ShownPath(change *plan.Change, path addr.Path) addr.Path {
	for i := 1; i < len(path); i++ {
		_, isKey := path[i].Name()
		if _, inSchema := m.facts.Argument(change.Addr.TypeName(), path[:i+1].Pattern()); !isKey || inSchema {
			continue
		}
		whole := func(mark addr.Path) bool { return path[:i].HasPrefix(mark) }
		if slices.ContainsFunc(marks(change), whole) || m.facts.Sensitive(change.Addr.TypeName(), path[:i].Pattern()) {
			return path[:i]
		}
	}
	return path
}

// HidesVariable reports whether a root variable is sensitive.
func (m *Masker) HidesVariable(name string) bool { return m.variables[name] || isSecretVariable(name) }

// HidesKey reports whether a name is that of a key in a sensitive map.
func (m *Masker) HidesKey(name string) bool { return m.texts.keys[name] }

func (m *Masker) derivedPaths(instance addr.Instance) []addr.Path {
	if m.flow != nil {
		m.flow.forward(instance)
	}
	return m.derived[instance]
}

func marks(change *plan.Change) (paths []addr.Path) {
	for _, object := range []*plan.Object{change.Before, change.After} {
		if object != nil {
			paths = append(paths, object.Sensitive...)
		}
	}
	return paths
}

// namedSecret reports whether the provider's schema, or a name on the path, says that it is secret.
func (m *Masker) namedSecret(resource addr.Resource, path addr.Path) bool {
	return slices.ContainsFunc(path, isSecretKey) || m.facts.Sensitive(resource.TypeName(), path.Pattern())
}

func isSecretKey(key addr.Key) bool {
	name, _ := key.Name()
	return isSecretName(name)
}

// isFlag holds for a switch such as manage_password, which is no secret whatever its name.
func isFlag(change *plan.Change, path addr.Path) bool {
	before, after := value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...)
	return (isBool(before) || isBool(after)) && (isBool(before) || before.IsNull()) && (isBool(after) || after.IsNull())
}

func isBool(v cty.Value) bool { return v.Type() == cty.Bool }

// Show renders the value at a path of the change, shortened and masked.
func (m *Masker) Show(change *plan.Change, path addr.Path, v cty.Value) string {
	if v.IsKnown() && !v.IsNull() && (m.Hides(change, path) || m.holdsNamedSecret(change.Addr.Resource, path, v)) {
		return Mask
	}
	text := m.Redact(value.Render(v))
	if text == `"`+Mask+`"` {
		return Mask
	}
	if runes := []rune(text); len(runes) > maxShown {
		return string(runes[:maxShown-1]) + "…"
	}
	return text
}

func (m *Masker) holdsNamedSecret(resource addr.Resource, path addr.Path, v cty.Value) bool {
	if document, ok := value.Document(v); ok {
		v = document
	} else if text, _ := value.Text(v); text != "" {
		// One that is long enough is masked by the search for it, which leaves the rest of the text to read.
		return slices.ContainsFunc(embeddedTexts(text), func(secret string) bool { return !m.texts.values[secret] && strings.TrimSpace(secret) != "" })
	}
	for key, member := range value.Members(v) {
		inner := path.With(key)
		if !value.Empty(member) && !isBool(member) && (m.namedSecret(resource, inner) || isLabelledSecret(v, key) || m.holdsNamedSecret(resource, inner, member)) {
			return true
		}
	}
	return false
}

// Redact masks every known secret in a text.
func (m *Masker) Redact(text string) string { return m.texts.mask(text) }

// hide keeps a range out of source lines. A column counts graphemes, so a line is hidden from where
// the range can start at the earliest, its opening quote included, to its end.
func (m *Masker) hide(at hcl.Range) {
	lines := m.hidden[at.Filename]
	if lines == nil {
		lines = map[int]int{}
		m.hidden[at.Filename] = lines
	}
	last := at.End.Line
	if at.End.Column == 1 && last > at.Start.Line { // it ends with the line before
		last--
	}
	from := max(at.Start.Column-2, 0)
	for line := at.Start.Line; line <= last; line, from = line+1, 0 {
		if earlier, has := lines[line]; !has || from < earlier {
			lines[line] = from
		}
	}
}
