package report

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the files in testdata from what the code gives")

func TestGolden(t *testing.T) {
	tests := []struct {
		file   string
		report *Report
		opts   Options
	}{
		{"lookup.txt", deferredLookup(), Options{}},
		{"lookup-narrow.txt", deferredLookup(), Options{Width: 80}},
		{"lookup-detail.txt", deferredLookup(), Options{Detail: []string{"module.service.aws_security_group.this", "aws_vpc.main"}}},
		{"every-field.txt", everyField(), Options{}},
		{"every-field.json", everyField(), Options{Format: FormatJSON}},
		{"every-field.md", everyField(), Options{Format: FormatMarkdown, Root: "envs/prod", LinkBase: "https://example.com/infra/blob/main"}},
		{"lookup.md", deferredLookup(), Options{Format: FormatMarkdown}},
		{"pull-request.txt", pullRequest(), Options{}},
		{"pull-request.md", pullRequest(), Options{Format: FormatMarkdown}},
		{"large.txt", largePlan(10000, 200, 100), Options{Width: 120}},
	}
	for _, test := range tests {
		t.Run(test.file, func(t *testing.T) {
			got, path := render(t, test.report, test.opts), filepath.Join("testdata", test.file)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("output differs (-want +got); if that is right, run with -update:\n%s", diff)
			}
		})
	}
}
