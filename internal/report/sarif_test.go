package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// sarifSchemaText reads the OASIS schema from go-sarif, which holds it as an unexported constant.
// That package's own Validate would judge its re-encoding of a log, not the log.
func sarifSchemaText(t *testing.T) string {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	text := string(source)
	return text[strings.Index(text, "`")+1 : strings.LastIndex(text, "`")]
}

func TestSARIFMatchesSchema(t *testing.T) {
	compiled := compileSchema(t, sarifSchemaText(t))
	reports := map[string]*Report{"empty": {}, "every field": everyField(), "awkward": withUserText(awkwardText), "no places": largePlan(50, 20, 5)}
	for name, r := range reports {
		if err := compiled.Validate(decode[any](t, render(t, r, Options{Format: FormatSARIF, Root: "envs/a b"}))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSARIFResults(t *testing.T) {
	log, err := sarif.FromString(render(t, everyField(), Options{Format: FormatSARIF, Full: true, Root: "envs/a b"}))
	if err != nil {
		t.Fatal(err)
	}
	var levels []string
	for _, result := range log.Runs[0].Results {
		levels = append(levels, *result.RuleID+" "+result.Level)
	}
	want := []string{
		"hazard/blocked-destroy error", "risk/network warning", "cause/deferred-read warning", "cause/none warning",
		"cause/edit note", "cause/none note", "finding/broad-trigger warning",
	}
	if diff := cmp.Diff(want, levels); diff != "" {
		t.Fatal(diff)
	}
	hazard, cause := log.Runs[0].Results[0], log.Runs[0].Results[2]
	if got := *hazard.Suppressions[0].Justification; got != "Moves in March" {
		t.Errorf("justification = %q", got)
	}

	var lines []int
	for _, step := range cause.CodeFlows[0].ThreadFlows[0].Locations {
		lines = append(lines, *step.Location.PhysicalLocation.Region.StartLine)
	}
	if diff := cmp.Diff([]int{21, 21, 9, 9, 4, 15}, lines); diff != "" {
		t.Errorf("lines of the code flow: %s", diff)
	}

	change := cause.Fixes[0].ArtifactChanges[0]
	region, text := change.Replacements[0].DeletedRegion, *change.Replacements[0].InsertedContent.Text
	if uri := *change.ArtifactLocation.URI; uri != "envs/a%20b/main.tf" || *region.StartLine != 21 || *region.EndLine != 22 || !strings.HasPrefix(text, "  # The") {
		t.Errorf("the fix puts %q at %s:%d-%d", text, uri, *region.StartLine, *region.EndLine)
	}
}

func TestSARIFMessageMakesNoLink(t *testing.T) {
	for text, want := range map[string]string{`a.b["c"]`: `a.b["c"]`, `[x](1) {0}`: `\[x\](1) {{0}}`, `\[x](1)`: `\\\[x\](1)`} {
		if got := sarifMessage(text).Text; got != want {
			t.Errorf("sarifMessage(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSARIFLeavesOutWhatIsAccepted(t *testing.T) {
	log := decode[sarifLog](t, render(t, everyField(), Options{Format: FormatSARIF}))
	for _, result := range log.Runs[0].Results {
		if len(result.Suppressions) > 0 || strings.HasPrefix(result.RuleID, "hazard/") || strings.HasPrefix(result.RuleID, "finding/") {
			t.Errorf("%s is accepted, and GitHub would keep its alert open", result.RuleID)
		}
	}
	if len(log.Runs[0].Results) == 0 {
		t.Error("what is new is left out too")
	}
}

func TestSARIFHasWhatGitHubMatchesBy(t *testing.T) {
	results := func(hazards ...Hazard) []sarifResult {
		return decode[sarifLog](t, render(t, &Report{Hazards: hazards}, Options{Format: FormatSARIF})).Runs[0].Results
	}
	hash := func(result sarifResult) string { return result.PartialFingerprints["primaryLocationLineHash"] }
	placeless := Hazard{Kind: "data-loss", Fingerprint: "f1", Values: "v1", Stack: "prod"}
	moved, other := placeless, placeless
	moved.Location, other.Values = &Location{File: "main.tf", Line: 9}, "v2"

	all := results(placeless, placeless, other)
	if hash(all[0]) == "" || hash(all[0]) == hash(all[1]) || hash(all[0]) == hash(all[2]) {
		t.Errorf("three results have the hashes %q, %q and %q", hash(all[0]), hash(all[1]), hash(all[2]))
	}
	if got := hash(results(moved)[0]); got != hash(all[0]) {
		t.Errorf("on another line the hash is %q, want %q", got, hash(all[0]))
	}
	if at := all[0].Locations[0].Physical; at.Artifact.URI != "prod" || at.Region.StartLine != 1 {
		t.Errorf("a result with no line lies at %+v", at)
	}
}
