package fix

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/trial"
)

// Account is a result with what it takes to write it and tell it.
type Account struct {
	*Result
	Analysis *Analysis

	status status
	// obstacle says why the files cannot be written.
	obstacle error
}

// status is what became of some edited files.
type status string

const (
	offered     status = "offered"
	saved       status = "written"
	savedBefore status = "already-written"
	blocked     status = "blocked"
	unproven    status = "unproven"
	upstream    status = "upstream"
)

// Settle writes the proven files if asked to. It fails only if it is asked to and cannot.
func (a *Account) Settle(write bool) error {
	cfg := a.Analysis.Config
	switch {
	case len(a.Files) == 0:
		return nil
	case a.onDisk():
		a.status = savedBefore
		return nil
	case len(cfg.Stale) > 0:
		a.obstacle = fmt.Errorf("the files in %s are not those that were planned (%s): plan again, or name the root module with --dir", cfg.Dir, list(cfg.Stale))
	case a.inCache():
		a.obstacle = fmt.Errorf("%s lies in a tool's cache, where an edit would be lost", cfg.Dir)
	case write:
		a.status, a.obstacle = saved, edit.Save(cfg.Dir, cfg.Sources, a.Files)
	default:
		a.status = offered
	}
	if a.obstacle != nil {
		if a.status = blocked; write {
			return fmt.Errorf("nothing was written: %w", a.obstacle)
		}
	}
	return nil
}

// onDisk reports whether an earlier run has written these very fixes.
func (a *Account) onDisk() bool {
	for name, fixed := range a.Files {
		if now, err := config.Read(config.Disk(a.Analysis.Config.Dir), name); err != nil || !bytes.Equal(now, fixed) {
			return false
		}
	}
	return true
}

func (a *Account) inCache() bool {
	for name := range a.Files {
		if edit.InCache(filepath.Join(a.Analysis.Config.Dir, name)) {
			return true
		}
	}
	return false
}

// A part is a set of edited files that share a fate.
type part struct {
	files  trial.Files
	status status
	reason string
}

func (a *Account) parts() []part {
	proven := part{files: a.Files, status: a.status}
	if a.obstacle != nil {
		proven.reason = a.obstacle.Error()
	}
	parts := []part{proven, {a.Untried, unproven, string(a.Unprovable)}, {a.Upstream, upstream, ""}}
	return slices.DeleteFunc(parts, func(p part) bool { return len(p.files) == 0 })
}
