package read

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// addGaps records whether the plan is whole. Terraform says so from 1.8. For OpenTofu and earlier
// releases it shows only in what the plan leaves out.
func (file *jsonFile) addGaps(p *plan.Plan) {
	p.Deferred = len(file.DeferredChanges)+len(file.DeferredActions) > 0
	if file.Complete != nil {
		p.Targeted = !*file.Complete && !p.Errored && !p.Deferred
		return
	}
	// Before 1.0 the state's addresses cannot be relied on.
	if p.Errored || len(p.Unread) > 0 || !p.AtLeast("1.0") {
		return
	}
	// Terraform 1.4 and 1.5 save a failed plan, and their JSON does not say that it failed.
	mayHaveFailed := file.Errored == nil && p.AtLeast("1.4") && p.Mode == plan.Normal
	if mayHaveFailed && len(p.FailedChecks) > 0 {
		p.Errored = true
		return
	}
	if p.Mode == plan.RefreshOnly {
		return
	}
	missing := leftOutOfState(p)
	if len(missing) > 0 && len(p.Changes) == 0 && !mayHaveFailed {
		unread(p, "whether -refresh-only or -target left %.200s out", slices.MinFunc(missing, addr.Instance.Compare))
		return
	}
	stateIsWhole := len(missing) == 0
	// From 1.11 OpenTofu can switch a block off, which its JSON does not show.
	if p.Mode == plan.Normal && (!p.Tofu || !p.AtLeast("1.11")) {
		planned := make(map[addr.Resource]bool, len(p.Changes))
		for _, change := range p.Changes {
			planned[change.Addr.Static()] = true
		}
		for instance := range p.Prior {
			planned[instance.Static()] = true
		}
		missing = append(missing, slices.DeleteFunc(file.Configuration.RootModule.singleInstances(addr.Module{}), func(instance addr.Instance) bool {
			return planned[instance.Resource]
		})...)
	}
	if len(missing) > 0 && mayHaveFailed {
		unread(p, "whether an error or -target left %.200s out", slices.MinFunc(missing, addr.Instance.Compare))
	}
	if p.Targeted = len(missing) > 0 && !mayHaveFailed; p.Targeted && stateIsWhole {
		for _, instance := range missing {
			p.LeftOut = append(p.LeftOut, instance.Resource)
		}
	}
}

// leftOutOfState lists the stored objects that have no entry, where a whole plan has a no-op.
func leftOutOfState(p *plan.Plan) (missing []addr.Instance) {
	listed := make(map[addr.Instance]bool, len(p.Changes))
	for _, change := range p.Changes {
		listed[change.Addr] = true
	}
	for address := range p.Prior {
		if address.Mode == addr.Managed && !listed[address] {
			missing = append(missing, address)
		}
	}
	return missing
}

// singleInstances lists the managed instances that no count or for_each can take away. JSON leaves
// out one that only calls functions, such as toset(["a"]), so such a block is listed too, without keys.
func (s *jsonSource) singleInstances(in addr.Module) (instances []addr.Instance) {
	for _, block := range s.Resources {
		if block.Mode == "managed" && block.jsonRepetition == (jsonRepetition{}) {
			instances = append(instances, addr.Resource{Module: in, Type: block.Type, Name: block.Name}.Instance(addr.Key{}))
		}
	}
	for name, call := range s.Calls {
		if call.Module != nil && call.jsonRepetition == (jsonRepetition{}) {
			instances = append(instances, call.Module.singleInstances(in.Child(name, addr.Key{}))...)
		}
	}
	return instances
}
