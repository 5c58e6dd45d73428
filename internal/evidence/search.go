package evidence

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/history"
)

// A Question asks each revision about one difference between the state and the configuration.
type Question struct {
	// Blocks are the addresses that the block has had, today's first. The zero address stands for all blocks.
	Blocks []addr.Resource
	Read   func(*Revision) Reading
	// Lasting marks a difference that a later apply cannot have caused, so that no revision is too old to explain it.
	Lasting bool
	// Instance marks a question about which instances there are.
	Instance bool
	// OwnBranch leaves out the commits that HEAD lacks.
	OwnBranch bool
}

// Reading is one revision's answer.
type Reading struct {
	// Text is the same for two revisions that give the same.
	Text string
	// Gives is set where the revision gives what the state holds. Loosely adds that it only leaves the value to the provider.
	Gives, Loosely bool
	// Absent is set where it lacks the block, and Unknown where it cannot be evaluated.
	Absent, Unknown bool
	// Renamed is set where it has the block under another name, and the plan moves nothing.
	Renamed bool
}

// Testimony is what the history says of a difference.
type Testimony uint8

// The testimonies.
const (
	// Silent means that the history cannot speak.
	Silent Testimony = iota
	// Behind means that HEAD, or a commit behind it, gives what the state holds.
	Behind
	// Elsewhere means that only a commit which HEAD lacks gives it.
	Elsewhere
	// Refutes means that no revision which may have been the last applied gives it.
	Refutes
)

// Finding is the result of a search. Its zero value is that of no history.
type Finding struct {
	Testimony Testimony
	// Revision gives what the state holds. It is set for Behind and Elsewhere.
	Revision *Revision
	// Steps changed what the configuration gives, and the state does not show them applied. The newest is first.
	Steps []Step
	// Lacked is the commit behind Elsewhere. Beside Behind, it is a later one that gives the stored value too.
	Lacked *Lacked
	// Applied is a commit that changed the value from the stored one, but that the state shows to have been applied.
	Applied *history.Entry
	// Disputed is set beside Behind where weak signs say that the commit was applied, and beside
	// Elsewhere where a commit behind HEAD gives the stored value too.
	Disputed bool
	// Silence says why the history cannot speak. It may be empty.
	Silence string
}

// A Step is one change of what the configuration gives.
type Step struct {
	// Commit is nil for a change that is not committed.
	Commit *history.Entry
	// After gives what the commit left. It may be a later revision.
	Before, After *Revision
	// Final is set where the change gave what the configuration gives now.
	Final bool
}

// Reasons why the history cannot speak.
const (
	uncommitted  = "the value has an edit that is not committed, so the last apply may have had one too"
	shallow      = "this clone is shallow; git fetch --unshallow brings the rest"
	tooYoung     = "it begins after the plan was made, or after the last apply"
	unreadable   = "an earlier revision cannot be evaluated"
	alsoChanged  = "its commit has not been applied, but no revision gives the stored value, so something else has changed that too"
	stoppedEarly = "the search stopped at its limit"
)

type search struct {
	*History
	Question
	Finding
	now    Reading
	merges []*history.Entry
}

// Search looks for the revision that gives what the state holds.
func (h *History) Search(q Question) Finding {
	if h == nil || !h.hasHead() {
		return Finding{}
	}
	s := &search{History: h, Question: q, now: q.Read(h.present)}
	s.behind()
	if s.Revision == nil {
		s.merged()
	}
	if s.Revision != nil {
		s.Testimony, s.Applied, s.Silence = Behind, nil, ""
	}
	if s.lacked(); s.Revision == nil && len(s.Steps) > 0 {
		s.rewritten()
	}
	if s.Testimony == Silent && s.Silence == "" {
		s.Testimony = Refutes
	}
	if s.Testimony == Refutes && slices.ContainsFunc(s.Steps, s.shownPending) {
		s.Testimony, s.Silence = Silent, alsoChanged
	}
	h.stoppedSoon = h.stoppedSoon || s.Silence == stoppedEarly
	h.announce(s.Revision)
	for _, step := range s.Steps {
		h.announce(step.Before)
	}
	return s.Finding
}

func (s *search) read(r *Revision) Reading {
	s.readings++
	return s.Read(r)
}

func (s *search) silence(why string) { s.Silence = cmp.Or(s.Silence, why) }

// firstDated is how many commits are passed before a search asks whether it is old enough to end. Until
// then it may find the commit that a reader would suspect, and say that it was applied.
const firstDated = 8

