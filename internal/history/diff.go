package history

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
)

// Diff is how a file's present text differs from a revision's. Line endings, and the spaces that
// align an equals sign, make no difference.
type Diff struct {
	// Tracked is false where git cannot know the file: it is ignored, downloaded or outside the
	// repository. No line of it then counts as changed.
	Tracked bool
	Removed []RemovedLine
	origins []int // of each present line, from 0; -1 for a new one
}

// RemovedLine is a line that the revision has and the present text lacks, or has in another form.
type RemovedLine struct {
	Line  int // in the revision
	After int // the last present line that it followed, or 0
	Text  string
}

// Changed reports whether a present line is new or edited.
func (d *Diff) Changed(line int) bool {
	return line >= 1 && line <= len(d.origins) && d.origins[line-1] < 0
}

// OldLine gives the number that an unchanged line had in the revision.
func (d *Diff) OldLine(line int) (old int, unchanged bool) {
	if line < 1 || line > len(d.origins) || d.origins[line-1] < 0 {
		return 0, false
	}
	return d.origins[line-1] + 1, true
}

// Touches reports whether any of the present lines first to last is changed, or a line is removed
// from between them.
func (d *Diff) Touches(first, last int) bool {
	for line := first; line <= min(last, len(d.origins)); line++ {
		if d.Changed(line) {
			return true
		}
	}
	for _, removed := range d.Removed {
		if first <= removed.After && removed.After < last {
			return true
		}
	}
	return false
}

// Differs reports whether any line is new, edited or gone.
func (d *Diff) Differs() bool { return len(d.Removed) > 0 || slices.Contains(d.origins, -1) }

// First is the first present line that is edited, or that follows a removed one.
func (d *Diff) First() int { return max(d.FirstIn(1, len(d.origins)+1), 1) }

// FirstIn is First among the lines first to last. It gives 0 where none of them differs.
func (d *Diff) FirstIn(first, last int) int {
	for line := first; line <= min(last, len(d.origins)+1); line++ {
		if _, follows := slices.BinarySearchFunc(d.Removed, line-1, func(removed RemovedLine, after int) int { return removed.After - after }); follows || d.Changed(line) {
			return min(line, len(d.origins))
		}
	}
	return 0
}

// Lost reports whether any of the revision's lines first to last is edited or gone.
func (d *Diff) Lost(first, last int) bool {
	return slices.ContainsFunc(d.Removed, func(removed RemovedLine) bool { return first <= removed.Line && removed.Line <= last })
}

// Nearest gives the present line that stands where one of the revision's did, or 0 if there are none.
func (d *Diff) Nearest(old int) int {
	line := slices.Index(d.origins, old-1) + 1
	for _, removed := range d.Removed {
		if removed.Line == old {
			line = removed.After + 1
		}
	}
	return min(line, len(d.origins))
}

// Diff compares a file with its present text, which is nil for a file that is gone. It follows a
// committed rename.
func (v *Revision) Diff(file string, present []byte) (*Diff, error) {
	wanted, inside := v.below(file)
	if !inside || isDownload(wanted) {
		return &Diff{}, nil
	}
	old, err := v.committed(wanted)
	if errors.Is(err, errOutside) {
		return &Diff{}, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		if former := v.renames()[wanted]; former != "" {
			old, err = v.committed(former)
		} else if len(v.repo.ignored(wanted)) > 0 {
			return &Diff{}, nil
		} else {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	return Compare(old, present), nil
}

// renames maps each path in the later commit to the one that the file had in the earlier.
func (r *Repo) renames(earlier, later string) map[string]string {
	output, _ := r.git("", "diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", earlier, later, "--")
	former := map[string]string{}
	for records := fields(output); len(records) >= 3; records = records[3:] {
		former[records[2]] = records[1]
	}
	return former
}

// Compare finds how a text differs from an older one. Either may be nil, for a file that is not there.
func Compare(old, present []byte) *Diff {
	oldLines := lines(old)
	diff := &Diff{Tracked: true, origins: match(unaligned(oldLines), unaligned(lines(present)))}
	next, after := 0, 0
	removeUpTo := func(end int) {
		for ; next < end; next++ {
			diff.Removed = append(diff.Removed, RemovedLine{Line: next + 1, After: after, Text: oldLines[next]})
		}
	}
	for i, origin := range diff.origins {
		if origin >= 0 {
			removeUpTo(origin)
			next, after = origin+1, i+1
		}
	}
	removeUpTo(len(oldLines))
	return diff
}

func lines(content []byte) (all []string) {
	for line := range strings.Lines(string(config.PlainText(content))) {
		all = append(all, strings.TrimSuffix(line, "\n"))
	}
	return all
}

// unaligned undoes what terraform fmt does to a line when a neighbour gets a longer name.
func unaligned(lines []string) []string {
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = line
		if name, rest, ok := strings.Cut(line, " = "); ok && !strings.Contains(strings.TrimSpace(name), " ") {
			plain[i] = strings.TrimRight(name, " ") + " = " + rest
		}
	}
	return plain
}
