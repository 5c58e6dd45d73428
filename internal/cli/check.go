package cli

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/fleet"
	"github.com/tfblame/tfblame/internal/report"
)

type checkCommand struct {
	common
	silence  []string
	varFiles []string
}

func newCheck() *cobra.Command {
	c := &checkCommand{}
	cmd := &cobra.Command{
		Use:   "check [DIR...]",
		Short: "Find the traps in a configuration, with no plan",
		Long: `check finds what will make a later plan noisy or a later apply fail. It needs no plan, state,
credentials or init, and checks every module and Terragrunt unit in and below each DIR (default: this directory).

It exits 2 if there are findings. To silence one, put this comment on its line or above it:

  # tfblame:ignore RULE REASON`,
		Example: `  tfblame check
  tfblame check stacks modules --format sarif
  tfblame check --silence quoted-reference,broad-trigger`,
		RunE: c.run,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("fail-on").Hidden = true // every finding fails
	flags.StringSliceVar(&c.silence, "silence", nil, "leave out the findings of these `RULES`")
	flags.StringArrayVar(&c.varFiles, "var-file", nil, "variables `FILE` for each root module, besides those that Terraform finds by itself")
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, dirs []string) error {
	known, err := c.prepare()
	if err != nil {
		return err
	}
	for _, name := range c.silence {
		if !check.IsRule(name) {
			return fmt.Errorf("--silence does not know the rule %q: tfblame rules lists them", name)
		}
	}
	base := "."
	switch len(dirs) {
	case 0:
		dirs = []string{base}
	case 1:
		base = dirs[0]
	}
	roots, err := check.Tree(dirs, known, config.Options{VarFiles: c.varFiles})
	if err != nil {
		return err
	}
	if len(roots) == 1 && roots[0].Err != nil {
		return roots[0].Err
	}
	r := explain.Findings(roots, base, known, stdout(cmd).Gate)
	if r.Root = rootOf(base); report.Format(c.format) != report.FormatText {
		suggest(roots, r, known)
	}
	for _, dir := range dirs {
		way, _ := filepath.Rel(base, fromHere(dir))
		if len(dirs) == 1 {
			way = "."
		}
		c.checked = append(c.checked, path.Join(r.Root, filepath.ToSlash(way)))
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return slices.Contains(c.silence, f.Rule) })
	if err := c.write(cmd, r, nil); err != nil {
		return err
	}
	return checkOutcome(r)
}

// suggest adds the mechanical fixes to a report whose findings are still in the order of the roots'.
func suggest(roots []*check.Root, r *report.Report, known *facts.Facts) {
	rest := r.Findings
	for _, root := range roots {
		if len(root.Findings) == 0 {
			continue
		}
		for i, suggestion := range fix.SuggestForFindings(root.Config, known, root.Findings) {
			rest[i].Fix = fleet.FixBelow(rest[i].Stack, suggestion)
		}
		rest = rest[len(root.Findings):]
	}
}

// checkOutcome puts a module that could not be read before any finding, since the report is then incomplete.
func checkOutcome(r *report.Report) error {
	if i := slices.IndexFunc(r.Stacks, func(s report.Stack) bool { return s.Error != "" }); i >= 0 {
		return fmt.Errorf("%s could not be checked: %s", r.Stacks[i].Name, r.Stacks[i].Error)
	}
	if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return !f.Baseline.Known() }) {
		return errMatched
	}
	return nil
}
