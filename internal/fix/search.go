package fix

import (
	"context"
	"slices"

	"github.com/tfblame/tfblame/internal/fix/edit"
)

// A search looks for candidates that hold together. It tries all first choices at once, and splits
// them only where a failure does not say whose it is.
type search struct {
	// try returns the reason against each offer that is known to fail, or one against them all.
	try      func(ctx context.Context, offers []offer) (verdict, error)
	standing Standing
	accepted []offer
}

func (s *search) settle(ctx context.Context, problems []*Problem) error {
	for {
		var offers []offer
		for _, p := range problems {
			for len(p.queue) > 0 && p.queue[0].refusal != "" {
				p.reject(p.queue[0].refusal)
			}
			if len(p.queue) > 0 {
				offers = append(offers, offer{p, p.queue[0]})
			}
		}
		if len(offers) == 0 {
			return nil
		}
		v, err := s.try(ctx, slices.Concat(s.accepted, offers))
		if err != nil {
			return err
		}
		blamed := 0
		problems = nil
		for _, o := range offers {
			problems = append(problems, o.Problem)
			if reason := v.each[o.Problem]; reason != "" {
				o.reject(reason)
				blamed++
			}
		}
		switch {
		case blamed > 0:
		case v.holds():
			for _, o := range offers {
				o.choose(s.standing)
			}
			s.accepted = append(s.accepted, offers...)
			return nil
		case len(offers) == 1 && v.all == "":
			offers[0].reject("it undoes another fix")
		case len(offers) == 1:
			offers[0].reject(v.all)
		default:
			half := len(problems) / 2
			if err := s.settle(ctx, problems[:half]); err != nil {
				return err
			}
			problems = problems[half:]
		}
	}
}

func opsOf(offers []offer) []edit.Op {
	var ops []edit.Op
	for _, o := range offers {
		ops = append(ops, o.Ops...)
	}
	return ops
}
