package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
)

// stopWithin is how long a trial may take to stop its providers before it is killed.
const stopWithin = 3 * time.Second

// Attempt is a variation on the copy. The zero Attempt plans it unchanged.
type Attempt struct {
	Files Files
	// Variables take the place of the plan's.
	Variables map[string]cty.Value
	// Replace names instances to replace, besides those that the user named.
	Replace []string
	// Refresh reads managed resources again, for edits that act during the refresh.
	Refresh bool
}

// Plan plans the copy with the attempt's edits, in the user's mode and with their targets.
// If the tool refuses, the error is a *Failure, and there may be a partial plan as well.
func (c *Copy) Plan(ctx context.Context, attempt Attempt) (*plan.Plan, error) {
	const out, inputs = "trial.tfplan", "inputs.tfvars.json"
	values := map[string]cty.Value{}
	maps.Copy(values, c.origin.Variables)
	maps.Copy(values, attempt.Variables)
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool { return slices.Contains(c.origin.EphemeralVariables, name) })
	variables, err := encodeVariables(values)
	if err := errors.Join(err, c.stage(attempt.Files), c.write(inputs, variables), c.files.RemoveAll(out)); err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"plan", "-json", "-input=false", "-lock=false", fmt.Sprint("-refresh=", attempt.Refresh)}, c.passed,
		[]string{"-var-file=" + filepath.Join(c.scratch, inputs), "-out=" + filepath.Join(c.scratch, out)}, c.selection(attempt))
	output, runErr := c.command(ctx, c.root, args...).Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if runErr != nil {
		runErr = c.failure(runErr, streamDiagnostics(output))
	}
	saved, err := c.files.ReadFile(out)
	if errors.Is(err, fs.ErrNotExist) && runErr != nil {
		return nil, runErr
	} else if err != nil {
		return nil, err
	}
	planned, err := read.Plans(bytes.NewReader(saved))
	if err != nil {
		return nil, fmt.Errorf("cannot read the trial's plan: %w", err)
	}
	c.restoreSources(planned[0], attempt.Files)
	planned[0].Invocation = c.origin.Invocation // the copy has the same inputs, whichever way they reach it
	return planned[0], runErr
}

// selection repeats the flags that decided what the user's plan covers.
func (c *Copy) selection(attempt Attempt) []string {
	var flags []string
	add := func(flag string, addresses []string) {
		for _, address := range addresses {
			flags = append(flags, flag+"="+address)
		}
	}
	if c.origin.Mode == plan.Destroy {
		flags = append(flags, "-destroy")
	}
	add("-target", c.origin.Targets)
	add("-exclude", c.origin.Excludes)
	add("-replace", slices.Concat(c.origin.Replace, attempt.Replace))
	return flags
}

func encodeVariables(variables map[string]cty.Value) ([]byte, error) {
	values := map[string]ctyjson.SimpleJSONValue{}
	for name, value := range variables {
		// The JSON encoder wraps a null with no type in an object.
		typed, _ := cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
			if part.IsNull() {
				return cty.NullVal(cty.String), nil
			}
			return part, nil
		})
		if typed.IsWhollyKnown() {
			values[name] = ctyjson.SimpleJSONValue{Value: typed}
		}
	}
	return json.Marshal(values)
}

// Validate validates the copy with the edited files. If the tool refuses, the error is a *Failure.
func (c *Copy) Validate(ctx context.Context, files Files) error {
	if err := c.stage(files); err != nil {
		return err
	}
	output, err := c.command(ctx, c.root, "validate", "-json").Output()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		return nil
	}
	var result struct{ Diagnostics []diagnostic }
	_ = json.Unmarshal(output, &result) // with no diagnostics, the failure gives the exit status
	return c.failure(err, result.Diagnostics)
}

func streamDiagnostics(output []byte) []diagnostic {
	var found []diagnostic
	for line := range bytes.Lines(output) {
		var message struct{ Diagnostic *diagnostic }
		if json.Unmarshal(line, &message) == nil && message.Diagnostic != nil {
			found = append(found, *message.Diagnostic)
		}
	}
	return found
}

// command prepares the tool to run in a directory of the scratch copy.
func (c *Copy) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.tool.path, args...)
	cmd.Dir = filepath.Join(c.scratch, dir)
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), steersTerraform),
		"TF_DATA_DIR="+filepath.Join(c.scratch, "data"), "TF_WORKSPACE="+c.workspace(),
		"TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1")
	cmd.Env = append(cmd.Env, encryptionSetting()...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = stopWithin
	return cmd
}

// steersTerraform reports whether the variable adds flags to a run or makes it write a log.
func steersTerraform(setting string) bool {
	return strings.HasPrefix(setting, "TF_CLI_ARGS") || strings.HasPrefix(setting, "TF_LOG") ||
		strings.HasPrefix(setting, "TF_TEMP_LOG_PATH=")
}
