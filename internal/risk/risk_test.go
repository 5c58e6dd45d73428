package risk

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

// object reads JSON in which ' stands for ", and "?" for a value that is known only after apply.
func object(text string) *plan.Object {
	if text == "" {
		return nil
	}
	v, ok := value.FromJSON(strings.ReplaceAll(text, "'", `"`))
	if !ok {
		panic("not JSON: " + text)
	}
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.RawEquals(cty.StringVal("?")) {
			return value.Unknown, nil
		}
		return part, nil
	})
	return plan.NewObject(v)
}

// change makes the change between two objects. An address may be just a type.
func change(address, before, after string) *plan.Change {
	if !strings.Contains(address, ".") {
		address += ".this"
	}
	instance, err := addr.ParseInstance(address)
	if err != nil {
		panic(err)
	}
	c := &plan.Change{Addr: instance, Action: plan.Update, Before: object(before), After: object(after)}
	switch {
	case before == "":
		c.Action = plan.Create
	case after == "":
		c.Action = plan.Delete
	case before == after:
		c.Action = plan.NoOp
	}
	return c
}

func finder(p *plan.Plan) *Finder {
	return NewFinder(p, index.New(p, facts.Builtin()), secret.New(nil, p, facts.Builtin()))
}

func risksOf(p *plan.Plan) string {
	var found []string
	f := finder(p)
	for _, c := range p.Changes {
		if c.Action != plan.NoOp {
			for _, r := range f.Of(c, nil) {
				found = append(found, string(r.Kind)+": "+strings.ReplaceAll(r.Summary, `"`, "'"))
			}
		}
	}
	return strings.Join(found, "; ")
}

func check(t *testing.T, want string, changes ...*plan.Change) {
	t.Helper()
	if got := risksOf(&plan.Plan{Form: plan.Saved, Changes: changes}); got != want {
		t.Errorf("%s from %s\n got: %s\nwant: %s", changes[0].Addr, value.Render(changes[0].Before.Value()), got, want)
	}
}

// loosens checks a step, and that the step back is no risk.
func loosens(t *testing.T, typeName, before, after, want string) {
	t.Helper()
	check(t, want, change(typeName, before, after))
	check(t, "", change(typeName, after, before))
}

// harmless checks that neither direction is a risk.
func harmless(t *testing.T, typeName, before, after string) {
	t.Helper()
	loosens(t, typeName, before, after, "")
}

func TestEachRuleHoldsForARealArgument(t *testing.T) {
	var places []place
	for _, r := range rules().Switches {
		places = append(places, r.place)
	}
	for _, r := range rules().Retentions {
		places = append(places, r.place)
	}
	for _, r := range rules().Grants {
		places = append(places, r.place)
	}
	for _, r := range rules().AllowLists {
		places = append(places, r.place)
	}
	for _, p := range slices.DeleteFunc(places, func(p place) bool { return p.Example == "" }) {
		typeName, argument, _ := strings.Cut(p.Example, ".")
		if _, exists := facts.Builtin().Argument(typeName, argument); !exists || !p.holds(typeName, argument) {
			t.Errorf("%s is not in the schema (%t), or its rule does not match it", p.Example, exists)
		}
	}
}

