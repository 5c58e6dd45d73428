package terragrunt

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/funcs"
	"github.com/tfblame/tfblame/internal/value"
)

// repository writes the files of an archive into a new working directory.
func repository(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte("-- .git/HEAD --\n"+archive)), "."); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, dir string, opts config.Options, planned map[string]cty.Value) *config.Config {
	t.Helper()
	cfg, err := Load(dir, opts, planned)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// wantInputs compares each input with its value and the place at which that is written.
func wantInputs(t *testing.T, cfg *config.Config, want map[string]string) {
	t.Helper()
	for name, wanted := range want {
		got := "unset"
		if input := cfg.VarFiles[0].Values[name]; input != nil {
			v, _ := input.Expr.Value(&hcl.EvalContext{Functions: funcs.Table(cfg)})
			at := bare(input.Expr).Range()
			got = fmt.Sprintf("%s at %s:%d", value.Render(v), at.Filename, at.Start.Line)
		}
		if !strings.HasPrefix(got, wanted) {
			t.Errorf("%s is %s, want %s", name, got, wanted)
		}
	}
}

func variables(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("variable %q {\n  type = any\n}\n", name)
	}
	return text
}

func TestInputsAreTracedToWhereTheyAreWritten(t *testing.T) {
	repository(t, `-- module/main.tf --
`+variables("team", "size", "region", "zones", "tags", "key", "note", "fallback", "doubled", "ignored", "top")+`variable "untyped" {}
-- live/root.hcl --
locals { owner = "ops" }
inputs = {
  team  = "blue"
  size  = 1
  zones = ["a"]
  tags  = { env = "prod" }
  key   = path_relative_to_include()
}
-- live/other.hcl --
inputs = { ignored = true }
-- live/region.hcl --
locals {
  name = "eu"
}
-- live/app/note.txt --
hello
-- live/app/terragrunt.hcl --
include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}
include "other" {
  path           = "../other.hcl"
  merge_strategy = "no_merge"
}
terraform { source = "${get_repo_root()}/module" }
locals { region = read_terragrunt_config(find_in_parent_folders("region.hcl")) }
inputs = {
  size     = 2
  region   = local.region.locals.name
  zones    = ["b"]
  tags     = { owner = include.root.locals.owner }
  note     = trimspace(file("note.txt"))
  fallback = try(local.missing, find_in_parent_folders("absent.hcl", "none"))
  doubled  = [for n in [1, 2] : n > 1 ? n * 2 : -n][1]
  untyped  = ["x"]
  top      = "${get_path_to_repo_root()} ${get_path_from_repo_root()}"
}
`)
	cfg := load(t, "live/app", config.Options{}, nil)
	wantInputs(t, cfg, map[string]string{
		"team": `"blue" at ../root.hcl:3`, "size": "2 at terragrunt.hcl:12", "region": `"eu" at ../region.hcl:2`,
		"zones": `["a", "b"]`, "tags": `{ env = "prod", owner = "ops" }`, "key": `"app"`, "note": `"hello"`,
		"fallback": `"none"`, "doubled": "4", "ignored": "unset", "untyped": `"[\"x\"]"`, "top": `"../.. live/app"`,
	})
	if file := cfg.Root.Variables["team"].Header.Filename; file != "../../module/main.tf" {
		t.Errorf("the module's file is named %s", file)
	}
}

