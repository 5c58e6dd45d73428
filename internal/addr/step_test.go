package addr

import "testing"

func TestSteps(t *testing.T) {
	const address = `module.a["x.y"].module.b.data.t.n[2]`
	instance, err := ParseInstance(address)
	if err != nil {
		t.Fatal(err)
	}
	steps := instance.Steps()
	for want, got := range map[string]string{
		address:                    Relative(steps),
		`module.b.data.t.n[2]`:     Relative(steps[1:]),
		`module.a`:                 steps[0].Declaration.String(),
		`module.a["x.y"]`:          steps[0].String(),
		`module.a["x.y"].module.b`: steps[1].String(),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
