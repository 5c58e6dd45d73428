package history

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxLogged bounds the commits that are read from one log.
const maxLogged = 100_000

// ErrLongHistory marks a log that goes on past what is read of it.
var ErrLongHistory = errors.New("the history is too long to read")

// An Entry is a commit with the files that it changed.
type Entry struct {
	Commit
	// Committed is when it took its present place in the history.
	Committed time.Time
	// Parents is empty for the first commit of all, and for the oldest of a shallow clone.
	Parents []string
	files   []string // below the top
}

// Truncated reports whether the commit has parents that this clone lacks.
func (r *Repo) Truncated(e *Entry) bool { return len(e.Parents) == 0 && len(r.parents(e.Hash)) > 0 }

// A Scope selects files by names that are relative to the root module.
type Scope struct {
	// Paths are files, or directories with all that is in them.
	Paths []string
	// Siblings selects, in each of its directories, the files that the function picks by name.
	Siblings map[string]func(name string) bool
}

// Selects gives a test of whether a commit changed a file in the scope.
func (v *Revision) Selects(scope Scope) func(*Entry) bool {
	paths, siblings := map[string]bool{}, map[string]func(string) bool{}
	for _, name := range scope.Paths {
		for _, wanted := range v.places(name) {
			paths[wanted] = true
		}
	}
	for dir, picks := range scope.Siblings {
		for _, wanted := range v.places(dir) {
			siblings[wanted] = picks
		}
	}
	return func(e *Entry) bool {
		return slices.ContainsFunc(e.files, func(file string) bool {
			// A file in a directory's place is a link or a submodule.
			if picks := siblings[path.Dir(file)]; picks != nil && picks(path.Base(file)) || siblings[file] != nil {
				return true
			}
			for !paths[file] && file != "." {
				file = path.Dir(file)
			}
			return paths[file]
		})
	}
}

// places gives the paths below the top whose change alters what a name leads to: the name's own, that
// of a link's target, and that of a submodule around it.
func (v *Revision) places(name string) []string {
	wanted, inside := v.below(name)
	if !inside || isDownload(wanted) {
		return nil
	}
	if v.repo.places == nil {
		v.repo.places = map[string][]string{}
	}
	if v.repo.places[wanted] == nil {
		places := []string{wanted}
		switch owner, target := v.repo.owner(name); {
		case owner == v.repo:
			places = append(places, target)
		case owner != nil:
			top, _ := v.repo.below(owner.Top)
			places = []string{top}
		}
		v.repo.places[wanted] = slices.Compact(places)
	}
	return v.repo.places[wanted]
}

// directories gives the outermost of the directories that a scope lies in.
func (v *Revision) directories(scope Scope) []string {
	dirs := []string{v.root}
	for _, name := range scope.Paths {
		for _, wanted := range v.places(name) {
			if found, err := v.find(wanted, 0); err != nil || !found.isDirectory() {
				wanted = path.Dir(wanted)
			}
			dirs = append(dirs, wanted)
		}
	}
	for dir := range scope.Siblings {
		dirs = append(dirs, v.places(dir)...)
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return slices.ContainsFunc(dirs, func(outer string) bool { return outer != dir && within(dir, outer) })
	})
}

func within(dir, outer string) bool { return outer == "." || strings.HasPrefix(dir+"/", outer+"/") }

// A log is the commits that changed some directories, newest first. It is read as far as it is needed.
type log struct {
	dirs    []string
	git     *process
	entries []*Entry
	// from gives, for a commit, the position of the first entry that is the commit or lies behind it.
	from map[string]int
	// aside is the selection of a log of commits that HEAD lacks, and otherwise empty.
	aside string
	ended bool
	err   error
}

// logFormat begins each record with an empty field, which no file's name is.
const logFormat = "--format=%x00%H%x00%P%x00%aI%x00%ct%x00%aN%x00%s"

