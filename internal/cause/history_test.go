package cause_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/report"
)

// explainWithPast explains a plan of the root module in dir, with the history of its repository.
func explainWithPast(t testing.TB, dir string, p *plan.Plan) *report.Report {
	t.Helper()
	options := config.Options{Snapshot: p.Snapshot, Tofu: p.Tofu}
	load := func(options config.Options) (*config.Config, error) { return config.Load(dir, options) }
	cfg, err := load(options)
	repo, failure := history.Open(dir)
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	analysis := explain.Run(explain.Input{Plan: p, Config: cfg, Facts: facts.Builtin(), Checkout: &evidence.Checkout{Repo: repo, Options: options, Load: load}})
	r := analysis.Report()
	if err := analysis.Blame(r); err != nil {
		t.Fatal(err)
	}
	return r
}

// beyondHistory lists the recordings that lack what the right answer takes, even with their past.
var beyondHistory = map[string]string{
	"deferred-argument-edited/plan.json": "no old arguments of a lookup, which would prove the edit",
	"object-id-now-empty/plan.json":      "no sign that the same caller planned",
	"object-id-now-empty/plan.txt":       "no sign that the same caller planned",
	"time-zone-parameter/plan.txt":       "no drift",
}

func TestCasesWithTheirPast(t *testing.T) {
	for _, c := range slices.Concat(casefile.NeedingHistory(t), casefile.All(t)) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			repo := c.WithPast(t)
			for _, recording := range []string{casefile.SavedPlan, casefile.PlanJSON, casefile.PlanText} {
				if !c.Has(recording) {
					continue
				}
				plans, err := read.File(c.Path(recording))
				if err != nil {
					t.Fatal(err)
				}
				r := explainWithPast(t, repo.Dir, plans[0])
				switch err, lack := c.JudgeWithPast(r, recording), beyondHistory[c.Name+"/"+recording]; {
				case lack != "" && err == nil:
					t.Errorf("%s is right in spite of %s: take it off the list", recording, lack)
				case lack == "" && err != nil, errors.Is(err, casefile.ErrWronglyProven):
					t.Errorf("%s: %v", recording, err)
				}
				for _, cause := range r.Causes {
					byCommit := cause.Kind == "edit" || cause.Kind == "missing-commit" || strings.HasSuffix(cause.Kind, "-upgrade")
					if cause.Blame != nil && (cause.Kind == "drift" || cause.Kind == "normalization" || byCommit && cause.Blame.Subject != "Planned" && cause.Blame.Branch == "") {
						t.Errorf("%s: blames %q for %s", recording, cause.Blame.Subject, cause.Summary)
					}
				}
			}
		})
	}
}

func TestAnElementThatPlanTextShowsAloneHasItsValues(t *testing.T) {
	cases := casefile.NeedingHistory(t)
	c := cases[slices.IndexFunc(cases, func(c *casefile.Case) bool { return c.Name == "time-zone-parameter" })]
	differences := recorded(t, c, casefile.PlanText).Changes[0].Differences
	if len(differences) != 1 || !strings.Contains(differences[0].Before, "pending-reboot") || !strings.Contains(differences[0].After, "immediate") {
		t.Errorf("got %+v", differences)
	}
}
