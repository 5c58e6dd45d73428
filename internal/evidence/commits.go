package evidence

import (
	"iter"

	"github.com/tfblame/tfblame/internal/history"
)

// commits are those that changed a scope, newest first, as far as they have been read.
type commits struct {
	log     iter.Seq2[*history.Entry, error]
	selects func(*history.Entry) bool
	entries []*history.Entry
	// merges are the first few merges in the log, whatever they changed.
	merges []*history.Entry
	passed int
	ended  bool
	err    error
}

// maxMerges bounds the merged branches that one search looks into.
const maxMerges = 4

// behind lists the commits from the scope's revision back.
func (s *scope) behind() *commits { return s.listed(&s.own, s.revision.git.Log) }

// aside lists the commits that the scope's revision lacks.
func (s *scope) aside() *commits { return s.listed(&s.lacked, s.revision.git.Lacked) }

func (s *scope) listed(list **commits, log func(history.Scope) iter.Seq2[*history.Entry, error]) *commits {
	if read := len(s.revision.reads.names); s.read != read {
		s.own, s.lacked, s.read = nil, nil, read
	}
	if *list == nil {
		selection := s.selection()
		*list = &commits{log: log(selection), selects: s.revision.git.Selects(selection)}
	}
	return *list
}

// at gives the i-th commit, or nil past the last.
func (c *commits) at(i int) *history.Entry {
	if i >= len(c.entries) && !c.ended {
		c.readTo(i)
	}
	if i < len(c.entries) {
		return c.entries[i]
	}
	return nil
}

func (c *commits) readTo(i int) {
	position := 0
	for e, err := range c.log {
		if c.err = err; err != nil {
			break
		}
		if position++; position <= c.passed {
			continue
		}
		if c.passed++; len(e.Parents) > 1 && len(c.merges) < maxMerges {
			c.merges = append(c.merges, e)
		}
		if !c.selects(e) {
			continue
		}
		if c.entries = append(c.entries, e); i < len(c.entries) {
			return
		}
	}
	c.ended = true
}
