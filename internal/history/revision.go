package history

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfblame/tfblame/internal/config"
)

// Commit describes a commit. Its texts are the repository's own, and need escaping.
type Commit struct {
	Hash    string
	Author  string
	Date    time.Time // when it was authored
	Subject string
}

// Revision is the repository's files at one commit. It is a config.Files.
type Revision struct {
	Hash string

	repo *Repo
	// root is the root module's path below the top. It is not today's where the module has moved since.
	root    string
	renames func() map[string]string
}

// below gives a name that is relative to the root module as a path below the top, if it is one.
func (v *Revision) below(name string) (path string, inside bool) {
	name = filepath.FromSlash(name)
	// A loader makes absolute names from where the root module is today.
	if relative, err := filepath.Rel(v.repo.absolute("."), name); err == nil && v.root != v.repo.Prefix {
		name = relative
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(v.repo.Top, filepath.FromSlash(v.root), name)
	}
	return v.repo.below(name)
}

// Tracks reports whether git can know a file's past: it is not ignored, downloaded or outside the repository.
func (v *Revision) Tracks(file string) bool {
	wanted, inside := v.below(file)
	if !inside || isDownload(wanted) {
		return false
	}
	_, err := v.find(wanted, 0)
	return err == nil || errors.Is(err, fs.ErrNotExist) && len(v.repo.ignored(wanted)) == 0
}

// Other gives another commit, with the root module where this revision has it.
func (v *Revision) Other(hash string) *Revision {
	other := v.repo.revision(hash)
	other.root = v.root
	return other
}

// Moved gives the revision with the root module where it was before the next commit moved it, or nil.
func (v *Revision) Moved(next string) *Revision {
	renames := v.repo.renames(v.Hash, next)
	for _, file := range slices.Sorted(maps.Keys(renames)) {
		if former := path.Dir(renames[file]); path.Dir(file) == v.root && former != v.root {
			moved := v.repo.revision(v.Hash)
			moved.root = former
			return moved
		}
	}
	return nil
}

func (r *Repo) revision(hash string) *Revision {
	at := &Revision{Hash: hash, repo: r, root: r.Prefix}
	at.renames = sync.OnceValue(func() map[string]string { return r.renames(hash, "HEAD") })
	return at
}

// At gives the revision that a branch, tag or any other name of a commit stands for.
func (r *Repo) At(ref string) (*Revision, error) {
	if !strings.HasPrefix(ref, "-") && !strings.HasPrefix(ref, "^") {
		if hash, err := r.line("rev-parse", "--verify", "--quiet", ref+"^{commit}"); err == nil {
			return r.revision(hash), nil
		}
	}
	return nil, fmt.Errorf("the repository has no commit named %q%s", ref, r.shallowAdvice())
}

// Base gives the revision where HEAD parted from ref, which is what a pull request is compared
// with: what landed on ref since then is no change of this branch.
func (r *Repo) Base(ref string) (*Revision, error) {
	tip, err := r.At(ref)
	if err != nil {
		return nil, err
	}
	// CI checks out a pull request's merge commit, often with no history that would show its parents.
	if slices.Contains(r.parents("HEAD"), tip.Hash) {
		return tip, nil
	}
	hash, err := r.line("merge-base", tip.Hash, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("HEAD and %q have no commit in common%s", ref, r.shallowAdvice())
	}
	return r.revision(hash), nil
}

// Shallow reports whether the clone lacks part of its history.
func (r *Repo) Shallow() bool {
	answer, _ := r.line("rev-parse", "--is-shallow-repository")
	return answer == "true"
}

func (r *Repo) shallowAdvice() string {
	if r.Shallow() {
		return "; this clone is shallow, so run git fetch --unshallow, or check out with fetch-depth: 0"
	}
	return ""
}

// parents reads them from the commit itself, which names them even where a shallow clone lacks them.
func (r *Repo) parents(commit string) (hashes []string) {
	object, _ := r.read(commit)
	header, _, _ := strings.Cut(string(object), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if hash, ok := strings.CutPrefix(line, "parent "); ok {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

// Options turns the options that loaded the present configuration into those for this revision. Git
// does not hold downloaded modules, so those come from the present configuration where their calls
// are unchanged, and are otherwise left out.
func (v *Revision) Options(present *config.Config, opts config.Options) config.Options {
	opts.Snapshot, opts.Files, opts.Downloads = nil, v, present
	opts.VarFiles = Existing(v, opts.VarFiles)
	// A saved plan shows that OpenTofu made it by the files that it holds.
	for file := range present.Sources {
		opts.Tofu = opts.Tofu || strings.HasSuffix(strings.TrimSuffix(file, ".json"), ".tofu")
	}
	return opts
}

// Existing leaves out the names of files that an earlier version does not have yet.
func Existing(files config.Files, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, err := config.Read(files, name)
		return errors.Is(err, fs.ErrNotExist)
	})
}
