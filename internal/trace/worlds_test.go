package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// constant evaluates an expression in which only `unknown` may be named.
func constant(t *testing.T, text string) cty.Value {
	t.Helper()
	v, problems := parse(t, text).Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": value.Unknown}})
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return v
}

const estate = `
resource "r" "same" { name = "written" }
resource "r" "changed" {}
resource "r" "many" { count = 2 }
resource "r" "user" {
  for_each = toset(["b", "a"])
  name     = "${each.key}-${each.value}"
  rule { port = 1 }
  dynamic "rule" {
    for_each = [2, 3]
    iterator = it
    content { port = it.value }
  }
}
data "d" "lookup" {}
variable "given" { default = "default" }
variable "filed" { type = number }
module "child" {
  source = "./child"
  count  = 2
  input  = "${count.index}-${r.changed.id}"
}
-- child/main.tf --
variable "input" {}
variable "unset" { default = "fallback" }
output "input" { value = var.input }
output "unset" { value = var.unset }
-- terraform.tfvars --
filed = 7
-- t.tpl --
hello ${name}
-- d.json --
{
  "a": [1, 2]
}`

// estateTracer has a plan that replaces r.changed and adds r.many[1].
func estateTracer(t *testing.T, form plan.Form) *trace.Tracer {
	t.Helper()
	p := &plan.Plan{
		Form: form, Timestamp: "2031-05-06T07:08:09Z", Workspace: "prod", Prior: plan.State{}, Previous: plan.State{},
		Variables: map[string]cty.Value{"given": cty.StringVal("passed"), "filed": cty.NumberIntVal(7)},
	}
	for address, objects := range map[string][2]string{
		"r.same":        {`{ id = "s", on = true, share = "0.1", list = ["a"] }`, `{ id = "s", on = true, share = "0.1", list = ["a"] }`},
		"r.changed":     {`{ id = "old", on = true, name = "n" }`, `{ id = unknown, on = false, name = "n" }`},
		"r.many[0]":     {`{ id = "m0" }`, `{ id = "m0" }`},
		"r.many[1]":     {"", `{ id = unknown }`},
		"data.d.lookup": {`{ answer = 1 }`, `{ answer = 2 }`},
	} {
		instance, _ := addr.ParseInstance(address)
		change := &plan.Change{Addr: instance, Action: plan.Update, After: plan.NewObject(constant(t, objects[1]))}
		if objects[0] != "" {
			change.Before = plan.NewObject(constant(t, objects[0]))
			p.Previous[instance] = change.Before
		}
		p.Changes = append(p.Changes, change)
	}
	return trace.New(load(t, estate), p)
}

