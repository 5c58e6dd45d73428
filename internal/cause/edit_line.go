package cause

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/narrow"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// maxEditedLines bounds the lines that are named for one value whose old form says nothing of its parts.
const maxEditedLines = 4

// How well an earlier revision bears a suspect out.
const (
	untouched = iota
	// lineDiffers may be a mere change of layout.
	lineDiffers
	// textDiffers means that the literal is new, but came with a commit that left the value as it was.
	textDiffers
	// valueDiffers means that what is written there is new to the value, or gone from it.
	valueDiffers
)

// revision is the earlier configuration that a link's edit is measured against, or nil.
func (l *link) revision() *evidence.Revision {
	switch {
	case l.found == nil:
		return nil
	case l.found.Revision != nil:
		return l.found.Revision
	case len(l.found.Steps) > 0:
		return l.found.Steps[len(l.found.Steps)-1].Before
	}
	return nil
}

// locateEdits corrects each question by its revision: the edit lies among the lines that differ from
// that, whatever the old value suggested.
func (a *analyzer) locateEdits(ch *instanceChange) {
	for _, l := range ch.links {
		if l.question != nil && l.revision() != nil {
			a.locate(ch, l, l.revision())
		}
	}
	for _, l := range ch.links {
		if l.question != nil && l.question.Best != nil && l.found != nil && len(l.found.Steps) > 1 {
			l.maker = a.makerOf(ch, l)
		}
	}
}

func (a *analyzer) locate(ch *instanceChange, l *link, r *evidence.Revision) {
	q := l.question
	if d := l.difference; d != nil && d.reorderedList() != nil && l.found.Revision != nil {
		// No value is new, and a diff pairs the lines of swapped elements at random.
		list := d.arg.old.At(d.reorderedList()[1:]...)
		if at := list.Core.Range(); list.IsBlocks() || r.Touches(at) {
			if list.IsBlocks() {
				at = d.place()
			}
			q.Best, q.Rivals, q.Strong, l.confirmed = &invert.Suspect{Kind: invert.Redirected, At: at, Module: list.Core.Module(), Node: list}, nil, true, true
			if !list.IsBlocks() {
				q.Best.At.Start.Line = max(r.Diff(at.Filename).FirstIn(at.Start.Line, at.End.Line), at.Start.Line)
			}
			return
		}
	}
	if q.Best != nil && q.Best.Kind != invert.Changed && q.Best.Kind != invert.Redirected && q.Strong && touched(r, q.Best) {
		q.Rivals, l.confirmed = nil, l.found.Revision != nil || l.path != nil && q.Best.Exact && !q.Best.Module.Downloaded && l.found.Testimony == evidence.Refutes
		return
	}
	if holder := a.movedHolder(ch, l, r); holder != nil {
		q.Best, q.Rivals, q.Strong, l.confirmed = holder, nil, true, true
		return
	}
	earlier := a.behindLink(r.World(), r.Config, ch, l, true)
	was := countLiterals(earlier)
	lines, rank := a.bestLines(ch, l, r, earlier, was)
	if rank == untouched {
		if lost := a.lostLine(ch, l, r); lost != nil && l.found.Revision != nil {
			// A literal that gives back the old value by itself speaks against the diff.
			if q.Best == nil || !q.Strong || q.Best.Kind != invert.Changed || !q.Best.Exact || !r.Diff(q.Best.At.Filename).Differs() {
				q.Best, q.Rivals, q.Strong, l.confirmed = lost, nil, true, true
			}
		}
		return
	}
	exact := lines[0].Exact && (lines[0] == q.Best && q.Strong || lines[0].Old != cty.NilVal && was[value.Render(lines[0].Old)] > 0)
	q.Best, q.Rivals, q.Strong = firstChangedLine(r, a.withTrueOld(ch, l, lines[0], earlier)), nil, true
	switch {
	case exact:
	case rank == valueDiffers && l.path != nil:
		// The old value does not tell the edits apart, as with a hash, so each has its share in it.
		for _, line := range lines[1:] {
			other := *l
			other.question, other.confirmed = &narrow.Question{Best: firstChangedLine(r, a.withTrueOld(ch, l, line, earlier)), Strong: true}, l.found.Revision != nil
			ch.add(&other)
		}
	default:
		q.Rivals = lines[1:]
	}
	l.confirmed = len(q.Rivals) == 0 && (l.found.Revision != nil || exact && rank == valueDiffers && l.found.Testimony == evidence.Refutes)
}

