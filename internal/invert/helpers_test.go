package invert_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// In the texts of these tests, ‹old¦new› is what was applied and what is written today.
var edited = regexp.MustCompile(`(?s)‹(.*?)¦(.*?)›`)

// planTime is when the plans of these tests are made.
const planTime = "2031-05-06T07:08:09Z"

// A revision is one of the two configurations in such a text.
type revision struct {
	*config.Config
	tracer *trace.Tracer
	world  *trace.World
}

func revisions(t *testing.T, text string, p *plan.Plan) (old, current revision) {
	t.Helper()
	load := func(side string) revision {
		cfg, err := config.Load(casefile.Parse("", "-- main.tf --\n"+edited.ReplaceAllString(text, side)+"\n").Unpack(t), config.Options{})
		if err != nil {
			t.Fatal(err)
		}
		tracer := trace.New(cfg, p)
		return revision{cfg, tracer, tracer.Applied(nil)}
	}
	return load("$1"), load("$2")
}

func (r revision) local(w *trace.World, name string) *trace.Node {
	return w.EvalIn(addr.Module{}, r.Root.Locals[name].Expr)
}

// blame finds the edits behind local.v, given the locals of a root module, one to a line from line 1.
func blame(t *testing.T, locals string) string {
	t.Helper()
	body, files, _ := strings.Cut(locals, "\n--\n")
	return blameIn(t, "locals {\n"+body+"\n}\n"+files, &plan.Plan{Form: plan.Saved, Timestamp: planTime})
}

func blameIn(t *testing.T, text string, p *plan.Plan) string {
	t.Helper()
	old, current := revisions(t, text, p)
	stored := old.local(old.world, "v").Value()
	if !stored.IsWhollyKnown() {
		t.Fatalf("the old value is %s", value.Render(stored))
	}
	var questions []invert.Alternatives
	for _, mismatch := range trace.Mismatches(current.local(current.world, "v"), stored, cty.NilVal) {
		questions = append(questions, invert.OfMismatch(mismatch)...)
	}
	return current.best(questions, &narrow.Observation{Measure: func(w *trace.World) narrow.Distance {
		n := current.local(w, "v")
		set, unset := trace.Distance(n, stored)
		return narrow.Distance{Hard: set, Soft: unset, Unknown: n.Failed()}
	}})
}

var kindNames = map[invert.SuspectKind]string{
	invert.Changed: "changed", invert.Added: "added", invert.Removed: "removed", invert.Redirected: "redirected",
	invert.Given: "given", invert.Answer: "answer", invert.Clock: "clock",
}

// best gives the winner of each question as its kind, its line within the first block, and its old value.
func (r revision) best(alternatives []invert.Alternatives, observation *narrow.Observation) string {
	problem := narrow.Problem{
		Tracer: r.tracer, World: r.world,
		Observations: func() []*narrow.Observation { return nil },
		Prior:        func(*invert.Suspect) float64 { return 1 },
	}
	for _, suspects := range alternatives {
		problem.Questions = append(problem.Questions, &narrow.Question{Suspects: suspects, Observation: observation})
	}
	narrow.Solve(problem)
	var found []string
	for _, question := range problem.Questions {
		s := question.Best
		text := fmt.Sprintf("%s %d", kindNames[s.Kind], s.At.Start.Line-1)
		if s.At.Filename != "main.tf" {
			text = fmt.Sprintf("%s %s:%d", kindNames[s.Kind], s.At.Filename, s.At.Start.Line)
		}
		if s.Old != cty.NilVal && !strings.Contains(value.Render(s.Old), `\n`) {
			text += " was " + value.Render(s.Old)
		}
		found = append(found, text)
	}
	slices.Sort(found)
	return strings.Join(slices.Compact(found), "; ")
}

type example struct{ locals, want string }

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := blame(t, e.locals); got != e.want {
			t.Errorf("%s\ngot  %s\nwant %s", e.locals, got, e.want)
		}
	}
}
