package facts

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

func parse(t *testing.T, text string) cty.Value {
	t.Helper()
	v, ok := value.FromJSON(text)
	if !ok {
		t.Fatalf("not JSON: %s", text)
	}
	return v
}

// An example is a written value, how the API stores it, and a stored value that only looks like that.
type example struct {
	Written, Stored, Changed json.RawMessage
	Argument                 string
}

func (e example) spelling(t *testing.T, fact *Respelling, stored json.RawMessage) Spelling {
	s := Spelling{
		Type: cmp.Or(fact.Type, "other_thing"), Argument: cmp.Or(e.Argument, fact.Argument, "setting"),
		Configured: parse(t, string(e.Written)), Stored: parse(t, string(stored)),
	}
	holder := map[string]cty.Value{}
	for name, held := range fact.When {
		holder[name] = cty.StringVal(held)
	}
	s.Holder = cty.ObjectVal(holder)
	switch fact.Rule {
	case ruleMoved:
		s.Holder, s.Stored = cty.ObjectVal(map[string]cty.Value{fact.MoveTo: s.Stored}), value.Null
	case ruleAlias:
		s.Owner = func(string) []cty.Value { return []cty.Value{parse(t, `{"target":`+string(e.Stored)+`}`)} }
	}
	return s
}

func TestEveryRespellingHasAnExampleAndALookAlike(t *testing.T) {
	text, err := os.ReadFile("testdata/respellings.json")
	if err != nil {
		t.Fatal(err)
	}
	var examples map[string]example
	if err := json.Unmarshal(text, &examples); err != nil {
		t.Fatal(err)
	}
	eachEmbedded(t, func(t *testing.T, in *file) {
		for _, fact := range in.Respellings {
			name := strings.Join(slices.DeleteFunc(
				[]string{cmp.Or(fact.Type, "*"), cmp.Or(fact.Argument, "*"), fact.Rule, fact.MoveTo, fact.Becomes},
				func(word string) bool { return word == "" }), " ")
			e, ok := examples[name]
			if !ok {
				t.Errorf("%s: no example", name)
				continue
			}
			s := e.spelling(t, fact, e.Stored)
			if got := Builtin().Respelled(s); got != fact {
				t.Errorf("%s: the example matches %+v", name, got)
			}
			if got := Builtin().Respelled(e.spelling(t, fact, e.Changed)); got != nil {
				t.Errorf("%s: the real change matches %+v", name, got)
			}
			if got := Builtin().NeverConverges(s.Type, s.Argument, s.Configured); (got == fact) != fact.Perpetual {
				t.Errorf("%s: NeverConverges = %+v", name, got)
			}
			if spelled, ok := fact.StoredSpelling(s.Configured); ok && !value.Same(cty.StringVal(spelled), s.Stored) {
				t.Errorf("%s: StoredSpelling = %s", name, spelled)
			}
		}
	})
}

func TestRespelledInsideBlocks(t *testing.T) {
	const (
		ports = "aws_lightsail_instance_public_ports"
		table = "aws_route_table"
	)
	for _, c := range []struct{ name, typeName, argument, configured, stored, want string }{
		{"the provider fills the rest", ports, "port_info", `[{"protocol":"all","to_port":65535}]`,
			`[{"protocol":"-1","to_port":65535,"cidrs":["0.0.0.0/0"]}]`, "port_info.protocol"},
		{"a set in another order", ports, "port_info", `[{"protocol":"all"},{"protocol":"tcp"}]`,
			`[{"protocol":"tcp"},{"protocol":"-1"}]`, "port_info.protocol"},
		{"an edit beside it", ports, "port_info", `[{"protocol":"all","to_port":80}]`, `[{"protocol":"-1","to_port":65535}]`, ""},
		{"one more block", ports, "port_info", `[{"protocol":"all"},{"protocol":"tcp"}]`, `[{"protocol":"-1"}]`, ""},
		{"equal values", ports, "port_info", `[{"protocol":"tcp"}]`, `[{"protocol":"tcp"}]`, ""},
		{"a value that moved", table, "route", `[{"cidr_block":"0.0.0.0/0","gateway_id":"nat-01"}]`,
			`[{"cidr_block":"0.0.0.0/0","gateway_id":"","nat_gateway_id":"nat-01"}]`, "route.gateway_id"},
		{"another gateway", table, "route", `[{"gateway_id":"nat-02"}]`, `[{"nat_gateway_id":"nat-01"}]`, ""},
		{"a gateway taken out", table, "route", `[{"cidr_block":"0.0.0.0/0"}]`, `[{"cidr_block":"0.0.0.0/0","nat_gateway_id":"nat-01"}]`, ""},
		{"a tag in another case", "aws_vpc", "tags", `{"Env":"prod"}`, `{"Env":"Prod"}`, ""},
	} {
		got := Builtin().Respelled(Spelling{Type: c.typeName, Argument: c.argument, Configured: parse(t, c.configured), Stored: parse(t, c.stored)})
		if (got == nil) != (c.want == "") || got != nil && got.Argument != c.want {
			t.Errorf("%s: got %+v, want %q", c.name, got, c.want)
		}
	}
}

