package hazard

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/plan"
)

var dataLoss = Description{
	Name:    DataLoss,
	Summary: "Something that stores data is deleted or replaced.",
	Detail: "A replacement starts empty, with or without create_before_destroy. Moving or forgetting an " +
		"object loses nothing, and neither does a delete that the resource is set to skip.",
	find: findDataLoss,
}

func findDataLoss(s *predictor) []Hazard {
	var found []Hazard
	for _, change := range s.Index.Managed() {
		if !s.deletes(change) {
			continue
		}
		fact := s.Facts.Store(change.Addr.Type)
		if fact == nil || s.holdsAny(change, fact.Unless) || s.setsAny(change, fact.UnlessSet) {
			continue
		}
		h := s.hazard(DataLoss, change, nil)
		h.Proven = !fact.Inferred
		h.Summary = fmt.Sprintf("%s is %s, and its %s go with it", change.Addr, fate(change), fact.Holds)
		h.Advice = "If only its address changed, add a moved block. To keep it outside Terraform, use a removed block with destroy = false. Otherwise back it up first"
		if change.Action == plan.Replace {
			h.Advice = "Remove what causes the replacement, or back the data up and restore it into the new object"
		}
		found = append(found, h)
	}
	return found
}