// behind goes back from HEAD until a revision gives the stored value, or the state shows that a later one was applied.
func (s *search) behind() {
	head := s.read(s.head)
	if head.Text != s.now.Text {
		s.silence(uncommitted)
		if s.Steps = append(s.Steps, Step{Before: s.head, After: s.present, Final: true}); head.Gives {
			s.Revision = s.head
		}
	}
	if head.Unknown {
		s.silence(unreadable)
	}
	if s.Revision != nil || head.Absent || head.Unknown {
		return
	}
	passed := 0
	for c := range s.crossings(s.head, head) {
		if passed++; c.revision.isEmpty() && s.late(c.entry) {
			s.silence(tooYoung)
			return
		}
		// Dating costs more than a reading, so where nothing changes it is done ever more seldom.
		due := passed >= firstDated && passed&(passed-1) == 0 && !s.Lasting
		if changed := c.before.Text != c.after.Text; changed && s.cross(c) || !changed && due && s.signs(c.revision, s.present) > 1 && (s.Instance || !s.unfinished()) {
			return
		}
	}
}

// late reports whether a commit was made no earlier than the plan.
func (s *search) late(e *history.Entry) bool {
	return !s.Planned.IsZero() && !e.Committed.Before(s.Planned)
}

// cross takes note of a commit that changed the value, and reports whether the search ends there.
func (s *search) cross(c crossing) bool {
	late := s.late(c.entry)
	if c.before.Absent {
		if late || c.revision.isEmpty() && !s.Instance && s.stateOlder() {
			s.silence(tooYoung)
		}
		return true
	}
	signs := 0
	if !s.Lasting {
		signs = s.date(c)
	}
	// In plan text a value that a commit adopted from the live object looks just like one that was applied.
	// And an apply that stopped halfway leaves any of its commits undone.
	if s.Disputed = signs > 0 && c.before.Gives && (signs == 1 && s.plan.Partial() || !s.Instance && s.unfinished()); signs > 0 && !s.Disputed {
		if c.before.Gives {
			s.Applied = c.entry
		}
		return true
	}
	// The state has the new name, by an apply or by terraform state mv.
	s.Disputed = s.Disputed || c.before.Gives && c.before.Renamed
	s.Steps = append(s.Steps, Step{Commit: s.author(c), Before: c.revision, After: c.later, Final: c.after.Text == s.now.Text})
	switch {
	case c.before.Gives:
		s.Revision = c.revision
	case c.before.Unknown:
		s.silence(unreadable)
	case late:
		s.silence(uncommitted)
		return false
	default:
		return false
	}
	return true
}

// maxNestedMerges bounds how far the maker of a change is followed into merged branches.
const maxNestedMerges = 3

// author gives the commit that made a change. For a merge, that is the one on the merged branch.
func (s *search) author(c crossing) *history.Entry {
	aside := &search{History: s.History, Question: s.Question}
	for range maxNestedMerges {
		if len(c.entry.Parents) < 2 {
			break
		}
		branch := s.at(c.later, c.entry.Parents[1])
		if branch == nil || s.read(branch).Text != c.after.Text {
			break
		}
		inner, found := aside.lastChange(branch, c.after)
		if !found {
			break
		}
		c = inner
	}
	return c.entry
}

func (s *search) lastChange(from *Revision, reading Reading) (crossing, bool) {
	for c := range s.crossings(from, reading) {
		if c.before.Text != c.after.Text {
			return c, true
		}
	}
	return crossing{}, false
}

// merged looks into the branches that were merged on the way. What was last applied may lie on one,
// as where main was merged into a topic branch.
func (s *search) merged() {
	for _, merge := range s.merges {
		branch := s.at(s.head, merge.Parents[1])
		if branch == nil {
			continue
		}
		aside := &search{History: s.History, Question: s.Question, now: s.now}
		if reading := s.read(branch); reading.Gives && (s.Lasting || s.signs(branch, s.present) == 0) {
			aside.Revision = branch
		} else if !reading.Absent && s.signs(branch, s.present) == 0 {
			for c := range aside.crossings(branch, reading) {
				if c.before.Text != c.after.Text && aside.cross(c) || s.signs(c.revision, s.present) > 0 {
					break
				}
			}
		}
		if aside.Revision == nil {
			continue
		}
		if len(s.Steps) == 0 {
			if c, found := aside.lastChange(s.head, s.now); found {
				s.Steps = []Step{{Commit: s.author(c), Before: aside.Revision, After: s.head, Final: true}}
			}
		}
		s.Revision, s.Steps, s.Disputed = aside.Revision, append(s.Steps, aside.Steps...), aside.Disputed
		return
	}
}

// Pending gives the steps that the plan holds. Those ahead of the last that gave the present value were made after it.
func (f *Finding) Pending() []Step {
	steps := f.Steps
	for i, step := range f.Steps {
		if step.Final {
			steps = f.Steps[i:]
		}
	}
	return steps
}

// Maker gives the newest planned step that touched the lines, or else the newest of all. It is nil where there is none.
func (f *Finding) Maker(at hcl.Range) *Step {
	steps := f.Pending()
	if len(steps) == 0 {
		return nil
	}
	return &steps[max(0, slices.IndexFunc(steps, func(step Step) bool { return step.Before.Touches(at) }))]
}