// bestLines gives the suspects that the revision bears out best, one a line, in the order of their likelihood.
func (a *analyzer) bestLines(ch *instanceChange, l *link, r *evidence.Revision, earlier []*trace.Node, was map[string]int) (lines []*invert.Suspect, best int) {
	nodes := a.behindLink(a.applied, a.Config, ch, l, false)
	is := countLiterals(a.behindLink(a.applied, a.Config, ch, l, true))
	bringer := a.bringer(ch, l)
	// The steps tell a refactoring from an edit only if they lead all the way from the revision.
	stepwise := len(l.found.Steps) > 0 && l.found.Steps[len(l.found.Steps)-1].Before == r
	var referred hcl.Range
	if changed := slices.IndexFunc(l.question.Suspects, func(s invert.Suspect) bool { return touched(r, &s) && stillWritten(r, &s, earlier, is) }); changed >= 0 {
		referred = l.question.Suspects[changed].At
	}
	consider := func(s *invert.Suspect) {
		if s == nil || !touched(r, s) || s.Kind == invert.Changed && s.At == referred {
			return
		}
		rank := lineDiffers
		if text := value.Render(s.Node.Value()); s.Kind != invert.Redirected && (s.Kind != invert.Changed || is[text] > was[text] || s.Node.Op != trace.OpLiteral) {
			if rank = valueDiffers; stepwise && s.Kind == invert.Changed && s.Node.Op == trace.OpLiteral && bringer(s.Node) == nil {
				rank = textDiffers
			}
		}
		if rank > best {
			lines, best = nil, rank
		}
		if rank == best && len(lines) < maxEditedLines && !slices.ContainsFunc(lines, func(other *invert.Suspect) bool { return sameLine(other.At, s.At) }) {
			lines = append(lines, s)
		}
	}
	consider(l.question.Best)
	for _, suspect := range slices.Concat(l.question.Suspects, a.writtenParts(r, nodes)) {
		consider(&suspect)
	}
	return lines, best
}

func sameLine(x, y hcl.Range) bool { return x.Filename == y.Filename && x.Start.Line == y.Start.Line }

// behindLink lists what gives, in a world, the value or the instance that a link is about. With whole,
// it takes all of the argument, since a revision may hold the part at another position.
func (a *analyzer) behindLink(w *trace.World, cfg *config.Config, ch *instanceChange, l *link, whole bool) (nodes []*trace.Node) {
	if path := l.path; path != nil {
		if whole && l.difference != nil {
			path = slices.Concat(path[:1], l.difference.stablePath())
		}
		if n := a.at(w, ch, path); n != nil {
			return a.feeding(w, n)
		}
		return nil
	}
	for _, step := range steps(ch.Addr) {
		if meta := declared(cfg, step); meta != nil {
			if x := w.Expansion(step.in, meta); x != nil && x.Node != nil {
				nodes = append(nodes, a.feeding(w, x.Node)...)
			}
		}
	}
	return nodes
}

func countLiterals(nodes []*trace.Node) map[string]int {
	counts := map[string]int{}
	for _, n := range nodes {
		n.Walk(func(at *trace.Node, _ bool) {
			if at.Op == trace.OpLiteral {
				counts[value.Render(at.Value())]++
			}
		})
	}
	return counts
}

// writtenParts makes a suspect of each literal, hashed file and other expression behind the values.
func (a *analyzer) writtenParts(r *evidence.Revision, nodes []*trace.Node) (suspects invert.Alternatives) {
	for _, n := range nodes {
		n.Walk(func(at *trace.Node, _ bool) {
			if at.Op == trace.OpLiteral {
				suspects = append(suspects, invert.Suspect{Kind: invert.Changed, At: at.Range(), Module: at.Module(), Node: at})
			} else if file := hashedFile(at); file != "" {
				if text, err := a.Config.ReadFile(file); err == nil {
					whole := hcl.Range{Filename: a.Config.FileName(file), Start: hcl.InitialPos, End: hcl.Pos{Line: bytes.Count(text, []byte("\n")) + 2, Column: 2}}
					suspects = append(suspects, invert.Suspect{Kind: invert.Changed, At: whole, Module: at.Module(), Node: at, Name: whole.Filename})
				}
			}
		})
		for part := range n.Possibilities() {
			if part.Expr != nil {
				at := part.Expr.Range()
				if at.End = at.Start; r.Touches(at) {
					suspects = append(suspects, invert.Suspect{Kind: invert.Redirected, At: at, Module: a.Config.Module(part.In), Node: part.Node})
				}
			}
		}
	}
	return suspects
}

