package hazard_test

import (
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

func recorded(t *testing.T, c *casefile.Case, recording string) *report.Report {
	t.Helper()
	plans, err := read.File(c.Path(recording))
	if err != nil {
		t.Fatal(err)
	}
	p, known := plans[0], facts.Builtin()
	cfg, err := config.Load(c.Unpack(t), config.Options{Snapshot: p.Snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return explain.Run(explain.Input{Plan: p, Config: cfg, Facts: known}).Report()
}

func TestRecordedCases(t *testing.T) {
	for _, c := range casefile.All(t) {
		for _, recording := range casefile.Recordings {
			if !c.Has(recording) {
				continue
			}
			t.Run(c.Name+"/"+recording, func(t *testing.T) {
				if err := c.JudgeHazards(recorded(t, c, recording)); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
