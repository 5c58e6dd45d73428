package read

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/plan"
)

var (
	summaryLine = regexp.MustCompile(`^\**Plan:\** (?:\d+ to \w+, )*\d+ to add, \d+ to change, \d+ to destroy`)
	summaryPart = regexp.MustCompile(`(\d+) to (\w+)`)
	// sectionLine has the shape of the headings of a plan.
	sectionLine = regexp.MustCompile(`^(?:Changes to [A-Z][a-z]+(?: \w+)?|(?:Terraform|OpenTofu) will \w+ the following [\w() ]+):$`)
	versionLine = regexp.MustCompile(`^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)$`)
	// projectLine is the heading that Atlantis gives each project, in Markdown or as rendered.
	projectLine = regexp.MustCompile("^(?:(?:### )?\\d+\\. |Ran \\w+ for )(?:project: `?([^`]+?)`? )?dir: `?([^`]+?)`? workspace: `?([^`]+)`?$")
	// projectFailure is what Atlantis says of a project in place of its plan.
	projectFailure = regexp.MustCompile(`^\**Plan (?:Error\**|Failed\**: (.+))$`)
	sourceBlock    = regexp.MustCompile(`(?m)^(?:resource|data|module|variable|provider|output|terraform|locals)\b[^\n=]*\{`)
)

// textPlans reads the output of plan and apply runs, for people or as the stream of -json.
func textPlans(text string) ([]*plan.Plan, error) {
	if strings.Count(text, "\n")+strings.Count(text, "\r")-strings.Count(text, "\r\n") > maxLines {
		return nil, fmt.Errorf("the text is longer than the limit of %d lines", maxLines)
	}
	var plans []*plan.Plan
	var left unplanned
	for _, u := range unwrap(text) {
		found, err := unitPlans(u, &left)
		if err != nil {
			return nil, err
		}
		plans = append(plans, found...)
	}
	plans = left.addTo(withoutRepeats(plans))
	switch start := text[:min(len(text), 1<<16)]; {
	case len(plans) > 0:
		return plans, nil
	case strings.Contains(start, "\x00"):
		return nil, errors.New("this is binary data, or UTF-16 with no byte order mark, and not a plan")
	case sourceBlock.MatchString(start):
		return nil, errors.New("this is configuration or state, not a plan; save a plan with `terraform plan -out=plan.tfplan` and pass that")
	}
	return nil, errors.New("no plan found: expected a saved plan, plan JSON, or the output of plan or apply")
}

func unitPlans(u *unit, left *unplanned) ([]*plan.Plan, error) {
	reader := textReader{cursor: cursor{lines: u.lines}, name: u.name, left: left}
	if reader.read(); reader.err != nil {
		return nil, reader.err
	}
	if len(reader.plans) == 0 {
		if document, ok := wrappedJSON(u); ok {
			p, err := jsonPlan(document)
			if err != nil {
				return nil, err
			}
			p.Name, reader.plans = u.name, []*plan.Plan{p}
		}
	}
	left.noteErrors(u, len(reader.plans) > 0)
	return reader.plans, nil
}

// cursor steps through lines.
type cursor struct {
	lines []string
	err   error
}

func (c *cursor) more() bool { return len(c.lines) > 0 && c.err == nil }

// peek returns the next line without its margins.
func (c *cursor) peek() string {
	if !c.more() {
		return ""
	}
	return strings.TrimSpace(c.lines[0])
}

func (c *cursor) next() string {
	line := c.lines[0]
	c.lines = c.lines[1:]
	return line
}

// textReader turns the lines of one unit into plans.
type textReader struct {
	cursor
	name  string
	run   run
	plans []*plan.Plan
	left  *unplanned
	// legacy is set once a line shows that the output is from before Terraform 0.12.
	legacy bool
}

func (r *textReader) read() {
	r.endRun()
	for r.more() {
		line := r.peek()
		if line == "" || r.section(line) || r.progress(line) || r.streamRecord(line) {
			r.next()
		} else if !r.actions() && !r.change() && !r.outputs() && !r.diagnostic() && !r.legacyChange() && !r.legacyErrors() {
			r.other(r.next())
		}
	}
	r.endRun()
}

// other takes note of a line that no part of the reader knows. Most are prose, or a wrapper's.
func (r *textReader) other(raw string) {
	line, _ := cutBox(raw)
	if summary, ok := strings.CutPrefix(line, "Warning: "); ok {
		r.warning(summary)
	} else if summary, ok := strings.CutPrefix(line, "- "); ok { // -compact-warnings
		r.warning(summary)
	} else if sectionLine.MatchString(line) && line != invokeHeading && !opensActions(line) && line != outputsHeading {
		unread(r.run.Plan, "the section %.80q", line)
	} else if match := anyBlockLine.FindStringSubmatch(line); match != nil && r.run.listing() && !knownBlocks[match[1]] {
		unread(r.run.Plan, "a block of the kind %.40q", match[1])
	}
}