func TestSwitches(t *testing.T) {
	for _, test := range [][4]string{
		{"aws_db_instance", `{'publicly_accessible': false}`, `{'publicly_accessible': true}`, "public: publicly_accessible goes from false to true"},
		{"acme_server", `{'public_network_access': 'Disabled'}`, `{'public_network_access': 'Enabled'}`, "public: public_network_access goes from 'Disabled' to 'Enabled'"},
		{"acme_disk", `{'encrypted': true}`, `{'encrypted': null}`, "encryption: encrypted was true, and is no longer set"},
		{"azurerm_virtual_wan", `{'disable_vpn_encryption': false}`, `{'disable_vpn_encryption': true}`, "encryption: disable_vpn_encryption goes from false to true"},
		{"aws_s3_bucket", `{'force_destroy': null}`, `{'force_destroy': true}`, "protection: force_destroy becomes true"},
		{"aws_eks_cluster", `{'encryption_config': [{'resources': ['secrets']}]}`, `{'encryption_config': []}`, "encryption: encryption_config is removed"},
		{"aws_dynamodb_table", `{'point_in_time_recovery': [{'enabled': true}]}`, `{'point_in_time_recovery': []}`, "backup: point_in_time_recovery.enabled was true, and is no longer set"},
		{"aws_s3_bucket_versioning", `{'versioning_configuration': [{'status': 'Enabled'}]}`, `{'versioning_configuration': [{'status': 'Suspended'}]}`, "backup: versioning_configuration.status goes from 'Enabled' to 'Suspended'"},
		{"google_compute_instance", `{'network_interface': [{'access_config': []}]}`, `{'network_interface': [{'access_config': [{'nat_ip': '?'}]}]}`, "public: network_interface.access_config is added"},
		{"aws_db_instance", `{'backup_retention_period': 7}`, `{'backup_retention_period': 0}`, "backup: backup_retention_period goes from 7 to 0"},
		{"aws_db_instance", `{'backup_retention_period': 30}`, `{'backup_retention_period': 7}`, "retention: backup_retention_period falls from 30 to 7"},
		{"aws_cloudwatch_log_group", `{'retention_in_days': 0}`, `{'retention_in_days': 365}`, "retention: retention_in_days becomes 365, where there was no limit"},
		{"google_pubsub_topic", `{'message_retention_duration': '604800s'}`, `{'message_retention_duration': '86400s'}`, "retention: message_retention_duration falls from '604800s' to '86400s'"},
		{"aws_s3_bucket_lifecycle_configuration", `{'rule': [{'id': 'a', 'expiration': []}]}`, `{'rule': [{'id': 'a', 'expiration': [{'days': 30}]}]}`, "retention: rule.expiration.days becomes 30, where there was no limit"},
	} {
		loosens(t, test[0], test[1], test[2], test[3])
	}
	for _, test := range [][3]string{
		{"aws_instance", `{'tags': {'encrypted': 'true', 'public': 'false'}}`, `{'tags': {'encrypted': 'false', 'public': 'true'}}`},
		{"aws_instance", `{'ebs_block_device': [{'device_name': 'a', 'encrypted': true}]}`, `{'ebs_block_device': []}`},
		{"aws_dynamodb_table", `{'server_side_encryption': [{'enabled': false}]}`, `{'server_side_encryption': []}`},
		{"aws_db_instance", `{'storage_encrypted': true, 'port': 1}`, `{'port': 1}`},
		{"aws_sqs_queue", `{'sqs_managed_sse_enabled': true}`, `{'sqs_managed_sse_enabled': false, 'kms_master_key_id': 'k'}`},
		{"acme_topic", `{'message_retention': 'P7D'}`, `{'message_retention': 'P1M'}`},
		{"acme_log", `{'retention_days': 30}`, `{'retention_days': 0}`},
		{"aws_backup_vault_lock_configuration", `{'max_retention_days': 30}`, `{'max_retention_days': 10}`},
		{"aws_s3_bucket_lifecycle_configuration", `{'rule': [{'id': 'x'}, {'id': 'a', 'expiration': [{'days': 30}]}]}`, `{'rule': [{'id': 'x'}, {'id': 'b', 'expiration': [{'days': 30}]}]}`},
	} {
		harmless(t, test[0], test[1], test[2])
	}
	check(t, "", change("aws_db_instance", `{'storage_encrypted': true}`, `{'storage_encrypted': '?'}`))
	check(t, "", change("aws_db_instance", "", `{'publicly_accessible': true}`), change("aws_db_instance.old", `{'deletion_protection': true}`, ""))

	replaced := change("aws_ecr_repository", `{'encryption_configuration': [{'encryption_type': 'AES256'}]}`, `{'encryption_configuration': []}`)
	replaced.Action = plan.Replace
	check(t, "", replaced)
}

