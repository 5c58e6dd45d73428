package check

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/report"
)

// unpack writes files, each under a line "-- NAME --", into a temporary directory.
func unpack(t testing.TB, text string) string {
	t.Helper()
	return casefile.Parse("", text).Unpack(t)
}

func find(t testing.TB, dir string) ([]Finding, []string) {
	t.Helper()
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return Find(cfg, facts.Builtin())
}

func places(findings []Finding) []string {
	var found []string
	for _, f := range findings {
		found = append(found, fmt.Sprintf("%s:%d %s", f.Range.Filename, f.Range.Start.Line, f.Rule))
	}
	slices.Sort(found)
	return found
}

var expectation = regexp.MustCompile(`# want ([a-z-]+)(?: "(.*)")?`)

// Each file in testdata holds configurations, with "== TITLE" before each. A line with a finding ends
// in `# want RULE`, and then perhaps in a quoted part of its summary or advice.
func TestRules(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) < len(rules) {
		t.Errorf("%d files for %d rules", len(names), len(rules))
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range strings.Split("\n"+string(text), "\n== ")[1:] {
			title, files, _ := strings.Cut(part, "\n")
			t.Run(filepath.Base(name)+"/"+title, func(t *testing.T) { expect(t, "-- main.tf --\n"+files) })
		}
	}
}

func expect(t *testing.T, files string) {
	findings, _ := find(t, unpack(t, files))
	said := map[string]string{}
	for _, f := range findings {
		said[places([]Finding{f})[0]] = f.Summary + ". " + f.Advice
	}
	var want []string
	for name, text := range casefile.Parse("", files).Files(casefile.After) {
		for i, line := range strings.Split(text, "\n") {
			if match := expectation.FindStringSubmatch(line); match != nil {
				place := fmt.Sprintf("%s:%d %s", name, i+1, match[1])
				if want = append(want, place); !strings.Contains(said[place], match[2]) {
					t.Errorf("%s says %q, without %q", place, said[place], match[2])
				}
			}
		}
	}
	if slices.Sort(want); !slices.Equal(places(findings), want) {
		t.Errorf("got %q, want %q", places(findings), want)
	}
}

func TestEachExampleShowsItsRule(t *testing.T) {
	for _, rule := range Rules() {
		findings, _ := find(t, unpack(t, "-- main.tf --\n"+rule.Example))
		if len(findings) != 1 || findings[0].Rule != rule.Name || findings[0].Evidence == nil || findings[0].Advice == "" {
			t.Errorf("%s: %+v", rule.Name, places(findings))
		}
	}
}

func TestRecordedCases(t *testing.T) {
	locate := func(r hcl.Range) *report.Location { return &report.Location{File: r.Filename, Line: r.Start.Line} }
	for _, c := range casefile.All(t) {
		if !c.JudgesFindings() {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			var r report.Report
			findings, _ := find(t, c.Unpack(t))
			for _, f := range findings {
				r.Findings = append(r.Findings, report.Finding{Rule: f.Rule, Address: f.Address, Location: locate(f.Range)})
			}
			if err := c.JudgeFindings(&r); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEvidence(t *testing.T) {
	evidence := func(name string) Evidence {
		findings, _ := find(t, casefile.Get(t, name).Unpack(t))
		return findings[0].Evidence
	}
	if e := evidence("vpc-gateway").(MissingTrigger); e.Reference != "aws_vpc.scan[0]" {
		t.Errorf("the trigger would name %q", e.Reference)
	}
	if e := evidence("inverted-guard").(InvertedGuard); e.Comparison == nil || e.Comparison.SrcRange.Start.Line != 10 {
		t.Errorf("the comparison is %v", e.Comparison)
	}
	if e := evidence("target-group-in-use").(NeedsCreateFirst); e.Name == nil || e.Name.Prefix != "name_prefix" {
		t.Errorf("the name is %+v", e.Name)
	}
	if e := evidence("timestamp-tag").(UnstableValue); len(e.Uses) != 2 || e.Uses[0].Path.String() != "tags.Deployed" {
		t.Errorf("the uses are %+v", e.Uses)
	}
}