func TestRespelledGroupIDs(t *testing.T) {
	object := parse(t, `{"security_groups":[],"vpc_security_group_ids":["sg-01","sg-02"]}`)
	for configured, want := range map[string]bool{
		`["sg-02","sg-01"]`: true, `"sg-01"`: true, `["sg-01"]`: false, `["sg-01","sg-02","sg-03"]`: false, `"sg-03"`: false,
	} {
		got := Builtin().Respelled(Spelling{Type: "aws_instance", Argument: "security_groups", Configured: parse(t, configured), Object: object})
		if (got != nil) != want {
			t.Errorf("%s: got %+v", configured, got)
		}
	}
}

func TestPortsAreRespelledOnlyForAllProtocols(t *testing.T) {
	for protocol, want := range map[string]bool{"-1": true, "icmp": false} {
		got := Builtin().Respelled(Spelling{
			Type: "aws_vpc_security_group_ingress_rule", Argument: "from_port",
			Configured: cty.Zero, Stored: cty.NumberIntVal(-1), Object: parse(t, `{"ip_protocol":"`+protocol+`"}`),
		})
		if (got != nil) != want {
			t.Errorf("%s: got %+v", protocol, got)
		}
	}
}

func TestAnAliasThatThePlanDoesNotShowIsAssumed(t *testing.T) {
	got := Builtin().Respelled(Spelling{
		Type: "aws_ebs_volume", Argument: "kms_key_id",
		Configured: cty.StringVal("arn:aws:kms:r:1:alias/a").Mark("sensitive"), Stored: cty.StringVal("arn:aws:kms:r:1:key/k"),
	})
	if got == nil || !got.Assumed {
		t.Errorf("got %+v", got)
	}
}

func TestRespelledTakesAnyValues(t *testing.T) {
	odd := []cty.Value{cty.NilVal, cty.DynamicVal, cty.UnknownVal(cty.List(cty.String)), value.Null, cty.EmptyObjectVal,
		cty.True, cty.TupleVal([]cty.Value{cty.DynamicVal, cty.StringVal("sg-01")})}
	for _, a := range odd {
		for _, b := range odd {
			s := Spelling{Type: "aws_instance", Argument: "security_groups", Configured: a, Stored: b, Holder: b, Planned: a}
			if got := Builtin().Respelled(s); got != nil {
				t.Errorf("%#v against %#v matches %+v", a, b, got)
			}
		}
	}
}

func TestNeverConvergesByOrigin(t *testing.T) {
	for _, c := range []struct {
		typeName, argument string
		from               SourceAttribute
		trap               bool
		moveTo             string
	}{
		{"aws_ebs_volume", "kms_key_id", SourceAttribute{"aws_kms_alias", "arn"}, true, ""},
		{"aws_ebs_volume", "kms_key_id", SourceAttribute{"aws_kms_alias", "target_key_arn"}, false, ""},
		{"aws_ebs_volume", "kms_key_id", SourceAttribute{"aws_kms_key", "arn"}, false, ""},
		{"aws_instance", "root_block_device.kms_key_id", SourceAttribute{"aws_kms_key", "key_id"}, true, ""},
		{"aws_instance", "security_groups", SourceAttribute{"aws_security_group", "id"}, true, "vpc_security_group_ids"},
		{"aws_instance", "security_groups", SourceAttribute{"aws_security_group", "name"}, false, ""},
		{"aws_lb", "security_groups", SourceAttribute{"aws_security_group", "id"}, false, ""},
		{"aws_route", "gateway_id", SourceAttribute{"aws_nat_gateway", "id"}, true, "nat_gateway_id"},
		{"aws_route", "gateway_id", SourceAttribute{"aws_internet_gateway", "id"}, false, ""},
	} {
		got := Builtin().NeverConverges(c.typeName, c.argument, cty.DynamicVal, c.from)
		if (got != nil) != c.trap || got != nil && got.MoveTo != c.moveTo {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
