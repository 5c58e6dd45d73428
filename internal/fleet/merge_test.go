package fleet

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfblame/tfblame/internal/report"
)

func unpack(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(archive)), "."); err != nil {
		t.Fatal(err)
	}
}

// A list that is added to the report, and not to Merge, would be lost in silence.
func TestMergeKeepsEveryListAndNamesItsStack(t *testing.T) {
	part := &report.Report{}
	var lists []string
	for field, list := range reflect.ValueOf(part).Elem().Fields() {
		// The others come of a comparison, a baseline or an earlier merge.
		if list.Kind() != reflect.Slice || slices.Contains([]string{"RunDifferences", "Resolved", "Stacks"}, field.Name) {
			continue
		}
		list.Set(reflect.MakeSlice(field.Type, 1, 1))
		if entry := list.Index(0); entry.Kind() == reflect.Struct && entry.FieldByName("Location").IsValid() {
			entry.FieldByName("Location").Set(reflect.ValueOf(&report.Location{File: "main.tf"}))
		}
		lists = append(lists, field.Name)
	}
	merged := reflect.ValueOf(*Merge(report.CommandPlan, []Part{{Name: "prod", Dir: "envs/prod", Report: part}}))
	for _, name := range lists {
		list := merged.FieldByName(name)
		if list.Len() != 1 {
			t.Errorf("%s has %d entries", name, list.Len())
			continue
		}
		if list.Index(0).Kind() != reflect.Struct {
			continue
		}
		if stack := list.Index(0).FieldByName("Stack"); stack.IsValid() && stack.String() != "prod" {
			t.Errorf("%s is of the stack %q", name, stack)
		}
		if at := list.Index(0).FieldByName("Location"); at.IsValid() && at.Elem().FieldByName("File").String() != "envs/prod/main.tf" {
			t.Errorf("%s lies at %v", name, at)
		}
	}
}

func TestMergeJoinsWhatStacksShare(t *testing.T) {
	part := func(name, verdict string) Part {
		return Part{Name: name, Dir: name, Report: &report.Report{
			State: "s3:" + name, Warnings: []string{"Mind this"},
			Causes: []report.Cause{
				{ID: "c1", Kind: "data-changed", Upstream: &report.Upstream{State: "s3:a"}},
				{ID: "c2", Kind: "edit", Verdict: verdict, Summary: name, Location: &report.Location{File: "../shared/main.tf", Line: 2}},
			},
			Changes: []report.Change{{Causes: []string{"c1", "c2"}}},
		}}
	}
	r := Merge(report.CommandPlan, []Part{part("a", "intended"), part("b", "review"), {Name: "c", Err: errors.New("no plan")}})
	if len(r.Causes) != 3 || r.Causes[1].Verdict != "review" || !slices.Equal(r.Causes[1].Stacks, []string{"a", "b"}) {
		t.Fatalf("the causes are %+v", r.Causes)
	}
	if got := r.Changes[1].Causes; !slices.Equal(got, []string{"c3", "c2"}) || r.Causes[2].Upstream.Stack != "a" {
		t.Errorf("b's change has the causes %v, and reads %+v", got, r.Causes[2].Upstream)
	}
	if !slices.Equal(r.Warnings, []string{"a and 1 more: Mind this"}) || r.SeenWhole() {
		t.Errorf("the warnings are %q, and it is seen whole: %v", r.Warnings, r.SeenWhole())
	}
}

func TestReadParts(t *testing.T) {
	const start = `{"format_version": "1.0", "causes": [], `
	unpack(t, `-- eu.json --
`+start+`"changes": [], "root": "app"}
-- us.json --
`+start+`"changes": [], "root": "app", "incomplete": true, "warnings": ["This plan was limited with -target or -exclude, so more may be pending"]}
-- damaged.json --
`+start+`"changes": [{"causes": ["c1"]}]}
-- compared.json --
`+start+`"changes": [], "command": "compare"}
-- plan.json --
{"format_version": "1.2"}
`)
	parts := ReadParts([]string{"eu.json", "us.json", "damaged.json", "compared.json", "plan.json"})
	if parts[0].Name != "app:eu" || !parts[0].Report.SeenWhole() || parts[1].Report.SeenWhole() {
		t.Errorf("the first is named %s, and what is unseen of the second is %v", parts[0].Name, parts[1].Report.Unseen)
	}
	for i, want := range []string{"is damaged", "cannot be merged", "not a JSON report"} {
		if err := parts[i+2].Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", parts[i+2].Name, err, want)
		}
	}
}

func TestDiscover(t *testing.T) {
	const backend = "terraform {\n  backend \"s3\" {}\n}\n"
	unpack(t, `-- remote/main.tf --
`+backend+`module "called" { source = "../called" }
-- called/main.tf --
-- called/.terraform/environment --
-- local/main.tf --
-- local/terraform.tfstate --
-- fresh/main.tf --
-- modules/unused/main.tf --
-- unit/terragrunt.hcl --
terraform { source = "../sourced" }
-- sourced/main.tf --
`+backend)
	roots, err := Discover(".", []string{"unit"})
	if err != nil || !slices.Equal(roots.Stacks, []string{"local", "remote"}) || !slices.Equal(roots.Uninitialised, []string{"fresh"}) {
		t.Errorf("found %+v and %v", roots, err)
	}
}
