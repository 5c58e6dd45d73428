package read

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

const boxTop = "╷"

var (
	// boxEdge also matches the box as a Windows console's code pages spell it.
	boxEdge      = regexp.MustCompile(`^\s*(?:│|\||Γöé|â”‚) ?`)
	subjectLine  = regexp.MustCompile(`^with ` + addressPattern + `,$`)
	locationLine = regexp.MustCompile(`^on (.+?) line (\d+)(?:, in (.*))?:$`)
	// quotedLine is a line of source, or one of the values below it. Either could hold a secret.
	quotedLine = regexp.MustCompile(`^(?:\d+:|[├│|]|Γö|â”|\(source code not available\))`)
	// namedInProse finds the instance in errors that have no "with" line.
	namedInProse = regexp.MustCompile(`^(?:When expanding the plan for|When applying changes to|Resource(?: instance)?) ` + addressPattern + `(?:, provider | to include | has (?:lifecycle\.)?prevent_destroy)`)
	// afterOutput matches what a wrapper or a shell prints once Terraform is done.
	afterOutput = regexp.MustCompile("^(?:```|##\\[|::|\\[command\\]|\\$ |</details>|Releasing state lock|Operation failed|[Ee]xit status|ERRO|make(?:\\[\\d+\\])?: |Warning: |Apply complete!|\\{\"@level)")
	// ofApply matches an error that only an apply gives, and fromAPI one that either may give.
	ofApply = regexp.MustCompile(`(?i)\b(?:(?:creat|updat|modify|delet|destroy|attach|detach|putt|launch)ing|waiting for|provisioner error)\b|` +
		`inconsistent (?:final plan|result after apply)|during apply|saved plan|already exists|\.Duplicate\b|DependencyViolation`)
	// ofPlan matches an error that comes before any apply, whatever the log shows ahead of it. A cycle among
	// deletes is found after the plan is printed, and the others may be those of the next stack in a loop.
	ofPlan = regexp.MustCompile(`^(?:Cycle:|Failed to write plan file|Instance cannot be destroyed|Unsupported (?:argument|block)|` +
		`Reference to undeclared|Missing required|Duplicate |No value for required variable|Module not installed|Backend initialization required|` +
		`Invalid (?:value for (?:input )?variable|for_each argument|count argument|reference|expression|block definition)|` +
		`Argument or block definition required|Unclosed configuration block)`)
	// ofSetup matches an error of the backend, the credentials or a refresh, which an API may give to a plan.
	ofSetup    = regexp.MustCompile(`(?i)state lock|\bbackend\b|credential|(?:load(?:ing)?|refreshing) state|^(?:error )?(?:reading|retrieving|describing|listing|getting)\b`)
	fromAPI    = regexp.MustCompile(`(?i)status ?code[:=] ?\d{3}|request ?id: |Error \d{3}: `)
	exitNotice = regexp.MustCompile(`^(?:Process completed with exit code|(?:Terraform|OpenTofu) exited with code|exit status) \d+\.?$`)
)

type failureKey struct {
	summary, detail, file string
	line                  int
	addr                  addr.Instance
}

func keyOfFailure(failure plan.Failure) failureKey {
	key := failureKey{summary: failure.Summary, detail: failure.Detail, file: failure.File, line: failure.Line}
	if failure.Addr != nil {
		key.addr = *failure.Addr
	}
	return key
}

// diagnostic reads an error, with the box that colour output draws around it or without.
func (r *textReader) diagnostic() bool {
	first, boxed := cutBox(r.lines[0])
	summary, isError := strings.CutPrefix(first, "Error: ")
	if !isError || strings.HasSuffix(summary, "Error applying plan:") || legacyCount.MatchString(summary) {
		return false
	}
	if r.next(); exitNotice.MatchString(summary) {
		return true
	}
	failure := plan.Failure{Summary: summary}
	var prose []string
	for ; r.more(); r.next() {
		line, inBox := cutBox(r.lines[0])
		if !boxed {
			line = r.peek()
		}
		if boxed && !inBox && line != "" || boxed && strings.HasPrefix(line, "Error: ") && failure.File != "" ||
			!boxed && (isLandmark(line) || afterOutput.MatchString(line) || projectLine.MatchString(line)) {
			break
		}
		if match := subjectLine.FindStringSubmatch(line); match != nil {
			failure.Addr = shownAddress(match[1])
		} else if match := locationLine.FindStringSubmatch(line); match != nil && failure.File == "" {
			failure.File, failure.Line, failure.Block = match[1], atoi(match[2]), match[3]
		} else if line != "" && (failure.File == "" || !quotedLine.MatchString(line)) {
			prose = append(prose, line)
		}
	}
	failure.Detail = strings.Join(prose, " ")
	r.addFailure(failure)
	return true
}

func cutBox(raw string) (line string, boxed bool) {
	edge := boxEdge.FindString(raw)
	return strings.TrimSpace(raw[len(edge):]), edge != ""
}

func (r *textReader) addFailure(failure plan.Failure) {
	failure.Detail = strings.Join(strings.Fields(failure.Detail), " ")
	failure.File = strings.ReplaceAll(failure.File, `\`, "/")
	if match := namedInProse.FindStringSubmatch(failure.Detail); match != nil && failure.Addr == nil {
		failure.Addr = shownAddress(match[1])
	}
	if key := keyOfFailure(failure); !r.run.failures[key] {
		r.run.failures[key] = true
		r.run.log.Failures = append(r.run.log.Failures, failure)
	}
	r.run.ended, r.run.legacyErrors = true, r.legacy
}

// failedBeforeApply reports whether the run's errors stopped its plan. Terraform says "Planning
// failed" only from 1.4, and not for an error that it finds before it starts to plan.
func (r *run) failedBeforeApply() bool {
	// A stream lists and counts the changes of a failed plan like those of any other.
	showsPlan := r.Form != plan.Stream && (r.summary != nil || len(r.Changes) > 0)
	return len(r.log.Operations) == 0 && slices.ContainsFunc(r.log.Failures, func(failure plan.Failure) bool {
		switch {
		case ofPlan.MatchString(failure.Summary):
			return true
		case r.legacyErrors:
			return false
		case showsPlan:
			// An apply has no step to fail in where nothing changes.
			return len(r.Changes)+len(r.Outputs)+len(r.Actions)+len(r.Drift) == 0 && !ofApply.MatchString(failure.Summary)
		case r.refreshing, strings.HasPrefix(failure.Block, "provider "), failure.Addr != nil && failure.Addr.Mode == addr.Data:
			return true
		case ofApply.MatchString(failure.Summary):
			return false
		}
		// An API's answer that is pasted on its own may be an apply's.
		return r.Form == plan.Stream || ofSetup.MatchString(failure.Summary) || !fromAPI.MatchString(failure.Summary+" "+failure.Detail)
	})
}
