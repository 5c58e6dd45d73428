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
			tree.Units = append(tree.Units, filepath.Join(dir, filepath.Dir(name)))
		case entry.Name() == stackFile:
			tree.HasStacks = true
		}
		return nil
	})
	slices.Sort(tree.Units)
	tree.Units = withoutShared(tree.Units)
	return tree, err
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
		if r == nil || r.sourceArgument() != nil || hasConfiguration(r.library.Files) {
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

// FindArguments make Terragrunt list the units that its filters let through, for Tree.Excluded.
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

// Excluded gives the units that terragrunt run --all plan leaves out, by what find printed. Where
// that is no list of units, as from a Terragrunt that is too old for the command, only those are
// excluded whose own files plainly say so.
func (t Tree) Excluded(found []byte) []string {
	var listed []listedUnit
	if err := json.Unmarshal(found, &listed); err != nil || len(listed) == 0 {
		return slices.DeleteFunc(slices.Clone(t.Units), func(unit string) bool { return !excludesItself(unit) })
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
	return slices.DeleteFunc(slices.Clone(t.Units), func(unit string) bool { return runs[unit] })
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
