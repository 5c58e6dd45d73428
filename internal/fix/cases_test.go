package fix_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/trial"
)

// propose runs fix on a recorded case where no trial is possible.
func propose(t *testing.T, c *casefile.Case, opts fix.Options) (*fix.Account, *explain.Analysis) {
	t.Helper()
	analysis := analyze(t, c.Unpack(t), readPlan(t, c.Path(casefile.SavedPlan)))
	opts.Drift = fix.Revert
	for _, words := range c.Wants("fix") {
		if choice, found := strings.CutPrefix(words[0], "--drift="); found {
			opts.Drift = fix.Drift(choice)
		}
	}
	opts.Open = func(context.Context) (fix.Planner, error) { return nil, fix.Unprovable("there is no Terraform") }
	account, err := fix.Plan(t.Context(), fix.AnalysisOf(analysis), opts)
	if err != nil {
		t.Fatal(err)
	}
	return account, analysis
}

// TestFirstChoices holds the fixes that need no trial to the project's cases: none where a case wants
// its files untouched, and the known one where it wants a fix.
func TestFirstChoices(t *testing.T) {
	written := map[string]string{
		"asg-outside-tag":             `keys = ["CostCenter"]`,
		"broad-trigger":               "[aws_vpc.scan[0].id]",
		"count-shift":                 "for_each = toset(var.repositories)",
		"deferred-direct-reference":   "vpc_id = aws_subnet.app.vpc_id",
		"group-name-collision":        "name_prefix",
		"import-that-differs":         "retention_in_days = 365",
		"inline-and-standalone-rules": "from = aws_security_group_rule.ssh",
		"instance-group-ids":          "vpc_security_group_ids = [aws_security_group.app.id]",
		"kms-alias":                   "aws_kms_alias.data.target_key_arn",
		"lightsail-all-ports":         "replace_triggered_by = [terraform_data.main_port_info]",
		"target-group-in-use":         "create_before_destroy = true",
		"timestamp-tag":               `ignore_changes = [tags["Deployed"]]`,
		"vpc-gateway":                 "replace_triggered_by",
	}
	for _, c := range casefile.All(t) {
		fixed, untouched := len(c.Wants("leaves")) > 0, len(c.Wants("untouched")) > 0
		if !c.Has(casefile.SavedPlan) || !fixed && !untouched {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			account, analysis := propose(t, c, fix.Options{})
			output := textOf(t, account)
			if err := c.JudgeSecrets(output); err != nil {
				t.Error(err)
			}
			if proposed := len(account.Untried) > 0; proposed && !fixed || !proposed && !untouched {
				t.Fatalf("a fix is proposed: %t\n%s", proposed, output)
			}
			same(t, "the files that would be written", nil, account.Files)
			if phrase := written[c.Name]; phrase != "" {
				says(t, strings.Join(strings.Fields(output), " "), phrase, "Unproven, and so never written")
			}
			r := analysis.Report()
			fix.Suggest(analysis, r)
			if !fixed && slices.ContainsFunc(r.Causes, func(cause report.Cause) bool { return cause.Fix != nil }) {
				t.Error("the report suggests a fix")
			}
		})
	}
}

func TestOnlyPicksProblems(t *testing.T) {
	c := casefile.Get(t, "timestamp-tag")
	for word, problems := range map[string]int{"unstable": 1, "c1": 1, "aws_sns_topic.events": 1, "drift": 0} {
		account, _ := propose(t, c, fix.Options{Only: []string{word}})
		same(t, "the problems of "+word, problems, len(account.Problems))
	}
	analysis := analyze(t, c.Unpack(t), readPlan(t, c.Path(casefile.SavedPlan)))
	if _, err := fix.Plan(t.Context(), fix.AnalysisOf(analysis), fix.Options{Only: []string{"aws_sns_topic.event"}}); err == nil {
		t.Error("the start of a name passed for an address")
	}
}

