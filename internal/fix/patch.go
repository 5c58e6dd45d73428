package fix

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/trial"
)

// Patch is a unified diff with no secret in it.
type Patch struct {
	Text string `json:"diff"`
	// Base is the directory that its paths start from, relative to the working directory.
	Base string `json:"base"`
	// Withheld names the files left out, because a changed line may not be shown.
	Withheld []string `json:"withheld,omitempty"`
	// Bare says that git apply needs --unidiff-zero.
	Bare bool `json:"unidiff_zero,omitempty"`
}

// diff compares edited files with their sources.
func (a *Account) diff(edited trial.Files) (Patch, error) {
	dir, sources, masker := a.Analysis.Config.Dir, a.Analysis.Config.Sources, a.Analysis.Secrets
	here, err := filepath.Abs(".")
	if err != nil {
		return Patch{}, err
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(here, dir)
	}
	// git apply takes no path that leads up.
	base, names := here, slices.Sorted(maps.Keys(edited))
	for _, name := range names {
		for !filepath.IsLocal(relativePath(base, filepath.Join(dir, name))) && base != filepath.Dir(base) {
			base = filepath.Dir(base)
		}
	}
	whole := Patch{Base: relativePath(here, base)}
	for _, name := range names {
		shown := filepath.ToSlash(relativePath(base, filepath.Join(dir, name)))
		one := edit.Diff(shown, sources[name], edited[name], hider(name, sources[name], masker))
		if one.Withheld {
			whole.Withheld = append(whole.Withheld, name)
		}
		whole.Text, whole.Bare = whole.Text+one.Text, whole.Bare || one.Bare
	}
	return whole, nil
}

// relativePath gives the path itself where there is no way to it from base.
func relativePath(base, path string) string {
	if way, err := filepath.Rel(base, path); err == nil {
		return way
	}
	return path
}

// hider judges the lines of a file: one is hidden if it holds a secret or could drive a terminal.
// A new line, with the number 0, is also hidden if it copies what is masked on an old one.
func hider(name string, source []byte, masker *secret.Masker) func(number int, line string) bool {
	bare := func(line string) string { return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF") }
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	var secrets []string
	for i, line := range slices.Collect(strings.Lines(string(source))) {
		if line = bare(line); masker.MaskLine(name, i+1, line) != line {
			_, masked, _ := strings.Cut(line, "=")
			// Brackets alone, as at the end of a sensitive map, give nothing away.
			if masked = squeeze(masked); strings.Trim(masked, `{}[](),"`) != "" {
				secrets = append(secrets, masked)
			}
		}
	}
	return func(number int, line string) bool {
		line = bare(line)
		return masker.MaskLine(name, number, line) != line || report.Visible(line) != strings.ReplaceAll(line, "\t", " ") ||
			number == 0 && slices.ContainsFunc(secrets, func(masked string) bool { return strings.Contains(squeeze(line), masked) })
	}
}

// A reporter turns the fixes of one configuration into those of a report.
type reporter struct {
	*Analysis
	editor *edit.Editor
	hiders map[string]func(number int, line string) bool
}

func newReporter(analysis *Analysis) *reporter {
	return &reporter{analysis, edit.NewEditor(analysis.Config.Sources), map[string]func(int, string) bool{}}
}

// fix describes the problem's fix, or gives nil. It has edits only where they lie in the
// configuration's sources and show no secret.
func (r *reporter) fix(p *Problem) *report.Fix {
	if p.Chosen == nil {
		return nil
	}
	if p.Uncovered {
		return r.describe(p, nil)
	}
	changes, _ := r.editor.Changes(p.Chosen.Ops) // they have been made before
	return r.describe(p, changes)
}

func (r *reporter) describe(p *Problem, changes map[string][]edit.Change) *report.Fix {
	out := &report.Fix{Title: r.Secrets.Redact(p.Chosen.Title), Cost: r.Secrets.Redact(p.Chosen.Cost), Proven: p.Standing == Proven}
	var edits []report.Edit
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if r.hiders[name] == nil {
			r.hiders[name] = hider(name, r.Config.Sources[name], r.Secrets)
		}
		for _, change := range changes[name] {
			if change.Hidden(r.hiders[name]) {
				return out
			}
			edits = append(edits, report.Edit{
				File: name, Start: report.Position{Line: change.From + 1, Column: 1}, End: report.Position{Line: change.To + 1, Column: 1},
				OldText: strings.Join(change.Old, ""), NewText: strings.Join(change.New, ""),
			})
		}
	}
	out.Edits = edits
	return out
}
