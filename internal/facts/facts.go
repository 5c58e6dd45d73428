// Package facts holds what is known of providers, as data. No other package names a resource type.
//
// An argument is named by its pattern: names joined with dots, with no list indexes
// ("port_info.protocol"). A data source is named "data.TYPE". A fact is Inferred where its source
// implies it and does not state it, and what rests on such a fact is only likely.
package facts

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Facts is the embedded knowledge, with any that the user adds. Its results are shared: do not change them.
type Facts struct {
	added []*file // the last one given comes first
}

// Builtin returns the embedded facts.
func Builtin() *Facts { return &Facts{} }

// Load returns the embedded facts with those of the user's files. Where only one fact can hold,
// a user's wins over an embedded one, and a later file over an earlier.
func Load(userFiles ...string) (*Facts, error) {
	f := Builtin()
	for _, path := range userFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading facts: %w", err)
		}
		added, err := parseFile(text)
		if err != nil {
			return nil, fmt.Errorf("facts in %s: %w", path, err)
		}
		f.added = slices.Insert(f.added, 0, added)
	}
	return f, nil
}

// dataFiles holds a file for each large provider, and common.json for the small ones and for
// what holds of any provider.
//
//go:embed data/*.json
var dataFiles embed.FS

const common = "common"

// embedded parses each file when a type of its provider is first asked about.
var embedded = func() map[string]func() *file {
	entries, _ := dataFiles.ReadDir("data") // the compiler has checked that it is there
	files := map[string]func() *file{}
	for _, entry := range entries {
		files[strings.TrimSuffix(entry.Name(), ".json")] = sync.OnceValue(func() *file {
			text, _ := dataFiles.ReadFile("data/" + entry.Name())
			parsed, err := parseFile(text)
			if err != nil {
				panic(fmt.Sprintf("%s: %v", entry.Name(), err)) // a test loads every file
			}
			return parsed
		})
	}
	return files
}()

// providerOf returns the first word of a type, which is its provider's usual name.
func providerOf(typeName string) string {
	provider, _, _ := strings.Cut(strings.TrimPrefix(typeName, "data."), "_")
	return provider
}

// all returns the wanted facts of one kind from the files that can speak of the type: the user's,
// then the written ones, then the generated.
func all[T any](f *Facts, typeName string, kind func(*file) []*T, wanted func(*T) bool) []*T {
	var found []*T
	search := func(in *file) {
		for _, fact := range kind(in) {
			if wanted(fact) {
				found = append(found, fact)
			}
		}
	}
	if f != nil {
		for _, added := range f.added {
			search(added)
		}
	}
	if provider := providerOf(typeName); provider != common && embedded[provider] != nil {
		search(embedded[provider]())
	}
	search(generated(typeName))
	search(embedded[common]())
	return found
}

func first[T any](f *Facts, typeName string, kind func(*file) []*T, wanted func(*T) bool) *T {
	if found := all(f, typeName, kind, wanted); len(found) > 0 {
		return found[0]
	}
	return nil
}
