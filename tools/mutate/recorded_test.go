package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/cli"
)

// The cases in testdata are those of `mutate record -modules plain` that are exact. The root calls no outside module.
func TestRecordedCasesAreExactWithHistory(t *testing.T) {
	cache := t.TempDir()
	if err := os.CopyFS(cache, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	s, err := scoreCases(t.Context(), options{cache: cache, modules: []string{"plain"}}, func(dir string, args ...string) ([]byte, error) {
		t.Chdir(dir)
		var out, errs bytes.Buffer
		if code := cli.Run(args, nil, &out, &errs); code != 0 {
			return nil, fmt.Errorf("exit %d: %s", code, &errs)
		}
		return out.Bytes(), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, miss := range s.misses {
		if strings.Contains(miss, "(history") || strings.Contains(miss, wrongAndProven.String()) {
			t.Error(miss)
		}
	}
	if got := s.rows["mutations"][exact]; got < 15 {
		t.Errorf("only %d mutations are exact:\n%s", got, s.table())
	}
}
