// Package cli holds the commands: their flags, their wiring and their exit codes.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
)

// The exit codes.
const (
	exitOK      = 0
	exitError   = 1
	exitMatched = 2
)

// errMatched ends a command that ran, and found what should fail the run.
var errMatched = errors.New("matched")

// version is set by the release build.
var version string

// Run runs tfblame with the arguments that follow its name, and returns the exit code.
func Run(args []string, stdin io.Reader, out, errs io.Writer) int {
	gate := secret.NewGate()
	defer gate.Release()
	root := newRoot()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(gate.Writer(out))
	root.SetErr(gate.Writer(errs))
	switch err := root.Execute(); {
	case err == nil:
		return exitOK
	case errors.Is(err, errMatched):
		return exitMatched
	default:
		_, _ = fmt.Fprintln(stderr(root), "tfblame:", report.Visible(gate.Text(strings.TrimSpace(err.Error()))))
		return exitError
	}
}

func newRoot() *cobra.Command {
	root := newExplain()
	root.Use = "tfblame PLAN [ADDRESS...]"
	root.Short = "Name the root cause of every change in a Terraform or OpenTofu plan"
	root.Version = buildVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.AddCommand(newExplain(), newPlan(), newCompare(), newMerge(), newCheck(), newFix(), newRepro(), newRules(), newSchema())
	useSettings(root)
	addCompletions(root)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}
