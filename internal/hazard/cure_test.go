package hazard

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/plan"
)

func TestAdviceOffersTheStoredValueFirst(t *testing.T) {
	const table, old = "aws_dynamodb_table.t", `name = "a", range_key = "day"`
	const cure = `Write range_key = "day" in aws_dynamodb_table.t, as the object has it, and nothing is replaced. If the replacement is meant: back the data up`
	tainted := func(c *plan.Change) { c.Reason = plan.Tainted }
	for name, test := range map[string]struct {
		change *plan.Change
		want   string
	}{
		"not set":              {replace(table, old, `name = "a"`, forcedBy("range_key")), cure},
		"set to another":       {replace(table, old, `name = "a", range_key = "hour"`, forcedBy("range_key")), "Remove what causes"},
		"renamed too":          {replace(table, old, `name = "b"`, forcedBy("range_key"), forcedBy("name")), "Remove what causes"},
		"replaced in any case": {replace(table, old, `name = "a"`, forcedBy("range_key"), tainted), "Remove what causes"},
	} {
		if got := Find(saved(test.change))[0].Advice; !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
