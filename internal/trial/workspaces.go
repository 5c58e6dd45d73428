package trial

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// LocalWorkspaces lists the workspaces that have a local state in the root module's directory.
func LocalWorkspaces(dir string) []string {
	var names []string
	if info, err := os.Stat(filepath.Join(dir, stateFile)); err == nil && info.Size() > 0 {
		names = append(names, defaultWorkspace)
	}
	entries, _ := os.ReadDir(filepath.Join(dir, workspacesDir)) // it is missing where there is only the default
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Workspaces asks the backend of the root module in dir for its workspaces. It changes nothing.
func (t Tool) Workspaces(ctx context.Context, dir string) ([]string, error) {
	cmd := t.interruptible(ctx, "workspace", "list", "-no-color")
	cmd.Dir, cmd.Env = dir, slices.DeleteFunc(cmd.Environ(), steersTerraform)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	switch {
	case err == nil:
		return strings.Fields(strings.ReplaceAll(string(output), "* ", "")), nil
	case strings.Contains(complaint.String(), "workspaces not supported"):
		return nil, nil
	}
	return nil, fmt.Errorf("%s workspace list failed: %w", t.Name(), err)
}

// SelectedWorkspace is the workspace in which the root module in dir would be planned.
func SelectedWorkspace(dir string) string {
	selected, _ := os.ReadFile(filepath.Join(dataDir(dir), "environment")) // it is missing for the default
	return cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), defaultWorkspace)
}
