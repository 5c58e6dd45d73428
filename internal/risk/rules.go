package risk

import (
	"bytes"
	_ "embed" // For the rules.
	"encoding/json"
	"regexp"
	"sync"
)

//go:embed rules.json
var rulesFile []byte

// ruleSet is all that the package knows of providers. docs/risks.md describes each list.
type ruleSet struct {
	// FreeForm matches the maps whose keys are the user's own, in which no name means anything.
	FreeForm search
	// Toggles are the members that say whether their block is in force.
	Toggles    []string
	Switches   []*switchRule
	Retentions []*retentionRule
	Grants     []*grantRule
	// Everyone matches the principals that stand for the public.
	Everyone      whole
	AllowLists    []*allowListRule
	Firewalls     []firewallRule
	FirewallWords firewallWords
	PolicyWords   policyWords
	Settings      []settingRule
	// LinkTargets are the attributes by which a setting points at its parent.
	LinkTargets []string
}

var rules = sync.OnceValue(func() *ruleSet {
	decoder := json.NewDecoder(bytes.NewReader(rulesFile))
	decoder.DisallowUnknownFields()
	var set ruleSet
	if err := decoder.Decode(&set); err != nil {
		panic(err) // Every test reads the file.
	}
	return &set
})

// place says which arguments a rule is about. With no Type, it holds for any provider.
type place struct {
	Type             whole
	Argument, Except ending
	// Example is a real TYPE.ARGUMENT that the rule is meant for. A test looks it up.
	Example string
}

func (p *place) holds(typeName, argument string) bool {
	return (p.Type.Regexp == nil || p.Type.has(typeName)) && p.Argument.has(argument) && !p.Except.has(argument)
}

// switchRule is a step from one value to another. A value that is not set reads as "", and a block as "block".
type switchRule struct {
	place
	Kind     Kind
	From, To whole
	// UnlessSet is an argument of the object that makes up for the step.
	UnlessSet string
}

// retentionRule is a duration or a count that must not fall. Forever matches the values that set no limit.
type retentionRule struct {
	place
	Forever whole
}

// grantRule is a list of principals, or of names among which a wildcard counts.
type grantRule struct {
	place
	Kind Kind
}

// allowListRule is a list of the address ranges that may connect.
type allowListRule struct {
	place
	// EmptyAllows is "all" or "none", where it is known what an empty list means.
	EmptyAllows string
}

// firewallRule is a type that is one firewall rule, or that holds rules in Blocks.
type firewallRule struct{ Type, Blocks whole }

// settingRule is a type whose objects are settings of the object that Link names.
type settingRule struct {
	Type whole
	Link string
}

// The patterns of the file match anywhere in a text, the whole of it, or the last names of an argument.
type (
	search struct{ *regexp.Regexp }
	whole  struct{ search }
	ending struct{ search }
)

func (s *search) UnmarshalText(text []byte) (err error) {
	s.Regexp, err = regexp.Compile(string(text))
	return err
}

func (w *whole) UnmarshalText(text []byte) error {
	return w.search.UnmarshalText([]byte("^(?:" + string(text) + ")$"))
}

func (e *ending) UnmarshalText(text []byte) error {
	dotted := bytes.ReplaceAll(text, []byte("."), []byte(`\.`))
	return e.search.UnmarshalText([]byte(`(?:^|\.)(?:` + string(dotted) + ")$"))
}

// has is false for a pattern that the file leaves out.
func (s *search) has(text string) bool { return s.Regexp != nil && s.MatchString(text) }

// applicable are the rules about one argument of one type.
type applicable struct {
	switches  []*switchRule
	retention *retentionRule
	grant     *grantRule
	allowList *allowListRule
}

func (set *ruleSet) about(typeName, argument string) (found applicable) {
	if set.FreeForm.has(argument) {
		return found
	}
	for _, rule := range set.Switches {
		if rule.holds(typeName, argument) {
			found.switches = append(found.switches, rule)
		}
	}
	found.retention = first(set.Retentions, typeName, argument)
	found.grant = first(set.Grants, typeName, argument)
	found.allowList = first(set.AllowLists, typeName, argument)
	return found
}

func first[Rule interface{ holds(string, string) bool }](list []Rule, typeName, argument string) (none Rule) {
	for _, rule := range list {
		if rule.holds(typeName, argument) {
			return rule
		}
	}
	return none
}

// typeRules are the rules about a whole type.
type typeRules struct {
	firewall *firewallRule
	// link is set for a setting of another object.
	link string
}

func (set *ruleSet) aboutType(typeName string) (found typeRules) {
	for i, rule := range set.Firewalls {
		if found.firewall == nil && rule.Type.has(typeName) {
			found.firewall = &set.Firewalls[i]
		}
	}
	for _, rule := range set.Settings {
		if found.link == "" && rule.Type.has(typeName) {
			found.link = rule.Link
		}
	}
	return found
}
