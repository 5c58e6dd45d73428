package history

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfblame/tfblame/internal/config"
)

// IsMainLine reports whether a branch has one of the usual names of that which others merge into.
func IsMainLine(branch string) bool {
	return slices.Contains([]string{"main", "master", "trunk"}, path.Base(branch))
}

// Branch gives a local or remote-tracking branch that has the commit, a main line if one does.
func (r *Repo) Branch(commit string) (name, tip string) {
	output, _ := r.line("for-each-ref", "--contains", commit, "--sort=-committerdate", "--format=%(objectname) %(refname:short) %(symref)", "refs/heads", "refs/remotes")
	for line := range strings.Lines(output) {
		// A third word marks an alias, such as origin/HEAD.
		if words := strings.Fields(line); len(words) == 2 && (name == "" || IsMainLine(words[1]) && !IsMainLine(name)) {
			tip, name = words[0], words[1]
		}
	}
	return name, tip
}

// Descends reports whether a commit has another in its history.
func (r *Repo) Descends(commit, from string) bool {
	_, err := r.git("", "merge-base", "--is-ancestor", from, commit)
	return err == nil
}

// Added gives the time of the commit that gave a file on disk its present content, or zero if none did.
func (r *Repo) Added(file string) time.Time {
	absolute, _ := filepath.Abs(file)
	owner, inside := r.owner(absolute)
	head, err := r.At("HEAD")
	if owner != r || err != nil {
		return time.Time{}
	}
	committed, err := head.committed(inside)
	if onDisk, _ := config.Read(config.Disk(r.Top), inside); err != nil || Compare(committed, onDisk).Differs() {
		return time.Time{}
	}
	output, _ := r.line("log", "--no-show-signature", "--max-count=1", "--format=%ct", head.Hash, "--", ":(literal)"+inside)
	seconds, _ := strconv.ParseInt(output, 10, 64)
	return time.Unix(seconds, 0)
}
