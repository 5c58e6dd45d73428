package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/report"
)

// An occurrence is a cause in one stack, a hazard or a finding. Its fingerprint leaves out line
// numbers and wording, and names files from the top of the repository, so that it is the same
// whether a stack is run alone or among many. Baselines store it: it must never change.
type occurrence struct {
	Entry
	// status is the field of the report's entry, which a shared cause's occurrences have in common.
	status **report.Baseline
	// evidence is a cause's own field too. It is nil for any other occurrence.
	evidence *[]string
	// failure marks an error that stopped a plan, which no baseline accepts.
	failure bool
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// Fingerprint gives one to each cause, hazard and finding.
func Fingerprint(r *report.Report) { occurrences(r) }

func occurrences(r *report.Report) (found []occurrence) {
	file := func(at *report.Location) string {
		if at == nil {
			return ""
		}
		return join(r.Root, at.File)
	}
	effects := effectsOf(r)
	for i := range r.Causes {
		c := &r.Causes[i]
		stacks := c.Stacks
		if len(stacks) == 0 {
			stacks = []string{""}
		}
		var fingerprints []string
		for nth, stack := range stacks {
			name := stackName(r, stack)
			parts := append([]string{sortCause, c.Kind, name}, slices.Sorted(maps.Keys(effects[effectKey{c.ID, stack}]))...)
			// A further edit of an accepted line is new.
			if cause.Kind(c.Kind) == cause.Edit {
				parts = append(parts, sourceOf(c.Location))
			}
			fingerprints = append(fingerprints, digest(parts...))
			entry := Entry{Fingerprint: digest(parts...), Sort: sortCause, Kind: c.Kind, Stack: name, Summary: c.Summary}
			if len(c.Values) == len(stacks) {
				entry.Values = c.Values[nth]
			}
			found = append(found, occurrence{Entry: entry, status: &c.Baseline, evidence: &c.Evidence})
		}
		if c.Fingerprint = fingerprints[0]; len(fingerprints) > 1 {
			c.Fingerprint = digest(slices.Sorted(slices.Values(fingerprints))...)
		}
	}
	failed := map[string]bool{"": r.Gap == report.GapFailed}
	for _, stack := range r.Stacks {
		failed[stack.Name] = stack.Gap == report.GapFailed
	}
	for i := range r.Hazards {
		h := &r.Hazards[i]
		name := stackName(r, h.Stack)
		h.Fingerprint = digest(sortHazard, h.Kind, name, h.Address)
		entry := Entry{Fingerprint: h.Fingerprint, Values: h.Values, Sort: sortHazard, Kind: h.Kind, Stack: name, Summary: h.Summary}
		found = append(found, occurrence{Entry: entry, status: &h.Baseline, failure: h.Happened && failed[h.Stack]})
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		// Which of its callers a module is checked through is no part of a finding.
		f.Fingerprint = digest(sortFinding, f.Rule, file(f.Location), lastBlock(f.Address), sourceOf(f.Location))
		entry := Entry{Fingerprint: f.Fingerprint, Sort: sortFinding, Kind: f.Rule, Stack: path.Dir(file(f.Location)), Summary: f.Summary}
		found = append(found, occurrence{Entry: entry, status: &f.Baseline})
	}
	return found
}

func stackName(r *report.Report, stack string) string { return path.Join(".", r.Root, stack) }

// sourceOf is a line without the spaces that formatting moves.
func sourceOf(at *report.Location) string {
	if at == nil {
		return ""
	}
	return strings.Join(strings.Fields(at.Source), "")
}

func lastBlock(address string) string {
	names := strings.Split(address, ".")
	return strings.Join(names[max(0, len(names)-2):], ".")
}

type effectKey struct{ cause, stack string }

// effectsOf lists what each cause does, so that an accepted one is new again once it does more.
func effectsOf(r *report.Report) map[effectKey]map[string]bool {
	// Outputs count only for a cause that changes no resource, as stored fingerprints leave them out.
	effects := effectsAmong(r.Outputs)
	maps.Copy(effects, effectsAmong(r.Changes))
	return effects
}

func effectsAmong(changes []report.Change) map[effectKey]map[string]bool {
	effects := map[effectKey]map[string]bool{}
	for i := range changes {
		change := &changes[i]
		for _, id := range change.Causes {
			key := effectKey{id, change.Stack}
			if effects[key] == nil {
				effects[key] = map[string]bool{}
			}
			effects[key][change.Action+" "+change.Block] = true
			for _, difference := range change.Differences {
				if slices.Contains(difference.Causes, id) {
					effects[key][change.Block+" "+difference.Path] = true
				}
			}
		}
	}
	return effects
}
