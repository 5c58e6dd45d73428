package fix

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
)

// Harms judges a fix of unknown making that claims the causes of some kinds. It declares only what
// any fix of those kinds would, so all that speaks against it must come from the two plans.
func Harms(before, after *Analysis, kinds []string) (reasons []string) {
	var offers []offer
	for _, c := range before.Causes {
		if slices.Contains(kinds, string(c.Kind)) {
			claim := &Candidate{effects: effects{neutral: c.Kind == cause.Address || c.Kind == cause.DeferredRead}}
			if c.Kind == cause.Address {
				claim.readdresses = []func(addr.Instance) bool{func(addr.Instance) bool { return true }}
			}
			offers = append(offers, offer{&Problem{Cause: c}, claim})
		}
	}
	for _, objection := range compare(newStack(before), before.Plan, newStack(after), offers).harm() {
		reasons = append(reasons, objection.reason)
	}
	return reasons
}
