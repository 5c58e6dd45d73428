package check

import (
	"cmp"
	"embed"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/trace"
)

// Rule is a kind of trap.
type Rule struct {
	Name    string
	Summary string // one sentence
	Detail  string
	Example string // HCL in which the rule fires

	// latent marks a trap that waits for some later change. In a downloaded module, which the user
	// cannot edit, it is left to the maintainers.
	latent bool
	find   func(*checker) []Finding
}

var rules = []Rule{
	cycle, deferrableRead, missingTrigger, broadTrigger, needsCreateFirst, fixedName, neverConverges,
	unstableValue, twoOwners, positionalKey, invertedGuard, quotedReference, ineffectiveIgnore,
}

//go:embed examples/*.tf
var examples embed.FS

// Rules describes every rule.
func Rules() []Rule {
	described := slices.Clone(rules)
	for i, rule := range described {
		example, _ := examples.ReadFile("examples/" + rule.Name + ".tf") // a test finds any that is missing
		described[i].Example = string(example)
	}
	return described
}

// IsRule reports whether a rule has this name.
func IsRule(name string) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool { return rule.Name == name })
}

// Find runs every rule on a root module and all that it calls. The findings are in the order of
// the source, without those that a comment silences. Warnings say what the answer lacks.
func Find(cfg *config.Config, known *facts.Facts) (findings []Finding, warnings []string) {
	s := newChecker(cfg, known, graph.New(cfg), trace.New(cfg, nil))
	comments := readSilencers(s)
	seen := map[occurrence]bool{}
	for _, rule := range rules {
		for _, f := range rule.find(s) {
			f.Rule = rule.Name
			if comments.silence(&f) {
				continue
			}
			if f.Module.Downloaded {
				if f.moveToCall(); rule.latent || comments.silence(&f) {
					continue
				}
			}
			if unit := cfg.Terragrunt; unit != nil && unit.Source != nil && config.InSource(f.Range.Filename) {
				if f.moveTo(unit.Source.SrcRange); rule.latent || comments.silence(&f) {
					continue
				}
			}
			// Two calls of one module share its source, and so its traps.
			if at := (occurrence{f.Rule, f.Range}); !seen[at] {
				seen[at], findings = true, append(findings, f)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return compareRanges(a.Range, b.Range) })
	if warnings = comments.warnings; s.tracer.Exhausted() {
		warnings = append(warnings, "Some values were too large or too deeply nested to follow, so findings may be missing")
	}
	return findings, warnings
}

type occurrence struct {
	rule  string
	where hcl.Range
}

// moveToCall puts a finding in a downloaded module at the call that the user wrote.
func (f *Finding) moveToCall() {
	call := f.Module.Call
	for call.Module.Downloaded {
		call = call.Module.Call
	}
	f.moveTo(call.Header)
}

func (f *Finding) moveTo(own hcl.Range) {
	f.Related, f.Range = append([]hcl.Range{f.Range}, f.Related...), own
	f.Advice += ". That code is in a downloaded module: change what you pass to it, try another version, or tell its maintainers"
}

func compareRanges(a, b hcl.Range) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Start.Byte, b.Start.Byte))
}
