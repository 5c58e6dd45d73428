package hazard

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

var rejectedUpdate = Description{
	Name:    RejectedUpdate,
	Summary: "The API refuses this update, such as a database downgrade or a smaller disk.",
	Detail: "The provider plans an update in place, but the value can only go up. Often the live value " +
		"rose by itself, through an automatic upgrade or storage autoscaling, and the configuration fell behind.",
	find: findRejectedUpdates,
}

func findRejectedUpdates(s *predictor) []Hazard {
	var found []Hazard
	for _, change := range s.Index.Managed() {
		if change.Action != plan.Update {
			continue
		}
		for _, fact := range s.Facts.RejectedUpdates(change.Addr.Type) {
			old, planned := first(s.oldParts(change, fact.Argument)), first(s.newParts(change, fact.Argument))
			if !lowers(fact, old, planned) || s.holdsAny(change, fact.Unless) {
				continue
			}
			h := s.hazard(RejectedUpdate, change, old.path)
			h.Summary = fmt.Sprintf("%s cannot lower its %s from %s to %s", change.Addr, old.path,
				s.show(change, old.path, old.value), s.show(change, old.path, planned.value))
			h.Error, h.Proven = fact.Error, !fact.Inferred
			h.Advice = fmt.Sprintf("Set %s to the live value or higher. To go lower, move the data to a new object", old.path)
			s.stopsAt(&h, applyOf(change))
			found = append(found, h)
			break
		}
	}
	return found
}

var digits = regexp.MustCompile(`[0-9]+`)

func lowers(fact *facts.RejectedUpdate, old, planned part) bool {
	if !fact.Version {
		from, fromOK := value.Number(old.value)
		to, toOK := value.Number(planned.value)
		return fromOK && toOK && to > 0 && to < from // providers read 0 as not set
	}
	// A version that is a prefix of the other, as 15 is of 15.4, is not lower.
	from, to := digits.FindAllString(old.text(), -1), digits.FindAllString(planned.text(), -1)
	for i := range min(len(from), len(to)) {
		a, _ := strconv.Atoi(from[i])
		b, _ := strconv.Atoi(to[i])
		if a != b {
			return b < a
		}
	}
	return false
}
