// Package edit changes HCL source as a careful person would: comments, layout, a byte order mark
// and line ends stay, and only a block that was already formatted is formatted again.
//
// An Op names its place by a range of the original text. Ops are made one after another, each on
// the result of those before, so that two fixes to one block share its lifecycle block and its lists.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// ErrOverlap says that two ops change the same text in different ways.
var ErrOverlap = errors.New("another fix changes the same lines")

const byteOrderMark = "\uFEFF"

// Op is one change to a file. Ops are comparable, and of equal ones only the first is made.
type Op interface {
	// Place is the range that the op changes, or changes something within.
	Place() hcl.Range
	apply(*document) error
}

// An Editor makes ops on files, which it leaves as they are. An op costs as much as the top-level
// block that it lies in, however long the file is.
type Editor struct {
	sources  map[string][]byte
	sections map[string][]section
}

// A section is a run of whole lines that can be parsed and formatted alone: a top-level block, with
// what lies between it and the one before.
type section struct {
	start, end int
	line       int // how many lines come before it
}

// NewEditor returns an Editor for the files, by name.
func NewEditor(sources map[string][]byte) *Editor {
	return &Editor{sources: sources, sections: map[string][]section{}}
}

// Apply makes the ops and returns the files that differ afterwards.
func (e *Editor) Apply(ops []Op) (map[string][]byte, error) {
	edited, err := e.edit(ops)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, documents := range edited {
		var text []byte
		done := 0
		for _, d := range documents {
			text, done = append(append(text, e.sources[name][done:d.section.start]...), d.text...), d.section.end
		}
		files[name] = append(text, e.sources[name][done:]...)
	}
	return files, nil
}

// Changes returns what the ops do to the lines of each file.
func (e *Editor) Changes(ops []Op) (map[string][]Change, error) {
	edited, err := e.edit(ops)
	changes := map[string][]Change{}
	for name, documents := range edited {
		for _, d := range documents {
			for _, change := range Changes(d.original, d.text) {
				change.From, change.To = change.From+d.section.line, change.To+d.section.line
				changes[name] = append(changes[name], change)
			}
		}
	}
	return changes, err
}

// edit returns the sections that the ops change, by file and in order.
func (e *Editor) edit(ops []Op) (map[string][]*document, error) {
	type key struct {
		name  string
		start int
	}
	var documents []*document
	open, made := map[key]*document{}, map[Op]bool{}
	for _, op := range ops {
		if made[op] {
			continue
		}
		made[op] = true
		at := op.Place()
		in, err := e.sectionAt(at)
		if err != nil {
			return nil, err
		}
		d := open[key{at.Filename, in.start}]
		if d == nil {
			d = newDocument(at.Filename, e.sources[at.Filename], in)
			open[key{at.Filename, in.start}], documents = d, append(documents, d)
		}
		d.touched = append(d.touched, at.Start.Byte-in.start)
		if err := op.apply(d); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(documents, func(a, b *document) int { return a.section.start - b.section.start })
	changed := map[string][]*document{}
	for _, d := range documents {
		var err error
		if d.text, err = d.finish(); err != nil {
			return nil, err
		}
		if !bytes.Equal(d.text, d.original) {
			changed[d.name] = append(changed[d.name], d)
		}
	}
	return changed, nil
}

func (e *Editor) sectionAt(at hcl.Range) (section, error) {
	name := at.Filename
	if e.sections[name] == nil {
		text, loaded := e.sources[name]
		if !loaded || strings.HasSuffix(name, ".json") {
			return section{}, fmt.Errorf("%s is not in Terraform's own syntax, which alone is edited", name)
		}
		e.sections[name] = split(name, text)
	}
	sections := e.sections[name]
	found := sections[sort.Search(len(sections)-1, func(i int) bool { return sections[i].end > at.Start.Byte })]
	if at.End.Byte > found.end {
		return section{}, fmt.Errorf("an edit of %s reaches over more than one block", name)
	}
	return found, nil
}

func split(name string, text []byte) []section {
	sections := []section{{end: len(text)}}
	// Top-level arguments, as in a file of variables, are aligned with each other.
	body, err := parse(name, text)
	if err != nil || len(body.Attributes) > 0 {
		return sections
	}
	// The first section has two blocks, so that removing the first can take the blank line after it.
	for i := 1; i < len(body.Blocks)-1; i++ {
		end := body.Blocks[i].CloseBraceRange.End
		rest, _, _ := bytes.Cut(text[end.Byte:], []byte("\n"))
		if next := end.Byte + len(rest) + 1; !bytes.Contains(rest, []byte("/*")) {
			sections[len(sections)-1].end = next
			sections = append(sections, section{start: next, end: len(text), line: end.Line})
		}
	}
	return sections
}
