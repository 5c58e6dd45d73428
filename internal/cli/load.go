package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/terragrunt"
)

// source holds the flags that say where a plan's configuration is.
type source struct {
	dir      string
	varFiles []string
}

func (s *source) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.dir, "dir", ".", "`DIR` of the root module")
	cmd.Flags().StringArrayVar(&s.varFiles, "var-file", nil, "variables `FILE` that the plan was made with, if it is not found by itself")
}

// readPlans reads the named file, or standard input for "-".
func readPlans(name string, stdin io.Reader) ([]*plan.Plan, error) {
	if name == "-" {
		return read.Plans(stdin)
	}
	return read.File(name)
}

func (s *source) options(p *plan.Plan) config.Options {
	options := config.Options{Snapshot: p.Snapshot, Tofu: p.Tofu, VarFiles: s.varFiles, Invocation: p.Invocation}
	if p.Invocation != nil {
		options.VarFiles = p.Invocation.Files()
	}
	return options
}

// load reads the configuration of a plan. It gives nil where the directory has none.
func (s *source) load(p *plan.Plan) (*config.Config, error) {
	if !isDirectory(s.dir) {
		return nil, fmt.Errorf("--dir %s is not a directory", s.dir)
	}
	cfg, err := loadConfig(s.dir, s.options(p), p)
	// A plan that failed on a broken configuration has the same error, and the report quotes that.
	if errors.Is(err, config.ErrNoConfiguration) || err != nil && p.Errored && p.Log != nil {
		return nil, nil
	}
	return cfg, err
}

// loadConfig reads a root module or a Terragrunt unit. Without a plan, the inputs that only
// Terragrunt can evaluate are unknown.
func loadConfig(dir string, options config.Options, p *plan.Plan) (cfg *config.Config, err error) {
	if _, isUnit := terragrunt.Find(dir); !isUnit {
		cfg, err = config.Load(dir, options)
	} else if p != nil {
		cfg, err = terragrunt.Load(dir, options, p.Variables)
	} else {
		cfg, err = terragrunt.Load(dir, options, nil)
	}
	if err != nil {
		return nil, err
	}
	if p != nil && p.Errored { // the report explains the cycle
		return cfg, nil
	}
	return cfg, graph.Check(cfg)
}
