package identity

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// A naming lists the arguments, as patterns, that together single out an object of a type.
type naming struct{ name, scope []string }

func (n *naming) covers(pattern string) bool {
	return slices.Contains(n.name, pattern) || slices.Contains(n.scope, pattern)
}

// namingOf takes the type's unique name from the facts, or else from the identity that the provider stored.
func (s *scene) namingOf(change *plan.Change) *naming {
	typeName := change.Addr.Type
	if known := s.naming[typeName]; known != nil {
		return known
	}
	found := &naming{}
	switch fact := s.Facts.UniqueName(typeName); {
	case fact != nil:
		found.name, found.scope = []string{fact.Argument}, fact.Scope
	case change.Identity == nil:
		return found
	default:
		// The parts that are no attribute, such as an account, come from the provider's configuration.
		for key, part := range value.Members(change.Identity.Value()) {
			if name, _ := key.Name(); !part.IsNull() && !value.At(change.Before.Value(), key).IsNull() {
				found.name = append(found.name, name)
			}
		}
	}
	s.naming[typeName] = found
	return found
}

// A fullName is an object's name, and its scope if that is known.
type fullName struct{ typeName, name, scope string }

// spellParts joins the values of some arguments. It fails where one is not known.
func spellParts(object cty.Value, patterns []string) (text string, known bool) {
	for _, pattern := range patterns {
		part := object
		for name := range strings.SplitSeq(pattern, ".") {
			if value.IsSequence(part) {
				part = value.At(part, addr.IndexKey(0))
			}
			part = value.Attr(part, name)
		}
		if !part.IsWhollyKnown() || masked(part) {
			return "", false
		}
		text += strconv.Quote(strings.Join(value.Texts(part), ","))
	}
	return text, true
}

func (s *scene) indexNames() map[fullName][]*oldObject {
	index := map[fullName][]*oldObject{}
	for _, old := range s.olds {
		parts := s.namingOf(old.Change)
		name, known := spellParts(old.Before.Value(), parts.name)
		if !known || strings.Trim(name, `"`) == "" {
			continue
		}
		at := fullName{typeName: old.Addr.Type, name: name}
		index[at] = append(index[at], old)
		if at.scope, known = spellParts(old.Before.Value(), parts.scope); known && at.scope != "" {
			index[at] = append(index[at], old)
		}
	}
	return index
}

// byUniqueName pairs the objects that have the same name in the same scope.
func (m *matching) byUniqueName() bool {
	var found []candidate
	for _, n := range m.unpaired() {
		parts := m.namingOf(n.Change)
		if !slices.ContainsFunc(parts.name, func(pattern string) bool { return n.sets(head(pattern)) }) ||
			slices.ContainsFunc(parts.scope, func(pattern string) bool { return m.waits(n, head(pattern)) }) {
			continue
		}
		at := fullName{typeName: n.Addr.Type}
		at.name, _ = spellParts(m.wanted(n), parts.name)
		// A scope that is left to the provider is no obstacle, as long as only one object has the name.
		at.scope, _ = spellParts(m.wanted(n), parts.scope)
		for _, old := range m.names[at][:min(len(m.names[at]), maxCompared)] {
			if c := (candidate{old, n}); m.open(c) && !m.compare(c).otherName && !m.compare(c).forced {
				found = append(found, c)
			}
		}
	}
	found = unrivalled(found)
	for _, c := range found {
		m.pair(c, UniqueName)
		m.rekeyed[c.rekeying()] = true
	}
	return len(found) > 0
}

func head(pattern string) string {
	name, _, _ := strings.Cut(pattern, ".")
	return name
}

// A rekeying is a change of keys within one module. A unique name that shows it for one block shows it for the others.
type rekeying struct {
	in       addr.Module
	from, to string
}

func (c candidate) rekeying() rekeying {
	return rekeying{c.new.Addr.Module.Static(), keysOf(c.old.steps), keysOf(c.new.steps)}
}
