package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/check"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/report"
)

// pick returns the test for the problems that the words name: by kind, by rule, by a cause's id or by
// an address. No words name every problem.
func pick(words []string, analysis *Analysis) (func(*Problem) bool, error) {
	ids := map[string]*cause.Cause{}
	for i, c := range analysis.Causes {
		ids[report.CauseID(i)] = c
	}
	for _, word := range words {
		if ids[word] == nil && !isKind(word) && !analysis.has(word) {
			return nil, fmt.Errorf("--only %q is no kind, rule or cause id, and no address in this configuration", word)
		}
	}
	return func(p *Problem) bool {
		return len(words) == 0 || slices.ContainsFunc(words, func(word string) bool {
			return word == p.Kind() || p.Cause != nil && p.Cause == ids[word] ||
				slices.ContainsFunc(p.addresses(), func(address string) bool { return covers(word, address) })
		})
	}, nil
}

func isKind(word string) bool {
	return check.IsRule(word) ||
		slices.ContainsFunc(cause.Kinds(), func(kind cause.Definition) bool { return string(kind.Name) == word }) ||
		slices.ContainsFunc(hazard.Kinds(), func(kind hazard.Description) bool { return string(kind.Name) == word })
}

func (s *Analysis) has(address string) bool {
	for _, block := range s.Config.Resources() {
		if covers(address, block.Addr.String()) {
			return true
		}
	}
	return s.Plan != nil && slices.ContainsFunc(s.Plan.Changes, func(change *plan.Change) bool { return covers(address, change.Addr.String()) })
}

// covers reports whether an address is the other one, or a module or a block that holds it.
func covers(outer, inner string) bool {
	rest, found := strings.CutPrefix(inner, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// addresses names what the problem acts on, with and without keys.
func (p *Problem) addresses() []string {
	switch {
	case p.Finding != nil:
		return []string{p.Finding.Address}
	case p.Hazard != nil:
		return []string{p.Hazard.Addr.String(), p.Hazard.Addr.Static().String()}
	}
	var all []string
	for _, change := range p.Cause.Changes {
		all = append(all, change.Addr.String(), change.Addr.Static().String())
	}
	return all
}
