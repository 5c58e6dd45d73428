package facts

import (
	"bytes"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"
)

// schemaFiles are written by tools/probe, one for each provider. A line holds a type, "probed",
// "unprobed" or "data", and the arguments, with tabs between. An argument is NAME or NAME:FLAGS, and
// those inside it follow in braces. The flags are the letters in parseArgument.
//
//go:embed schema/*.txt
var schemaFiles embed.FS

// Argument is what a provider's schema says of an argument, attribute or nested block.
type Argument struct {
	Block          bool
	List, Set, Map bool
	// ComputedOnly marks what a configuration cannot set, and OptionalComputed what the provider
	// fills in where the configuration does not.
	ComputedOnly, OptionalComputed bool
	Sensitive                      bool
	// ForcesReplacement is set where the provider replaces the object once the value is unknown.
	// Some providers let certain known values through, such as a larger size.
	ForcesReplacement bool

	nested map[string]*Argument
}

// typeSchema is one parsed line.
type typeSchema struct {
	root   Argument
	probed bool
}

// Parsing every schema would take longer than the rest of a run, so each line waits until it is asked for.
var (
	providerTexts sync.Map // provider name to []byte
	typeSchemas   sync.Map // type name to *typeSchema, which is nil for an unknown type
)

// HasSchema reports whether the arguments of the type ("data.TYPE" for a data source) are known.
func (f *Facts) HasSchema(typeName string) bool { return schemaOf(typeName) != nil }

// Types returns the managed resource types in a provider's schema, sorted.
func (f *Facts) Types(provider string) []string {
	var types []string
	for line := range bytes.Lines(schemaText(provider)) {
		if name, _, _ := bytes.Cut(line, []byte("\t")); bytes.HasPrefix(name, []byte(provider+"_")) {
			types = append(types, string(name))
		}
	}
	return types
}

// Arguments returns the names of the type's top-level arguments, attributes and blocks, sorted.
func (f *Facts) Arguments(typeName string) []string {
	schema := schemaOf(typeName)
	if schema == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(schema.root.nested))
}

// Probed reports whether it is known which arguments of the resource type force a replacement.
func (f *Facts) Probed(typeName string) bool {
	schema := schemaOf(typeName)
	return schema != nil && schema.probed
}

// Argument looks up an argument of the type ("data.TYPE" for a data source). It finds neither
// the keys of a map nor arguments more than five names deep, sensitive ones aside.
func (f *Facts) Argument(typeName, argument string) (Argument, bool) {
	chain, complete := argumentChain(typeName, argument)
	if !complete {
		return Argument{}, false
	}
	return *chain[len(chain)-1], true
}

// Sensitive reports whether the provider's schema marks the argument of the type ("data.TYPE" for a
// data source), or one that holds it, as sensitive. Older saved plans do not record these marks.
func (f *Facts) Sensitive(typeName, argument string) bool {
	return anyInChain(typeName, argument, func(a *Argument) bool { return a.Sensitive })
}

// ForcesReplacement reports whether a change to the argument, or to one that holds it, replaces the
// object. A set counts as a whole, since a changed element is a new one.
func (f *Facts) ForcesReplacement(typeName, argument string) bool {
	return anyInChain(typeName, argument, func(a *Argument) bool { return a.ForcesReplacement })
}

func anyInChain(typeName, argument string, holds func(*Argument) bool) bool {
	chain, _ := argumentChain(typeName, argument)
	for _, link := range chain {
		if holds(link) {
			return true
		}
	}
	return false
}

// argumentChain follows a pattern as far as the schema goes, and reports whether that is to its end.
func argumentChain(typeName, argument string) (chain []*Argument, complete bool) {
	schema := schemaOf(typeName)
	if schema == nil {
		return nil, false
	}
	holder := &schema.root
	for name := range strings.SplitSeq(argument, ".") {
		if holder = holder.nested[name]; holder == nil {
			return chain, false
		}
		chain = append(chain, holder)
	}
	return chain, true
}

func schemaOf(typeName string) *typeSchema {
	schema, ok := typeSchemas.Load(typeName)
	if !ok {
		schema, _ = typeSchemas.LoadOrStore(typeName, loadSchema(typeName))
	}
	return schema.(*typeSchema)
}

func schemaText(provider string) []byte {
	text, ok := providerTexts.Load(provider)
	if !ok {
		text, _ = schemaFiles.ReadFile("schema/" + provider + ".txt") // most providers have none
		providerTexts.Store(provider, text)
	}
	return text.([]byte)
}

func loadSchema(typeName string) *typeSchema {
	_, rest, found := bytes.Cut(schemaText(providerOf(typeName)), []byte("\n"+typeName+"\t"))
	if !found {
		return nil
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	status, arguments, _ := strings.Cut(string(line), "\t")
	schema := &typeSchema{probed: status == "probed"}
	parseArguments(&schema.root, strings.Fields(arguments))
	return schema
}

// parseArguments fills holder up to a closing brace, and returns the words after it.
func parseArguments(holder *Argument, words []string) []string {
	holder.nested = map[string]*Argument{}
	for len(words) > 0 {
		word := words[0]
		if words = words[1:]; word == "}" {
			break
		}
		name, argument := parseArgument(word)
		holder.nested[name] = argument
		if len(words) > 0 && words[0] == "{" {
			words = parseArguments(argument, words[1:])
		}
	}
	return words
}

func parseArgument(word string) (string, *Argument) {
	name, flags, _ := strings.Cut(word, ":")
	has := func(flag rune) bool { return strings.ContainsRune(flags, flag) }
	return name, &Argument{
		Block: has('b'), List: has('l'), Set: has('s'), Map: has('m'),
		ComputedOnly: has('c'), OptionalComputed: has('o'), Sensitive: has('x'), ForcesReplacement: has('F'),
	}
}
