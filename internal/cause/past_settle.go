package cause

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/invert"
)

// maxSettledRivals bounds the other edited lines that are offered beside the best.
const maxSettledRivals = 4

// settle corrects a doubt by the base. Where that gives what was applied, the edit lies among the
// lines that differ from it, whatever the old value suggested.
func (p *past) settle(s *subject, l *link) {
	doubt := l.doubt
	if !p.reproduces(s, l) {
		return
	}
	if doubt.Best != nil && p.touched(doubt.Best) {
		doubt.Rivals = slices.DeleteFunc(doubt.Rivals, func(rival *invert.Suspect) bool { return !p.touched(rival) })
		doubt.Strong = true
		return
	}
	var edited []*invert.Suspect
	for _, suspect := range slices.Concat(doubt.Suspects, p.editedLines(s, l)) {
		sameLine := func(other *invert.Suspect) bool {
			return other.At.Filename == suspect.At.Filename && other.At.Start.Line == suspect.At.Start.Line
		}
		if len(edited) <= maxSettledRivals && p.touched(&suspect) && !slices.ContainsFunc(edited, sameLine) {
			edited = append(edited, &suspect)
		}
	}
	if len(edited) > 0 {
		doubt.Best, doubt.Rivals, doubt.Strong = edited[0], edited[1:], true
	}
}

// editedLines makes a suspect of each expression behind a value that starts on an edited line.
func (p *past) editedLines(s *subject, l *link) (suspects invert.Alternatives) {
	if l.path == nil {
		return nil
	}
	for part := range p.a.at(p.a.applied, s, l.path).Possibilities() {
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
func (p *past) unignored(s *subject, l *link) *Cause {
	if !p.ignored(s, l) || s.block.Module.Downloaded || l.doubt.Best != nil && p.touched(l.doubt.Best) {
		return nil
	}
	return p.a.intern(l.path.Head(), &Cause{
		Kind: Edit, Proven: !p.Guessed, At: s.header(), Alternatives: []hcl.Range{s.place(l.path)},
		Summary: "ignore_changes no longer covers " + l.path.Pattern() + ", so the configured value takes the live one's place",
	})
}

// ignored reports whether the base's ignore_changes covered a link's path, and the present one does not.
func (p *past) ignored(s *subject, l *link) bool {
	if p == nil || l.path == nil || s.block == nil || s.ignores(l.path) {
		return false
	}
	block := p.Config.Resource(s.Addr.Resource)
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
