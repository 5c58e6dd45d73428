package casefile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfblame/tfblame/internal/live"
)

// Repo is a git repository in a temporary directory.
type Repo struct {
	testing.TB
	Dir string
	// Date is that of the next commit. Each commit moves it on by an hour.
	Date time.Time
}

// NewRepo makes an empty repository on the branch main. It skips the test where git is missing.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	live.Need(t, "git")
	r := &Repo{TB: t, Dir: t.TempDir(), Date: time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)}
	r.Git("init", "-q", "-b", "main", "--template=")
	return r
}

// Git runs git in the repository, with none of the user's settings.
func (r *Repo) Git(args ...string) string { return r.Feed("", args...) }

// Feed is Git with standard input.
func (r *Repo) Feed(input string, args ...string) string {
	r.Helper()
	settings := []string{"-c", "user.name=Case", "-c", "user.email=case@example.com", "-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"}
	command := exec.CommandContext(r.Context(), "git", append(settings, args...)...)
	date := r.Date.Format(time.RFC3339)
	command.Dir, command.Stdin = r.Dir, strings.NewReader(input)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	output, err := command.CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write puts files on disk, given as names and texts in turn.
func (r *Repo) Write(namesAndTexts ...string) {
	r.Helper()
	for file := range slices.Chunk(namesAndTexts, 2) {
		writeFile(r, filepath.Join(r.Dir, file[0]), []byte(file[1]))
	}
}

// Edit replaces a text in a file on disk.
func (r *Repo) Edit(name, old, with string) {
	r.Helper()
	text, err := os.ReadFile(filepath.Join(r.Dir, name))
	if err != nil || !strings.Contains(string(text), old) {
		r.Fatalf("%s does not hold %q: %v", name, old, err)
	}
	r.Write(name, strings.Replace(string(text), old, with, 1))
}

// Commit writes the files, and commits all that is on disk.
func (r *Repo) Commit(subject string, namesAndTexts ...string) {
	r.Helper()
	r.Write(namesAndTexts...)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", subject)
	r.Date = r.Date.Add(time.Hour)
}

// WithPast makes a repository that holds the case's stages as commits, and a later one that changes
// nothing of note. HEAD has the planned stage.
func (c *Case) WithPast(t testing.TB) *Repo {
	t.Helper()
	r := NewRepo(t)
	commit := func(stage Stage, subject string) {
		c.Write(t, stage, r.Dir)
		r.Commit(subject)
	}
	r.Write("notes.tf", "# To do\n")
	if edits := c.Wants("long-ago"); len(edits) > 0 {
		c.Write(t, Before, r.Dir)
		for _, edit := range edits {
			r.Edit("main.tf", edit[0], edit[1])
		}
		r.Commit("Long ago")
	}
	if len(c.Wants("applied-on")) > 0 {
		commit(After, "Start")
		r.Git("branch", "topic")
		commit(Before, "Applied")
		r.Git("checkout", "-q", "topic")
	} else {
		commit(Before, "Applied")
		commit(After, "Planned")
	}
	r.Git("rm", "-q", "notes.tf")
	r.Commit("Tidy")
	return r
}