func (r *Repo) log(dirs []string, selection ...string) *log {
	args := []string{"log", "-z", "--name-only", "--root", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-relative", logFormat}
	args = append(append(args, selection...), "--")
	for _, dir := range dirs {
		if dir != "." {
			args = append(args, ":(literal)"+dir)
		}
	}
	l := &log{dirs: dirs, from: map[string]int{}}
	l.git, l.err = r.start(args...)
	l.ended, r.logs = l.err != nil, append(r.logs, l)
	return l
}

func (l *log) covers(dirs []string) bool {
	return !slices.ContainsFunc(dirs, func(dir string) bool {
		return !slices.ContainsFunc(l.dirs, func(outer string) bool { return within(dir, outer) })
	})
}

func (l *log) field() string {
	field, err := l.git.out.ReadString(0)
	if err != nil && !l.ended {
		if l.ended, l.err = true, l.git.command.Wait(); l.err != nil {
			l.err = fmt.Errorf("git log: %w", l.err)
		}
	}
	return strings.TrimSuffix(field, "\x00")
}

// readEntry reads up to the empty field that begins the next record.
func (l *log) readEntry() {
	if len(l.entries) == 0 {
		l.field()
	}
	e := &Entry{Commit: Commit{Hash: l.field()}, Parents: strings.Fields(l.field())}
	e.Date, _ = time.Parse(time.RFC3339, l.field())
	seconds, _ := strconv.ParseInt(l.field(), 10, 64)
	e.Committed, e.Author, e.Subject = time.Unix(seconds, 0), l.field(), l.field()
	if l.ended {
		return
	}
	for file := strings.TrimPrefix(l.field(), "\n"); file != ""; file = l.field() {
		e.files = append(e.files, file)
	}
	l.from[e.Hash] = len(l.entries)
	if l.entries = append(l.entries, e); len(e.Parents) > 0 {
		l.from[e.Parents[0]] = len(l.entries)
	}
	if len(l.entries) == maxLogged {
		l.ended, l.err = true, ErrLongHistory
	}
}

func (l *log) since(start int) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		position := start
		for ; ; position++ {
			for position >= len(l.entries) && !l.ended {
				l.readEntry()
			}
			if position >= len(l.entries) || !yield(l.entries[position], nil) {
				break
			}
		}
		if position >= len(l.entries) && l.err != nil {
			yield(nil, l.err)
		}
	}
}

// Log yields, newest first, the revision's first-parent commits that changed anything in the
// directories of a scope. An error ends it.
func (v *Revision) Log(scope Scope) iter.Seq2[*Entry, error] {
	dirs := v.directories(scope)
	for _, l := range v.repo.logs {
		if position, passes := l.from[v.Hash]; passes && l.aside == "" && l.covers(dirs) {
			return l.since(position)
		}
	}
	l := v.repo.log(dirs, "--first-parent", "-m", v.Hash)
	l.from[v.Hash] = 0
	return l.since(0)
}

// Lacked is Log for the commits, other than merges, that some local or remote-tracking branch has and
// the revision lacks.
func (v *Revision) Lacked(scope Scope) iter.Seq2[*Entry, error] {
	return v.aside(scope, "--branches --remotes ^"+v.Hash)
}

// Dropped is Lacked for the commits that only a reflog still has, as after an amend or a rebase.
func (v *Revision) Dropped(scope Scope) iter.Seq2[*Entry, error] {
	return v.aside(scope, "--reflog --not --branches --remotes "+v.Hash)
}

func (v *Revision) aside(scope Scope, selection string) iter.Seq2[*Entry, error] {
	dirs := v.directories(scope)
	for _, l := range v.repo.logs {
		if l.aside == selection && l.covers(dirs) {
			return l.since(0)
		}
	}
	l := v.repo.log(dirs, strings.Fields("--no-merges --full-history "+selection)...)
	l.aside = selection
	return l.since(0)
}
