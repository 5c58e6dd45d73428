package evidence

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// date counts the signs that a crossing's commit has been applied. The revisions on its two sides and the
// present one may mislead, where a value has changed more than once.
func (s *search) date(c crossing) int {
	signs := s.appliedSince(c)
	switch {
	case signs > 0 && s.olderFits(c):
		return 0
	case signs == 0 && c.before.Gives:
		return s.signsBetween(c)
	}
	return signs
}

// maxAround bounds the commits that are looked at on either side of one that is dated.
const maxAround = 12

// olderFits reports whether a revision behind a commit gives the stored value, and all that made the commit
// look applied. That is so where a change was made and taken back with no apply between.
func (s *search) olderFits(c crossing) bool {
	r, after := c.revision, s.at(c.later, c.entry.Hash)
	if after == nil || s.signs(r, after) > 0 {
		return false
	}
	for range maxAround {
		signs := s.signs(r, s.present)
		if signs == 0 && s.signs(after, r) >= s.signs(after, s.present) && s.read(r).Gives {
			return true
		}
		if r.isEmpty() {
			break
		}
		e := s.scopeOf(r, addr.Resource{}).behind().at(0)
		if e == nil {
			break
		}
		if r = s.before(r, e); r == nil || r.isEmpty() || s.signs(r, s.present) > signs {
			break
		}
	}
	return false
}

// signsBetween counts the arguments that the state has as a commit after the crossing gave them, and that have been edited again since.
func (s *search) signsBetween(c crossing) int {
	contested := s.contested(c.revision)
	marked := map[string]bool{}
	for r, passed := s.head, 0; len(contested) > 0 && r != nil && !r.isEmpty() && passed < maxAround; passed++ {
		for _, instance := range contested {
			s.compareArguments(instance, c.revision, r, marked)
		}
		if len(marked) > 0 && s.Repo.Descends(r.git.Hash, c.entry.Hash) {
			return len(marked)
		}
		clear(marked)
		e := s.scopeOf(r, addr.Resource{}).behind().at(0)
		if e == nil || e.Hash == c.entry.Hash || e.Committed.Before(c.entry.Committed) {
			break
		}
		r = s.before(r, e)
	}
	return 0
}

// contested lists some changed instances with an argument of which a revision, the present one and the state each have their own value.
func (h *History) contested(r *Revision) []addr.Instance {
	instances, listed := h.thrice[r]
	if listed {
		return instances
	}
	perBlock := map[addr.Resource]int{}
	for _, change := range h.plan.Changes {
		block := change.Addr.Static()
		if change.Addr.Mode != addr.Managed || change.Action != plan.Update && change.Action != plan.Replace || change.Importing || perBlock[block] == datedPerBlock {
			continue
		}
		if perBlock[block]++; len(perBlock) > maxDated || len(instances) == maxTelling {
			break
		}
		if has, _ := r.Has(change.Addr); !has {
			continue
		}
		then, now := r.World().Body(change.Addr), h.present.World().Body(change.Addr)
		if then != nil && now != nil && slices.ContainsFunc(now.Keys(), func(key addr.Key) bool {
			old := then.Member(key)
			if old.Missing() || value.Same(old.Value(), now.Member(key).Value()) {
				return false
			}
			stored, planned, known := h.storedArgument(change.Addr, key)
			return known && len(trace.Mismatches(old, stored, planned)) > 0
		}) {
			instances = append(instances, change.Addr)
		}
	}
	h.thrice[r] = instances
	return instances
}

// shownPending reports whether the state has something as it was before a step's commit.
func (s *search) shownPending(step Step) bool {
	if step.Commit == nil || step.After.git == nil {
		return false
	}
	after := s.at(step.After, step.Commit.Hash)
	return after != nil && s.signs(after, step.Before) > 0
}
