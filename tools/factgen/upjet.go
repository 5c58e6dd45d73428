package main

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

const upjet = "upjet"

var (
	externalName      = regexp.MustCompile(`(?m)^\s*"(aws_\w+)":\s+config\.(NameAsIdentifier|(?:Parameter|TemplatedString)AsIdentifier\("(\w+)"(.*))`)
	templateParameter = regexp.MustCompile(`\.parameters\.(\w+)`)
	upjetType         = regexp.MustCompile(`func \(mg \*(\w+)\) GetTerraformResourceType\(\) string \{\s+return "(\w+)"`)
	upjetStruct       = regexp.MustCompile(`(?ms)^type (\w+Parameters) struct \{$(.*?)^\}`)
	upjetField        = regexp.MustCompile(`(?m)((?:^\s*//.*\n)*)\s*\w+ [\[\]*]*([\w.]+) .*tf:"(\w+)`)
	upjetTarget       = regexp.MustCompile(`reference:type=\S+/(\w+/\w+\.\w+)`)
	upjetExtractor    = regexp.MustCompile(`reference:extractor=\S+\.(\w+)\("?(\w*)`)
)

// readUpjet reads the names and references by which Crossplane wraps Terraform's own types.
func readUpjet(sources fs.FS, into *findings) error {
	external := map[string]string{}
	err := eachFile(sources, "provider-upjet-aws/config/externalname.go", func(_ string, text []byte) error {
		for _, match := range externalName.FindAllStringSubmatch(string(text), -1) {
			typeName, arguments := match[1], []string{match[3]}
			if match[3] == "" {
				arguments[0] = "name"
			}
			external[typeName] = arguments[0]
			for _, parameter := range templateParameter.FindAllStringSubmatch(match[4], -1) {
				if parameter[1] != "region" {
					arguments = append(arguments, parameter[1])
				}
			}
			into.identity(arguments, facts.UniqueName{Type: typeName, Source: upjet, Inferred: true})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return readUpjetReferences(sources, external, into)
}

func readUpjetReferences(sources fs.FS, external map[string]string, into *findings) error {
	const apis = "provider-upjet-aws/apis/namespaced/"
	var kinds []string            // as "rds/v1beta1.Cluster"
	types := map[string]string{}  // by kind
	bodies := map[string]string{} // of structs, by names like the kinds'
	err := eachFile(sources, apis+"*/*/zz_*_t*.go", func(file string, text []byte) error {
		group := path.Dir(strings.TrimPrefix(file, apis)) + "."
		if match := upjetType.FindStringSubmatch(string(text)); match != nil {
			kinds, types[group+match[1]] = append(kinds, group+match[1]), match[2]
		}
		for _, match := range upjetStruct.FindAllStringSubmatch(string(text), -1) {
			bodies[group+match[1]] = match[2]
		}
		return nil
	})
	var walk func(from, structName, prefix string)
	walk = func(from, structName, prefix string) {
		group, _, _ := strings.Cut(structName, ".")
		for _, field := range upjetField.FindAllStringSubmatch(bodies[structName], -1) {
			link := prefix + field[3]
			if target := upjetTarget.FindStringSubmatch(field[1]); target != nil {
				to := types[target[1]]
				into.reference(reference{from, link, to, extracted(field[1], external[to]), upjet})
			} else if settable(from, link) {
				walk(from, group+"."+field[2], link+".")
			}
		}
	}
	for _, kind := range kinds {
		walk(types[kind], kind+"Parameters", "")
	}
	return err
}

// extracted returns the attribute that a reference takes, given the comment on its field.
func extracted(comment, externalName string) string {
	extractor := upjetExtractor.FindStringSubmatch(comment)
	switch {
	case extractor == nil && externalName != "":
		return externalName
	case extractor == nil:
		return "id"
	}
	return map[string]string{"ARNExtractor": "arn", "TerraformID": "id", "ExtractResourceID": "id", "ExtractParamPath": extractor[2]}[extractor[1]]
}
