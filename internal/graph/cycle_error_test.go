package graph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
)

func TestCycleMembers(t *testing.T) {
	want := []string{
		`module.m["a, b"].a_b.c[0] true true true`, `a_b.d true true false`, `data.a_b.e true false false`,
		`module.m.var.in false false false`, `module.m false false false`, `provider["example.com/a/b"].x false false false`,
	}
	listed := []string{
		`module.m["a, b"].a_b.c[0] (destroy deposed 0a1b2c3d)`, `a_b.d (destroy)`, `data.a_b.e (expand)`,
		`module.m.var.in (expand, input)`, `module.m (close)`, `provider["example.com/a/b"].x`,
	}
	for _, message := range []string{"Cycle: " + strings.Join(listed, ", "), "Cycle:\n  " + strings.Join(listed, "\n  ") + "\n"} {
		var got []string
		for _, m := range CycleMembers(message) {
			got = append(got, fmt.Sprint(m.Name, " ", m.Instance.Type != "", m.Destroy, m.Deposed))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	if members := CycleMembers("Invalid reference: a_b.c"); members != nil {
		t.Errorf("another error has the members %v", members)
	}
}

func TestExplainCycle(t *testing.T) {
	const (
		two = `
			resource "a_b" "a" { x = a_b.b.id }
			resource "a_b" "b" { x = a_b.a.id }
			resource "a_b" "c" { x = local.d }
			locals { d = a_b.d.id }
			resource "a_b" "d" { depends_on = [a_b.c] }`
		createsFirst = "resource \"a_b\" \"b\" {\n lifecycle { create_before_destroy = true }\n}"
		destroys     = "Cycle: a_b.a (destroy), a_b.b, a_b.b (destroy deposed c40ade0e)"
	)
	state := func(instance addr.Instance) []addr.Resource {
		return map[string][]addr.Resource{"b": {block("a")}}[instance.Name]
	}
	order := []string{
		"The create or update of a_b.b waits for the destroy of a_b.a: the state records that a_b.b depends on a_b.a, and a_b.a lacks create_before_destroy",
		"The destroy of a_b.a waits for the destroy of a_b.b: the state records that a_b.b depends on a_b.a",
		"The destroy of a_b.b waits for the create or update of a_b.b: it is replaced, and a_b.b has create_before_destroy",
	}
	for name, test := range map[string]struct {
		source, message string
		recorded        func(addr.Instance) []addr.Resource
		want            []string
		certain         bool
	}{
		"the circle that the error names": {two, "Cycle: a_b.c (expand), local.d (expand), a_b.d[0]", nil,
			[]string{"a_b.d has a_b.c in its depends_on", "a_b.c refers to local.d", "local.d refers to a_b.d"}, true},
		"a circle that was mended since": {two, "Cycle: a_b.x, a_b.y", nil, nil, false},
		"modules that are not at hand": {`module "x" { in = module.y.out }` + "\n" + `module "y" { in = module.x.out }`,
			"Cycle: module.x.var.in (expand), module.y.output.out (expand)", nil,
			[]string{"module.x refers to an output of module.y, whose source is not at hand", "module.y refers to an output of module.x, whose source is not at hand"}, false},
		"destroys, with the state":    {createsFirst, destroys, state, order, true},
		"destroys, without the state": {createsFirst, destroys, nil, order, false},
		"a destroy that is in none":   {createsFirst, "Cycle: a_b.a (destroy)", nil, nil, false},
	} {
		cycle, found := New(load(t, test.source)).ExplainCycle(CycleMembers(test.message), facts.Builtin(), test.recorded)
		var got []string
		for _, step := range cycle.Steps {
			got = append(got, step.Text)
		}
		if diff := cmp.Diff(test.want, got); diff != "" || found != (test.want != nil) || cycle.Certain != test.certain || found && cycle.Advice == "" {
			t.Errorf("%s: found %v, certain %v\n%s", name, found, cycle.Certain, diff)
		}
	}
}

func TestCyclesGoRoundOneReferenceAStep(t *testing.T) {
	cfg := load(t, `
		provider "a" { host = module.m[*].out }
		module "m" { count = 1 }`, `
		resource "a_b" "inner" {}`)
	var got []string
	for _, cycle := range New(cfg).Cycles(facts.Builtin()) {
		for _, step := range cycle.Steps {
			got = append(got, fmt.Sprintf("%s:%d %s", step.At.Filename, step.At.Start.Line, step.Text))
		}
	}
	want := []string{
		"main.tf:2 provider.a refers to module.m as a whole",
		"m/main.tf:2 module.m is complete only after module.m.a_b.inner",
		"m/main.tf:2 module.m.a_b.inner is configured by provider.a",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
