package main

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfblame/tfblame/internal/facts"
)

const (
	magicModules = "magic-modules"
	googleDocs   = "google"
)

var googleSuppressors = map[string]string{
	"tpgresource.CompareSelfLinkOrResourceName": "identifier", "tpgresource.CompareSelfLinkRelativePaths": "identifier",
	"tpgresource.CompareResourceNames": "identifier", "tpgresource.CaseDiffSuppress": "case",
	"tpgresource.DurationDiffSuppress": "duration",
}

// definition is a resource of Magic Modules, from which the Google provider is generated.
type definition struct {
	Name                   string
	BaseURL                string `yaml:"base_url"`
	SelfLink               string `yaml:"self_link"`
	IDFormat               string `yaml:"id_format"`
	CreateURL              string `yaml:"create_url"`
	CreateVerb             string `yaml:"create_verb"`
	Parameters, Properties []property
	VirtualFields          []property `yaml:"virtual_fields"`
}

type property struct {
	Name, Type, Resource, Imports string
	Suppressor                    string    `yaml:"diff_suppress_func"`
	Default                       yaml.Node `yaml:"default_value"`
	Unordered                     bool      `yaml:"unordered_list"`
	Flatten                       bool      `yaml:"flatten_object"`
	Item                          *property `yaml:"item_type"`
	Properties                    []property
}

func readMagicModules(sources fs.FS, into *findings) error {
	var files []string
	types := map[string]string{} // by the file that defines them
	err := eachFile(sources, "terraform-provider-google/google/services/*/*_meta.yaml", func(_ string, text []byte) error {
		var meta struct {
			Resource string
			File     string `yaml:"source_file"`
		}
		err := yaml.Unmarshal(text, &meta)
		if meta.File != "" {
			files, types[meta.File] = append(files, meta.File), meta.Resource
		}
		return err
	})
	for _, file := range files {
		if err != nil {
			break
		}
		err = eachFile(sources, "magic-modules/mmv1/"+file, func(_ string, text []byte) error {
			var d definition
			err := yaml.Unmarshal(text, &d)
			d.findName(types[file], into)
			sibling := func(resource string) string { return types[path.Join(path.Dir(file), resource+".yaml")] }
			describeProperties(types[file], "", slices.Concat(d.Parameters, d.Properties, d.VirtualFields), sibling, into)
			return err
		})
	}
	return err
}

var (
	placeholder = regexp.MustCompile(`\{\{%?(\w+)\}\}`)
	chosenID    = regexp.MustCompile(`[?&]\w+(?:Id|_id)=\{\{(\w+)\}\}`)
	endsInName  = regexp.MustCompile(`\{\{%?(\w+)\}\}/?$`)
)

func placeholders(format string) []string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(format, -1) {
		names = append(names, match[1])
	}
	return names
}

// findName takes the id that a create asks for, or else the last part of the object's own id.
func (d *definition) findName(typeName string, into *findings) {
	name := facts.UniqueName{Type: typeName, Source: magicModules, Inferred: true, Overwrites: d.CreateVerb == "PATCH"}
	create, _, _ := strings.Cut(cmp.Or(d.CreateURL, d.BaseURL), "?")
	id := cmp.Or(d.IDFormat, d.SelfLink, d.BaseURL+"/{{name}}")
	if match := chosenID.FindStringSubmatch(cmp.Or(d.CreateURL, d.BaseURL)); match != nil {
		name.Argument = match[1]
	} else if match := endsInName.FindStringSubmatch(id); match != nil {
		name.Argument = ownName(typeName, match[1:])
	}
	if name.Argument != "" {
		into.identity(slices.DeleteFunc(placeholders(create+id), func(a string) bool { return !settable(typeName, a) }), name)
	}
}

func describeProperties(typeName, prefix string, properties []property, sibling func(string) string, into *findings) {
	for _, p := range properties {
		argument, element := prefix+snakeCase(p.Name), cmp.Or(p.Item, &p)
		into.respelling(typeName, argument, googleSuppressors[cmp.Or(p.Suppressor, element.Suppressor)], magicModules)
		if protectionFlag.MatchString(argument) {
			into.defaults[typedArgument{typeName, argument}] = p.Default.Value
		}
		if p.Unordered {
			into.respelling(typeName, argument, "unordered", magicModules)
		}
		// A reference by a bare name may mean an object of that name in another project or region.
		if element.Type == "ResourceRef" && element.Imports == "selfLink" {
			into.reference(reference{typeName, argument, sibling(element.Resource), "self_link", magicModules})
		}
		inner := argument + "."
		if p.Flatten {
			inner = prefix
		}
		describeProperties(typeName, inner, element.Properties, sibling, into)
	}
}

var (
	docHeading   = regexp.MustCompile(`(?m)^# (google[\w\\]+)`)
	importFormat = regexp.MustCompile("(?s)\n## Import.*?\n\\* `([^`]*\\{\\{[^`]*)`")
	docArgument  = regexp.MustCompile("(?s)^`(deletion_policy|deletion_protection|deletion_protection_enabled)`(.*)")
	docDefault   = regexp.MustCompile("(?i)defaults? (?:value )?(?:to|is):? [`\"']*(\\w+)")
)

// readGoogleDocs reads the guards against a delete, and the names of the types that are written by hand.
func readGoogleDocs(sources fs.FS, into *findings) error {
	return eachFile(sources, "terraform-provider-google/website/docs/r/*.markdown", func(file string, text []byte) error {
		typeName, _, _ := strings.Cut("google_"+strings.TrimPrefix(path.Base(file), "google_"), ".")
		if heading := docHeading.FindSubmatch(text); heading != nil && !schema.HasSchema(typeName) {
			typeName = strings.ReplaceAll(string(heading[1]), `\`, "")
		}
		if format := importFormat.FindSubmatch(text); format != nil && endsInName.Match(format[1]) {
			arguments := placeholders(string(format[1]))
			if own := ownName(typeName, arguments[len(arguments)-1:]); own != "" {
				into.identity(arguments, facts.UniqueName{Type: typeName, Argument: own, Source: googleDocs, Inferred: true})
			}
		}
		for item := range strings.SplitSeq(string(text), "\n* ") {
			match := docArgument.FindStringSubmatch(item)
			if match == nil || !settable(typeName, match[1]) || match[1] == deletionPolicy && !strings.Contains(item, prevent) {
				continue
			}
			guard := typedArgument{typeName, match[1]}
			byDefault := into.defaults[guard]
			if stated := docDefault.FindStringSubmatch(item); stated != nil && byDefault == "" {
				byDefault = stated[1]
			}
			into.defaults[guard] = byDefault
		}
		return nil
	})
}
