package terragrunt

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

func (s scope) call(written *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	r, at, call := s.reader, written.Range(), *written
	call.Args = make([]hclsyntax.Expression, len(written.Args))
	for i, arg := range written.Args {
		call.Args[i] = s.resolve(arg)
	}
	first, hasText := "", len(call.Args) == 0
	if _, builtIn := r.context.Functions[call.Name]; builtIn && !strings.HasPrefix(call.Name, "file") && call.Name != "abspath" {
		return s.builtIn(&call)
	} else if !hasText {
		first, hasText = value.Text(r.value(call.Args[0]))
	}
	opaque := &runValue{what: call.Name + "()"}
	switch _, builtIn := r.context.Functions[call.Name]; {
	case !hasText:
	case call.Name == "abspath":
		return literal(cty.StringVal(absoluteFrom(r.dir, first)), at)
	case builtIn && len(call.Args) > 0: // it reads a file, relative to the one that calls it
		call.Args[0] = literal(cty.StringVal(r.original(s.absolute(first))), call.Args[0].Range())
		return r.measured(&call)
	case call.Name == "find_in_parent_folders":
		return s.findInParents(first, call.Args, at)
	case call.Name == "read_terragrunt_config":
		return s.readConfig(first, call.Args, at)
	case call.Name == "get_env":
		opaque.what = "the environment variable " + first
	default:
		if place, known := s.place(call.Name, first); known {
			return literal(cty.StringVal(place), at)
		}
	}
	return r.runValue(at, opaque)
}

// builtIn settles a try whose outcome is plain, so that what it gives can be taken apart.
func (s scope) builtIn(call *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if call.Name == "try" && len(s.bound) == 0 {
		for _, arg := range call.Args {
			if result := s.reader.evaluate(arg); result.value.IsKnown() {
				return arg
			} else if !result.failed {
				break
			}
		}
	}
	return s.reader.measured(call)
}

// place evaluates the functions that say where a file lies.
func (f *file) place(function, label string) (string, bool) {
	own, parent := f.child.dir(), f.dir()
	if i := slices.IndexFunc(f.includes, func(i *include) bool { return label == "" || i.label == label }); i >= 0 {
		parent = f.includes[i].file.dir()
	}
	switch function {
	case "get_terragrunt_dir":
		return own, true
	case "get_original_terragrunt_dir":
		return f.reader.dir, true
	case "get_parent_terragrunt_dir":
		return parent, true
	case "path_relative_to_include":
		return relative(parent, own)
	case "path_relative_from_include":
		return relative(own, parent)
	case "get_repo_root":
		return repositoryOf(own)
	case "get_path_from_repo_root":
		top, _ := repositoryOf(own)
		return relative(top, own)
	case "get_path_to_repo_root":
		top, _ := repositoryOf(own)
		return relative(own, top)
	}
	return "", false
}

func relative(from, to string) (string, bool) {
	name, err := filepath.Rel(from, to)
	return filepath.ToSlash(name), err == nil
}

func fallback(args []hclsyntax.Expression, at hcl.Range) hclsyntax.Expression {
	if len(args) > 1 {
		return args[1]
	}
	return failure(at)
}

func (f *file) findInParents(name string, args []hclsyntax.Expression, at hcl.Range) hclsyntax.Expression {
	if name == "" {
		name = unitFile
	}
	for dir := f.child.dir(); dir != path.Dir(dir); {
		dir = path.Dir(dir)
		sought := path.Join(dir, name)
		if present(f.reader.sources.Files, f.reader.original(sought)) {
			return literal(cty.StringVal(sought), at)
		}
	}
	return fallback(args, at)
}

func (f *file) readConfig(name string, args []hclsyntax.Expression, at hcl.Range) hclsyntax.Expression {
	r := f.reader
	if name = f.child.absolute(name); !exists(r.sources.Files, r.original(name)) {
		name = path.Join(name, unitFile)
	}
	if !exists(r.sources.Files, r.original(name)) {
		return fallback(args, at)
	}
	if r.read[name] == nil {
		r.read[name] = failure(at) // for a file that reads itself
		if other, err := r.parse(name); err == nil && other.readIncludes() == nil {
			r.read[name] = other.exposed(other.body.SrcRange)
		} else {
			r.read[name] = r.runValue(at, &runValue{what: r.sources.FileName(name)})
		}
	}
	return r.read[name]
}
