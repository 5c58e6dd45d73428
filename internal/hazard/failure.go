package hazard

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
)

// Errors of Terraform itself. Those of providers are facts.
const (
	inconsistentResultError = "Provider produced inconsistent result after apply"
	legacyMismatchError     = "diffs didn't match during apply"
)

// coreKind returns the kind of an error of Terraform itself, and "" for any other.
func coreKind(failure plan.Failure) Kind {
	says := func(text string) bool { return strings.Contains(failure.Summary, text) }
	switch {
	case strings.HasPrefix(failure.Summary, "Cycle:"):
		return Cycle
	case says(preventDestroyError) || says("lifecycle.prevent_destroy"):
		return DeletionProtection
	case says(inconsistentError) || says(inconsistentResultError) || says(legacyMismatchError):
		return InconsistentPlan
	}
	return ""
}

// classify names the kind of a failure in an operation, whose action may not be known.
func (s *predictor) classify(failure plan.Failure, action plan.Action) *facts.ApplyError {
	if kind := coreKind(failure); kind != "" {
		return &facts.ApplyError{Hazard: string(kind)}
	}
	if s.Plan.Errored {
		return &facts.ApplyError{Hazard: string(FailedPlan)}
	}
	for _, known := range s.Facts.ApplyErrors() {
		if (action == "" || string(action) == known.During) && known.Pattern.MatchString(failure.Summary+" "+failure.Detail) {
			return known
		}
	}
	return &facts.ApplyError{Hazard: string(UnclassifiedError)}
}

func lineOf(failure plan.Failure) hcl.Range {
	return hcl.Range{Filename: failure.File, Start: hcl.Pos{Line: failure.Line}}
}

// quotedID matches the id in "creating Thing (id): ...".
var quotedID = regexp.MustCompile(`^[^:(]*\(([^()]+)\)`)

// wordsOf splits an error into the words that may be ids or values.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\n()[]\"'`,", c) })
	for i, word := range words {
		words[i] = strings.TrimRight(word, ".:")
	}
	return words
}

var pastTense = map[plan.Action]string{plan.Create: "created", plan.Update: "updated", plan.Delete: "deleted", plan.Read: "read"}

// diagnose describes a failure from the log alone.
func (s *predictor) diagnose(known *facts.ApplyError, failure plan.Failure, op plan.Operation) (summary, advice string) {
	name := "An object"
	if op.Addr != (addr.Instance{}) {
		name = op.Addr.String()
	}
	if known.Reason != "" {
		return name + " could not be " + pastTense[plan.Action(known.During)] + ": " + known.Reason, cmp.Or(known.Advice, "Mend the error")
	}
	switch Kind(known.Hazard) {
	case BlockedDestroy:
		return name + " could not be deleted: something is still attached to it, or uses it", s.adviseOnBlocker(op.Addr.Type)
	case NameCollision:
		advice = "If the object that has the name is the one meant, import or move it. Otherwise choose another name"
		if fact := s.Facts.UniqueName(op.Addr.Type); fact != nil {
			advice += ", or " + freeName(fact)
		}
		return name + " could not be created: its name is taken", advice
	case DeletionProtection:
		if op.Action == "" && strings.Contains(failure.Summary+failure.Detail, "prevent_destroy") {
			return name + " would be destroyed, but prevent_destroy stops the plan", preventAdvice
		}
		return name + " could not be deleted: its deletion protection is on", protectionAdvice
	case RejectedUpdate:
		return name + " could not be updated: the value cannot go lower", "Set the argument to the live value or higher"
	case InconsistentPlan:
		return s.diagnoseMismatch(name, failure, op.Addr.Type)
	}
	if op == (plan.Operation{}) {
		return "The run failed with an error of no known kind", "Mend the error"
	}
	verb := pastTense[op.Action]
	return fmt.Sprintf("%s could not be %s, and the error is of no known kind", name, cmp.Or(verb, "applied")), "Mend the error"
}

func (s *predictor) adviseOnBlocker(typeName string) string {
	var users []string
	seen := map[string]bool{}
	for _, fact := range s.Facts.Blockings(typeName) {
		if !seen[fact.Blocker] && len(users) < 3 {
			seen[fact.Blocker], users = true, append(users, fact.Blocker)
		}
	}
	advice := "Find what holds it"
	if len(users) > 0 {
		advice += " (often " + strings.Join(users, ", ") + ")"
	}
	return advice + ". If that is in this configuration, replace it along with replace_triggered_by, or set " +
		"create_before_destroy on what it holds; if not, detach it"
}

var (
	mismatchedArgument = regexp.MustCompile(`new value(?: for|:) \.([a-z0-9_]+)`)
	legacyVersion      = regexp.MustCompile(`Terraform Version: (\S+)`)
)

func (s *predictor) diagnoseMismatch(name string, failure plan.Failure, typeName string) (summary, advice string) {
	if strings.Contains(failure.Summary, legacyMismatchError) {
		summary = name + " was planned again during apply, and the two diffs did not match"
		// Releases up to 0.6.9 print no version with this error.
		if version := legacyVersion.FindStringSubmatch(failure.Detail); version == nil || version[1] == "0.6.10" || version[1] == "0.6.11" {
			return summary + ". Terraform 0.6.4 to 0.6.9 did this on creating a resource with ignore_changes",
				"Upgrade Terraform, or take ignore_changes away until the resource exists"
		}
		return summary, "Upgrade Terraform. Until then, apply what the resource depends on first, with -target"
	}
	argument := "a value"
	if match := mismatchedArgument.FindStringSubmatch(failure.Detail); match != nil {
		argument = match[1]
	}
	if strings.Contains(failure.Summary, inconsistentResultError) {
		return fmt.Sprintf("%s was applied, but the provider read %s back otherwise than planned", name, argument),
			"Write the value as the API keeps it, or upgrade the provider"
	}
	summary = fmt.Sprintf("%s was planned again during apply, and %s came out differently", name, argument)
	if fact := s.Facts.DefaultTags(typeName); fact != nil && slices.Contains(fact.Merged, argument) {
		return summary, fmt.Sprintf("Look in the provider's %s and the resource's %s for a value that is unknown while planning, "+
			"such as timestamp(), and make it known", fact.Provider[0], fact.Own)
	}
	return summary, "Look for a value that changed between plan and apply, such as a file that the apply rewrites; failing that, upgrade the provider"
}

// requestNoise is the part of a provider's error that differs with each request.
var requestNoise = regexp.MustCompile(`(?i)https response error StatusCode: \d+, |,? ?request ?id: [^\s,]*,?`)

const maxQuoted = 800

// quote shortens an error. Terraform's own mismatch errors go on to print values, so only their first line is kept.
func (s *predictor) quote(failure plan.Failure) string {
	text := failure.Summary
	if kind := coreKind(failure); (kind == "" || kind == Cycle) && failure.Detail != "" {
		text = strings.TrimSuffix(text, ":") + ": " + failure.Detail
	}
	text = s.redact(text)
	letters := []rune(strings.Join(strings.Fields(requestNoise.ReplaceAllString(text, " ")), " "))
	if len(letters) > maxQuoted {
		letters = append(letters[:maxQuoted], '…')
	}
	return string(letters)
}

func (s *predictor) redact(text string) string {
	if s.Redact == nil {
		return text
	}
	return s.Redact(text)
}
