package check

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

func TestOwnersGoByInstanceAndByThePlansInputs(t *testing.T) {
	cfg, err := config.Load(unpack(t, `-- main.tf --
		variable "role" { default = "other" }
		resource "google_project_iam_binding" "it" {
			for_each = toset(["a", "b"])
			project  = "p"
			role     = each.key
		}
		resource "google_project_iam_member" "it" {
			project = "p"
			role    = var.role
		}
		resource "aws_route_table" "it" {
			count = 2
			route { cidr_block = "0.0.0.0/0" }
		}
		resource "aws_route" "it" { route_table_id = aws_route_table.it[1].id }
	`), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := &plan.Plan{Form: plan.Saved, Variables: map[string]cty.Value{"role": cty.StringVal("a")}}
	owners := NewOwners(cfg, facts.Builtin(), graph.New(cfg), trace.New(cfg, p))
	for address, want := range map[string]string{
		`google_project_iam_binding.it["a"]`: "google_project_iam_member.it: members of the role",
		`google_project_iam_binding.it["b"]`: "",
		`google_project_iam_member.it`:       `google_project_iam_binding.it["a"]: members of the role`,
		`aws_route_table.it[0]`:              "",
		`aws_route_table.it[1]`:              "aws_route.it: route",
		`aws_route.it`:                       "aws_route_table.it[1]: route",
	} {
		instance, _ := addr.ParseInstance(address)
		got := ""
		for _, other := range owners.Of(instance) {
			if other.Rival != nil {
				got += fmt.Sprint(other.Instance, ": ", other.Rival.Owns)
			} else {
				got += fmt.Sprint(other.Instance, ": ", other.Ownership.Argument)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
