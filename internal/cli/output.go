package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fleet"
	"github.com/tfblame/tfblame/internal/report"
)

// common holds the flags of every command that writes a report.
type common struct {
	format   string
	full     bool
	linkBase string
	failOn   []string
	facts    []string

	baseline, accept string
	accepted         *fleet.Baseline
	// checked are the directories that check walks, from the top of the repository.
	checked []string
	// warnings are about the run as a whole, and go before the report's own.
	warnings []string
	unseen   []report.Unseen
}

func (c *common) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.format, "format", string(report.FormatText), "output format: "+strings.Join(report.Formats(), ", "))
	flags.BoolVar(&c.full, "full", false, "do not fold a long text report, and keep accepted results in SARIF")
	flags.StringVar(&c.linkBase, "link-base", "", "`URL` of the repository's top at the planned commit, for links to lines")
	flags.StringSliceVar(&c.failOn, "fail-on", nil, "exit 2 on these verdicts, actions, cause kinds or hazard kinds, on any hazard, risk or import, or if incomplete; a failed plan always matches")
	flags.StringArrayVar(&c.facts, "facts", nil, "JSON `FILE` of your own provider facts")
	flags.StringVar(&c.baseline, "baseline", "", "`FILE` of accepted findings, which no longer fail the run")
	flags.StringVar(&c.accept, "accept", "", "add all that is new to the baseline with this `REASON`, and drop what is resolved")
}

// prepare checks the flags before any long work starts, and loads the facts.
func (c *common) prepare() (*facts.Facts, error) {
	if _, err := report.ParseFormat(c.format); err != nil {
		return nil, err
	}
	if err := checkFailOn(c.failOn); err != nil {
		return nil, err
	}
	if err := c.readBaseline(); err != nil {
		return nil, err
	}
	return facts.Load(c.facts...)
}

func (c *common) readBaseline() (err error) {
	if c.accept = strings.TrimSpace(c.accept); c.baseline == "" {
		if c.accept != "" {
			return errors.New("--accept needs --baseline FILE")
		}
		return nil
	}
	c.accepted, err = fleet.ReadBaseline(c.baseline)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case c.accept == "":
		return fmt.Errorf("there is no baseline %s: --accept REASON starts one", c.baseline)
	}
	c.accepted = &fleet.Baseline{}
	return nil
}

// judge holds the report against the baseline, if there is one.
func (c *common) judge(r *report.Report) error {
	if c.accepted == nil {
		fleet.Fingerprint(r)
		return nil
	}
	if c.accept == "" {
		c.accepted.Judge(r, c.checked)
		return nil
	}
	c.accepted.Accept(r, c.checked, c.accept)
	return c.accepted.Save(c.baseline)
}

// write prints the report, and returns errMatched if --fail-on matches it. detail narrows it to some addresses.
func (c *common) write(cmd *cobra.Command, r *report.Report, detail []string) error {
	r.Warnings, r.Unseen = slices.Concat(c.warnings, r.Warnings), append(r.Unseen, c.unseen...)
	out := masked(cmd, r) // before the baseline, which keeps summaries
	if err := c.judge(r); err != nil {
		return err
	}
	stdout(cmd).Document(&r.Resolved)
	opts := report.Options{Format: report.Format(c.format), Full: c.full, Detail: detail, Root: r.Root, LinkBase: c.linkBase, Version: buildVersion()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		opts.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		opts.Width, _, _ = term.GetSize(int(file.Fd()))
	}
	if err := report.Write(out, r, opts); err != nil {
		return err
	}
	if fails(r, c.failOn) {
		return errMatched
	}
	return nil
}
