package invert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

func TestTexts(t *testing.T) {
	check(t, []example{
		{"a = \"‹dev¦prod›\"\nv = \"app-${local.a}-db\"", `changed 1 was "dev"`},
		{"a = \"‹x¦y›\"\nb = \"‹p¦q›\"\nv = \"${local.a}.example.${local.b}\"", `changed 1 was "x"; changed 2 was "p"`},
		{"a = ‹1¦2›\nv = format(\"%s-%d\", \"n\", local.a)", `changed 1 was "1"`},
		{"a = ‹1¦2›\nv = format(\"%03d\", local.a)", `changed 1 was 1`},
		{"a = [\n\"x\",\n‹¦\"y\",›\n]\nv = join(\",\", local.a)", "added 3"},
		{"a = [\"x\", \"y\", \"z\"]\ns = \"‹-¦_›\"\nv = join(local.s, local.a)", `changed 2 was "-"`},
		{"a = [\n\"x\",\n‹¦\"y\",›\n\"z\"]\nv = join(\"\", local.a)", "added 3"},
		{"a = \"‹Dev¦Prod›-x\"\nv = base64encode(local.a)", `changed 1 was "Dev-x"`},
		{"a = \"‹dev¦prod›\"\nv = upper(local.a)", `changed 1 was "dev"`},
		{"a = \"‹a,b¦a,c›\"\nv = split(\",\", local.a)", `changed 1 was "a,b"`},
		{"a = [\"‹a¦b›\"]\nv = formatlist(\"x-%s\", local.a)", `changed 1 was "a"`},
		{"a = \"‹a¦b›\"\nv = sha1(local.a)", "changed 1"},
		{"a = \"10.‹0¦1›.0.0/16\"\nv = cidrsubnet(local.a, 8, 3)", `changed 1 was "10.0.0.0/16"`},
		{"a = ‹3¦4›\nv = cidrsubnet(\"10.0.0.0/16\", 8, local.a)", "changed 1 was 3"},
		{"a = ‹2¦3›\nv = jsonencode({ n = local.a * 10, s = \"x\" })", "changed 1 was 2"},
		{"a = \"‹x¦y›\"\nv = ‹jsonencode({ k = \"x\", n = 1 })¦\"{ \\\"n\\\": 1, \\\"k\\\": \\\"${local.a}\\\" }\"›", `changed 1 was "x"`},
	})
}

func TestAnEditInALongTextLiesOnItsOwnLine(t *testing.T) {
	check(t, []example{
		{"v = <<EOT\n‹a¦b›\nEOT", "changed 2"},
		{"v = <<-EOT\n  one\n  ‹a¦b›\n  three\nEOT", "changed 3"},
		{"v = <<-EOT\n\n  one\n  ‹a¦b›\nEOT", "changed 4"},
		{"v = <<-EOT\n  ‹a¦b›\n  two\n  three\n  ‹c¦d›\nEOT", "changed 2; changed 5"},
		{"n = 1\nv = <<-EOT\n  one ${local.n}\n  two\n  ‹a¦b›\n  ${local.n}\nEOT", "changed 5"},
		{"n = 1\nv = <<-EOT\n  one\n  ‹a¦b›\n  ${local.n}\nEOT", "changed 4"},
		{"v = <<-EOT\n  %{if true~}\n  one\n  ‹a¦b›\n  %{endif~}\nEOT", "changed 4"},
		{"v = <<-EOT\n  %{for n in [1, 2]~}\n  one ${n}\n  %{endfor~}\n  two\n  ‹a¦b›\nEOT", "changed 6"},
		{"l = [\"a\", \"b\"]\nv = <<-EOT\n  %{for n in local.l~}\n  server ${n}\n  weight ‹1¦2›\n  %{endfor~}\nEOT", "changed 5"},
		{"l = [\n\"a\", ‹\"c\", ¦›\"b\"]\nv = <<EOT\n%{for n in local.l~}\nhost ${n}\n%{endfor~}\nEOT", `removed 1 was "c"`},
		{"n = \"x\"\nv = <<EOT\nname ${local.n}\n‹gone\n¦›last\nEOT", "changed 4"},
		{"v = file(\"f.txt\")\n--\n-- f.txt --\none\n‹a¦b›\nthree", "changed f.txt:2"},
		{"v = yamldecode(file(\"f.yaml\")).b\n--\n-- f.yaml --\na: 1\nb: ‹2¦3›", "changed f.yaml:2 was 2"},
	})
}

