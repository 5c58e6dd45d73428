package main

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/report"
)

func changesOf(t *testing.T, entries ...string) []resourceChange {
	t.Helper()
	changes, err := readChanges([]byte(`{"resource_changes": [` + strings.Join(entries, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func entry(action, before, after string) string {
	return `{"address": "a.b", "type": "a", "mode": "managed", "change": {"actions": ["` + action + `"], "before": ` + before + `, "after": ` + after + `}}`
}

// twoEdits has one commit that changes x on line 1, and one that changes y on line 2.
func twoEdits(t *testing.T) recorded {
	t.Helper()
	const before = `{"x": 1, "y": 1}`
	edited := func(offset int, after string) mutation {
		at := place{"main.tf", offset}
		return mutation{Kind: kindLiteral, Edits: []edit{{at, "1", "2"}}, Answers: []answer{{Kind: "edit", At: at}},
			Effects: effectsOf(changesOf(t, entry("update", before, after)))}
	}
	return recorded{
		truth:   truth{Mutations: []mutation{edited(4, `{"x": 2, "y": 1}`), edited(10, `{"x": 1, "y": 2}`)}},
		root:    &root{files: map[string][]byte{"main.tf": []byte("x = 1\ny = 1\n")}, offline: offline{madeUp: true, Hazards: []string{"data-loss a"}}},
		changes: changesOf(t, entry("update", before, `{"x": 2, "y": 2}`)),
		commits: []string{"first", "second"},
	}
}

func TestJudge(t *testing.T) {
	cause := func(kind, confidence string, line int, commit string) report.Cause {
		return report.Cause{Kind: kind, Confidence: confidence, Location: &report.Location{File: "main.tf", Line: line}, Blame: &report.Blame{Commit: commit}}
	}
	x, y := cause("edit", "proven", 1, "first"), cause("edit", "proven", 2, "second")
	for name, test := range map[string]struct {
		causes []report.Cause
		want   grade
	}{
		"both edits":         {[]report.Cause{x, y}, exact},
		"one of two":         {[]report.Cause{x}, incomplete},
		"no cause":           {nil, incomplete},
		"no commit":          {[]report.Cause{x, cause("edit", "likely", 2, "")}, incomplete},
		"partly unexplained": {[]report.Cause{x, y, cause("unexplained", "likely", 3, "")}, incomplete},
		"one line off":       {[]report.Cause{x, cause("edit", "likely", 3, "second")}, wrong},
		"another kind":       {[]report.Cause{x, cause("drift", "likely", 2, "second")}, wrong},
		"another commit":     {[]report.Cause{x, cause("edit", "proven", 2, "first")}, wrongAndProven},
		"a cause too many":   {[]report.Cause{x, y, cause("edit", "proven", 3, "first")}, wrongAndProven},
	} {
		change := report.Change{Address: "a.b"}
		for i := range test.causes {
			test.causes[i].ID = report.CauseID(i)
			change.Causes = append(change.Causes, test.causes[i].ID)
		}
		if got := twoEdits(t).judge(report.Report{Causes: test.causes, Changes: []report.Change{change}})[0]; got.grade != test.want {
			t.Errorf("%s: got %s (%s), want %s", name, got.grade, got.why, test.want)
		}
	}
}

func TestAnEditNeedNotBeNamedForAnObjectThatIsDeleted(t *testing.T) {
	may, must := twoEdits(t).behindChange("a.b", effect{Action: "delete"})
	if len(may) != 2 || len(must) != 0 {
		t.Errorf("may %v, must %v", may, must)
	}
}

func TestFalseHazards(t *testing.T) {
	c := twoEdits(t)
	got := report.Report{Hazards: []report.Hazard{{Kind: "data-loss", Address: "a.b"}, {Kind: "name-collision", Address: "a.b"}}}
	if found := c.falseHazards(got); len(found) != 2 {
		t.Errorf("on an update: %v", found)
	}
	c.changes = changesOf(t, entry("delete", `{"name": "n"}`, "null"))
	if found := c.falseHazards(got); len(found) != 1 || !strings.Contains(found[0], "name-collision") {
		t.Errorf("on a delete: %v", found)
	}
}

func TestJudgeFix(t *testing.T) {
	for after, want := range map[string]string{
		entry("update", `{"x": 1, "y": 1}`, `{"x": 2, "y": 2}`): fixIdle,
		entry("update", `{"x": 1, "y": 1}`, `{"x": 2, "y": 1}`): fixHarmful,
		entry("delete", `{"x": 1, "y": 1}`, "null"):             fixHarmful,
	} {
		if got, detail := twoEdits(t).judgeFix(changesOf(t, after)); got != want {
			t.Errorf("%s: got %s: %s", after, got, detail)
		}
	}
}
