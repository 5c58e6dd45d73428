package fleet

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/report"
)

// drifted is a report of one drift for each of the digests, all of one argument.
func drifted(digests ...string) *report.Report {
	r := &report.Report{FormatVersion: report.FormatVersion, Command: report.CommandExplain}
	for i, digest := range digests {
		id := report.CauseID(i)
		r.Causes = append(r.Causes, report.Cause{ID: id, Kind: "drift", Values: []string{digest}, Location: &report.Location{File: "main.tf", Line: 3}})
		r.Changes = append(r.Changes, report.Change{
			Address: "group.web", Block: "group.web", Action: "update", Causes: []string{id},
			Differences: []report.Difference{{Path: "ingress", Causes: []string{id}}},
		})
	}
	return r
}

func accepted(r *report.Report) *Baseline {
	b := &Baseline{}
	b.Accept(r, nil, "first")
	return b
}

func known(b *Baseline, r *report.Report) (statuses []bool) {
	b.Judge(r, nil)
	for _, c := range r.Causes {
		statuses = append(statuses, c.Baseline.Known())
	}
	return statuses
}

func TestAnEntryAcceptsOnlyItsValues(t *testing.T) {
	b := accepted(drifted("https", "http"))
	r := drifted("http", "ssh")
	if got := known(b, r); !slices.Equal(got, []bool{true, false}) || len(r.Resolved) != 1 {
		t.Errorf("known are %v, and resolved %v", got, r.Resolved)
	}
	b.Accept(drifted("http", "ssh"), nil, "second")
	var entries []string
	for _, entry := range b.Accepted {
		entries = append(entries, entry.Values+" "+entry.Reason)
	}
	if want := []string{"http first", "ssh second"}; !slices.Equal(entries, want) {
		t.Errorf("the entries are %q, want %q", entries, want)
	}
}

func TestOnlyAnEntryWithNoValuesIsRenewed(t *testing.T) {
	for values, after := range map[string]string{"": "ssh", anyValues: anyValues} {
		b, r := accepted(drifted("https")), drifted("ssh")
		b.Accepted[0].Values = values
		if !known(b, r)[0] || len(r.Warnings) > 0 != (values == "") {
			t.Errorf("with the values %q it is %+v, with the warnings %q", values, r.Causes[0].Baseline, r.Warnings)
		}
		if b.Accept(drifted("ssh"), nil, "second"); len(b.Accepted) != 1 || b.Accepted[0].Values != after || b.Accepted[0].Reason != "first" {
			t.Errorf("the values %q became %+v", values, b.Accepted)
		}
	}
}

func TestASharedCauseIsNewIfItIsInAnyStack(t *testing.T) {
	both := func(first, second string) *report.Report {
		return Merge(report.CommandPlan, []Part{{Name: "a", Report: drifted(first)}, {Name: "b", Report: drifted(second)}})
	}
	b := accepted(both("https", "http"))
	if same, swapped := known(b, both("https", "http")), known(b, both("https", "https")); !slices.Equal(same, []bool{true}) || swapped[0] {
		t.Errorf("as accepted it is known: %v; with another stack's values: %v", same, swapped)
	}
}

func TestOutputsDoNotChangeTheFingerprintOfAResourcesCause(t *testing.T) {
	r := drifted("https")
	r.Outputs = []report.Change{{Block: "output.rules", Action: "update", Causes: []string{"c1"}}}
	if !known(accepted(drifted("https")), r)[0] {
		t.Error("the cause is new")
	}
}

func TestOnlyARunThatLookedResolvesAnEntry(t *testing.T) {
	start := drifted("https")
	start.Findings = []report.Finding{{Rule: "fixed-name", Location: &report.Location{File: "modules/app/main.tf"}}}
	b := accepted(start)
	for name, c := range map[string]struct {
		report  report.Report
		checked []string
		want    int
	}{
		"a clean plan":        {report.Report{}, nil, 1},
		"a targeted plan":     {report.Report{Incomplete: true}, nil, 0},
		"another stack":       {report.Report{Root: "other"}, nil, 0},
		"a check of its file": {report.Report{Command: report.CommandCheck}, []string{"modules"}, 1},
		"a check elsewhere":   {report.Report{Command: report.CommandCheck}, []string{"mod"}, 0},
	} {
		if b.Judge(&c.report, c.checked); len(c.report.Resolved) != c.want {
			t.Errorf("%s resolves %v", name, c.report.Resolved)
		}
	}
}

func TestTheErrorOfAFailedPlanIsNeverAccepted(t *testing.T) {
	r := &report.Report{Gap: report.GapFailed, Hazards: []report.Hazard{{Kind: "failed-plan", Happened: true}, {Kind: "data-loss"}}}
	if b := accepted(r); len(b.Accepted) != 1 || r.Hazards[0].Baseline.Known() || !r.Hazards[1].Baseline.Known() {
		t.Errorf("the baseline holds %+v", b.Accepted)
	}
}

func TestABaselineIsReadAsItWasSaved(t *testing.T) {
	name, b := filepath.Join(t.TempDir(), "baseline.json"), accepted(drifted("https"))
	if err := b.Save(name); err != nil {
		t.Fatal(err)
	}
	if read, err := ReadBaseline(name); err != nil || !slices.Equal(read.Accepted, b.Accepted) {
		t.Errorf("read %+v and %v", read, err)
	}
	for text, want := range map[string]string{
		`{"format_version": "2.0"}`: "needs a later tfblame", `{}`: "no format_version", `[`: "is not a baseline",
		`{"format_version": "1.0"}`: "no list named accepted", `{"format_version": "1.0", "accepted": [{}]}`: "needs a fingerprint",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadBaseline(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
