package main

import (
	"testing"

	"github.com/tfblame/tfblame/internal/report"
)

func TestJudge(t *testing.T) {
	cause := func(kind, confidence string, line int) report.Cause {
		return report.Cause{ID: kind + confidence, Kind: kind, Confidence: confidence, Location: &report.Location{File: "main.tf", Line: line}}
	}
	edits := []edit{{File: "main.tf", Line: 6}, {File: "main.tf", Line: 10}}
	waits := mutation{Kind: kindDependsOn, Edits: edits, Target: "a.target"}
	literal := mutation{Kind: kindLiteral, Edits: edits[:1]}
	tests := []struct {
		name     string
		mutation mutation
		address  string
		causes   []report.Cause
		want     grade
	}{
		{"on the line", literal, "a.b", []report.Cause{cause("edit", "likely", 6)}, exact},
		{"one line off", literal, "a.b", []report.Cause{cause("edit", "likely", 7)}, wrong},
		{"another kind", literal, "a.b", []report.Cause{cause("drift", "likely", 6)}, wrong},
		{"a second cause", literal, "a.b", []report.Cause{cause("edit", "likely", 6), cause("edit", "proven", 7)}, wrongAndProven},
		{"partly unexplained", literal, "a.b", []report.Cause{cause("edit", "likely", 6), cause("unexplained", "likely", 7)}, unexplained},
		{"one key for another", literal, "a.b", []report.Cause{cause("address", "likely", 6)}, wrong},
		{"a new key for the same name", literal, "a.named", []report.Cause{cause("address", "likely", 6)}, exact},
		{"a lookup of a replaced object", literal, "a.waits", []report.Cause{cause("deferred-read", "proven", 20)}, exact},
		{"a lookup whose answer changes", literal, "a.b", []report.Cause{cause("deferred-read", "proven", 20)}, wrongAndProven},
		{"no cause", literal, "a.b", nil, unexplained},
		{"the waiter", waits, "a.b", []report.Cause{cause("deferred-read", "proven", 6)}, exact},
		{"the waiter, on the tag", waits, "a.b", []report.Cause{cause("edit", "likely", 10)}, wrong},
		{"the target", waits, "a.target", []report.Cause{cause("edit", "likely", 10)}, exact},
	}
	for _, test := range tests {
		change := report.Change{Address: test.address}
		for _, c := range test.causes {
			change.Causes = append(change.Causes, c.ID)
		}
		known := truth{mutation: test.mutation, planned: planned{Changes: []plannedChange{{test.address, "update"}}}}
		if got := worst(judge(known, readings{sameObject: test.address == "a.named", deferred: map[string]bool{"a.waits": true}}, report.Report{Causes: test.causes, Changes: []report.Change{change}})).grade; got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
