// Package history reads a git repository: who last changed a line, which commits touched a file, and
// what the files held at an earlier revision.
//
// It asks git only about committed objects and compares them with the present text itself. Git's
// own view of the work tree would run the filters and monitors that a repository's configuration
// names, and would miss that a plan's text can differ from the disk's.
//
// File names are relative to the root module, with forward slashes.
package history

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is the repository that holds a root module. It is not safe for concurrent use.
type Repo struct {
	Top    string // the top of the work tree, with links resolved
	Prefix string // the root module's path below Top, with forward slashes; "." at the top

	objects *process                     // git cat-file, once an object is asked for
	trees   map[string]map[string]object // listings by object name, which revisions mostly share
	ignores map[string]bool
	places  map[string][]string
	logs    []*log
	// submodules are by their top.
	submodules map[string]*Repo
}

// Close ends the git processes that serve the repository. A later question starts them again.
func (r *Repo) Close() {
	if r == nil {
		return
	}
	r.objects.stop()
	for _, l := range r.logs {
		if l.git.stop(); !l.ended {
			l.ended, l.err = true, ErrLongHistory
		}
	}
	for _, submodule := range r.submodules {
		submodule.Close()
	}
	r.objects, r.logs = nil, nil
}

func (r *Repo) submodule(top string) *Repo {
	if r.submodules == nil {
		r.submodules = map[string]*Repo{}
	}
	if r.submodules[top] == nil {
		r.submodules[top] = &Repo{Top: top, Prefix: "."}
	}
	return r.submodules[top]
}

// Open finds the repository that holds dir. It gives nil and no error where there is none, or no git.
func Open(dir string) (*Repo, error) {
	repo, err := Locate(dir)
	if _, missing := exec.LookPath("git"); repo == nil || missing != nil {
		return nil, err
	}
	if _, err := repo.git("", "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	return repo, nil
}

// Locate is Open without running git, for those who need only the paths.
func Locate(dir string) (*Repo, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil, err
	}
	top := topOf(resolved)
	if top == "" {
		return nil, nil // history is optional
	}
	prefix, err := filepath.Rel(top, resolved)
	if err != nil {
		return nil, err
	}
	return &Repo{Top: top, Prefix: filepath.ToSlash(prefix)}, nil
}

func topOf(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// absolute gives the place on disk of a name that is relative to the root module.
func (r *Repo) absolute(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Top, filepath.FromSlash(r.Prefix), name)
}

// below gives a place on disk as a path below Top, if it is one.
func (r *Repo) below(absolute string) (path string, inside bool) {
	relative, err := filepath.Rel(r.Top, absolute)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// owner follows links, and gives the repository that tracks a file: this one, or a submodule. It
// gives nil for a file outside this one, and for a copy that a tool downloaded.
func (r *Repo) owner(file string) (owner *Repo, path string) {
	absolute := r.absolute(file)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	if path, inside := r.below(absolute); !inside || isDownload(path) {
		return nil, ""
	}
	owner = r
	if top := topOf(absolute); top != r.Top {
		owner = r.submodule(top)
	}
	path, _ = owner.below(absolute)
	return owner, path
}

func isDownload(path string) bool {
	return strings.Contains("/"+path+"/", "/.terraform/") || strings.Contains("/"+path+"/", "/.terragrunt-cache/")
}

// ignored picks those of the paths below Top that git is told to ignore.
func (r *Repo) ignored(paths ...string) []string {
	if r.ignores == nil {
		r.ignores = map[string]bool{}
	}
	var question strings.Builder
	for _, path := range paths {
		if _, asked := r.ignores[path]; !asked {
			r.ignores[path] = false
			question.WriteString("./" + path + "\x00") // the "./" keeps a leading colon from being read as a pattern's option
		}
	}
	if question.Len() > 0 {
		output, _ := r.git(question.String(), "check-ignore", "--no-index", "-z", "--stdin") // it fails if none is
		for _, path := range fields(output) {
			r.ignores[strings.TrimPrefix(path, "./")] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !r.ignores[path] })
}
