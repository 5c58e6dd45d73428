package main

import (
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

func TestReadings(t *testing.T) {
	// In each object, the argument named by "unknown" is known after apply.
	object := func(text string) *plan.Object {
		v, ok := value.FromJSON(text)
		if !ok {
			return nil
		}
		if name, _ := value.Text(value.Attr(v, "unknown")); name != "" {
			v = value.With(v, addr.Attr(name), value.Unknown)
		}
		return plan.NewObject(v)
	}
	change := func(address string, action plan.Action, before, after string) *plan.Change {
		instance, err := addr.ParseInstance(address)
		if err != nil {
			t.Fatal(err)
		}
		return &plan.Change{Addr: instance, Action: action, Before: object(before), After: object(after)}
	}
	for name, want := range map[string]bool{"app": true, "other": false} {
		p := &plan.Plan{Changes: []*plan.Change{
			change(`aws_iam_role.r["a"]`, plan.Delete, `{"name": "app"}`, ""), change(`aws_iam_role.r["b"]`, plan.Create, "", `{"name": "`+name+`"}`),
			change(`random_id.i["a"]`, plan.Delete, `{}`, ""), change(`random_id.i["b"]`, plan.Create, "", `{}`),
		}}
		if got := readingsOf(p).sameObject; got != want {
			t.Errorf("a role named %s: sameObject is %t", name, got)
		}
	}

	const subnet = `{"id": "subnet-1", "vpc_id": "vpc-1"}`
	lookup := change("data.aws_subnet.s", plan.Read, "", `{}`)
	got := readingsOf(&plan.Plan{Previous: plan.State{lookup.Addr: object(subnet)}, Changes: []*plan.Change{
		lookup,
		change("aws_subnet.s", plan.Replace, subnet, `{"vpc_id": "vpc-1", "unknown": "id"}`),
		change("aws_security_group.g", plan.Replace, `{"vpc_id": "vpc-1"}`, `{"unknown": "vpc_id"}`),
		change("aws_instance.i", plan.Replace, `{"subnet_id": "subnet-1"}`, `{"unknown": "subnet_id"}`),
	}}).deferred
	if len(got) != 1 || !got["aws_security_group.g"] {
		t.Errorf("deferred: got %v", got)
	}
}
