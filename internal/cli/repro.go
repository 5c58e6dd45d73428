package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/repro"
)

type reproCommand struct {
	source
	facts []string
}

func newRepro() *cobra.Command {
	c := &reproCommand{}
	cmd := &cobra.Command{
		Use:   "repro PLAN ADDRESS",
		Short: "Write a bug report on one change, without secrets or ids",
		Long: `Writes a bug report on one change in Markdown: the versions, the chain from its causes, and only
the blocks on that chain.

Secrets and comments are left out, and each account or resource id is replaced by the same stand-in
throughout. Names, hosts and IP addresses stay, so read the report before you post it.`,
		Example: `  tfblame repro plan.tfplan module.service.aws_security_group.this > report.md`,
		RunE:    c.run,
	}
	c.register(cmd)
	cmd.Flags().StringArrayVar(&c.facts, "facts", nil, "JSON `FILE` of your own provider facts")
	return cmd
}

func (c *reproCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) != 2 {
		return errors.New("name a plan and one change, as in: tfblame repro plan.tfplan aws_vpc.main")
	}
	known, err := facts.Load(c.facts...)
	if err != nil {
		return err
	}
	p, err := onePlan(readPlans(args[0], cmd.InOrStdin()))
	if err != nil {
		return err
	}
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	// History is left out: it would name people.
	analysis := explain.Run(explain.Input{Plan: p, Config: cfg, Facts: known})
	stdout(cmd).Learn(analysis.Secrets)
	return repro.Write(stdout(cmd), analysis, args[1], buildVersion())
}
