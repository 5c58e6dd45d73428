package check

import (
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
)

// Root is the result for one module that is checked as a root.
type Root struct {
	Dir      string
	Config   *config.Config // nil where Err is set
	Findings []Finding
	Warnings []string
	Err      error

	named bool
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
	inParallel(roots, func(root *Root) { root.Config, root.Err = config.Load(root.Dir, opts) })
	called := map[string]bool{}
	for _, root := range roots {
		if root.Config != nil {
			noteCalled(called, root.Dir, root.Config.Root)
		}
	}
	roots = slices.DeleteFunc(roots, func(root *Root) bool {
		return errors.Is(root.Err, config.ErrNoConfiguration) || !root.named && called[identity(root.Dir)]
	})
	if len(roots) == 0 {
		return nil, fmt.Errorf("%w in or below %s", config.ErrNoConfiguration, strings.Join(dirs, ", "))
	}
	inParallel(roots, func(root *Root) {
		if root.Err != nil {
			root.Config = nil
			return
		}
		root.Findings, root.Warnings = Find(root.Config, known)
		root.Warnings = slices.Concat(root.Config.Warnings, root.Warnings)
	})
	dropRepeats(roots)
	return roots, nil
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

// discover returns every directory with a configuration file. Hidden directories hold caches and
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
		if err != nil {
			return nil, fmt.Errorf("cannot check %s: %w", dir, err)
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

func noteCalled(called map[string]bool, rootDir string, module *config.Module) {
	for _, call := range module.Calls {
		if call.Child != nil {
			called[identity(filepath.Join(rootDir, call.Child.Dir))] = true
			noteCalled(called, rootDir, call.Child)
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