func TestLists(t *testing.T) {
	for _, test := range [][4]string{
		{"google_project_iam_binding", `{'members': ['user:a']}`, `{'members': ['user:b', 'user:A']}`, "principal: members gains 'user:b'"},
		{"google_storage_bucket_iam_binding", `{'members': ['user:a']}`, `{'members': ['allUsers']}`, "public: members lets in everyone, as 'allUsers'"},
		{"kubernetes_role", `{'rule': [{'verbs': ['get']}]}`, `{'rule': [{'verbs': ['*']}]}`, "wildcard: rule.verbs gains '*'"},
		{"aws_eks_cluster", `{'vpc_config': [{'public_access_cidrs': ['192.0.2.0/24']}]}`, `{'vpc_config': [{'public_access_cidrs': ['0.0.0.0/0']}]}`, "network: vpc_config.public_access_cidrs gains '0.0.0.0/0'"},
		{"acme_cluster", `{'authorized_ip_ranges': ['192.0.2.7']}`, `{'authorized_ip_ranges': []}`, "network: authorized_ip_ranges becomes empty, which lets in every address"},
	} {
		loosens(t, test[0], test[1], test[2], test[3])
	}
	harmless(t, "acme_vault", `{'ip_rules': ['192.0.2.7']}`, `{'ip_rules': ['192.0.2.7/32']}`)
	harmless(t, "acme_vault", `{'ip_rules': []}`, `{'ip_rules': ['192.0.2.7']}`)
	loosens(t, "acme_sql", `{'authorized_networks': []}`, `{'authorized_networks': [{'value': '192.0.2.7'}]}`, "network: authorized_networks.value gains '192.0.2.7'")
	harmless(t, "aws_vpc", `{'cidr_block': '10.0.0.0/16'}`, `{'cidr_block': '10.0.0.0/8'}`)
}

// rule gives an ingress rule from words such as "tcp 80 90 10.0.0.0/8".
func rule(words string) string {
	w := strings.Fields(words)
	return fmt.Sprintf(`'protocol': '%s', 'from_port': %s, 'to_port': %s, 'cidr_blocks': ['%s']`, w[0], w[1], w[2], strings.Join(w[3:], "', '"))
}

func group(all ...string) string {
	var blocks []string
	for _, words := range all {
		blocks = append(blocks, "{"+rule(words)+"}")
	}
	return "{'ingress': [" + strings.Join(blocks, ", ") + "]}"
}

func TestFirewalls(t *testing.T) {
	const sg = "aws_security_group"
	for _, test := range [][3]string{
		{group("tcp 22 22 10.0.0.0/8"), group("tcp 22 22 0.0.0.0/0"), "tcp 22 from 0.0.0.0/0"},
		{group("tcp 80 80 10.0.0.0/8"), group("tcp 80 90 10.0.0.0/8"), "tcp 80-90 from 10.0.0.0/8"},
		{group("tcp 80 80 10.0.0.0/8"), group("-1 0 0 10.0.0.0/8"), "all traffic from 10.0.0.0/8"},
		{group("tcp 443 443 0.0.0.0/0"), group("tcp 22 22 10.1.0.0/16", "tcp 443 443 0.0.0.0/0"), "tcp 22 from 10.1.0.0/16"},
		{group("tcp 22 22 10.0.0.0/16"), group("tcp 22 22 10.0.0.0/16 10.1.0.0/16"), "tcp 22 from 10.1.0.0/16"},
		{group("tcp 22 22 0.0.0.0/0"), group("tcp 22 22 0.0.0.0/0 ::/0"), "tcp 22 from ::/0"},
		{group("icmp 8 -1 10.0.0.0/8"), group("icmp -1 -1 10.0.0.0/8"), "all icmp from 10.0.0.0/8"},
		{group("tcp 22 22 sg-1"), group("tcp 22 22 10.0.0.0/8"), "tcp 22 from 10.0.0.0/8"},
	} {
		loosens(t, sg, test[0], test[1], "network: ingress now allows "+test[2])
	}
	check(t, "network: ingress now allows tcp 22 from 192.0.2.7/32", change(sg, group("tcp 22 22 10.0.0.0/8"), group("tcp 22 22 192.0.2.7/32")))
	for _, test := range [][2]string{
		{group("tcp 22 22 10.0.0.0/8"), group("6 22 22 10.0.0.0/9 10.128.0.0/9")},
		{group("tcp 80 90 10.0.0.0/8"), group("tcp 86 90 10.0.0.0/8", "tcp 80 85 10.0.0.0/8")},
		{group("all 0 65535 0.0.0.0/0"), group("-1 0 0 0.0.0.0/0")},
		{group("tcp 22 22 10.0.0.0/16"), group("tcp 22 22 10.1.0.0/16")},
		{group("tcp 22 22 192.0.2.0/24"), group("tcp 22 22 198.51.100.0/24")},
	} {
		harmless(t, sg, test[0], test[1])
	}
	check(t, "", change(sg, group("tcp 22 22 10.0.0.0/16"), group("tcp 22 22 ?")))
	check(t, "network: ingress now allows tcp 22-23 from a source that is known only after apply", change(sg, group("tcp 22 22 10.0.0.0/16"), group("tcp 22 23 ?")))

	loosens(t, "google_compute_firewall",
		`{'direction': 'INGRESS', 'source_ranges': ['0.0.0.0/0'], 'target_tags': ['web'], 'allow': [{'protocol': 'tcp', 'ports': ['443']}]}`,
		`{'direction': 'INGRESS', 'source_ranges': ['0.0.0.0/0'], 'target_tags': [], 'allow': [{'protocol': 'tcp', 'ports': ['443']}]}`,
		"network: The rule now allows tcp 443 from 0.0.0.0/0")
	azure := func(access, source string) string {
		return `{'direction': 'Inbound', 'protocol': 'Tcp', 'destination_port_range': '3389', 'access': '` + access + `', 'source_address_prefix': '` + source + `'}`
	}
	loosens(t, "azurerm_network_security_rule", azure("Allow", "VirtualNetwork"), azure("Allow", "*"), "network: The rule now allows tcp 3389 from *")
	loosens(t, "azurerm_network_security_rule", azure("Deny", "*"), azure("Deny", "10.0.0.0/8"), "network: The rule no longer denies tcp 3389 from *")
	loosens(t, "azurerm_mssql_firewall_rule", `{'start_ip_address': '192.0.2.1', 'end_ip_address': '192.0.2.9'}`,
		`{'start_ip_address': '192.0.2.1', 'end_ip_address': '192.0.2.99'}`, "network: The rule now allows all traffic from 192.0.2.1-192.0.2.99")
}

