package trial

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/plan"
)

// Failure says that the tool refused a configuration.
//
// An error's detail and code excerpt can show any value, so they are dropped. Providers put values
// in the summary too, so the parts of it that usually hold one are blanked. What is left should
// still be checked against the plan's secrets before it is shown.
type Failure struct {
	Summary string
	File    string // relative to the root module; empty where the error has no place
	Line    int
	// whole is the summary and the first paragraph of the detail, without ephemeral values.
	whole string
}

// Quote gives the error in the tool's own words. It is for a configuration that has planned before
// with the same values, so that the error is about the machine, such as its credentials. It should be
// checked against the plan's secrets all the same.
func (f *Failure) Quote() string {
	quoted := *f
	quoted.Summary = cmp.Or(f.whole, f.Summary)
	return quoted.Error()
}

func (f *Failure) Error() string {
	if f.File == "" {
		return f.Summary
	}
	return fmt.Sprintf("%s (%s:%d)", f.Summary, f.File, f.Line)
}

type diagnostic struct {
	Severity, Summary, Detail string
	Range                     struct {
		Filename string
		Start    struct{ Line int }
	}
}

var (
	// echoed matches text in quotes or brackets.
	echoed = regexp.MustCompile("\"(\\\\.|[^\"\\\\])*\"?|`[^`]*`?|\\B'[^']*'?|\\([^)]*\\)?|\\[[^\\]]*\\]?")
	// trailing matches where a provider goes on with the value that it got, or with an API's answer.
	trailing = regexp.MustCompile(`(?s)(,? got\b|:|\n).*`)
)

func (c *Copy) failure(exit error, diagnostics []diagnostic) *Failure {
	for _, d := range diagnostics {
		if d.Severity == "error" {
			summary := trailing.ReplaceAllString(echoed.ReplaceAllString(d.Summary, "…"), "")
			return &Failure{strings.TrimSpace(summary), strings.ReplaceAll(d.Range.Filename, `\`, "/"), d.Range.Start.Line, c.wholeError(d)}
		}
	}
	return &Failure{Summary: fmt.Sprintf("%s stopped with %v", c.tool.Name(), exit)}
}

// maxQuoted bounds the characters of a quoted error.
const maxQuoted = 400

func (c *Copy) wholeError(d diagnostic) string {
	text := d.Summary + ": " + strings.TrimSpace(d.Detail)
	for _, secret := range c.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, plan.Masked)
		}
	}
	text, _, _ = strings.Cut(text, "\n\n")
	// Whole words are dropped, since the start of a secret would pass for no secret.
	words := strings.Fields(strings.TrimRight(text, ":. "))
	for i, length := 0, 0; i < len(words); i++ {
		if length += len(words[i]) + 1; length > maxQuoted {
			words = append(words[:i], "…")
		}
	}
	return strings.Join(words, " ")
}
