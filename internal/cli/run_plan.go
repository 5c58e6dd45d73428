package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/terragrunt"
	"github.com/tfblame/tfblame/internal/trial"
)

const remoteWarning = "The backend can plan remotely, so no plan was saved and the run's output is explained. " +
	"A variable of the workspace may override a value that is traced to a file here. If it runs locally, pass -- -out=FILE"

// planner finds the program that plans the directory.
func planner(binary, dir string) (trial.Tool, error) {
	if _, isUnit := terragrunt.Find(dir); isUnit {
		return trial.Terragrunt(binary)
	}
	return trial.Find(binary, trial.UsesTofu(dir))
}

// runPlan plans a root module or a unit. Like trial.Tool.Plan, it may give both a plan and an error.
func runPlan(ctx context.Context, tool trial.Tool, run trial.Run) (*plan.Plan, error) {
	_, isUnit := terragrunt.Find(run.Dir)
	var backends []string
	if isUnit {
		unit := terragrunt.RunOf(run.Dir)
		if unit.Unread && !isSet("TG_NO_AUTO_INIT") {
			// Terragrunt would run init before the plan anyway, and the plan reports a failure that lasts.
			_ = tool.Init(ctx, trial.Run{Dir: run.Dir})
			unit = terragrunt.RunOf(run.Dir)
		}
		if backends = []string{unit.Backend}; unit.WorkingDir != "" {
			backends = append(backends, trial.InitialisedBackend(unit.WorkingDir))
		}
		run.UnitFlags, run.Speculative = unit.Flags, unit.Unread
	} else {
		backends = []string{trial.InitialisedBackend(run.Dir)}
		if cfg, err := config.Load(run.Dir, config.Options{}); err == nil {
			backends = append(backends, cfg.Root.BackendType())
		}
	}
	// HCP Terraform's own workers set the variable, to plan where they are.
	remote := os.Getenv("TF_FORCE_LOCAL_BACKEND") == "" && (slices.Contains(backends, "remote") || slices.Contains(backends, "cloud"))
	run.Speculative = run.Speculative || remote
	p, err := tool.Plan(ctx, run)
	if p != nil {
		p.Invocation.Wrapped, p.Invocation.Remote = isUnit, remote && p.Snapshot == nil
		if p.Invocation.Remote && slices.Contains(backends, "remote") {
			p.Invocation.Environment = nil // unlike cloud, this backend does not send them along
		}
	}
	return p, err
}

// initAndPlan is runPlan, after an init if the stack has had none or its plan asks for one.
func initAndPlan(ctx context.Context, tool trial.Tool, run trial.Run) (*plan.Plan, error) {
	if _, isUnit := terragrunt.Find(run.Dir); isUnit || trial.Initialised(run.Dir) {
		if p, err := runPlan(ctx, tool, run); !errors.Is(err, trial.ErrNotInitialised) {
			return p, err
		}
	}
	if err := tool.Init(ctx, run); err != nil {
		return nil, err
	}
	return runPlan(ctx, tool, run)
}

// planWithAdvice is runPlan, whose error says what to do next.
func planWithAdvice(ctx context.Context, tool trial.Tool, run trial.Run) (*plan.Plan, error) {
	p, err := runPlan(ctx, tool, run)
	if errors.Is(err, trial.ErrNotInitialised) {
		err = fmt.Errorf("%w, which --init runs", err)
	} else if _, exited := errors.AsType[*exec.ExitError](err); exited && run.Stderr == nil {
		err = fmt.Errorf("%w; plan it alone to see its output", err)
	}
	return p, err
}

// isSet reports whether one of Terragrunt's switches is on in the environment.
func isSet(variable string) bool {
	on, _ := strconv.ParseBool(os.Getenv(variable))
	return on
}
