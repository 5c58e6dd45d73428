package read

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// eachRecording runs a test on every directory that holds one plan in several forms.
func eachRecording(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	cases, _ := filepath.Glob("../../../testdata/cases/*/plan.tfplan")
	versions, _ := filepath.Glob("testdata/*/plan.tfplan")
	if len(cases) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range slices.Concat(cases, versions) {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

func content(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustRead(t testing.TB, input string) *plan.Plan {
	t.Helper()
	plans, err := Plans(strings.NewReader(input))
	if err != nil || len(plans) != 1 {
		t.Fatalf("got %d plans and error %v, want one plan", len(plans), err)
	}
	return plans[0]
}

// show prints a value compactly. Numbers are quoted, since a saved plan holds some as strings.
func show(value cty.Value) string {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return "?"
	case value.IsNull():
		return "null"
	case kind == cty.String:
		return "'" + value.AsString() + "'"
	case kind == cty.Number:
		return "'" + value.AsBigFloat().Text('f', -1) + "'"
	case kind == cty.Bool:
		return fmt.Sprint(value.True())
	}
	var parts []string
	for key, element := range value.Elements() {
		if key.Type() == cty.String {
			parts = append(parts, key.AsString()+"="+show(element))
		} else {
			parts = append(parts, show(element))
		}
	}
	if value.Type().IsTupleType() {
		return "[" + strings.Join(parts, " ") + "]"
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// heading prints all of a change but its values.
func heading(c *plan.Change) string {
	text := c.Addr.String() + " " + string(c.Action)
	for _, flag := range []struct {
		set  bool
		text string
	}{
		{c.Reason != "", string(c.Reason)}, {c.Deposed != "", "deposed " + c.Deposed}, {c.CreateFirst, "create-first"},
		{c.KeepsOld, "keeps-old"}, {c.Importing, "importing"}, {c.MovedFrom != nil, fmt.Sprint("from ", c.MovedFrom)},
	} {
		if flag.set {
			text += " " + flag.text
		}
	}
	return text
}

func showChanges(changes []*plan.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, fmt.Sprint(heading(c), " ", c.ReplacePaths), show(c.Before.Value()), show(c.After.Value()))
	}
	return lines
}

func showState(state plan.State) (lines []string) {
	for address, object := range state {
		lines = append(lines, address.String()+" "+show(object.Value()))
	}
	slices.Sort(lines)
	return lines
}

func showOutputs(outputs []*plan.Output) (lines []string) {
	for _, o := range outputs {
		lines = append(lines, fmt.Sprint(o.Name, " ", o.Action, " ", o.Sensitive, " ", show(o.Before.Value()), " ", show(o.After.Value())))
	}
	return lines
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestSavedPlanAgreesWithJSON(t *testing.T) {
	eachRecording(t, func(t *testing.T, dir string) {
		saved, json := mustRead(t, content(t, dir, "plan.tfplan")), mustRead(t, content(t, dir, "plan.json"))
		same(t, "forms", []plan.Form{saved.Form, json.Form}, []plan.Form{plan.Saved, plan.JSON})
		same(t, "version", saved.Version, json.Version)
		same(t, "mode", saved.Mode, json.Mode)
		same(t, "changes", showChanges(saved.Changes), showChanges(json.Changes))
		same(t, "drift", showChanges(saved.Drift), showChanges(json.Drift))
		same(t, "outputs", showOutputs(saved.Outputs), showOutputs(json.Outputs))
		same(t, "prior state", showState(saved.Prior), showState(json.Prior))
		maps.DeleteFunc(saved.Previous, func(a addr.Instance, _ *plan.Object) bool { return a.Mode == addr.Data })
		same(t, "previous state", showState(saved.Previous), showState(json.Previous))
		for name, value := range saved.Variables {
			same(t, "variable "+name, show(value), show(json.Variables[name]))
		}
		for address, object := range json.Prior {
			same(t, "dependencies", fmt.Sprint(saved.Prior[address].Dependencies), fmt.Sprint(object.Dependencies))
		}
		for i, change := range saved.Changes {
			if change.After == nil || t.Failed() {
				continue
			}
			// JSON adds what the provider's schema calls sensitive.
			for _, path := range change.After.Sensitive {
				value := value.At(change.After.Value(), path...)
				if !value.IsNull() && !slices.ContainsFunc(json.Changes[i].After.Sensitive, path.HasPrefix) {
					t.Errorf("%s: JSON does not have %s as sensitive", change.Addr, path)
				}
			}
		}
	})
}
