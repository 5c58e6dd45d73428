package risk

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/plan"
)

func TestMoreSourcesAreNoRenumbering(t *testing.T) {
	const sg = "aws_security_group"
	loosens(t, sg, group("tcp 22 22 192.0.2.1/32"), group("tcp 22 22 192.0.2.7/32 192.0.2.9/32"), "network: ingress now allows tcp 22 from 192.0.2.7/32 and 192.0.2.9/32")
	check(t, "network: ingress now allows tcp 80 from 198.51.100.0/24", change(sg, group("tcp 80 90 192.0.2.0/24"), group("tcp 80 80 192.0.2.0/24 198.51.100.0/24")))
	harmless(t, sg, group("tcp 22 22 192.0.2.1/32 192.0.2.2/32"), group("tcp 22 22 192.0.2.7/32 192.0.2.9/32"))
	check(t, "network: The rule now allows all traffic from 0.0.0.0-0.0.0.0", change("azurerm_mssql_firewall_rule",
		`{'start_ip_address': '192.0.2.1', 'end_ip_address': '192.0.2.1'}`, `{'start_ip_address': '0.0.0.0', 'end_ip_address': '0.0.0.0'}`))
	loosens(t, sg, `{'ingress': [{'protocol': 'tcp', 'from_port': 80, 'to_port': 80, 'self': true}]}`,
		`{'ingress': [{'protocol': '-1', 'from_port': 0, 'to_port': 0, 'self': true}]}`, "network: ingress now allows all traffic from its own group")
}

func TestANewRuleOnAReplacedGroup(t *testing.T) {
	ssh := change("aws_security_group_rule.ssh", "", "{'type': 'ingress', 'security_group_id': '?', "+rule("tcp 22 22 0.0.0.0/0")+"}")
	replaced := change("aws_security_group.a", `{'id': 'sg-1'}`, `{'id': '?'}`)
	replaced.Action = plan.Replace
	check(t, "network: The rule now allows tcp 22 from 0.0.0.0/0", ssh, replaced)
	check(t, "", ssh, replaced, change("aws_security_group.b", "", `{'id': '?'}`))
}

func TestAParentIsNotTakenForItsNamesake(t *testing.T) {
	const app = `{'name': 'app'}`
	all := change("aws_iam_role_policy", "", strings.Replace(policy(`'Action': 's3:*'`), "'bucket': 'b'", "'role': 'app'", 1))
	check(t, "", all, change("aws_iam_role", "", app), change("aws_sqs_queue", app, app))
	check(t, "wildcard: policy now allows 's3:*'", all, change("aws_sqs_queue", "", app))

	const member = `'member': 'user:a', 'role': 'roles/storage.objectViewer'}`
	check(t, "", change("google_storage_bucket_iam_member", "", `{'bucket': 'a', `+member), change("google_storage_bucket_iam_member.old", `{'bucket': 'b/a', `+member, ""))
}

func TestSettingsThatGo(t *testing.T) {
	const guard, on = "aws_s3_account_public_access_block", `{'block_public_acls': true}`
	check(t, "public: block_public_acls was true, and is no longer set", change(guard, on, ""))
	check(t, "", change(guard, on, ""), change(guard+".renamed", "", on))
	check(t, "encryption: enabled was true, and is no longer set", change("aws_ebs_encryption_by_default", `{'enabled': true}`, ""))
	check(t, "backup: versioning_configuration.status was 'Enabled', and is no longer set",
		change("aws_s3_bucket_versioning", `{'bucket': 'b', 'versioning_configuration': [{'status': 'Enabled'}]}`, ""))
}

func TestBindings(t *testing.T) {
	const member = "google_project_iam_member"
	grant := func(who, role string) string {
		return `{'project': 'p', 'member': '` + who + `', 'role': 'roles/` + role + `'}`
	}
	held := func(name, who, role string) *plan.Change {
		return change(member+"."+name, grant(who, role), grant(who, role))
	}
	check(t, "wildcard: role becomes 'roles/owner'", change(member, "", grant("b", "owner")), held("a", "a", "owner"), held("b", "b", "viewer"))
	check(t, "public: member lets in everyone, as 'allUsers'", change(member, "", grant("allUsers", "run.admin")), held("a", "allUsers", "run.invoker"))
	check(t, "principal: member gains 'b'", change(member, "", grant("b", "run.admin")), held("a", "allUsers", "run.invoker"))
	loosens(t, member, grant("a", "viewer"), grant("a", "editor"), "wildcard: role goes from 'roles/viewer' to 'roles/editor'")
	check(t, "", change(member, grant("a", "owner"), grant("a", "editor")))

	onTopic := change("google_pubsub_topic_iam_member", "", `{'project': 'p', 'topic': 't', 'member': 'allUsers'}`)
	check(t, "public: member lets in everyone, as 'allUsers'", onTopic)
	check(t, "", onTopic, change("google_pubsub_topic", "", `{'name': 't'}`))

	data := func(role, members string) string {
		return `{'policy_data': '{\'bindings\': [{\'role\': \'roles/` + role + `\', \'members\': [` + strings.ReplaceAll(members, "'", `\'`) + `]}]}'}`
	}
	const whole = "google_project_iam_policy"
	loosens(t, whole, data("viewer", `'a'`), data("viewer", `'a', 'b'`), "principal: policy_data now lets in 'b'")
	loosens(t, whole, data("viewer", `'a'`), data("viewer", `'a', 'allUsers'`), "public: policy_data now allows everyone 'roles/viewer'")
	loosens(t, whole, data("viewer", `'a'`), data("owner", `'a'`), "wildcard: policy_data now allows 'roles/owner'")
}

