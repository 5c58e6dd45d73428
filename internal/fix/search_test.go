package fix

import (
	"context"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/hazard"
)

func queued(titles ...string) *Problem {
	p := &Problem{}
	for _, title := range titles {
		p.queue = append(p.queue, &Candidate{Title: title})
	}
	return p
}

func TestSearch(t *testing.T) {
	for _, c := range []struct {
		name     string
		problems []*Problem
		chosen   []string
		trials   int
	}{
		{"good first choices take one trial", []*Problem{queued("a", "x"), queued("b"), queued("c")}, []string{"a", "b", "c"}, 1},
		{"a miss names its owner, so nothing is split", []*Problem{queued("a"), queued("misses", "b"), queued("c")}, []string{"a", "b", "c"}, 2},
		{"a failure is found by halving", []*Problem{queued("a"), queued("b"), queued("fails", "c"), queued("d")}, []string{"a", "b", "c", "d"}, 6},
		{"a problem with no good candidate holds no other back", []*Problem{queued("fails", "misses"), queued("b")}, []string{"", "b"}, 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			trials := 0
			s := search{standing: Proven, try: func(_ context.Context, offers []offer) (verdict, error) {
				trials++
				if slices.ContainsFunc(offers, func(o offer) bool { return o.Title == "fails" }) {
					return verdict{all: "the plan fails"}, nil
				}
				if i := slices.IndexFunc(offers, func(o offer) bool { return o.Title == "misses" }); i >= 0 {
					return verdict{each: map[*Problem]string{offers[i].Problem: "it remains"}}, nil
				}
				return verdict{}, nil
			}}
			if err := s.settle(t.Context(), c.problems); err != nil {
				t.Fatal(err)
			}
			chosen := make([]string, len(c.problems))
			for i, p := range c.problems {
				if p.Chosen != nil {
					chosen[i] = p.Chosen.Title
				}
			}
			if diff := cmp.Diff(c.chosen, chosen); diff != "" || trials != c.trials {
				t.Errorf("%d trials, want %d\n%s", trials, c.trials, diff)
			}
		})
	}
}

func TestAHarmIsLaidAtTheOneFixThatActsOnItsInstance(t *testing.T) {
	at := func(name string) addr.Instance {
		return addr.Resource{Type: "x_thing", Name: name}.Instance(addr.Key{})
	}
	var offers []offer
	for _, name := range []string{"a", "b", "b"} {
		offers = append(offers, offer{&Problem{Hazard: &hazard.Hazard{Addr: at(name)}}, &Candidate{}})
	}
	h := &comparison{offers: offers}
	v := h.blame([]objection{{about: at("b"), reason: "of two"}, {about: at("a"), reason: "of one"}, {about: at("c"), reason: "of none"}})
	if v.all != "of two" || len(v.each) != 1 || v.each[offers[0].Problem] != "of one" {
		t.Errorf("the verdict is %+v", v)
	}
}
