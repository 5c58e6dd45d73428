package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// learnPlan collects the secrets that the plan shows to be such, with no help from the configuration.
func (m *Masker) learnPlan() {
	root := make(addr.Path, 0, 16) // with room for learnNamed to append to
	for _, change := range slices.Concat(m.plan.Changes, m.plan.Drift) {
		for _, path := range marks(change) {
			m.learnBothSides(value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...))
		}
		// A password is imported by its value, which plan text shows only as the id.
		if m.plan.Partial() && passwordName.MatchString(change.Addr.Type) {
			m.texts.add(change.ImportID)
		}
		if change.Action != plan.NoOp {
			m.learnNamed(change.Addr.Resource, root, change.Before.Value())
			m.learnNamed(change.Addr.Resource, root, change.After.Value())
		}
	}
	for _, state := range []plan.State{m.plan.Prior, m.plan.Previous} {
		for instance, object := range state {
			for _, path := range object.Sensitive {
				m.learn(value.At(object.Value(), path...))
			}
			if instance.Mode == addr.Data {
				m.learnNamed(instance.Resource, nil, object.Value())
			}
		}
	}
	for _, output := range m.plan.Outputs {
		if output.Sensitive && output.Action != plan.NoOp || isSecretName(output.Name) {
			m.learnBothSides(output.Before.Value(), output.After.Value())
		} else if output.Action != plan.NoOp {
			m.learnNamed(addr.Resource{}, nil, cty.TupleVal([]cty.Value{output.Before.Value(), output.After.Value()}))
		}
	}
	for _, name := range m.plan.SensitiveVariables {
		m.variables[name] = true
	}
	for name, given := range m.plan.Variables {
		if m.HidesVariable(name) {
			m.learn(given)
		} else {
			m.learnNamed(addr.Resource{}, nil, given)
		}
	}
}

// learn takes all of a value for secret. A part of a text that has a secret's name is one by itself.
func (m *Masker) learn(v cty.Value) {
	m.texts.addValue(v)
	m.learnNamed(addr.Resource{}, nil, v)
}

// learnBothSides is learn for the old and the new value, and for the keys that only one of them has.
func (m *Masker) learnBothSides(before, after cty.Value) {
	m.learnReplaced(before, after)
	m.learn(before)
	m.learn(after)
	m.learnChangedKeys(before, after)
}

// learnReplaced finds an old secret inside a longer text: it is the word in which the two texts differ.
func (m *Masker) learnReplaced(before, after cty.Value) {
	old, _ := value.Text(before)
	now, _ := value.Text(after)
	if old == now || now == "" {
		return
	}
	prefix, suffix := value.SharedEnds(old, now)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
	prefix = len(strings.TrimRightFunc(old[:prefix], inWord))
	suffix = len(strings.TrimLeftFunc(old[len(old)-suffix:], inWord))
	if m.texts.values[now[prefix:len(now)-suffix]] {
		m.texts.add(old[prefix : len(old)-suffix])
	}
}

func (m *Masker) learnChangedKeys(before, after cty.Value) {
	if !value.IsMapping(before) || !value.IsMapping(after) {
		return
	}
	for _, sides := range [][2]cty.Value{{before, after}, {after, before}} {
		for key, member := range value.Members(sides[0]) {
			if _, shared := value.Member(sides[1], key); !shared && !member.IsNull() {
				name, _ := key.Name()
				m.mapKeys = append(m.mapKeys, name)
			}
		}
	}
	for key, member := range value.Members(before) {
		m.learnChangedKeys(member, value.At(after, key))
	}
}

// learnNamed searches a value for what is secret by its name, also within JSON and other text.
func (m *Masker) learnNamed(resource addr.Resource, path addr.Path, v cty.Value) {
	if v.Type() == cty.String {
		text, _ := value.Text(v)
		if !mayHoldName(text) && !strings.Contains(text, "@") {
			return
		}
		if document, ok := value.Document(v); ok {
			m.learnNamed(addr.Resource{}, nil, document)
			return
		}
		for _, secret := range embeddedTexts(text) {
			m.texts.add(secret)
		}
		return
	}
	for key, member := range value.Members(v) {
		if member.IsNull() || isBool(member) {
			continue
		}
		inner := append(path, key) // no call keeps the path
		if m.certainlySecret(resource, inner) || isLabelledSecret(v, key) {
			m.texts.addValue(member)
		}
		m.learnNamed(resource, inner, member)
	}
}

// certainlySecret is namedSecret, less the names that are only likely to be those of secrets: a
// "token" or a "secret" that the provider's schema has, and does not call sensitive. Those are masked
// where they stand, but not searched for. The zero resource stands for a value with no schema.
func (m *Masker) certainlySecret(resource addr.Resource, path addr.Path) bool {
	name, named := path[len(path)-1].Name()
	if resource.Type == "" {
		return isSecretName(name)
	}
	if !named {
		return false
	}
	schema, inSchema := m.facts.Argument(resource.TypeName(), path.Pattern())
	if !inSchema {
		return isSecretName(name)
	}
	return schema.Sensitive || !schema.Block && isSecretName(name) && passwordName.MatchString(name)
}

// embeddedTexts gives the secrets that embedded finds, without their quotes.
func embeddedTexts(text string) (secrets []string) {
	for _, span := range embedded(text) {
		secrets = append(secrets, strings.Trim(text[span[0]:span[1]], `\"'`))
	}
	return secrets
}
