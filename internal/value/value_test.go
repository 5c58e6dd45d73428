package value

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

func parse(t *testing.T, text string) cty.Value {
	t.Helper()
	v, ok := FromJSON(text)
	if !ok {
		t.Fatalf("%s is not JSON", text)
	}
	return v
}

func TestSameAndAlike(t *testing.T) {
	for _, test := range []struct {
		a, b        string
		same, alike bool
	}{
		{`1`, `"1.0"`, true, true},
		{`"1"`, `"1.0"`, false, false},
		{`true`, `"true"`, true, true},
		{`null`, `""`, false, true},
		{`0`, `false`, false, false},
		{`[1, 2]`, `[2, 1]`, false, false},
		{`{"a": [1]}`, `{"a": ["1"]}`, true, true},
		{`{"a": 1}`, `{"a": 1, "b": []}`, false, true},
		{`{"a": 1}`, `{"a": 1, "b": 2}`, false, false},
		{`"{\"a\": 1}"`, `"{ \"a\":1 }"`, false, true},
	} {
		a, b := parse(t, test.a), parse(t, test.b)
		if Same(a, b) != test.same || Same(b, a) != test.same || Alike(a, b) != test.alike || Alike(b, a) != test.alike {
			t.Errorf("%s and %s: same is %v, and alike %v", test.a, test.b, Same(a, b), Alike(a, b))
		}
	}
	if Same(Unknown, Unknown) || Empty(Unknown) {
		t.Error("nothing can be said of an unknown")
	}
}

func TestWithAndAt(t *testing.T) {
	v, second := parse(t, `{"list": [1, 2.5], "a b": {}}`), addr.Attr("list").With(addr.IndexKey(1))
	for want, got := range map[string]cty.Value{
		`2.5`:                                  At(v, second...),
		`null`:                                 At(v, addr.Attr("absent", "deeper")...),
		`(known after apply)`:                  At(Unknown, second...),
		`{ "a b" = {}, list = [1, "x"] }`:      With(v, second, cty.StringVal("x")),
		`{ "a b" = {}, list = [1] }`:           With(v, second, cty.NilVal),
		`{ "a b" = {} }`:                       With(v, addr.Attr("list"), cty.NilVal),
		`"in a map"`:                           Attr(cty.MapVal(map[string]cty.Value{"k": cty.StringVal("in a map")}), "k"),
		`["k", 3]`:                             cty.TupleVal([]cty.Value{OfKey(addr.NameKey("k")), OfKey(addr.IndexKey(3))}),
		`1000000000000000000000`:               cty.MustParseNumberVal("1e21"),
		`{ "a b" = { c = true }, list = [1] }`: With(With(v, second, cty.NilVal), addr.Attr("a b", "c"), cty.True),
	} {
		if Render(got) != want {
			t.Errorf("got %s, want %s", Render(got), want)
		}
	}
	if got := fmt.Sprint(Texts(v)); got != "[1 2.5]" {
		t.Error(got)
	}
}

func TestResemblance(t *testing.T) {
	if got := Resemblance("app-blue-1", "app-gray-1"); got != 0.6 {
		t.Error(got)
	}
	if prefix, suffix := SharedEnds("aa", "aaa"); prefix != 2 || suffix != 0 {
		t.Errorf("the ends overlap: %d and %d", prefix, suffix)
	}
}
