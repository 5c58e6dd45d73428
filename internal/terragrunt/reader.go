package terragrunt

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/funcs"
	"github.com/tfblame/tfblame/internal/value"
)

// A reader holds the Terragrunt files of one unit. Its paths are absolute, with forward slashes.
type reader struct {
	sources *config.Config // reads and names files; it has no modules
	context *hcl.EvalContext
	// dir is the unit's directory, and top that of its repository, or "".
	dir, top string
	unit     *file
	stacks   map[string]map[string]*component // by the directory of the stack file
	read     map[string]hclsyntax.Expression  // what read_terragrunt_config gives, by path

	runValues    map[hclsyntax.Expression]*runValue
	sizes        map[hclsyntax.Expression]int
	values       map[hclsyntax.Expression]outcome
	dependencies map[*hclsyntax.Block]*dependency
	depth        int
	warnings     []string
}

// A file is a Terragrunt file, read for one purpose.
type file struct {
	reader *reader
	path   string
	body   *hclsyntax.Body
	// child is the file that includes this one, or else this one itself.
	child    *file
	includes []*include
	// override is the unit's autoinclude, whose own overridden is the unit.
	override, overridden *file
	// ofStack marks a stack file, and an autoinclude block in one.
	ofStack bool

	locals   hclsyntax.Attributes
	resolved map[*hclsyntax.Attribute]hclsyntax.Expression // nil while it is being resolved
}

type include struct {
	label, strategy string
	file            *file
}

func newReader(dir string, files config.Files) (*reader, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r := &reader{
		sources: &config.Config{Dir: dir, Files: files, Sources: map[string][]byte{}},
		read:    map[string]hclsyntax.Expression{}, runValues: map[hclsyntax.Expression]*runValue{}, sizes: map[hclsyntax.Expression]int{},
		values: map[hclsyntax.Expression]outcome{}, dependencies: map[*hclsyntax.Block]*dependency{},
		dir: filepath.ToSlash(absolute), stacks: map[string]map[string]*component{},
	}
	r.context = &hcl.EvalContext{Functions: funcs.Table(r.sources)}
	r.top, _ = repositoryOf(r.dir)
	if r.unit, err = r.parse(path.Join(r.dir, unitFile)); err != nil {
		return nil, err
	}
	return r, errors.Join(r.unit.readIncludes(), r.readAutoInclude())
}

// parse reads a file. Of a generated one it reads the original, but as if that lay where the copy does.
func (r *reader) parse(name string) (*file, error) {
	original := r.original(name)
	source, err := r.sources.ReadFile(original)
	if err != nil {
		return nil, err
	}
	if path.Ext(name) == ".json" {
		return nil, fmt.Errorf("%s: Terragrunt's JSON syntax is not supported", r.sources.FileName(name))
	}
	body, err := config.Parse(r.sources.FileName(original), source)
	if err != nil {
		return nil, err
	}
	f := &file{reader: r, path: name, body: body, locals: hclsyntax.Attributes{}, resolved: map[*hclsyntax.Attribute]hclsyntax.Expression{}}
	f.child = f
	for _, block := range blocksOf(body, "locals") {
		maps.Copy(f.locals, block.Body.Attributes)
	}
	return f, nil
}

func (f *file) readIncludes() error {
	for _, block := range blocksOf(f.body, "include") {
		name, known := f.text(block.Body, "path")
		if !known {
			at := block.DefRange()
			f.reader.warnings = append(f.reader.warnings, fmt.Sprintf("%s:%d: this include is left out, since its file cannot be found.", at.Filename, at.Start.Line))
			continue
		}
		included, err := f.reader.parse(f.absolute(name))
		if err != nil {
			return err
		}
		included.child = f
		strategy, _ := f.text(block.Body, "merge_strategy")
		f.includes = append(f.includes, &include{label: labelOf(block), strategy: strategy, file: included})
	}
	return nil
}

// layers lists the files that are merged into this one, this one and its autoinclude, in rising precedence.
func (f *file) layers() (files []*file) {
	for _, included := range f.includes {
		if included.strategy != "no_merge" {
			files = append(files, included.file)
		}
	}
	if f.override != nil {
		return append(files, f, f.override)
	}
	return append(files, f)
}

func (r *reader) layers() []*file { return r.unit.layers() }

func (f *file) dir() string { return path.Dir(f.path) }

func (f *file) absolute(name string) string { return absoluteFrom(f.dir(), name) }

func absoluteFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return path.Clean(filepath.ToSlash(name))
	}
	return path.Join(dir, filepath.ToSlash(name))
}

func blocksOf(body *hclsyntax.Body, kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool { return block.Type != kind })
}

func labelOf(block *hclsyntax.Block) string {
	if len(block.Labels) == 0 {
		return ""
	}
	return block.Labels[0]
}

// argument resolves an argument of a body in this file, or gives nil if there is none.
func (f *file) argument(body *hclsyntax.Body, name string) hclsyntax.Expression {
	return f.definition(body.Attributes[name])
}

func (f *file) definition(attribute *hclsyntax.Attribute) hclsyntax.Expression {
	if attribute == nil {
		return nil
	}
	resolved, started := f.resolved[attribute]
	if !started {
		f.resolved[attribute] = nil
		resolved = scope{file: f}.resolve(attribute.Expr)
		f.resolved[attribute] = resolved
	}
	if resolved == nil {
		return failure(attribute.SrcRange)
	}
	return resolved
}

func (f *file) text(body *hclsyntax.Body, name string) (string, bool) {
	return value.Text(f.reader.value(f.argument(body, name)))
}

// exposed is the object that other files see of this one.
func (f *file) exposed(at hcl.Range) hclsyntax.Expression {
	r := f.reader
	members := map[string]hclsyntax.Expression{"locals": f.definitions(f.locals, at), "dependency": f.dependencyObject(at)}
	if inputs := f.mergedInputs(); inputs != nil {
		members["inputs"] = inputs
	}
	for _, settings := range blocksOf(f.body, "terraform") {
		members["terraform"] = f.definitions(settings.Body.Attributes, at)
	}
	for _, state := range blocksOf(f.body, "remote_state") {
		members["remote_state"] = f.definitions(state.Body.Attributes, at)
	}
	return r.object(members, at)
}

func (f *file) definitions(attributes hclsyntax.Attributes, at hcl.Range) hclsyntax.Expression {
	members := map[string]hclsyntax.Expression{}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		members[name] = f.definition(attributes[name])
	}
	return f.reader.object(members, at)
}

// An outcome is the value of a resolved expression, which is unknown if it failed.
type outcome struct {
	value  cty.Value
	failed bool
}

func (r *reader) evaluate(expr hclsyntax.Expression) outcome {
	if expr == nil {
		return outcome{value: value.Null}
	}
	result, done := r.values[expr]
	if !done {
		v, problems := expr.Value(r.context)
		if result = (outcome{v, problems.HasErrors()}); result.failed {
			result.value = value.Unknown
		}
		r.values[expr] = result
	}
	return result
}

func (r *reader) value(expr hclsyntax.Expression) cty.Value { return r.evaluate(expr).value }
