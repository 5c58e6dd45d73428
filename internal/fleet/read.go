package fleet

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/report"
)

// ReadParts reads reports that --format json wrote. Each is named by its root module's place in the
// repository, or by its file where that does not tell them apart. One that cannot be read is a failed part.
func ReadParts(names []string) []Part {
	parts := make([]Part, len(names))
	users := map[string]int{}
	for i, name := range names {
		r, err := readReport(name)
		if parts[i] = (Part{Report: r, Err: err}); err == nil {
			parts[i].Dir = r.Root
			users[r.Root]++
		}
	}
	for i, name := range names {
		part := &parts[i]
		label := strings.TrimSuffix(filepath.ToSlash(name), ".json")
		switch {
		case part.Dir == "":
			part.Name, part.Dir = label, label
		case users[part.Dir] > 1:
			part.Name = path.Clean(part.Dir) + ":" + label
		default:
			part.Name = part.Dir
		}
	}
	return parts
}

func readReport(name string) (*report.Report, error) {
	var r report.Report
	if err := readVersioned(name, "a JSON report of tfblame", &r.FormatVersion, &r); err != nil {
		return nil, err
	}
	if r.Causes == nil || r.Changes == nil {
		return nil, fmt.Errorf("%s is not a JSON report of tfblame: make one with --format json", name)
	}
	if r.Command == report.CommandCompare {
		return nil, fmt.Errorf("%s compares two plans, and cannot be merged", name)
	}
	ids := map[string]bool{}
	for _, c := range r.Causes {
		ids[c.ID] = true
	}
	for _, change := range slices.Concat(r.Changes, r.Outputs) {
		if slices.ContainsFunc(change.Causes, func(id string) bool { return !ids[id] }) {
			return nil, fmt.Errorf("%s is damaged: %s has a cause that the report lacks", name, change.Address)
		}
	}
	// A report from before there was a list of what is unseen tells of a target only in a warning.
	if i := slices.IndexFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "This plan was limited with -target") }); i >= 0 && r.Unseen == nil {
		r.Unseen = []report.Unseen{{Kind: report.UnseenTargeted, Summary: r.Warnings[i]}}
	}
	return &r, nil
}
