package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/report"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

const sharedEdit = `Terraform will perform the following actions:

  # module.app.terraform_data.image will be updated in-place
  ~ resource "terraform_data" "image" {
        id    = "1"
      ~ input = "%[1]s:1.4" -> "%[1]s:1.5"
    }

Plan: 0 to add, 1 to change, 0 to destroy.
`

func TestOneEditToASharedModuleIsOneCause(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "modules/app/main.tf", "variable \"name\" {}\nlocals {\n  release = \"1.5\"\n}\n"+
		"resource \"terraform_data\" \"image\" {\n  input = \"${var.name}:${local.release}\"\n}\n")
	var plans []string
	for i := range 50 {
		name := fmt.Sprint("team", i)
		write(t, name+"/main.tf", fmt.Sprintf("module \"app\" {\n  source = \"../modules/app\"\n  name = %q\n}\n", name))
		write(t, name+"/plan.txt", fmt.Sprintf(sharedEdit, name))
		plans = append(plans, name+"/plan.txt")
	}
	stdout, stderr, _ := run(append(plans, "--format", "json")...)
	var r report.Report
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatal(err, stderr)
	}
	if len(r.Changes) != 50 || len(r.Causes) != 1 || len(r.Causes[0].Stacks) != 50 || r.Causes[0].Location.String() != "modules/app/main.tf:3" {
		t.Errorf("got %d changes, and the causes %+v", len(r.Changes), r.Causes)
	}
	if text, _, _ := run(plans...); strings.Count(text, "\n") > 16 {
		t.Errorf("the stacks are not folded:\n%s", text)
	}
}

// Users commit baselines, so this one must hold in every later release.
func TestABaselineOfTheFirstFormatStillHolds(t *testing.T) {
	baseline, _ := filepath.Abs("testdata/baseline-1.0.json")
	t.Chdir(casefile.Get(t, "vpc-gateway").Unpack(t))
	for _, args := range [][]string{{"plan.tfplan", "--fail-on", "hazard,review"}, {"check"}} {
		stdout, stderr, code := run(append(args, "--baseline", baseline)...)
		if code != exitOK || !strings.Contains(stdout, "Baseline: 0 new") || !strings.Contains(stdout, "0 resolved") {
			t.Errorf("%v exits %d:\n%s%s", args, code, stdout, stderr)
		}
	}
}
