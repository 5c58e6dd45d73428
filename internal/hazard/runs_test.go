package hazard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

const runs = "../../testdata/runs/"

// hazardsOf explains an input against the configuration in dir, or against none.
func hazardsOf(t *testing.T, input, dir string) []report.Hazard {
	t.Helper()
	plans, err := read.Plans(strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	in := explain.Input{Plan: plans[0], Facts: facts.Builtin()}
	if dir != "" {
		if in.Config, err = config.Load(dir, config.Options{Snapshot: in.Plan.Snapshot}); err != nil {
			t.Fatal(err)
		}
	}
	return explain.Run(in).Report().Hazards
}

func eachForm(t *testing.T, run, pattern string, test func(t *testing.T, found []report.Hazard)) {
	t.Helper()
	files, _ := filepath.Glob(runs + run + "/*/" + pattern)
	if len(files) == 0 {
		t.Fatal("no recordings of", run)
	}
	for _, file := range files {
		t.Run(strings.TrimPrefix(filepath.ToSlash(file), runs), func(t *testing.T) {
			input, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			test(t, hazardsOf(t, string(input), runs+run))
		})
	}
}

// route prints a hazard's kind and address, and the lines of its steps.
func route(h report.Hazard) string {
	text := h.Kind + " " + h.Address
	for _, step := range h.Steps {
		text += fmt.Sprintf(" %s:%d", step.Location.File, step.Location.Line)
	}
	return text
}

func TestValueAtFaultIsTracedToItsLine(t *testing.T) {
	const every, printed = "plan.*", "plan.*[lt]"
	for _, test := range []struct{ run, forms, route, quote string }{
		{"validation", every, `failed-plan module.pool["web"].var.size main.tf:3 main.tf:11 pool/main.tf:5`, "A pool needs a machine."},
		{"precondition", every, "failed-plan terraform_data.cluster main.tf:2 main.tf:6 main.tf:14", "A cluster needs a spare replica."},
		{"remote-output", printed, "failed-plan terraform_data.app main.tf:1 main.tf:9", `attribute named "subnet_id"`},
		{"remote-output", "plan.*n", "failed-plan terraform_data.app main.tf:1 main.tf:9", ""},
		{"provider-error", printed, "failed-plan local_file.motd main.tf:2 main.tf:6 main.tf:12", "bad mode permission"},
		{"provider-error", "plan.*n", "failed-plan ", ""},
		{"syntax", printed, "failed-plan terraform_data.a", `"missing" has not been declared`},
	} {
		eachForm(t, test.run, test.forms, func(t *testing.T, found []report.Hazard) {
			if len(found) != 1 || route(found[0]) != test.route || !strings.Contains(found[0].Error, test.quote) || !found[0].Happened {
				t.Errorf("got %+v, want %s", found, test.route)
			}
		})
	}
}

func TestEveryErrorIsQuotedAndNoSecret(t *testing.T) {
	eachForm(t, "root-validation", "plan.*", func(t *testing.T, found []report.Hazard) {
		got := map[string]bool{}
		for _, h := range found {
			if got[route(h)] = true; strings.Contains(h.Error+h.Location.Source+h.Steps[0].Location.Source, "short-secret") {
				t.Errorf("the password shows in %+v", h)
			}
		}
		want := map[string]bool{"failed-plan var.stage terraform.tfvars:1 main.tf:3": true, "failed-plan var.password terraform.tfvars:2 main.tf:12": true}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestCycleGoesRoundOneReferenceAStep(t *testing.T) {
	for run, want := range map[string]string{
		"cycle":          " main.tf:10 main.tf:6 main.tf:2",
		"module-cycle":   " main.tf:7 app/main.tf:8 app/main.tf:4 main.tf:3",
		"provider-cycle": " main.tf:3 main.tf:7",
	} {
		eachForm(t, run, "plan.*", func(t *testing.T, found []report.Hazard) {
			if h := found[0]; len(found) != 1 || route(h) != "cycle "+h.Address+want || *h.Location != *h.Steps[0].Location {
				t.Errorf("got %s", route(h))
			}
		})
	}
	const other = "Error: Cycle: local.x (expand), a.b (destroy), a.c, a.d, a.e, a.f"
	for dir, advice := range map[string]string{"": "--dir", runs + "cycle": "no such circle"} {
		if h := hazardsOf(t, other, dir)[0]; route(h) != "cycle a.b" || !strings.Contains(h.Advice, advice) || !strings.HasSuffix(h.Summary, "a.d, 2 more") {
			t.Errorf("in %q: got %+v", dir, h)
		}
	}
}

func TestCycleAmongDeletesIsFoundInAPlanThatLooksSound(t *testing.T) {
	eachForm(t, "destroy-cycle", "plan.*", func(t *testing.T, found []report.Hazard) {
		if len(found) != 1 || found[0].Kind != "cycle" || len(found[0].Steps) != 3 {
			t.Errorf("got %+v", found)
		}
	})
}

func TestOriginsOfAValue(t *testing.T) {
	const source = `variable "size" {
  default = "t9.huge"
}
variable "given" {}
variable "port" {
  default = 80
  validation {
    error_message = "Too low."
    condition     = var.port > 0
  }
}
locals {
  zones = { north = "a", south = "b" }
  zone  = local.zones["nort"]
}
resource "aws_instance" "web" {
  instance_type = var.size
  ami           = var.given
  tags          = { Name = "web-1" }
}
resource "a" "b" {
  for_each = {
    low  = 0
    fine = 1
    less = -1
  }
  lifecycle {
    precondition {
      condition     = each.value > 0
      error_message = "${each.key} is too low."
    }
  }
}
`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	failure := func(summary string, line int) string {
		return fmt.Sprintf("Error: %s\n\n  with aws_instance.web,\n  on main.tf line %d:\n", summary, line)
	}
	const applying = "aws_instance.web: Creating...\n"
	for input, want := range map[string]string{
		applying + failure("creating EC2 Instance: Invalid value 't9.huge' for InstanceType.", 16): "main.tf:2 main.tf:17|The value is given here",
		applying + failure("creating EC2 Instance (t9.huge): VcpuLimitExceeded", 16):               "aws_instance.web|Mend the error",
		"Error: Resource precondition failed\n\n  on main.tf line 29:\n\nlow is too low.":          "failed-plan a.b main.tf:25 main.tf:29 main.tf:23 main.tf:29|",
		failure("no such type", 17):                                  "main.tf:2 main.tf:17|The value is given here, unless the run was given another",
		failure("no such image", 18):                                 "main.tf:4 main.tf:18|var.given is set by -var",
		"Error: Invalid index\n\n  on main.tf line 14, in locals:\n": `local.zone main.tf:13 main.tf:14|This has no nort. It has north, south`,
		"Error: Invalid value for variable\n\n  on main.tf line 5:\n\nThis was checked by the validation rule at main.tf:7,3-13.": "var.port|The files at hand give a value that passes",
	} {
		h := hazardsOf(t, input, dir)[0]
		words := h.Advice
		if len(h.Steps) > 0 {
			words = h.Steps[0].Text
		}
		if got := route(h) + "|" + words; !strings.Contains(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", input, got, want)
		}
	}
	if h := hazardsOf(t, "Error: Invalid index\n\n  on main.tf line 3, in data \"a\" \"b\":\n", "")[0]; h.Address != "data.a.b" || h.Location.Line != 3 {
		t.Errorf("with no configuration: %+v", h)
	}
}
