package read

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/plan"
)

var wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)

// invocation takes an event as JSON and the stream spell it, "AfterUpdate", or as the configuration does.
func invocation(address, trigger, event string) plan.ProviderAction {
	action := plan.ProviderAction{Address: address}
	if instance := shownAddress(trigger); instance != nil {
		action.Trigger, action.Event = *instance, strings.ToLower(wordBreak.ReplaceAllString(event, "${1}_$2"))
	}
	return action
}

// identityText writes a resource identity on one line: "bucket=logs, region=eu-west-1".
func identityText(identity cty.Value) string {
	if identity.IsNull() || !identity.IsKnown() || !identity.Type().IsObjectType() {
		return ""
	}
	var pairs []string
	for name, value := range identity.Elements() {
		switch {
		case value.IsNull() || !value.IsKnown():
		case value.Type() == cty.String:
			pairs = append(pairs, name.AsString()+"="+value.AsString())
		case value.Type() == cty.Number:
			pairs = append(pairs, name.AsString()+"="+value.AsBigFloat().String())
		}
	}
	return strings.Join(pairs, ", ")
}

// appendChecks adds one failure for each message. Terraform drops a message that is sensitive.
func appendChecks(failed []plan.FailedCheck, address string, messages []string) []plan.FailedCheck {
	if len(messages) == 0 {
		messages = []string{""}
	}
	for _, message := range messages {
		failed = append(failed, plan.FailedCheck{Address: address, Message: message})
	}
	return failed
}
