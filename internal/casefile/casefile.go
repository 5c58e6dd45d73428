// Package casefile reads the recorded cases under testdata/cases, and judges reports against their
// right answers. It is for tests only. testdata/README.md describes the format.
package casefile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// The recordings that a case may have.
const (
	SavedPlan = "plan.tfplan"
	PlanJSON  = "plan.json"
	PlanText  = "plan.txt"
	ApplyLog  = "apply.txt"
)

// Recordings lists the names of all recordings.
var Recordings = []string{SavedPlan, PlanJSON, PlanText, ApplyLog}

// Case is a story, a configuration in three stages, and the right answers.
type Case struct {
	Name, Dir string
	Story     string

	sections []section
}

type section struct {
	name, stages, body string
}

var header = regexp.MustCompile(`(?m)^-- (\S+) ?([baf]*) --\n`)

// Parse reads the text of a case that has no recordings.
func Parse(name, text string) *Case {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	bodies := header.Split(text, -1)
	c := &Case{Name: name, Story: strings.TrimSpace(bodies[0])}
	for i, match := range header.FindAllStringSubmatch(text, -1) {
		c.sections = append(c.sections, section{match[1], match[2], bodies[i+1]})
	}
	return c
}

// Load reads the case in a directory.
func Load(dir string) (*Case, error) {
	text, err := os.ReadFile(filepath.Join(dir, "case.txt"))
	if err != nil {
		return nil, fmt.Errorf("reading a case: %w", err)
	}
	c := Parse(filepath.Base(dir), string(text))
	c.Dir = dir
	return c, nil
}

// root is found before any test changes directory. A path from the compiler is absolute unless
// -trimpath is given, and then the tests' own directory lies inside the module.
var root = func() string {
	_, dir, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(dir) {
		dir, _ = os.Getwd()
	}
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "testdata", "cases")
}()

// Get returns the project's case of that name.
func Get(t testing.TB, name string) *Case {
	t.Helper()
	c, err := Load(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// All returns the project's cases, by name.
func All(t testing.TB) []*Case { return allIn(t, root) }

// NeedingHistory returns the cases that can be answered only with their past.
func NeedingHistory(t testing.TB) []*Case { return allIn(t, filepath.Join(root, "..", "history")) }

func allIn(t testing.TB, dir string) []*Case {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var cases []*Case
	for _, entry := range entries {
		if entry.IsDir() {
			c, err := Load(filepath.Join(dir, entry.Name()))
			if err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// Section returns the text of the first section of that name, such as "outside.py", or "".
func (c *Case) Section(name string) string {
	for _, s := range c.sections {
		if s.name == name {
			return s.body
		}
	}
	return ""
}

// Wants returns, for each line of the want section that starts with the verb, its other words.
func (c *Case) Wants(verb string) [][]string {
	var found [][]string
	for line := range strings.Lines(c.Section("want")) {
		if words := strings.Fields(line); len(words) > 0 && words[0] == verb {
			found = append(found, words[1:])
		}
	}
	return found
}

// Tool is the binary that recorded the case.
func (c *Case) Tool() string {
	if named := c.Wants("tool"); len(named) > 0 && len(named[0]) > 0 {
		return named[0][0]
	}
	return "terraform"
}

// Path is where a recording lies.
func (c *Case) Path(recording string) string { return filepath.Join(c.Dir, recording) }

// Has reports whether the case has the recording.
func (c *Case) Has(recording string) bool {
	_, err := os.Stat(c.Path(recording))
	return c.Dir != "" && err == nil
}
