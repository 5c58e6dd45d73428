package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/terragrunt"
	"github.com/tfblame/tfblame/internal/trial"
)

// fixJob is one run of fix.
type fixJob struct {
	*fixCommand
	cmd   *cobra.Command
	known *facts.Facts
	// scratch is nil until there is something to try.
	scratch *trial.Copy
}

func (j *fixJob) close() error {
	if j.scratch == nil {
		return nil
	}
	return j.scratch.Close()
}

func (j *fixJob) progress(text string) {
	_, _ = fmt.Fprintln(j.cmd.ErrOrStderr(), report.Visible(stderr(j.cmd).Text(text)))
}

func (j *fixJob) fixOptions() fix.Options {
	return fix.Options{Drift: fix.Drift(j.drift), Only: j.only, SideEffects: j.sideEffects, AllowShared: j.allowShared, Progress: j.progress}
}

// configuration reads the user's own files, and says in which directory Terraform runs them.
func (j *fixJob) configuration(p *plan.Plan) (cfg *config.Config, workingDir string, err error) {
	if _, isUnit := terragrunt.Find(j.dir); isUnit {
		if cfg, err = loadConfig(j.dir, j.options(p), p); err != nil {
			return nil, "", err
		}
		return cfg, cfg.Terragrunt.WorkingDir, nil
	}
	if cfg, err = j.load(p); cfg == nil && err == nil {
		err = fmt.Errorf("there is no configuration to fix in %s: name the root module with --dir", j.dir)
	}
	return cfg, j.dir, err
}

// tool finds the program for trials. Its absence is an error only where the user named one.
func (j *fixJob) tool(preferTofu bool, workingDir string) (tool trial.Tool, lacking, err error) {
	tool, err = trial.Find(j.binary, preferTofu || trial.UsesTofu(workingDir))
	switch {
	case errors.Is(err, trial.ErrNoTool):
		return tool, err, nil
	case err == nil && workingDir == "":
		return tool, errors.New("the unit has no working directory yet: run terragrunt init"), nil
	}
	return tool, nil, err
}

func (j *fixJob) fixPlan(ctx context.Context, args, planFlags []string) (*fix.Account, error) {
	p, err := j.plan(ctx, args, planFlags)
	if err != nil {
		return nil, err
	}
	cfg, workingDir, err := j.configuration(p)
	if err != nil {
		return nil, err
	}
	tool, lacking, err := j.tool(p.Tofu, workingDir)
	if err != nil {
		return nil, err
	}
	first, err := j.analyse(stack{dir: j.dir, options: j.options(p)}, explain.Input{Plan: p, Config: cfg, Facts: j.known})
	if err != nil {
		return nil, err
	}
	stdout(j.cmd).Learn(first.analysis.Secrets)
	if len(args) > 0 && len(planFlags) > 0 && len(p.EphemeralVariables) == 0 {
		return nil, errors.New("the plan has no ephemeral variable, and keeps the values of all others: give the flags after -- or a PLAN, not both")
	}
	opts := j.fixOptions()
	opts.Callers = otherCallers(ctx, cfg, p.Workspace, tool, workingDir)
	opts.Open = func(ctx context.Context) (_ fix.Planner, err error) {
		switch {
		case p.Snapshot == nil:
			return nil, fix.Unprovable("only a saved plan (plan -out) holds the state and the inputs that a trial needs")
		case lacking != nil:
			return nil, fix.Unprovable(lacking.Error())
		}
		if j.scratch, err = trial.ForPlan(ctx, tool, workingDir, p); err != nil {
			return nil, err
		}
		return j.scratch, j.scratch.PassEphemeral(trial.Run{Dir: j.dir, Flags: j.withVarFiles(planFlags)})
	}
	opts.Analyze = func(tried *plan.Plan) (*fix.Analysis, error) {
		cfg, _, err := j.configuration(tried)
		if err != nil {
			return nil, err
		}
		analysis := explain.Run(explain.Input{Plan: tried, Config: cfg, Facts: j.known, Earlier: first.analysis.Earlier})
		stdout(j.cmd).Learn(analysis.Secrets)
		return fix.AnalysisOf(analysis), nil
	}
	return fix.Plan(ctx, fix.AnalysisOf(first.analysis), opts)
}

// plan reads the named plan, or else makes one.
func (j *fixJob) plan(ctx context.Context, args, planFlags []string) (*plan.Plan, error) {
	if len(args) == 0 {
		return j.makePlan(ctx, planFlags)
	}
	return onePlan(readPlans(args[0], j.cmd.InOrStdin()))
}

func (j *fixJob) withVarFiles(flags []string) []string {
	for _, file := range j.varFiles {
		flags = append(slices.Clip(flags), "-var-file="+file)
	}
	return flags
}

func (j *fixJob) makePlan(ctx context.Context, flags []string) (*plan.Plan, error) {
	tool, err := planner(j.binary, j.dir)
	if err != nil {
		return nil, err
	}
	flags = j.withVarFiles(flags)
	j.progress("Planning with " + tool.Name())
	// This plan is never applied, so it need not lock the state.
	p, failure := runPlan(ctx, tool, trial.Run{Dir: j.dir, Flags: append([]string{"-input=false", "-lock=false"}, flags...), Stderr: stderr(j.cmd).Relay()})
	if p == nil || failure != nil && p.Snapshot == nil {
		j.learnSecrets(j.cmd, j.known)
		return nil, failure
	}
	return p, nil
}

func (j *fixJob) fixFindings(ctx context.Context) (*fix.Account, error) {
	cfg, workingDir, err := j.configuration(&plan.Plan{})
	if err != nil {
		return nil, err
	}
	tool, lacking, err := j.tool(false, workingDir)
	if err != nil {
		return nil, err
	}
	findings, warnings := check.Find(cfg, j.known)
	analysis := fix.Unplanned(cfg, j.known)
	analysis.Warnings = warnings
	stdout(j.cmd).Learn(analysis.Secrets)
	opts := j.fixOptions()
	opts.Callers = otherCallers(ctx, cfg, "", tool, workingDir)
	return fix.Findings(ctx, analysis, findings, func() (_ fix.Validator, err error) {
		if lacking != nil {
			return nil, fix.Unprovable(lacking.Error())
		}
		j.scratch, err = trial.ForValidation(tool, workingDir)
		return j.scratch, err
	}, opts)
}
