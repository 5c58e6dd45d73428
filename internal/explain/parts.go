package explain

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/diff"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/value"
)

// The limits on what one difference shows.
const (
	maxParts     = 40
	maxDiffLines = 20
	maxLineWidth = 160
	// wholeText is the length up to which a text is shown from its start.
	wholeText = 100
	// textContext is how much of a longer text is shown before the place where it differs.
	textContext = 24
)

// difference gives the values at a path of a change, masked.
func (r reporter) difference(change *plan.Change, path addr.Path) report.Difference {
	path = r.Secrets.ShownPath(change, path)
	before, after := value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...)
	out := report.Difference{Path: r.Secrets.Redact(path.String()), Before: r.show(change, path, before), After: r.show(change, path, after)}
	if besideSecretName(change.Before.Value(), path) || besideSecretName(change.After.Value(), path) {
		out.Before, out.After = secret.Mask, secret.Mask
		return out
	}
	// Marks on the elements of a set have no stable place, so nothing is taken out of a value that has any.
	if !after.IsKnown() || r.Secrets.Hides(change, path) && !value.IsMapping(after) {
		return out
	}
	parts := diff.Values(before, after)
	for _, part := range parts[:min(len(parts), maxParts)] {
		shown := r.part(change, path, part)
		if !strings.HasSuffix(shown.Before+shown.After, "…") {
			out.Parts = append(out.Parts, shown)
			continue
		}
		// What is cut off may be what matters, such as the source of a rule with a long description.
		for _, member := range part.Members() {
			out.Parts = append(out.Parts, r.part(change, path, member))
		}
	}
	// The keys of a sensitive map are left out, which makes its parts alike.
	out.Parts = slices.CompactFunc(out.Parts, func(a, b report.Part) bool {
		return a.Path == b.Path && a.Before == secret.Mask && b.Before == secret.Mask && a.After == b.After
	})
	if len(parts) > maxParts || len(out.Parts) > maxParts {
		out.Parts = append(out.Parts[:min(len(out.Parts), maxParts)], report.Part{Path: out.Path, Diff: []string{"  … and more"}})
	}
	if len(parts) == 1 && len(parts[0].Steps) == 0 && len(out.Parts[0].Diff) == 0 && !strings.HasPrefix(out.Parts[0].After, `"…`) {
		out.Parts = nil // The part is the whole.
	}
	return out
}

func (r reporter) part(change *plan.Change, base addr.Path, part diff.Part) report.Part {
	path, label, hidden := slices.Clone(base), base.String(), false
	for _, step := range part.Steps {
		_, isElement := step.Key.Index()
		hidden = hidden || isElement && r.Secrets.Hides(change, path)
		if len(r.Secrets.ShownPath(change, path.With(step.Key))) <= len(path) {
			hidden = true
			break
		}
		path = path.With(step.Key)
		switch text := (addr.Path{step.Key}).String(); {
		case len(step.Identity) > 0 && !hidden:
			label += "[" + r.fields(change, path, step.Identity) + "]"
			hidden = namesSecret(step.Identity[0].Value)
		case isElement && !value.IsCollection(part.Before) && !value.IsCollection(part.After) && len(path) == len(base)+len(part.Steps):
			label += "[]" // A plain value identifies itself.
		case strings.HasPrefix(text, "[") || label == "":
			label += text
		default:
			label += "." + text
		}
	}
	out := report.Part{Path: r.Secrets.Redact(label)}
	hidden = hidden || r.Secrets.Hides(change, path)
	if !hidden {
		if out.Diff = r.textDiff(part.Before, part.After); out.Diff != nil {
			return out
		}
		part.Before, part.After = r.aroundDifference(part.Before, part.After)
	}
	show := func(v cty.Value) string {
		switch {
		case v.IsNull():
			return ""
		case hidden && v.IsKnown():
			return secret.Mask
		case part.InDocument:
			return r.show(change, path, v)
		}
		return r.show(change, path, diff.Trim(v))
	}
	out.Before, out.After = show(part.Before), show(part.After)
	return out
}