func TestSettingsAreJudgedWithTheirParent(t *testing.T) {
	standalone := func(parent, words string) string {
		return "{'type': 'ingress', 'security_group_id': '" + parent + "', " + rule(words) + "}"
	}
	const ssh, web = "tcp 22 22 0.0.0.0/0", "tcp 443 443 0.0.0.0/0"
	const opened = "network: The rule now allows tcp 22 from 0.0.0.0/0"
	const a, b = "aws_security_group_rule.r[0]", "aws_security_group_rule.r[1]"
	inline := "{'id': 'sg-1', " + group(ssh)[1:]

	check(t, opened, change(a, "", standalone("sg-1", ssh)))
	check(t, opened, change(a, "", standalone("sg-1", ssh)), change(b, standalone("sg-2", ssh), ""))
	check(t, opened, change(a, standalone("sg-1", web), standalone("?", web)), change(b, "", standalone("?", ssh)))
	check(t, "", change(a, "", standalone("?", ssh)))
	check(t, "", change(a, "", standalone("sg-1", ssh)), change("aws_security_group", inline, inline))
	check(t, "", change(a, standalone("sg-1", web), standalone("sg-1", ssh)), change(b, standalone("sg-1", ssh), ""))

	const bucket = `{'id': 'assets', 'bucket': 'assets'}`
	const block = `{'bucket': 'assets', 'block_public_acls': true, 'block_public_policy': true}`
	const guard = "aws_s3_bucket_public_access_block"
	check(t, "public: block_public_acls was true, and is no longer set", change(guard, block, ""), change("aws_s3_bucket", bucket, bucket))
	check(t, "", change(guard, block, ""), change("aws_s3_bucket", bucket, ""))
	check(t, "", change(guard, block, ""), change(guard+".renamed", "", block))
	check(t, "public: acl becomes 'public-read'", change("aws_s3_bucket_acl", "", `{'bucket': 'assets', 'acl': 'public-read'}`))
	check(t, "", change("aws_s3_bucket_acl", "", `{'bucket': 'assets', 'acl': 'public-read'}`), change("aws_s3_bucket", "", bucket))

	const member = `{'project': 'shop', 'member': 'user:a', 'role': 'roles/viewer'}`
	check(t, "principal: member gains 'user:a'", change("google_project_iam_member", "", member))
	check(t, "", change("google_project_iam_member", "", member), change("google_project_iam_member.old", member, ""))
}

