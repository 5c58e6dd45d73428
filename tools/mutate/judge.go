package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/report"
)

// grade is how well a change is explained. A mutation gets the worst grade of its changes.
type grade int

const (
	exact grade = iota
	unexplained
	wrong
	wrongAndProven
)

func (g grade) String() string {
	return [...]string{"exact", "unexplained", "wrong", "WRONG AND PROVEN"}[g]
}

type judgement struct {
	change plannedChange
	grade  grade
	blamed string
}

// judge grades each change that Terraform planned. One that the report omits is unexplained.
func judge(t truth, also readings, got report.Report) []judgement {
	causes := map[string]report.Cause{}
	for _, cause := range got.Causes {
		causes[cause.ID] = cause
	}
	var all []judgement
	for _, change := range t.Changes {
		j := judgement{change, unexplained, "nothing"}
		i := slices.IndexFunc(got.Changes, func(c report.Change) bool { return c.Address == change.Address })
		if i >= 0 && len(got.Changes[i].Causes) > 0 {
			j.grade = exact
			var blamed []string
			for _, id := range got.Changes[i].Causes {
				j.grade = max(j.grade, t.grade(change, causes[id], also))
				blamed = append(blamed, describe(causes[id]))
			}
			j.blamed = strings.Join(blamed, "; ")
		}
		all = append(all, j)
	}
	return all
}

func (m mutation) grade(change plannedChange, cause report.Cause, also readings) grade {
	want, wantKind := m.Edits[0], causeKinds[m.Kind]
	if change.Address == m.Target {
		want, wantKind = m.Edits[1], causeKinds[kindLiteral]
	}
	onLine := cause.Location != nil && cause.Location.File == want.File && cause.Location.Line == want.Line
	switch {
	case cause.Kind == "unexplained":
		return unexplained
	case onLine && cause.Kind == wantKind,
		m.Kind == kindLiteral && onLine && cause.Kind == "address" && also.sameObject,
		m.Kind == kindLiteral && cause.Kind == "deferred-read" && also.deferred[change.Address]:
		return exact
	case cause.Confidence == "proven":
		return wrongAndProven
	}
	return wrong
}

// causeKinds holds the right kind of cause for each kind of mutation.
var causeKinds = map[kind]string{kindLiteral: "edit", kindDependsOn: "deferred-read", kindRename: "address"}

func describe(cause report.Cause) string {
	text := cause.Confidence + " " + cause.Kind
	if at := cause.Location; at != nil {
		text += fmt.Sprintf(" at %s:%d", at.File, at.Line)
	}
	return text
}
