package graph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
)

// load takes the root module's source, then that of the module named m.
func load(t testing.TB, sources ...string) *config.Config {
	t.Helper()
	snapshot := &plan.Snapshot{}
	for i, source := range sources {
		key := [...]string{"", "m"}[i]
		snapshot.Modules = append(snapshot.Modules, plan.SnapshotModule{Key: key, Dir: key, Files: map[string][]byte{"main.tf": []byte(source)}})
	}
	cfg, err := config.Load(t.TempDir(), config.Options{Snapshot: snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func names(blocks []addr.Resource) string {
	var all []string
	for _, block := range blocks {
		all = append(all, block.Name)
	}
	return fmt.Sprint(all)
}

func block(name string) addr.Resource { return addr.Resource{Type: "a_b", Name: name} }

func TestUpstream(t *testing.T) {
	const others = `
		resource "a_b" "up" {}
		resource "a_b" "value" {}
	`
	for name, source := range map[string]string{
		"nested block": "resource \"a_b\" \"it\" {\n x {\n y = a_b.up.id\n }\n}",
		"trigger":      "resource \"a_b\" \"it\" {\n lifecycle { replace_triggered_by = [a_b.up] }\n}",
		"provisioner":  "resource \"a_b\" \"it\" {\n provisioner \"p\" { x = a_b.up.id }\n}",
		"provider":     "resource \"a_b\" \"it\" { provider = c }\nprovider \"c\" { host = a_b.up.id }",
		"import":       "resource \"a_b\" \"it\" {}\nimport {\n to = a_b.it[each.key]\n id = a_b.up.id\n}",
		"for":          `resource "a_b" "it" { x = [for a_b in resource.a_b.up : a_b.value] }`,
		"iterator":     "resource \"a_b\" \"it\" {\n dynamic \"a_b\" {\n for_each = a_b.up\n content { x = a_b.value }\n }\n}",
		"absent module": `resource "a_b" "it" { x = module.absent.out }
			module "absent" { in = a_b.up.id }`,
	} {
		g := New(load(t, others+source))
		if up, down := names(g.Upstream(block("it"))), names(g.Downstream(block("up"))); up != "[up]" || down != "[it]" {
			t.Errorf("%s: upstream is %s, and downstream %s", name, up, down)
		}
	}
}

func TestOrdering(t *testing.T) {
	cfg := load(t, `
		resource "a_b" "all" {}
		resource "a_b" "some" {}
		resource "a_b" "none" {}
		module "m" {
			all        = a_b.all.id
			some       = a_b.some.id
			depends_on = [a_b.all, a_b.some, a_b.none, module.absent]
		}
		module "absent" {}
		resource "a_b" "user" {
			x          = module.m.one
			depends_on = [module.m, a_b.none]
		}`, `
		variable "all" {}
		variable "some" {}
		resource "a_b" "one" { x = [var.all, var.some] }
		resource "a_b" "two" { x = var.all }
		output "one" { value = a_b.one.id }`)
	g := New(cfg)
	var got []string
	for _, holder := range []*config.Meta{&cfg.Root.Calls["m"].Meta, &cfg.Resource(block("user")).Meta} {
		for i := range holder.DependsOn {
			o := g.Ordering(holder, &holder.DependsOn[i])
			got = append(got, fmt.Sprintf("%t %t %s %s", o.Implied(), o.Referenced(), names(o.Unreferenced), names(o.Loose)))
		}
	}
	want := "true true [] []; false true [] [two]; false false [none] [one two]; false false [] []; false false [two] [user]; true true [] []"
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCycles(t *testing.T) {
	const echo = "variable \"in\" {}\nvariable \"other\" {}\noutput \"out\" { value = var.in }"
	for source, want := range map[string]string{
		"locals { a = local.a }":                    "main.tf:1: these values form a cycle: local.a -> local.a",
		"locals {\n a = local.b\n b = [local.a]\n}": "main.tf:2: these values form a cycle: local.a -> local.b -> local.a",
		`module "m" { in = module.m.out }`:          "main.tf:3: these values form a cycle: module.m.output.out -> module.m.var.in -> module.m.output.out",
		`module "m" { other = module.m.out }`:       "<nil>",
	} {
		cfg := load(t, source+"\nresource \"a_b\" \"it\" { x = [local.a, module.m, a_b.it] }", echo)
		if got := fmt.Sprint(Check(cfg)); !strings.HasSuffix(got, want) || len(New(cfg).Upstream(block("it"))) > 0 {
			t.Errorf("%s: %s", source, got)
		}
	}
}

func BenchmarkChain(b *testing.B) {
	const length = 5000
	var source strings.Builder
	for i := range length {
		fmt.Fprintf(&source, "locals { l%d = [a_b.r%[1]d.id, local.l%d] }\nresource \"a_b\" \"r%[1]d\" { x = local.l%[2]d }\n", i, i+1)
	}
	cfg := load(b, source.String())
	for b.Loop() {
		if g := New(cfg); g.Check() != nil || len(g.Upstream(block("r0"))) != length-1 {
			b.Fatal("the chain is broken")
		}
	}
}
