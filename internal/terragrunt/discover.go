package terragrunt

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
)

// Tree is what Terragrunt has in and below a directory.
type Tree struct {
	Dir string
	// Units are the directories with a terragrunt.hcl, but for those whose file only holds what others share.
	Units []string
	// HasStacks is set where there is a stack file, whose units exist only once they are generated.
	HasStacks bool

	walked []string // with those that are shared
}

// Walk searches hidden directories too, as Terragrunt does.
func Walk(dir string) (Tree, error) {
	tree := Tree{Dir: dir}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && slices.Contains([]string{".git", ".terraform", cacheName, "node_modules"}, entry.Name()):
			return fs.SkipDir
		case entry.Name() == unitFile:
			tree.walked = append(tree.walked, filepath.Join(dir, filepath.Dir(name)))
		case entry.Name() == stackFile:
			tree.HasStacks = true
		}
		return nil
	})
	slices.Sort(tree.walked)
	tree.Units = withoutShared(tree.walked)
	return tree, err
}

// HasOthers reports whether there is or may be a unit besides the directory itself.
func (t Tree) HasOthers() bool {
	return t.HasStacks || slices.ContainsFunc(t.Units, func(unit string) bool { return unit != filepath.Clean(t.Dir) })
}

// withoutShared leaves out each terragrunt.hcl that has no module, and serves other units.
func withoutShared(units []string) []string {
	readers, included := map[string]*reader{}, map[string]bool{}
	for _, unit := range units {
		if r, err := newReader(unit, config.Disk(unit)); err == nil {
			readers[unit] = r
			for _, include := range r.unit.includes {
				included[include.file.path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(units), func(unit string) bool {
		r := readers[unit]
		// An include that is not found may hold the source.
		if r == nil || len(r.warnings) > 0 || r.sourceArgument() != nil || hasConfiguration(r.sources.Files) {
			return false
		}
		isAbove := slices.ContainsFunc(units, func(other string) bool {
			way, _ := filepath.Rel(unit, other)
			return way != "." && filepath.IsLocal(way)
		})
		return included[r.unit.path] || isAbove && len(r.view().generated) == 0
	})
}

func hasConfiguration(files config.Files) bool {
	names, _, _ := files.List(".")
	return slices.ContainsFunc(names, isConfiguration)
}

func isConfiguration(name string) bool {
	return slices.Contains([]string{".tf", ".tofu"}, filepath.Ext(strings.TrimSuffix(name, ".json")))
}

// FindArguments make Terragrunt list the units that its filters let through, for Tree.Divide.
// Its --queue-construct-as would also drop a unit whose exclude block has a false condition.
var FindArguments = []string{"find", "--json", "--exclude", "--dependencies"}

// A listedUnit is an entry of that list. Its paths are relative to the tree.
type listedUnit struct {
	Path         string
	Dependencies []string
	Exclude      struct {
		If               bool
		Actions          []string
		WithDependencies bool `json:"exclude_dependencies"`
	}
}

// Divide parts the units that terragrunt run --all plan runs from those that it leaves out, by what
// find printed. Where that is no list of units, as from a Terragrunt that is too old for the command,
// only those are left out whose own files plainly say so.
func (t Tree) Divide(found []byte) (planned, excluded []string) {
	units, runs := slices.Clone(t.Units), t.listedToRun(found)
	for unit := range runs {
		// Terragrunt can be told to follow links, which Walk does not.
		if _, walked := slices.BinarySearch(t.walked, unit); !walked && exists(config.Disk(unit), unitFile) {
			units = append(units, unit)
		}
	}
	slices.Sort(units)
	for _, unit := range slices.Compact(units) {
		if runs[unit] || runs == nil && !excludesItself(unit) {
			planned = append(planned, unit)
		} else {
			excluded = append(excluded, unit)
		}
	}
	return planned, excluded
}

// listedToRun gives nil if there is no list.
func (t Tree) listedToRun(found []byte) map[string]bool {
	var listed []listedUnit
	if err := json.Unmarshal(found, &listed); err != nil || len(listed) == 0 {
		return nil
	}
	runs := map[string]bool{}
	for _, unit := range listed {
		runs[filepath.Join(t.Dir, unit.Path)] = true
	}
	for _, unit := range listed {
		if !unit.Exclude.If || !coversPlan(unit.Exclude.Actions) {
			continue
		}
		delete(runs, filepath.Join(t.Dir, unit.Path))
		if unit.Exclude.WithDependencies {
			for _, dependency := range unit.Dependencies {
				delete(runs, filepath.Join(t.Dir, dependency))
			}
		}
	}
	return runs
}

func coversPlan(actions []string) bool {
	return slices.ContainsFunc(actions, func(action string) bool {
		return action == "all" || action == "all_except_output" || strings.EqualFold(action, "plan")
	})
}

func excludesItself(unit string) (excluded bool) {
	r, err := newReader(unit, config.Disk(unit))
	if err != nil {
		return false
	}
	for _, f := range r.layers() {
		for _, block := range blocksOf(f.body, "exclude") {
			excluded = r.value(f.argument(block.Body, "if")).RawEquals(cty.True) && coversPlan(fileBlock{f, block}.strings("actions"))
		}
	}
	return excluded || r.value(r.unit.argument(r.unit.body, "skip")).RawEquals(cty.True)
}
