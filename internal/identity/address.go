package identity

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// A declaration is a module call or a resource block, in one instance of its module.
type declaration struct {
	in addr.Module
	// name is how a reference writes it: module.NAME or TYPE.NAME.
	name string
}

func (d declaration) String() string {
	if d.in.IsRoot() {
		return d.name
	}
	return d.in.String() + "." + d.name
}

// A step is one part of an instance's address.
type step struct {
	declaration
	key addr.Key
}

// stepsOf lists the steps of an address, from the root down.
func stepsOf(instance addr.Instance) []step {
	local := instance.Resource
	local.Module = addr.Module{}
	steps := []step{{declaration{instance.Module, local.String()}, instance.Key}}
	for module := instance.Module; !module.IsRoot(); {
		in, name, key := module.Split()
		steps, module = append(steps, step{declaration{in, "module." + name}, key}), in
	}
	slices.Reverse(steps)
	return steps
}

// spell writes steps as an address that is relative to the module of the first.
func spell(steps []step) string {
	parts := make([]string, len(steps))
	for i, s := range steps {
		parts[i] = s.name + s.key.String()
	}
	return strings.Join(parts, ".")
}

func measure(counts map[declaration]int, steps []step) {
	for _, s := range steps {
		if index, counted := s.key.Index(); counted {
			counts[s.declaration] = max(counts[s.declaration], index+1)
		}
	}
}

// keysOf spells all the keys in an address.
func keysOf(steps []step) string {
	var keys strings.Builder
	for _, s := range steps {
		keys.WriteString(s.key.String())
	}
	return keys.String()
}

// eachKeys lists the for_each keys in an address, sorted.
func eachKeys(steps []step) []string {
	var keys []string
	for _, s := range steps {
		if name, named := s.key.Name(); named {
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
			return from.declaration == to.declaration && sameKind(from.key, to.key)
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
	sizes := func(steps []step, counts map[declaration]int) (sizes []int) {
		for _, at := range steps {
			if _, counted := at.key.Index(); counted {
				sizes = append(sizes, counts[at.declaration])
			}
		}
		return sizes
	}
	return keysOf(c.old.steps) == keysOf(c.new.steps) && slices.Equal(sizes(c.old.steps, s.oldCounts), sizes(c.new.steps, s.newCounts))
}

// switchedOff reports whether the old object goes because a count or for_each that is still there
// has become empty. What is switched on in its place is an alternative to it, as green is to blue.
func (s *scene) switchedOff(old *oldObject) bool {
	for _, at := range old.steps {
		meta := s.meta(at.declaration, old.Addr.Resource)
		if meta == nil {
			return false
		}
		if x := s.planned.Expansion(at.in, meta); x != nil && x.Known && len(x.Keys) == 0 {
			return true
		}
	}
	return false
}

// meta finds a declaration on the way to a resource in the configuration, or gives nil.
func (s *scene) meta(d declaration, resource addr.Resource) *config.Meta {
	if s.Config == nil || s.Config.Module(d.in) == nil {
		return nil
	}
	if name, isCall := strings.CutPrefix(d.name, "module."); isCall {
		if call := s.Config.Module(d.in).Calls[name]; call != nil {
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

func labelWords(steps []step) []string {
	var all []string
	for _, s := range steps {
		_, label, _ := strings.Cut(s.name, ".")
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
