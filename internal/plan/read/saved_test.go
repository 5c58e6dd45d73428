package read

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

func instance(t *testing.T, text string) addr.Instance {
	t.Helper()
	address, err := addr.ParseInstance(text)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func changeOf(t *testing.T, p *plan.Plan, address string) *plan.Change {
	t.Helper()
	i := slices.IndexFunc(p.Changes, func(c *plan.Change) bool { return c.Addr.String() == address })
	if i < 0 {
		t.Fatalf("no change of %s", address)
	}
	return p.Changes[i]
}

func TestWhatOnlyASavedPlanHolds(t *testing.T) {
	for _, release := range []string{"terraform-1.3.9", "terraform-1.5.7", "terraform-1.9.8", "terraform-1.15.5", "tofu-1.9.1", "tofu-1.11.5"} {
		p := mustRead(t, content(t, "testdata", release, "plan.tfplan"))
		product, version, _ := strings.Cut(release, "-")
		same(t, release, fmt.Sprintln(p.Version, p.Tofu, p.Backend, p.Workspace, p.Replace, show(p.Variables["token"])),
			fmt.Sprintln(version, product == "tofu", "local staging [null_resource.requested] 'second-secret'"))

		documents := changeOf(t, p, "null_resource.documents")
		same(t, release, fmt.Sprint(documents.Before.CreateBeforeDestroy, documents.Before.Sensitive, documents.After.Sensitive, p.Prior[documents.Addr].Sensitive),
			"true [triggers.token] [triggers.token] [triggers.token]")
		same(t, release, fmt.Sprint(changeOf(t, p, `module.child["x"].null_resource.this`).Before.Dependencies), "[null_resource.documents]")

		note := instance(t, "local_file.note")
		same(t, release+": a deleted object is in prior, previous", []bool{p.Prior[note] != nil, p.Previous[note] != nil}, []bool{false, true})

		root, child := p.Snapshot.Modules[0], p.Snapshot.Modules[1]
		same(t, release, []string{root.Key, root.Dir, child.Key, child.Source, child.Dir}, []string{"", ".", "child", "./child", "child"})
		same(t, release, string(root.Files["main.tf"]), content(t, "testdata/config/after/main.tf"))
		same(t, release, string(child.Files["main.tf"]), content(t, "testdata/config/before/child/main.tf"))
	}
}

func TestJSONNamesSensitiveVariables(t *testing.T) {
	same(t, "names", mustRead(t, content(t, "testdata/tofu-1.9.1/plan.json")).SensitiveVariables, []string{"token"})
}

func TestPlanningOptions(t *testing.T) {
	p := mustRead(t, savedOf(version3+protoField(5, "a.b")+protoField(6, "c.d")+"\x88\x01\x01\xa0\x01\x01"+
		protoField(22, "otp")+protoField(22, protoField(1, "hash"))+protoField(28, "key"), emptyState))
	same(t, "options", fmt.Sprint(p.Targets, p.Excludes, p.EphemeralVariables, p.Mode == plan.Destroy, p.Errored), "[a.b] [c.d] [otp key] true true")
}

func TestJSONModeIsInferred(t *testing.T) {
	const deleted = `{"address":"a.b","change":{"actions":["delete"],"before":{}}`
	for input, want := range map[string]plan.Mode{
		`"resource_changes":[` + deleted + `}]`:                                                                                      plan.Destroy,
		`"resource_changes":[` + deleted + `,"action_reason":"delete_because_no_resource_config"}]`:                                  plan.Normal,
		`"resource_drift":[` + deleted + `}],"prior_state":{"values":{"root_module":{"resources":[{"address":"a.c","values":{}}]}}}`: plan.RefreshOnly,
	} {
		same(t, input, mustRead(t, `{"format_version":"1.2","terraform_version":"1.9.8","planned_values":{},`+input+"}").Mode, want)
	}
}

func TestSnapshotKeepsNoNameThatLeavesItsDirectory(t *testing.T) {
	p := mustRead(t, savedOf(version3, emptyState, "tfconfig/m-/main.tf", "", "tfconfig/m-/../../x.tf", "", `tfconfig/m-/..\x.tf`, "", "tfconfig/m-/..", ""))
	same(t, "files", slices.Collect(maps.Keys(p.Snapshot.Modules[0].Files)), []string{"main.tf"})
}

func TestUnpackReadsWhatCtyPacks(t *testing.T) {
	long := strings.Repeat("x", 70000)
	values := []cty.Value{
		cty.True, cty.NullVal(cty.String), cty.StringVal("né"), cty.StringVal(long[:40]), cty.StringVal(long[:300]), cty.StringVal(long),
		cty.NumberFloatVal(0.25), cty.MustParseNumberVal("0.1"), cty.MustParseNumberVal("123456789012345678901234567890"),
		cty.UnknownVal(cty.String), cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull(long[:200]).NewValue(),
		cty.ListVal(slices.Repeat([]cty.Value{cty.Zero}, 20)), cty.SetVal([]cty.Value{cty.True}), cty.MapVal(map[string]cty.Value{"a": cty.DynamicVal}),
	}
	for _, n := range []int64{0, 127, 128, 256, 65536, math.MaxInt64, -1, -33, -129, -32769, math.MinInt64} {
		values = append(values, cty.NumberIntVal(n))
	}
	for _, value := range values {
		for _, kind := range []cty.Type{value.Type(), cty.DynamicPseudoType} {
			data, err := ctymsgpack.Marshal(value, kind)
			if err != nil || checkPacked(data) != nil {
				t.Fatalf("%#v: %v, %v", value, err, checkPacked(data))
			}
			want := show(value)
			if value.Type().IsSetType() || value.Type().IsListType() {
				want = show(cty.TupleVal(value.AsValueSlice()))
			}
			same(t, "value", show(unpack(data)), want)
		}
	}
}
