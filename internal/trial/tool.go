// Package trial runs Terraform or OpenTofu: the user's own plan, and plans of a scratch copy that
// holds proposed edits. It runs init, plan, validate and workspace list, and has Terragrunt generate and list its
// units. It runs nothing else.
package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const lockFile = ".terraform.lock.hcl"

// Tool is a Terraform or OpenTofu binary.
type Tool struct {
	path string
	env  []string
}

// ErrNoTool says that neither program is installed.
var ErrNoTool = errors.New("neither terraform nor tofu is on the PATH: name one with --terraform")

// Find locates the named binary. With no name it takes terraform or tofu from the PATH, and tofu
// first where preferTofu is set.
func Find(name string, preferTofu bool) (Tool, error) {
	if name != "" {
		tool, err := lookPath(name)
		if err != nil {
			return Tool{}, fmt.Errorf("cannot run --terraform %q: %w", name, errors.Unwrap(err))
		}
		return tool, nil
	}
	names := []string{"terraform", "tofu"}
	if preferTofu {
		slices.Reverse(names)
	}
	for _, name := range names {
		if tool, err := lookPath(name); err == nil {
			return tool, nil
		}
	}
	return Tool{}, ErrNoTool
}

// Terragrunt locates that program, which never plans a scratch copy. It is told to run binary, if that is not "".
func Terragrunt(binary string) (Tool, error) {
	tool, err := lookPath("terragrunt")
	if err != nil {
		return tool, errors.New("this is a Terragrunt unit, and terragrunt is not on the PATH")
	}
	if binary != "" {
		inner, err := Find(binary, false)
		tool.env = []string{"TG_TF_PATH=" + inner.path}
		return tool, err
	}
	return tool, nil
}

func lookPath(name string) (Tool, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return Tool{}, err
	}
	// The tool runs in other directories.
	path, err = filepath.Abs(path)
	return Tool{path: path}, err
}

// UsesTofu reports whether the root module in dir shows signs of OpenTofu.
func UsesTofu(dir string) bool {
	lock, _ := os.ReadFile(filepath.Join(dir, lockFile))
	entries, _ := os.ReadDir(dir)
	return bytes.Contains(lock, []byte(`"registry.opentofu.org/`)) ||
		slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".tofu" })
}

// Name is the binary's file name, for messages.
func (t Tool) Name() string { return filepath.Base(t.path) }

// Output runs the tool in dir, and gives what it prints. The error quotes its log.
func (t Tool) Output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := t.interruptible(ctx, args...)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "TG_NO_COLOR=true", "TG_NON_INTERACTIVE=true", "TG_LOG_LEVEL=error", "TG_LOG_FORMAT=bare")
	output, err := cmd.Output()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		err = fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s failed: %w", t.Name(), strings.Join(args, " "), err)
	}
	return output, nil
}
