package risk

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// policyWords are the names of the parts of an access policy, in lower case: as JSON has them, and
// as the blocks of DocumentTypes do.
type policyWords struct {
	Statements, Effect, Actions, NotActions, Resources, NotResources, Principals, Conditions []string
	// In a block, PrincipalNames holds the principals, and ConditionParts the operator, the key and the values.
	PrincipalNames string
	ConditionParts [3]string
	// Account matches the spellings of a whole account. AccountMembers is then a pattern for all in it.
	Account        whole
	AccountMembers string
	DocumentTypes  whole
	// NotPrincipals leave some out of everyone.
	NotPrincipals []string
	// AnyResource matches all that a service has, and Sweeping the roles that are as good as a wildcard.
	AnyResource, Sweeping whole
	// Lenient matches the operators that also hold where a key has none of their values.
	Lenient search
}

// statement is one statement of an access policy. In its lists, "" stands for what is left out or unknown.
type statement struct {
	denies bool
	// effectHidden is set where plan text leaves the effect out.
	effectHidden bool
	// notActions are excepted from the actions, which are then "*".
	actions, notActions   []string
	resources, principals []string
	// conditions hold the values of each key. Those of a negated operator, or unknown, are left out.
	conditions map[string][]string
	// lenient holds the operator of each key that need not have one of its values.
	lenient map[string]string
}

type statements []statement

// member returns the first member that has one of the names, in any case.
func member(v cty.Value, names []string) cty.Value {
	for key, found := range value.Members(v) {
		if name, _ := key.Name(); slices.Contains(names, strings.ToLower(name)) {
			return found
		}
	}
	return value.Null
}

// readPolicy reads the statements of a decoded document. partial says that plan text may hide parts of it.
func readPolicy(document cty.Value, partial bool) (list statements) {
	w := &rules().PolicyWords
	written := member(document, w.Statements)
	all := value.Elements(written)
	if value.IsMapping(written) {
		all = []cty.Value{written}
	}
	for _, v := range all {
		effect, _ := value.Text(member(v, w.Effect))
		s := statement{
			denies: strings.EqualFold(effect, "deny"), effectHidden: partial && effect == "",
			actions: value.Texts(member(v, w.Actions)), notActions: value.Texts(member(v, w.NotActions)),
			resources: value.Texts(member(v, w.Resources)),
		}
		s.readConditions(member(v, w.Conditions))
		if len(s.notActions) > 0 {
			s.actions = []string{"*"}
		}
		if !value.Empty(member(v, w.NotResources)) {
			s.resources = []string{"*"}
		}
		principals := member(v, w.Principals)
		for _, block := range value.Elements(principals) {
			if value.IsMapping(block) {
				block = value.Attr(block, w.PrincipalNames)
			}
			s.principals = append(s.principals, value.Texts(block)...)
		}
		if !value.IsSequence(principals) {
			s.principals = value.Texts(principals)
		}
		if !s.denies && !value.Empty(member(v, w.NotPrincipals)) {
			s.principals = []string{"*"}
		}
		for _, part := range []*[]string{&s.actions, &s.resources, &s.principals} {
			if len(*part) == 0 {
				*part = []string{""}
			}
		}
		list = append(list, s)
	}
	return list
}

func (s *statement) readConditions(written cty.Value) {
	s.conditions, s.lenient = map[string][]string{}, map[string]string{}
	strict := map[string]bool{}
	add := func(operator, key string, values cty.Value) {
		if key = strings.ToLower(key); key == "" {
			return
		}
		s.lenient[key] = operator
		if strict[key] = strict[key] || !rules().PolicyWords.Lenient.has(operator); strict[key] {
			delete(s.lenient, key)
		}
		if strings.Contains(operator, "Not") || !values.IsWhollyKnown() {
			values = value.Null
		}
		s.conditions[key] = append(s.conditions[key], value.Texts(values)...)
	}
	parts := rules().PolicyWords.ConditionParts
	for outer, keys := range value.Members(written) {
		operator, named := outer.Name()
		if !named {
			operator, _ = value.Text(value.Attr(keys, parts[0]))
			key, _ := value.Text(value.Attr(keys, parts[1]))
			add(operator, key, value.Attr(keys, parts[2]))
			continue
		}
		for inner, values := range value.Members(keys) {
			key, _ := inner.Name()
			add(operator, key, values)
		}
	}
}

func (list statements) where(keep func(statement) bool) (kept statements) {
	for _, s := range list {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// forPrincipal keeps the statements that hold for a principal. An account stands for all in it.
func (list statements) forPrincipal(principal string) statements {
	w := &rules().PolicyWords
	spell := func(name string) string { return w.Account.ReplaceAllString(name, w.AccountMembers) }
	principal = spell(principal)
	return list.where(func(s statement) bool {
		return principal == "" || slices.ContainsFunc(s.principals, func(p string) bool { return covers(spell(p), principal) })
	})
}

// forAction keeps the statements that hold for an action, less its exceptions.
func (list statements) forAction(action string, except []string) statements {
	return list.where(func(s statement) bool {
		return action == "" || anyCovers(s.actions, action) && !slices.ContainsFunc(s.notActions, func(not string) bool {
			return (covers(not, action) || covers(action, not)) && !anyCovers(except, not)
		})
	})
}

func (list statements) forResource(resource string) statements {
	return list.where(func(s statement) bool { return resource == "" || anyCovers(s.resources, resource) })
}