// firstChangedLine narrows a suspect that spans a long text to the first line of it that differs.
func firstChangedLine(r *evidence.Revision, s *invert.Suspect) *invert.Suspect {
	if s.Kind != invert.Changed || s.At.End.Line <= s.At.Start.Line {
		return s
	}
	narrowed := *s
	if line := r.Diff(s.At.Filename).FirstIn(s.At.Start.Line, s.At.End.Line); line > s.At.Start.Line {
		narrowed.At.Start = hcl.Pos{Line: line, Column: 1}
		narrowed.At.End = narrowed.At.Start
	}
	return &narrowed
}

// lostLine finds a line that fed the value in the revision and is gone, and gives the place where it stood.
func (a *analyzer) lostLine(ch *instanceChange, l *link, r *evidence.Revision) (lost *invert.Suspect) {
	present := a.behindLink(a.applied, a.Config, ch, l, false)
	for _, n := range a.behindLink(r.World(), r.Config, ch, l, true) {
		n.Walk(func(at *trace.Node, _ bool) {
			old := at.Range()
			if lost != nil || len(present) == 0 || at.Op != trace.OpLiteral || !r.Diff(old.Filename).Lost(old.Start.Line, old.End.Line) {
				return
			}
			place := ch.place(l.path)
			if line := r.Diff(old.Filename).Nearest(old.Start.Line); line > 0 {
				place = hcl.Range{Filename: old.Filename, Start: hcl.Pos{Line: line, Column: 1}, End: hcl.Pos{Line: line, Column: 1}}
			}
			lost = &invert.Suspect{Kind: invert.Redirected, At: place, Module: a.Config.Root, Node: present[0]}
		})
	}
	return lost
}

// touched reports whether the suspect's place differs from a revision's. A nil revision knows of no change.
func touched(r *evidence.Revision, s *invert.Suspect) bool {
	switch {
	case r == nil || s.Kind == invert.Answer:
		return false
	case s.Kind == invert.Removed:
		return wasRemoved(r, s)
	}
	return r.Touches(s.At)
}

// wasRemoved reports whether the revision has a line that held what a suspect says is gone.
func wasRemoved(r *evidence.Revision, s *invert.Suspect) bool {
	span := extent(s)
	if span.Filename == "" {
		return false
	}
	diff := r.Diff(span.Filename)
	return slices.ContainsFunc(diff.Removed, func(removed history.RemovedLine) bool {
		// A line that was edited counts as removed from just before its new form.
		if removed.After >= span.End.Line || removed.After < span.Start.Line && (removed.After+1 != span.Start.Line || !diff.Changed(span.Start.Line)) {
			return false
		}
		// An element has no name, and may have been written as any expression.
		return strings.Contains(removed.Text, s.Name)
	})
}

// extent is the collection or block from which a suspect is gone.
func extent(s *invert.Suspect) hcl.Range {
	at := s.At
	if holder := s.Node.Range(); holder.Filename == at.Filename && holder.End.Line > at.Start.Line && holder.Start.Line <= at.Start.Line {
		at.End = holder.End
		return at
	}
	if at.End.Line > at.Start.Line {
		return at
	}
	var blocks hclsyntax.Blocks
	for _, call := range s.Module.Calls {
		blocks = append(blocks, call.Block)
	}
	for _, resource := range s.Module.Resources {
		blocks = append(blocks, resource.Block)
	}
	for _, block := range blocks {
		if block != nil && block.TypeRange.Filename == at.Filename && block.Range().ContainsOffset(at.Start.Byte) {
			at.End = block.Range().End
		}
	}
	return at
}
