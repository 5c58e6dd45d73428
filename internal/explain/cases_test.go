package explain

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

func analyse(t *testing.T, dir, file string) *Analysis {
	t.Helper()
	plans, err := read.File(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(dir, config.Options{Snapshot: plans[0].Snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return Run(Input{Plan: plans[0], Config: cfg, Facts: facts.Builtin()})
}

func recorded(t *testing.T, name, file string) *Analysis {
	t.Helper()
	return analyse(t, casefile.Get(t, name).Unpack(t), file)
}

func TestReportsShowWhatAReviewerNeeds(t *testing.T) {
	for name, wanted := range map[string][]string{
		"asg-outside-tag":         {`tag was given { key = "CostCenter" } outside`, `tag[key = "CostCenter"]`, "Nothing is deleted or replaced."},
		"count-shift":             {"fail. The plan destroys aws_ecr_repository.this[3]", `("legacy" → "web" and "web" → "worker")`, "Data is lost."},
		"inside-documents":        {"- Restart=on-failure", "+ Restart=always"},
		"protection-off-too-late": {"The apply will fail.", "The plan lifts a protection.", "deletion_protection_enabled goes from true to false"},
		"lightsail-real-edit":     {"port_info now allows tcp 8000-8090"},
	} {
		r := recorded(t, name, casefile.SavedPlan).Report()
		text := written(t, r, report.FormatText)
		for _, want := range wanted {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", name, want, text)
			}
		}
	}
}

func TestRespellingsAndShiftsAreNoRisks(t *testing.T) {
	for _, name := range []string{"count-shift", "lightsail-all-ports", "dynamic-rules", "inline-and-standalone-rules", "deferred-policy-document", "vpc-cascade"} {
		for _, form := range []string{casefile.SavedPlan, "plan.txt"} {
			for _, change := range recorded(t, name, form).Report().Changes {
				if len(change.Risks) > 0 {
					t.Errorf("%s/%s: %s has the risks %+v", name, form, change.Address, change.Risks)
				}
			}
		}
	}
}

func TestFocus(t *testing.T) {
	a := recorded(t, "ignored-keys", casefile.SavedPlan)
	r := a.Report()
	const address = "null_resource.brackets"
	if got, err := a.Focus(r, []string{address + ".triggers"}); err != nil || len(got) != 1 || got[0] != address || len(r.Masks) == 0 {
		t.Errorf("got %v, %v and the masks %+v", got, err, r.Masks)
	}
	if _, err := a.Focus(r, []string{"terraform_data.nowhere"}); err == nil || !strings.Contains(err.Error(), "terraform_data.nowhere") {
		t.Errorf("an address that the plan lacks gives %v", err)
	}
}

func TestWarningsSayWhatTheAnswerLacks(t *testing.T) {
	text := recorded(t, "vpc-cascade", "plan.txt")
	stranger := Run(Input{Plan: text.Plan, Config: configWith(t, ""), Facts: text.Facts})
	bare := Run(Input{Plan: text.Plan, Facts: text.Facts})
	for want, a := range map[string]*Analysis{"Plan text leaves out": text, "does not match the plan": stranger, "No configuration was found": bare} {
		if got := strings.Join(a.Report().Warnings, "\n"); !strings.Contains(got, want) {
			t.Errorf("the warnings lack %q: %s", want, got)
		}
	}
}

func TestWhatAPlanDoesBesidesChangingResourcesIsInEveryFormat(t *testing.T) {
	for run, wanted := range map[string][]string{
		"effects":  {"is imported", "moves 1 object"},
		"actions":  {"Actions that the apply runs"},
		"outputs":  {"No resource is created, updated or destroyed", "output."},
		"targeted": {"The plan is limited to some targets"},
	} {
		r := analyse(t, filepath.Join("..", "..", "testdata", "runs", run), filepath.Join("terraform-1.15.5", casefile.SavedPlan)).Report()
		for _, format := range []report.Format{report.FormatText, report.FormatMarkdown, report.FormatHTML} {
			out := written(t, r, format)
			for _, want := range wanted {
				if !strings.Contains(out, want) || strings.Contains(out, "No changes.") {
					t.Errorf("%s as %s lacks %q, or says that nothing changes:\n%.1500s", run, format, want, out)
				}
			}
		}
	}
}

func TestTheStateIsNamedByItsBackend(t *testing.T) {
	in, _ := editOf(t, "", "")
	in.Config = configWith(t, "}\nterraform {\n  backend \"s3\" {\n    bucket = \"states\"\n    key = \"shop\"\n  }")
	if got := Run(in).Report().State; got != "s3:states/shop" {
		t.Errorf("got %q", got)
	}
}
