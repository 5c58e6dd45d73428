package terragrunt

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	stackFile       = "terragrunt.stack.hcl"
	stackDir        = ".terragrunt-stack"
	valuesFile      = "terragrunt.values.hcl"
	autoIncludeFile = "terragrunt.autoinclude.hcl"
)

// A component is a unit or stack block of a stack file. Terragrunt generates a directory for it: a
// copy of its source, with its values and its autoinclude written out. Those copies are not the
// user's to edit, and git does not hold them, so the reader goes to what they are made from.
type component struct {
	fileBlock
	dir string
}

// componentAt finds the block that generates a directory, or gives nil.
func (r *reader) componentAt(dir string) *component {
	for above := dir; above != r.top && above != path.Dir(above); {
		above = path.Dir(above)
		if c := r.componentsOf(above)[dir]; c != nil {
			return c
		}
	}
	return nil
}

// componentsOf reads the stack file in dir, if there is one, and gives its blocks by their directories.
func (r *reader) componentsOf(dir string) map[string]*component {
	if components, started := r.stacks[dir]; started {
		return components
	}
	r.stacks[dir] = nil
	stack, err := r.parse(path.Join(dir, stackFile))
	if err != nil {
		return nil // the generated files stand in for one that is broken
	}
	stack.ofStack = true
	files := []*file{stack}
	if injected := r.componentAt(dir).autoInclude(); injected != nil {
		files = append(files, injected)
	}
	byName := map[string]fileBlock{}
	for _, f := range files {
		for _, block := range slices.Concat(blocksOf(f.body, "unit"), blocksOf(f.body, "stack")) {
			byName[block.Type+" "+labelOf(block)] = fileBlock{f, block}
		}
	}
	components := map[string]*component{}
	for _, b := range byName {
		place, known := b.text(b.block.Body, "path")
		if !r.value(b.argument(b.block.Body, "no_dot_terragrunt_stack")).RawEquals(cty.True) {
			place = path.Join(stackDir, place)
		}
		if known && filepath.IsLocal(place) {
			components[path.Join(dir, place)] = &component{b, path.Join(dir, place)}
		}
	}
	r.stacks[dir] = components
	return components
}

// source is the directory that the component is copied from, if that is not a download.
func (c *component) source() (dir string, local bool) {
	written, known := c.text(c.block.Body, "source")
	pkg, subdir := splitSource(written)
	dir = path.Join(c.absolute(pkg), subdir)
	_, _, err := c.reader.sources.Files.List(dir)
	return dir, known && pkg != "" && err == nil
}

// original gives the file or directory of which name is a generated copy, or else name.
func (r *reader) original(name string) string {
	for dir := name; dir != r.top && dir != path.Dir(dir); dir = path.Dir(dir) {
		c := r.componentAt(dir)
		if c == nil {
			continue
		}
		if source, local := c.source(); local && present(r.sources.Files, source+strings.TrimPrefix(name, dir)) {
			return source + strings.TrimPrefix(name, dir)
		}
		break
	}
	return name
}

// autoInclude gives the component's autoinclude block as a file in the scope of its stack file. It
// is nil where there is no block, or no component.
func (c *component) autoInclude() *file {
	if c == nil {
		return nil
	}
	for _, block := range blocksOf(c.block.Body, "autoinclude") {
		inline := *c.file
		inline.body, inline.child = block.Body, &inline
		return &inline
	}
	return nil
}

// readAutoInclude adds the configuration that a stack file merges over the unit's own.
func (r *reader) readAutoInclude() (err error) {
	over := r.componentAt(r.dir).autoInclude()
	if name := path.Join(r.dir, autoIncludeFile); over == nil && exists(r.sources.Files, r.original(name)) {
		if over, err = r.parse(name); err != nil {
			return err
		}
	}
	if over != nil {
		r.unit.override, over.overridden = over, r.unit
	}
	return nil
}

// values is what "values" names in the file, or nil.
func (f *file) values(at hcl.Range) hclsyntax.Expression {
	r, dir := f.reader, f.reader.dir
	if f.ofStack {
		dir = f.dir()
	}
	if c := r.componentAt(dir); c != nil && c.block.Body.Attributes["values"] != nil {
		return c.argument(c.block.Body, "values")
	}
	if values, err := r.parse(path.Join(dir, valuesFile)); err == nil {
		return values.definitions(values.body.Attributes, at)
	}
	return nil
}

// componentPaths is what "unit" or "stack" names in a stack file.
func (f *file) componentPaths(kind string, at hcl.Range) hclsyntax.Expression {
	paths := map[string]cty.Value{}
	for dir, c := range f.reader.componentsOf(f.dir()) {
		if c.block.Type == kind {
			paths[labelOf(c.block)] = cty.ObjectVal(map[string]cty.Value{"path": cty.StringVal(dir)})
		}
	}
	return literal(cty.ObjectVal(paths), at)
}
