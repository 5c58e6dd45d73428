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
	// NotFrom are old values that were as loose already.
	NotFrom whole
	// Per is an argument that says whom the value is for. That someone else had it does not count.
	Per []string
	// UnlessSet is an argument of the object that makes up for the step.
	UnlessSet string
}

// retentionRule is a duration or a count that must not fall. Forever matches the values that set no limit.
type retentionRule struct {
	place
	Forever whole
	// Beside is a value that the argument's outermost block must hold somewhere.
	Beside whole
}

// grantRule is a list of principals, or of names among which a wildcard counts.
type grantRule struct {
	place
	Kind Kind
	// Only matches the entries that count. It stands in for the test for a wildcard.
	Only whole
	// Per is an argument that says what is granted. To let everyone do something further is a risk.
	Per []string
}

// allowListRule is a list of the address ranges that may connect.
type allowListRule struct {
	place
	// EmptyAllows is "all" or "none", where it is known what an empty list means.
	EmptyAllows string
	// ClosedBy is an argument beside the list. Where it denies, an empty list allows none.
	ClosedBy string
}

// firewallRule is a type that is one firewall rule, or that holds rules in Blocks.
type firewallRule struct{ Type, Blocks whole }

// settingRule is a type whose objects are settings of another object, or with no Links, of the account.
type settingRule struct {
	Type whole
	// Links are the arguments that may name the parent. The first that is set does.
	Links []string
	// Parent is a pattern for the parent's type. $1 is the first group of Type.
	Parent string
	// Paths says that a link may be a name, or a path that ends in it.
	Paths bool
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
	// setting is set for a setting of another object, and parentType is then a pattern for that object's type.
	setting    *settingRule
	parentType string
}

func (set *ruleSet) aboutType(typeName string) (found typeRules) {
	for i, rule := range set.Firewalls {
		if found.firewall == nil && rule.Type.has(typeName) {
			found.firewall = &set.Firewalls[i]
		}
	}
	for i, rule := range set.Settings {
		if found.setting == nil && rule.Type.has(typeName) {
			found.setting, found.parentType = &set.Settings[i], rule.Type.ReplaceAllString(typeName, rule.Parent)
		}
	}
	return found
}
