package explain

import (
	"fmt"

	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/report"
)

func (r reporter) hazard(h *hazard.Hazard) report.Hazard {
	out := report.Hazard{
		Kind: string(h.Kind), Address: h.Address(), Confidence: "likely",
		Summary: h.Summary, Error: h.Error, Advice: h.Advice, Location: r.locate(h.Range), Happened: h.Happened,
	}
	for _, step := range h.Steps {
		out.Steps = append(out.Steps, report.Hop{Text: step.Text, Location: r.locate(step.At)})
	}
	if h.Proven {
		out.Confidence = "proven"
	}
	for _, link := range h.Links {
		out.Related = append(out.Related, link.Change.Addr.String())
	}
	for _, gone := range h.Destroyed {
		out.Destroyed = append(out.Destroyed, gone.String())
	}
	if h.DestroyedCount > len(h.Destroyed) {
		out.Summary += fmt.Sprintf(". In all, %d objects are destroyed by then", h.DestroyedCount)
	}
	return out
}
