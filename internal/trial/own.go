package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
)

// keyboardGrace is how long a plan may take to act on a Ctrl-C that it has probably had already.
// A second interrupt would make it exit at once, with the state still locked.
const keyboardGrace = 10 * time.Second

// hasChanges is the exit code by which -detailed-exitcode reports changes.
const hasChanges = 2

// planFiles holds a lock for each file, so that stacks which share an -out never read each other's plan.
var planFiles sync.Map

// Run is a plan of the user's own working directory, with their backend and environment.
type Run struct {
	Dir   string
	Flags []string
	// UnitFlags are those that Terragrunt adds by itself.
	UnitFlags []string
	// Speculative keeps -out away from a backend that plans remotely. Such a backend either refuses
	// the flag, or takes it to ask for a run that can be applied. Only an -out in Flags is passed on.
	Speculative bool
	// Stdin answers prompts. Any of the three may be nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Plan runs the plan and reads the result. Unless the flags ask for it, no plan file stays on disk.
// A plan that fails may still leave something to explain: then there is both a plan and an error.
func (t Tool) Plan(ctx context.Context, run Run) (*plan.Plan, error) {
	flags, err := run.allFlags()
	if err != nil {
		return nil, err
	}
	private, err := os.MkdirTemp("", "tfblame-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(private) }()
	out, err := run.planFile(flags, private)
	if err != nil {
		return nil, err
	}
	if out != "" {
		lock, _ := planFiles.LoadOrStore(out, new(sync.Mutex))
		lock.(*sync.Mutex).Lock()
		defer lock.(*sync.Mutex).Unlock()
	}
	stale, _ := os.Stat(out)

	cmd := t.interruptible(ctx, append([]string{"plan"}, run.Flags...)...)
	if out != "" || len(parseFlags(run.UnitFlags, "").last("out").written) > 0 {
		cmd.Args = append(cmd.Args, "-out="+out) // the last one counts, and an empty one saves nothing
	} else {
		cmd.Env = append(cmd.Env, flags.environmentWithout("out")...)
	}
	var output transcript
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = run.Dir, run.Stdin, output.beside(run.Stdout), output.beside(run.Stderr)
	failure := cmd.Run()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if cmd.ProcessState.ExitCode() == hasChanges && flags.isOn("detailed-exitcode") {
		failure = nil
	}
	needsInit := failure != nil && asksForInit.Match(output.text.Bytes())

	var p *plan.Plan
	if info, err := os.Stat(out); err == nil && (stale == nil || !info.ModTime().Equal(stale.ModTime())) {
		p = last(read.File(out))
	}
	// The text stands in where the file is missing, encrypted or a pointer to a remote run.
	if p == nil || failure != nil {
		p = withLog(p, last(read.Plans(&output.text)))
	}
	if p != nil {
		// A hook or a policy can fail a run whose plan looks whole.
		p.Invocation, p.Errored = flags.invocation(), p.Errored || failure != nil
	}
	switch {
	case needsInit:
		return p, fmt.Errorf("%s plan failed: %w; %w", t.Name(), firstError(p, failure), ErrNotInitialised)
	case failure != nil:
		return p, fmt.Errorf("%s plan failed: %w", t.Name(), firstError(p, failure))
	case p == nil:
		return nil, fmt.Errorf("%s plan gave no plan that can be read", t.Name())
	}
	return p, nil
}

// planFile is the absolute name under which the plan is saved, or "" if it must not be.
func (run Run) planFile(all flags, private string) (string, error) {
	if run.Speculative {
		all = parseFlags(run.Flags, "")
	}
	switch asked := all.last("out").value; {
	case filepath.IsAbs(asked):
		return asked, nil
	case asked != "":
		return filepath.Abs(filepath.Join(run.Dir, asked))
	case run.Speculative:
		return "", nil
	}
	return filepath.Abs(filepath.Join(private, "plan.tfplan"))
}

// firstError is the first error that a run printed, or else how it exited. The plan may be nil.
func firstError(p *plan.Plan, exit error) error {
	if p != nil && p.Log != nil && len(p.Log.Failures) > 0 {
		return errors.New(p.Log.Failures[0].Summary)
	}
	return exit
}

func (t Tool) interruptible(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, t.path, args...)
	cmd.Env = slices.Concat(cmd.Environ(), t.env)
	cmd.Cancel = func() error {
		var wait time.Duration
		if errors.Is(context.Cause(ctx), errKeyboard) {
			wait = keyboardGrace
		}
		time.AfterFunc(wait, func() { _ = cmd.Process.Signal(os.Interrupt) })
		return nil
	}
	return cmd
}

func last(plans []*plan.Plan, err error) *plan.Plan {
	if err != nil {
		return nil
	}
	return plans[len(plans)-1]
}

// withLog gives the saved plan the errors that only the text has. Either may be nil.
func withLog(saved, text *plan.Plan) *plan.Plan {
	if saved != nil && text != nil {
		saved.Log = text.Log
	}
	return cmp.Or(saved, text)
}
