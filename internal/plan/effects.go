package plan

import "github.com/tfblame/tfblame/internal/addr"

// Output is the planned change of one output of the root module.
type Output struct {
	Name      string
	Action    Action
	Sensitive bool
	// Before and After hold the output's value, which need not be an object. A stream has neither.
	Before, After *Object
}

// ProviderAction is an action of a provider that the apply will run.
type ProviderAction struct {
	// Address is that of the action: `action.aws_ec2_stop_instance.web`. Plan text may lack its key.
	Address string
	// Trigger is the instance whose change runs the action, at Event, such as "after_update".
	// Both are zero for an action that -invoke names.
	Trigger addr.Instance
	Event   string
}

// FailedCheck is a validation, precondition or postcondition that does not hold.
type FailedCheck struct {
	// Address is that of an instance, a variable or an output: `module.pool["web"].var.size`.
	Address string
	// Message is the error_message of the rule.
	Message string
}
