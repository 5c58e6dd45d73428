package terragrunt

import (
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// A view is the working directory as Terraform sees it, put together from the originals: generated
// files over the unit's, over the module's. Only what Terragrunt or Terraform downloads or builds
// is read from the cache.
type view struct {
	sources   *config.Config
	unit      string // where the unit's own files are: ".", unless a stack file has them copied
	module    string // relative to the unit
	subdir    string // the module's place in its source
	remote    *hclsyntax.Attribute
	generated map[string]*generated
	cache     config.Files // nil if there is none
}

type generated struct {
	config.Template
	text cty.Value
}

func isInstalled(name string) bool { return strings.HasPrefix(name+"/", ".terraform/") }

// name gives a file's name relative to the unit.
func (v *view) name(name string) string {
	switch {
	case filepath.IsAbs(name):
		return v.sources.FileName(name)
	case isInstalled(name), name == config.LockFile, v.generated[name] != nil:
		return name
	case filepath.IsLocal(name) && exists(v.sources.Files, path.Join(v.unit, name)):
		return path.Join(v.unit, name)
	case filepath.IsLocal(name) && v.unit != "." && exists(v.sources.Files, name):
		return name
	}
	return path.Join(v.module, name)
}

func (v *view) origin(name string) *config.Template {
	if file := v.generated[name]; file != nil {
		return &file.Template
	}
	return nil
}

// Open opens a file of the working directory.
func (v *view) Open(name string) (io.ReadCloser, error) {
	if file := v.generated[name]; file != nil {
		if text, known := value.Text(file.text); known {
			return io.NopCloser(strings.NewReader(text)), nil
		}
	}
	file, err := v.sources.Files.Open(v.name(name))
	// A module's file that the user has deleted must not come back from the cache.
	if err != nil && v.cache != nil && (v.remote != nil || isInstalled(name) || v.generated[name] != nil) {
		return v.cache.Open(name)
	}
	return file, err
}

// List lists a directory of the working directory.
func (v *view) List(dir string) (files, dirs []string, err error) {
	if dir = path.Clean(dir); filepath.IsAbs(dir) {
		return v.sources.Files.List(dir)
	}
	err = fs.ErrNotExist
	add := func(from config.Files, dir string) {
		if moreFiles, moreDirs, failure := from.List(dir); failure == nil {
			files, dirs, err = append(files, moreFiles...), append(dirs, moreDirs...), nil
		}
	}
	add(v.sources.Files, path.Join(v.module, dir))
	if filepath.IsLocal(dir) {
		add(v.sources.Files, dir)
		add(v.sources.Files, path.Join(v.unit, dir))
	}
	if v.cache != nil && (v.remote != nil || isInstalled(dir)) {
		add(v.cache, dir)
	}
	for name := range v.generated {
		// Generated files alone must not pass for a source that was never downloaded.
		if path.Dir(name) == dir && (v.remote == nil || v.cache != nil) && exists(v, name) {
			files = append(files, path.Base(name))
		}
	}
	slices.Sort(files)
	slices.Sort(dirs)
	return slices.Compact(files), slices.Compact(dirs), err
}
