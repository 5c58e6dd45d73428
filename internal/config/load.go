package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/plan"
)

// A few small files can call each other into millions of modules.
const (
	maxModules     = 20_000
	maxModuleDepth = 64
	maxBlocks      = 2_000_000
)

// ErrNoConfiguration marks a root directory with no configuration file in it.
var ErrNoConfiguration = errors.New("no Terraform configuration files")

// Options says where a configuration comes from.
type Options struct {
	// Snapshot, if set, gives the source of every module in place of Files.
	Snapshot *plan.Snapshot
	// Tofu reads .tofu files as OpenTofu does. A lock file of OpenTofu's implies it.
	Tofu bool
	// VarFiles are those of -var-file, in order, absolute or relative to the root module.
	VarFiles []string
	// Invocation, if set, tells which variables the plan took from no file. VarFiles holds its files.
	Invocation *plan.Invocation
	// Files stands in for the disk.
	Files Files
	// Rename gives the name under which a file is reported, where Files holds a copy of it.
	Rename func(name string) string
	// Parse stands in for the function of that name, so that many roots can share their modules' trees.
	Parse func(name string, source []byte) (*hclsyntax.Body, error)
	// Generated gives the template of a file that a tool writes, and nil for any other.
	Generated func(name string) *Template
	// Downloads, if set, gives the downloaded modules in place of Files: those that it calls with
	// the same source and version. It serves to load an earlier revision, which has none installed.
	Downloads *Config
}

type loader struct {
	Options
	config          *Config
	installed       map[string]plan.SnapshotModule // by key
	directories     map[string]*directory
	modules, blocks int
	missing         []string // calls whose source is not at hand
}

// Load reads the root module in dir and every module that it calls.
func Load(dir string, opts Options) (*Config, error) {
	if opts.Files == nil {
		opts.Files = Disk(dir)
	}
	if opts.Parse == nil {
		opts.Parse = Parse
	}
	if opts.Generated == nil {
		opts.Generated = func(string) *Template { return nil }
	}
	if opts.Snapshot != nil && len(opts.Snapshot.Modules) == 0 {
		opts.Snapshot = nil
	}
	c := &Config{Dir: dir, Root: &Module{Dir: "."}, Sources: map[string][]byte{}, Files: opts.Files, rename: opts.Rename}
	l := &loader{Options: opts, config: c, installed: map[string]plan.SnapshotModule{}, directories: map[string]*directory{}}
	l.readLocks()
	l.readManifest()
	if err := l.load(c.Root, ""); errors.Is(err, ErrNoConfiguration) {
		return nil, fmt.Errorf("%w in %s", err, cmp.Or(dir, "."))
	} else if err != nil {
		return nil, err
	}
	if err := l.readVarFiles(); err != nil {
		return nil, err
	}
	if len(l.missing) > 0 {
		l.warn("Modules that are not installed are left out (run init): %s.", some(l.missing))
	}
	l.warnOfStale()
	return c, nil
}

func (l *loader) warn(format string, args ...any) {
	l.config.Warnings = append(l.config.Warnings, fmt.Sprintf(format, args...))
}

func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func (l *loader) readLocks() {
	c, name := l.config, l.config.FileName(LockFile)
	source, err := Read(l.Files, LockFile)
	if err != nil && l.Snapshot != nil {
		source, err = l.Snapshot.Lock, nil
	}
	if err == nil {
		c.Locks, err = ParseLocks(name, source)
	}
	// A plan's copy is written anew, so its lines match the user's file only by chance.
	if l.Snapshot != nil {
		planned, _ := ParseLocks(name, l.Snapshot.Lock)
		if len(planned) > 0 && !maps.EqualFunc(planned, c.Locks, func(a, b *Lock) bool { return a.Version == b.Version }) {
			c.Locks, source, err = planned, l.Snapshot.Lock, nil
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.warn("The lock file is left out: %v.", err)
	}
	for address := range c.Locks {
		c.Sources[name] = source
		l.Tofu = l.Tofu || strings.HasPrefix(address, "registry.opentofu.org/")
	}
}

func (l *loader) load(m *Module, key string) error {
	content, err := l.directory(m, key)
	if err != nil {
		return err
	}
	if l.modules++; l.modules > maxModules {
		return fmt.Errorf("the configuration calls more than the limit of %d modules", maxModules)
	}
	if l.blocks += len(content.declarations) + len(content.locals); l.blocks > maxBlocks {
		return fmt.Errorf("the configuration has more than the limit of %d blocks", maxBlocks)
	}
	m.content = content
	m.fill(content)
	for _, resource := range m.Resources {
		resource.Provider = m.configuration(resource.provider)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
		if err := l.loadCall(m.Calls[name], strings.TrimPrefix(key+"."+name, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) directory(m *Module, key string) (*directory, error) {
	if content := l.directories[m.Dir]; content != nil {
		return content, nil
	}
	names, err := l.fileNames(m, key)
	if err != nil {
		return nil, err
	}
	content := &directory{sources: map[string][]byte{}, named: map[string]*declaration{}, locals: hclsyntax.Attributes{}}
	for _, name := range names {
		if err := l.addFile(content, m, path.Join(m.Dir, name), l.installed[key].Files[name]); err != nil {
			return nil, err
		}
	}
	l.directories[m.Dir] = content
	return content, nil
}

func (l *loader) addFile(content *directory, m *Module, file string, planned []byte) (err error) {
	source, name := planned, l.config.FileName(file)
	if l.Snapshot == nil {
		if source, err = Read(l.Files, file); err != nil {
			return err
		}
	}
	body, err := l.Parse(name, source)
	if err != nil {
		return err
	}
	if template := l.Generated(file); template != nil {
		template.relocate(body, source)
		name, source = template.At.Filename, template.Source
	} else if l.Snapshot != nil {
		l.noteEdited(m, file, planned)
	}
	l.config.Sources[name], content.sources[name] = source, source
	return content.add(body.Blocks, isOverride(path.Base(file)), false)
}

func (l *loader) fileNames(m *Module, key string) ([]string, error) {
	onDisk, _, err := l.Files.List(m.Dir)
	if l.Snapshot != nil {
		names := configurationFiles(slices.Sorted(maps.Keys(l.installed[key].Files)), true)
		l.noteAdded(m, onDisk, names)
		return names, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := configurationFiles(onDisk, l.Tofu)
	if len(names) == 0 {
		return nil, ErrNoConfiguration
	}
	return names, nil
}
