package callers_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfblame/tfblame/internal/callers"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
)

const tree = `-- repo/modules/app/main.tf --
resource "terraform_data" "app" {}
-- repo/modules/wrapper/main.tf --
module "app" { source = "../app" }
-- repo/envs/own/main.tf --
module "app" { source = "../../modules/app" }
-- repo/envs/deep/main.tf --
module "wrapper" { source = "../../modules/wrapper" }
-- repo/envs/apart/main.tf --
resource "terraform_data" "apart" {}
-- repo/live/unit/terragrunt.hcl --
terraform { source = "../../modules//app" }
-- repo/many/main.tf --
variable "size" {}
-- repo/many/blue.tfvars --
size = 1
-- repo/many/green.tfvars --
size = 2
`

func finder(t *testing.T, dir string) *callers.Finder {
	t.Helper()
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return &callers.Finder{Config: cfg}
}

func want(t *testing.T, got []string, names ...string) {
	t.Helper()
	if diff := cmp.Diff(names, got); diff != "" {
		t.Errorf("the callers (-want +got):\n%s", diff)
	}
}

func TestRootsThatLoadAFile(t *testing.T) {
	top := filepath.Join(casefile.Parse("", tree).Unpack(t), "repo")
	own := filepath.Join(top, "envs/own")
	want(t, finder(t, own).Of("../../modules/app/main.tf", true), "root ../deep", "root ../../live/unit")
	want(t, finder(t, own).Of("main.tf", true))

	if err := errors.Join(os.Mkdir(filepath.Join(top, ".git"), 0o755), os.Symlink("../envs/apart/main.tf", filepath.Join(top, "many/linked.tf"))); err != nil {
		t.Skip(err)
	}
	want(t, finder(t, filepath.Join(top, "envs/apart")).Of("main.tf", true), "root ../../many")
}

func TestOtherStatesOfTheRoot(t *testing.T) {
	f := finder(t, filepath.Join(casefile.Parse("", tree).Unpack(t), "repo/many"))
	want(t, f.Of("main.tf", true), "the stacks of blue.tfvars, green.tfvars")
	want(t, f.Of("blue.tfvars", true))
	f.Workspaces = func(ask bool) ([]string, error) {
		if ask {
			return nil, errors.New("no access")
		}
		return []string{"green"}, nil
	}
	want(t, f.Of("main.tf", false), "workspace green")
	want(t, f.Of("main.tf", true), "any other workspace (no access)")
}
