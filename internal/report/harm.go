package report

import (
	"cmp"
	"slices"
)

// harm ranks what a cause or a hazard can do, from the least to the worst.
type harm int

const (
	harmNone harm = iota // only lookups and outputs
	harmChange
	harmRisk
	harmDestroy
	harmSilentLoss // a hazard that the apply does not report
	harmFailure
)

const kindDataLoss = "data-loss"

// refusals are the kinds of hazard that stop an apply, even where the words of the error are not known.
var refusals = []string{"blocked-destroy", "name-collision", "deletion-protection", "rejected-update", "inconsistent-plan"}

// refusedDeletes are those of them that leave the old object standing.
var refusedDeletes = []string{"blocked-destroy", "deletion-protection"}

// losses are the kinds of hazard that happen in an apply which succeeds.
var losses = []string{kindDataLoss, "lost-child", "ignored-reset"}

// fails reports whether the hazard stops the plan or the apply.
func (h *Hazard) fails() bool {
	return h.Happened && !slices.Contains(losses, h.Kind) || h.Error != "" || slices.Contains(refusals, h.Kind)
}

func (h *Hazard) harm() harm {
	if h.fails() {
		return harmFailure
	}
	return harmSilentLoss
}

func (o *outline) losesData(c *Change) bool { return o.dataLost[instance{c.Stack, c.Address}] }

// weigh finds the worst that a section's causes do.
func (o *outline) weigh(s *section) {
	if len(s.changes) == 0 && !o.SeenWhole() {
		s.harm = harmFailure // It stopped the plan before any change was made.
	}
	for _, change := range s.changes {
		if change.Comparison == ComparisonGone {
			continue
		}
		for _, risk := range change.Risks {
			if rank, _ := riskKind(risk.Kind); s.Kind == "" || s.owns(risk.Causes) {
				s.risk, s.harm = max(s.risk, len(riskPhrases)+1-rank), max(s.harm, harmRisk)
			}
		}
		switch {
		case change.Action == actionRead || change.isOutput():
		case s.destroys(change):
			s.harm = max(s.harm, harmDestroy, o.endangered[instance{change.Stack, change.Address}])
		case change.destroys():
			s.harm = max(s.harm, harmChange)
		default:
			s.harm = max(s.harm, harmChange, o.endangered[instance{change.Stack, change.Address}])
		}
	}
}

func (c *Change) destroys() bool {
	return (c.Action == actionDelete || c.Action == actionReplace) && !c.KeepsOld && c.Comparison != ComparisonGone && !c.isOutput()
}

// destroys reports whether the section's causes are why a change deletes or replaces. A new tag on
// an object that is replaced anyway destroys nothing.
func (s *section) destroys(c *Change) bool { return c.destroys() && !c.ridesAlong(s.owns) }

// ridesAlong reports whether some causes only set arguments of a replacement that others force.
// among says whether a list holds any of them.
func (c *Change) ridesAlong(among func(ids []string) bool) bool {
	if len(c.ForcedBy) > 0 {
		return !among(c.ForcedBy)
	}
	// A report of an earlier version says only which arguments force the replacement.
	sets, others := false, false
	for _, difference := range c.Differences {
		mine := among(difference.Causes)
		if mine && difference.Forces {
			return false
		}
		sets, others = sets || mine, others || difference.Forces
	}
	return sets && others
}

// destroysBesides folds by block every delete and replace that is not in shown.
func (o *outline) destroysBesides(shown map[*Change]bool) [][]*Change {
	return o.blocksByLoss(slices.DeleteFunc(pointers(o.Changes), func(c *Change) bool { return !c.destroys() || shown[c] }))
}

// blocksByLoss folds changes by block. Those that lose data come first, and deletes before replacements.
func (o *outline) blocksByLoss(changes []*Change) [][]*Change {
	slices.SortStableFunc(changes, func(a, b *Change) int {
		return cmp.Or(falseFirst(!o.losesData(a), !o.losesData(b)), cmp.Compare(actionRank(a.Action), actionRank(b.Action)))
	})
	return groupBy(changes, (*Change).fold)
}

// destroyedBy splits a section's changes into the blocks that it destroys, and the other changes.
func (o *outline) destroyedBy(s *section) (blocks [][]*Change, others []*Change) {
	var destroyed []*Change
	for _, change := range s.changes {
		if s.destroys(change) {
			destroyed = append(destroyed, change)
		} else {
			others = append(others, s.effectOn(change))
		}
	}
	return o.blocksByLoss(destroyed), others
}

// effectOn is a change as far as the section's causes make it: alone, a cause that rides along on a
// replacement would update the object.
func (s *section) effectOn(c *Change) *Change {
	if !c.destroys() || s.destroys(c) {
		return c
	}
	update := *c
	update.Action, update.Identity = actionUpdate, nil
	return &update
}

// tally counts what the section's causes do.
func (s *section) tally() string {
	effects := make([]*Change, len(s.changes))
	for i, change := range s.changes {
		effects[i] = s.effectOn(change)
	}
	return tally(effects)
}