func TestChoices(t *testing.T) {
	check(t, []example{
		{"on = ‹false¦true›\nv = local.on ? \"a\" : \"b\"", "changed 1 was false"},
		{"a = true\nb = ‹true¦false›\nv = local.a && local.b ? \"a\" : \"b\"", "changed 2 was true"},
		{"a = [true,\n‹true¦false›]\nv = alltrue(local.a) ? \"a\" : \"b\"", "changed 2 was true"},
		{"env = \"‹prod¦dev›\"\nv = local.env == \"prod\" ? 3 : 1", `changed 1 was "prod"`},
		{"env = \"‹dev¦prod›\"\nv = local.env == \"prod\" ? 3 : 1", "changed 1"},
		{"on = false\nsmall = \"‹b¦a›\"\nv = local.on == \"true\" ? \"b\" : local.small", `changed 2 was "b"`},
		{"n = ‹1¦\"1\"›\nsmall = \"s\"\nv = local.n == 1 ? \"l\" : local.small", "changed 1 was 1"},
		{"on = ‹\"true\"¦true›\nsmall = \"s\"\nv = local.on == \"true\" ? \"l\" : local.small", `changed 1 was "true"`},
		{"k = \"‹qa¦dev›\"\nm = { dev = 1 }\nn = { dev = 2 }\nv = [lookup(local.m, local.k, 5), try(local.n[local.k], 6)]", "changed 1"},
		{"k = \"dev\"\nm = { ‹¦dev = 1› }\nv = lookup(local.m, local.k, 5)", "changed 2 was 5"},
		{"k = \"‹a¦b›\"\nm = { a = 1, b = 2 }\nv = local.m[local.k]", `changed 1 was "a"`},
		{"m = {\n‹¦a = 1›\n}\nv = lookup(local.m, \"a\", 5)", "changed 2 was 5"},
		{"m = { ‹a = 1¦› }\nv = try(local.m.a, 5)", "changed 2 was 1"},
		{"env = \"‹a¦b›\"\nv = contains([\"b\", \"c\"], local.env) ? 1 : 2", "changed 1"},
		{"l = [\"x\",\n‹¦\"y\"›]\nv = length(local.l) > 1 ? \"many\" : \"one\"", "added 2"},
		{"l = [‹\"x\"¦›]\nv = length(local.l) == 0 ? \"none\" : \"some\"", "removed 1"},
		{"old = \"a\"\nnew = \"b\"\nv = local.‹old¦new›", `redirected 3 was "a"`},
	})
}

func TestShapes(t *testing.T) {
	check(t, []example{
		{"a = { x = \"1\" }\nb = {\n‹¦y = \"2\"›\n}\nv = merge(local.a, local.b)", "changed 3 was null"},
		{"v = {\n‹a¦b› = \"1\"\n}", `changed 2 was "a"`},
		{"l = [\"a\", ‹\"b\"¦›]\nv = [for x in local.l : \"p-${x}\"]", `removed 1 was "b"`},
		{"m = {\na = { on = true }\nb = { on = ‹true¦false› }\n}\nv = [for k, x in local.m : k if x.on]", "changed 3 was true"},
		{"m = {\na = { on = true }\nb = { on = ‹false¦true› }\n}\nv = [for k, x in local.m : k if x.on]", "changed 3 was false"},
		{"on = ‹false¦true›\nv = concat([\"a\", \"b\"], local.on ? [\"c\"] : [])", "changed 1 was false"},
		{"on = ‹true¦false›\nv = concat([\"a\", \"b\"], local.on ? [\"c\"] : [])", "changed 1 was true"},
		{"x = \"‹c¦›\"\nv = compact([\"a\", \"b\", local.x])", `changed 1 was "c"`},
		{"n = ‹3¦2›\nv = slice([\"a\", \"b\", \"c\"], 0, local.n)", "changed 1 was 3"},
		{"o = ‹null¦{ id = 1 }›\nv = local.o[*].id", "changed 1 was null"},
		{"l = [\n\"‹a¦z›\",\n\"k\"]\nv = { first = sort(local.l)[0], all = local.l }", `changed 2 was "a"`},
		{"l = [\n‹9¦200›,\n20]\nv = { least = tolist(toset(local.l))[0], all = local.l }", "changed 2 was 9"},
		{"n = ‹2¦3›\nv = range(local.n)", "changed 1 was 2"},
		{"s = toset([\n{ n = \"web\", s = \"l\" },\n{ n = \"api\", s = \"‹s¦m›\" },\n])\nv = tolist(local.s)[0].s", `changed 3 was "s"`},
	})
}

func TestAnElementThatMovesToAnotherGroupIsOneEdit(t *testing.T) {
	users := func(old, now string) string {
		return "l = [\n{ n = \"ann\", r = \"dev\" },\n{ n = \"bob\",\nr = \"‹" + old + "¦" + now + "›\" },\n{ n = \"cy\", r = \"ops\" }]\n"
	}
	const names, whole = "v = { for u in local.l : u.r => u.n... }", "v = { for u in local.l : u.r => u... }"
	check(t, []example{
		{users("dev", "ops") + names, `changed 4; changed 4 was "dev"`},
		{users("dev", "qa") + names, `changed 4; changed 4 was "dev"`},
		{users("qa", "ops") + names, `changed 4; changed 4 was "qa"`},
		{users("dev", "ops") + whole, `changed 4; changed 4 was "dev"`},
		{"l = [\n{ n = \"ann\", r = \"dev\" },\n‹¦{ n = \"bob\", r = \"dev\" }›]\n" + names, "added 3"},
		{"l = [\n{ n = \"ann\", r = \"dev\" },\n‹{ n = \"bob\", r = \"qa\" }¦›]\n" + names, "removed 1"},
	})
}

