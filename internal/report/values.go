package report

import (
	"slices"
	"strings"
)

const (
	unknownValue = "(known after apply)"
	nullValue    = "null"
)

// parts are the pieces of a difference, or the whole of it where it has none.
func (d *Difference) parts() []Part {
	if len(d.Parts) > 0 {
		return d.Parts
	}
	whole := Part{Path: d.Path, Before: d.Before, After: d.After}
	switch {
	case d.Before == d.After:
	case d.Before == nullValue:
		whole.Before = ""
	case d.After == nullValue:
		whole.After = ""
	}
	return []Part{whole}
}

// lines gives a part as a diff.
func (p Part) lines() []string {
	if len(p.Diff) > 0 && p.Path != "" {
		return append([]string{"@@ " + p.Path + " @@"}, p.Diff...)
	}
	lines := slices.Clone(p.Diff)
	if p.Before != "" {
		lines = append(lines, "- "+joinFilled(" = ", p.Path, p.Before))
	}
	if p.After != "" {
		lines = append(lines, "+ "+joinFilled(" = ", p.Path, p.After))
	}
	return lines
}

// oneLine gives a part in a few words. Of a diff it keeps the first line that goes and the first that comes.
func (p Part) oneLine() string {
	const longest = 70
	for _, line := range slices.Backward(p.Diff) {
		if text, ok := strings.CutPrefix(line, "- "); ok {
			p.Before = strings.TrimSpace(text)
		} else if text, ok := strings.CutPrefix(line, "+ "); ok {
			p.After = strings.TrimSpace(text)
		}
	}
	before, after := []rune(p.Before), []rune(p.After)
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	// Cutting only the ends could leave two texts that look the same.
	if skip := shared - longest/3; skip > 0 && max(len(before), len(after)) > longest {
		p.Before, p.After = "…"+string(before[skip:]), "…"+string(after[skip:])
	}
	return joinFilled(": ", p.Path, arrow(shorten(p.Before, longest), shorten(p.After, longest)))
}

// valueList collects the values that a section's causes change, each once.
type valueList struct {
	section *section
	seen    map[[4]string]bool
}

func (s *section) newValues() valueList { return valueList{s, map[[4]string]bool{}} }

// add returns the values of changes that the reader has not met yet. One that becomes unknown
// says little, so it is given only as the first.
func (v valueList) add(changes []*Change) []Part {
	var added []Part
	for _, change := range changes {
		for _, d := range pointers(change.Differences) {
			if v.section.Kind != "" && !v.section.owns(d.Causes) {
				continue
			}
			for _, part := range d.parts() {
				key := [4]string{part.Path, part.Before, part.After, strings.Join(part.Diff, "\n")}
				if !v.seen[key] && (part.After != unknownValue || len(v.seen) == 0) && !part.toldBy(v.section.Summary) {
					added = append(added, part)
				}
				v.seen[key] = true
			}
		}
	}
	return added
}

// toldBy reports whether a summary gives both of the part's values.
func (p Part) toldBy(summary string) bool {
	words := " " + strings.NewReplacer("; ", " ", ", ", " ").Replace(summary) + " "
	told := func(value string) bool {
		return strings.Contains(words, " "+strings.ReplaceAll(value, ", ", " ")+" ")
	}
	return p.Before != "" && p.After != "" && told(p.Before) && told(p.After)
}

// values are those of all the section's changes, the nearest to the cause first.
func (s *section) values() []Part {
	var parts []Part
	list := s.newValues()
	for level := s.tree.children; len(level) > 0; {
		var next []*node
		for _, n := range level {
			parts, next = append(parts, list.add(n.changes)...), append(next, n.children...)
		}
		level = next
	}
	return parts
}

// firstValues gives the first of them on one line.
func (s *section) firstValues(limit int) string {
	shown, left := density{items: limit}.sample(s.values())
	var texts []string
	for _, part := range shown {
		texts = append(texts, part.oneLine())
	}
	if left > 0 {
		texts = append(texts, "…")
	}
	return strings.Join(texts, "; ")
}

// sample keeps the first parts, of which only a few have one path: the instances of a block mostly
// differ alike.
func (d density) sample(parts []Part) (shown []Part, left int) {
	const perPath = 2
	if d == everything {
		return parts, 0
	}
	counts := map[string]int{}
	for _, part := range parts {
		if counts[part.Path]++; counts[part.Path] <= perPath && len(shown) < d.items {
			shown = append(shown, part)
		}
	}
	return shown, len(parts) - len(shown)
}

// objectNames says which objects folded changes act on: `("api" → "web")`.
func objectNames(changes []*Change, limit int) string {
	return listIdentities(changes, limit, func(before, after string) string {
		if before == after {
			return before
		}
		return joinFilled(" → ", before, after)
	})
}

// formerNames says which objects the changes destroy.
func formerNames(changes []*Change, limit int) string {
	return listIdentities(changes, limit, func(before, _ string) string { return before })
}

func listIdentities(changes []*Change, limit int, word func(before, after string) string) string {
	var names []string
	identified := filter(changes, func(c **Change) bool { return (*c).Identity != nil })
	for _, same := range groupBy(identified, func(c *Change) Identity { return *c.Identity }) {
		if name := word(withoutArgument(same[0].Identity.Before), withoutArgument(same[0].Identity.After)); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "(" + some(names, limit) + ")"
}

// withoutArgument gives `"web"` for `name = "web"`.
func withoutArgument(identity string) string {
	if _, name, found := strings.Cut(identity, " = "); found {
		return name
	}
	return identity
}
