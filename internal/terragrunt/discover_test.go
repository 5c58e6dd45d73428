package terragrunt

import (
	"slices"
	"testing"
)

const tree = `-- live/terragrunt.hcl --
generate "provider" {
  path     = "provider.tf"
  contents = ""
}
-- live/app/terragrunt.hcl --
include { path = find_in_parent_folders() }
terraform { source = "../../module" }
-- live/app/dns/terragrunt.hcl --
-- live/app/dns/main.tf --
-- live/app/.terragrunt-cache/a/b/terragrunt.hcl --
-- live/broken/terragrunt.hcl --
inputs = {
-- live/group/terragrunt.hcl --
inputs = {}
-- live/group/paused/terragrunt.hcl --
exclude {
  if      = true
  actions = ["all_except_output"]
}
-- live/skipped/terragrunt.hcl --
skip = true
-- live/terragrunt.stack.hcl --
-- live/.terragrunt-stack/db/terragrunt.hcl --
`

func TestWalkFindsUnitsAndNotWhatTheyShare(t *testing.T) {
	repository(t, tree)
	found, err := Walk("live")
	want := []string{"live/.terragrunt-stack/db", "live/app", "live/app/dns", "live/broken", "live/group/paused", "live/skipped"}
	if err != nil || !found.HasStacks || !slices.Equal(found.Units, want) {
		t.Fatalf("found %+v and %v, want %v", found, err, want)
	}
	for _, unreadable := range []string{"", "[]", "Terraform has no command named find"} {
		if _, got := found.Divide([]byte(unreadable)); !slices.Equal(got, []string{"live/group/paused", "live/skipped"}) {
			t.Errorf("with the list %q, %v are excluded", unreadable, got)
		}
	}
}

func TestDivideFollowsTerragruntsList(t *testing.T) {
	found := Tree{Dir: "live", Units: []string{"live/a", "live/b", "live/c", "live/d", "live/filtered"}}
	repository(t, "-- live/linked/terragrunt.hcl --\n")
	planned, got := found.Divide([]byte(`[
		{"path": "a", "exclude": {"if": true, "actions": ["plan"], "exclude_dependencies": true}, "dependencies": ["b"]},
		{"path": "b"}, {"path": "linked"},
		{"path": "c", "exclude": {"if": false, "actions": ["all"]}},
		{"path": "d", "exclude": {"if": true, "actions": ["destroy"]}}]`))
	if want := []string{"live/a", "live/b", "live/filtered"}; !slices.Equal(got, want) {
		t.Errorf("%v are excluded, want %v", got, want)
	}
	if want := []string{"live/c", "live/d", "live/linked"}; !slices.Equal(planned, want) {
		t.Errorf("%v are planned, want %v", planned, want)
	}
}

func TestRunOfFindsTheBackendBeforeInit(t *testing.T) {
	const download = `terraform { source = "tfr:///a/b/c" }` + "\n"
	generate := func(contents string) string {
		return "generate \"backend\" {\npath = \"backend.tf\"\ncontents = <<-E\n" + contents + "\nE\n}\n"
	}
	for _, c := range []struct {
		unit, backend string
		unread        bool
	}{
		{"", "", false},
		{download, "", true},
		{download + `remote_state { backend = "s3" }`, "s3", false},
		{`remote_state = { backend = "remote" }`, "remote", false},
		{`remote_state { backend = get_env("BACKEND") }`, "", true},
		{generate("terraform {\ncloud {}\n}"), "cloud", false},
		{generate(`terraform { backend "remote" { token = "${get_env("TOKEN")}" } }`), "remote", false},
		{generate(`${run_cmd("backend.sh")}`), "", true},
	} {
		repository(t, "-- app/main.tf --\n-- app/terragrunt.hcl --\n"+c.unit)
		if run := RunOf("app"); run.Backend != c.backend || run.Unread != c.unread {
			t.Errorf("%s\ngives %+v", c.unit, run)
		}
	}
}

func TestRunOfListsTheFlagsOfAPlan(t *testing.T) {
	repository(t, `-- root.hcl --
terraform {
  extra_arguments "replaced" {
    commands  = ["plan"]
    arguments = ["-lock=false"]
  }
  extra_arguments "kept" {
    commands  = get_terraform_commands_that_need_vars()
    arguments = ["-var", "size=2", "-var-file", "only-in-the-cache.tfvars"]
  }
}
-- app/terragrunt.hcl --
include "root" { path = "../root.hcl" }
terraform {
  extra_arguments "replaced" {
    commands  = ["apply"]
    arguments = ["-auto-approve"]
  }
}
`)
	if flags := RunOf("app").Flags; !slices.Equal(flags, []string{"-var", "size=2"}) {
		t.Errorf("the flags are %q", flags)
	}
}
