package facts

import "testing"

func TestGeneratedForcesReplacement(t *testing.T) {
	for _, c := range []struct {
		typeName, argument string
		want               bool
	}{
		{"aws_vpc", "cidr_block", true},
		{"aws_vpc", "tags", false},
		{"aws_vpc", "id", false},
		{"kubernetes_config_map_v1", "data", false}, // only that of an immutable one does
		{"aws_security_group", "vpc_id", true},
		{"aws_internet_gateway", "vpc_id", false},
		{"aws_ecr_repository", "name", true},
		{"aws_instance", "root_block_device.encrypted", true},
		{"aws_instance", "root_block_device.volume_size", false},
		{"aws_vpc_security_group_ingress_rule", "security_group_id", true},
		{"azurerm_resource_group", "location", true},
		{"google_storage_bucket", "location", true},
		{"kubernetes_namespace_v1", "metadata.name", true},
		{"helm_release", "namespace", true},
		{"null_resource", "triggers.any_key", true},
		{"terraform_data", "input", false},
		{"unheard_of", "name", false},
	} {
		if got := Builtin().ForcesReplacement(c.typeName, c.argument); got != c.want {
			t.Errorf("ForcesReplacement(%s, %s) = %v", c.typeName, c.argument, got)
		}
	}
}

func TestGeneratedSensitive(t *testing.T) {
	for _, c := range []struct {
		typeName, argument string
		want               bool
	}{
		{"aws_db_instance", "password", true},
		{"aws_db_instance", "username", false},
		{"data.aws_ssm_parameter", "value", true},
		{"helm_release", "set_sensitive.value", true},
		{"helm_release", "set.value", false},
		{"kubernetes_secret_v1", "data.token", true},
	} {
		if got := Builtin().Sensitive(c.typeName, c.argument); got != c.want {
			t.Errorf("Sensitive(%s, %s) = %v", c.typeName, c.argument, got)
		}
	}
}

func TestGeneratedArgument(t *testing.T) {
	for _, c := range []struct {
		typeName, argument string
		holds              func(Argument) bool
	}{
		{"aws_vpc", "arn", func(a Argument) bool { return a.ComputedOnly && !a.OptionalComputed }},
		{"aws_vpc", "tags", func(a Argument) bool { return a.Map && !a.Block }},
		{"aws_security_group", "ingress", func(a Argument) bool { return a.Set && a.OptionalComputed }},
		{"aws_security_group", "ingress.cidr_blocks", func(a Argument) bool { return a.List }},
		{"aws_lb_listener", "default_action.forward.target_group", func(a Argument) bool { return a.Block && a.Set }},
	} {
		if got, ok := Builtin().Argument(c.typeName, c.argument); !ok || !c.holds(got) {
			t.Errorf("Argument(%s, %s) = %+v, %v", c.typeName, c.argument, got, ok)
		}
	}
	for _, missing := range []string{"", "nothing", "tags.Name", "cidr_block.inner"} {
		if _, ok := Builtin().Argument("aws_vpc", missing); ok {
			t.Errorf("aws_vpc has an argument %q", missing)
		}
	}
}

func BenchmarkLoadSchema(b *testing.B) {
	for b.Loop() {
		loadSchema("aws_vpc")
	}
}
