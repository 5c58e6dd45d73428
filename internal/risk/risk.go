// Package risk finds the changes that loosen something. It judges only the step from an old value
// to a new one: what was open before is no risk, and neither is a new object that stands alone.
package risk

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

// Kind sorts risks.
type Kind string

// The kinds of risk.
const (
	Public     Kind = "public"
	Network    Kind = "network"
	Wildcard   Kind = "wildcard"
	Principal  Kind = "principal"
	Encryption Kind = "encryption"
	Protection Kind = "protection"
	Backup     Kind = "backup"
	Retention  Kind = "retention"
)

// Risk is one way in which a change loosens something.
type Risk struct {
	Kind Kind
	// Path is the argument that loosens. It is nil where the whole object comes or goes.
	Path addr.Path
	// Summary holds no sensitive value.
	Summary string
}

// Finder finds the risks of one plan. It is not safe for concurrent use.
type Finder struct {
	plan    *plan.Plan
	index   *index.Index
	secrets *secret.Masker

	byArgument map[[2]string]applicable
	byType     map[string]typeRules
	parents    map[parentKey]*parent     // nil until a setting changes
	newcomers  map[string][]*plan.Change // by the pattern for their type
}

// NewFinder makes a Finder.
func NewFinder(p *plan.Plan, objects *index.Index, secrets *secret.Masker) *Finder {
	return &Finder{
		plan: p, index: objects, secrets: secrets, byArgument: map[[2]string]applicable{}, byType: map[string]typeRules{},
		newcomers: map[string][]*plan.Change{},
	}
}

// Of lists the risks of a change. formerly is the object that it takes over from at another
// address, or nil.
func (f *Finder) Of(change *plan.Change, formerly *plan.Object) []Risk {
	s := f.newStep(change, formerly)
	if s == nil {
		return nil
	}
	s.firewall()
	s.lists()
	s.policies()
	s.switches()
	return s.risks
}

// step is a change under examination.
type step struct {
	*Finder
	change *plan.Change
	// before and after are null where there is no object.
	before, after cty.Value
	// differing are the top-level arguments that differ, and are not wholly unknown.
	differing []addr.Key
	// parent is the object that this one is a setting of, or else this one itself.
	parent *parent
	risks  []Risk
}

// newStep returns nil where there is no old state of affairs to compare with, or no new one.
func (f *Finder) newStep(change *plan.Change, formerly *plan.Object) *step {
	if change.Deposed != "" || change.Action == plan.Forget || f.plan.Mode != plan.Normal {
		return nil
	}
	compared := *change
	if formerly != nil && change.After != nil {
		compared.Before = formerly
	} else if change.Action == plan.Read {
		compared.Before = f.plan.Previous[change.Addr]
	}
	s := &step{Finder: f, change: &compared, before: compared.Before.Value(), after: compared.After.Value(), parent: f.parentOf(&compared)}
	if s.parent == nil {
		return nil
	}
	// An attribute that only the old object has is no longer in the provider's schema, or is hidden by plan text.
	object := s.after
	if object.IsNull() {
		object = s.before
	}
	for key := range value.Members(object) {
		now := value.At(s.after, key)
		old, wasShown := value.Member(s.before, key)
		if (wasShown || formerly == nil) && now.IsKnown() && !value.Alike(old, now) {
			s.differing = append(s.differing, key)
		}
	}
	return s
}

func (f *Finder) about(typeName string, path addr.Path) applicable {
	key := [2]string{typeName, path.Pattern()}
	found, seen := f.byArgument[key]
	if !seen {
		found = rules().about(key[0], key[1])
		f.byArgument[key] = found
	}
	return found
}

func (f *Finder) aboutType(typeName string) typeRules {
	found, seen := f.byType[typeName]
	if !seen {
		found = rules().aboutType(typeName)
		f.byType[typeName] = found
	}
	return found
}

func (s *step) add(kind Kind, path addr.Path, summary string) {
	if s.before.IsNull() || s.after.IsNull() {
		path = nil
	}
	risk := Risk{kind, path, s.secrets.Redact(summary)}
	if !slices.ContainsFunc(s.risks, func(r Risk) bool { return r.Kind == kind && r.Summary == risk.Summary }) {
		s.risks = append(s.risks, risk)
	}
}

// quote lists the first of some texts that stand at a path, masked.
func (s *step) quote(path addr.Path, texts []string) string {
	var shown []string
	for _, text := range texts {
		shown = appendNew(shown, s.secrets.Show(s.change, path, cty.StringVal(text)))
	}
	return listed(shown)
}

// listed gives "a, b, c and 4 more".
func listed(items []string) string {
	const limit = 3
	if len(items) > limit+1 {
		items = append(items[:limit:limit], strconv.Itoa(len(items)-limit)+" more")
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// leaves visits each value in v that is no collection.
func leaves(v cty.Value, path addr.Path, visit func(addr.Path, cty.Value)) {
	if !value.IsCollection(v) {
		visit(path, v)
	}
	for key, member := range value.Members(v) {
		leaves(member, path.With(key), visit)
	}
}

// textsAt lists what an object has at a path, in any element of the lists on the way.
func textsAt(object cty.Value, path addr.Path) (texts []string) {
	pattern := path.Pattern()
	leaves(value.At(object, path[0]), path[:1], func(at addr.Path, leaf cty.Value) {
		if text, _ := value.Text(leaf); text != "" && at.Pattern() == pattern {
			texts = append(texts, text)
		}
	})
	return texts
}

// covers reports whether a pattern with * and ? matches all that another does. Case does not count.
func covers(pattern, other string) bool {
	pattern, other = strings.ToLower(pattern), strings.ToLower(other)
	p, o, star, resume := 0, 0, -1, 0
	for o < len(other) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume, p = p, o, p+1
		case p < len(pattern) && (pattern[p] == other[o] || pattern[p] == '?' && other[o] != '*'):
			p, o = p+1, o+1
		case star >= 0:
			resume++
			p, o = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

func anyCovers(patterns []string, other string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, other) })
}
