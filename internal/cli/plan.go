package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/trial"
)

// defaultParallel keeps a fleet within the memory of a CI runner: each plan starts its own providers.
const defaultParallel = 4

type planCommand struct {
	explainer
	binary    string
	recursive bool
	init      bool
	parallel  int
}

func newPlan() *cobra.Command {
	c := &planCommand{}
	cmd := &cobra.Command{
		Use:   "plan [DIR...] [-- FLAGS]",
		Short: "Run the plan, in one stack or many, and explain it",
		Long: `plan runs terraform plan, tofu plan or terragrunt plan with your FLAGS, and explains the result.
The run's own output goes to standard error. If it fails on an unknown value, that value is traced.

A DIR that is no root module stands for all the stacks below it. They are planned in parallel, and
a cause that they share is reported once. Each must have been initialised, or --init does so.

With a remote or cloud backend no plan is saved, so that the run stays speculative.`,
		Example: `  tfblame plan
  tfblame plan -- -var-file=prod.tfvars -out=plan.tfplan
  tfblame plan stacks --baseline baseline.json --fail-on avoidable,drift`,
		RunE: c.run,
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.binary, "terraform", "", "`BINARY` to plan with (default: terraform or tofu)")
	flags.BoolVarP(&c.recursive, "recursive", "r", false, "also plan the stacks below a DIR that is a root module itself")
	flags.BoolVar(&c.init, "init", false, "run init in each stack that needs it")
	flags.IntVar(&c.parallel, "parallel", defaultParallel, "how many stacks to plan at once")
	return cmd
}

func (c *planCommand) run(cmd *cobra.Command, dirs []string) (err error) {
	var flags []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		dirs, flags = dirs[:dash], dirs[dash:]
	}
	if c.known, err = c.prepare(); err != nil {
		return err
	}
	if len(dirs) == 0 {
		dirs = []string{c.dir}
	}
	ctx, stop := trial.Interruptible(cmd.Context())
	defer stop()
	cmd.SetContext(ctx)
	stacks, err := c.stacks(ctx, dirs)
	if err != nil {
		return err
	}
	for _, file := range c.varFiles {
		flags = append(flags, "-var-file="+file)
	}
	alone := slices.Equal(stacks, dirs) && len(stacks) == 1
	jobs := make([]job, len(stacks))
	for i, dir := range stacks {
		run := trial.Run{Dir: dir, Flags: append([]string{"-input=false"}, flags...)}
		if alone {
			relay := stderr(cmd).Relay()
			run = trial.Run{Dir: dir, Flags: flags, Stdin: cmd.InOrStdin(), Stdout: relay, Stderr: relay}
		}
		jobs[i] = job{fromHere(dir), source{dir: dir}, func() (*plan.Plan, error) {
			tool, err := planner(c.binary, dir)
			if err != nil {
				return nil, err
			}
			if c.init {
				return initAndPlan(ctx, tool, run)
			}
			return planWithAdvice(ctx, tool, run)
		}}
	}
	if alone {
		return c.explainOne(cmd, report.CommandPlan, jobs[0], nil)
	}
	return c.explainMany(cmd, report.CommandPlan, jobs, c.parallel, nil)
}
