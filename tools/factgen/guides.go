package main

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

var (
	guideVersion = regexp.MustCompile(`\d+`)
	quotedName   = regexp.MustCompile("`([a-z][a-z0-9_.]*)`")
	listIndex    = regexp.MustCompile(`\.\d+`)
	// changedDefault matches the words after the arguments whose default is new, changed or gone.
	changedDefault = regexp.MustCompile(`(?i)now defaults|now has a default|no longer (defaults|defaulted|ha(s|ve) (a )?(provider )?default)|` +
		`default values?( \S+)? (changed|removed)|will no longer use provider configured default`)
)

func readAzureGuides(sources fs.FS, into *findings) error {
	return readGuides(sources, "terraform-provider-azurerm/website/docs/guides/*.0-upgrade-guide.*", "* ", azureSource, into)
}

func readGoogleGuides(sources fs.FS, into *findings) error {
	return readGuides(sources, "terraform-provider-google/website/docs/guides/version_*_upgrade.*", "### ", googleDocs, into)
}

// readGuides finds changed defaults in upgrade guides. A heading names the types, and each line
// under it that begins with marker is one change.
func readGuides(sources fs.FS, pattern, marker, source string, into *findings) error {
	return eachFile(sources, pattern, func(file string, text []byte) error {
		major := guideVersion.FindString(path.Base(file))
		var types []string
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, marker) {
				if strings.HasPrefix(line, "## ") || strings.HasPrefix(line, "### ") {
					types = quotedNames(line)
				}
				continue
			}
			at := changedDefault.FindStringIndex(line)
			if at == nil {
				continue
			}
			for _, typeName := range types {
				for _, argument := range quotedNames(line[:at[0]]) {
					if settable(typeName, argument) {
						into.add(typeName, "versionChanges", facts.VersionChange{
							Provider: into.provider, Since: major + ".0.0", Argument: argument, Source: source,
							Summary: "Version " + major + " changes the default of " + argument + ".",
						})
					}
				}
			}
		}
		return nil
	})
}

func quotedNames(text string) []string {
	var names []string
	for _, match := range quotedName.FindAllStringSubmatch(text, -1) {
		names = append(names, listIndex.ReplaceAllString(match[1], ""))
	}
	return names
}
