package hazard

import (
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

func TestShiftsWithinCount(t *testing.T) {
	change := func(address string, action plan.Action) *plan.Change {
		instance, err := addr.ParseInstance(address)
		if err != nil {
			t.Fatal(err)
		}
		c := &plan.Change{Addr: instance, Action: action}
		if action != plan.Create {
			c.Before = &plan.Object{}
		}
		return c
	}
	for _, c := range []struct {
		holder, taker *plan.Change
		want          bool
	}{
		{change("x_a.b[1]", plan.Replace), change("x_a.b[2]", plan.Create), true},
		{change("x_a.b[2]", plan.Delete), change("x_a.b[1]", plan.Replace), true},
		{change("module.m[1].x_a.b", plan.Replace), change("module.m[0].x_a.b", plan.Replace), true},
		{change("x_a.b[0]", plan.Delete), change(`x_a.b["k"]`, plan.Create), false},
		{change("x_a.old[0]", plan.Delete), change("x_a.b[1]", plan.Replace), false},
	} {
		if shiftsWithinCount(c.holder, c.taker) != c.want {
			t.Errorf("%s to %s: want %t", c.holder.Addr, c.taker.Addr, c.want)
		}
	}
}
