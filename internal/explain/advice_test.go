package explain_test

import (
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan/read"
)

func TestAdviceKeepsTheObject(t *testing.T) {
	const grown = `{"address":"aws_ebs_volume.a","change":{"actions":["update"],"before":{"id":"v","size":20},"after":{"id":"v","size":64}}}`
	for name, c := range map[string]struct{ body, drift, before, forces, starts string }{
		"drift that replaces": {"size = 20", grown, `"size":64`, "size", "do not apply this as it is, since the replace of aws_ebs_volume.a carries a hazard"},
		"an unset argument":   {"size = 20", "", `"size":20,"outpost_arn":"far"`, "outpost_arn", `to keep aws_ebs_volume.a, write the stored value: outpost_arn = "far"`},
	} {
		t.Run(name, func(t *testing.T) {
			plans, err := read.Plans(strings.NewReader(`{"format_version":"1.2","terraform_version":"1.15.5","planned_values":{},"resource_drift":[` + c.drift + `],
"resource_changes":[{"address":"aws_ebs_volume.a","change":{"actions":["delete","create"],"before":{"id":"v",` + c.before + `},"after":{"size":20},
"after_unknown":{"id":true},"replace_paths":[["` + c.forces + `"]]}}]}`))
			if err != nil {
				t.Fatal(err)
			}
			cfg, err := config.Load(casefile.Parse("", "-- main.tf --\nresource \"aws_ebs_volume\" \"a\" { "+c.body+" }\n").Unpack(t), config.Options{})
			if err != nil {
				t.Fatal(err)
			}
			advice := explain.Run(explain.Input{Plan: plans[0], Config: cfg, Facts: facts.Builtin()}).Causes[0].Advice
			if !strings.HasPrefix(advice, c.starts) || strings.Contains(strings.ToLower(advice), "apply to") {
				t.Errorf("the advice is: %s", advice)
			}
		})
	}
}