func TestOnlyMovesThatKeepKeysSuitOtherStates(t *testing.T) {
	opts := fix.Options{Callers: func(string, bool) []string { return []string{"root ../prod"} }}
	for name, want := range map[string]string{"renamed-block": "Shared with: root ../prod", "count-shift": "--allow-shared"} {
		account, _ := propose(t, casefile.Get(t, name), opts)
		says(t, textOf(t, account), want)
	}
}

type validator func(trial.Files) error

func (v validator) Validate(_ context.Context, files trial.Files) error { return v(files) }

func TestFindings(t *testing.T) {
	c := casefile.Parse("", `-- main.tf --
variable "id" { default = null }
resource "aws_vpc" "main" {
  count      = 2
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
  lifecycle {
    ignore_changes = ["cidr_block", tags.Name]
  }
}
resource "aws_internet_gateway" "main" {
  count  = 2
  vpc_id = aws_vpc.main[count.index].id
  lifecycle {
    replace_triggered_by = [aws_vpc.main]
  }
}
resource "aws_sns_topic" "news" { tags = { Built = timestamp() } }
resource "aws_sqs_queue" "jobs" {}
resource "terraform_data" "job" {
  triggers_replace = uuid()
  lifecycle {
    replace_triggered_by = [aws_sqs_queue.jobs]
  }
  provisioner "local-exec" { command = "make" }
}
data "local_file" "built" {
  filename   = "built.txt"
  depends_on = [terraform_data.job]
}
resource "terraform_data" "deploy" { triggers_replace = data.local_file.built.content }
`)
	cfg, err := config.Load(c.Unpack(t), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	findings, _ := check.Find(cfg, facts.Builtin())
	run := func(validate validator) string {
		account, err := fix.Findings(t.Context(), fix.Unplanned(cfg, facts.Builtin()), findings,
			func() (fix.Validator, error) { return validate, nil }, fix.Options{Progress: func(string) {}})
		if err != nil {
			t.Fatal(err)
		}
		return textOf(t, account)
	}
	says(t, run(func(trial.Files) error { return nil }), "Fix (validated, not planned)",
		`[cidr_block, tags["Name"]]`, `[tags["Built"]]`, "[aws_vpc.main[count.index].id]",
		"Narrow the trigger of terraform_data.job to aws_sqs_queue.jobs.id, because terraform_data.job looks meant to run",
		"Ignore changes to triggers_replace of terraform_data.job, because terraform_data.job looks meant to run",
		"Keep the depends_on, since terraform_data.job may give the answer")
	says(t, run(func(files trial.Files) error {
		if strings.Contains(string(files["main.tf"]), `tags["Built"]`) {
			return &trial.Failure{Summary: "Refused"}
		}
		return nil
	}), "because validate fails: Refused", `[cidr_block, tags["Name"]]`)
	says(t, run(func(trial.Files) error { return &trial.Failure{Summary: "Missing required provider"} }),
		"an unchanged copy does not validate: Missing required provider")
	suggested := slices.DeleteFunc(fix.SuggestForFindings(cfg, facts.Builtin(), findings), func(f *report.Fix) bool { return f == nil })
	if len(suggested) == 0 || slices.ContainsFunc(suggested, func(f *report.Fix) bool { return strings.Contains(f.Title, "terraform_data.job") }) {
		t.Errorf("the suggestions are %v", suggested)
	}
}

func TestAdviceDoesNoHarm(t *testing.T) {
	for name, want := range map[string]string{
		"job-that-always-runs":     "leave it if terraform_data.job should run each time",
		"timestamp-beside-an-edit": "keep the first value in a time_static resource\n",
		"timestamp-tag":            "or ignore the one key",
	} {
		_, analysis := propose(t, casefile.Get(t, name), fix.Options{})
		advice := ""
		for _, c := range analysis.Causes {
			advice += c.Advice + "\n"
		}
		says(t, advice, want)
	}
}
