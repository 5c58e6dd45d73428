package identity

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

func measure(counts map[addr.Declaration]int, steps []addr.Step) {
	for _, s := range steps {
		if index, counted := s.Key.Index(); counted {
			counts[s.Declaration] = max(counts[s.Declaration], index+1)
		}
	}
}

// keysOf spells all the keys in an address.
func keysOf(steps []addr.Step) string {
	var keys strings.Builder
	for _, s := range steps {
		keys.WriteString(s.Key.String())
	}
	return keys.String()
}

// eachKeys lists the for_each keys in an address, sorted.
func eachKeys(steps []addr.Step) []string {
	var keys []string
	for _, s := range steps {
		if name, named := s.Key.Name(); named {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	return keys
}

// changesKey reports whether a candidate takes one for_each key for another, or one instance of a
// count for another of the same count.
func (c candidate) changesKey() bool {
	was, is := eachKeys(c.old.steps), eachKeys(c.new.steps)
	if len(was) == len(is) && !slices.Equal(was, is) {
		return true
	}
	for i := range min(len(c.old.steps), len(c.new.steps)) {
		if from, to := c.old.steps[i], c.new.steps[i]; from != to {
			return from.Declaration == to.Declaration && sameKind(from.Key, to.Key)
		}
	}
	return false
}

func sameKind(a, b addr.Key) bool {
	_, aNamed := a.Name()
	_, bNamed := b.Name()
	return aNamed == bNamed && a.IsNone() == b.IsNone()
}

// keepsKeys reports whether both addresses have the same keys. An index means the same element
// only where its count has kept its size.
func (s *scene) keepsKeys(c candidate) bool {
	sizes := func(steps []addr.Step, counts map[addr.Declaration]int) (sizes []int) {
		for _, at := range steps {
			if _, counted := at.Key.Index(); counted {
				sizes = append(sizes, counts[at.Declaration])
			}
		}
		return sizes
	}
	return keysOf(c.old.steps) == keysOf(c.new.steps) && slices.Equal(sizes(c.old.steps, s.oldCounts), sizes(c.new.steps, s.newCounts))
}

// joinsOrLeaves reports whether one of the two is a key that a lasting for_each gains or loses, and
// the other's address does not spell that key. The key then stands for a thing of its own.
func (s *scene) joinsOrLeaves(c candidate) bool {
	foreign := func(key addr.Key, other []addr.Step) bool {
		name, named := key.Name()
		return named && !overlap(words(name), words(addr.Relative(other)))
	}
	if s.Config == nil || c.old.Addr.Resource == c.new.Addr.Resource {
		return false
	}
	if block := s.block(c.old.Addr.Resource); block != nil && block.ForEach != nil && foreign(c.old.Addr.Key, c.new.steps) {
		return true
	}
	if c.new.block == nil || !foreign(c.new.Addr.Key, c.old.steps) {
		return false
	}
	x := s.planned.Expansion(c.new.Addr.Module, &c.new.block.Meta)
	return x != nil && slices.ContainsFunc(x.Keys, func(key addr.Key) bool { return s.newAt[c.new.Addr.Instance(key)] == nil })
}

// switchedOff reports whether the old object goes because a count or for_each that is still there
// has become empty. What is switched on in its place is an alternative to it, as green is to blue.
func (s *scene) switchedOff(old *oldObject) bool {
	for _, at := range old.steps {
		meta := s.meta(at.Declaration, old.Addr.Resource)
		if meta == nil {
			return false
		}
		if x := s.planned.Expansion(at.In, meta); x != nil && x.Known && len(x.Keys) == 0 {
			return true
		}
	}
	return false
}

// meta finds a declaration on the way to a resource in the configuration, or gives nil.
func (s *scene) meta(d addr.Declaration, resource addr.Resource) *config.Meta {
	if s.Config == nil || s.Config.Module(d.In) == nil {
		return nil
	}
	if name, isCall := strings.CutPrefix(d.Name, "module."); isCall {
		if call := s.Config.Module(d.In).Calls[name]; call != nil {
			return &call.Meta
		}
	} else if block := s.block(resource); block != nil {
		return &block.Meta
	}
	return nil
}

// namedAnew reports whether an edit shows that the new address stands for another thing than the
// old one: a value changes from the old label to the new one, or comes to spell the new key.
func (c candidate) namedAnew(edits []edit) bool {
	if len(edits) == 0 {
		return false
	}
	was, is := labelWords(c.old.steps), labelWords(c.new.steps)
	lost, gained := without(was, is), without(is, was)
	keys := without(eachKeys(c.new.steps), eachKeys(c.old.steps))
	return slices.ContainsFunc(edits, func(e edit) bool {
		stored, wanted := words(e.stored), words(e.wanted)
		spellsKey := slices.ContainsFunc(keys, func(key string) bool {
			parts := words(key)
			return len(parts) > 0 && len(without(parts, wanted)) == 0 && len(without(parts, stored)) > 0
		})
		return spellsKey && e.stored != "" || overlap(lost, without(stored, wanted)) && overlap(gained, without(wanted, stored))
	})
}

func labelWords(steps []addr.Step) []string {
	var all []string
	for _, s := range steps {
		_, label, _ := strings.Cut(s.Name, ".")
		all = append(all, words(label)...)
	}
	return all
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func without(all, unwanted []string) []string {
	skip := make(map[string]bool, len(unwanted))
	for _, word := range unwanted {
		skip[word] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(word string) bool { return skip[word] })
}

func overlap(a, b []string) bool { return len(without(a, b)) < len(a) }
