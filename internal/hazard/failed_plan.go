package hazard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

var failedPlan = Description{
	Name:    FailedPlan,
	Summary: "The plan ended in an error of no other kind, so it cannot be applied.",
	Detail: "Each error is quoted, at its file and line. Where a value is at fault, the report follows it back " +
		"to the line that gives it. A saved plan and plan JSON record failed validations and conditions, but " +
		"no other error: for those, pass what the plan printed.",
}

const correctTheValue = "Correct the value where it is given, and plan again"

var (
	// validationRule ends the error of a variable's validation.
	validationRule = regexp.MustCompile(`validation rule at (.+?):(\d+),`)
	blockHeader    = regexp.MustCompile(`^(resource|data|ephemeral|module|output|variable|provider) "([^"]+)"(?: "([^"]+)")?$`)
	// ofStructure matches the errors that are about what is written, whatever its value.
	ofStructure = regexp.MustCompile(`^(?:Unsupported (?:argument|block)|Duplicate |Reference to undeclared|Missing |Conflicting )`)
)

// planFailure describes an error that a plan printed.
func (s *predictor) planFailure(failure plan.Failure) Hazard {
	h := Hazard{Kind: FailedPlan, Proven: true, Happened: true, Error: s.quote(failure), Range: lineOf(failure), Advice: "Mend the error, and plan again"}
	at := s.faultAt(failure)
	if h.About = cmp.Or(at.address, blockAddress(failure)); failure.Addr != nil {
		h.About = failure.Addr.String()
	}
	if !ofStructure.MatchString(failure.Summary) {
		s.follow(&h, at)
	}
	return h.named(at.rule)
}

// recordedFailures describes what a saved plan or plan JSON shows of why it failed.
func (s *predictor) recordedFailures(predicted []Hazard) []Hazard {
	var found []Hazard
	for _, check := range s.Plan.FailedChecks {
		at := s.faultOf(check)
		h := Hazard{Kind: FailedPlan, About: check.Address, Proven: true, Happened: true, Range: at.place, Advice: correctTheValue}
		h.Error = s.quote(plan.Failure{Summary: check.Message})
		s.follow(&h, at)
		found = append(found, h.named(at.rule))
	}
	if len(found) > 0 || slices.ContainsFunc(predicted, func(h Hazard) bool { return h.Error == preventDestroyError }) {
		return found
	}
	for _, at := range s.missingAttributes() {
		h := Hazard{Kind: FailedPlan, About: at.address, Happened: true, Range: at.place}
		s.follow(&h, atFault{fault: at})
		found = append(found, h.named(""))
	}
	if len(found) > 0 {
		return found
	}
	h := Hazard{Kind: FailedPlan, Proven: true, Happened: true, Summary: "Planning failed, and the input does not hold the error"}
	h.Advice = "Pass what the plan printed, its error output included (2>&1), or run it with tfblame plan"
	return []Hazard{h}
}

// named gives the hazard its summary, and its Addr where it is about a resource.
func (h Hazard) named(rule string) Hazard {
	switch {
	case h.About == "":
		h.Summary = "An error stops the plan"
	case rule != "":
		h.Summary = h.About + " fails " + rule + ", which stops the plan"
	default:
		h.Summary = "An error in " + h.About + " stops the plan"
	}
	if instance, isResource := resourceAt(h.About); isResource {
		h.Addr, h.About = instance, ""
	}
	return h
}

// resourceAt parses an address, unless it is that of a variable, a local or the like, which have the same shape.
func resourceAt(address string) (addr.Instance, bool) {
	instance, err := addr.ParseInstance(address)
	return instance, err == nil && !slices.Contains([]string{"var", "local", "output", "module", "provider"}, instance.Type)
}

// blockAddress names the block that an error lies in. Only in the root module does its header tell the address.
func blockAddress(failure plan.Failure) string {
	match := blockHeader.FindStringSubmatch(failure.Block)
	if match == nil || strings.Contains(failure.File, "/") {
		return ""
	}
	address := strings.TrimSuffix(strings.Join(match[1:], "."), ".")
	if name, isVariable := strings.CutPrefix(address, "variable."); isVariable {
		return "var." + name
	}
	return strings.TrimPrefix(address, "resource.")
}
