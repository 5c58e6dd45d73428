package explain

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWarnsWhenCausesAreDroppedForSize(t *testing.T) {
	// Each entry is reached through a line of merges, which makes it costly to trace back.
	document := func(word string, entries int) string {
		var members strings.Builder
		for i := range entries {
			fmt.Fprintf(&members, "k%d = \"%s%d\"\n", i, word, i)
		}
		const merges = 100
		return "model = jsonencode(" + strings.Repeat("merge(", merges) + "{\n" + members.String() + "}" + strings.Repeat(")", merges) + ")"
	}
	for entries, dropped := range map[int]bool{20: false, 5000: true} {
		in, _ := editOf(t, document("old", entries), document("new", entries))
		r := Run(in).Report()
		warned := slices.ContainsFunc(r.Warnings, func(warning string) bool { return strings.Contains(warning, "only some of its causes") })
		if warned != dropped || (len(r.Causes) < entries) != dropped || len(r.Causes) == 0 {
			t.Errorf("%d edits give %d causes, with the warnings %q", entries, len(r.Causes), r.Warnings)
		}
	}
}
