package evidence_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/value"
)

// object is one resource: its attributes, as JSON, as the last apply stored them and as planned. live is
// set where the refresh found others. An empty side makes it a create or a delete.
type object struct{ address, stored, live, planned string }

func unchanged(address, attributes string) object {
	return object{address: address, stored: attributes, planned: attributes}
}

func updated(address, stored, planned string) object {
	return object{address: address, stored: stored, planned: planned}
}

func planOf(t testing.TB, objects ...object) *plan.Plan {
	t.Helper()
	decode := func(text string) *plan.Object {
		if text == "" {
			return nil
		}
		v, ok := value.FromJSON(text)
		if !ok {
			t.Fatalf("no JSON: %s", text)
		}
		return plan.NewObject(v)
	}
	p := &plan.Plan{Form: plan.JSON, Prior: plan.State{}, Previous: plan.State{}}
	for _, o := range objects {
		instance, err := addr.ParseInstance(o.address)
		if err != nil {
			t.Fatal(err)
		}
		change := &plan.Change{Addr: instance, Action: plan.Update, Before: decode(cmp.Or(o.live, o.stored)), After: decode(o.planned)}
		switch {
		case o.stored == "":
			change.Action = plan.Create
		case o.planned == "":
			change.Action, change.Reason = plan.Delete, plan.NoResourceConfig
		case o.planned == cmp.Or(o.live, o.stored):
			change.Action = plan.NoOp
		}
		if p.Changes = append(p.Changes, change); o.stored != "" {
			p.Prior[instance], p.Previous[instance] = change.Before, decode(o.stored)
		}
		if o.live != "" {
			p.Drift = append(p.Drift, &plan.Change{Addr: instance, Action: plan.Update, Before: p.Previous[instance], After: change.Before})
		}
	}
	return p
}

// asText leaves out what plan text does: the objects that do not change, and the drift.
func asText(p *plan.Plan) *plan.Plan {
	p.Form, p.Drift, p.Previous = plan.Text, nil, p.Prior
	p.Changes = slices.DeleteFunc(p.Changes, func(change *plan.Change) bool {
		if change.Action == plan.NoOp {
			delete(p.Prior, change.Addr)
		}
		return change.Action == plan.NoOp
	})
	return p
}

func run(t testing.TB, dir string, in explain.Input) *report.Report {
	t.Helper()
	load := func(options config.Options) (*config.Config, error) { return config.Load(dir, options) }
	cfg, err := load(config.Options{})
	repo, failure := history.Open(dir)
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	planned, _ := time.Parse(time.RFC3339, in.Plan.Timestamp)
	in.Config, in.Facts, in.Checkout = cfg, facts.Builtin(), &evidence.Checkout{Repo: repo, Load: load, Planned: planned}
	analysis := explain.Run(in)
	r := analysis.Report()
	if err := analysis.Blame(r); err != nil {
		t.Fatal(err)
	}
	return r
}

// want checks the causes, each written as its confidence, kind, place and, if it has one, its commit's subject.
func want(t *testing.T, dir string, p *plan.Plan, causes ...string) *report.Report {
	t.Helper()
	return wantOf(t, run(t, dir, explain.Input{Plan: p}), causes...)
}

func wantOf(t *testing.T, r *report.Report, causes ...string) *report.Report {
	t.Helper()
	var got, said []string
	for _, c := range r.Causes {
		text := c.Confidence + " " + c.Kind
		if c.Location != nil {
			text += fmt.Sprintf(" %s:%d", c.Location.File, c.Location.Line)
		}
		if c.Blame != nil {
			text += " " + strings.TrimSpace(cmp.Or(c.Blame.Subject, "uncommitted")+" "+c.Blame.Branch)
		}
		got, said = append(got, text), append(append(said, c.Summary), c.Evidence...)
	}
	if !slices.Equal(got, causes) {
		t.Errorf("got %q, want %q; it says %q", got, causes, said)
	}
	return r
}

func says(t *testing.T, r *report.Report, text string) {
	t.Helper()
	all := slices.Clone(r.Warnings)
	for _, c := range r.Causes {
		all = append(append(all, c.Summary), c.Evidence...)
	}
	if !strings.Contains(strings.Join(all, "\n"), text) {
		t.Errorf("the report does not say %q: %q", text, all)
	}
}

const stack = `resource "acme_server" "web" {
  size    = 2
  enabled = true
}

resource "acme_queue" "jobs" {
  delay = 10
}
`

func server(size int, enabled bool) string {
	return fmt.Sprintf(`{"size": %d, "enabled": %t}`, size, enabled)
}
func queue(delay int) string { return fmt.Sprintf(`{"delay": %d}`, delay) }

const web, jobs = "acme_server.web", "acme_queue.jobs"

// started is a repository whose first commit has the stack.
func started(t *testing.T) *casefile.Repo {
	t.Parallel()
	r := casefile.NewRepo(t)
	r.Commit("Start", "main.tf", stack)
	return r
}

func edit(r *casefile.Repo, subject, old, with string) {
	r.Helper()
	r.Edit("main.tf", old, with)
	r.Commit(subject)
}
