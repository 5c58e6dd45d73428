package identity_test

import (
	"fmt"
	"testing"

	"github.com/tfblame/tfblame/internal/identity"
	"github.com/tfblame/tfblame/internal/plan"
)

func TestShifts(t *testing.T) {
	counted := func(list, body string) string {
		return `locals { list = ` + list + ` }; resource "terraform_data" "d" {; count = length(local.list); ` + body + `; };`
	}
	const wholeElement = "input = local.list[count.index]"
	const firstLeaves = `
		~ terraform_data.d[0] {before = {id = "0", input = "a"}, after = {id = "0", input = "b"}}
		~ terraform_data.d[1] {before = {id = "1", input = "b"}, after = {id = "1", input = "c"}}
		- terraform_data.d[2] {before = {id = "2", input = "c"}}
	`
	const slideDown = "terraform_data.d[1] > terraform_data.d[0] slides\nterraform_data.d[2] > terraform_data.d[1] slides\n"
	tell(t, map[string]story{
		"updates in place":        {main: counted(`["b", "c"]`, wholeElement), changes: firstLeaves, want: slideDown},
		"without a configuration": {changes: firstLeaves, want: slideDown},
		"a sorted list":           {main: counted(`sort(["c", "b"])`, wholeElement), changes: firstLeaves, want: slideDown},
		"the keys of a map":       {main: counted(`keys({b = 1, c = 2})`, wholeElement), changes: firstLeaves, want: slideDown},
		"a split string":          {main: counted(`split(",", "b,c")`, wholeElement), changes: firstLeaves, want: slideDown},
		"an offset": {
			main: counted(`[0, 1]`, `input = "n${count.index + 1}"`),
			changes: `
				~ terraform_data.d[0] {before = {input = "n0"}, after = {input = "n1"}}
				~ terraform_data.d[1] {before = {input = "n1"}, after = {input = "n2"}}`,
		},
		"a size that another element had": {
			main: counted(`[{app = "a", size = 2}]`, wholeElement),
			changes: `
				~ terraform_data.d[0] {before = {input = {app = "a", size = 1}}, after = {input = {app = "a", size = 2}}}
				- terraform_data.d[1] {before = {input = {app = "b", size = 2}}}`,
		},
		"the same in plan text, which hides the name": {
			form: plan.Text,
			main: counted(`[{app = "a", size = 2}]`, wholeElement),
			changes: `
				~ terraform_data.d[0] {before = {input = {size = 1}}, after = {input = {size = 2}}}
				- terraform_data.d[1] {before = {input = {app = "b", size = 2}}}`,
		},
		"a renamed block follows its user": {
			main: counted(`["b"]`, "input = {app = local.list[count.index], held = random_id.y[count.index].hex}") + `resource "random_id" "y" {; count = 1; byte_length = 4; }`,
			changes: `
				- random_id.x[0] {before = {byte_length = 4, hex = "aaaaaaaa"}}
				- random_id.x[1] {before = {byte_length = 4, hex = "bbbbbbbb"}}
				+ random_id.y[0] {after = {byte_length = 4, hex = unknown}}
				~ terraform_data.d[0] {before = {input = {app = "a", held = "aaaaaaaa"}}, after = {input = {app = "b", held = unknown}}}
				- terraform_data.d[1] {before = {input = {app = "b", held = "bbbbbbbb"}}}`,
			want: "terraform_data.d[1] > terraform_data.d[0] slides\nrandom_id.x[1] > random_id.y[0] by users",
		},
		"a module instance slides as a whole": {
			main:  `locals { list = ["b"] }; module "m" {; source = "./child"; count = length(local.list); app = local.list[count.index]; }`,
			child: `variable "app" {}; resource "random_id" "k" { byte_length = 4 }; resource "terraform_data" "d" { input = {app = var.app, held = random_id.k.hex} }`,
			changes: `
				= module.m[0].random_id.k {before = {byte_length = 4, hex = "aaaaaaaa"}}
				~ module.m[0].terraform_data.d {before = {input = {app = "a", held = "aaaaaaaa"}}, after = {input = {app = "b", held = "aaaaaaaa"}}}
				- module.m[1].random_id.k {before = {byte_length = 4, hex = "bbbbbbbb"}}
				- module.m[1].terraform_data.d {before = {input = {app = "b", held = "bbbbbbbb"}}}`,
			want: "module.m[1].random_id.k > module.m[0].random_id.k slides\nmodule.m[1].terraform_data.d > module.m[0].terraform_data.d slides",
		},
	})
}

func TestShiftNamesTheEditsBesideIt(t *testing.T) {
	found := identity.Find(story{
		main: `locals { list = ["new", "a"] }; resource "aws_iam_role" "r" {; count = length(local.list); name = local.list[count.index]
			description = "number ${count.index}"; tags = {Team = "blue"}; }`,
		changes: `
			! aws_iam_role.r[0] {before = {name = "a", description = "number 0", tags = {Team = "red"}}, after = {name = "new", description = "number 0", tags = {Team = "blue"}}}
			+ aws_iam_role.r[1] {after = {name = "a", description = "number 1", tags = {Team = "blue"}}}`,
	}.input(t))
	if len(found.Shifts) != 1 || len(found.Shifts[0].Pairs) != 1 {
		t.Fatalf("got %v", describe(found))
	}
	shift := found.Shifts[0]
	if pair := shift.Pairs[0]; fmt.Sprint(pair.Edited) != "[tags.Team]" || pair.Evidence != identity.UniqueName || !shift.Resized || len(shift.Affected) != 2 {
		t.Errorf("got %+v", shift)
	}
}

func TestWhatPlanTextHidesInABlockIsNoEditBesideAShift(t *testing.T) {
	found := identity.Find(story{
		form: plan.Text,
		main: `locals { list = ["new", "a"] }; resource "kubernetes_service_account_v1" "r" {; count = length(local.list)
			metadata {; name = local.list[count.index]; namespace = "shop"; }; }`,
		changes: `
			! kubernetes_service_account_v1.r[0] {before = {metadata = [{name = "a"}]}, after = {metadata = [{name = "new"}]}}
			+ kubernetes_service_account_v1.r[1] {after = {metadata = [{name = "a", namespace = "shop"}]}}`,
	}.input(t))
	if len(found.Shifts) != 1 || len(found.Shifts[0].Pairs) != 1 || len(found.Shifts[0].Pairs[0].Edited) > 0 {
		t.Errorf("got %+v", found.Shifts)
	}
}
