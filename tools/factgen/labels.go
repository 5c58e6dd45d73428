package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

// labelled is the source of an entry that rests on a label alone.
const labelled = "model-labelled"

// label is what was decided of a type beyond its sources. labels/README.md gives the format.
type label struct {
	holds string
	// name takes the place of the sources' name. With no Argument it says that there is none.
	name                         *facts.UniqueName
	global, overwrites, reserved bool
	overwritesWhen               map[string]string
	protections                  []facts.Protection
	unprotected                  bool
	abandonments                 []facts.Abandonment
	// users lists the types whose references block a delete.
	users []string
}

func readLabels(repository fs.FS, provider string) (map[string]*label, error) {
	labels := map[string]*label{}
	return labels, eachFile(repository, "tools/factgen/labels/"+provider+".txt", func(_ string, text []byte) error {
		var problems []error
		for i, line := range strings.Split(string(text), "\n") {
			short, clauses, _ := strings.Cut(strings.TrimSpace(line), " ")
			if short == "" || short == "#" {
				continue
			}
			typeName := provider + "_" + short
			l, err := parseLabel(typeName, clauses)
			if labels[typeName] != nil {
				err = errors.New("it is listed twice")
			}
			if labels[typeName] = l; err != nil {
				problems = append(problems, fmt.Errorf("line %d, %s: %w", i+1, typeName, err))
			}
		}
		return errors.Join(problems...)
	})
}

func parseLabel(typeName, clauses string) (*label, error) {
	if !schema.HasSchema(typeName) {
		return nil, errors.New("the schema has no such type")
	}
	l := &label{}
	for clause := range strings.FieldsFuncSeq(clauses, func(r rune) bool { return r == ';' }) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(clause), " ")
		arguments, err := l.set(typeName, verb, rest)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(arguments, func(a string) bool { return !settable(typeName, a) }); i >= 0 {
			return nil, fmt.Errorf("it has no argument %s", arguments[i])
		}
	}
	return l, nil
}

// set takes in one clause, and returns the arguments that it names.
func (l *label) set(typeName, verb, rest string) ([]string, error) {
	words := strings.Fields(rest)
	flags := map[string]*bool{"global": &l.global, "overwrites": &l.overwrites, "reserved": &l.reserved, "unprotected": &l.unprotected}
	setting, option, _ := strings.Cut(rest, " ")
	argument, value, isSetting := strings.Cut(setting, "=")
	switch {
	case flags[verb] != nil && rest == "":
		*flags[verb] = true
	case verb == "overwrites" && isSetting && option == "":
		l.overwritesWhen = map[string]string{argument: value}
		return []string{argument}, nil
	case verb == "unnamed" && rest == "":
		l.name = &facts.UniqueName{}
	case verb == "name" && rest != "":
		l.name = &facts.UniqueName{Type: typeName, Argument: words[0], Scope: words[1:], Source: labelled, Inferred: true}
		return words, nil
	case verb == "holds" && rest != "":
		l.holds = rest
	case verb == "held-by" && rest != "":
		provider, _, _ := strings.Cut(typeName, "_")
		for _, user := range words {
			if l.users = append(l.users, provider+"_"+user); !schema.HasSchema(provider + "_" + user) {
				return nil, fmt.Errorf("the schema has no type %s", user)
			}
		}
	case verb == "protected" && isSetting && (option == "" || option == "default"):
		l.protections = append(l.protections, facts.Protection{Argument: argument, Value: value, Default: option != "", Source: labelled, Inferred: true})
		return []string{argument}, nil
	case verb == "abandoned" && isSetting && option == "":
		l.abandonments = append(l.abandonments, facts.Abandonment{Argument: argument, Value: value, Source: labelled})
		return []string{argument}, nil
	default:
		return nil, fmt.Errorf("cannot read %q", strings.TrimSpace(verb+" "+rest))
	}
	return nil, nil
}