// policy gives an object whose policy has the statements. They allow, unless they say otherwise.
func policy(statements ...string) string {
	for i, s := range statements {
		if !strings.Contains(s, "Effect") {
			s += ", 'Effect': 'Allow'"
		}
		statements[i] = "{" + s + "}"
	}
	return `{'bucket': 'b', 'policy': '` + strings.ReplaceAll("{'Statement': ["+strings.Join(statements, ", ")+"]}", "'", `\'`) + `'}`
}

func TestPolicies(t *testing.T) {
	const get, onBucket = `'Action': 's3:GetObject'`, `, 'Resource': 'arn:aws:s3:::a/*'`
	const account = get + `, 'Principal': {'AWS': '111111111111'}`
	trust := func(subject string) string {
		return account + `, 'Condition': {'StringLike': {'sub': ` + subject + `}}`
	}
	for _, test := range [][3]string{
		{policy(get + onBucket), policy(`'Action': ['s3:*']` + onBucket), "wildcard: policy now allows 's3:*'"},
		{policy(`'Action': 's3:Get*'` + onBucket), policy(`'Action': '*'` + onBucket), "wildcard: policy now allows '*'"},
		{policy(get + onBucket), policy(get + `, 'Resource': '*'`), "wildcard: policy now applies to '*'"},
		{policy(get + onBucket), policy(`'NotAction': 'iam:*'` + onBucket), "wildcard: policy now allows 'all but iam:*'"},
		{policy(`'Action': 's3:*', 'Resource': 'b'`, get+onBucket), policy(`'Action': 's3:*', 'Resource': ['b', 'arn:aws:s3:::a/*']`), "wildcard: policy now allows 's3:*'"},
		{policy(account), policy(get + `, 'Principal': {'AWS': ['111111111111', '222222222222']}`), "principal: policy now lets in '222222222222'"},
		{policy(get + `, 'Principal': {'AWS': 'arn:aws:iam::111111111111:role/app'}`), policy(account), "principal: policy now lets in '111111111111'"},
		{policy(account), policy(get + `, 'Principal': '*'`), "public: policy now allows everyone 's3:GetObject'"},
		{policy(trust(`'repo:a/b'`)), policy(account), "protection: policy no longer has the condition 'sub'"},
		{policy(trust(`'repo:a/b'`)), policy(trust(`'repo:a/*'`)), "wildcard: policy has a condition that now accepts 'repo:a/*'"},
		{policy(trust(`'10.0.0.0/16'`)), policy(trust(`'10.0.0.0/8'`)), "principal: policy has a condition that now accepts '10.0.0.0/8'"},
		{policy(get, `'Effect': 'Deny', 'Action': 's3:*'`), policy(get, `'Effect': 'Deny', 'Action': 's3:PutObject'`), "protection: policy no longer denies 's3:*'"},
	} {
		loosens(t, "acme_policy", test[0], test[1], test[2])
	}
	for _, test := range [][2]string{
		{policy(account), policy(`'Action': ['S3:GETOBJECT'], 'Principal': {'AWS': ['arn:aws:iam::111111111111:root']}`)},
		{policy(get + `, 'Principal': '*'`), policy(get + `, 'Principal': {'AWS': '*'}`)},
		{policy(get + onBucket), policy(`'Action': ['s3:GetObject', 's3:PutObject']` + onBucket)},
		{policy(`'Action': 's3:*'` + onBucket), policy(`'Action': 's3:*', 'Resource': 'arn:aws:s3:::renamed/*'`)},
		{policy(`'Action': ['a:*', 'b:*'], 'Resource': '*'`), policy(`'Action': 'b:*', 'Resource': '*'`, `'Action': 'a:*', 'Resource': '*'`)},
		{policy(trust(`'repo:a/b'`)), policy(account + `, 'Condition': {'StringEquals': {'other': 'x'}}`)},
	} {
		harmless(t, "acme_policy", test[0], test[1])
	}
	denying := policy(`'Effect': 'Deny', 'Action': 's3:*'`)
	check(t, "", change("aws_s3_bucket_policy", denying, `{'bucket': 'b', 'policy': '?'}`))
	check(t, "", change("aws_s3_bucket_policy", denying, ""), change("aws_s3_bucket_policy.new", "", denying))
	check(t, "protection: policy no longer denies 's3:*'", change("aws_s3_bucket_policy", denying, ""))
	check(t, "public: policy now allows everyone 's3:GetObject'", change("aws_s3_bucket_policy", "", policy(get+`, 'Principal': '*'`)))
}

