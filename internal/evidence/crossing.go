package evidence

import (
	"iter"
	"slices"
	"sort"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/history"
)

// maxUnchanged is how many commits in a row are each looked at though none changes the value.
// After that the search takes ever longer strides.
const maxUnchanged = 24

// A crossing is a commit that changed a file which feeds a value, with what is read on either side of it.
type crossing struct {
	entry         *history.Entry
	before, after Reading
	// revision is the commit's first parent, and later the newer revision from which the commit was reached.
	revision, later *Revision
}

// crossings goes back from a revision along first parents. Where it cannot go on, it notes why.
func (s *search) crossings(from *Revision, reading Reading) iter.Seq[crossing] {
	return func(yield func(crossing) bool) {
		for unchanged := 0; from.git != nil && !from.isEmpty(); {
			list := s.scopeIn(from).behind()
			c, ok := s.crossingAt(from, reading, list, 0)
			if unchanged >= maxUnchanged {
				c, ok = s.stride(from, reading, list)
			}
			for _, merge := range list.merges {
				if len(s.merges) < maxMerges && !slices.Contains(s.merges, merge) {
					s.merges = append(s.merges, merge)
				}
			}
			if !ok || !yield(c) {
				return
			}
			if unchanged++; c.before.Text != c.after.Text {
				unchanged = 0
			}
			from, reading = c.revision, c.before
		}
	}
}

func (s *search) scopeIn(r *Revision) *scope {
	at := slices.IndexFunc(s.Blocks, func(block addr.Resource) bool { return r.Config.Resource(block) != nil })
	return s.scopeOf(r, s.Blocks[max(at, 0)])
}

// crossingAt reads the revision before the i-th commit. It passes over those that do not load, since
// they cannot have been applied.
func (s *search) crossingAt(from *Revision, reading Reading, list *commits, i int) (crossing, bool) {
	for first := i; ; i++ {
		e := list.at(i)
		switch {
		case e == nil && list.err == nil && i > first, i > first+maxUnchanged:
			s.silence(unreadable)
		case e == nil && list.err == nil:
		case e == nil || s.readings > maxReadings:
			s.silence(stoppedEarly)
		case s.Repo.Truncated(e):
			s.silence(shallow)
		default:
			if r := s.before(from, e); r != nil {
				return crossing{entry: list.at(first), before: s.read(r), after: reading, revision: r, later: from}, true
			}
			if !s.spent() {
				continue
			}
			s.silence(stoppedEarly)
		}
		return crossing{}, false
	}
}

// stride finds the next change of the value by doubling and then halving the distance. It misses a
// value that was set and set back between two of its stops, so the search refutes nothing after it.
func (s *search) stride(from *Revision, reading Reading, list *commits) (crossing, bool) {
	if list.at(1) != nil {
		s.silence(stoppedEarly)
	}
	differs := func(i int) bool {
		c, ok := s.crossingAt(from, reading, list, i)
		return !ok || c.before.Text != reading.Text
	}
	near, far := 0, 0
	for list.at(far) != nil && !differs(far) {
		near, far = far+1, 2*far+1
	}
	far = min(far, len(list.entries))
	return s.crossingAt(from, reading, list, near+sort.Search(far-near, func(i int) bool { return differs(near + i) }))
}
