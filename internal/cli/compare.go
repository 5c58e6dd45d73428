package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/compare"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
)

type compareCommand struct {
	explainer
	oldDir string
}

func newCompare() *cobra.Command {
	c := &compareCommand{}
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say what is new or gone between two plans of one stack, and why",
		Long: `compare takes two plans of one stack, such as before and after an upgrade, or yesterday's clean
plan and today's. It says which changes are new, gone or the same, and what differs between the
runs: versions, files, inputs, the answers of data sources, and newly pending dependencies.

Saved plans hold their own configuration. For an OLD plan in another form, --base-dir gives it.`,
		Example: `  tfblame compare before-upgrade.tfplan after-upgrade.tfplan`,
		RunE:    c.run,
	}
	c.common.register(cmd)
	c.source.register(cmd)
	cmd.Flags().StringVar(&c.oldDir, "base-dir", "", "`DIR` of the root module that OLD was made from")
	cmd.Flags().BoolVar(&c.noGit, "no-git", false, "do not read the git history")
	for _, name := range []string{"baseline", "accept"} {
		cmd.Flags().Lookup(name).Hidden = true // the older plan is the baseline
	}
	return cmd
}

func (c *compareCommand) run(cmd *cobra.Command, args []string) (err error) {
	if len(args) != 2 {
		return errors.New("name two plans, as in: tfblame compare old.tfplan new.tfplan")
	}
	c.baseline, c.accept = "", ""
	if c.known, err = c.prepare(); err != nil {
		return err
	}
	old, err := onePlan(readPlans(args[0], cmd.InOrStdin()))
	if err != nil {
		return err
	}
	now, err := onePlan(readPlans(args[1], cmd.InOrStdin()))
	if err != nil {
		return err
	}
	from := c.source
	if c.oldDir != "" {
		if from.dir = c.oldDir; !isDirectory(c.oldDir) {
			return fmt.Errorf("--base-dir %s is not a directory", c.oldDir)
		}
	}
	cfg, err := from.load(old)
	if err != nil {
		return err
	}
	older := explain.Run(explain.Input{Plan: old, Config: cfg, Facts: c.known})
	if old.Snapshot == nil && c.oldDir == "" {
		older.Borrowed = true
	}
	newer, err := c.analyseOne(c.source, now, older)
	if err != nil {
		return err
	}
	stdout(cmd).Learn(older.Secrets)
	stdout(cmd).Learn(newer.analysis.Secrets)
	compare.Report(older, newer.analysis, newer.report)
	return c.write(cmd, newer.report, nil)
}

// baseOf makes the base of a comparison from the older plan. It is nil where either has no configuration.
func baseOf(older *explain.Analysis, present *config.Config) *cause.Base {
	if older == nil || older.Config == nil || present == nil {
		return nil
	}
	old := older.Config
	if older.Borrowed {
		old = present
	}
	base := cause.BaseOf("The older plan", old, present)
	base.Plan = older.Plan
	return base
}
