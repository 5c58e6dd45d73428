package cause_test

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/plan/read"
)

func TestATriggerMayBeginWithTheWordResource(t *testing.T) {
	const configuration = `-- main.tf --
resource "terraform_data" "a" { input = "2" }
resource "terraform_data" "b" {
  lifecycle { replace_triggered_by = [resource.terraform_data.a.input] }
}
`
	plans, err := read.Plans(strings.NewReader(`{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}, "resource_changes": [
  {"address": "terraform_data.a", "change": {"actions": ["update"], "before": {"id": "1", "input": "1"}, "after": {"id": "1", "input": "2"}}},
  {"address": "terraform_data.b", "action_reason": "replace_by_triggers",
    "change": {"actions": ["delete", "create"], "before": {"id": "2"}, "after": {}, "after_unknown": {"id": true}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	causes := explainIn(t, casefile.Parse("", configuration).Unpack(t), plans[0]).Causes
	if len(causes) != 1 || causes[0].Kind != "edit" || causes[0].Location.Line != 1 {
		t.Errorf("want the edit on line 1 alone, got %+v", causes)
	}
}
