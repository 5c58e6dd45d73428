package diff

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// Text returns a string of several lines. It decodes a script that is held in base64.
func Text(v cty.Value) (text string, ok bool) {
	text, _ = value.Text(v)
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && len(decoded) > 0 && decoded[0] == '#' && utf8.Valid(decoded) {
		text = string(decoded)
	}
	return text, strings.Contains(strings.TrimSpace(text), "\n")
}

func isText(v cty.Value) bool {
	_, ok := Text(v)
	return ok
}

// Line is a line of a diff. Index counts from 0: in the new text for an added line, else in the old.
type Line struct {
	Mark  Mark
	Index int
}

// Mark says what happens to a line.
type Mark string

// The marks. Skipped stands for unchanged lines between two changes.
const (
	Kept    Mark = " "
	Removed Mark = "-"
	Added   Mark = "+"
	Skipped Mark = "…"
)

// Lines gives the lines that differ, each run with one unchanged line on either side.
func Lines(before, after []string) []Line {
	var lines []Line
	next := 0 // the first old line that is not listed yet
	keep := func(i int) {
		if i >= next && i < len(before) {
			lines, next = append(lines, Line{Kept, i}), i+1
		}
	}
	changes := lcs.DiffLines(before, after)
	for n, change := range changes {
		if n > 0 && change.Start-1 > next {
			lines = append(lines, Line{Mark: Skipped})
		}
		keep(change.Start - 1)
		for next = change.Start; next < change.End; next++ {
			lines = append(lines, Line{Removed, next})
		}
		for i := change.ReplStart; i < change.ReplEnd; i++ {
			lines = append(lines, Line{Added, i})
		}
		if n == len(changes)-1 || changes[n+1].Start > next {
			keep(next)
		}
	}
	return lines
}
