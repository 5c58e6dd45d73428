package facts

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// entry holds the fields that every kind of fact is counted and checked by.
type entry struct{ Type, Parent, For, Provider, Source any }

// entries returns a file's facts by kind.
func entries(t *testing.T, provider string) map[string][]entry {
	t.Helper()
	text, _ := dataFiles.ReadFile("data/" + provider + ".json")
	var kinds map[string][]entry
	if err := json.Unmarshal(text, &kinds); err != nil {
		t.Fatal(err)
	}
	return kinds
}

func TestEveryFactHasASourceAndLiesInItsProvidersFile(t *testing.T) {
	source := regexp.MustCompile(`^(https://github\.com/\S+|[\w-]+/[\w-]+: \S+(, \w+)?)$`)
	for file := range embedded {
		for kind, facts := range entries(t, file) {
			for i, fact := range facts {
				about := ""
				for _, field := range []any{fact.Provider, fact.Type, fact.Parent, fact.For} {
					if name, ok := field.(string); ok {
						about = providerOf(name)
					}
				}
				if about != file && (file != common || embedded[about] != nil) {
					t.Errorf("%s, entry %d of %s: it is about %s", file, i+1, kind, about)
				}
				if cited, _ := fact.Source.(string); about != "" && !source.MatchString(cited) {
					t.Errorf("%s, entry %d of %s: the source is %q", file, i+1, kind, cited)
				}
			}
		}
	}
}

func TestTheManualCountsTheFacts(t *testing.T) {
	counts := map[string][]int{}
	providers := []string{"aws", "azurerm", "google", "kubernetes", common}
	for column, provider := range providers {
		total := 0
		for kind, facts := range entries(t, provider) {
			if counts[kind] == nil {
				counts[kind] = make([]int, len(providers))
			}
			counts[kind][column] += len(facts)
			total += len(facts)
		}
		for _, line := range linesOf(provider) {
			kind := strings.Split(line, "\t")[1]
			if counts[kind] == nil {
				counts[kind] = make([]int, len(providers))
			}
			counts[kind][column]++
		}
		if total < 15 {
			t.Errorf("only %d facts on %s", total, provider)
		}
	}
	least := map[string]int{"blockings": 25, "uniqueNames": 60, "stores": 50, "ownerships": 20, "respellings": 30}
	text := manual(t)
	for kind, n := range counts {
		if n[0]+n[1]+n[2]+n[3] < least[kind] {
			t.Errorf("too few %s: %v", kind, n)
		}
		if row := fmt.Sprintf("| `%s` | %d | %d | %d | %d | %d |", kind, n[0], n[1], n[2], n[3], n[4]); !strings.Contains(text, row) {
			t.Errorf("docs/facts.md lacks %s", row)
		}
	}
	for rule := range rules {
		if !strings.Contains(text, "`"+rule+"`") {
			t.Errorf("docs/facts.md lacks the rule %s", rule)
		}
	}
}

func TestTheManualCountsTheProbedTypes(t *testing.T) {
	header := regexp.MustCompile(`from (\w+) (\S+): (\d+) of (\d+) resource`)
	for _, provider := range []string{"aws", "azurerm", "google", "kubernetes", "helm"} {
		schema, _ := schemaFiles.ReadFile("schema/" + provider + ".txt")
		found := header.FindSubmatch(schema)
		if row := fmt.Sprintf("| %s | %s | %s of %s |", found[1], found[2], found[3], found[4]); !strings.Contains(manual(t), row) {
			t.Errorf("docs/facts.md lacks %s", row)
		}
	}
}
