// Factgen writes the files in internal/facts/generated. Run it from the repository's root:
//
//	go run ./tools/factgen SOURCES       write the files, and list the types that have no label
//	go run ./tools/factgen -sample 100   print the answers for random types; -seed draws others
//
// It reads the schemas that tools/probe recorded, the labels beside it, and the checkouts in the
// directory SOURCES, which docs/facts.md lists.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

// A reader adds what one source says of a provider's types.
type reader func(sources fs.FS, into *findings) error

// providers lists each provider's sources. Of two names for a type, the one read first counts.
var providers = []struct {
	name    string
	readers []reader
}{
	{"aws", []reader{readIdentities, readCloudFormation, readUpjet}},
	{"azurerm", []reader{readAzureSource, readAzureGuides}},
	{"google", []reader{readMagicModules, readGoogleDocs, readGoogleGuides, findAccessRivals}},
	{"kubernetes", []reader{findObjectNames}},
}

func main() {
	log.SetFlags(0)
	count := flag.Int("sample", 0, "print the answers for this many random types, and generate nothing")
	seed := flag.Uint64("seed", 1, "the seed of the sample")
	flag.Parse()
	switch {
	case *count > 0:
		fmt.Print(sample(*count, *seed))
	case flag.NArg() != 1:
		log.Fatal("usage: factgen SOURCES, or factgen -sample COUNT [-seed SEED]")
	default:
		unlabelled, err := run(os.DirFS(flag.Arg(0)), ".")
		if err != nil {
			log.Fatal(err)
		}
		for _, typeName := range unlabelled {
			log.Printf("%s is not in the labels yet", typeName)
		}
	}
}

// run writes nothing unless every provider's facts could be made.
func run(sources fs.FS, repository string) (unlabelled []string, err error) {
	texts := map[string]string{}
	for _, provider := range providers {
		found := newFindings(provider.name)
		for _, read := range provider.readers {
			if err := read(sources, found); err != nil {
				return nil, fmt.Errorf("%s: %w", provider.name, err)
			}
		}
		labels, err := readLabels(os.DirFS(repository), provider.name)
		if err != nil {
			return nil, err
		}
		written, err := readWritten(os.DirFS(repository), provider.name)
		if err != nil {
			return nil, err
		}
		for _, typeName := range schema.Types(provider.name) {
			if labels[typeName] == nil && !grantsAccess(typeName) {
				unlabelled = append(unlabelled, typeName)
			}
		}
		texts[provider.name] = render(decide(found, labels), written)
	}
	for provider, text := range texts {
		if err := os.WriteFile(filepath.Join(repository, "internal/facts/generated", provider+".txt"), []byte(text), 0o644); err != nil {
			return nil, err
		}
	}
	return unlabelled, nil
}

// eachFile visits the files that match a pattern. A pattern that matches none means a missing checkout.
func eachFile(sources fs.FS, pattern string, visit func(path string, text []byte) error) error {
	paths, _ := fs.Glob(sources, pattern) // the patterns are well formed
	if len(paths) == 0 {
		return fmt.Errorf("the sources hold no %s", pattern)
	}
	for _, path := range paths {
		text, err := fs.ReadFile(sources, path)
		if err == nil {
			err = visit(path, text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