func (r *textReader) warning(summary string) {
	if summary == "Resource targeting is in effect" || summary == "Applied changes may be incomplete" {
		r.run.Targeted = true
	}
}

// section takes note of a line that opens or closes a part of a plan.
func (r *textReader) section(line string) bool {
	switch {
	case strings.HasPrefix(line, "Note: Objects have changed outside of"):
		r.planning()
	case opensActions(line):
		if len(r.run.Changes) > 0 {
			r.endRun()
		}
		r.planning()
		r.run.announced = true
		r.run.Errored = strings.Contains(line, "encountered a problem")
	case strings.Contains(line, " execution plan has been generated and is shown below"):
		r.planning()
		r.run.generated = true
	case strings.HasPrefix(line, "Note: This is a partial plan"):
		r.run.Deferred = true
	case strings.HasPrefix(line, "No changes. "), strings.HasPrefix(line, "No current changes. "), line == "This plan does nothing.":
		r.planning()
		r.run.summary = &counts{}
		if strings.Contains(line, "need to be destroyed") {
			r.run.Mode = plan.Destroy
		} else if strings.Contains(line, "still matches") {
			r.run.Mode = plan.RefreshOnly
		}
	case strings.HasPrefix(line, "This is a refresh-only plan"):
		r.run.Mode, r.run.summary = plan.RefreshOnly, &counts{}
	case strings.HasPrefix(line, "Planning failed."):
		r.planning()
		r.run.Errored, r.run.ended = true, true
	case strings.HasPrefix(line, "Apply complete!"), strings.HasPrefix(line, "Destroy complete!"):
		r.run.ended = true
	default:
		return r.heading(line)
	}
	r.run.Tofu = r.run.Tofu || strings.Contains(line, "OpenTofu")
	return true
}

func (r *textReader) heading(line string) bool {
	if summaryLine.MatchString(line) {
		// Wrappers repeat the summary above or below the plan.
		if r.run.summary == nil && (r.run.announced || len(r.run.Changes) > 0) {
			r.summary(line)
		} else if strings.ContainsAny(summaryLine.FindString(line), "123456789") {
			r.left.counted = true
		}
	} else if match := projectFailure.FindStringSubmatch(line); match != nil {
		if r.run.Errored = true; match[1] != "" {
			r.addFailure(plan.Failure{Summary: match[1]})
		}
	} else if match := projectLine.FindStringSubmatch(line); match != nil {
		if r.name = match[1]; r.name == "" {
			r.name = strings.TrimSuffix(match[2]+"/"+match[3], "/default")
		}
		r.endRun()
		r.run.Workspace = match[3]
	} else if match := versionLine.FindStringSubmatch(line); match != nil {
		r.planning()
		r.run.Tofu, r.run.Version = match[1] == "OpenTofu", match[2]
	} else {
		return false
	}
	return true
}

func (r *textReader) summary(line string) {
	c := &counts{}
	known := map[string]*int{"add": &c.add, "change": &c.change, "destroy": &c.destroy, "import": &c.imports, "invoke": &c.actions, "forget": &c.forget}
	for _, part := range summaryPart.FindAllStringSubmatch(line, -1) {
		if count := known[part[2]]; count != nil {
			*count = atoi(part[1])
		} else if atoi(part[1]) > 0 {
			unread(r.run.Plan, "%.40q in the summary", part[0])
		}
	}
	r.run.summary = c
}

func opensActions(line string) bool {
	return strings.HasSuffix(line, " will perform the following actions:") ||
		strings.Contains(line, " planned the following actions, but then encountered a problem")
}

// isLandmark reports whether a line can only be Terraform's own, and so is part of no value or message.
func isLandmark(line string) bool {
	_, isHeader := parseHeader(line)
	return isHeader || opensActions(line) || line == outputsHeading || line == boxTop ||
		strings.HasPrefix(line, "No changes. ") || strings.HasPrefix(line, "Error: ") ||
		strings.HasPrefix(line, "Note: Objects have changed") || strings.HasPrefix(line, "Planning failed.") ||
		strings.Contains(line, "Plan:") && summaryLine.MatchString(line) ||
		(strings.Contains(line, `resource "`) || strings.Contains(line, `data "`)) && blockLine.MatchString(line) ||
		strings.Contains(line, ": ") && progressLine.MatchString(line)
}
