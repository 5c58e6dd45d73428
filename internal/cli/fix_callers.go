package cli

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tfblame/tfblame/internal/callers"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/trial"
)

// otherCallers finds who else uses the files of a configuration. workspace is "" where no plan names it.
func otherCallers(ctx context.Context, cfg *config.Config, workspace string, tool trial.Tool, workingDir string) fix.Callers {
	workspace = cmp.Or(workspace, trial.SelectedWorkspace(workingDir))
	listed := sync.OnceValues(func() ([]string, error) { return tool.Workspaces(ctx, workingDir) })
	finder := &callers.Finder{Config: cfg, Workspaces: func(ask bool) (names []string, err error) {
		if backend := trial.InitialisedBackend(workingDir); backend == "" || backend == "local" {
			names = trial.LocalWorkspaces(workingDir)
		} else if ask {
			names, err = listed()
		}
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == workspace }), err
	}}
	return finder.Of
}
