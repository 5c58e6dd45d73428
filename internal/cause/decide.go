package cause

import "github.com/tfblame/tfblame/internal/evidence"

// decide gives the kind of cause behind a difference. The first case that holds wins.
func decide(e evidence.Difference) Kind {
	revisionGivesIt := e.History == evidence.Behind
	refuted := e.History == evidence.Refutes && !e.Edited
	switch {
	case e.Imported:
		return Import
	case e.Owned, e.Shared && !revisionGivesIt && e.History != evidence.Elsewhere:
		return Conflict
	case e.Respelled && !revisionGivesIt:
		return Normalization
	case e.Refreshed && e.Related != nil && !e.Related.Added:
		return Normalization
	case e.Refreshed:
		return Drift
	case revisionGivesIt:
		return Edit
	case e.History == evidence.Elsewhere:
		return MissingCommit
	case refuted && e.Timed:
		return Unstable
	case e.LookedUp && e.Related != nil && e.Related.Telling && !e.Edited:
		return Normalization
	case refuted && e.LookedUp && e.Related == nil:
		return DataChanged
	case refuted && e.Upgraded:
		return ProviderUpgrade
	case refuted && e.Verbatim:
		return Unexplained
	case refuted && e.HidesDrift && e.Related == nil && (!e.FilledIn || e.OutsideTag):
		return Drift
	case refuted, e.Related != nil && !e.Edited && (e.Related.Telling || e.Unedited):
		return Normalization
	case e.OutsideTag && !e.Edited:
		return Drift
	}
	return Edit
}

// judge gives a cause its verdict and its confidence. Nothing else does.
func judge(c *Cause) {
	kind := c.Kind.definition()
	c.Verdict, c.Proven = kind.Verdict, c.grounds&kind.ProvenBy != 0 && !c.uncertain
	c.ByLine = c.ByLine || kind.ByLine
	if c.Kind == Edit && (c.destroys || c.empties || c.stalls || c.Origin == Pending) {
		c.Verdict = Review
	}
}
