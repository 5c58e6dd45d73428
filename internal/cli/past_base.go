package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/history"
)

// pastLoader loads what came before one stack's plan.
type pastLoader struct {
	*past
	stack
	in explain.Input
	// repo is nil without git.
	repo     *history.Repo
	warnings []string
}

func (h *pastLoader) warn(format string, args ...any) {
	h.warnings = append(h.warnings, fmt.Sprintf(format, args...))
}

// open finds the repository and the base. Only what the user asked for by a flag can fail.
func (h *pastLoader) open() (err error) {
	if h.in.Config == nil {
		if h.base+h.baseDir != "" {
			h.warn("The base is not used, since there is no configuration to compare with it")
		}
		return nil
	}
	if !h.noGit && (h.base != "" || holdsModule(h.in.Config.Dir)) {
		h.repo, err = history.Open(h.in.Config.Dir)
	}
	if h.repo != nil {
		h.in.Checkout = &evidence.Checkout{Repo: h.repo, Options: h.options, Planned: h.planned(), Load: func(options config.Options) (*config.Config, error) {
			return loadConfig(h.dir, options, h.in.Plan)
		}}
	}
	switch {
	case h.base != "" && h.repo == nil:
		return fmt.Errorf("--base: %w", cmp.Or(err, fmt.Errorf("%s is in no git repository, or git is not installed; --base-dir needs neither", h.dir)))
	case h.base != "":
		revision, err := h.repo.Base(h.base)
		if err != nil {
			return fmt.Errorf("--base: %w", err)
		}
		h.useRevision(revision)
	case h.baseDir != "":
		return h.useDirectory()
	case err != nil:
		h.warn("The git history is left out: %v", err)
	}
	return nil
}

// planned is when the plan was made. Plan text does not say, but one that is committed is older than its commit.
func (h *pastLoader) planned() time.Time {
	if made, err := time.Parse(time.RFC3339, h.in.Plan.Timestamp); err == nil {
		return made.Add(time.Second) // both times are cut to the second
	}
	if h.in.Plan.File == "" {
		return time.Time{}
	}
	return h.repo.Added(h.in.Plan.File)
}

func (h *pastLoader) useRevision(revision *history.Revision) {
	present := h.in.Config
	old, err := loadConfig(h.dir, revision.Options(present, h.options), h.in.Plan)
	if errors.Is(err, config.ErrNoConfiguration) {
		old, err = evidence.Empty(), nil
	}
	if err != nil {
		h.warn("--base is not used: %v", err)
		return
	}
	h.in.Base = &cause.Base{Name: h.base, Config: old, Diff: evidence.DiffFrom(revision, present)}
}

// useDirectory takes --base-dir for the top of the repository, for the working directory or for
// the root module: whichever first leads to a configuration.
func (h *pastLoader) useDirectory() error {
	if !isDirectory(h.baseDir) {
		return fmt.Errorf("--base-dir %s is not a directory", h.baseDir)
	}
	opts := h.options
	opts.Snapshot, opts.Files = nil, nil
	for _, below := range []string{rootOf(h.dir), h.dir, "."} {
		if !filepath.IsLocal(below) {
			continue
		}
		dir := filepath.Join(h.baseDir, below)
		opts.VarFiles = history.Existing(config.Disk(dir), h.options.VarFiles)
		old, err := loadConfig(dir, opts, h.in.Plan)
		if errors.Is(err, config.ErrNoConfiguration) {
			continue
		}
		if err != nil {
			return fmt.Errorf("--base-dir: %w", err)
		}
		for _, warning := range old.Warnings {
			h.warn("In --base-dir: %s", warning)
		}
		h.in.Base = cause.BaseOf(h.baseDir, old, h.in.Config)
		return nil
	}
	return fmt.Errorf("--base-dir %s holds no configuration for %s", h.baseDir, h.dir)
}

// holdsModule is false where a saved plan is read away from its source, whose history is then not at hand.
func holdsModule(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return config.IsModuleFile(entry.Name()) || strings.HasPrefix(entry.Name(), "terragrunt.")
	})
}
