package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

const (
	stateFile        = "terraform.tfstate"
	workspacesDir    = "terraform.tfstate.d"
	defaultWorkspace = "default"
	// overrideFile sorts after every ordinary name. Should another override still come later and
	// name a backend, the plan stops, because that backend was never initialised here.
	overrideFile = "~tfblame_override.tf"
	localBackend = "terraform {\n  backend \"local\" {}\n}\n"
)

// useLocalState displaces the user's backend by a local one that holds the plan's refreshed state.
//
// init runs in a directory that holds only the override. So it has no state to migrate and no
// module or provider to install or verify, and takes a small part of the time of a plan.
func (c *Copy) useLocalState(ctx context.Context) error {
	if err := c.write(filepath.Join("init", "main.tf"), []byte(localBackend)); err != nil {
		return err
	}
	cmd := c.command(ctx, "init", "init", "-input=false", "-no-color")
	cmd.Env = append(cmd.Env, "TF_DATA_DIR="+filepath.Join(c.scratch, "init", "data"), "TF_WORKSPACE=")
	if err := cmd.Run(); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fmt.Errorf("%s cannot set up a local backend: %w", c.tool.Name(), err)
	}

	state := stateFile
	if workspace := c.workspace(); workspace != defaultWorkspace {
		state = filepath.Join(workspacesDir, workspace, stateFile)
	}
	return errors.Join(
		c.files.Rename(filepath.Join("init", "data", stateFile), filepath.Join("data", stateFile)),
		c.write(c.inRoot(overrideFile), []byte(localBackend)),
		c.write(c.inRoot(state), c.origin.Snapshot.State))
}

func (c *Copy) workspace() string {
	if c.origin == nil || c.origin.Workspace == "" {
		return defaultWorkspace
	}
	return c.origin.Workspace
}
