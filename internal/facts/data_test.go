package facts

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// withoutSchema lists the small providers that tools/probe has not been run on.
var withoutSchema = []string{"cloudinit", "template"}

// names checks that a type and its arguments are in the provider's schema.
func names(t *testing.T, typeName string, arguments ...string) {
	t.Helper()
	if slices.Contains(withoutSchema, providerOf(typeName)) {
		return
	}
	if !Builtin().HasSchema(typeName) {
		t.Errorf("no type %s", typeName)
		return
	}
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "manifest.") {
			argument = "manifest" // it takes any value, so the schema lists nothing inside it
		}
		if _, ok := Builtin().Argument(typeName, argument); !ok && argument != "" {
			t.Errorf("%s has no argument %s", typeName, argument)
		}
	}
}

func keys(m map[string]string, more ...string) []string {
	return slices.AppendSeq(more, maps.Keys(m))
}

func eachEmbedded(t *testing.T, test func(*testing.T, *file)) {
	t.Helper()
	for provider, load := range embedded {
		t.Run(provider, func(t *testing.T) { test(t, load()) })
	}
}

func TestApplyFactsNameRealArguments(t *testing.T) {
	eachBuiltin(t, func(t *testing.T, in *file) {
		for _, fact := range in.Blockings {
			names(t, fact.Type, keys(fact.Unless, fact.Target)...)
			names(t, fact.Blocker, fact.Link)
		}
		for _, fact := range in.UniqueNames {
			names(t, fact.Type, slices.Concat(keys(fact.ReservedUnless, fact.Argument, fact.Prefix), keys(fact.OverwritesWhen), fact.Scope)...)
		}
		for _, fact := range in.Abandonments {
			names(t, fact.Type, fact.Argument)
		}
		for _, fact := range in.Stores {
			names(t, fact.Type, keys(fact.Unless, fact.UnlessSet...)...)
		}
		for _, fact := range in.Protections {
			names(t, fact.Type, keys(fact.Unless, fact.Argument)...)
		}
		for _, fact := range in.LostChildren {
			names(t, fact.Parent, fact.Target)
			names(t, fact.Child, fact.Link)
		}
		for _, fact := range in.RejectedUpdates {
			names(t, fact.Type, keys(fact.Unless, fact.Argument)...)
		}
	})
}

func TestOwnersNameRealArguments(t *testing.T) {
	eachBuiltin(t, func(t *testing.T, in *file) {
		for _, fact := range in.Ownerships {
			names(t, fact.Parent, fact.Argument, fact.Target)
			names(t, fact.Child, keys(fact.When, fact.Link)...)
			for inline, standalone := range fact.Fields {
				names(t, fact.Parent, strings.TrimSuffix(fact.Argument+"."+inline, "."))
				names(t, fact.Child, standalone)
			}
		}
		for _, fact := range in.Rivals {
			names(t, fact.Type, fact.Keys...)
			names(t, fact.Other, fact.Keys...)
		}
		for _, fact := range in.Attachments {
			names(t, fact.Child, fact.Link, fact.ChildAttribute)
			names(t, fact.Type, fact.ChildArgument, fact.ParentArgument)
		}
	})
}

func TestOtherFactsNameRealArguments(t *testing.T) {
	eachBuiltin(t, func(t *testing.T, in *file) {
		for _, fact := range in.Respellings {
			if fact.Type != "" {
				names(t, fact.Type, fact.Argument)
			}
			if fact.MoveTo != "" {
				names(t, fact.Type, fact.Argument[:strings.LastIndex(fact.Argument, ".")+1]+fact.MoveTo)
			}
		}
		for _, fact := range in.Shapes {
			names(t, fact.Type, fact.Attribute)
		}
		for _, fact := range in.Traits {
			names(t, fact.Type, slices.AppendSeq(keys(fact.Mirrors, fact.Environment...), maps.Values(fact.Mirrors))...)
			if fact.Reads != "" {
				names(t, fact.Reads)
			}
		}
		for _, fact := range in.TagBlocks {
			names(t, fact.Type, fact.Argument)
			if fact.Key != "" {
				names(t, fact.Type, fact.Argument+"."+fact.Key, fact.Argument+"."+fact.Value)
			}
		}
		for _, fact := range in.VersionChanges {
			// What an upgrade removed is rightly missing from today's schema, but its successor is not.
			if fact.Successor != "" {
				names(t, fact.Successor)
			} else if fact.Type != "" {
				names(t, fact.Type, fact.Argument)
			}
		}
	})
}
