package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
)

// maxSettledRivals bounds the other edited lines that are offered beside the best.
const maxSettledRivals = 4

// settle corrects a question by the base. Where that gives what was applied, the edit lies among the
// lines that differ from it, whatever the old value suggested.
func (p *past) settle(ch *instanceChange, l *link) {
	question := l.question
	if !p.reproduces(ch, l) {
		return
	}
	if question.Best != nil && p.touched(question.Best) {
		question.Rivals = slices.DeleteFunc(question.Rivals, func(rival *invert.Suspect) bool { return !p.touched(rival) })
		question.Strong = true
		return
	}
	var edited []*invert.Suspect
	for _, suspect := range slices.Concat(question.Suspects, p.editedLines(ch, l)) {
		sameLine := func(other *invert.Suspect) bool {
			return other.At.Filename == suspect.At.Filename && other.At.Start.Line == suspect.At.Start.Line
		}
		if len(edited) <= maxSettledRivals && p.touched(&suspect) && !slices.ContainsFunc(edited, sameLine) {
			edited = append(edited, &suspect)
		}
	}
	if len(edited) > 0 {
		question.Best, question.Rivals, question.Strong = edited[0], edited[1:], true
	}
}

// editedLines makes a suspect of each expression behind a value that starts on an edited line.
func (p *past) editedLines(ch *instanceChange, l *link) (suspects invert.Alternatives) {
	if l.path == nil {
		return nil
	}
	for part := range p.a.at(p.a.applied, ch, l.path).Possibilities() {
		if part.Expr == nil {
			continue
		}
		at := part.Expr.Range()
		if at.End = at.Start; p.touches(at) {
			suspects = append(suspects, invert.Suspect{Kind: invert.Redirected, At: at, Module: p.a.Config.Module(part.In), Node: part.Node})
		}
	}
	return suspects
}

// unignored returns the cause for a difference that the base ignored, or nil.
func (p *past) unignored(ch *instanceChange, l *link) *Cause {
	if !p.ignored(ch, l) || ch.block.Module.Downloaded || l.question.Best != nil && p.touched(l.question.Best) {
		return nil
	}
	c := editAt(ch.header(), "ignore_changes no longer covers "+l.path.Pattern()+", so the configured value takes the live one's place", evidence.Reproduced.If(!p.Guessed))
	c.Alternatives = []hcl.Range{ch.place(l.path)}
	return p.a.intern(l.path.Head(), c)
}

// ignored reports whether the base's ignore_changes covered a link's path, and the present one does not.
func (p *past) ignored(ch *instanceChange, l *link) bool {
	if p == nil || l.path == nil || ch.block == nil || ch.ignores(l.path) {
		return false
	}
	block := p.Config.Resource(ch.Addr.Resource)
	return block != nil && ignored(block, l.path)
}

// removedAt is the present line at which a block stood in the base, or else the base's own line
// where the whole file is gone. It is zero if the base lacks the block too.
func (p *past) removedAt(l level) hcl.Range {
	if p == nil {
		return hcl.Range{}
	}
	meta, _ := p.meta(l)
	if meta == nil {
		return hcl.Range{}
	}
	at := hcl.Pos{Line: meta.Header.Start.Line, Column: 1}
	if line := p.diff(meta.Header.Filename).Nearest(at.Line); line > 0 {
		at.Line = line
	}
	return hcl.Range{Filename: meta.Header.Filename, Start: at, End: at}
}
