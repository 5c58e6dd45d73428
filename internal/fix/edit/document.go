package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// A document is a section of a file under edit. It can tell where a part of the original text now lies.
type document struct {
	name           string
	section        section
	original, text []byte
	eol            string
	splices        []splice
	touched        []int // offsets in the original
}

// A splice replaced the text from start to end, as it then was, by size bytes.
type splice struct{ start, end, size int }

func newDocument(name string, file []byte, in section) *document {
	text := file[in.start:in.end]
	d := &document{name: name, section: in, original: text, text: text, eol: "\n"}
	if line, _, _ := bytes.Cut(file, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		d.eol = "\r\n"
	}
	return d
}

// splice takes text with plain line feeds.
func (d *document) splice(start, end int, text string) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", d.eol)
	d.text = slices.Concat(d.text[:start], []byte(text), d.text[end:])
	d.splices = append(d.splices, splice{start, end, len(text)})
}

func (d *document) insert(at int, text string) { d.splice(at, at, text) }

// locate returns where a span of the original file now lies, unless an earlier op has cut into it.
func (d *document) locate(start, end int) (int, int, error) {
	start, end = start-d.section.start, end-d.section.start
	for _, s := range d.splices {
		switch {
		case s.end <= start:
			start, end = start+s.size-(s.end-s.start), end+s.size-(s.end-s.start)
		case s.start < end:
			return 0, 0, ErrOverlap
		}
	}
	return start, end, nil
}

// start returns where the first byte of an original range now lies.
func (d *document) start(r hcl.Range) (int, error) {
	start, _, err := d.locate(r.Start.Byte, r.Start.Byte+1)
	return start, err
}

func parse(name string, text []byte) (*hclsyntax.Body, error) {
	file, diagnostics := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		// The parser's own message may quote a secret.
		return nil, fmt.Errorf("the edit would leave %s with a syntax error", name)
	}
	return file.Body.(*hclsyntax.Body), nil
}

// find returns the present form of the node that began where the original range does.
func find[Node hclsyntax.Node](d *document, r hcl.Range) (found Node, err error) {
	start, err := d.start(r)
	if err != nil {
		return found, err
	}
	body, err := parse(d.name, d.text)
	if err != nil {
		return found, err
	}
	err = ErrOverlap
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if typed, ok := node.(Node); ok && err != nil && node.Range().Start.Byte == start {
			found, err = typed, nil
		}
		return nil
	})
	return found, err
}

// finish formats what was formatted before: the whole section, or else each block that was touched.
func (d *document) finish() ([]byte, error) {
	after, err := parse(d.name, d.text)
	if err != nil {
		return nil, err
	}
	if formatted(d.original) {
		return format(d.text), nil
	}
	before, err := parse(d.name, d.original)
	if err != nil {
		return nil, err
	}
	tidy := map[int]bool{}
	for _, block := range before.Blocks {
		at := d.section.start + block.Range().Start.Byte
		start, _, err := d.locate(at, at+1)
		if err == nil && slices.ContainsFunc(d.touched, block.Range().ContainsOffset) {
			tidy[start] = formatted(block.Range().SliceBytes(d.original))
		}
	}
	text := d.text
	for _, block := range slices.Backward(after.Blocks) {
		if r := block.Range(); tidy[r.Start.Byte] {
			text = slices.Concat(text[:r.Start.Byte], format(r.SliceBytes(text)), text[r.End.Byte:])
		}
	}
	return text, nil
}

func format(text []byte) []byte {
	rest := bytes.TrimPrefix(text, []byte(byteOrderMark))
	return slices.Concat(text[:len(text)-len(rest)], hclwrite.Format(rest))
}

func formatted(text []byte) bool { return bytes.Equal(format(text), text) }
