package report

import (
	"strings"
	"testing"
)

func TestAReplacementThatKeepsTheOldObjectDestroysNothing(t *testing.T) {
	for _, keeps := range []bool{false, true} {
		r := &Report{
			Causes:  []Cause{{ID: "c1", Kind: "edit", Verdict: "review", Summary: "x differs"}},
			Changes: []Change{{Address: "a_b.c", Block: "a_b.c", Action: "replace", KeepsOld: keeps, Causes: []string{"c1"}}},
		}
		if text := renderText(r, Options{}); strings.Contains(text, "destroys a_b.c") == keeps {
			t.Errorf("with KeepsOld %v:\n%s", keeps, text)
		}
	}
}
