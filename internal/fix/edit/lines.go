package edit

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

const (
	blanks     = " \t\r\n" + byteOrderMark
	fmtIndent  = "  "
	indentRune = " \t"
)

func (d *document) lineStart(offset int) int {
	start := bytes.LastIndexByte(d.text[:offset], '\n') + 1
	if start == 0 && offset > 0 && bytes.HasPrefix(d.text, []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return start
}

// nextLine returns the start of the line after the one that holds offset.
func (d *document) nextLine(offset int) int {
	if i := bytes.IndexByte(d.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.text)
}

// content is the text of a span, without the blanks around it.
func (d *document) content(start, end int) string {
	return strings.Trim(string(d.text[start:end]), blanks)
}

func (d *document) lineAt(offset int) string {
	return d.content(d.lineStart(offset), d.nextLine(offset))
}

func (d *document) startsLine(offset int) bool { return d.content(d.lineStart(offset), offset) == "" }

func (d *document) indentAt(offset int) string {
	line := d.text[d.lineStart(offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, indentRune))])
}

// innerIndent is the indentation of the block's contents.
func (d *document) innerIndent(block *hclsyntax.Block) string {
	for at := d.nextLine(block.OpenBraceRange.Start.Byte); at < d.lineStart(block.CloseBraceRange.Start.Byte); at = d.nextLine(at) {
		if d.lineAt(at) != "" {
			return d.indentAt(at)
		}
	}
	// Only blocks at the top or one level down are ever filled, so their own indentation is one step.
	outer := d.indentAt(block.TypeRange.Start.Byte)
	return outer + cmp.Or(outer, fmtIndent)
}

// indented formats new code and lays it out for the inside of the block, in the block's own style.
func (d *document) indented(block *hclsyntax.Block, code string) string {
	inner := d.innerIndent(block)
	step := strings.TrimPrefix(inner, d.indentAt(block.TypeRange.Start.Byte))
	var out strings.Builder
	for line := range strings.Lines(string(hclwrite.Format([]byte(code + "\n")))) {
		rest := strings.TrimLeft(line, " ")
		if rest != "\n" {
			out.WriteString(inner + strings.Repeat(step, (len(line)-len(rest))/len(fmtIndent)))
		}
		out.WriteString(rest)
	}
	return out.String()
}

// cut removes a span. If that empties its lines they go too, with a blank line that only set them apart.
func (d *document) cut(start, end int) {
	from, to := d.lineStart(start), d.nextLine(end)
	if !d.startsLine(start) || d.content(end, to) != "" {
		end = len(d.text) - len(bytes.TrimLeft(d.text[end:], indentRune))
		if d.content(end, to) == "" {
			start = len(bytes.TrimRight(d.text[:start], indentRune))
		}
		d.splice(start, end, "")
		return
	}
	above, below := "}", d.content(to, d.nextLine(to))
	if d.section.start == 0 && d.content(0, from) == "" {
		above = "{"
	} else if from > 0 {
		above = d.lineAt(from - 1)
	}
	switch {
	case above == "" && (below == "" || below == "}"):
		from = d.lineStart(from - 1)
	case below == "" && strings.HasSuffix(above, "{"):
		to = d.nextLine(to)
	}
	d.splice(from, to, "")
}

// spread gives each brace of a one-line block a line of its own, and reports whether it had to.
func (d *document) spread(block *hclsyntax.Block) bool {
	opening, closing := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	if d.startsLine(closing) {
		return false
	}
	indent := d.indentAt(block.TypeRange.Start.Byte)
	contentEnd := len(bytes.TrimRight(d.text[:closing], indentRune))
	d.splice(contentEnd, closing, "\n"+indent)
	if contentEnd > opening && d.nextLine(opening) > contentEnd {
		contentStart := len(d.text) - len(bytes.TrimLeft(d.text[opening:], indentRune))
		d.splice(opening, contentStart, "\n"+indent+fmtIndent)
	}
	return true
}

// commented puts a comment, kept to one line whatever it holds, above the code.
func commented(comment, code string) string {
	if comment == "" {
		return code
	}
	return "# " + strings.Join(strings.Fields(comment), " ") + "\n" + code
}
