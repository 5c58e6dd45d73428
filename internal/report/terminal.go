package report

import (
	"strings"
	"unicode/utf8"
)

// style is the parameter of an ANSI SGR sequence.
type style string

const (
	plain     style = ""
	bold      style = "1"
	dim       style = "2"
	red       style = "31"
	green     style = "32"
	yellow    style = "33"
	magenta   style = "35"
	cyan      style = "36"
	boldRed   style = "1;31"
	boldAmber style = "1;33"
	boldCyan  style = "1;36"
)

// span is text in one style. It is made only by style.of, so its text is safe to print.
type span struct {
	text  string
	style style
}

func (s style) of(text string) span { return span{Visible(text), s} }

func spaces(n int) span { return span{text: strings.Repeat(" ", max(n, 0))} }

func widthOf(spans ...span) int {
	width := 0
	for _, s := range spans {
		width += utf8.RuneCountInString(s.text)
	}
	return width
}

// terminal collects lines of styled text.
type terminal struct {
	color bool
	// width is where paragraphs wrap; zero is never.
	width int
	text  strings.Builder
	lines int
	// gap is set when a blank line is due before the next one.
	gap bool
}

// line prints spans on one line, however long.
func (t *terminal) line(spans ...span) {
	if t.gap && t.lines > 0 {
		t.text.WriteByte('\n')
		t.lines++
	}
	t.gap = false
	for len(spans) > 0 && strings.TrimSpace(spans[len(spans)-1].text) == "" {
		spans = spans[:len(spans)-1]
	}
	open := plain
	for _, s := range spans {
		if t.color && s.style != open && s.text != "" {
			t.restyle(open, s.style)
			open = s.style
		}
		t.text.WriteString(s.text)
	}
	t.restyle(open, plain)
	t.text.WriteByte('\n')
	t.lines++
}

func (t *terminal) restyle(from, to style) {
	if from != plain {
		t.text.WriteString("\x1b[0m")
	}
	if to != plain {
		t.text.WriteString("\x1b[" + string(to) + "m")
	}
}

// paragraph prints body after lead, wrapped between words, with further lines indented as far.
func (t *terminal) paragraph(lead []span, body ...span) {
	t.wrap(lead, spaces(widthOf(lead...)), body...)
}

// wrap is paragraph with its own prefix for the further lines. It never splits a word, so that an
// address can be copied.
func (t *terminal) wrap(lead []span, under span, body ...span) {
	line := append([]span(nil), lead...)
	used, empty := widthOf(lead...), true
	var space span
	for _, s := range body {
		for i, text := range strings.Split(s.text, " ") {
			if i > 0 {
				space = span{space.text + " ", s.style}
			}
			if text == "" {
				continue
			}
			word := span{text, s.style}
			if t.width > 0 && !empty && space.text != "" && used+widthOf(space, word) > t.width {
				t.line(line...)
				line, used, space = append(line[:0], under), widthOf(under), span{}
			}
			line, used, empty = append(line, space, word), used+widthOf(space, word), false
			space = span{}
		}
	}
	t.line(line...)
}
