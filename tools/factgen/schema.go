package main

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

// fromSchema is the source of an entry that follows from the names of a type's arguments.
const fromSchema = "schema"

// Google's deletion_policy, and the two of its values that stop a delete.
const (
	deletionPolicy = "deletion_policy"
	prevent        = "PREVENT"
	abandon        = "ABANDON"
)

var protectionFlag = regexp.MustCompile(`^((enable_)?(delete|deletion|termination)_protection(_enabled)?|disable_api_termination)$`)

// protections takes a flag by its name. One that is no flag, or guards something else, needs a label.
func protections(typeName string, found *findings, l *label) []facts.Protection {
	guards := slices.Clone(l.protections)
	for _, argument := range schema.Arguments(typeName) {
		byDefault, documented := found.defaults[typedArgument{typeName, argument}]
		guard := facts.Protection{Argument: argument, Source: fromSchema, Inferred: true}
		switch {
		case l.unprotected || !settable(typeName, argument):
			continue
		case protectionFlag.MatchString(argument):
			guard.Value = "true"
		case argument == deletionPolicy && documented:
			guard.Value = prevent
		default:
			continue
		}
		if guard.Default = byDefault == guard.Value; documented {
			guard.Source, guard.Inferred = googleDocs, false
		}
		guards = append(guards, guard)
	}
	return guards
}

func abandonments(typeName string, found *findings, l *label) []facts.Abandonment {
	settings := slices.Clone(l.abandonments)
	if _, documented := found.defaults[typedArgument{typeName, deletionPolicy}]; documented {
		settings = append(settings, facts.Abandonment{Argument: deletionPolicy, Value: abandon, Source: googleDocs})
	}
	if settable(typeName, "skip_destroy") {
		settings = append(settings, facts.Abandonment{Argument: "skip_destroy", Value: "true", Source: fromSchema})
	}
	return settings
}

var accessSuffix = regexp.MustCompile(`_iam_(policy|binding|member)$`)

// grantsAccess reports whether the type is one of Google's three for access to an object. These
// hold no data and have no name, so they need no label.
func grantsAccess(typeName string) bool {
	return accessSuffix.MatchString(typeName) && settable(accessSuffix.ReplaceAllString(typeName, "_iam_policy"), "policy_data")
}

// findAccessRivals relates Google's three ways to grant access to one object: a policy sets all
// roles, a binding sets all members of one role, and a member adds one.
func findAccessRivals(_ fs.FS, into *findings) error {
	for _, policy := range schema.Types(into.provider) {
		family, found := strings.CutSuffix(policy, "_iam_policy")
		if !found || !grantsAccess(policy) {
			continue
		}
		binding, member := family+"_iam_binding", family+"_iam_member"
		object := slices.DeleteFunc(schema.Arguments(policy), func(argument string) bool {
			return argument == "policy_data" || argument == "timeouts" || !settable(policy, argument)
		})
		role := append(slices.Clone(object), "role", "condition")
		for _, r := range []facts.Rival{
			{Type: policy, Other: binding, Keys: object, Owns: "access policy"},
			{Type: policy, Other: member, Keys: object, Owns: "access policy"},
			{Type: binding, Other: member, Keys: role, Owns: "members of the role"},
		} {
			if slices.ContainsFunc(r.Keys, func(key string) bool { return !settable(r.Type, key) || !settable(r.Other, key) }) {
				continue
			}
			// Generated facts are found by their type, so each side needs its own.
			r.Source = fromSchema
			into.add(r.Type, "rivals", r)
			r.Type, r.Other = r.Other, r.Type
			into.add(r.Type, "rivals", r)
		}
	}
	return nil
}

// findObjectNames applies the rule of Kubernetes that a name is unique within its kind and namespace.
func findObjectNames(_ fs.FS, into *findings) error {
	const name, namespace, prefix = "metadata.name", "metadata.namespace", "metadata.generate_name"
	for _, typeName := range schema.Types(into.provider) {
		fact := facts.UniqueName{Type: typeName, Argument: name, Error: "already exists", Source: fromSchema, Inferred: true}
		if settable(typeName, prefix) {
			fact.Prefix = prefix
		}
		var scope []string
		if settable(typeName, namespace) {
			scope = append(scope, namespace)
		}
		into.identity(scope, fact)
	}
	return nil
}