// show is the masker's, and also hides a value that stands beside the name of a secret, as in
// { name = "DB_PASSWORD", value = "…" }.
func (r reporter) show(change *plan.Change, path addr.Path, v cty.Value) string {
	if holdsNamedSecret(v) {
		return secret.Mask
	}
	if text, isScript := diff.Text(v); isScript && !r.Secrets.Hides(change, path) {
		if _, isDocument := value.Document(v); !isDocument && text == v.AsString() {
			v = cty.StringVal(strings.Join(secret.Script(strings.Split(r.Secrets.Redact(text), "\n")), "\n"))
		}
	}
	return r.Secrets.Show(change, path, v)
}

func namesSecret(name cty.Value) bool {
	text, _ := value.Text(name)
	return secret.NamesSecret(text)
}

// besideSecretName reports whether a path leads to a member of an element that is named like a secret.
func besideSecretName(object cty.Value, path addr.Path) bool {
	if len(path) < 2 {
		return false
	}
	name, named := diff.Name(value.At(object, path[:len(path)-1]...))
	return named && namesSecret(name.Value) && name.Path[0] != path[len(path)-1]
}

func holdsNamedSecret(v cty.Value) bool {
	if document, ok := value.Document(v); ok {
		v = document
	}
	if name, named := diff.Name(v); named && namesSecret(name.Value) {
		return true
	}
	for _, member := range value.Members(v) {
		if holdsNamedSecret(member) {
			return true
		}
	}
	return false
}

// fields gives `protocol = "tcp", from_port = 22`.
func (r reporter) fields(change *plan.Change, holder addr.Path, fields []diff.Field) string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = field.Path.Pattern() + " = " + r.Secrets.Show(change, slices.Concat(holder, field.Path), field.Value)
	}
	return strings.Join(texts, ", ")
}

// textDiff gives the lines in which two texts differ, or nil unless one has several lines.
func (r reporter) textDiff(before, after cty.Value) []string {
	old, wasText := diff.Text(before)
	now, isText := diff.Text(after)
	if !wasText && !isText || !after.IsKnown() || value.IsCollection(before) || value.IsCollection(after) {
		return nil
	}
	// A secret may span lines, so it is looked for before they are split.
	split := func(text string) []string {
		if text == "" {
			return nil
		}
		return strings.Split(strings.TrimSuffix(r.Secrets.Redact(text), "\n"), "\n")
	}
	oldLines, newLines := split(old), split(now)
	changed := diff.Lines(oldLines, newLines)
	oldLines, newLines = secret.Script(oldLines), secret.Script(newLines)
	var lines []string
	for _, line := range changed[:min(len(changed), maxDiffLines)] {
		switch line.Mark {
		case diff.Skipped:
			lines = append(lines, "  …")
		case diff.Added:
			lines = append(lines, "+ "+cut(newLines[line.Index], maxLineWidth))
		default:
			lines = append(lines, string(line.Mark)+" "+cut(oldLines[line.Index], maxLineWidth))
		}
	}
	if len(changed) > maxDiffLines {
		lines = append(lines, "  … and more")
	}
	return lines
}

func cut(text string, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	return string([]rune(text)[:width-1]) + "…"
}

// aroundDifference drops the start that two long texts share, which could be all that is shown of them.
func (r reporter) aroundDifference(before, after cty.Value) (old, now cty.Value) {
	a, _ := value.Text(before)
	b, _ := value.Text(after)
	if max(len(a), len(b)) <= wholeText {
		return before, after
	}
	// What is dropped may name the secret that follows, or be a part of one.
	masked := secret.Script([]string{r.Secrets.Redact(a), r.Secrets.Redact(b)})
	a, b = masked[0], masked[1]
	shared, _ := value.SharedEnds(a, b)
	if shared <= wholeText-textContext {
		return before, after
	}
	for shared -= textContext; !utf8.RuneStart(a[shared]); {
		shared--
	}
	return cty.StringVal("…" + a[shared:]), cty.StringVal("…" + b[shared:])
}
