package facts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// Respelling is a value that an API reads back otherwise than it was written.
type Respelling struct {
	Type     string
	Argument string
	Summary  string // one sentence with no user value in it
	Advice   string
	// General marks a rule that holds for any provider, and so needs evidence that the value was not edited.
	General bool
	// Assumed marks a match by form alone: the fact is inferred, or the value is an alias and the
	// plan does not show for what.
	Assumed bool `json:"-"`

	// Rule names the comparison; see rules.
	Rule string
	// Written and StoredAs limit the fact to configured and stored values that match them.
	Written, StoredAs *regexp.Regexp
	// When limits the fact to stored blocks or objects with these argument values.
	When map[string]string
	// Only and Except limit a fact that names no argument to those whose patterns match, or do not.
	Only, Except *regexp.Regexp
	// Becomes takes the place of the match of Written, under the rule "replace". It may hold ${1}.
	Becomes string
	// Perpetual says that a value which matches Written differs on every plan: the provider hides nothing.
	Perpetual bool

	// MoveTo is the argument beside this one in which the value is read back, and should be written.
	MoveTo string
	// Refused says that writing the stored spelling is no remedy: the provider rejects it, or it means less.
	Refused  bool
	Source   string
	Inferred bool
}

// Spelling is a difference between the configuration and the state, to be judged.
type Spelling struct {
	Type     string
	Argument string
	// Configured and Stored are the values at Argument, or an element of each. Stored may be null.
	Configured, Stored cty.Value
	// Holder is the stored block or object that holds Argument, and Object the whole stored instance.
	Holder, Object cty.Value
	// Planned is the planned counterpart of Holder, if the caller has it. With it, the argument
	// into which a value moved is recognised too, though nothing is configured there.
	Planned cty.Value
	// Owner returns the attributes of the instances in the plan that have the given string as
	// their id, ARN or name. It lets an alias be matched with the key that it stands for.
	Owner func(identifier string) []cty.Value
}

// Respelled returns the fact by which the stored value is another spelling of the configured one, or nil.
// Blocks and collections match where each part is equal, left to the provider, or respelled; the
// fact's Argument then names the part.
func (f *Facts) Respelled(s Spelling) *Respelling {
	s.Configured, s.Stored = plain(s.Configured), plain(s.Stored)
	// These come from the plan, which has no marks. To copy them for each difference would be quadratic.
	for _, v := range []*cty.Value{&s.Holder, &s.Object, &s.Planned} {
		if v.Type() == cty.NilType {
			*v = value.Null
		}
	}
	if s.Holder.IsNull() && !strings.Contains(s.Argument, ".") {
		s.Holder = s.Object
	}
	known := all(f, s.Type, respellingsIn, func(r *Respelling) bool { return r.Type == s.Type || r.Type == "" })
	// A fact on the type says more than a general one.
	slices.SortStableFunc(known, func(a, b *Respelling) int { return a.evidenceNeeded() - b.evidenceNeeded() })
	found, _ := comparison{f, known}.values(s)
	return found
}

// HasRespellings reports whether any but a general respelling could apply to the type.
func (f *Facts) HasRespellings(typeName string) bool {
	return len(all(f, typeName, respellingsIn, func(r *Respelling) bool { return r.Type == typeName || r.Type == "" && !r.General })) > 0
}

func respellingsIn(in *file) []*Respelling { return in.Respellings }

// plain removes marks, and turns the zero cty.Value into a null.
func plain(v cty.Value) cty.Value {
	if v.Type() == cty.NilType {
		return value.Null
	}
	v, _ = v.UnmarkDeep()
	return v
}

// evidenceNeeded orders facts by how much other evidence they need.
func (r *Respelling) evidenceNeeded() int {
	switch {
	case r.General:
		return 2
	case r.Assumed:
		return 1
	}
	return 0
}

// match returns the fact if it explains the difference, and otherwise nil.
func (r *Respelling) match(s Spelling) *Respelling {
	if r.Rule == ruleMoved {
		if r.moved(s) {
			return r
		}
		return nil
	}
	if r.Rule == ruleUnordered {
		if s.Argument == r.Argument && sameElements(s.Configured, s.Stored) {
			return r
		}
		return nil
	}
	written, isText := value.Text(s.Configured)
	stored, storedText := value.Text(s.Stored)
	if !r.covers(s.Argument) || !isText || !storedText || !allows(r.Written, written) || !allows(r.StoredAs, stored) {
		return nil
	}
	for name, wanted := range r.When {
		if held, _ := value.Text(value.Attr(s.Holder, name)); held != wanted {
			return nil
		}
	}
	// The exceptions come last, since their pattern takes longer than most comparisons.
	if found := r.compare(written, stored, s.Owner); found != nil && !r.excepts(s.Argument) {
		return found
	}
	return nil
}

// compare applies a rule on two texts.
func (r *Respelling) compare(written, stored string, owner func(string) []cty.Value) *Respelling {
	switch r.Rule {
	case ruleAlias:
		return r.resolved(written, stored, owner)
	case ruleReplace:
		if r.Written.ReplaceAllString(written, r.Becomes) == stored {
			return r
		}
	default:
		if rules[r.Rule].same(written, stored) {
			return r
		}
	}
	return nil
}

func (r *Respelling) covers(argument string) bool {
	if r.Argument != "" {
		return argument == r.Argument || strings.HasPrefix(argument, r.Argument+".") // a map's key
	}
	return allows(r.Only, argument)
}

func (r *Respelling) excepts(argument string) bool {
	return r.Argument == "" && r.Except != nil && r.Except.MatchString(argument)
}

func allows(pattern *regexp.Regexp, text string) bool {
	return pattern == nil || pattern.MatchString(text)
}

// resolved matches an alias with what it stands for. An alias of something else is a real change.
func (r *Respelling) resolved(alias, stored string, owner func(string) []cty.Value) *Respelling {
	var targets []string
	if owner != nil {
		for _, object := range owner(alias) {
			for _, attribute := range value.Members(plain(object)) {
				if text, ok := value.Text(attribute); ok && r.StoredAs.MatchString(text) {
					targets = append(targets, text)
				}
			}
		}
	}
	switch {
	case slices.Contains(targets, stored):
		return r
	case len(targets) > 0:
		return nil
	}
	assumed := *r
	assumed.Assumed = true
	return &assumed
}

// moved reports whether the configured value is stored under MoveTo, seen from either argument.
func (r *Respelling) moved(s Spelling) bool {
	cut := strings.LastIndex(r.Argument, ".") + 1
	written, stored := s.Configured, value.Attr(s.Holder, r.MoveTo)
	switch s.Argument {
	case r.Argument:
	case r.Argument[:cut] + r.MoveTo:
		if !value.Empty(s.Configured) {
			return false
		}
		written, stored = value.Attr(s.Planned, r.Argument[cut:]), s.Stored
	default:
		return false
	}
	wanted, held := texts(written), texts(stored)
	if !slices.ContainsFunc(wanted, r.Written.MatchString) {
		return false
	}
	if !value.IsSequence(written) {
		return slices.Contains(held, wanted[0])
	}
	return written.IsWhollyKnown() && slices.Equal(wanted, held)
}

// texts returns the known text of a plain value or of a sequence's elements, sorted.
func texts(v cty.Value) []string {
	var found []string
	for _, part := range append([]cty.Value{v}, value.Elements(v)...) {
		if text, ok := value.Text(part); ok {
			found = append(found, text)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
