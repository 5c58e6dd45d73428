package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const contextLines = 3

// Change replaces whole lines. From and To index the old lines, from 0; To is not included.
type Change struct {
	From, To int
	Old, New []string // with their line ends
}

// Changes returns the fewest line changes that turn before into after.
func Changes(before, after []byte) []Change {
	old := string(before)
	var changes []Change
	line, offset := 0, 0
	for _, e := range udiff.Lines(old, string(after)) {
		line += strings.Count(old[offset:e.Start], "\n")
		offset = e.Start
		removed := slices.Collect(strings.Lines(old[e.Start:e.End]))
		changes = append(changes, Change{line, line + len(removed), removed, slices.Collect(strings.Lines(e.New))})
	}
	lines := slices.Collect(strings.Lines(old))
	for i := range changes {
		limit := len(lines)
		if i+1 < len(changes) {
			limit = changes[i+1].From
		}
		changes[i].slide(lines[:limit])
	}
	return changes
}

// slide moves lines that are only added or only removed down past equal ones, so that a new block
// does not start with the closing brace of the one above it.
func (c *Change) slide(lines []string) {
	moved := &c.New
	if len(c.New) == 0 {
		moved = &c.Old
	} else if len(c.Old) > 0 {
		return
	}
	for c.To < len(lines) && len(*moved) > 0 && lines[c.To] == (*moved)[0] {
		*moved = append((*moved)[1:], lines[c.To])
		c.From, c.To = c.From+1, c.To+1
	}
}

// Hidden reports whether a line of the change may not be shown, by a test as Diff takes it.
func (c *Change) Hidden(hidden func(number int, line string) bool) bool {
	for i, line := range c.Old {
		if hidden(c.From+i+1, line) {
			return true
		}
	}
	return slices.ContainsFunc(c.New, func(line string) bool { return hidden(0, line) })
}

// Patch is the unified diff of one file.
type Patch struct {
	Text string
	// Withheld is set, and Text is empty, where a changed line may not be shown.
	Withheld bool
	// Bare is set where a hunk has no context after it, so that git apply needs --unidiff-zero.
	Bare bool
}

// Diff compares two versions of the file at path. hidden says whether a line may not be shown: it
// gets the line's number in the old text, or 0 for a new line. Context stops short of such a line.
func Diff(path string, before, after []byte, hidden func(number int, line string) bool) Patch {
	h := hunks{lines: slices.Collect(strings.Lines(string(before))), hidden: hidden}
	changes := Changes(before, after)
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Hidden(hidden) }) {
		return Patch{Withheld: true}
	}
	fmt.Fprintf(&h.out, "--- %s\n+++ %s\n", headerName("a/"+path), headerName("b/"+path))
	for len(changes) > 0 {
		count := 1
		for count < len(changes) && h.adjoin(changes[count-1], changes[count]) {
			count++
		}
		h.write(changes[:count])
		changes = changes[count:]
	}
	return Patch{Text: h.out.String(), Bare: h.bare}
}

type hunks struct {
	lines  []string
	hidden func(int, string) bool
	out    strings.Builder
	growth int // lines added so far, less those removed
	bare   bool
}

// shownAfter returns the first hidden line from start on, or else limit.
func (h *hunks) shownAfter(start, limit int) int {
	for start < min(limit, len(h.lines)) && !h.hidden(start+1, h.lines[start]) {
		start++
	}
	return start
}

func (h *hunks) adjoin(first, second Change) bool {
	return second.From-first.To <= 2*contextLines && h.shownAfter(first.To, second.From) == second.From
}

func (h *hunks) write(changes []Change) {
	first, last := changes[0], changes[len(changes)-1]
	from, to := first.From, h.shownAfter(last.To, last.To+contextLines)
	for from > max(0, first.From-contextLines) && !h.hidden(from, h.lines[from-1]) {
		from--
	}
	// git pins a hunk with no context after it to the end of the file, and one at line 1 to the start.
	h.bare = h.bare || to == last.To && to < len(h.lines) || to == from && from > 0
	growth := 0
	for _, c := range changes {
		growth += len(c.New) - len(c.Old)
	}
	fmt.Fprintf(&h.out, "@@ -%s +%s @@\n", span(from, to-from), span(from+h.growth, to-from+growth))
	h.growth += growth
	for _, c := range changes {
		h.writeLines(" ", h.lines[from:c.From])
		h.writeLines("-", c.Old)
		h.writeLines("+", c.New)
		from = c.To
	}
	h.writeLines(" ", h.lines[from:to])
}

func (h *hunks) writeLines(mark string, lines []string) {
	for _, line := range lines {
		h.out.WriteString(mark + line)
		if !strings.HasSuffix(line, "\n") {
			h.out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

func span(from, count int) string {
	if count > 0 {
		from++
	}
	return fmt.Sprintf("%d,%d", from, count)
}

// headerName quotes a path as git does, where it holds anything but plain characters.
func headerName(path string) string {
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	if quoted.String() == path && !strings.Contains(path, " ") {
		return path
	}
	return `"` + quoted.String() + `"`
}
