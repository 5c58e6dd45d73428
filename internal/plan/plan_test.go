package plan

import (
	"fmt"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

func TestWhatAChangeDestroysAndCreates(t *testing.T) {
	for want, changes := range map[[2]bool][]*Change{
		{false, false}: {nil, {Action: NoOp}, {Action: Update}, {Action: Read}, {Action: Forget}},
		{true, false}:  {{Action: Delete}},
		{false, true}:  {{Action: Create}, {Action: Replace, KeepsOld: true}},
		{true, true}:   {{Action: Replace}, {Action: Replace, CreateFirst: true}},
	} {
		for _, change := range changes {
			if got := [2]bool{change.Destroys(), change.Creates()}; got != want {
				t.Errorf("%+v: got %v, want %v", change, got, want)
			}
		}
	}
}

func TestOldAddr(t *testing.T) {
	old, now := addr.Resource{Type: "a", Name: "old"}.Instance(addr.Key{}), addr.Resource{Type: "a", Name: "now"}.Instance(addr.Key{})
	if moved, stays := (&Change{Addr: now, MovedFrom: &old}).OldAddr(), (&Change{Addr: now}).OldAddr(); moved != old || stays != now {
		t.Errorf("got %s and %s", moved, stays)
	}
}

func TestAtLeast(t *testing.T) {
	for version, want := range map[string]bool{"1.8.0": true, "1.10.2": true, "1.8.0-rc1": true, "1.7.5": false, "": false} {
		if got := (&Plan{Version: version}).AtLeast("1.8"); got != want {
			t.Errorf("%q: got %v", version, got)
		}
	}
}

func TestOnlyARunsOutputIsPartial(t *testing.T) {
	for form, want := range map[Form]bool{Saved: false, JSON: false, Text: true, Stream: true} {
		if got := (&Plan{Form: form}).Partial(); got != want {
			t.Errorf("%s: got %v", form, got)
		}
	}
}

func TestObjectIsDecodedOnceAndOnlyOnUse(t *testing.T) {
	calls := 0
	object := LazyObject(func() cty.Value { calls++; return cty.True })
	if before := calls; before != 0 || object.Value().False() || object.Value().False() || calls != 1 {
		t.Errorf("decoded %d times before use, and %d in all", before, calls)
	}
	if !(*Object)(nil).Value().IsNull() {
		t.Error("no object has a value")
	}
}

func TestOutputAsChangeKeepsWhatIsSensitive(t *testing.T) {
	login := NewObject(cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal("k")}), Attr("key"))
	for sensitive, want := range map[bool]string{false: "output.db create [] [db.key]", true: "output.db create [db] [db]"} {
		change := (&Output{Name: "db", Action: Create, Sensitive: sensitive, After: login}).AsChange()
		if got := fmt.Sprint(change.Addr, " ", change.Action, " ", change.Before.Sensitive, change.After.Sensitive); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if !change.Before.Value().GetAttr("db").IsNull() || !change.After.Value().GetAttr("db").RawEquals(login.Value()) {
			t.Errorf("got %#v and %#v", change.Before.Value(), change.After.Value())
		}
	}
}

func TestVariableFilesKeepTheirOrder(t *testing.T) {
	run := Invocation{Flags: []VariableFlag{{File: "b.tfvars"}, {Variable: "size"}, {File: "a.tfvars"}}}
	if got := run.Files(); !slices.Equal(got, []string{"b.tfvars", "a.tfvars"}) {
		t.Errorf("got %v", got)
	}
}
