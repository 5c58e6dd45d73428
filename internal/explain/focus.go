package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// maxMasked bounds the instances that are searched for masks under one address.
const maxMasked = 50

// Focus adds to the report what keeps the asked things from changing. Each is a module, a block, an
// instance, or an argument of one. It returns them without arguments, and an error for any that the plan lacks.
func (a *Analysis) Focus(r *report.Report, asked []string) (addresses []string, err error) {
	if len(asked) == 0 {
		return nil, nil
	}
	instances := a.instances()
	for _, text := range asked {
		address, path := splitArgument(text)
		found := slices.DeleteFunc(slices.Clone(instances), func(instance addr.Instance) bool {
			return !report.Within(instance.String(), address) && !report.Within(instance.Resource.Static().String(), address)
		})
		listed := slices.ContainsFunc(r.Outputs, func(c report.Change) bool { return c.Address == text }) ||
			slices.ContainsFunc(r.Actions, func(action report.Invocation) bool { return report.Within(action.Address, text) })
		if listed {
			addresses = append(addresses, text)
			continue
		}
		if len(found) == 0 && !slices.ContainsFunc(r.Hazards, func(h report.Hazard) bool { return report.Within(h.Address, address) }) {
			err = fmt.Errorf("the plan has nothing at the address %s, and no file has that name", text)
		}
		for _, instance := range found[:min(len(found), maxMasked)] {
			for _, mask := range a.Masks(instance, path) {
				r.Masks = append(r.Masks, report.Mask{
					Address: instance.String(), Path: a.Secrets.Redact(mask.Path.String()), Summary: a.Secrets.Redact(mask.Summary), Location: Locate(a.Secrets, mask.At),
				})
			}
		}
		addresses = append(addresses, address)
	}
	return addresses, err
}

// instances lists all that the plan knows of. Plan text leaves out what does not change, so there the configuration adds to it.
func (a *Analysis) instances() []addr.Instance {
	known := map[addr.Instance]bool{}
	for instance := range a.Plan.Prior {
		known[instance] = true
	}
	for _, change := range slices.Concat(a.Plan.Changes, a.Plan.Drift) {
		known[change.Addr] = true
	}
	if a.Plan.Partial() && a.Config != nil {
		for _, module := range a.Config.Modules() {
			for _, block := range module.Resources {
				for _, instance := range a.Tracer.Planned().Instances(block) {
					known[instance] = true
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(known), func(x, y addr.Instance) int { return strings.Compare(x.String(), y.String()) })
}

// splitArgument cuts an argument's path from the end of an address. The path is nil where there is none.
func splitArgument(text string) (address string, path plan.Path) {
	traversal, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if _, err := addr.ParseModule(text); err == nil || problems.HasErrors() {
		return text, nil
	}
	for i, step := range traversal {
		if _, isName := step.(hcl.TraverseAttr); !isName {
			continue
		}
		head := text[:step.SourceRange().Start.Byte]
		if _, err := addr.ParseModule(head); err == nil {
			continue
		}
		if instance, err := addr.ParseInstance(head); err == nil && instance.Type != "data" {
			return head, addr.PathOf(traversal[i:])
		}
	}
	return text, nil
}
