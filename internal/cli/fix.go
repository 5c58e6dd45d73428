package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/trial"
)

type fixCommand struct {
	source
	past
	format, binary, drift                     string
	only, facts                               []string
	write, findings, sideEffects, allowShared bool
}

func newFix() *cobra.Command {
	c := &fixCommand{}
	cmd := &cobra.Command{
		Use:   "fix [PLAN] [-- PLAN FLAGS]",
		Short: "Write the fix of each avoidable change and hazard, proven by planning again",
		Long: `fix proposes edits for the avoidable changes and the hazards of a plan, and plans a private
copy of the configuration with them. An edit is proven when its target is gone and it does no
harm: it hides no edit, now or later, gives no object to the wrong address, drops no ordering that
carries data, stops no job and adds no hazard. The output is a diff that git apply takes.

With no PLAN, fix makes one, with the flags after --. Only a saved plan allows a proof: for plan
JSON or text the diff is marked as not proven, and is never written.

Trials read data sources, so they need the credentials that a plan needs. Nothing is applied,
and your state, its lock and .terraform are never written.`,
		Example: `  tfblame fix plan.tfplan
  tfblame fix --write -- -var-file=prod.tfvars
  tfblame fix plan.tfplan --only deferred-read,module.service --write
  tfblame fix plan.tfplan --drift=keep --terraform tofu
  tfblame fix --check --write`,
		RunE: c.run,
	}
	c.source.register(cmd)
	c.past.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.write, "write", false, "write the proven fixes")
	flags.StringSliceVar(&c.only, "only", nil, "fix only these: kinds, rules, cause ids such as c2, or addresses")
	flags.StringVar(&c.binary, "terraform", "", "Terraform or OpenTofu `BINARY` (default: whichever is on the PATH)")
	flags.StringVar(&c.drift, "drift", string(fix.Revert), "an outside change: revert it by the apply, keep it, or adopt it into the configuration")
	flags.BoolVar(&c.findings, "check", false, "fix the findings of tfblame check, with validate in place of a plan")
	flags.BoolVar(&c.sideEffects, "side-effects", false, "let a trial run a data source with side effects that your plan did not run")
	flags.BoolVar(&c.allowShared, "allow-shared", false, "write a fix that fits this stack alone into a file that other roots or workspaces use")
	flags.StringVar(&c.format, "format", string(report.FormatText), "output format: text, json")
	flags.StringArrayVar(&c.facts, "facts", nil, "JSON `FILE` of your own provider facts")
	return cmd
}

func (c *fixCommand) run(cmd *cobra.Command, args []string) error {
	var planFlags []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, planFlags = args[:dash], args[dash:]
	}
	if err := c.checkUsage(args, planFlags); err != nil {
		return err
	}
	known, err := facts.Load(c.facts...)
	if err != nil {
		return err
	}
	ctx, stop := trial.Interruptible(cmd.Context())
	defer stop()
	job := &fixJob{fixCommand: c, cmd: cmd, known: known}
	var account *fix.Account
	if c.findings {
		account, err = job.fixFindings(ctx)
	} else {
		account, err = job.fixPlan(ctx, args, planFlags)
	}
	if err := errors.Join(err, job.close()); err != nil {
		return err
	}
	refusal := account.Settle(c.write)
	if report.Format(c.format) == report.FormatJSON {
		return errors.Join(account.WriteJSON(stdout(cmd)), refusal)
	}
	return errors.Join(account.WriteText(cmd.OutOrStdout()), refusal)
}

func (c *fixCommand) checkUsage(args, planFlags []string) error {
	switch {
	case len(args) > 1:
		return errors.New("fix takes one plan: pick resources with --only, and put flags for the plan after --")
	case c.findings && len(args)+len(planFlags) > 0:
		return errors.New("--check takes no plan and no flags for one: name the configuration with --dir")
	case len(args) > 0 && !trial.OnlyVariables(planFlags):
		return errors.New("the flags after -- are for the plan that fix makes: give those or a PLAN, not both. Beside a PLAN, -var and -var-file give its ephemeral variables")
	case !slices.Contains([]fix.Drift{fix.Revert, fix.Keep, fix.Adopt}, fix.Drift(c.drift)):
		return fmt.Errorf("--drift does not know %q: use revert, keep or adopt", c.drift)
	case !slices.Contains([]report.Format{report.FormatText, report.FormatJSON}, report.Format(c.format)):
		return fmt.Errorf("fix has no format %q: use text or json", c.format)
	}
	return nil
}
