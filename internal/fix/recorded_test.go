package fix_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/trial"
)

var record = flag.Bool("record", false, "run the cases under testdata live, and record their plans")

// fixedPlan is the recording of stage f in a case under testdata/harms.
const fixedPlan = "fixed.tfplan"

func casesIn(t *testing.T, dirs ...string) (cases []*casefile.Case) {
	t.Helper()
	for _, dir := range dirs {
		names, _ := filepath.Glob(filepath.Join("testdata", dir, "*"))
		for _, name := range names {
			c, err := casefile.Load(name)
			if err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func readPlan(t *testing.T, name string) *plan.Plan {
	t.Helper()
	plans, err := read.File(name)
	if err != nil {
		t.Fatalf("%v: record it with go test -record", err)
	}
	return plans[0]
}

// analyze explains a plan of the configuration in dir.
func analyze(t *testing.T, dir string, p *plan.Plan) *explain.Analysis {
	t.Helper()
	cfg, err := config.Load(dir, config.Options{Snapshot: p.Snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return explain.Run(explain.Input{Plan: p, Config: cfg, Facts: facts.Builtin()})
}

// TestJudge holds the judge to fixes that no candidate would propose: stage f of each case. A want
// section has "fixes KIND...", and "accepted" or lines of "refused TEXT".
func TestJudge(t *testing.T) {
	for _, c := range casesIn(t, "harms") {
		t.Run(c.Name, func(t *testing.T) {
			if *record {
				s := newStack(t, c.Tool())
				s.setUp(c)
				s.keepPlan(c.Path(casefile.SavedPlan))
				c.Write(t, casefile.Fixed, s.dir)
				s.plan()
				s.keepPlan(c.Path(fixedPlan))
			}
			dir := c.Unpack(t)
			before := fix.AnalysisOf(analyze(t, dir, readPlan(t, c.Path(casefile.SavedPlan))))
			after := fix.AnalysisOf(analyze(t, dir, readPlan(t, c.Path(fixedPlan))))
			reasons := fix.Harms(before, after, slices.Concat(c.Wants("fixes")...))
			for _, words := range c.Wants("refused") {
				says(t, strings.Join(reasons, "\n"), strings.Join(words, " "))
			}
			if len(c.Wants("refused")) > 0 {
				return
			}
			same(t, "the harms", nil, reasons)
			after.Hazards = append(after.Hazards, hazard.Hazard{Kind: hazard.NameCollision, Addr: after.Plan.Changes[0].Addr})
			says(t, strings.Join(fix.Harms(before, after, slices.Concat(c.Wants("fixes")...)), "\n"), "it brings a new hazard: name-collision")
		})
	}
}

// A replay answers each trial with the recorded plan of the same files, comments and layout aside.
type replay struct {
	t        *testing.T
	origin   *plan.Plan
	recorded []string
}

func (r replay) Plan(_ context.Context, attempt trial.Attempt) (*plan.Plan, error) {
	wanted := codeOf(r.origin, attempt.Files)
	for _, name := range r.recorded {
		p := readPlan(r.t, name)
		for _, module := range p.Snapshot.Modules {
			maps.DeleteFunc(module.Files, func(name string, _ []byte) bool { return strings.HasPrefix(name, "~") })
		}
		if !maps.Equal(codeOf(p, nil), wanted) {
			continue
		}
		if p.Errored {
			return p, &trial.Failure{Summary: "as recorded"}
		}
		return p, nil
	}
	// A trial that is refused outright leaves no plan to record.
	r.t.Logf("no recorded trial has the files %s: if a fix has changed, run go test -record", attempt.Files)
	return nil, &trial.Failure{Summary: "not recorded"}
}

var layout = regexp.MustCompile(`#.*|\s+`)

func codeOf(p *plan.Plan, edited trial.Files) map[string]string {
	code := map[string]string{}
	for _, module := range p.Snapshot.Modules {
		for name, text := range module.Files {
			if name = path.Join(module.Dir, name); edited[name] != nil {
				text = edited[name]
			}
			code[name] = layout.ReplaceAllString(string(text), "")
		}
	}
	return code
}

// TestRecordedTrials runs the live cases again on their recorded plans, and those that are only recorded.
func TestRecordedTrials(t *testing.T) {
	for _, c := range casesIn(t, "live", "recorded") {
		t.Run(c.Name, func(t *testing.T) {
			if *record {
				runLive(t, c)
			}
			dir, origin := c.Unpack(t), readPlan(t, c.Path(casefile.SavedPlan))
			trials, _ := filepath.Glob(c.Path("trial-*.tfplan"))
			account, err := fix.Plan(t.Context(), fix.AnalysisOf(analyze(t, dir, origin)), fix.Options{
				Drift: fix.Revert, Progress: func(string) {},
				Open:    func(context.Context) (fix.Planner, error) { return replay{t, origin, trials}, nil },
				Analyze: func(p *plan.Plan) (*fix.Analysis, error) { return fix.AnalysisOf(analyze(t, dir, p)), nil },
			})
			var text, document bytes.Buffer
			if err := errors.Join(err, account.Settle(true), account.WriteText(&text), account.WriteJSON(secret.NewGate().Writer(&document))); err != nil {
				t.Fatal(err)
			}
			judgeOutput(t, c, text.String(), dir)
			var got struct {
				After []struct{ Address, Action string }
			}
			if err := errors.Join(json.Unmarshal(document.Bytes(), &got), c.JudgeSecrets(document.String())); err != nil {
				t.Fatal(err)
			}
			if len(c.Wants("leaves")) == 0 {
				same(t, "the edited files", nil, account.Files)
				return
			}
			var left []string
			for _, change := range got.After {
				if change.Action != "forget" && (change.Action != "create" || !strings.Contains(change.Address, "terraform_data")) {
					left = append(left, change.Address+"="+change.Action)
				}
			}
			same(t, "what is left", slices.Sorted(slices.Values(c.Wants("leaves")[0])), slices.Sorted(slices.Values(left)))
		})
	}
}

// keepPlan copies the stack's plan to a recording.
func (s *stack) keepPlan(to string) {
	s.t.Helper()
	if err := os.WriteFile(to, []byte(s.files(s.dir)[casefile.SavedPlan]), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

// recorder returns a program that is the tool, and keeps the plan of each trial beside the case.
func (s *stack) recorder(c *casefile.Case) string {
	s.t.Helper()
	dir, _ := filepath.Abs(c.Dir)
	old, _ := filepath.Glob(c.Path("trial-*.tfplan"))
	for _, name := range old {
		_ = os.Remove(name)
	}
	program, _ := s.spy(fmt.Sprintf(`for flag; do case $flag in -out=*)
  %s "$@"; status=$?
  cp "${flag#-out=}" '%s'/trial-$(grep -c plan "$(dirname "$0")/log").tfplan
  exit $status
esac; done`, s.tool, dir))
	return program
}
