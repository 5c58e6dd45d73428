package hazard

import (
	"fmt"
	"strings"
)

var mockOutput = Description{
	Name:    MockOutput,
	Summary: "A Terragrunt mock output has reached the plan in place of a real one.",
	Detail: "Applying the saved plan would send the stand-in to the provider, and an apply that plans again will do " +
		"something else than was reviewed. It is likely, and not proven, where the real output could have the same value.",
	find: findMockOutputs,
}

func findMockOutputs(s *predictor) (found []Hazard) {
	if s.Config == nil || s.Config.Terragrunt == nil {
		return nil
	}
	for _, mock := range s.Config.Terragrunt.Mocks {
		name := strings.TrimSuffix("dependency."+mock.Dependency+".outputs."+mock.Output, ".")
		found = append(found, Hazard{
			Kind: MockOutput, Proven: mock.Certain, Range: mock.At, About: "var." + mock.Variable,
			Summary: fmt.Sprintf("var.%s holds the mock of %s, not a real output", mock.Variable, name),
			Advice:  fmt.Sprintf("Apply the dependency %s first, and plan again. Do not apply this plan", mock.Dependency),
		})
	}
	return found
}
