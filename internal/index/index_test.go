package index

import (
	"fmt"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

func at(text string) addr.Instance {
	instance, _ := addr.ParseInstance(text)
	return instance
}

func object(json string) *plan.Object {
	v, _ := value.FromJSON(json)
	return plan.NewObject(v)
}

func names(changes ...*plan.Change) (text string) {
	for _, change := range changes {
		if change != nil {
			text += fmt.Sprintf("%s%s=%s ", change.Addr, change.Deposed, change.Action)
		}
	}
	return text
}

func TestIndex(t *testing.T) {
	old, bucket, stored := at("a_b.old"), object(`{"id": "/Logs", "name": "logs"}`), object(`{"id": "/Logs", "name": "logs"}`)
	moved := &plan.Change{Addr: at("module.m[0].a_b.it"), MovedFrom: &old, Action: plan.Update, Before: bucket}
	deposed := &plan.Change{Addr: moved.Addr, Deposed: "#1", Action: plan.Delete, Before: object(`{"id": "gone"}`)}
	p := &plan.Plan{
		Changes: []*plan.Change{{Addr: at("a_b_policy.it"), Action: plan.NoOp, Before: object(`{"id": "/logs"}`)}, moved, deposed},
		Drift:   []*plan.Change{{Addr: moved.Addr, Action: plan.Update}},
		Prior: plan.State{
			moved.Addr: stored, old: stored, at("a_b.left[10]"): object(`{"arn": "x"}`), at("a_b.left[2]"): object(`{}`),
			at("data.a_b.it"): object(`{"name": "logs"}`),
		},
	}
	x, current := New(p, facts.Builtin()), "module.m[0].a_b.it=update "
	for what, test := range map[string][2]string{
		"the current object":          {names(x.Change(moved.Addr), x.Change(old)), current},
		"by the address before":       {names(x.ChangeFrom(old), x.ChangeFrom(moved.Addr)), current},
		"drift":                       {names(x.Drift(moved.Addr), x.Drift(old)), current},
		"a type, with the unlisted":   {names(x.OfType("a_b")...), current + "module.m[0].a_b.it#1=delete a_b.left[2]=no-op a_b.left[10]=no-op "},
		"instances are not deposed":   {names(x.Instances(at("module.m[1].a_b.it").Resource)...), current},
		"a shared id is the parent's": {names(x.Owner("/LOGS"), x.Owner("logs")), current},
		"an arn":                      {names(x.Owner("x")), "a_b.left[10]=no-op "},
		"a name":                      {fmt.Sprint(x.Named("logs")), "[module.m[0].a_b.it a_b.old data.a_b.it]"},
		"what the state has":          {value.Render(x.Live(at("a_b.left[10]"))), `{ arn = "x" }`},
	} {
		if test[0] != test[1] {
			t.Errorf("%s: got %q, want %q", what, test[0], test[1])
		}
	}
	if x.Stored(moved) != stored || x.Stored(deposed) != deposed.Before {
		t.Error("the state holds the current object alone")
	}
	if p.Errored = true; len(New(p, nil).Managed()) != len(p.Changes) {
		t.Error("what a failed plan leaves out is not known to stay")
	}
}
