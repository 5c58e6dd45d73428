package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const shortCommit = 7

// commit makes the case's directory a git checkout, and returns the commit of each mutation. The
// applied configuration follows an older one, and the last two commits touch every file to no effect.
func (c recorded) commit(ctx context.Context) (commits []string, err error) {
	day := 0
	git := func(args ...string) (text []byte) {
		date := fmt.Sprintf("2025-01-%02dT12:00:00Z", day)
		env := append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date,
			"GIT_AUTHOR_NAME=mutate", "GIT_AUTHOR_EMAIL=mutate@example.com", "GIT_COMMITTER_NAME=mutate", "GIT_COMMITTER_EMAIL=mutate@example.com")
		if err == nil {
			text, err = output(ctx, c.dir, env, "git", args...)
		}
		return text
	}
	commit := func(subject string, files map[string][]byte) string {
		day++
		if err == nil {
			err = writeFiles(c.dir, files)
		}
		git("add", "-A")
		git("commit", "-q", "--allow-empty", "-m", subject)
		return fmt.Sprintf("%.*s", shortCommit, git("rev-parse", "HEAD"))
	}
	err = os.RemoveAll(filepath.Join(c.dir, ".git"))
	git("init", "-q", "-b", "main")
	first := c.root.edited(c.LongAgo)
	first[".gitignore"] = []byte(strings.Join([]string{".terraform/", "plan.*", "*.tfstate*", truthFile, ""}, "\n"))
	commit("Long ago", first)
	commit("Applied", c.root.files)
	git("branch", "topic")
	commits = make([]string, len(c.Mutations))
	for i, m := range c.Mutations {
		if m.Kind == kindBehind {
			commits[i] = commit(m.String(), c.root.edited(m.Edits))
		}
	}
	git("checkout", "-q", "topic")
	var made []edit
	for i, m := range c.Mutations {
		if m.Kind != kindBehind && len(m.Edits) > 0 {
			made = append(made, m.Edits...)
			commits[i] = commit(m.String(), c.root.edited(made))
		}
	}
	commented := c.root.edited(made)
	for _, body := range c.root.bodies {
		commented[body.SrcRange.Filename] = fmt.Appendf(nil, "%s# Reviewed.\n", commented[body.SrcRange.Filename])
	}
	commit("Add comments", commented)
	commit("Drop the comments", c.root.edited(made))
	return commits, err
}