func TestWhatOnlyARunGivesIsTakenFromThePlan(t *testing.T) {
	repository(t, `-- app/main.tf --
`+variables("network", "settings", "subnets", "port")+`-- app/terragrunt.hcl --
dependency "net" {
  config_path  = "../net"
  mock_outputs = { id = "net-mock", subnet = "subnet-mock" }
}
dependency "db" {
  config_path  = "../db"
  mock_outputs = { port = 5432 }
}
inputs = {
  network  = dependency.net.outputs.id
  settings = { stage = get_env("STAGE"), fixed = 1 }
  subnets  = ["id/${dependency.net.outputs.subnet}"]
  port     = dependency.db.outputs.port
}
`)
	planned := map[string]cty.Value{
		"network": cty.StringVal("net-mock"), "subnets": cty.TupleVal([]cty.Value{cty.StringVal("id/subnet-mock")}), "port": cty.NumberIntVal(5432),
		"settings": cty.ObjectVal(map[string]cty.Value{"stage": cty.StringVal("dev"), "fixed": cty.NumberIntVal(1)}),
	}
	cfg := load(t, "app", config.Options{}, planned)
	wantInputs(t, cfg, map[string]string{"network": `"net-mock" at terragrunt.hcl:10`, "settings": `{ fixed = 1, stage = "dev" }`})
	var supplies, mocked []string
	for _, supply := range cfg.VarFiles[0].Supplied {
		supplies = append(supplies, strings.TrimSpace(supply.From+" "+supply.Unit+" "+supply.Output))
	}
	for _, want := range []string{"dependency.net.outputs.id ../net id", "the environment variable STAGE"} {
		if !slices.Contains(supplies, want) {
			t.Errorf("%q is not among %q", want, supplies)
		}
	}
	for _, mock := range cfg.Terragrunt.Mocks {
		mocked = append(mocked, mock.Variable)
	}
	// A number that is the same as its mock may well be the real output.
	if !slices.Equal(mocked, []string{"network", "subnets"}) {
		t.Errorf("the mocks reach %v", mocked)
	}

	planned["network"] = cty.StringVal("vpc-1")
	if mocks := load(t, "app", config.Options{}, planned).Terragrunt.Mocks; len(mocks) > 0 {
		t.Errorf("a dependency that has outputs gives the mocks %v", mocks)
	}
}

func TestARemoteSourceIsReadFromTheCache(t *testing.T) {
	repository(t, `-- app/terragrunt.hcl --
terraform {
  source = "git::https://example.com/modules.git//app?ref=v1"
  extra_arguments "files" {
    commands           = ["plan"]
    arguments          = ["-var-file=${get_terragrunt_dir()}/prod.tfvars"]
    optional_var_files = ["absent.tfvars"]
  }
}
generate "extra" {
  path     = "extra.tf"
  contents = "variable \"generated\" {}"
}
-- app/prod.tfvars --
size = 2
`)
	if _, err := Load("app", config.Options{}, nil); !errors.Is(err, ErrNotDownloaded) {
		t.Fatalf("with no cache the error is %v", err)
	}
	cache := filepath.Join("app", cacheName, "unit", "source", "app")
	if err := txtar.Write(txtar.Parse([]byte("-- terragrunt.hcl --\n-- main.tf --\n"+variables("size"))), cache); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"app", cache} {
		cfg := load(t, dir, config.Options{}, nil)
		if cfg.Terragrunt.WorkingDir != cache || !config.InSource(cfg.Root.Variables["size"].Header.Filename) {
			t.Errorf("from %s, size lies in %s of %s", dir, cfg.Root.Variables["size"].Header.Filename, cfg.Terragrunt.WorkingDir)
		}
		if at := cfg.Root.Variables["generated"].Header; at.Filename != unitFile || at.Start.Line != 11 {
			t.Errorf("a generated block lies at %v", at)
		}
		if file := cfg.VarFiles[len(cfg.VarFiles)-1]; file.Name != "prod.tfvars" || !file.Given {
			t.Errorf("the last file of variables is %+v", file)
		}
	}
}

func TestFilesThatNameThemselvesEnd(t *testing.T) {
	repository(t, "-- app/main.tf --\n"+variables("a", "b")+`-- app/terragrunt.hcl --
include { path = find_in_parent_folders() }
locals {
  a = local.a
  b = read_terragrunt_config("terragrunt.hcl").locals.b
}
inputs = local
`)
	cfg := load(t, "app", config.Options{}, nil)
	wantInputs(t, cfg, map[string]string{"a": value.Render(value.Unknown), "b": value.Render(value.Unknown)})
	if len(cfg.Warnings) != 1 || !strings.Contains(cfg.Warnings[0], "this include is left out") {
		t.Errorf("the warnings are %q", cfg.Warnings)
	}
}

