package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

// schema is asked only for types and arguments, so no earlier run's output feeds the next.
var schema = facts.Builtin()

// findings is what the sources say of one provider. Its methods drop what the schema does not have,
// since a source may be of another release, or of another tool that spells a name otherwise.
type findings struct {
	provider   string
	names      map[string]*facts.UniqueName
	stateful   map[string]string        // type to source
	defaults   map[typedArgument]string // has every documented guard against a delete, with "" for no default
	references []reference
	entries    []entry // those that no label bears on
}

type typedArgument struct{ typeName, argument string }

// reference is an argument that holds the attribute of another type's object.
type reference struct{ from, link, to, attribute, source string }

func newFindings(provider string) *findings {
	return &findings{
		provider: provider, names: map[string]*facts.UniqueName{},
		stateful: map[string]string{}, defaults: map[typedArgument]string{},
	}
}

func settable(typeName, argument string) bool {
	a, known := schema.Argument(typeName, argument)
	return known && !a.ComputedOnly && argument != "id"
}

// identity records the arguments that together pick out an object, if one of them is its own name.
// An object that only its parent identifies, such as a bucket's policy, has no name.
func (f *findings) identity(arguments []string, name facts.UniqueName) {
	if name.Argument == "" {
		name.Argument = ownName(name.Type, arguments)
	}
	unset := func(argument string) bool { return !settable(name.Type, argument) }
	if f.names[name.Type] != nil || unset(name.Argument) || slices.ContainsFunc(arguments, unset) {
		return
	}
	name.Scope = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(arguments))), func(a string) bool { return a == name.Argument })
	f.names[name.Type] = &name
}

var namingSuffix = regexp.MustCompile(`_(name|id|identifier)$`)

// ownName picks "name", or else the argument that is called after the type: rule_name of a rule.
func ownName(typeName string, arguments []string) string {
	if slices.Contains(arguments, "name") {
		return "name"
	}
	for _, argument := range arguments {
		if stem := namingSuffix.ReplaceAllString(argument, ""); stem != argument && strings.HasSuffix(squeezed(typeName), squeezed(stem)) {
			return argument
		}
	}
	return ""
}

// squeezed is a name in the form that its snake case and its camel case share.
func squeezed(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}${3}_${2}${4}"))
}

// identifying matches the attributes that stand for an object, as its version or its range do not.
var identifying = regexp.MustCompile(`(^|_)(id|arn|name|self_link)$`)

func (f *findings) reference(r reference) {
	_, known := schema.Argument(r.to, r.attribute)
	if known && identifying.MatchString(r.attribute) && settable(r.from, r.link) {
		f.references = append(f.references, r)
	}
}

// respelling records that two spellings mean the same. It is always inferred and never perpetual: a
// provider that suppresses a difference shows it only beside a replacement, or in an older release.
func (f *findings) respelling(typeName, argument, rule, source string) {
	a, _ := schema.Argument(typeName, argument)
	if rule != "" && settable(typeName, argument) && !a.Block && !a.Map && (rule != "unordered" || a.List) {
		f.add(typeName, "respellings", facts.Respelling{Argument: argument, Rule: rule, Source: source, Inferred: true})
	}
}

func (f *findings) add(typeName, kind string, fact any) {
	f.entries = append(f.entries, newEntry(typeName, kind, fact))
}
