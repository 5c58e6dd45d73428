// Package callers finds the other stacks that share a file with a root module: other roots and
// Terragrunt units in the repository, and other workspaces. No plan of the one speaks for them.
package callers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fleet"
	"github.com/tfblame/tfblame/internal/terragrunt"
	"github.com/tfblame/tfblame/internal/value"
)

// Finder searches once, when it is first asked.
type Finder struct {
	Config *config.Config
	// Workspaces lists the root's other workspaces. Only with ask may it contact the backend. It may be nil.
	Workspaces func(ask bool) ([]string, error)

	// roots names, for the real path of each file, the other roots that load it.
	roots map[string][]string
	// unsearched says why there may be more.
	unsearched []string
}

// Of names the other stacks that use a file of the configuration, such as "workspace staging".
// With thorough it also asks the backend, and names what it could not search.
func (f *Finder) Of(file string, thorough bool) []string {
	if f.roots == nil {
		f.search()
	}
	found := slices.Clone(f.roots[realPath(f.Config.Dir, file)])
	// A file of variables that must be passed belongs to the one stack that passes it.
	if !slices.ContainsFunc(f.optionalVarFiles(), func(own *config.VarFile) bool { return own.Name == file }) {
		found = append(found, f.otherStates(thorough)...)
	}
	if thorough {
		found = append(found, f.unsearched...)
	}
	return found
}

// otherStates names the stacks that share the whole root module.
func (f *Finder) otherStates(ask bool) []string {
	var found []string
	if f.Workspaces != nil {
		names, err := f.Workspaces(ask)
		if err != nil {
			return []string{fmt.Sprintf("any other workspace (%v)", err)}
		}
		for _, name := range names {
			found = append(found, "workspace "+name)
		}
	}
	if rivals := f.rivalVarFiles(); len(found) == 0 && len(rivals) > 0 {
		found = append(found, "the stacks of "+strings.Join(rivals, ", "))
	}
	return found
}

// optionalVarFiles are the files of variables that Terraform does not load by itself.
func (f *Finder) optionalVarFiles() []*config.VarFile {
	return slices.DeleteFunc(slices.Clone(f.Config.VarFiles), func(file *config.VarFile) bool { return file.Auto && !file.Given })
}

// rivalVarFiles names the optional files that give one variable different values, as those of two
// environments do. Each then has a state of its own, by a workspace or by -backend-config.
func (f *Finder) rivalVarFiles() []string {
	files := f.optionalVarFiles()
	var names []string
	for _, file := range files {
		if slices.ContainsFunc(files, func(other *config.VarFile) bool { return (!file.Given || !other.Given) && disagree(file, other) }) {
			names = append(names, file.Name)
		}
	}
	return names
}

func disagree(a, b *config.VarFile) bool {
	for name, attribute := range a.Values {
		if other := b.Values[name]; other != nil && a != b {
			one, _ := attribute.Expr.Value(nil)
			if two, _ := other.Expr.Value(nil); !value.Same(one, two) {
				return true
			}
		}
	}
	return false
}

func (f *Finder) search() {
	f.roots = map[string][]string{}
	own := realPath(f.Config.Dir, ".")
	top, inRepository := repositoryOf(own)
	var dirs []string
	if !inRepository {
		// With no repository to bound the search, it covers what holds the modules, and its neighbours.
		top = f.commonDirectory(own)
		_, neighbours, _ := config.Disk(top).List("..") // a parent that cannot be listed has none to find
		for _, name := range neighbours {
			dirs = append(dirs, filepath.Join(top, "..", name))
		}
	}
	tree, err := terragrunt.Walk(top)
	var roots fleet.Roots
	if err == nil {
		roots, err = fleet.Discover(top, tree.Units)
	}
	if err != nil {
		f.unsearched = []string{fmt.Sprintf("any root that the search missed (%v)", err)}
	}
	dirs = slices.Concat(slices.DeleteFunc(dirs, func(dir string) bool { return dir == top }), tree.Units, roots.Stacks, roots.Uninitialised)
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if !f.owns(realPath(dir, ".")) {
			f.note(dir, own)
		}
	}
}

// owns reports whether the directory is the root module, or a module of its own that nothing else runs.
func (f *Finder) owns(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "terraform.tfstate"))
	return dir == realPath(f.Config.Dir, ".") || err != nil && slices.ContainsFunc(f.Config.Modules(), func(module *config.Module) bool {
		return module.Backend == nil && dir == realPath(f.Config.Dir, f.Config.FileName(module.Dir))
	})
}

func (f *Finder) note(dir, own string) {
	load := config.Load
	if _, isUnit := terragrunt.Find(dir); isUnit {
		load = func(dir string, opts config.Options) (*config.Config, error) { return terragrunt.Load(dir, opts, nil) }
	}
	cfg, _ := load(dir, config.Options{}) // what does not load cannot be planned either
	if cfg == nil {
		return
	}
	name, _ := filepath.Rel(own, dir)
	for file := range cfg.Sources {
		path := realPath(dir, file)
		f.roots[path] = append(f.roots[path], "root "+filepath.ToSlash(name))
	}
}

// commonDirectory is the innermost directory that holds the root and its local modules.
func (f *Finder) commonDirectory(top string) string {
	for _, module := range f.Config.Modules() {
		dir := realPath(f.Config.Dir, f.Config.FileName(module.Dir))
		for !module.Downloaded && top != filepath.Dir(top) && !strings.HasPrefix(dir+string(filepath.Separator), top+string(filepath.Separator)) {
			top = filepath.Dir(top)
		}
	}
	return top
}

func repositoryOf(dir string) (string, bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
	}
	return "", false
}

// realPath is the absolute path of a file, with links followed where it exists.
func realPath(dir, name string) string {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(dir, path))
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}
