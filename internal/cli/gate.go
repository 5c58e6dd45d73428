package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
)

// stdout and stderr give a command's streams, which Run has put behind one gate for secrets. A
// command tells that gate of every analysis that it makes, before it prints anything of it.
func stdout(cmd *cobra.Command) *secret.Writer { return cmd.OutOrStdout().(*secret.Writer) }
func stderr(cmd *cobra.Command) *secret.Writer { return cmd.ErrOrStderr().(*secret.Writer) }

// learnSecrets is for a stack that gave no plan, whose error may still quote what its files hold.
func (s source) learnSecrets(cmd *cobra.Command, known *facts.Facts) {
	if cfg, _ := loadConfig(s.dir, s.options(&plan.Plan{}), nil); cfg != nil {
		stdout(cmd).Learn(secret.New(cfg, nil, known))
	}
}

// masked passes a report through the gate, and gives the stream to write it to. An edit with a
// secret in it is dropped, since whoever applied it would write the mask into the file.
func masked(cmd *cobra.Command, r *report.Report) io.Writer {
	gate := stdout(cmd)
	withhold := func(fix *report.Fix) {
		if fix != nil && slices.ContainsFunc(fix.Edits, func(e report.Edit) bool { return gate.Text(e.OldText+e.NewText) != e.OldText+e.NewText }) {
			fix.Edits = nil
		}
	}
	for _, cause := range r.Causes {
		withhold(cause.Fix)
	}
	for _, hazard := range r.Hazards {
		withhold(hazard.Fix)
	}
	for _, finding := range r.Findings {
		withhold(finding.Fix)
	}
	return gate.Document(r)
}