func TestValuesInBothWorlds(t *testing.T) {
	tracer := estateTracer(t, plan.Saved)
	for text, want := range map[string]string{
		`resource.r.changed.id`:    `"old" > (known after apply)`,
		`r.many[*].id`:             `["m0"] > ["m0", (known after apply)]`,
		`try(r.many[1].id, "no")`:  `"no" > (known after apply)`,
		`data.d.lookup.answer + 1`: `2 > 3`,
		`module.child[1].input`:    `"1-old" > (known after apply)`,
		`plantimestamp()`:          `(known after apply) > "2031-05-06T07:08:09Z"`,
		// What follows is the same in both.
		`formatdate("YYYY", plantimestamp())`:                    `"2031"`,
		`timecmp(plantimestamp(), "2030-01-01T00:00:00Z") > 0`:   `true`,
		`[r.same.on == "true", r.same.on == true]`:               `[false, true]`,
		`[r.same.share == 0.1, r.same.list == tolist(["a"])]`:    `[true, true]`,
		`tolist([r.same.id]) == ["s"]`:                           `false`,
		`[r.changed.id, "a"] == [r.changed.id, "b"]`:             `false`,
		`jsonencode(r.same.on ? 1 : "${r.changed.id}-x")`:        `"\"1\""`,
		`try(coalesce("a", r.same.nothing), "caught")`:           `"caught"`,
		`assumeequal(r.changed.id, "old")`:                       `"old"`,
		`[var.given, var.filed, module.child[0].unset]`:          `["passed", 7, "fallback"]`,
		`[terraform.workspace, path.module, abspath("/a/../b")]`: `["prod", ".", "/b"]`,
		`trimspace(templatefile("t.tpl", { name = r.same.id }))`: `"hello s"`,
		`jsondecode(file("d.json")).a[1]`:                        `2`,
	} {
		expr := parse(t, text)
		got := value.Render(tracer.Applied(nil).EvalIn(addr.Module{}, expr).Value())
		if planned := value.Render(tracer.Planned().EvalIn(addr.Module{}, expr).Value()); planned != got {
			got += " > " + planned
		}
		if got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestABodyJoinsWrittenAndDynamicBlocks(t *testing.T) {
	user, _ := addr.ParseInstance(`r.user["b"]`)
	got := value.Render(estateTracer(t, plan.Saved).Planned().Body(user).Value())
	if want := `{ name = "b-b", rule = [{ port = 1 }, { port = 2 }, { port = 3 }] }`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestTheConfigurationGivesWhatPlanTextHides(t *testing.T) {
	world := estateTracer(t, plan.Text).Applied(nil)
	if got, _ := world.EvalIn(addr.Module{}, parse(t, "r.same.name")).Text(); got != "written" {
		t.Errorf("an argument is %q", got)
	}
	if n := world.EvalIn(addr.Module{}, parse(t, "r.same.arn")); n.Known() || !n.Unsure() {
		t.Errorf("an attribute is %s", value.Render(n.Value()))
	}
}

func TestAnEarlierConfigurationHasItsOwnFilesButTodaysInputs(t *testing.T) {
	earlier := estateTracer(t, plan.Saved).Earlier(load(t, strings.Replace(estate, "filed = 7", "filed = 6", 1)))
	got := earlier.Applied(nil).EvalIn(addr.Module{}, parse(t, "[var.filed, var.given, r.changed.id]")).Value()
	if value.Render(got) != `[6, "passed", "old"]` {
		t.Errorf("got %s", value.Render(got))
	}
}

func TestWhereTheWorldsPart(t *testing.T) {
	tracer := estateTracer(t, plan.Saved)
	for text, want := range map[string]string{
		`"${r.same.id}-${r.changed.id}"`:                 "r.changed id",
		`r.changed.name`:                                 "",
		`{ a = r.changed.id, b = r.same.id }.b`:          "",
		`r.changed.on ? r.changed.id : "x"`:              "r.changed on",
		`r.same.on ? [r.changed.id] : []`:                "r.changed id",
		`[for x in ["a", "b"] : x if r.changed.on]`:      "r.changed on",
		`length(r.many)`:                                 "r.many[1] ",
		`toset([r.changed.id, "z"])`:                     "r.changed id",
		`["a", "b", "c"][data.d.lookup.answer]`:          "data.d.lookup answer",
		`{ for x in [r.changed.id] : x => 1 }`:           "r.changed id",
		`module.child[0].input`:                          "r.changed id",
		`bcrypt(r.changed.id)`:                           "bcrypt, r.changed id",
		`formatdate("hh:mm:ss", plantimestamp())`:        "plantimestamp",
		`formatdate("YYYY-MM-DD", plantimestamp())`:      "",
		`formatdate("YYYY", timeadd(timestamp(), "1h"))`: "timestamp",
	} {
		expr := parse(t, text)
		var got []string
		for _, d := range trace.Diverge(tracer.Planned().EvalIn(addr.Module{}, expr), tracer.Applied(nil).EvalIn(addr.Module{}, expr)) {
			if d.Source.Kind == trace.Unstable {
				got = append(got, d.Source.Name)
			} else {
				got = append(got, fmt.Sprint(d.Source.Instance, " ", d.Source.Path))
			}
		}
		if slices.Sort(got); strings.Join(slices.Compact(got), ", ") != want {
			t.Errorf("%s parts at %q, want %q", text, got, want)
		}
	}
}

func TestAMemberDerivesFromWhatChoseItButNotFromItsSiblings(t *testing.T) {
	const text = `[for k, x in { a = r.same.id, b = r.changed.id } : "${x}!" if r.same.on][0]`
	n := estateTracer(t, plan.Saved).Applied(nil).EvalIn(addr.Module{}, parse(t, text))
	var got []string
	for _, source := range n.Sources() {
		got = append(got, fmt.Sprint(source.Instance, ".", source.Path))
	}
	for _, literal := range n.Literals() {
		got = append(got, value.Render(literal.Value()))
	}
	if strings.Join(got, " ") != `r.same.id r.same.on "!"` {
		t.Errorf("got %v", got)
	}
}

func TestAnAssumptionHoldsOnlyInItsOwnWorld(t *testing.T) {
	world, expr := estateTracer(t, plan.Saved).Applied(nil), parse(t, `[for n in [1, 2] : n == 3]`)
	places := world.EvalIn(addr.Module{}, expr).At(addr.IndexKey(0)).Places(false)
	// A guess that is cut from a text is a string, and still stands for the number.
	other := world.Assume(trace.Site{Place: places[0]}, cty.StringVal("3"))
	if got := value.Render(other.EvalIn(addr.Module{}, expr).Value()) + value.Render(world.EvalIn(addr.Module{}, expr).Value()); got != "[true, false][false, false]" {
		t.Errorf("got %s", got)
	}
}

func TestWhatFeedsAValueBesideAnUnstableCall(t *testing.T) {
	world := estateTracer(t, plan.Saved).Planned()
	for text, want := range map[string]string{
		`formatdate("YYYY", timeadd(timestamp(), "1h"))`:   "",
		`"at ${timestamp()} by ${var.given}"`:              `"at " " by " "passed"`,
		`bcrypt("secret", 4)`:                              `"secret"`,
		`r.same.on ? uuid() : ""`:                          "true",
		`jsonencode({ at = timestamp(), id = r.same.id })`: `"s"`,
		`sha1("${var.filed}${timestamp()}")`:               "7",
	} {
		var got []string
		for _, part := range world.EvalIn(addr.Module{}, parse(t, text)).BesideUnstable() {
			got = append(got, value.Render(part.Value()))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

func TestOnlyWhatIsNewEachDayIsUnstable(t *testing.T) {
	world := trace.New(load(t, ""), nil).Static()
	for text, want := range map[string]bool{
		`formatdate("YYYY-MM", plantimestamp())`: false, `timecmp(plantimestamp(), "2030-01-01T00:00:00Z")`: false,
		`formatdate("YYYY-MM-DD", plantimestamp())`: true, `plantimestamp()`: true, `formatdate("YYYY", timestamp())`: true,
	} {
		n, possible := world.EvalIn(addr.Module{}, parse(t, text)), false
		for p := range n.Possibilities() {
			possible = possible || p.Source != nil && p.Source.Kind == trace.Unstable
		}
		if n.Unstable() != want || possible != want {
			t.Errorf("%s: unstable %v, and the call is a possibility: %v", text, n.Unstable(), possible)
		}
	}
}

func TestALimitGivesAnUnknownAndIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : a]]]`: "nested loops",
		`setproduct(range(1000), range(2), range(1000))`:                               "collection",
		`try(indent(9000000000, "a\nb"), "no error")`:                                  "function",
		`replace(format("%999999s", ""), " ", "12345678901234567890")`:                 "string",
		`templatefile("self.tpl", {})`:                                                 "templates",
	} {
		tracer := trace.New(load(t, "\n-- self.tpl --\n${templatefile(\"self.tpl\", {})}"), nil)
		n := tracer.Planned().EvalIn(addr.Module{}, parse(t, text))
		if n.Known() || !n.Unsure() || !strings.Contains(strings.Join(tracer.Limits(), ""), want) {
			t.Errorf("%s: known %v, limits %q", text, n.Known(), tracer.Limits())
		}
	}
	cfg := load(t, `resource "r" "r" { count = 300000 }`)
	tracer := trace.New(cfg, nil)
	if got := tracer.Static().Instances(cfg.Resource(addr.Resource{Type: "r", Name: "r"})); len(got) != 1 || !tracer.Exhausted() {
		t.Errorf("%d instances, limits %q", len(got), tracer.Limits())
	}
}

func TestMismatches(t *testing.T) {
	world := estateTracer(t, plan.Saved).Planned()
	const stamp, hash = "2030-09-04T00:05:59Z", "$2a$04$QRkPuTI0eOtyHhORdojQCuMBVdVj5X1ahvBN9EauiiM.T1VUdau7W"
	kinds := []string{"differs", "unset", "extra", "lacking", "renamed"}
	for _, e := range [][3]string{
		{`{ a = 1, b = [true] }`, `{ a = "1", b = ["true"] }`, ""},
		{`{ a = 1, b = 2 }`, `{ a = 1, b = 3 }`, "b differs"},
		{`{ a = 1, b = null }`, `{ a = 1, b = 3 }`, "b unset"},
		{`{ new = "x" }`, `{ old = "x" }`, "new renamed"},
		{`["a", "b"]`, `["b", "a"]`, ""},
		{`["a", "b", "c"]`, `["a", "c"]`, "[1] extra"},
		{`["a", "c"]`, `["a", "b", "c"]`, " lacking"},
		{`[{ n = "x", p = 1 }, { n = "y", p = 2 }]`, `[{ n = "y", p = 3 }, { n = "x", p = 1 }]`, "[1].p differs"},
		{`"a"`, `"86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"`, ""},
		{`jsonencode({ a = 1, b = 2 })`, `"{ \"b\": 2, \"a\": 1 }"`, ""},
		{`"a-${r.changed.id}"`, `"a-1"`, ""},
		{`"a-${r.changed.id}"`, `"b-1"`, " differs"},
		{`"v2 ${timestamp()}"`, `"v2 ` + stamp + `"`, ""},
		{`"v2 ${timestamp()}"`, `"v1 ` + stamp + `"`, " differs"},
		{`"${timestamp()}"`, `"(sensitive value)"`, ""},
		{`"v2 ${timestamp()}"`, `"(sensitive value)"`, ""},
		{`"${plantimestamp()} v2"`, `"` + stamp + ` v2"`, ""},
		{`"${r.changed.id}/v2/${substr(md5(uuid()), 0, 4)}"`, `"any/thing/v2/0f8f"`, ""},
		{`"${r.changed.id}/v2/${substr(md5(uuid()), 0, 4)}"`, `"any/thing/v1/0f8f"`, " differs"},
		{`"{ \"n\": 2, \"at\": \"${timestamp()}\" }"`, `"{\"at\":\"` + stamp + `\",\"n\":2,\"default\":true}"`, ""},
		{`"{ \"n\": 2, \"at\": \"${timestamp()}\" }"`, `"{\"at\":\"` + stamp + `\",\"n\":1}"`, " differs"},
		{`base64encode("a${uuid()}")`, `"Yg=="`, " differs"},
		{`"u:${bcrypt("plum")}"`, `"u:` + hash + `"`, ""},
		{`"u:${bcrypt("pear")}"`, `"u:` + hash + `"`, " differs"},
	} {
		var got []string
		for _, m := range trace.Mismatches(world.EvalIn(addr.Module{}, parse(t, e[0])), constant(t, e[1]), cty.NilVal) {
			got = append(got, m.Path.String()+" "+kinds[m.Kind])
		}
		if strings.Join(got, ", ") != e[2] {
			t.Errorf("%s against %s: got %q, want %q", e[0], e[1], got, e[2])
		}
	}
}
