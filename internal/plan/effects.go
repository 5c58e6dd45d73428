package plan

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// Output is the planned change of one output of the root module.
type Output struct {
	Name      string
	Action    Action
	Sensitive bool
	// Before and After hold the output's value, which need not be an object. A stream has neither.
	Before, After *Object
}

// AsChange gives the output as an object whose one attribute has the output's name. It has both
// sides, whatever the action.
func (o *Output) AsChange() *Change {
	wrap := func(side *Object) *Object {
		var sensitive []Path
		if o.Sensitive {
			sensitive = append(sensitive, Attr(o.Name))
		} else if side != nil {
			for _, path := range side.Sensitive {
				sensitive = append(sensitive, append(Attr(o.Name), path...))
			}
		}
		return NewObject(cty.ObjectVal(map[string]cty.Value{o.Name: side.Value()}), sensitive...)
	}
	return &Change{Addr: addr.OfOutput(o.Name).Instance(addr.Key{}), Action: o.Action, Before: wrap(o.Before), After: wrap(o.After)}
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
