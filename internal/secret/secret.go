// Package secret keeps sensitive values out of all that tfblame prints. It knows a value to be
// sensitive by the plan's marks, by a provider's schema, by its name, or by what it is made from.
package secret

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Mask stands in for a sensitive value.
const Mask = "(sensitive)"

const (
	// minSearched is the length below which a secret is hidden only where it is known to stand.
	// Searching for "1" or "true" would blot out everything.
	minSearched = 5
	maxShown    = 120
)

var secretName = regexp.MustCompile(`(?i)(pass(word|wd|phrase)|secret|token|(private|api|access|license)_?key|credentials?)(_?(value|string|pem|wo|base64))?$`)

// Masker hides the secrets of one configuration and one plan. It is not safe for concurrent use.
type Masker struct {
	config *config.Config
	plan   *plan.Plan
	facts  *facts.Facts

	texts    map[string]bool
	names    map[string]bool   // whether each name is that of a secret
	replacer *strings.Replacer // nil when texts has grown
	ranges   map[string][]hcl.Range
	tainted  map[addr.Instance][]plan.Path
}

// New makes a Masker. The configuration and the plan may each be nil.
func New(cfg *config.Config, p *plan.Plan, known *facts.Facts) *Masker {
	m := &Masker{config: cfg, plan: p, facts: known, texts: map[string]bool{}, names: map[string]bool{}, ranges: map[string][]hcl.Range{}, tainted: map[addr.Instance][]plan.Path{}}
	if p != nil {
		m.learnPlan()
	}
	if cfg != nil {
		m.learnConfig()
	}
	return m
}

func (m *Masker) learnPlan() {
	learn := func(object *plan.Object) {
		if object == nil {
			return
		}
		for _, path := range object.Sensitive {
			m.learn(value.At(object.Value(), path...))
		}
	}
	for _, change := range slices.Concat(m.plan.Changes, m.plan.Drift) {
		learn(change.Before)
		learn(change.After)
	}
	for _, state := range []plan.State{m.plan.Prior, m.plan.Previous} {
		for instance, object := range state {
			if instance.Mode == addr.Data {
				learn(object)
			}
		}
	}
	for _, name := range m.plan.SensitiveVariables {
		if given, ok := m.plan.Variables[name]; ok {
			m.learn(given)
		}
	}
}

func (m *Masker) learn(v cty.Value) {
	for _, member := range value.Members(v) {
		m.learn(member)
	}
	text, _ := value.Text(v)
	if len(text) < minSearched || text == "false" || m.texts[text] {
		return
	}
	quoted := strconv.Quote(text)
	m.texts[text], m.texts[quoted[1:len(quoted)-1]], m.replacer = true, true, nil
}

// Taint records that an argument is made from a secret, with its values and the literals behind it.
// n may be nil.
func (m *Masker) Taint(change *plan.Change, path plan.Path, n *trace.Node) {
	m.tainted[change.Addr] = append(m.tainted[change.Addr], path)
	m.learn(value.At(change.Before.Value(), path...))
	m.learn(value.At(change.After.Value(), path...))
	if n != nil {
		m.hideLiterals(n)
	}
}

// Hides reports whether any of the value at a path of the change is sensitive.
func (m *Masker) Hides(change *plan.Change, path plan.Path) bool {
	marked := m.tainted[change.Addr]
	for _, object := range []*plan.Object{change.Before, change.After} {
		if object != nil {
			marked = append(slices.Clip(marked), object.Sensitive...)
		}
	}
	// The elements of a set have no stable position, so a mark on one covers them all.
	pattern := path.Pattern()
	return m.hidesName(change.Addr, path) || slices.ContainsFunc(marked, func(mark plan.Path) bool {
		return mark.Overlaps(path) || strings.HasPrefix(pattern+".", mark.Pattern()+".") && mark.Pattern() != mark.Head()
	})
}

// HidesVariable reports whether a root variable is sensitive.
func (m *Masker) HidesVariable(name string) bool {
	declared := m.config != nil && m.config.Root.Variables[name] != nil && m.config.Root.Variables[name].Sensitive
	return declared || secretName.MatchString(name) || m.plan != nil && slices.Contains(m.plan.SensitiveVariables, name)
}

func (m *Masker) hidesName(instance addr.Instance, path plan.Path) bool {
	return m.facts.Sensitive(instance.TypeName(), path.Pattern()) || slices.ContainsFunc(path, func(step addr.Key) bool {
		name, _ := step.Name()
		hidden, seen := m.names[name]
		if !seen {
			hidden = secretName.MatchString(name)
			m.names[name] = hidden
		}
		return hidden
	})
}

// Show renders the value at a path of the change, shortened and masked.
func (m *Masker) Show(change *plan.Change, path plan.Path, v cty.Value) string {
	if v.IsKnown() && !v.IsNull() && (m.Hides(change, path) || m.holdsSecretName(change.Addr, path, v)) {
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

func (m *Masker) holdsSecretName(instance addr.Instance, path plan.Path, v cty.Value) bool {
	if document, ok := value.Document(v); ok {
		v = document
	}
	for key, member := range value.Members(v) {
		if inner := path.With(key); !value.Empty(member) && (m.hidesName(instance, inner) || m.holdsSecretName(instance, inner, member)) {
			return true
		}
	}
	return false
}

// Redact masks every known secret in a text.
func (m *Masker) Redact(text string) string {
	if len(m.texts) == 0 {
		return text
	}
	if m.replacer == nil {
		longestFirst := slices.SortedFunc(maps.Keys(m.texts), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
		var pairs []string
		for _, secret := range longestFirst {
			pairs = append(pairs, secret, Mask)
		}
		m.replacer = strings.NewReplacer(pairs...)
	}
	return m.replacer.Replace(text)
}
