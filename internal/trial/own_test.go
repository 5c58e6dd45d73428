//go:build unix

package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/plan"
)

// savesPlan is a line of a stub that puts a recorded plan where the last -out says.
const savesPlan = `for arg; do case $arg in -out=*) out=${arg#-out=};; esac; done; [ -z "$out" ] || cp "$SAVED" "$out"` + "\n"

// stubTool makes a program of a shell script, and gives what it has been called with.
func stubTool(t *testing.T, script string) (tool Tool, calls func() string) {
	t.Helper()
	dir := tree(t, map[string]string{"terraform": "#!/bin/sh\necho \"$* env:$TF_CLI_ARGS_plan\" >>\"$CALLS\"\n" + script})
	t.Setenv("CALLS", filepath.Join(dir, "calls"))
	t.Setenv("SAVED", casefile.Get(t, "tainted-and-requested").Path(casefile.SavedPlan))
	for _, name := range flagVariables {
		t.Setenv(name, "")
	}
	return Tool{path: filepath.Join(dir, "terraform")}, func() string {
		text, _ := os.ReadFile(filepath.Join(dir, "calls"))
		return string(text)
	}
}

func TestAPlanIsKeptOnlyWhereAFlagAsks(t *testing.T) {
	tool, calls := stubTool(t, savesPlan)
	dir := t.TempDir()
	if p, err := tool.Plan(t.Context(), Run{Dir: dir}); err != nil || p.Form != plan.Saved {
		t.Fatalf("got %v and %v", p, err)
	}
	_, private, _ := strings.Cut(strings.Fields(calls())[1], "=")
	if _, err := os.Stat(private); err == nil {
		t.Errorf("%s is left behind", private)
	}
	t.Setenv("TF_CLI_ARGS_plan", "-out loses.tfplan")
	t.Setenv("TF_CLI_ARGS", `-out "my plan"`)
	if _, err := tool.Plan(t.Context(), Run{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	if kept, _ := os.ReadDir(dir); len(kept) != 1 || kept[0].Name() != "my plan" {
		t.Errorf("the directory holds %v", kept)
	}
}

func TestAFileThatTheRunDidNotWriteIsNotItsPlan(t *testing.T) {
	tool, _ := stubTool(t, "printf '\\nError: No valid credential sources found\\n'; exit 1")
	p, err := tool.Plan(t.Context(), Run{Flags: []string{"-out", os.Getenv("SAVED")}})
	if err == nil || !strings.HasSuffix(err.Error(), "No valid credential sources found") || p == nil || !p.Errored || len(p.Changes) > 0 {
		t.Errorf("got %+v and %v", p, err)
	}
}

func TestASpeculativeRunKeepsTheEnvironmentsOtherFlags(t *testing.T) {
	tool, calls := stubTool(t, "echo 'No changes. Your infrastructure matches the configuration.'")
	t.Setenv("TF_CLI_ARGS_plan", `-out=a -var "note=it's \"so\" \\ -out" --out b -lock=false`)
	if _, err := tool.Plan(t.Context(), Run{Speculative: true}); err != nil {
		t.Fatal(err)
	}
	args, _, _ := strings.Cut(calls(), " env:")
	flags, _ := Run{}.allFlags()
	_, passed, _ := strings.Cut(flags.environmentWithout("out")[0], "=")
	kept, err := shellwords.Parse(passed)
	if want := []string{"-var", `note=it's "so" \ -out`, "-lock=false"}; args != "plan" || err != nil || !slices.Equal(kept, want) {
		t.Errorf("it ran %q with %q, want %q", args, kept, want)
	}
}

func TestTheInvocationIsInTerraformsOrder(t *testing.T) {
	tool, _ := stubTool(t, savesPlan+"exit 2")
	t.Setenv("TF_VAR_region", "eu")
	t.Setenv("TF_CLI_ARGS", "-var-file all.tfvars")
	t.Setenv("TF_CLI_ARGS_plan", "-detailed-exitcode -var=size=1")
	p, err := tool.Plan(t.Context(), Run{Flags: []string{"--var", "size=2"}})
	if err != nil {
		t.Fatal(err)
	}
	want := []plan.VariableFlag{
		{Variable: "size", Where: "in TF_CLI_ARGS_plan"}, {File: "all.tfvars", Where: "in TF_CLI_ARGS"}, {Variable: "size", Where: "on the command line"},
	}
	if !reflect.DeepEqual(p.Invocation.Flags, want) || !slices.Contains(p.Invocation.Environment, "region") {
		t.Errorf("the invocation is %+v", p.Invocation)
	}
}

func TestInit(t *testing.T) {
	tool, _ := stubTool(t, `
if [ "$1" = init ]; then mkdir .terraform || exit; echo '{"backend": {"type": "cloud"}}' >.terraform/terraform.tfstate; exit; fi
printf '╷\n│ Error: Module not installed\n│ \n│ Run "terraform\n│ init" to install all modules.\n╵\n'; exit 1`)
	run := Run{Dir: t.TempDir()}
	if _, err := tool.Plan(t.Context(), run); !errors.Is(err, ErrNotInitialised) || Initialised(run.Dir) {
		t.Errorf("before init the plan gives %v", err)
	}
	if err := tool.Init(t.Context(), run); err != nil || !Initialised(run.Dir) || InitialisedBackend(run.Dir) != "cloud" {
		t.Errorf("init gives %v, and the backend %q", err, InitialisedBackend(run.Dir))
	}
	if err := tool.Init(t.Context(), run); err == nil || !strings.HasPrefix(err.Error(), "terraform init failed") {
		t.Errorf("an init that fails gives %v", err)
	}
}

func TestTerragruntIsToldWhatToRun(t *testing.T) {
	dir := tree(t, map[string]string{"terragrunt": "#!/bin/sh\necho \"$TG_TF_PATH\"; [ $1 = find ] || { echo unknown command >&2; exit 1; }", "tofu": ""})
	t.Setenv("PATH", dir)
	tool, err := Terragrunt("tofu")
	if err != nil {
		t.Fatal(err)
	}
	if output, err := tool.Output(t.Context(), dir, "find"); err != nil || string(output) != filepath.Join(dir, "tofu")+"\n" {
		t.Errorf("it prints %q, with %v", output, err)
	}
	if _, err := tool.Output(t.Context(), dir, "stack"); err == nil || !strings.HasSuffix(err.Error(), "unknown command") {
		t.Errorf("a failure gives %v", err)
	}
}

func TestASignalStopsThePlan(t *testing.T) {
	tool, _ := stubTool(t, "kill -TERM $TEST_PROCESS; exec sleep 60")
	t.Setenv("TEST_PROCESS", strconv.Itoa(syscall.Getpid()))
	ctx, stop := Interruptible(context.Background())
	defer stop()
	if p, err := tool.Plan(ctx, Run{}); p != nil || !errors.Is(err, ErrStopped) {
		t.Errorf("got %v and %v", p, err)
	}
}

func TestATrialHasThePlansInputsAndNotTheEnvironmentsFlags(t *testing.T) {
	tool, calls := stubTool(t, savesPlan+`
case $1 in
init) mkdir "$TF_DATA_DIR" && touch "$TF_DATA_DIR/terraform.tfstate" ;;
plan) cat "$TF_DATA_DIR/../inputs.tfvars.json" >>"$CALLS"
  [ ! -e broken.tf ] || { echo '{"diagnostic": {"severity": "error", "summary": "Invalid value"}}'; exit 1; } ;;
validate) echo '{"diagnostics": [{"severity": "error", "summary": "Invalid block"}]}'; [ ! -e broken.tf ] ;;
esac`)
	dir := tree(t, map[string]string{".git/HEAD": ""})
	origin, err := tool.Plan(t.Context(), Run{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	origin.Targets, origin.Variables = []string{"module.app"}, map[string]cty.Value{"size": cty.NumberIntVal(1), "unset": cty.NullVal(cty.DynamicPseudoType)}
	t.Setenv("TF_CLI_ARGS_plan", "-destroy")
	c, err := ForPlan(t.Context(), tool, dir, origin)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	tried, err := c.Plan(t.Context(), Attempt{Variables: map[string]cty.Value{"size": cty.NumberIntVal(2)}})
	if err != nil || tried.Invocation != origin.Invocation {
		t.Fatalf("the trial gives %v", err)
	}
	if log := calls(); !strings.Contains(log, "-target=module.app") || !strings.Contains(log, `{"size":2,"unset":null}`) || strings.Contains(log, "-destroy") {
		t.Errorf("the calls are:\n%s", log)
	}
	broken := Files{"broken.tf": []byte("?")}
	if _, err := c.Plan(t.Context(), Attempt{Files: broken}); err == nil || err.Error() != "Invalid value" {
		t.Errorf("a broken trial gives %v", err)
	}
	if bad, good := c.Validate(t.Context(), broken), c.Validate(t.Context(), nil); bad == nil || bad.Error() != "Invalid block" || good != nil {
		t.Errorf("validation gives %v with the edit, and %v without", bad, good)
	}
}
