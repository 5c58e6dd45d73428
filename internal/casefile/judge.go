package casefile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/report"
)

// ErrWronglyProven marks the worst kind of miss: a wrong cause that the report calls proven.
var ErrWronglyProven = errors.New("wrongly proven")

// JudgeCauses holds a report against the why lines. Reads and forgets are not judged.
func (c *Case) JudgeCauses(r *report.Report) error { return c.judgeCauses(r, false) }

// JudgeWithPast is JudgeCauses for a report that had the history. That proves each edit, but in plan
// text, which also hides whether the API or someone outside made a difference.
func (c *Case) JudgeWithPast(r *report.Report, recording string) error {
	for _, cause := range r.Causes {
		if cause.Kind == "edit" && cause.Confidence != "proven" && recording != PlanText {
			return fmt.Errorf("the history holds the edit at %s, yet it is not proven", place(cause.Location))
		}
	}
	return c.judgeCauses(r, recording == PlanText)
}

func (c *Case) judgeCauses(r *report.Report, hidesDrift bool) error {
	causes := map[string]report.Cause{}
	for _, cause := range r.Causes {
		causes[cause.ID] = cause
	}
	blamed := map[string][]report.Cause{}
	for _, change := range r.Changes {
		if change.Action == "read" || change.Action == "forget" {
			continue
		}
		name := change.Address + "=" + change.Action
		blamed[name] = nil
		for _, id := range change.Causes {
			blamed[name] = append(blamed[name], causes[id])
		}
	}
	if err := same("changes", slices.Collect(maps.Keys(blamed)), firstWords(c.Wants("why"))); err != nil {
		return err
	}
	var misses []error
	for _, why := range c.Wants("why") {
		kinds := why[1]
		if hidesDrift && (kinds == "drift" || kinds == "normalization") && !slices.ContainsFunc(blamed[why[0]], func(cause report.Cause) bool { return cause.Confidence == "proven" }) {
			kinds = "drift|normalization"
		}
		misses = append(misses, c.judgeChange(why[0], kinds, why[2:], blamed[why[0]]))
	}
	return errors.Join(misses...)
}

func (c *Case) judgeChange(change, kinds string, names []string, blamed []report.Cause) error {
	var accepted, found, said []string
	for _, name := range names {
		accepted = append(accepted, c.Places(name)...)
	}
	allowed := strings.FieldsFunc(kinds, func(r rune) bool { return r == '+' || r == '|' })
	stray, proven := false, false
	for _, cause := range blamed {
		where := place(cause.Location)
		found, said = append(found, cause.Kind), append(said, cause.Kind+" at "+where)
		if !slices.Contains(allowed, cause.Kind) || len(accepted) > 0 && !slices.Contains(accepted, where) {
			stray, proven = true, proven || cause.Confidence == "proven"
		}
	}
	fits := func(choice string) bool { return same("", found, strings.Split(choice, "+")) == nil }
	if !stray && slices.ContainsFunc(strings.Split(kinds, "|"), fits) {
		return nil
	}
	miss := fmt.Errorf("%s: blames %q, not %s at %v", change, said, kinds, accepted)
	if proven {
		return fmt.Errorf("%w: %w", ErrWronglyProven, miss)
	}
	return miss
}

// JudgeHazards holds a report against the hazard and may lines.
func (c *Case) JudgeHazards(r *report.Report) error {
	var found []string
	may := joined(c.Wants("may"))
	for _, hazard := range r.Hazards {
		if name := hazard.Kind + " " + hazard.Address; !slices.Contains(may, name) {
			found = append(found, name)
		}
	}
	return same("hazards", found, joined(c.Wants("hazard")))
}

// JudgesFindings reports whether the case says what check must find.
func (c *Case) JudgesFindings() bool { return len(c.Wants("check")) > 0 }

// JudgeFindings holds a report against the check and may lines.
func (c *Case) JudgeFindings(r *report.Report) error {
	var rules []string
	may := firstWords(c.Wants("may"))
	for _, finding := range r.Findings {
		if !slices.Contains(may, finding.Rule) {
			rules = append(rules, finding.Rule)
		}
	}
	if err := same("rules", rules, firstWords(c.Wants("check"))); err != nil {
		return err
	}
	for _, want := range c.Wants("check") {
		if len(want) < 2 {
			continue
		}
		rule, places := want[0], c.Places(want[1])
		there := func(f report.Finding) bool { return f.Rule == rule && slices.Contains(places, place(f.Location)) }
		if !slices.ContainsFunc(r.Findings, there) {
			return fmt.Errorf("%s is not at %v", rule, places)
		}
	}
	return nil
}

// JudgeSecrets holds all that a command printed against the secret lines.
func (c *Case) JudgeSecrets(output string) error {
	for _, secret := range firstWords(c.Wants("secret")) {
		if strings.Contains(output, secret) {
			return fmt.Errorf("prints the secret %s", secret)
		}
	}
	return nil
}

// same compares two lists as sets.
func same(what string, got, want []string) error {
	missing, extra := without(want, got), without(got, want)
	if len(missing)+len(extra) > 0 {
		return fmt.Errorf("%s: missing %q, extra %q", what, missing, extra)
	}
	return nil
}

func without(all, some []string) []string {
	rest := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
	slices.Sort(rest)
	return slices.Compact(rest)
}

func place(location *report.Location) string {
	if location == nil {
		return "nowhere"
	}
	return fmt.Sprintf("%s:%d", location.File, location.Line)
}

func firstWords(lines [][]string) []string {
	var words []string
	for _, line := range lines {
		words = append(words, line[:min(len(line), 1)]...)
	}
	return words
}

func joined(lines [][]string) []string {
	texts := make([]string, len(lines))
	for i, words := range lines {
		texts[i] = strings.Join(words, " ")
	}
	return texts
}
