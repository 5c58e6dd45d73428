package config

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Template is where the user wrote what a tool generates a file from.
type Template struct {
	Source []byte    // the text of the user's file
	At     hcl.Range // the template in it
}

// relocate moves a generated file's ranges to the lines of its template, if that is a heredoc with
// as many lines, and otherwise to the template as a whole.
func (t *Template) relocate(body *hclsyntax.Body, generated []byte) {
	written := slices.Collect(bytes.Lines(t.At.SliceBytes(t.Source)))
	lines := slices.Collect(bytes.Lines(generated))
	signature := len(lines) - (len(written) - 2) // the lines that the tool puts first
	if len(written) <= 2 || !bytes.HasPrefix(written[0], []byte("<<")) || signature < 0 || signature > 1 {
		place(body, t.At.Filename, []hcl.Pos{t.At.Start})
		return
	}
	var places []hcl.Pos
	start := hcl.Pos{Line: t.At.Start.Line + 1, Column: 1, Byte: t.At.Start.Byte + len(written[0])}
	for i, line := range lines {
		if i < signature {
			places = slices.Repeat([]hcl.Pos{start}, len(line))
			continue
		}
		template := written[i-signature+1]
		for offset := range line {
			offset = max(0, min(offset+indentation(template)-indentation(line), len(template)-1))
			places = append(places, hcl.Pos{Line: start.Line, Column: 1 + offset, Byte: start.Byte + offset})
		}
		start.Line, start.Byte = start.Line+1, start.Byte+len(template)
	}
	place(body, t.At.Filename, places)
}

func indentation(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }

// place moves every range in a tree into a file, given the place there of each byte that was parsed.
func place(root hclsyntax.Node, file string, places []hcl.Pos) {
	(&placement{file, places, map[hclsyntax.Node]bool{}}).apply(reflect.ValueOf(root))
}

type placement struct {
	file   string
	places []hcl.Pos
	seen   map[hclsyntax.Node]bool // a splat holds one node twice
}

func (p *placement) apply(v reflect.Value) {
	if !v.CanInterface() {
		return
	}
	switch part := v.Interface().(type) {
	case hcl.Range:
		last := len(p.places) - 1
		v.Set(reflect.ValueOf(hcl.Range{Filename: p.file, Start: p.places[min(part.Start.Byte, last)], End: p.places[min(part.End.Byte, last)]}))
	case hcl.Traverser:
		step := reflect.New(reflect.TypeOf(part)).Elem()
		step.Set(reflect.ValueOf(part))
		p.apply(step.FieldByName("SrcRange"))
		v.Set(step)
	case hclsyntax.Attributes:
		for _, attribute := range part {
			p.apply(reflect.ValueOf(attribute))
		}
	case hclsyntax.Blocks:
		p.applyToParts(v)
	case hclsyntax.Node:
		if !p.seen[part] {
			p.seen[part] = true
			p.applyToParts(reflect.ValueOf(part).Elem())
		}
	default:
		p.applyToParts(v)
	}
}

func (p *placement) applyToParts(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			p.apply(v.Field(i))
		}
	}
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			p.apply(v.Index(i))
		}
	}
}
