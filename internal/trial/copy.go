package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/tfblame/tfblame/internal/plan"
)

// Copy is a private scratch copy of a root module. It holds secrets: Close it on every path.
//
// The copy has a data directory of its own and a local backend, and borrows the installed
// providers through a link, so no command that could write to them or download one ever sees them.
type Copy struct {
	tool    Tool
	origin  *plan.Plan // nil in a copy that is only validated
	scratch string
	files   *os.Root // the scratch directory; it refuses to follow a link that leads out
	root    string   // the root module, relative to scratch
	// undo holds what the last attempt overwrote. A nil value is a file that it added.
	undo map[string][]byte
	// passed are the flags that give ephemeral variables, and secrets their values.
	passed, secrets []string
}

// Files are edited files by name, relative to the root module and with forward slashes.
type Files map[string][]byte

// manifest is the data directory's modules.json.
type manifest struct{ Modules []manifestModule }

type manifestModule struct {
	Key, Source string
	Version     string `json:",omitempty"`
	Dir         string
}

// ForPlan copies the root module in dir as the saved plan saw it: its sources, inputs and state.
func ForPlan(ctx context.Context, tool Tool, dir string, origin *plan.Plan) (*Copy, error) {
	var modules manifest
	for _, m := range origin.Snapshot.Modules {
		modules.Modules = append(modules.Modules, manifestModule{m.Key, m.Source, m.Version, m.Dir})
	}
	c, err := newCopy(tool, dir, modules)
	if err != nil {
		return nil, err
	}
	c.origin = origin
	if err := c.restoreSnapshot(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if err := c.useLocalState(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// ForValidation copies the root module in dir as it is on disk, with its installed modules.
func ForValidation(tool Tool, dir string) (*Copy, error) {
	var modules manifest
	if text, err := os.ReadFile(filepath.Join(dataDir(dir), "modules", "modules.json")); err == nil {
		if err := json.Unmarshal(text, &modules); err != nil {
			return nil, fmt.Errorf("the list of installed modules is damaged: run %s init", tool.Name())
		}
	}
	return newCopy(tool, dir, modules)
}

func dataDir(dir string) string {
	data := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	if filepath.IsAbs(data) {
		return data
	}
	return filepath.Join(dir, data)
}

func newCopy(tool Tool, dir string, modules manifest) (*Copy, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	temp, err := realPath(os.TempDir())
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(temp, "tfblame-")
	if err != nil {
		return nil, err
	}
	c := &Copy{tool: tool, scratch: scratch}
	if err := c.fill(dir, modules); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a scratch copy: %w", err), c.Close())
	}
	return c, nil
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (c *Copy) fill(dir string, modules manifest) (err error) {
	if c.files, err = os.OpenRoot(c.scratch); err != nil {
		return err
	}
	data := dataDir(dir)
	dirs := []string{dir}
	if within(dir, data) {
		dirs = append(dirs, filepath.Join(data, "modules"))
	}
	for _, module := range modules.Modules {
		// A module with an absolute path is a downloaded one, and is read where it is.
		if !filepath.IsAbs(module.Dir) {
			dirs = append(dirs, filepath.Join(dir, module.Dir))
		}
	}
	skip := []string{data}
	for _, name := range []string{stateFile, stateFile + ".backup", workspacesDir, "." + stateFile + ".lock.info"} {
		skip = append(skip, filepath.Join(dir, name))
	}
	files := newMirror(c.scratch, dirs, skip)
	if c.root, err = filepath.Rel(c.scratch, files.path(dir)); err != nil {
		return err
	}
	listed, err := json.Marshal(modules)
	return errors.Join(err, files.build(),
		c.write(filepath.Join("data", "modules", "modules.json"), listed),
		os.Symlink(filepath.Join(data, "providers"), filepath.Join(c.scratch, "data", "providers")))
}

// restoreSnapshot replaces the configuration files with those that were planned.
func (c *Copy) restoreSnapshot() error {
	var err error
	for _, module := range c.origin.Snapshot.Modules {
		if filepath.IsAbs(module.Dir) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(c.scratch, c.inRoot(module.Dir)))
		for _, entry := range entries {
			if _, planned := module.Files[entry.Name()]; !planned && !entry.IsDir() && IsConfigFile(entry.Name()) {
				err = errors.Join(err, c.files.Remove(c.inRoot(path.Join(module.Dir, entry.Name()))))
			}
		}
		for name, text := range module.Files {
			err = errors.Join(err, c.write(c.inRoot(path.Join(module.Dir, name)), text))
		}
	}
	if lock := c.origin.Snapshot.Lock; len(lock) > 0 {
		err = errors.Join(err, c.write(c.inRoot(lockFile), lock))
	}
	return err
}

// IsConfigFile reports whether Terraform or OpenTofu loads a file of this name as part of a module.
func IsConfigFile(name string) bool {
	for _, pattern := range []string{"[^.]*.tf", "[^.]*.tf.json", "[^.]*.tofu", "[^.]*.tofu.json"} {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

func (c *Copy) inRoot(name string) string { return filepath.Join(c.root, filepath.FromSlash(name)) }

// write replaces the file, so that it never writes through a link or trips on a read-only mode.
func (c *Copy) write(name string, text []byte) error {
	if err := c.files.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := c.files.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if c.origin != nil && filepath.Dir(name) == c.root {
		text = unencrypted(filepath.Base(name), text)
	}
	return c.files.WriteFile(name, text, 0o600)
}

// stage takes back the last attempt's edits and makes these.
func (c *Copy) stage(files Files) error {
	var err error
	for name, text := range c.undo {
		if text == nil {
			err = errors.Join(err, c.files.Remove(name))
		} else {
			err = errors.Join(err, c.write(name, text))
		}
	}
	c.undo = map[string][]byte{}
	for name, text := range files {
		name = c.inRoot(name)
		c.undo[name], _ = c.files.ReadFile(name)
		err = errors.Join(err, c.write(name, text))
	}
	return err
}

// Close removes the copy.
func (c *Copy) Close() error {
	if c.files != nil {
		_ = c.files.Close()
	}
	return os.RemoveAll(c.scratch)
}
