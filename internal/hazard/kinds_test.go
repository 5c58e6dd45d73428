package hazard

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/plan"
)

func TestEveryKindIsDescribed(t *testing.T) {
	for _, kind := range Kinds() {
		_, problems := hclsyntax.ParseConfig([]byte(kind.Example), "", hcl.InitialPos)
		if kind.Summary == "" || kind.Detail == "" || kind.Example == "" || problems.HasErrors() {
			t.Errorf("%s: %+v, %v", kind.Name, kind, problems)
		}
	}
}

func TestDataLossAndProtection(t *testing.T) {
	const table, on, off = "aws_dynamodb_table.t", `deletion_protection_enabled = true`, `deletion_protection_enabled = false`
	const lost, both = "data-loss " + table, "deletion-protection " + table + ", data-loss " + table
	text := saved(replace("google_container_cluster.c", `name = "a"`, `name = "b"`))
	text.Plan.Form = plan.Text
	runScenarios(t, []scenario{
		{"replaced", saved(replace(table, on, on)), both},
		{"switched off in this plan", saved(replace(table, on, off)), both},
		{"switched off earlier", saved(replace(table, off, off)), lost},
		{"switched on in this plan", saved(replace(table, off, on)), lost},
		{"only switched off", saved(update(table, on, off)), ""},
		{"forgotten", saved(forget(table, on)), ""},
		{"replaced, the old one kept", saved(replace(table, on, on, func(c *plan.Change) { c.KeepsOld = true })), ""},
		{"delete is skipped", saved(remove("aws_cloudwatch_log_group.l", `skip_destroy = true`)), ""},
		{"on by default, and hidden", text, "deletion-protection google_container_cluster.c?"},
	})
}

func TestLostChild(t *testing.T) {
	const child, old = "aws_iam_role_policy_attachment.p", `role = "app"`
	role := replace("aws_iam_role.r", `name = "app"`, `name = "app"`)
	runScenarios(t, []scenario{
		{"unchanged", saved(role, keep(child, old)), "lost-child " + child},
		{"replaced too", saved(role, replace(child, old, old)), ""},
		{"of another parent", saved(role, keep(child, `role = "other"`)), ""},
		{"parent updated", saved(update("aws_iam_role.r", `name = "app"`, `name = "app"`), keep(child, old)), ""},
		{"linked again", saved(role, update("aws_iam_instance_profile.i", old, `role = unknown`)), ""},
	})
}

func TestRejectedUpdate(t *testing.T) {
	const db, rejected = "aws_db_instance.d", "rejected-update aws_db_instance.d"
	version := func(from, to string) Input {
		return saved(update(db, `engine_version = `+from, `engine_version = `+to))
	}
	runScenarios(t, []scenario{
		{"downgrade", version(`"15.10"`, `"15.4"`), rejected + "?"},
		{"upgrade", version(`"15.4"`, `"15.10"`), ""},
		{"prefix", version(`"15.4"`, `"15"`), ""},
		{"unknown", version(`"15.4"`, `unknown`), ""},
		{"smaller", saved(update(db, `allocated_storage = 100`, `allocated_storage = 20`)), rejected},
		{"larger", saved(update(db, `allocated_storage = 20`, `allocated_storage = 100`)), ""},
		{"smaller, but replaced", saved(replace("aws_ebs_volume.v", `size = 100`, `size = 20`)), "data-loss aws_ebs_volume.v"},
		{"in a block", saved(update("aws_instance.i", `root_block_device = [{ volume_size = 30 }]`, `root_block_device = [{ volume_size = 8 }]`)),
			"rejected-update aws_instance.i"},
	})
}
