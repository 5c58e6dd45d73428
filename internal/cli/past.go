package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

// past holds the flags that say what came before a plan.
type past struct {
	base, baseDir, previous string
	noGit                   bool
}

func (p *past) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.base, "base", "", "git `REF` that a pull request starts from, or that was last applied")
	flags.StringVar(&p.baseDir, "base-dir", "", "initialised checkout of the old configuration, in `DIR`")
	flags.StringVar(&p.previous, "previous", "", "`PLAN` that was last applied, to show which changes came back")
	flags.BoolVar(&p.noGit, "no-git", false, "do not read the git history")
	cmd.MarkFlagsMutuallyExclusive("base", "base-dir")
	cmd.MarkFlagsMutuallyExclusive("base", "no-git")
}

// stack says where a plan's configuration is, and how it was loaded.
type stack struct {
	dir     string
	options config.Options
}

// analysed is what is found out about one plan.
type analysed struct {
	analysis *explain.Analysis
	report   *report.Report
}

// analyse explains one plan. It may run for several stacks at once.
func (p *past) analyse(s stack, in explain.Input) (analysed, error) {
	h := &pastLoader{past: p, stack: s, in: in}
	defer func() { h.repo.Close() }()
	if err := h.open(); err != nil {
		return analysed{}, err
	}
	if p.previous != "" {
		earlier, err := onePlan(read.File(p.previous))
		if err != nil {
			return analysed{}, fmt.Errorf("--previous: %w", err)
		}
		h.in.Earlier = earlier
	}
	analysis := explain.Run(h.in)
	result := analysed{analysis, analysis.Report()}
	result.report.Root = rootOf(s.dir)
	if err := analysis.Blame(result.report); err != nil {
		h.warn("Some lines have no blame: %v", err)
	}
	result.report.Warnings = append(result.report.Warnings, h.warnings...)
	return result, nil
}

func onePlan(plans []*plan.Plan, err error) (*plan.Plan, error) {
	if err != nil {
		return nil, err
	}
	if len(plans) != 1 {
		return nil, fmt.Errorf("the file holds %d plans, and one is needed", len(plans))
	}
	return plans[0], nil
}

// rootOf is a directory's path from the top of its repository, or "" if it is in none.
func rootOf(dir string) string {
	if repo, _ := history.Locate(dir); repo != nil {
		return repo.Prefix
	}
	return ""
}
