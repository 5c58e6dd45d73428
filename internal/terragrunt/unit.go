// Package terragrunt loads a Terragrunt unit as a configuration whose files are the user's own.
//
// Terragrunt copies a module into a cache and hands it inputs through the environment. This package
// reads the module where the user keeps it, and rewrites each input into an expression that needs
// nothing of Terragrunt's, and whose parts keep the positions at which they were written. It runs
// nothing: what a command, a dependency or the environment would give is taken from the plan.
package terragrunt

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

const (
	unitFile  = "terragrunt.hcl"
	cacheName = ".terragrunt-cache"
)

// ErrNotDownloaded marks a unit whose remote source is not in the cache.
var ErrNotDownloaded = errors.New("run terragrunt init to download the unit's source")

// Find gives the unit's directory, given that or a directory inside its cache.
func Find(dir string) (unit string, found bool) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	unit = dir
	if before, _, cached := strings.Cut(filepath.ToSlash(absolute)+"/", "/"+cacheName+"/"); cached {
		unit = filepath.FromSlash(before)
	}
	info, err := os.Stat(filepath.Join(unit, unitFile))
	return unit, err == nil && info.Mode().IsRegular()
}

// Load reads the unit that Find gives for dir. Names, in opts and in the result, are relative to
// the unit. The variables are the plan's, or nil where there is no plan.
func Load(dir string, opts config.Options, variables map[string]cty.Value) (*config.Config, error) {
	unitDir, found := Find(dir)
	if !found {
		return nil, fmt.Errorf("there is no %s in %s", unitFile, unitDir)
	}
	if opts.Files == nil {
		opts.Files = config.Disk(unitDir)
	}
	r, err := newReader(unitDir, opts.Files)
	if err != nil {
		return nil, UnitError{err}
	}
	files := r.view()
	unit := &config.Unit{WorkingDir: dir, Source: files.remote}
	if dir == unitDir {
		unit.WorkingDir = r.workingDir(files.subdir)
	}
	if unit.WorkingDir != "" {
		files.cache = config.Disk(unit.WorkingDir)
	}
	if present := opts.Downloads; present != nil && files.remote != nil && (present.Terragrunt == nil || config.Text(present.Terragrunt.Source) != config.Text(files.remote)) {
		return nil, errors.New("the unit had another source then, which is not at hand")
	}
	given := r.varFiles()
	for _, name := range opts.VarFiles {
		given = append(given, r.original(r.unit.absolute(name)))
	}
	opts.Files, opts.Rename, opts.Generated, opts.VarFiles = files, files.name, files.origin, given
	cfg, err := config.Load(unitDir, opts)
	if errors.Is(err, config.ErrNoConfiguration) && files.remote != nil {
		err = fmt.Errorf("%w: %w", err, ErrNotDownloaded)
	}
	if err != nil {
		return nil, err
	}
	inputs := r.inputs(cfg.Root.Variables, variables)
	unit.Mocks = r.mocks(inputs.plannedParts)
	maps.Copy(cfg.Sources, r.sources.Sources)
	cfg.Terragrunt, cfg.Warnings = unit, append(cfg.Warnings, slices.Compact(r.warnings)...)
	// Inputs arrive as environment variables, which every file of variables overrides.
	cfg.VarFiles = slices.Insert(cfg.VarFiles, 0, inputs.file)
	return cfg, nil
}

// UnitError is a fault in Terragrunt's own files, as against one in the module.
type UnitError struct{ error }

// Unwrap gives the fault.
func (e UnitError) Unwrap() error { return e.error }

// stringsIn lists the known strings in a value, at any depth.
func stringsIn(v cty.Value) (found []string) {
	if v.IsKnown() && !v.IsNull() && v.Type() == cty.String {
		return []string{v.AsString()}
	}
	for _, member := range value.Members(v) {
		found = append(found, stringsIn(member)...)
	}
	return found
}

func exists(files config.Files, name string) bool {
	file, err := files.Open(name)
	return err == nil && file.Close() == nil
}

// present is exists, for a directory too.
func present(files config.Files, name string) bool {
	_, _, err := files.List(name)
	return err == nil || exists(files, name)
}
