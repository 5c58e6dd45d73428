package hazard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/plan"
)

func atLine(file string, line int) func(hcl.Range) bool {
	return func(at hcl.Range) bool { return at.Filename == file && at.Start.Line <= line && line <= at.End.Line }
}

// errorPlace is where an error lies, and the validation rule that it names, if any.
type errorPlace struct {
	file, rule string
	line       int
}

// placeFaults is what lies at one errorPlace. Thousands of instances can fail at one.
type placeFaults struct {
	byAddress map[string][]fault
	chosen    func() atFault
}

// faultAt finds the expression and the instance that a printed error is about.
func (s *predictor) faultAt(failure plan.Failure) atFault {
	place := errorPlace{failure.File, validationRule.FindString(failure.Detail), failure.Line}
	found, seen := s.places[place]
	if !seen {
		candidates := s.candidatesAt(place)
		found = placeFaults{byAddress(candidates), sync.OnceValue(func() atFault { return choose(candidates) })}
		s.places[place] = found
	}
	if failure.Addr != nil && place.rule == "" {
		return choose(found.byAddress[failure.Addr.String()])
	}
	return found.chosen()
}

func (s *predictor) candidatesAt(place errorPlace) []fault {
	candidates := s.faults(atLine(place.file, place.line))
	match := validationRule.FindStringSubmatch(place.rule)
	if match == nil {
		return candidates
	}
	line, _ := strconv.Atoi(match[2])
	validations := s.validationsAt(strings.ReplaceAll(match[1], `\`, "/"), line)
	// Of the calls of one module, the error lies in one.
	here := byAddress(candidates)
	if passed := onlyOf(validations, func(v fault) bool { return here[v.address] != nil }); len(passed) > 0 {
		return passed
	}
	return validations
}

func byAddress(faults []fault) map[string][]fault {
	grouped := map[string][]fault{}
	for _, f := range faults {
		grouped[f.address] = append(grouped[f.address], f)
	}
	return grouped
}

// validationsAt finds the condition of the validation block that starts at a line: the first from there on.
func (s *predictor) validationsAt(file string, line int) []fault {
	if s.Config == nil {
		return nil
	}
	var nearest hcl.Range
	for _, module := range s.Config.Modules() {
		for _, variable := range module.Variables {
			for _, condition := range conditions(variable.Conditions) {
				if at := condition.Range(); at.Filename == file && at.Start.Line >= line && (nearest.Empty() || at.Start.Line < nearest.Start.Line) {
					nearest = at
				}
			}
		}
	}
	return s.faults(func(at hcl.Range) bool { return at == nearest })
}

// faultOf finds the rule behind a failed check.
func (s *predictor) faultOf(check plan.FailedCheck) atFault {
	rules := s.rules()[check.Address]
	found := choose(rules)
	if found.rule == "" && len(rules) > 0 {
		found.fault = fault{rule: rules[0].rule, place: rules[0].place}
	}
	return found
}

func (s *predictor) rulesByAddress() map[string][]fault {
	return byAddress(onlyOf(s.faults(func(hcl.Range) bool { return true }), func(f fault) bool { return f.rule != "" }))
}

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// choose takes the candidates that evaluation refutes too, or else the only one.
func choose(candidates []fault) atFault {
	refuted := onlyOf(candidates, fault.refuted)
	switch {
	case len(refuted) == 0 && len(candidates) == 1:
		return atFault{fault: candidates[0]}
	case len(refuted) == 0:
		return atFault{}
	}
	chosen := atFault{refuted[0], refuted[1:]}
	if slices.ContainsFunc(chosen.others, func(other fault) bool { return other.address != chosen.address }) {
		chosen.address = instanceKey.ReplaceAllString(chosen.address, "")
	}
	return chosen
}

// missingAttributes finds, for a plan that does not hold its error, the expressions that ask a
// data source for something that its answer lacks.
func (s *predictor) missingAttributes() (found []fault) {
	if s.Plan.Partial() {
		return nil
	}
	seen := map[hcl.Range]bool{}
	for _, f := range s.faults(func(hcl.Range) bool { return true }) {
		if instance, is := resourceAt(f.address); seen[f.place] || is && s.Index.Change(instance) != nil || !f.evaluate().Failed() {
			continue
		}
		var w walk
		w.from(f.evaluate(), nil)
		// What merely uses the failed expression is no error of its own.
		if len(w.ends) == 1 && lacksOfAnswer(w.ends[0].node) && len(w.ends[0].through) <= 1 {
			seen[f.place], found = true, append(found, f)
		}
	}
	return found[:min(len(found), maxListed)]
}

func onlyOf[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
