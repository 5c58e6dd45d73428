package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/live"
	"github.com/tfblame/tfblame/internal/report"
)

// canary is in every secret of testdata/secrets. In base64 it has three spellings, by its offset.
var canary = regexp.MustCompile(`(?i:canary)|Y2FuYXJ5|NhbmFye|jYW5hcn`)

func canaryCases(t *testing.T) (cases []*casefile.Case) {
	t.Helper()
	dirs, _ := filepath.Glob("../../testdata/secrets/*/case.txt")
	for _, dir := range dirs {
		dir, _ = filepath.Abs(filepath.Dir(dir))
		c, err := casefile.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	if len(cases) < 3 {
		t.Fatalf("only %d cases", len(cases))
	}
	return cases
}

// watched runs a command, and fails the test if it prints a secret or prints nothing.
func watched(t *testing.T, c *casefile.Case, args ...string) (stdout string) {
	t.Helper()
	stdout, stderr, _ := run(args...)
	for line := range strings.Lines(stdout + stderr) {
		if at := canary.FindStringIndex(line); at != nil {
			t.Errorf("%s prints %q", strings.Join(args, " "), line[max(at[0]-100, 0):min(at[1]+40, len(line))])
		}
	}
	if err := c.JudgeSecrets(stdout + stderr); err != nil || stdout+stderr == "" {
		t.Errorf("%s: %v in %d bytes", strings.Join(args, " "), err, len(stdout+stderr))
	}
	return stdout
}

func gitIn(t *testing.T, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	command.Env = append(command.Environ(), "GIT_AUTHOR_DATE=2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %s", args[0], output)
	}
}

// commitStages makes a history in which a value that was never applied lies between the two stages.
// The last commit's subject quotes the old and the new secrets of the variables file.
func commitStages(t *testing.T, c *casefile.Case) {
	t.Helper()
	commit := func(subject string) {
		gitIn(t, "add", "--", ":!plan.*")
		gitIn(t, "commit", "-q", "--allow-empty", "-m", subject)
	}
	gitIn(t, "init", "-q")
	c.Write(t, casefile.Before, ".")
	commit("Start")
	gitIn(t, "tag", "applied")
	for name, text := range c.Files(casefile.Before) {
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, `-1"`, `-between"`)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	commit("Try other values")
	c.Write(t, casefile.After, ".")
	secrets := func(stage casefile.Stage) []string {
		return regexp.MustCompile(`canary-[\w-]+`).FindAllString(c.Files(stage)["terraform.tfvars"], -1)
	}
	commit("Replace " + strings.Join(secrets(casefile.Before), " ") + " with " + strings.Join(secrets(casefile.After), " "))
}

func TestNoCommandOrFormatPrintsACanary(t *testing.T) {
	for _, c := range canaryCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Chdir(c.Unpack(t))
			t.Setenv("PATH", "") // so that fix runs no trial, and nothing reads a history
			for _, plan := range []string{casefile.SavedPlan, casefile.PlanJSON, casefile.PlanText} {
				everyCommand(t, c, plan)
			}
			for _, format := range report.Formats() {
				watched(t, c, "check", "--format", format)
				watched(t, c, "merge", "report.json", "--format", format)
			}
			watched(t, c, "fix", "--check")
			watched(t, c, "fix", "--check", "--format", "json")
		})
	}
}

func everyCommand(t *testing.T, c *casefile.Case, plan string) {
	t.Helper()
	for _, format := range report.Formats() {
		watched(t, c, plan, "--format", format, "--full")
		watched(t, c, "compare", casefile.PlanJSON, plan, "--format", format, "--full")
	}
	text := watched(t, c, plan, "--format", "json")
	for _, shown := range c.Wants("shown") {
		if !strings.Contains(text, shown[0]) && plan != casefile.PlanJSON { // JSON holds no error
			t.Errorf("%s hides %s, which is no secret", plan, shown[0])
		}
	}
	var r report.Report
	if err := json.Unmarshal([]byte(text), &r); err != nil || os.WriteFile("report.json", []byte(text), 0o600) != nil {
		t.Fatalf("%s: %v", plan, err)
	}
	var blocks []string
	for _, match := range regexp.MustCompile(`resource "(\w+)" "(\w+)"`).FindAllStringSubmatch(c.Files(casefile.After)["main.tf"], -1) {
		blocks = append(blocks, match[1]+"."+match[2])
		watched(t, c, plan, match[1]+"."+match[2]+".input")
	}
	watched(t, c, slices.Concat([]string{plan, "--format", "json"}, blocks)...)
	for _, change := range r.Changes {
		watched(t, c, plan, change.Address)
		watched(t, c, "repro", plan, change.Address)
	}
	watched(t, c, "fix", plan)
	watched(t, c, "fix", plan, "--format", "json")
	watched(t, c, plan, casefile.SavedPlan, "--dir", ".", "--full")
	watched(t, c, plan, "--baseline", plan+".baseline", "--accept", "known")
	if baseline, _ := os.ReadFile(plan + ".baseline"); canary.Match(baseline) {
		t.Errorf("the baseline of %s holds a secret", plan)
	}
}

func TestNoRevisionGivesACanaryAway(t *testing.T) {
	live.Need(t, "git")
	for _, c := range canaryCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Chdir(c.Unpack(t))
			commitStages(t, c)
			for _, plan := range []string{casefile.SavedPlan, casefile.PlanText} {
				watched(t, c, plan, "--format", "json")
				watched(t, c, plan, "--format", "json", "--base", "applied")
			}
			watched(t, c, casefile.PlanJSON, "--full")
		})
	}
}

// Terraform itself prints the secrets that it does not know to be such.
func TestLivePlanPrintsNoCanary(t *testing.T) {
	live.Need(t, "terraform")
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	for _, c := range canaryCases(t) {
		if c.Name == "by-mark" { // it needs providers
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			c.Write(t, casefile.Before, ".")
			for _, args := range [][]string{{"init"}, {"apply", "-auto-approve"}} {
				if output, err := exec.CommandContext(t.Context(), "terraform", args...).CombinedOutput(); err != nil {
					t.Fatalf("%s", output)
				}
			}
			c.Write(t, casefile.After, ".")
			if _, stderr, _ := run("plan"); !strings.Contains(stderr, c.Wants("shown")[0][0]) {
				t.Errorf("Terraform's output is missing from\n%s", stderr)
			}
			watched(t, c, "plan")
			watched(t, c, "plan", "--", "-json")
			watched(t, c, "fix")
		})
	}
}
