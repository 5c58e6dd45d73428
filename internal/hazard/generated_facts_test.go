package hazard

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

func TestDataAndItsGuards(t *testing.T) {
	const (
		table  = "google_bigquery_table.a"
		volume = "google_netapp_volume.a"
	)
	runScenarios(t, []scenario{
		{"a labelled store", saved(remove("aws_redshiftserverless_namespace.a", ``)), "data-loss aws_redshiftserverless_namespace.a?"},
		{"a store that its source states", saved(remove("aws_dynamodb_table.a", ``)), "data-loss aws_dynamodb_table.a"},
		{"an Azure volume", saved(remove("azurerm_netapp_volume.a", ``)), "data-loss azurerm_netapp_volume.a?"},
		{"ONTAP's data is in its volumes", saved(remove("aws_fsx_ontap_file_system.a", ``), remove("aws_fsx_ontap_volume.a", ``)),
			"data-loss aws_fsx_ontap_volume.a?"},
		{"DELETE", saved(remove(table, `deletion_policy = "DELETE", deletion_protection = false`)), "data-loss " + table + "?"},
		{"a view", saved(remove(table, `view = [{query = "select 1"}], deletion_protection = false`)), ""},
		{"an external table", saved(remove(table, `type = "EXTERNAL", deletion_protection = false`)), ""},
		{"a table that is no view", saved(remove(table, `type = "TABLE", view = [], deletion_protection = false`)), "data-loss " + table + "?"},
		{"a read replica", saved(remove("aws_db_instance.a", `replicate_source_db = "main"`)), ""},
		{"a promoted replica", saved(remove("aws_db_instance.a", `replicate_source_db = ""`)), "data-loss aws_db_instance.a"},
		{"a log bucket that cannot be deleted", saved(remove("google_logging_project_bucket_config.a", `bucket_id = "_Default"`)), ""},
		{"PREVENT", saved(remove(volume, `deletion_policy = "PREVENT"`)), "deletion-protection " + volume},
		{"PREVENT on a written store", saved(remove("google_storage_bucket.a", `deletion_policy = "PREVENT"`)), "deletion-protection google_storage_bucket.a"},
		{"ABANDON", saved(remove(volume, `deletion_policy = "ABANDON"`)), ""},
		{"ABANDON comes too late", saved(replace(volume, `name = "a", deletion_policy = "DELETE"`, `name = "b", deletion_policy = "ABANDON"`)),
			"data-loss " + volume + "?"},
		{"ABANDON leaves the name taken", saved(replace(volume, `name = "a", deletion_policy = "ABANDON"`, `name = "a", deletion_policy = "ABANDON"`)),
			"name-collision " + volume + "?"},
		{"also at another address", saved(remove(volume, `name = "a", deletion_policy = "ABANDON"`), create("google_netapp_volume.b", `name = "a"`)),
			"name-collision google_netapp_volume.b?"},
		{"ABANDON takes no child along", saved(remove("google_pubsub_topic.a", `name = "t", id = "t", deletion_policy = "ABANDON"`),
			keep("google_pubsub_topic_iam_member.a", `topic = "t"`)), ""},
		{"a flag known by its name", saved(remove("aws_docdb_global_cluster.a", `deletion_protection = true`)), "deletion-protection aws_docdb_global_cluster.a?"},
		{"that flag off", saved(remove("aws_docdb_global_cluster.a", `deletion_protection = false`)), ""},
		{"a guard that is no flag", saved(remove("aws_verifiedpermissions_policy_store.a", `deletion_protection = "ENABLED"`)),
			"deletion-protection aws_verifiedpermissions_policy_store.a?"},
		{"a flag that guards other objects", saved(remove("aws_launch_template.a", `disable_api_termination = true`)), ""},
	})
}

