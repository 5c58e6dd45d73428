package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/identity"
)

// A statement is one moved block. Its addresses are relative to the module that holds it.
type statement struct {
	in       addr.Module
	from, to string
	about    addr.Resource
}

// keepAddress offers moved blocks: as few as possible in the module that owns them, and else one
// for each instance in the root.
func (s *stack) keepAddress(c *cause.Cause) []*Candidate {
	if c.Shifted {
		return []*Candidate{s.rekey(c)}
	}
	var widest, explicit []statement
	var carried effects
	seen := map[*reach]bool{}
	for _, move := range c.Moves {
		if s.refactor().tied(move) {
			return []*Candidate{{
				Title:   "Record the moves to " + move.To.Static().String(),
				refusal: "nothing tells which object some of its instances should get",
			}}
		}
		st, r := s.refactor().widest(move)
		if widest = append(widest, st); r != nil && !seen[r] {
			seen[r] = true
			carried.add(r.effects)
		}
		explicit = append(explicit, statementOf(move))
	}
	return []*Candidate{s.movedBlocks(c.Moves, widest, carried), s.movedBlocks(c.Moves, explicit, effects{})}
}

// statementOf states one move in full.
func statementOf(move cause.Move) statement {
	return statement{from: move.From.String(), to: move.To.String(), about: move.To.Resource}
}

// movedBlocks makes a candidate of statements. carried is what they do to objects besides the moves.
func (s *stack) movedBlocks(moves []cause.Move, statements []statement, carried effects) *Candidate {
	c := &Candidate{Ops: s.writeMoves(statements), effects: carried}
	if len(c.Ops) == 0 {
		return nil
	}
	var pairs []string
	for _, st := range statements {
		pairs = append(pairs, st.from+" to "+st.to)
	}
	involved := map[addr.Instance]bool{}
	for _, move := range moves {
		if involved[move.From], involved[move.To] = true, true; move.MayBeReplaced {
			c.replaces = append(c.replaces, move.To)
		}
	}
	c.Title, c.neutral = "Record the move of "+list(pairs), true
	c.readdresses = append(c.readdresses, func(i addr.Instance) bool { return involved[i] })
	if !slices.ContainsFunc(moves, func(move cause.Move) bool { return move.Evidence < identity.Siblings }) {
		c.Cost = "Only the arguments show that this is a rename. If a new object was meant, it now stays the old one."
	}
	return c
}

// writeMoves returns ops that add the statements, or nil if a module has no file for them.
func (s *stack) writeMoves(statements []statement) []edit.Op {
	var anchors []hcl.Range
	blocks := map[hcl.Range][]string{}
	// Two calls of one source share their files.
	written := map[[3]string]bool{}
	for _, st := range statements {
		module := s.Config.Module(st.in)
		key := [3]string{module.Dir, st.from, st.to}
		if written[key] {
			continue
		}
		written[key] = true
		anchor, ok := s.anchor(module, st.about)
		if !ok {
			return nil
		}
		if blocks[anchor] == nil {
			anchors = append(anchors, anchor)
		}
		blocks[anchor] = append(blocks[anchor], fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}", st.from, st.to))
	}
	var ops []edit.Op
	for _, anchor := range anchors {
		ops = append(ops, edit.After{Block: anchor, Text: strings.Join(blocks[anchor], "\n\n")})
	}
	return ops
}
