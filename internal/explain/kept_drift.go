package explain

import (
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/keptdrift"
	"github.com/tfblame/tfblame/internal/report"
)

// maxKeptParts bounds the differences that are shown of one object's drift.
const maxKeptParts = 10

func (r reporter) keptDrift() (out []report.KeptDrift) {
	for _, object := range keptdrift.Find(keptdrift.Input{Plan: r.Plan, Index: r.Index, Facts: r.Facts, Config: r.Config}) {
		drift := object.Drift
		kept := report.KeptDrift{Address: drift.Addr.String(), Location: r.locate(r.header(drift.Addr.Resource))}
		var names []string
		ignored := true
		for i, part := range object.Parts {
			if ignored = ignored && part.Ignored; !slices.Contains(names, part.Path.Head()) {
				names = append(names, part.Path.Head())
			}
			switch {
			case i >= maxKeptParts:
			case part.Element:
				kept.Differences = append(kept.Differences, report.Difference{
					Path:   r.Secrets.Redact(part.Path.String()) + "[]",
					Before: r.show(drift, part.Path, keptdrift.Filled(part.Stored)), After: r.show(drift, part.Path, keptdrift.Filled(part.Live)),
				})
			default:
				kept.Differences = append(kept.Differences, r.difference(drift, part.Path))
			}
		}
		for i := range kept.Differences {
			kept.Differences[i].Causes = []string{} // JSON lists are never null
		}
		kept.Summary = kept.Address + " has drifted in " + strings.Join(names, ", ") + ", and the apply leaves that"
		if ignored {
			kept.Summary += ", under ignore_changes"
		}
		out = append(out, kept)
	}
	return out
}