func TestEditsThatLeaveLittleTrace(t *testing.T) {
	check(t, []example{
		{"n = ‹\"1.10\"¦1.10›\nv = \"v${local.n}\"", `changed 1 was "1.10"`},
		{"n = ‹\"1.10\"¦1.10›\nv = tostring(local.n)", `changed 1 was "1.10"`},
		{"n = ‹1¦\"1\"›\nv = contains([1, 2], local.n)", "changed 1 was 1"},
		{"m = {\na = [\"x\"]\nb = [\"‹x¦y›\"]\n}\nv = transpose(local.m)", `added 3; removed 3 was "x"`},
		{"on = ‹true¦false›\nv = local.on ? ‹\"2030-09-04T00:05:59Z\"¦timestamp()› : \"never\"", "changed 1 was true"},
	})
}

func TestInstances(t *testing.T) {
	for _, e := range []struct {
		repetition, want string
		key              addr.Key
	}{
		{"count = ‹1¦2›", "changed 1 was 1", addr.IndexKey(1)},
		{"count = ‹true¦false› ? 1 : 0", "changed 1 was true", addr.IndexKey(0)},
		{"for_each = {\na = 1\n‹¦b = 2›\n}", "added 3", addr.NameKey("b")},
		{"for_each = toset([\"a\"‹, \"b\"¦›])", `removed 1 was "b"`, addr.NameKey("b")},
		{
			// Of two lists that could have lost an element, the one with the most alike key did.
			"for_each = toset(flatten([for g, l in {\nx = [\"a\"]\ny = [\"a\"‹, \"b\"¦›]\n} : [for n in l : \"${g}-${n}\"]]))", `removed 3 was "b"`, addr.NameKey("y-b"),
		},
	} {
		old, current := revisions(t, "resource \"r\" \"r\" {\n"+e.repetition+"\n}", nil)
		resource := addr.Resource{Type: "r", Name: "r"}
		stored := old.world.Expansion(addr.Module{}, &old.Resource(resource).Meta).Keys
		x := current.world.Expansion(addr.Module{}, &current.Resource(resource).Meta)
		questions := invert.Lost(x, e.key, len(stored))
		if x.Has(e.key) {
			questions = invert.Gained(x, e.key, len(stored))
		}
		if got := current.best(questions, nil); got != e.want {
			t.Errorf("%s\ngot  %s\nwant %s", e.repetition, got, e.want)
		}
	}
}

func TestAVariableThatNoFileGives(t *testing.T) {
	p := &plan.Plan{Form: plan.Saved, Variables: map[string]cty.Value{"size": cty.StringVal("large")}}
	if got := blameIn(t, "locals {\nv = \"db.‹small¦${var.size}›\"\n}\nvariable \"size\" {}", p); got != `given 3 was "small"` {
		t.Errorf("got %s", got)
	}
}

// TestArgumentsBehindAnAnswer takes local.v for the arguments of a data source that rearranges them into a document.
func TestArgumentsBehindAnAnswer(t *testing.T) {
	for arguments, want := range map[string]string{
		"actions = [\n\"s3:Get\",\n\"s3:‹Put¦List›\",\n]": `changed 4 was "s3:Put"`,
		"actions = [\n\"s3:Get\",\n‹¦\"kms\",›\n]":        "added 4",
		"actions = [\"s3:Get\", \"s3:Put\"‹, \"kms\"¦›]":  `removed 2 was "kms"`,
	} {
		old, current := revisions(t, "locals {\nv = {\n"+arguments+"\n}\nanswer = jsonencode({ Statement = [{ Action = local.v.actions }] })\n}", nil)
		then, now := old.local(old.world, "answer").Value(), current.local(current.world, "answer").Value()
		n := current.local(current.world, "v")
		if got := current.best(invert.BehindAnswer(n, now, then), nil); got != want {
			t.Errorf("with both answers, %s\ngot  %s\nwant %s", arguments, got, want)
		}
		document, _ := value.Document(then)
		if got := current.best(invert.AgainstAnswer(n, document), nil); got != want {
			t.Errorf("with the old answer alone, %s\ngot  %s\nwant %s", arguments, got, want)
		}
	}
}

func TestEveryEditInALargeDocumentIsFound(t *testing.T) {
	const entries = 5000
	var locals strings.Builder
	for i := range entries {
		fmt.Fprintf(&locals, "k%d = \"‹old¦new›%d\"\n", i, i)
	}
	_, current := revisions(t, "locals {\nv = jsonencode({\n"+locals.String()+"})\n}", nil)
	n := current.local(current.world, "v")
	text, _ := n.Text()
	questions := invert.OfValue(n, cty.StringVal(strings.ReplaceAll(text, "new", "old")))
	if len(questions) != entries || current.tracer.Abridged() {
		t.Errorf("%d questions, abridged: %v", len(questions), current.tracer.Abridged())
	}
}
