package fleet

import (
	"path"
	"path/filepath"

	"github.com/tfblame/tfblame/internal/report"
)

func join(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return path.Join(dir, file)
}

// below copies the location, which other entries may share.
func below(dir string, at *report.Location) *report.Location {
	if at == nil {
		return nil
	}
	moved := *at
	moved.File = join(dir, at.File)
	return &moved
}

func allBelow(dir string, locations []report.Location) (moved []report.Location) {
	for _, at := range locations {
		moved = append(moved, *below(dir, &at))
	}
	return moved
}

// FixBelow puts dir in front of the files of a fix, which may be nil.
func FixBelow(dir string, fix *report.Fix) *report.Fix {
	if fix != nil {
		for i := range fix.Edits {
			fix.Edits[i].File = join(dir, fix.Edits[i].File)
		}
	}
	return fix
}

func stepsBelow(dir string, steps []report.Hop) (moved []report.Hop) {
	for _, step := range steps {
		moved = append(moved, report.Hop{Text: step.Text, Location: below(dir, step.Location)})
	}
	return moved
}
