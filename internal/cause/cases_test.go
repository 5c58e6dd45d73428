package cause_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

// beyondEvidence lists the recordings that lack what the right answer takes. They may miss, but never as proven.
var beyondEvidence = map[string]string{
	"deferred-argument-edited/plan.json": "no old arguments of a lookup",
	"deferred-argument-edited/plan.txt":  "no old arguments of a lookup",
	"lookup-finds-more/plan.txt":         "no answer of a lookup",
	"offset-in-a-count/plan.txt":         "no unchanged values",
	"adopted-drift/plan.txt":             "no drift",
	"drift-and-edit/plan.txt":            "no drift",
	"hostile-outside-tags/plan.txt":      "no drift",
	"reshaped-lists/plan.txt":            "no exact ends of a heredoc",
	"routes-owned-twice/plan.txt":        "no drift",
	"secrets-on-the-line/plan.txt":       "no sensitive values",
}

func explainIn(t testing.TB, dir string, p *plan.Plan) *report.Report {
	t.Helper()
	cfg, err := config.Load(dir, config.Options{Snapshot: p.Snapshot, Tofu: p.Tofu})
	if err != nil {
		t.Fatal(err)
	}
	return explain.Run(explain.Input{Plan: p, Config: cfg, Facts: facts.Builtin()}).Report()
}

func recorded(t testing.TB, c *casefile.Case, recording string) *report.Report {
	t.Helper()
	plans, err := read.File(c.Path(recording))
	if err != nil {
		t.Fatal(err)
	}
	return explainIn(t, c.Unpack(t), plans[0])
}

func TestRecordedCases(t *testing.T) {
	for _, c := range casefile.All(t) {
		for _, recording := range []string{casefile.SavedPlan, casefile.PlanJSON, casefile.PlanText} {
			name := c.Name + "/" + recording
			t.Run(name, func(t *testing.T) {
				err := c.JudgeCauses(recorded(t, c, recording))
				switch lack := beyondEvidence[name]; {
				case lack != "" && err == nil:
					t.Errorf("right in spite of %s: take it off the list", lack)
				case lack == "" && err != nil, errors.Is(err, casefile.ErrWronglyProven):
					t.Error(err)
				}
			})
		}
	}
}

func TestRefreshOnlyPlanHasCausesButNoChanges(t *testing.T) {
	r := recorded(t, casefile.Get(t, "refresh-only"), casefile.SavedPlan)
	if len(r.Changes) != 0 || len(r.Causes) != 1 || r.Causes[0].Kind != "drift" || r.Causes[0].Evidence[0] != "local_file.hosts is gone" {
		t.Errorf("got changes %+v and causes %+v", r.Changes, r.Causes)
	}
}

func TestAnEditIsNamedAsTheUserWroteIt(t *testing.T) {
	for name, want := range map[string]string{
		"one-key-through-modules":   "services.web.memory: the state implies 512; this line gives 1024",
		"grow-and-shrink":           "The default of var.fleet.web: the state implies 2; this line gives 3",
		"removed-lines":             "local.labels lacks tier, which the state has",
		"secrets-on-the-line":       "database.password differs from what was applied",
		"deferred-merged-documents": `actions has "sns:Unsubscribe", which the state lacks`,
	} {
		causes := recorded(t, casefile.Get(t, name), casefile.SavedPlan).Causes
		if !slices.ContainsFunc(causes, func(c report.Cause) bool { return strings.HasSuffix(c.Summary, want) }) {
			t.Errorf("%s: no cause says %q: %+v", name, want, causes)
		}
	}
}
