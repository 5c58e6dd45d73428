package trial

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/plan/read"
)

// scripted is a program that notes its arguments and main.tf, and answers a plan with a recorded one.
// With a file named refuse beside it, it fails with that as its output.
const scripted = `#!/bin/sh
here=$(dirname "$0")
[ "$1" = init ] && mkdir -p "$TF_DATA_DIR" && : >"$TF_DATA_DIR/terraform.tfstate" && exit
{ echo "$@"; cat main.tf; echo "$TF_ENCRYPTION"; } >"$here/seen"
[ -e "$here/refuse" ] && { cat "$here/refuse"; cat "$here/refuse" >&2; exit 1; }
[ "$1" = workspace ] && printf '  default\n* blue\n'
for flag; do case $flag in
  -out=*) cp "$here/plan.tfplan" "${flag#-out=}" ;;
  -var-file=*) cat "${flag#-var-file=}" >>"$here/seen" ;;
esac; done
`

func scriptedCopy(t *testing.T) (c *Copy, dir string, seen func() string, refuse func(string)) {
	t.Helper()
	recorded := casefile.Get(t, "job-that-always-runs")
	home := tree(t, map[string]string{"terraform": scripted, "plan.tfplan": string(recorded.Read(t, casefile.SavedPlan))})
	plans, err := read.File(recorded.Path(casefile.SavedPlan))
	if err != nil {
		t.Fatal(err)
	}
	dir = tree(t, map[string]string{".git/HEAD": "", "main.tf": "# edited since", "later.tf": "", "secret.tfvars": `key = "hunter3"`, "plain.tfvars": "size = 1"})
	plans[0].EphemeralVariables, plans[0].Targets = []string{"token", "key"}, []string{"terraform_data.job"}
	if c, err = ForPlan(t.Context(), Tool{path: filepath.Join(home, "terraform")}, dir, plans[0]); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	seen = func() string { text, _ := os.ReadFile(filepath.Join(home, "seen")); return string(text) }
	return c, dir, seen, func(output string) { _ = os.WriteFile(filepath.Join(home, "refuse"), []byte(output), 0o600) }
}

func holds(t *testing.T, text string, want bool, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) != want {
			t.Errorf("that it holds %q is not %t of:\n%s", phrase, want, text)
		}
	}
}

func TestTrialGetsEditsAndInputsButNoEncryption(t *testing.T) {
	const encrypted = "terraform {\n  encryption {\n    method \"aes_gcm\" \"kept\" {}\n    state { enforced = true }\n  }\n}\n"
	t.Setenv(encryptionVariable, `{"method": {"from_environment": {}}, "plan": {"enforced": true}}`)
	c, dir, seen, _ := scriptedCopy(t)
	err := c.PassEphemeral(Run{Dir: dir, Flags: []string{"-var", "token=hunter2", "-var=other=1", "-var-file=secret.tfvars", "-var-file=plain.tfvars"}})
	planned, planErr := c.Plan(t.Context(), Attempt{
		Files: Files{"main.tf": []byte(encrypted)}, Variables: map[string]cty.Value{"size": cty.NumberIntVal(7)}, Replace: []string{"a.b"},
	})
	if err := errors.Join(err, planErr); err != nil {
		t.Fatal(err)
	}
	holds(t, seen(), true, "-refresh=false", "-var=token=hunter2", "secret.tfvars", `"size":7`, "-target=terraform_data.job", "-replace=a.b", `"kept"`, "from_environment")
	holds(t, seen(), false, "enforced", "other=1", "plain.tfvars")
	if got := string(rootFiles(planned.Snapshot)["main.tf"]); got != encrypted {
		t.Errorf("later fixes would be made on:\n%s", got)
	}
	if _, err := c.Plan(t.Context(), Attempt{}); err != nil {
		t.Fatal(err)
	}
	holds(t, seen(), true, "timestamp()")
	if _, err := c.files.Stat(c.inRoot("later.tf")); err == nil {
		t.Error("a file that was not planned is in the copy")
	}
}

func TestFailureIsQuotedWithoutEphemeralValues(t *testing.T) {
	c, dir, _, refuse := scriptedCopy(t)
	if err := c.PassEphemeral(Run{Dir: dir, Flags: []string{"-var=token=hunter2", "-var-file=secret.tfvars"}}); err != nil {
		t.Fatal(err)
	}
	const diagnostic = `{"severity":"error","summary":"Signing in: denied","detail":"Neither hunter2 nor hunter3 is valid.\n\nMore.","range":{"filename":"main.tf","start":{"line":3}}}`
	refuse(`{"diagnostic":` + diagnostic + "}")
	_, err := c.Plan(t.Context(), Attempt{})
	const want = "Signing in: denied: Neither (sensitive value) nor (sensitive value) is valid (main.tf:3)"
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.Quote() != want {
		t.Errorf("the plan gave %#v", err)
	}
	refuse(`{"diagnostics":[` + diagnostic + "]}")
	if err := c.Validate(t.Context(), nil); err == nil || err.Error() != "Signing in (main.tf:3)" {
		t.Errorf("validate gave %v", err)
	}
}

func TestWorkspaces(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "")
	t.Setenv("TF_DATA_DIR", "")
	c, _, _, refuse := scriptedCopy(t)
	dir := tree(t, map[string]string{"terraform.tfstate": "{}", "terraform.tfstate.d/blue/terraform.tfstate": "{}", ".terraform/environment": "blue"})
	both := []string{"default", "blue"}
	if listed, err := c.tool.Workspaces(t.Context(), dir); err != nil || !slices.Equal(listed, both) || !slices.Equal(LocalWorkspaces(dir), both) || SelectedWorkspace(dir) != "blue" {
		t.Errorf("listed %v, %v; local %v; selected %s", listed, err, LocalWorkspaces(dir), SelectedWorkspace(dir))
	}
	for output, fails := range map[string]bool{"workspaces not supported": false, "access denied": true} {
		refuse(output)
		if _, err := c.tool.Workspaces(t.Context(), dir); (err != nil) != fails {
			t.Errorf("%s gave %v", output, err)
		}
	}
}
