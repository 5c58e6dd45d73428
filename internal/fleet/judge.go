package fleet

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/report"
)

// anyValues, which only a user writes, accepts an entry whatever its values.
const anyValues = "any"

const otherValues = "The baseline accepts this cause only with other values"

// accepts reports whether the entry stands for an occurrence with its fingerprint.
func (e Entry) accepts(o occurrence) bool {
	return e.Values == "" || e.Values == anyValues || e.Values == o.Values
}

// A matching is how a report stands against a baseline.
type matching struct {
	found []occurrence
	// matches holds, for each occurrence, the index of the entry that accepts it, or -1.
	matches []int
	// resolved says of each entry whether the run looked for it, and did not find it.
	resolved []bool
}

func (b *Baseline) match(r *report.Report, checked []string) matching {
	entries := map[string][]int{}
	for i, entry := range b.Accepted {
		entries[entry.Fingerprint] = append(entries[entry.Fingerprint], i)
	}
	v, present := matching{found: occurrences(r)}, map[int]bool{}
	for _, o := range v.found {
		match := -1
		for _, i := range entries[o.Fingerprint] {
			accepts := b.Accepted[i].accepts(o) && !o.failure
			// A report that holds no digests cannot show that the values are others.
			if present[i] = present[i] || accepts || o.Values == ""; accepts && match < 0 {
				match = i
			}
		}
		v.matches = append(v.matches, match)
	}
	covers := coverage(r, checked)
	for i, entry := range b.Accepted {
		v.resolved = append(v.resolved, !present[i] && covers(entry))
	}
	return v
}

// Judge marks each entry of the report as new or known, and lists what is resolved. checked holds
// the directories, from the top of the repository, in and below which findings were looked for.
func (b *Baseline) Judge(r *report.Report, checked []string) {
	v := b.match(r, checked)
	fingerprints := map[string]bool{}
	for i, entry := range b.Accepted {
		if fingerprints[entry.Fingerprint] = true; v.resolved[i] {
			r.Resolved = append(r.Resolved, entry.resolved())
		}
	}
	unbound, undigested := map[int]bool{}, false
	for i, o := range v.found {
		if v.matches[i] < 0 {
			*o.status = &report.Baseline{Status: report.BaselineNew}
			if fingerprints[o.Fingerprint] && o.Values == "" && !o.failure {
				undigested = true
			} else if fingerprints[o.Fingerprint] && o.evidence != nil && !slices.Contains(*o.evidence, otherValues) {
				*o.evidence = append(*o.evidence, otherValues)
			}
			continue
		}
		entry := b.Accepted[v.matches[i]]
		if *o.status == nil {
			*o.status = &report.Baseline{Status: report.BaselineKnown, Reason: entry.Reason}
		}
		if entry.Values == "" && o.Values != "" {
			unbound[v.matches[i]] = true
		}
	}
	if len(unbound) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("An earlier tfblame wrote %d of the baseline's entries that apply here, and those accept any values. "+
			"To renew them, review what is known and run again with --accept REASON", len(unbound)))
	}
	if undigested {
		r.Warnings = append(r.Warnings, "A report of an earlier tfblame cannot be held against a baseline's values, so its entries count as new. Make it again with this version")
	}
}

func (e Entry) resolved() report.Resolved {
	return report.Resolved{Fingerprint: e.Fingerprint, Kind: e.Kind, Summary: e.Summary, Stack: e.Stack, Reason: e.Reason}
}

// coverage tells whether the run would have found an entry. What it did not look at is not resolved.
func coverage(r *report.Report, checked []string) func(Entry) bool {
	planned := map[string]bool{stackName(r, ""): len(r.Stacks) == 0 && !r.Incomplete}
	failed := false
	for _, stack := range r.Stacks {
		planned[stackName(r, stack.Name)] = stack.Error == "" && !stack.Incomplete
		failed = failed || stack.Error != ""
	}
	return func(entry Entry) bool {
		if entry.Sort != sortFinding {
			return r.Command != report.CommandCheck && planned[entry.Stack]
		}
		return !failed && slices.ContainsFunc(checked, func(dir string) bool {
			return path.Clean(dir) == "." && filepath.IsLocal(entry.Stack) || strings.HasPrefix(entry.Stack+"/", path.Clean(dir)+"/")
		})
	}
}

// Accept adds what is new in the report, drops what is resolved, and then judges the report. An
// entry with no values gets those of the report. Entries that stay keep their reasons.
func (b *Baseline) Accept(r *report.Report, checked []string, reason string) {
	v := b.match(r, checked)
	var added []Entry
	renewed, seen := map[int]bool{}, map[[2]string]bool{}
	for i, o := range v.found {
		o.Reason = reason
		if match := v.matches[i]; match >= 0 {
			if b.Accepted[match].Values != "" || o.Values == "" {
				continue
			}
			renewed[match], o.Reason = true, b.Accepted[match].Reason
		}
		if key := [2]string{o.Fingerprint, o.Values}; !o.failure && !seen[key] {
			seen[key], added = true, append(added, o.Entry)
		}
	}
	for i, entry := range b.Accepted {
		if v.resolved[i] {
			r.Resolved = append(r.Resolved, entry.resolved())
		} else if !renewed[i] {
			added = append(added, entry)
		}
	}
	slices.SortStableFunc(added, func(x, y Entry) int {
		return cmp.Or(strings.Compare(x.Stack, y.Stack), strings.Compare(x.Kind, y.Kind),
			strings.Compare(x.Fingerprint, y.Fingerprint), strings.Compare(x.Values, y.Values))
	})
	b.Accepted = added
	b.Judge(r, checked)
}
