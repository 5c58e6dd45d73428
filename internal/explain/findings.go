package explain

import (
	"path"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
)

// Findings reports the result of check.Tree with every secret masked. Files and stacks are named from base.
func Findings(roots []*check.Root, base string, known *facts.Facts, gate *secret.Gate) *report.Report {
	out := &report.Report{FormatVersion: report.FormatVersion, Command: report.CommandCheck}
	for _, root := range roots {
		dir, stack := relative(base, root.Dir), ""
		if len(roots) > 1 || dir != "." {
			stack = dir
			out.Stacks = append(out.Stacks, report.Stack{Name: stack})
			if root.Err != nil {
				out.Stacks[len(out.Stacks)-1].Error = root.Err.Error()
			}
		}
		for _, warning := range root.Warnings {
			if stack != "" {
				warning = stack + ": " + warning
			}
			out.Warnings = append(out.Warnings, warning)
		}
		if len(root.Findings) == 0 {
			continue
		}
		secrets := secret.New(root.Config, nil, known)
		gate.Learn(secrets)
		locate := func(at hcl.Range) *report.Location {
			location := Locate(secrets, at)
			if location != nil && !filepath.IsAbs(location.File) {
				location.File = path.Join(dir, location.File)
			}
			return location
		}
		for _, f := range root.Findings {
			finding := report.Finding{Rule: f.Rule, Address: f.Address, Summary: f.Summary, Advice: f.Advice, Location: locate(f.Range), Stack: stack}
			for _, step := range f.Steps {
				finding.Steps = append(finding.Steps, report.Hop{Text: step.Text, Location: locate(step.At)})
			}
			for _, related := range f.Related {
				if location := locate(related); location != nil {
					finding.Related = append(finding.Related, *location)
				}
			}
			out.Findings = append(out.Findings, finding)
		}
	}
	return out
}

// relative returns the way from base to dir. On another drive there is none, and dir stays as it is.
func relative(base, dir string) string {
	from, _ := filepath.Abs(base)
	to, _ := filepath.Abs(dir)
	if way, err := filepath.Rel(from, to); err == nil {
		dir = way
	}
	return filepath.ToSlash(dir)
}