const nestedStacks = `-- module/main.tf --
variable "size" {}
variable "team" {}
variable "network" {}
variable "region" {}
-- catalog/app/extra.tf --
variable "extra" {}
-- catalog/app/terragrunt.hcl --
terraform { source = "${get_repo_root()}/module" }
inputs = {
  size   = values.size
  team   = "blue"
  region = "nowhere"
}
-- catalog/service/terragrunt.stack.hcl --
locals { region = "eu" }
unit "net" {
  source = "git::https://example.com/units.git//net"
  path   = "net"
}
unit "app" {
  source                  = "${get_repo_root()}/catalog/app"
  path                    = "app"
  no_dot_terragrunt_stack = true
  values                  = { size = values.app_size }
  autoinclude {
    dependency "net" { config_path = unit.net.path }
    inputs = {
      region  = local.region
      network = dependency.net.outputs.id
    }
  }
}
-- live/terragrunt.stack.hcl --
stack "service" {
  source = "../catalog/service"
  path   = "service"
  values = { app_size = "small" }
}
-- live/.terragrunt-stack/service/app/terragrunt.hcl --
`

const generatedApp = "live/.terragrunt-stack/service/app"

func TestAGeneratedUnitIsTracedToItsStackFiles(t *testing.T) {
	repository(t, nestedStacks)
	cfg := load(t, generatedApp, config.Options{}, map[string]cty.Value{"network": cty.StringVal("vpc-1")})
	wantInputs(t, cfg, map[string]string{
		"size":   `"small" at ../../../terragrunt.stack.hcl:4`,
		"team":   `"blue" at ../../../../catalog/app/terragrunt.hcl:4`,
		"region": `"eu" at ../../../../catalog/service/terragrunt.stack.hcl:1`,
	})
	if supply := cfg.VarFiles[0].Supplied[cfg.VarFiles[0].Values["network"].Expr.Range()]; supply.Unit != "../.terragrunt-stack/net" {
		t.Errorf("the network comes from %+v", supply)
	}
	if file := cfg.Root.Variables["extra"].Header.Filename; file != "../../../../catalog/app/extra.tf" {
		t.Errorf("the unit's own file is named %s", file)
	}
}

// movedFiles stands for a revision: it has the repository's files in another place, and no generated one.
type movedFiles struct {
	config.Disk
	from, to string
}

func (m movedFiles) Open(name string) (io.ReadCloser, error) {
	return m.Disk.Open(strings.Replace(name, m.from, m.to, 1))
}

func (m movedFiles) List(dir string) (files, dirs []string, err error) {
	return m.Disk.List(strings.Replace(dir, m.from, m.to, 1))
}

func TestAnEarlierRevisionIsReadThroughItsFiles(t *testing.T) {
	repository(t, strings.Replace(nestedStacks, `"small"`, `"tiny"`, 1))
	earlier, _ := os.Getwd()
	if err := os.Remove(filepath.Join(generatedApp, unitFile)); err != nil {
		t.Fatal(err)
	}
	repository(t, nestedStacks)
	now, _ := os.Getwd()
	files := movedFiles{config.Disk(filepath.Join(earlier, generatedApp)), filepath.ToSlash(now), filepath.ToSlash(earlier)}
	wantInputs(t, load(t, generatedApp, config.Options{Files: files}, nil), map[string]string{"size": `"tiny"`})
}

func TestGeneratedFilesStandInWhereNoStackFileIsAtHand(t *testing.T) {
	repository(t, "-- app/main.tf --\n"+variables("size", "region")+`-- app/terragrunt.hcl --
inputs = { size = values.size, region = "nowhere" }
-- app/terragrunt.values.hcl --
size = 3
-- app/terragrunt.autoinclude.hcl --
inputs = { region = "eu" }
`)
	wantInputs(t, load(t, "app", config.Options{}, nil), map[string]string{
		"size": "3 at terragrunt.values.hcl:1", "region": `"eu" at terragrunt.autoinclude.hcl:1`,
	})
}
