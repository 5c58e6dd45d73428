package trial

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfblame/tfblame/internal/plan"
)

// flagVariables add flags to a plan. Terraform puts theirs before the command line's, in this order.
var flagVariables = []string{"TF_CLI_ARGS_plan", "TF_CLI_ARGS"}

// takesValue lists the flags of plan whose value may be the next argument.
var takesValue = []string{
	"backup", "exclude", "exclude-file", "generate-config-out", "invoke", "lock-timeout", "out", "parallelism",
	"replace", "state", "state-out", "target", "target-file", "var", "var-file",
}

// A flag is one flag of a plan, however it was spelt.
type flag struct {
	name, value string
	// written are its one or two arguments.
	written []string
	// variable is the environment variable that holds it, or "".
	variable string
	where    string
}

// flags are in the order in which Terraform reads them, so of two that clash the later one counts.
type flags []flag

// allFlags gathers the flags that the run's plan will get, from wherever they come.
func (run Run) allFlags() (all flags, err error) {
	for _, name := range flagVariables {
		args, err := shellwords.Parse(os.Getenv(name))
		if err != nil {
			return nil, fmt.Errorf("cannot split %s into flags: %w", name, err)
		}
		for _, f := range parseFlags(args, "in "+name) {
			f.variable = name
			all = append(all, f)
		}
	}
	return slices.Concat(all, parseFlags(run.UnitFlags, "in the unit's extra_arguments"), parseFlags(run.Flags, "on the command line")), nil
}

// parseFlags takes -name=value and -name value, with one dash or two.
func parseFlags(args []string, where string) (parsed flags) {
	for len(args) > 0 {
		name, value, joined := strings.Cut(args[0], "=")
		name, length := strings.TrimLeft(name, "-"), 1
		switch {
		case joined:
		case slices.Contains(takesValue, name) && len(args) > 1:
			value, length = args[1], 2
		default:
			value = "true"
		}
		parsed = append(parsed, flag{name: name, value: value, written: args[:length], where: where})
		args = args[length:]
	}
	return parsed
}

// last gives the flag of that name that counts, or the zero flag.
func (all flags) last(name string) flag {
	for _, f := range slices.Backward(all) {
		if f.name == name {
			return f
		}
	}
	return flag{}
}

func (all flags) isOn(name string) bool {
	on, _ := strconv.ParseBool(all.last(name).value)
	return on
}

// environmentWithout gives the settings that take a flag out of the variables that hold it.
func (all flags) environmentWithout(name string) (settings []string) {
	for _, variable := range flagVariables {
		var kept []string
		held := false
		for _, f := range all {
			if f.variable != variable {
				continue
			}
			if f.name == name {
				held = true
				continue
			}
			for _, arg := range f.written {
				kept = append(kept, "'"+strings.ReplaceAll(arg, "'", `'"'"'`)+"'")
			}
		}
		if held {
			settings = append(settings, variable+"="+strings.Join(kept, " "))
		}
	}
	return settings
}

// invocation says how the flags and the environment give variables their values.
func (all flags) invocation() *plan.Invocation {
	invocation := &plan.Invocation{}
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "TF_VAR_") {
			invocation.Environment = append(invocation.Environment, strings.TrimPrefix(name, "TF_VAR_"))
		}
	}
	for _, f := range all {
		switch name, _, _ := strings.Cut(f.value, "="); f.name {
		case "var":
			invocation.Flags = append(invocation.Flags, plan.VariableFlag{Variable: name, Where: f.where})
		case "var-file":
			invocation.Flags = append(invocation.Flags, plan.VariableFlag{File: f.value, Where: f.where})
		}
	}
	return invocation
}
