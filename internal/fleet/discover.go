package fleet

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/terragrunt"
)

// Roots are the root modules in and below a directory that Terragrunt does not run.
type Roots struct {
	// Stacks have a backend, a state or a data directory.
	Stacks []string
	// Uninitialised have none of those. Nothing calls them, and they lie in no directory named modules.
	Uninitialised []string
}

// Discover finds the root modules. It takes the Terragrunt units, since what those run is no root module.
func Discover(dir string, units []string) (Roots, error) {
	var roots Roots
	called := map[string]bool{}
	for _, unit := range units {
		if cfg, err := terragrunt.Load(unit, config.Options{}, nil); err == nil {
			noteCalled(called, unit, cfg, cfg.Modules())
		}
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		at := filepath.Join(dir, name)
		if _, isUnit := terragrunt.Find(at); isUnit {
			return nil
		}
		cfg, err := config.Load(at, config.Options{})
		switch {
		case errors.Is(err, config.ErrNoConfiguration):
		case hasAny(at, "terraform.tfstate", "terraform.tfstate.d", ".terraform") || cfg != nil && cfg.Root.Backend != nil:
			roots.Stacks = append(roots.Stacks, at)
		case !slices.Contains(strings.Split(path.Dir(name), "/"), "modules"):
			roots.Uninitialised = append(roots.Uninitialised, at)
		}
		if cfg != nil {
			noteCalled(called, at, cfg, slices.DeleteFunc(cfg.Modules(), func(module *config.Module) bool { return module == cfg.Root }))
		}
		return nil
	})
	isCalled := func(root string) bool {
		absolute, _ := filepath.Abs(root)
		return called[absolute] && !hasAny(root, "terraform.tfstate", "terraform.tfstate.d", ".terraform/terraform.tfstate")
	}
	return Roots{slices.DeleteFunc(roots.Stacks, isCalled), slices.DeleteFunc(roots.Uninitialised, isCalled)}, err
}

func noteCalled(called map[string]bool, root string, cfg *config.Config, modules []*config.Module) {
	for _, module := range modules {
		absolute, _ := filepath.Abs(filepath.Join(root, cfg.FileName(module.Dir)))
		called[absolute] = true
	}
}

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}
