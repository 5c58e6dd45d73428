package read

import (
	"regexp"
	"strings"

	"github.com/tfblame/tfblame/internal/plan"
)

const (
	outputsHeading = "Changes to Outputs:"
	invokeHeading  = "Terraform will invoke the following action(s):"
)

var (
	triggeredLine = regexp.MustCompile(`^# Actions to be invoked (before|after) this change`)
	// actionNote gives an action's whole address. Up to Terraform 1.15, only one that -invoke names has it.
	actionNote = regexp.MustCompile(`^# ((?:module\..*\.)?action\..*?)( will be invoked.*)?$`)
	actionLine = regexp.MustCompile(`^action "([^"]+)" "([^"]+)" (\{|\*\*\*)$`)

	triggerEvents = map[plan.Action]string{plan.Create: "create", plan.Replace: "create", plan.Update: "update", plan.Delete: "destroy"}
)

// actions reads the actions that the last change triggers, or one that -invoke names.
func (r *textReader) actions() bool {
	if !strings.HasPrefix(r.peek(), "# ") {
		return false
	}
	var trigger plan.ProviderAction
	if match := triggeredLine.FindStringSubmatch(r.peek()); match != nil {
		if r.next(); len(r.run.Changes) > 0 {
			change := r.run.Changes[len(r.run.Changes)-1]
			trigger.Trigger, trigger.Event = change.Addr, match[1]+"_"+triggerEvents[change.Action]
		}
	} else if match := actionNote.FindStringSubmatch(r.peek()); match == nil || match[2] == "" {
		return false
	}
	for r.more() {
		action := trigger
		if match := actionNote.FindStringSubmatch(r.peek()); match != nil {
			action.Address = match[1]
			r.next()
		}
		if match := actionLine.FindStringSubmatch(r.peek()); match != nil {
			if action.Address == "" {
				action.Address = strings.TrimPrefix(trigger.Trigger.Module.String()+".action."+match[1]+"."+match[2], ".")
			}
			r.next()
			readBody(&r.cursor, &plan.Change{}, match[3] != "{")
		}
		switch {
		case action.Address != "":
			r.run.Actions = append(r.run.Actions, action)
		case r.more() && r.peek() == "":
			r.next()
		default:
			return true
		}
	}
	return true
}

func (r *textReader) outputs() bool {
	if r.peek() != outputsHeading {
		return false
	}
	if r.next(); len(r.run.Outputs) > 0 || r.run.ended {
		r.endRun()
	}
	for r.more() && (startsWithMarker(r.peek()) || strings.HasPrefix(r.peek(), "# Warning") || strings.HasPrefix(r.peek(), "# display")) {
		d := diff{cursor: &r.cursor}
		line := splitLine(r.next())
		name, text, ok := cutAttribute(line.text)
		if !ok {
			continue
		}
		line.text = text
		value := d.entry(line, plan.Path{})
		output := &plan.Output{Name: name, Action: symbols[string(line.marker)].Action, Sensitive: strings.HasPrefix(text, "(sensitive")}
		if value.hasBefore {
			output.Before = plan.NewObject(value.before, d.beforeSensitive...)
		}
		if value.hasAfter {
			output.After = plan.NewObject(value.after, d.afterSensitive...)
		}
		r.run.Outputs = append(r.run.Outputs, output)
	}
	return true
}
