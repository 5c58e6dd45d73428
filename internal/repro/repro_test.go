package repro

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/value"
)

func analysed(t *testing.T, name string) *explain.Analysis {
	t.Helper()
	c := casefile.Get(t, name)
	plans, err := read.File(c.Path(casefile.SavedPlan))
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(c.Unpack(t), config.Options{Snapshot: plans[0].Snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return explain.Run(explain.Input{Plan: plans[0], Config: cfg, Facts: facts.Builtin()})
}

func written(t *testing.T, a *explain.Analysis, address string) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, a, address, "v1"); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOnlyTheBlocksOnTheChainAreShown(t *testing.T) {
	text := written(t, analysed(t, "secrets-on-the-line"), "module.client.null_resource.connection")
	for _, want := range []string{`module "client" {`, `variable "database" {`, `resource "null_resource" "connection" {`, "database = (sensitive)", "Provider `hashicorp/null`", "tfblame: `v1`"} {
		if !strings.Contains(text, want) {
			t.Errorf("it lacks %s:\n%s", want, text)
		}
	}
	if unwanted := regexp.MustCompile(`cedar|variable "token"|"hook"`).FindString(text); unwanted != "" {
		t.Errorf("it holds %s:\n%s", unwanted, text)
	}
}

func TestRealIDsAreLeftOut(t *testing.T) {
	a := analysed(t, "vpc-cascade")
	for _, explained := range a.Changes {
		id, _ := value.Text(value.Attr(explained.Change.Before.Value(), "id"))
		if text := written(t, a, explained.Change.Addr.String()); id != "" && strings.Contains(text, id) {
			t.Errorf("%s shows in\n%s", id, text)
		}
	}
}

func TestAnIDKeepsOneStandIn(t *testing.T) {
	stored, _ := value.FromJSON(`{"id": "x7Qp93zz", "project": "shop-prod", "name": "web"}`)
	ids := newStandIns(&plan.Plan{Changes: []*plan.Change{{Before: plan.NewObject(stored)}}})
	got := ids.replace("vpc-0a1b2c3d iam::123456789012 vpc-0a1b2c3d x7Qp93zz shop-prod web vpc-0a1…")
	if want := "vpc-00000001 iam::000000000002 vpc-00000001 EXAMPLE-3 example-4 web …"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAnAddressThatDoesNotChangeIsRefused(t *testing.T) {
	for name, want := range map[string]string{"no-changes": "has no changes", "secrets-on-the-line": "does not change a_b.c"} {
		if err := Write(nil, analysed(t, name), "a_b.c", ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
