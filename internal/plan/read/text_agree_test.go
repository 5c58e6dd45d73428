package read

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// shownPartOf reports whether all that text showed of a value is true of the whole value.
func shownPartOf(shown, whole cty.Value) bool {
	switch kind := shown.Type(); {
	case kind == cty.String && (shown.AsString() == plan.Masked || shown.AsString() == plan.MaskedChanged):
		return true
	case !shown.IsKnown() || !whole.IsKnown():
		return shown.IsKnown() == whole.IsKnown()
	case shown.IsNull() || whole.IsNull():
		// Text does not tell a null from what is empty.
		blank := []string{"null", "''", "[]", "{}"}
		return slices.Contains(blank, show(shown)) && slices.Contains(blank, show(whole))
	case kind == cty.String && whole.Type() == cty.String:
		var a, b ctyjson.SimpleJSONValue
		if strings.ContainsAny(shown.AsString(), "{[") && a.UnmarshalJSON([]byte(shown.AsString())) == nil && b.UnmarshalJSON([]byte(whole.AsString())) == nil {
			return shownPartOf(a.Value, b.Value)
		}
		return strings.TrimSpace(shown.AsString()) == strings.TrimSpace(whole.AsString())
	case kind.IsObjectType() && whole.Type().IsObjectType():
		for name, attribute := range shown.AsValueMap() {
			if other := value.At(whole, plan.Attr(name)...); !shownPartOf(attribute, other) {
				return false
			}
		}
		return true
	case kind.IsTupleType() && whole.Type().IsObjectType(): // a single block looks like a list of one
		return kind.Length() == 1 && shownPartOf(shown.AsValueSlice()[0], whole)
	case kind.IsTupleType() && whole.Type().IsTupleType():
		return kind.Length() <= whole.LengthInt() && !slices.ContainsFunc(shown.AsValueSlice(), func(element cty.Value) bool {
			return !slices.ContainsFunc(whole.AsValueSlice(), func(other cty.Value) bool { return shownPartOf(element, other) })
		})
	}
	return show(shown) == show(whole)
}

// listed gives the changes that a run's output shows.
func listed(p *plan.Plan) []*plan.Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(c *plan.Change) bool {
		return c.Action == plan.NoOp && c.MovedFrom == nil && !c.Importing
	})
}

func headings(changes []*plan.Change) (lines []string) {
	for _, change := range changes {
		c := *change
		if c.Action == plan.Forget {
			c.Reason = "" // text does not give it
		}
		lines = append(lines, heading(&c))
	}
	return lines
}

func TestTextAgreesWithSavedPlan(t *testing.T) {
	eachRecording(t, func(t *testing.T, dir string) {
		saved, text := mustRead(t, content(t, dir, "plan.tfplan")), mustRead(t, content(t, dir, "plan.txt"))
		whole := listed(saved)
		if same(t, "changes", headings(text.Changes), headings(whole)); t.Failed() {
			return
		}
		same(t, "incomplete, errored", []bool{text.Incomplete, text.Errored}, []bool{false, saved.Errored})
		for i, change := range text.Changes {
			compareShown(t, change, whole[i])
		}
		for _, change := range text.Drift {
			i := slices.IndexFunc(saved.Drift, func(c *plan.Change) bool { return heading(c) == heading(change) })
			if i < 0 || !shownPartOf(change.Before.Value(), saved.Drift[i].Before.Value()) {
				t.Errorf("drift of %s is not the saved plan's", change.Addr)
			}
		}
		for address, object := range text.Prior {
			if !shownPartOf(object.Value(), saved.Prior[address].Value()) {
				t.Errorf("prior %s is %s", address, show(object.Value()))
			}
		}
	})
}

func compareShown(t *testing.T, shown, whole *plan.Change) {
	t.Helper()
	for _, pair := range [][2]*plan.Object{{shown.Before, whole.Before}, {shown.After, whole.After}} {
		if (pair[0] == nil) != (pair[1] == nil) || !shownPartOf(pair[0].Value(), pair[1].Value()) {
			t.Errorf("%s: text has\n%s\nbut the saved plan has\n%s", shown.Addr, show(pair[0].Value()), show(pair[1].Value()))
		}
	}
	for _, path := range shown.ReplacePaths {
		if !slices.ContainsFunc(whole.ReplacePaths, func(p plan.Path) bool { return p.Head() == path.Head() }) {
			t.Errorf("%s: %s does not force the replacement", shown.Addr, path)
		}
	}
	// Terraform leaves the comment off this resource's dynamically typed argument.
	if len(whole.ReplacePaths) > 0 && len(shown.ReplacePaths) == 0 && shown.Addr.Type != "terraform_data" {
		t.Errorf("%s: nothing forces the replacement, want %s", shown.Addr, whole.ReplacePaths)
	}
	if shown.Before == nil || shown.After == nil {
		return
	}
	for name, before := range whole.Before.Value().AsValueMap() {
		after := value.At(whole.After.Value(), plan.Attr(name)...)
		shownBefore := value.At(shown.Before.Value(), plan.Attr(name)...)
		shownAfter := value.At(shown.After.Value(), plan.Attr(name)...)
		differs := !shownPartOf(before, after) || !shownPartOf(after, before)
		if differs && show(shownBefore) == show(shownAfter) {
			t.Errorf("%s: the change of %s is lost", shown.Addr, name)
		}
	}
}

func TestStreamAgreesWithSavedPlan(t *testing.T) {
	streams, _ := filepath.Glob("testdata/*/plan.jsonl")
	same(t, "streams", len(streams), 6)
	for _, file := range streams {
		saved, stream := mustRead(t, content(t, filepath.Dir(file), "plan.tfplan")), mustRead(t, content(t, file))
		want := strings.ReplaceAll(strings.Join(headings(listed(saved)), "\n"), " create-first", "")
		same(t, file, strings.Join(headings(stream.Changes), "\n"), want)
		same(t, file, fmt.Sprint(stream.Form, stream.Version, stream.Tofu, stream.Incomplete, headings(stream.Drift), len(stream.Outputs)),
			fmt.Sprint(plan.Stream, saved.Version, saved.Tofu, false, headings(saved.Drift), len(saved.Outputs)))
	}
}

func TestRecordedAppliesFail(t *testing.T) {
	eachRecording(t, func(t *testing.T, dir string) {
		data, err := os.ReadFile(filepath.Join(dir, "apply.txt"))
		if err != nil {
			return
		}
		if p := mustRead(t, string(data)); p.Log == nil || len(p.Log.Failures) == 0 {
			t.Errorf("no failure in the log %+v", p.Log)
		}
	})
}
