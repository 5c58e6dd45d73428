package narrow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/trace"
)

// A scene is some locals, one to a line from line 1, that stand for the arguments of a plan.
type scene struct {
	narrow.Problem
	cfg    *config.Config
	others []*narrow.Observation
}

func newScene(t *testing.T, locals ...string) *scene {
	t.Helper()
	cfg, err := config.Load(casefile.Parse("", "-- main.tf --\nlocals {\n"+strings.Join(locals, "\n")+"\n}\n").Unpack(t), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{cfg: cfg}
	s.Tracer = trace.New(cfg, nil)
	s.World, s.Prior = s.Tracer.Applied(nil), func(*invert.Suspect) float64 { return 1 }
	s.Observations = func() []*narrow.Observation { return s.others }
	return s
}

func (s *scene) local(w *trace.World, name string) *trace.Node {
	return w.EvalIn(addr.Module{}, s.cfg.Root.Locals[name].Expr)
}

func (s *scene) observe(name string, stored cty.Value) *narrow.Observation {
	observation := &narrow.Observation{
		Places: func(w *trace.World) []trace.Place { return s.local(w, name).Places(false) },
		Measure: func(w *trace.World) narrow.Distance {
			set, unset := trace.Distance(s.local(w, name), stored)
			return narrow.Distance{Hard: set, Soft: unset}
		},
	}
	s.others = append(s.others, observation)
	return observation
}

// unchanged says that the plan leaves a local as it is.
func (s *scene) unchanged(name string) {
	s.observe(name, s.local(s.World, name).Value()).Unchanged = true
}

// was says that the state holds another value for a local.
func (s *scene) was(name string, stored cty.Value) *narrow.Question {
	question := &narrow.Question{Suspects: invert.OfValue(s.local(s.World, name), stored)[0], Observation: s.observe(name, stored)}
	s.Questions = append(s.Questions, question)
	return question
}

func lines(suspects ...*invert.Suspect) (numbers []int) {
	for _, suspect := range suspects {
		numbers = append(numbers, suspect.At.Start.Line-1)
	}
	return numbers
}

func expect(t *testing.T, question *narrow.Question, want string) {
	t.Helper()
	if got := fmt.Sprint(lines(question.Best), lines(question.Rivals...), question.Strong); got != want {
		t.Errorf("best, rivals and strength are %s, want %s", got, want)
	}
}

var sums = []string{"a = 2", "b = 3", "sum = local.a + local.b", "twice_a = local.a + local.a", "just_b = max(local.b)"}

func TestEditsThatFitAlikeAreRivals(t *testing.T) {
	s := newScene(t, sums...)
	question := s.was("sum", cty.NumberIntVal(4))
	narrow.Solve(s.Problem)
	expect(t, question, "[1] [2] true")
}

func TestAnEditThatWouldChangeWhatStaysIsCleared(t *testing.T) {
	s := newScene(t, sums...)
	question := s.was("sum", cty.NumberIntVal(4))
	s.unchanged("twice_a")
	narrow.Solve(s.Problem)
	expect(t, question, "[2] [] true")
}

func TestAnEditThatExplainsMoreWins(t *testing.T) {
	s := newScene(t, sums...)
	question := s.was("sum", cty.NumberIntVal(4))
	s.was("just_b", cty.NumberIntVal(2))
	narrow.Solve(s.Problem)
	if got := lines(question.Best); got[0] != 2 {
		t.Errorf("the best is on line %d", got[0])
	}
}

func TestWhatIsKnownFromOutsideCounts(t *testing.T) {
	s := newScene(t, sums...)
	question := s.was("sum", cty.NumberIntVal(4))
	s.Prior = func(suspect *invert.Suspect) float64 {
		if lines(suspect)[0] == 2 {
			return 8
		}
		return 1
	}
	narrow.Solve(s.Problem)
	expect(t, question, "[2] [] true")
}

func TestAnOldValueFoundElsewhereSettlesAHash(t *testing.T) {
	s := newScene(t, `a = "x"`, `b = "new"`, `hash = md5("${local.a}${local.b}")`, "plain = local.b", `old = md5("xold")`)
	question := s.was("hash", s.local(s.World, "old").Value())
	s.was("plain", cty.StringVal("old"))
	narrow.Solve(s.Problem)
	expect(t, question, "[2] [] true")
}

func TestASureEditTakesOverAQuestionWithNoSuspects(t *testing.T) {
	s := newScene(t, `a = "new"`, "plain = local.a", "loud = upper(local.a)")
	s.was("plain", cty.StringVal("old"))
	question := s.was("loud", cty.StringVal("OLD"))
	question.Suspects = nil
	narrow.Solve(s.Problem)
	if expect(t, question, "[1] [] true"); !question.Absorbed {
		t.Error("the question is not marked as absorbed")
	}
}

func TestManyEditsBehindOneReferenceStayApart(t *testing.T) {
	const entries = 4000
	var text strings.Builder
	stored := map[string]cty.Value{}
	for i := range entries {
		fmt.Fprintf(&text, "k%d = \"new%d\"\n", i, i)
		stored[fmt.Sprint("k", i)] = cty.StringVal(fmt.Sprint("old", i))
	}
	s := newScene(t, "m = {\n"+text.String()+"}", "v = local.m")
	for _, suspects := range invert.OfValue(s.local(s.World, "v"), cty.ObjectVal(stored)) {
		s.Questions = append(s.Questions, &narrow.Question{Suspects: suspects})
	}
	narrow.Solve(s.Problem)
	blamed := map[int]bool{}
	for _, question := range s.Questions {
		blamed[question.Best.At.Start.Line] = true
	}
	if len(blamed) != entries {
		t.Errorf("%d lines are blamed", len(blamed))
	}
}
