package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/fleet"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// explainer holds what the commands that explain plans have in common.
type explainer struct {
	common
	source
	past
	known *facts.Facts
}

func (e *explainer) register(cmd *cobra.Command) {
	e.common.register(cmd)
	e.source.register(cmd)
	e.past.register(cmd)
}

// A job is one stack to explain.
type job struct {
	name string
	source
	// plan may give both a plan and an error: what a failed run left.
	plan func() (*plan.Plan, error)
}

// analyseOne explains a plan whose configuration is at from. older is nil unless two plans are compared.
func (e *explainer) analyseOne(from source, p *plan.Plan, older *explain.Analysis) (analysed, error) {
	cfg, err := from.load(p)
	if err != nil {
		return analysed{}, err
	}
	result, err := e.analyse(stack{dir: from.dir, options: from.options(p)}, explain.Input{Plan: p, Config: cfg, Facts: e.known, Base: baseOf(older, cfg)})
	if err != nil {
		return result, err
	}
	if p.Invocation != nil && p.Invocation.Remote {
		result.report.Warnings = append(result.report.Warnings, remoteWarning)
	}
	format := report.Format(e.format)
	if e.accepted != nil || format == report.FormatJSON || format == report.FormatSARIF {
		result.analysis.DigestValues(result.report)
	}
	// Text has no room for patches, and is the one that should be quickest.
	if format != report.FormatText {
		fix.Suggest(result.analysis, result.report)
	}
	return result, nil
}

// explainOne writes the report of a single plan.
func (e *explainer) explainOne(cmd *cobra.Command, command string, j job, focus []string) error {
	p, failure := j.plan()
	if p == nil {
		j.learnSecrets(cmd, e.known)
		return failure
	}
	result, err := e.analyseOne(j.source, p, nil)
	if err != nil {
		return errors.Join(failure, err)
	}
	stdout(cmd).Learn(result.analysis.Secrets)
	detail, err := result.analysis.Focus(result.report, focus)
	if err != nil {
		return err
	}
	result.report.Command = command
	written := e.write(cmd, result.report, detail)
	return cmp.Or(failure, written)
}

// explainMany works on several stacks at once, and writes one report. A stack that fails does not stop the rest.
func (e *explainer) explainMany(cmd *cobra.Command, command string, jobs []job, parallel int, focus []string) error {
	if e.previous != "" {
		return errors.New("--previous names one plan, so it takes one stack")
	}
	parts := make([]fleet.Part, len(jobs))
	var group errgroup.Group
	var mutex sync.Mutex
	detail := make([]string, len(focus))
	done := 0
	group.SetLimit(max(parallel, 1))
	for i, j := range jobs {
		group.Go(func() error {
			part, addresses := e.explainPart(cmd, j, focus)
			mutex.Lock()
			defer mutex.Unlock()
			parts[i], done = part, done+1
			for nth, address := range addresses {
				detail[nth] = cmp.Or(address, detail[nth])
			}
			_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "[%d/%d] %s\n", done, len(jobs), report.Visible(outcome(part)))
			return nil
		})
	}
	_ = group.Wait()
	if err := cmd.Context().Err(); err != nil {
		return errors.New("interrupted")
	}
	// Such an argument may be a plan that was never written, which must not pass for one with no changes.
	if i := slices.Index(detail, ""); i >= 0 {
		return errors.Join(fmt.Errorf("no plan has anything at the address %s, and no file has that name", focus[i]), firstFailure(parts))
	}
	r := fleet.Merge(command, parts)
	r.Root = rootOf(".")
	return e.writeMany(cmd, r, detail)
}

// explainPart gives, for each of focus, its address, or "" if this stack has nothing there.
func (e *explainer) explainPart(cmd *cobra.Command, j job, focus []string) (part fleet.Part, addresses []string) {
	part = fleet.Part{Name: j.name, Dir: fromHere(j.dir)}
	var p *plan.Plan
	if p, part.Err = j.plan(); p == nil {
		j.learnSecrets(cmd, e.known)
		return part, nil
	}
	result, err := e.analyseOne(j.source, p, nil)
	if part.Report, part.Err = result.report, cmp.Or(part.Err, err); err != nil {
		return part, nil
	}
	stdout(cmd).Learn(result.analysis.Secrets)
	addresses = make([]string, len(focus))
	for i := range focus {
		if found, err := result.analysis.Focus(result.report, focus[i:i+1]); err == nil {
			addresses[i] = found[0]
		}
	}
	return part, addresses
}

func firstFailure(parts []fleet.Part) error {
	if i := slices.IndexFunc(parts, func(p fleet.Part) bool { return p.Err != nil }); i >= 0 {
		return fmt.Errorf("%s failed: %w", parts[i].Name, parts[i].Err)
	}
	return nil
}

func outcome(part fleet.Part) string {
	if part.Err != nil {
		return part.Name + ": failed"
	}
	return part.Name + ": " + part.Report.Headline()
}

// writeMany puts a failed stack before --fail-on, since the report is then incomplete.
func (c *common) writeMany(cmd *cobra.Command, r *report.Report, detail []string) error {
	written := c.write(cmd, r, detail)
	if i := slices.IndexFunc(r.Stacks, func(s report.Stack) bool { return s.Error != "" }); i >= 0 && (written == nil || errors.Is(written, errMatched)) {
		return fmt.Errorf("%s failed: %s", r.Stacks[i].Name, r.Stacks[i].Error)
	}
	return written
}
