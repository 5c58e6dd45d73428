package main

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const internalPrefix = "github.com/tfblame/tfblame/internal/"

// layers is the order in which data flows. A package may import only those of earlier layers, and
// those before it in its own. The table in docs/architecture.md has the same order.
var layers = [][]string{
	{"addr", "value", "diff"},
	{"plan", "plan/read", "config", "funcs", "terragrunt", "facts", "index", "lifecycle", "graph", "history"},
	{"trace", "invert", "narrow"},
	{"secret", "evidence", "identity", "purpose"},
	{"check", "cause", "hazard", "keptdrift", "risk"},
	{"report", "explain"},
	{"trial", "fix/edit", "fix", "compare", "fleet", "callers", "repro"},
	{"cli"},
}

// reached lists the project's packages that one imports, directly or not. Tests do not count.
func reached(t *testing.T, name string, found map[string]bool) map[string]bool {
	t.Helper()
	pkg, err := build.ImportDir(filepath.Join("internal", name), 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if imported, ours := strings.CutPrefix(path, internalPrefix); ours && !found[imported] {
			found[imported] = true
			reached(t, imported, found)
		}
	}
	return found
}

func TestDataFlowsOneWay(t *testing.T) {
	order := slices.Concat(layers...)
	for i, name := range order {
		imports := reached(t, name, map[string]bool{})
		for _, later := range order[i+1:] {
			if imports[later] {
				t.Errorf("%s imports %s, which comes after it", name, later)
			}
		}
	}
}
