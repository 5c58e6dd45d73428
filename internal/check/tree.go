package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/terragrunt"
)

// Root is the result for one module that is checked as a root.
type Root struct {
	Dir      string
	Config   *config.Config // nil where Err is set
	Findings []Finding
	Warnings []string
	Err      error

	named, isUnit bool
}

// Tree checks the modules in and below the directories. A module that another of them calls is
// checked through that call, with the values that it is given, unless it is named itself. A finding
// that several roots share stands under the first. One broken root does not stop the rest.
func Tree(dirs []string, known *facts.Facts, opts config.Options) ([]*Root, error) {
	roots, err := discover(dirs)
	if err != nil {
		return nil, err
	}
	opts.Parse = parseOnce()
	inParallel(roots, func(root *Root) { root.load(opts) })
	called := map[string]bool{}
	for _, root := range roots {
		if root.Config != nil {
			noteCalled(called, root, root.Config.Root)
		}
	}
	roots = slices.DeleteFunc(roots, func(root *Root) bool {
		return errors.Is(root.Err, config.ErrNoConfiguration) || !root.named && !root.isUnit && called[identity(root.Dir)]
	})
	if len(roots) == 0 {
		return nil, fmt.Errorf("%w in or below %s", config.ErrNoConfiguration, strings.Join(dirs, ", "))
	}
	inParallel(roots, func(root *Root) {
		if root.Err != nil || root.Config == nil {
			root.Config = nil
			return
		}
		findings, warnings := Find(root.Config, known)
		root.Findings, root.Warnings = findings, slices.Concat(root.Warnings, root.Config.Warnings, warnings)
	})
	dropRepeats(roots)
	return roots, nil
}

// load reads a Terragrunt unit with its inputs. One whose source is not downloaded has only a warning,
// since check needs no init. So has one whose own files cannot be read, and the module beside it is still checked.
func (root *Root) load(opts config.Options) {
	if !root.isUnit {
		root.Config, root.Err = config.Load(root.Dir, opts)
	} else if root.Config, root.Err = terragrunt.Load(root.Dir, opts, nil); errors.Is(root.Err, terragrunt.ErrNotDownloaded) {
		root.Warnings, root.Err = []string{"This unit is not checked: " + terragrunt.ErrNotDownloaded.Error()}, nil
	} else if fault, inUnit := errors.AsType[terragrunt.UnitError](root.Err); inUnit {
		root.Warnings = []string{"This unit's inputs and source are not checked: " + fault.Error()}
		if root.Config, root.Err = config.Load(root.Dir, opts); errors.Is(root.Err, config.ErrNoConfiguration) {
			root.Config, root.Err = nil, nil
		}
	}
}

// parseOnce spares the roots that call one module from each parsing it.
func parseOnce() func(string, []byte) (*hclsyntax.Body, error) {
	var parsers sync.Map
	return func(name string, source []byte) (*hclsyntax.Body, error) {
		parse := sync.OnceValues(func() (*hclsyntax.Body, error) { return config.Parse(name, source) })
		first, _ := parsers.LoadOrStore([2]string{name, string(source)}, parse)
		return first.(func() (*hclsyntax.Body, error))()
	}
}

func inParallel(roots []*Root, work func(*Root)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, root := range roots {
		group.Go(func() error {
			work(root)
			return nil
		})
	}
	_ = group.Wait()
}

// discover returns every unit, and every directory with a configuration file. Hidden directories hold caches and
// installed modules, so they are passed over.
func discover(dirs []string) ([]*Root, error) {
	var roots []*Root
	known := map[string]*Root{}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil {
			return nil, fmt.Errorf("cannot check %s: %w", dir, errors.Unwrap(err))
		} else if !info.IsDir() {
			return nil, fmt.Errorf("cannot check %s: it is not a directory", dir)
		}
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case entry.IsDir() || !isConfiguration(name):
				return nil
			}
			holder := filepath.Join(dir, filepath.Dir(name))
			id := identity(holder)
			if known[id] == nil {
				known[id] = &Root{Dir: holder}
				roots = append(roots, known[id])
			}
			known[id].named = known[id].named || filepath.Dir(name) == "."
			return nil
		})
		tree, failure := terragrunt.Walk(dir)
		if err = cmp.Or(err, failure); err != nil {
			return nil, fmt.Errorf("cannot check %s: %w", dir, err)
		}
		for _, unit := range tree.Units {
			if id := identity(unit); known[id] == nil {
				known[id] = &Root{Dir: unit}
				roots = append(roots, known[id])
			}
			known[identity(unit)].isUnit = true
		}
	}
	slices.SortFunc(roots, func(a, b *Root) int { return strings.Compare(a.Dir, b.Dir) })
	return roots, nil
}

func isConfiguration(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return extension == ".tf" || extension == ".tofu"
}

// identity is the same for every path to one file or directory.
func identity(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func noteCalled(called map[string]bool, root *Root, module *config.Module) {
	for _, call := range module.Calls {
		if call.Child != nil {
			called[identity(filepath.Join(root.Dir, root.Config.FileName(call.Child.Dir)))] = true
			noteCalled(called, root, call.Child)
		}
	}
}

func dropRepeats(roots []*Root) {
	seen := map[occurrence]bool{}
	for _, root := range roots {
		root.Findings = slices.DeleteFunc(root.Findings, func(f Finding) bool {
			at := occurrence{f.Rule, f.Range}
			at.where.Filename = identity(filepath.Join(root.Dir, f.Range.Filename))
			repeat := seen[at]
			seen[at] = true
			return repeat
		})
	}
}
