package hazard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// Replacement gives the planned replacement without which there would be no hazard, or nil.
func (h *Hazard) Replacement() *plan.Change {
	change := h.Change
	if h.Kind == LostChild {
		change = h.Links[0].Change
	}
	// A name that another object holds, or a mismatch, would be in the way of any create.
	ofReplacement := h.Kind != InconsistentPlan && (h.Kind != NameCollision || len(h.Links) == 0)
	if change == nil || change.Action != plan.Replace || !ofReplacement || h.Happened && h.Error == "" {
		return nil
	}
	return change
}

// PutFirst puts a way to avoid the replacement ahead of the advice on how to get through it. Only the first call counts.
func (h *Hazard) PutFirst(cure string) {
	if !h.cured {
		rest := cmp.Or(h.ifMeant, h.Advice)
		h.cured, h.Advice = true, cure+". If the replacement is meant: "+strings.ToLower(rest[:1])+rest[1:]
	}
}

// adviseStoredValues handles a replacement that only arguments force which the block does not set,
// as after a provider drops a default.
func (s *predictor) adviseStoredValues(h *Hazard) {
	change := h.Replacement()
	if change == nil || len(change.ReplacePaths) == 0 || change.Reason != "" && change.Reason != plan.CannotUpdate {
		return
	}
	block := s.block(change.Addr.Resource)
	var settings []string
	for _, forced := range change.ReplacePaths {
		path := plan.Attr(forced.Head())
		old, planned := value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...)
		isSet := block == nil && !value.Empty(planned) || block != nil && slices.Contains(config.Names(block.Body), forced.Head())
		if isSet || value.Empty(old) {
			return
		}
		setting := fmt.Sprintf("%s = %s", path, s.show(change, path, old))
		if slices.ContainsFunc(value.Elements(old), value.IsMapping) {
			setting = "the " + path.String() + " block"
		}
		settings = append(settings, setting)
	}
	h.PutFirst(fmt.Sprintf("Write %s in %s, as the object has it, and nothing is replaced", strings.Join(slices.Compact(settings), " and "), change.Addr.Static()))
}