func TestPoliciesThatLoosenQuietly(t *testing.T) {
	const get, deny = `'Action': 's3:GetObject'`, `'Effect': 'Deny', 'Action': 's3:*'`
	org := func(operator string) string {
		return get + `, 'Principal': '*', 'Condition': {'` + operator + `': {'org': 'o-1'}}`
	}
	for _, test := range [][3]string{
		{policy(org("StringEquals")), policy(org("StringNotEquals")), "protection: policy eases a condition to 'StringNotEquals org'"},
		{policy(org("StringEquals")), policy(org("StringEqualsIfExists")), "protection: policy eases a condition to 'StringEqualsIfExists org'"},
		{policy(get + `, 'Principal': {'AWS': 'a'}`), policy(get + `, 'NotPrincipal': {'AWS': 'a'}`), "public: policy now allows everyone 's3:GetObject'"},
		{policy(get), policy(get, `'Action': 's3:DeleteBucket', 'Resource': 'arn:aws:s3:::*'`), "wildcard: policy now applies to 'arn:aws:s3:::*'"},
		{policy(deny + `, 'Resource': '*'`), policy(deny + `, 'Resource': 'a'`), "protection: policy has fewer cases in which it denies 's3:*'"},
		{policy(deny), policy(deny + `, 'Condition': {'Bool': {'x': 'true'}}`), "protection: policy has fewer cases in which it denies 's3:*'"},
	} {
		loosens(t, "acme_policy", test[0], test[1], test[2])
	}
	harmless(t, "acme_policy", policy(deny+`, 'Resource': ['a', 'a/*']`), policy(deny+`, 'Resource': ['b', 'b/*']`))
	harmless(t, "acme_policy", policy(deny+`, 'Resource': ['a', 'b']`), policy(deny+`, 'Resource': 'a'`, deny+`, 'Resource': 'b'`))
}

func TestEachCloudsOwnWords(t *testing.T) {
	lifecycle := func(action, age string) string {
		return `{'lifecycle_rule': [{'action': [{'type': '` + action + `'}], 'condition': [{'age': ` + age + `}]}]}`
	}
	vault := func(rules string) string {
		return `{'network_acls': [{'default_action': 'Deny', 'ip_rules': [` + rules + `]}]}`
	}
	for _, test := range [][4]string{
		{"google_storage_bucket", lifecycle("Delete", "365"), lifecycle("Delete", "30"), "retention: lifecycle_rule.condition.age falls from 365 to 30"},
		{"google_storage_bucket", `{'lifecycle_rule': []}`, lifecycle("Delete", "30"), "retention: lifecycle_rule.condition.age becomes 30, where there was no limit"},
		{"google_storage_bucket", `{'retention_policy': [{'retention_period': 9}]}`, `{'retention_policy': []}`, "protection: retention_policy is removed"},
		{"azurerm_key_vault", vault(""), vault("'192.0.2.7'"), "network: network_acls.ip_rules gains '192.0.2.7'"},
		{"aws_lb_listener", `{'protocol': 'HTTPS'}`, `{'protocol': 'HTTP'}`, "encryption: protocol goes from 'HTTPS' to 'HTTP'"},
		{"aws_iam_role", `{'permissions_boundary': 'b'}`, `{'permissions_boundary': null}`, "protection: permissions_boundary was 'b', and is no longer set"},
		{
			"aws_iam_role", `{'managed_policy_arns': []}`, `{'managed_policy_arns': ['a', 'arn:aws:iam::aws:policy/AdministratorAccess']}`,
			"wildcard: managed_policy_arns gains 'arn:aws:iam::aws:policy/AdministratorAccess'",
		},
		{"aws_db_snapshot", `{'shared_accounts': []}`, `{'shared_accounts': ['all']}`, "public: shared_accounts lets in everyone, as 'all'"},
	} {
		loosens(t, test[0], test[1], test[2], test[3])
	}
	harmless(t, "google_storage_bucket", lifecycle("SetStorageClass", "365"), lifecycle("SetStorageClass", "30"))
}
