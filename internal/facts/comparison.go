package facts

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// maxUnordered bounds the elements of a set that are left to pair by trial once the equal ones are gone.
const maxUnordered = 100

// comparison walks a configured and a stored value together.
type comparison struct {
	facts *Facts
	known []*Respelling
}

// values reports whether two values mean the same, and by which fact if they are not simply equal.
func (c comparison) values(s Spelling) (*Respelling, bool) {
	if value.Same(s.Configured, s.Stored) || value.Empty(s.Configured) && value.Empty(s.Stored) {
		return nil, true
	}
	for _, fact := range c.known {
		if found := fact.match(s); found != nil {
			return found, true
		}
	}
	switch {
	case value.IsMapping(s.Configured) && value.IsMapping(s.Stored):
		return c.mappings(s)
	case value.IsSequence(s.Configured) && value.IsSequence(s.Stored):
		return c.sequences(s)
	}
	return nil, false
}

func (c comparison) mappings(s Spelling) (*Respelling, bool) {
	var found *Respelling
	configured, stored := s.Configured.AsValueMap(), s.Stored.AsValueMap()
	for _, name := range namesOf(configured, stored) {
		part := s
		part.Argument = s.Argument + "." + name
		part.Configured, part.Stored = plain(configured[name]), plain(stored[name])
		part.Planned, part.Holder = s.Configured, s.Stored
		fact, same := c.values(part)
		if !same && !c.leftToProvider(part) {
			return nil, false
		}
		found = lessSure(found, fact)
	}
	return found, true
}

func namesOf(a, b map[string]cty.Value) []string {
	var names []string
	for _, members := range []map[string]cty.Value{a, b} {
		for name := range members {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c comparison) leftToProvider(s Spelling) bool {
	argument, _ := c.facts.Argument(s.Type, s.Argument)
	return argument.ComputedOnly || argument.OptionalComputed && (!s.Configured.IsKnown() || s.Configured.IsNull())
}

func (c comparison) sequences(s Spelling) (*Respelling, bool) {
	configured, stored := value.Elements(s.Configured), slices.Clone(value.Elements(s.Stored))
	if len(configured) != len(stored) {
		return nil, false
	}
	argument, _ := c.facts.Argument(s.Type, s.Argument)
	if argument.Set {
		if configured, stored = withoutEqual(configured, stored); len(configured) > maxUnordered {
			return nil, false
		}
	}
	var found *Respelling
	for _, element := range configured {
		candidates := stored[:1]
		if argument.Set {
			candidates = stored
		}
		var fact *Respelling
		at := slices.IndexFunc(candidates, func(candidate cty.Value) (same bool) {
			part := s
			part.Configured, part.Stored = element, candidate
			fact, same = c.values(part)
			return same
		})
		if at < 0 {
			return nil, false
		}
		stored[at] = stored[0]
		stored, found = stored[1:], lessSure(found, fact)
	}
	return found, true
}

// sameElements reports whether two lists hold the same elements, each as often.
func sameElements(a, b cty.Value) bool {
	if !value.IsSequence(a) || !value.IsSequence(b) || !a.IsWhollyKnown() {
		return false
	}
	onlyA, onlyB := withoutEqual(value.Elements(a), value.Elements(b))
	return len(onlyA)+len(onlyB) == 0
}

// withoutEqual drops the elements that both sides have.
func withoutEqual(a, b []cty.Value) (onlyA, onlyB []cty.Value) {
	surplus := map[string]int{}
	for _, element := range b {
		surplus[element.GoString()]++
	}
	for _, element := range a {
		if key := element.GoString(); surplus[key] > 0 {
			surplus[key]--
		} else {
			onlyA = append(onlyA, element)
		}
	}
	for _, element := range b {
		if key := element.GoString(); surplus[key] > 0 {
			surplus[key]--
			onlyB = append(onlyB, element)
		}
	}
	return onlyA, onlyB
}

// lessSure picks the fact that speaks for a whole, which is as sure as its least sure part.
func lessSure(a, b *Respelling) *Respelling {
	if a == nil || b != nil && b.evidenceNeeded() > a.evidenceNeeded() {
		return b
	}
	return a
}
