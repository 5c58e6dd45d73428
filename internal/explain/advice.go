package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// applyClause matches a way out, among those that advice lists, that starts with an apply.
var applyClause = regexp.MustCompile(`(?i)^apply [^,;]*([,;] (or )?|$)|[,;] or apply [^,;]*`)

// harmlessAdvice amends the advice of causes and hazards by what only both together show. It never
// says to apply a change with a hazard, and it puts keeping an object before living with its replacement.
func (a *Analysis) harmlessAdvice() {
	if a.Plan.Mode != plan.Normal {
		return
	}
	hazards := map[addr.Instance]hazard.Kind{}
	avoidable := a.avoidableReplacements()
	for i, h := range a.Hazards {
		hazards[h.Addr] = h.Kind
		if cure := cmp.Or(a.storedValueCure(h.Replacement()), avoidable[h.Replacement()]); cure != "" && !strings.Contains(h.Advice, storedValue) {
			a.Hazards[i].Advice = otherwise(sentence(cure), h.Advice)
		}
	}
	for _, c := range a.Causes {
		if harm := harmOfApplying(c, hazards); harm != "" && applyClause.MatchString(c.Advice) {
			c.Advice = strings.TrimSuffix("do not apply this as it is, since "+harm+". "+sentence(applyClause.ReplaceAllString(c.Advice, "")), ". ")
		}
		for _, start := range c.Starts {
			if cure := a.storedValueCure(start.Change); cure != "" && len(start.Path) > 0 && slices.ContainsFunc(start.Change.ReplacePaths, start.Path.Overlaps) {
				// What the other branch of history has is to be merged, not written again.
				if c.Kind != cause.MissingCommit && !strings.Contains(c.Advice, storedValue) {
					c.Advice = otherwise(cure, c.Advice)
				}
				break
			}
		}
	}
}

// avoidableReplacements says, of each replacement that only avoidable causes force, where to stop it.
func (a *Analysis) avoidableReplacements() map[*plan.Change]string {
	cures := map[*plan.Change]string{}
	for _, explained := range a.Changes {
		if explained.Change.Action != plan.Replace || len(a.Hazards) == 0 {
			continue
		}
		forcing := slices.DeleteFunc(slices.Clone(explained.Reasons), func(reason cause.Reason) bool { return !reason.Forces })
		if len(forcing) == 0 || slices.ContainsFunc(forcing, func(reason cause.Reason) bool { return reason.Cause.Verdict != cause.Avoidable }) {
			continue
		}
		first := forcing[0].Cause
		where := string(first.Kind)
		if first.At.Filename != "" {
			where += fmt.Sprintf(" at %s:%d", first.At.Filename, first.At.Start.Line)
		}
		cures[explained.Change] = fmt.Sprintf("mend the avoidable cause (%s), and %s is not replaced", where, explained.Change.Addr)
		if len(forcing) > 1 {
			cures[explained.Change] = fmt.Sprintf("mend the avoidable causes, and %s is not replaced", explained.Change.Addr)
		}
	}
	return cures
}

const storedValue = "the stored value"

func otherwise(first, second string) string {
	if first = strings.TrimSuffix(first, "."); second == "" {
		return first
	}
	return first + ". Otherwise: " + strings.ToLower(second[:1]) + second[1:]
}

// harmOfApplying says what speaks against applying the cause's changes, or gives "".
func harmOfApplying(c *cause.Cause, hazards map[addr.Instance]hazard.Kind) string {
	changes := c.Changes
	if c.Awaited != nil {
		changes = []*plan.Change{c.Awaited}
	}
	for _, change := range changes {
		if kind, has := hazards[change.Addr]; has {
			return fmt.Sprintf("the %s of %s carries a hazard (%s)", change.Action, change.Addr, kind)
		}
	}
	for _, start := range c.Starts {
		if c.Kind == cause.Drift && start.Change.Destroys() && slices.ContainsFunc(start.Change.ReplacePaths, start.Path.Overlaps) {
			return "reverting it replaces " + start.Change.Addr.String()
		}
	}
	return ""
}

// storedValueCure says how to keep an object that only arguments which are not set replace, or gives "".
func (a *Analysis) storedValueCure(change *plan.Change) string {
	if change == nil || change.Action != plan.Replace || len(change.ReplacePaths) == 0 {
		return ""
	}
	var lines []string
	for _, path := range change.ReplacePaths {
		stored := value.At(change.Before.Value(), path...)
		if stored.IsNull() || !a.unset(change, path) {
			return ""
		}
		lines = append(lines, path.Pattern()+" = "+a.Secrets.Show(change, path, stored))
	}
	return fmt.Sprintf("to keep %s, write the stored value: %s", change.Addr, strings.Join(lines, ", "))
}

func (a *Analysis) unset(change *plan.Change, path plan.Path) bool {
	if a.Tracer != nil {
		if body := a.Tracer.Planned().Body(change.Addr); body != nil {
			// A key that a map lacks, or an element of a set, is no argument.
			return body.At(path...).IsNull() && (len(path) == 1 || body.At(path[:1]...).IsBlocks() && !body.At(path[:len(path)-1]...).IsBlocks())
		}
	}
	return len(path) == 1 && value.At(change.After.Value(), path...).IsNull()
}