func TestGeneratedNames(t *testing.T) {
	again := func(address, attributes string) Input {
		return saved(replace(address, attributes, attributes, createFirst))
	}
	rule := func(group string) string {
		return `name = "ssh", resource_group_name = "g", network_security_group_name = "` + group + `"`
	}
	manifest := func(kind string) string {
		return `manifest = {apiVersion = "v1", kind = "` + kind + `", metadata = {name = "web"}}`
	}
	const record = `name = "www", type = "A", zone_id = "Z1"`
	runScenarios(t, []scenario{
		{"the provider checks for it", again("azurerm_network_security_rule.a", rule("web")), "name-collision azurerm_network_security_rule.a"},
		{"under another parent", saved(keep("azurerm_network_security_rule.a", rule("web")), create("azurerm_network_security_rule.b", rule("db"))), ""},
		{"from an id format", again("google_compute_route.a", `name = "out", project = "p"`), "name-collision google_compute_route.a?"},
		{"in another project", saved(keep("google_compute_route.a", `name = "out", project = "p"`), create("google_compute_route.b", `name = "out", project = "q"`)), ""},
		{"from an identifier", again("aws_athena_workgroup.a", `name = "w"`), "name-collision aws_athena_workgroup.a?"},
		{"from the rule of Kubernetes", again("kubernetes_role_v1.a", `metadata = [{name = "r", namespace = "n"}]`), "name-collision kubernetes_role_v1.a?"},
		{"a manifest", again("kubernetes_manifest.a", manifest("Service")), "name-collision kubernetes_manifest.a"},
		{"a manifest of another kind", saved(keep("kubernetes_manifest.a", manifest("Service")), create("kubernetes_manifest.b", manifest("Pod"))), ""},
		{"a patch of another object", again("kubernetes_labels.a", `metadata = [{name = "r"}]`), ""},
		{"a name that need not be unique", again("aws_api_gateway_rest_api.a", `name = "api"`), ""},
		{"a create that overwrites", again("aws_cloudwatch_metric_alarm.a", `alarm_name = "cpu"`), ""},
		{"an Azure create that does not look first", again("azurerm_frontdoor_rules_engine.a", `name = "r"`), ""},
		{"a request that is gone after its create", again("kubernetes_certificate_signing_request_v1.a", `metadata = [{name = "r"}]`), ""},
		{"a number for a name", again("aws_network_acl_rule.a", `rule_number = 100, network_acl_id = "n"`), "name-collision aws_network_acl_rule.a?"},
		{"a record", again("aws_route53_record.a", record), "name-collision aws_route53_record.a?"},
		{"a record that may overwrite", again("aws_route53_record.a", record+`, allow_overwrite = true`), ""},
	})
}

func TestGeneratedBlockings(t *testing.T) {
	const network = `self_link = "https://www.googleapis.com/compute/v1/projects/p/global/networks/n"`
	firewall := keep("google_compute_firewall.a", `network = "https://www.googleapis.com/compute/v1/projects/p/global/networks/n"`)
	runScenarios(t, []scenario{
		{"Google", saved(remove("google_compute_network.a", network), firewall), "blocked-destroy google_compute_network.a?"},
		{"an abandoned network", saved(remove("google_compute_network.a", network+`, deletion_policy = "ABANDON"`), firewall), ""},
		{"AWS", saved(remove("aws_memorydb_acl.a", `name = "n"`), keep("aws_memorydb_cluster.a", `acl_name = "n"`)), "blocked-destroy aws_memorydb_acl.a?"},
		{"Azure", saved(remove("azurerm_service_plan.a", `id = "/p"`), keep("azurerm_linux_web_app.a", `service_plan_id = "/P"`)), "blocked-destroy azurerm_service_plan.a?"},
		{"a reference that holds nothing", saved(remove("google_compute_snapshot.a", `self_link = "s"`), keep("google_compute_disk.a", `snapshot = "s"`)),
			"data-loss google_compute_snapshot.a?"},
	})
}

// emptyBlocks is a configuration that sets no argument.
type emptyBlocks struct{ Values }

func (emptyBlocks) Argument(addr.Instance, string) cty.Value { return value.Null }

func (emptyBlocks) Pending(addr.Instance, plan.Path) (hcl.Range, bool) { return hcl.Range{}, false }

func TestANameThatTextHidesMayNotBeSet(t *testing.T) {
	inText := func(address string) Input {
		in := saved(replace(address, `id = "1"`, `id = unknown`, createFirst))
		in.Plan.Form, in.Values = plan.Text, emptyBlocks{}
		return in
	}
	runScenarios(t, []scenario{
		{"it has none", inText("google_access_context_manager_service_perimeter_egress_policy.a"), ""},
		{"the provider made one up, and keeps it", inText("aws_docdb_subnet_group.a"), "name-collision aws_docdb_subnet_group.a?"},
	})
}
