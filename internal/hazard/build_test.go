package hazard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// at names an instance in the root module, as TYPE.NAME.
func at(address string) addr.Instance {
	typeName, name, _ := strings.Cut(address, ".")
	return addr.Resource{Type: typeName, Name: name}.Instance(addr.Key{})
}

// object evaluates HCL attributes, in which the word unknown is an unknown value.
func object(attributes string) *plan.Object {
	expr, problems := hclsyntax.ParseExpression([]byte("{"+attributes+"}"), "", hcl.InitialPos)
	if problems.HasErrors() {
		panic(problems)
	}
	v, problems := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if problems.HasErrors() {
		panic(problems)
	}
	return plan.NewObject(v)
}

type option func(*plan.Change)

func change(action plan.Action, address string, before, after *plan.Object, options []option) *plan.Change {
	c := &plan.Change{Addr: at(address), Action: action, Before: before, After: after}
	for _, set := range options {
		set(c)
	}
	return c
}

func keep(address, old string, options ...option) *plan.Change {
	return change(plan.NoOp, address, object(old), object(old), options)
}

func create(address, planned string, options ...option) *plan.Change {
	return change(plan.Create, address, nil, object(planned), options)
}

func update(address, old, planned string, options ...option) *plan.Change {
	return change(plan.Update, address, object(old), object(planned), options)
}

func replace(address, old, planned string, options ...option) *plan.Change {
	return change(plan.Replace, address, object(old), object(planned), options)
}

func remove(address, old string, options ...option) *plan.Change {
	return change(plan.Delete, address, object(old), nil, options)
}

func forget(address, old string, options ...option) *plan.Change {
	return change(plan.Forget, address, object(old), nil, options)
}

func needs(addresses ...string) option {
	return func(c *plan.Change) {
		for _, address := range addresses {
			c.Before.Dependencies = append(c.Before.Dependencies, at(address).Resource)
		}
	}
}

func createFirst(c *plan.Change) {
	c.CreateFirst, c.Before.CreateBeforeDestroy = c.Action == plan.Replace, true
}

func forcedBy(name string) option {
	return func(c *plan.Change) { c.ReplacePaths = append(c.ReplacePaths, plan.Attr(name)) }
}

func inModule(key int) option {
	return func(c *plan.Change) { c.Addr.Module = addr.Module{}.Child("m", addr.IndexKey(key)) }
}

func saved(changes ...*plan.Change) Input {
	return Input{
		Plan: &plan.Plan{Form: plan.Saved, Changes: changes}, Facts: facts.Builtin(),
		Show: func(_ *plan.Change, _ plan.Path, v cty.Value) string { return value.Render(v) },
	}
}

// outcome lists the hazards as "KIND ADDRESS", with a question mark after one that is only likely.
func outcome(found []Hazard) []string {
	var lines []string
	for _, h := range found {
		lines = append(lines, fmt.Sprint(h.Kind, " ", h.Address(), map[bool]string{false: "?"}[h.Proven]))
	}
	return lines
}

type scenario struct {
	name string
	in   Input
	want string // outcomes, joined with commas
}

func runScenarios(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			if got := strings.Join(outcome(Find(s.in)), ", "); got != s.want {
				t.Errorf("got %q, want %q", got, s.want)
			}
		})
	}
}

func wantDestroyed(t *testing.T, h Hazard, want ...string) {
	t.Helper()
	var got []string
	for _, gone := range h.Destroyed {
		got = append(got, gone.String())
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("destroyed by then: %v, want %v", got, want)
	}
}