func TestADeferredPolicyIsComparedWithItsOldAnswer(t *testing.T) {
	document := func(action, principal string) string {
		return `{'json': '?', 'statement': [{'actions': ['` + action + `'], 'resources': ['?'], 'principals': [{'type': 'AWS', 'identifiers': ['` + principal + `']}],
			'condition': [{'test': 'Bool', 'variable': 'aws:SecureTransport', 'values': ['true']}]}]}`
	}
	read := change("data.aws_iam_policy_document.app", "", document("sqs:*", "b"))
	read.Action = plan.Read
	p := &plan.Plan{Form: plan.Saved, Changes: []*plan.Change{read}}
	if got := risksOf(p); got != "" {
		t.Errorf("with no old answer: %s", got)
	}
	p.Previous = plan.State{read.Addr: object(document("sqs:SendMessage", "a"))}
	if got, want := risksOf(p), "principal: statement now lets in 'b'; wildcard: statement now allows 'sqs:*'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPlanTextClaimsNoMoreThanItShows(t *testing.T) {
	p := &plan.Plan{Form: plan.Text, Changes: []*plan.Change{
		change("aws_security_group_rule.a", `{'cidr_blocks': ['10.0.0.0/8']}`, `{'cidr_blocks': ['0.0.0.0/0']}`),
		change("aws_security_group_rule.b", `{'to_port': 80}`, `{'to_port': 90}`),
		change("aws_security_group_rule.c", `{'to_port': 90}`, `{'to_port': 80}`),
		change("acme_policy", policy(`'Effect': '', 'Action': 'a:b'`), policy(`'Effect': '', 'Action': 'a:*'`)),
	}}
	want := "network: The rule lets more traffic through, for 0.0.0.0/0; network: The rule lets more traffic through; " +
		"wildcard: policy now allows 'a:*', if the statement is an Allow: plan text hides that"
	if got := risksOf(p); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSensitiveValuesAreJudgedButNotShown(t *testing.T) {
	hide := func(c *plan.Change, name string) *plan.Change {
		c.After = plan.NewObject(c.After.Value(), addr.Attr(name))
		return c
	}
	check(t, "network: ingress lets more traffic through", hide(change("aws_security_group", group(), group("tcp 22 22 192.0.2.7/32")), "ingress"))
	check(t, "wildcard: policy now allows (sensitive)", hide(change("acme_policy", policy(), policy(`'Action': 'hush:*'`)), "policy"))
	check(t, "retention: retention_days falls from (sensitive) to (sensitive)", hide(change("acme_log", `{'retention_days': 9}`, `{'retention_days': 3}`), "retention_days"))

	open := change("aws_security_group_rule", "", "{'type': 'egress', "+rule("udp 53 53 192.0.2.7/32")+"}")
	f := finder(&plan.Plan{})
	if got := f.DescribeRule(open, open.After.Value()); got != "udp 53 out to 192.0.2.7/32" {
		t.Errorf("the rule is described as %q", got)
	}
	if got := f.DescribeRule(hide(open, "from_port"), open.After.Value()); got != "" {
		t.Errorf("a sensitive rule is described as %q", got)
	}
}

func TestAMovedObjectIsComparedWithItself(t *testing.T) {
	const short, long = `{'retention_days': 7}`, `{'retention_days': 90}`
	f := finder(&plan.Plan{})
	if got := f.Of(change("acme_log", long, short), object(short)); got != nil {
		t.Errorf("an object that only slides to another index has %v", got)
	}
	if got := f.Of(change("acme_log", "", short), object(long)); len(got) != 1 || got[0].Path.String() != "retention_days" {
		t.Errorf("an object that is renamed and edited has %v", got)
	}
}

// BenchmarkManySettings adds 5,000 members to a project that has as many.
func BenchmarkManySettings(b *testing.B) {
	p := &plan.Plan{}
	for i := range 10000 {
		member := fmt.Sprintf(`{'project': 'shop', 'role': 'roles/viewer', 'member': 'user:%d'}`, i)
		p.Changes = append(p.Changes, change(fmt.Sprintf("google_project_iam_member.m[%d]", i), strings.Repeat(member, i%2), member))
	}
	for b.Loop() {
		risksOf(p)
	}
}
