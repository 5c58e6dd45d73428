package addr

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func traversalOf(t *testing.T, text string) hcl.Traversal {
	t.Helper()
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return traversal
}

func TestParseReference(t *testing.T) {
	for text, want := range map[string]struct {
		kind            ReferenceKind
		name, attribute string
	}{
		"a_b.c[0].id":       {ToResource, "a_b.c", "id"},
		"resource.a_b.c.id": {ToResource, "a_b.c", "id"},
		"data.a_b.c":        {ToResource, "data.a_b.c", ""},
		"ephemeral.a_b.c.x": {ToResource, "ephemeral.a_b.c", "x"},
		`module.m["k"].out`: {ToModule, "module.m", "out"},
		"var.v.member":      {ToVariable, "var.v", "member"},
		"local.l":           {ToLocal, "local.l", ""},
		"tofu.workspace":    {ToTerraform, "tofu.workspace", ""},
		"each.value.x":      {ToEach, "each.value", "x"},
		"self.id":           {ToSelf, "self", "id"},
		"action.a_b.c":      {ToAction, "action.a_b.c", ""},
		"data.a_b":          {},
		`var["v"]`:          {},
		"keyword":           {},
	} {
		got, ok := ParseReference(traversalOf(t, text))
		if ok != (want.kind != 0) || got.Kind != want.kind || got.String() != want.name || got.Attribute() != want.attribute {
			t.Errorf("%s gives kind %d, %q and %q", text, got.Kind, got, got.Attribute())
		}
	}
}

func TestParseBlockDropsKeys(t *testing.T) {
	for text, want := range map[string]string{
		`module.a[each.key].module.b["x"].a_b.c[count.index]`: "module.a.module.b.a_b.c",
		"data.a_b.c": "data.a_b.c", "module.a": "", "var.a": "", `"a_b.c"`: "",
	} {
		expr, _ := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		if got, ok := ParseBlock(Module{}, expr); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s gives %s, %v", text, got, ok)
		}
	}
}

func TestPaths(t *testing.T) {
	path := PathOf(traversalOf(t, `rule[2].tags["a b"]["c"]`))
	if got := fmt.Sprint(path, " ", path.Pattern(), " ", path.Head()); got != `rule[2].tags["a b"].c rule.tags.a b.c rule` {
		t.Error(got)
	}
	rule := Attr("rule")
	if !path.HasPrefix(rule.With(IndexKey(2))) || path.HasPrefix(rule.With(NameKey("2"))) || !rule.Overlaps(path) || rule.Overlaps(Attr("rules")) {
		t.Error("a prefix goes by whole steps, and an index is no key")
	}
}

func TestInstancesSortByNumber(t *testing.T) {
	block := Resource{Mode: Data, Type: "a_b", Name: "c"}
	if block.Instance(IndexKey(2)).Compare(block.Instance(IndexKey(10))) >= 0 || block.TypeName() != "data.a_b" {
		t.Error(block)
	}
}
