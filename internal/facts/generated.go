package facts

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// generatedFiles holds what tools/factgen writes. After a heading, each line is one fact, and the
// lines are sorted: a type, a kind and a JSON entry without its "type", with tabs between.
//
//go:embed generated/*.txt
var generatedFiles embed.FS

// A run asks about few of the thousands of types, so only their lines are parsed.
var (
	generatedLines sync.Map // provider name to []string
	generatedFacts sync.Map // type name to *file
)

// generated returns the generated facts on a type. For most providers there are none.
func generated(typeName string) *file {
	parsed, ok := generatedFacts.Load(typeName)
	if !ok {
		parsed, _ = generatedFacts.LoadOrStore(typeName, loadGenerated(typeName))
	}
	return parsed.(*file)
}

func loadGenerated(typeName string) *file {
	lines := linesOf(providerOf(typeName))
	start, _ := slices.BinarySearch(lines, typeName+"\t")
	byKind := map[string][]string{}
	for _, line := range lines[start:] {
		rest, found := strings.CutPrefix(line, typeName+"\t")
		if !found {
			break
		}
		kind, fields, _ := strings.Cut(rest, "\t{")
		byKind[kind] = append(byKind[kind], fmt.Sprintf(`{"type":%q,%s`, typeName, fields))
	}
	if len(byKind) == 0 {
		return &file{}
	}
	var lists []string
	for kind, entries := range byKind {
		lists = append(lists, fmt.Sprintf("%q:[%s]", kind, strings.Join(entries, ",")))
	}
	parsed, err := parseFile([]byte("{" + strings.Join(lists, ",") + "}"))
	if err != nil {
		panic(fmt.Sprintf("generated facts on %s: %v", typeName, err)) // a test loads every type
	}
	return parsed
}

func linesOf(provider string) []string {
	lines, ok := generatedLines.Load(provider)
	if !ok {
		text, _ := generatedFiles.ReadFile("generated/" + provider + ".txt")
		lines, _ = generatedLines.LoadOrStore(provider, strings.Split(strings.TrimSpace(string(text)), "\n")[1:])
	}
	return lines.([]string)
}
