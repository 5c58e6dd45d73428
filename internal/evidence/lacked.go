package evidence

import "github.com/tfblame/tfblame/internal/history"

// maxLacked bounds the commits of other branches that one search evaluates.
const maxLacked = 40

// Lacked is a commit that HEAD lacks, which set a value to what the state holds.
type Lacked struct {
	Commit history.Commit
	Branch string
}

// lacked looks on the other branches. Where a commit behind HEAD explains the difference already, only
// one that was made on top of it counts.
func (s *search) lacked() {
	if s.OwnBranch || s.Revision != nil && (len(s.Steps) == 0 || s.Steps[0].Commit == nil) {
		return
	}
	for i := range maxLacked + 1 {
		list := s.scopeIn(s.head).aside()
		e := list.at(i)
		switch {
		case e == nil && list.err == nil, s.Revision != nil && e != nil && e.Committed.Before(s.Steps[0].Commit.Committed):
			return
		case e == nil, i == maxLacked, s.spent():
			if s.Revision == nil {
				s.silence(stoppedEarly)
			}
			return
		case s.setBy(e):
			return
		}
	}
}

// setBy reports whether a commit set the value to the stored one, and may have been the last applied.
func (s *search) setBy(e *history.Entry) bool {
	r := s.at(s.head, e.Hash)
	if r == nil || r.isEmpty() {
		return false
	}
	reading := s.read(r)
	if !reading.Gives || reading.Loosely {
		return false
	}
	if parent := s.before(r, e); parent == nil || s.read(parent).Text == reading.Text {
		return false
	}
	if s.Revision != nil && !s.Repo.Descends(e.Hash, s.Steps[0].Commit.Hash) {
		return false
	}
	branch, tip := s.branchOf(e.Hash)
	if s.signs(r, s.present) > 0 {
		// The commit may have been made on an old base, and have been merged with the newer ones since.
		if r = s.at(s.head, tip); r == nil || !s.read(r).Gives || s.signs(r, s.present) > 0 {
			return false
		}
	}
	// A branch that went on to make the very change that is pending here has been squashed or picked, and is not undone.
	if last := s.at(s.head, tip); s.Revision == nil && len(s.Steps) > 0 && last != nil && s.read(last).Text == s.now.Text {
		s.Testimony, s.Revision, s.Silence, s.Applied = Behind, r, "", nil
		return true
	}
	s.Lacked = &Lacked{e.Commit, branch}
	// Of two readings, the one in which the commit here was applied wins on any sign of that, or where a main line took it back.
	if unrefuted := s.Revision != nil && s.signs(s.Revision, s.present) == 0; !unrefuted || history.IsMainLine(branch) {
		s.Testimony, s.Revision, s.Silence, s.Disputed = Elsewhere, r, "", unrefuted
	}
	return true
}

// rewritten looks among the commits that are on no branch any more. The one that was applied may have
// been amended or rebased into a step.
func (s *search) rewritten() {
	tried, scope := 0, s.scopeIn(s.head).selection()
	selects := s.head.git.Selects(scope)
	for e, err := range s.head.git.Dropped(scope) {
		if tried++; err != nil || tried > maxLacked || s.spent() {
			return
		}
		if !selects(e) {
			continue
		}
		r := s.at(s.head, e.Hash)
		if r == nil || r.isEmpty() {
			continue
		}
		if reading := s.read(r); reading.Gives && !reading.Loosely && s.signs(r, s.present) == 0 {
			s.Testimony, s.Revision, s.Silence, s.Applied = Behind, r, "", nil
			return
		}
	}
}

func (h *History) branchOf(commit string) (name, tip string) {
	branch, asked := h.branches[commit]
	if !asked {
		branch[0], branch[1] = h.Repo.Branch(commit)
		h.branches[commit] = branch
	}
	return branch[0], branch[1]
}
