package fix

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// shortPrefix is the length of prefix that even the strictest providers accept.
const shortPrefix = 6

// createFirst offers create_before_destroy, with a name that the old object does not hold.
func (s *stack) createFirst(change *plan.Change) []*Candidate {
	block := s.block(change.Addr.Resource)
	if block == nil {
		return nil
	}
	first := createBeforeDestroy(block)
	fact := s.Facts.UniqueName(block.Addr.Type)
	if first.portable = fact == nil; fact == nil || !value.Same(value.Attr(change.Before.Value(), fact.Argument), value.Attr(change.After.Value(), fact.Argument)) {
		return []*Candidate{first}
	}
	var candidates []*Candidate
	for _, prefixed := range s.prefixNames(block) {
		candidates = append(candidates, combine(first, prefixed))
	}
	if len(candidates) == 0 {
		first.refusal = fmt.Sprintf("the new object would ask for the %s that the old one still has, and it cannot be generated", fact.Argument)
		return []*Candidate{first}
	}
	return candidates
}

func createBeforeDestroy(block *config.Resource) *Candidate {
	return &Candidate{
		Title: fmt.Sprintf("Create the new %s before the old one is destroyed", block.Addr),
		Cost:  "For a moment there are two, and all that it depends on inherits create_before_destroy.",
		Ops:   []edit.Op{edit.Set{Slot: lifecycleSlot(block, "create_before_destroy"), Text: "true"}},
	}
}

// freeTheName offers a generated name to an object that collides with its own predecessor.
func (s *stack) freeTheName(h *hazard.Hazard) []*Candidate {
	block := s.block(h.Addr.Resource)
	if block == nil || h.Change == nil || h.Change.Action != plan.Replace || len(h.Links) > 0 {
		return nil
	}
	return s.prefixNames(block)
}

// prefixNames offers a prefix in place of the block's fixed name: whole, then cut short, and then
// each of those without replacing the instances that keep their names.
func (s *stack) prefixNames(block *config.Resource) []*Candidate {
	fact := s.Facts.UniqueName(block.Addr.Type)
	if fact == nil || fact.Prefix == "" || block.Body.Attributes[fact.Argument] == nil || block.Body.Attributes[fact.Prefix] != nil {
		return nil
	}
	name := block.Body.Attributes[fact.Argument]
	var plain, sparing []*Candidate
	for i, prefix := range distinct(s.prefixes(name.Expr)) {
		c := &Candidate{
			Title:   fmt.Sprintf("Use %s in place of %s in %s", fact.Prefix, fact.Argument, block.Addr),
			Cost:    fmt.Sprintf("Its %s gets a generated suffix, so anything that spells the old one out must be changed too.", fact.Argument),
			Ops:     []edit.Op{rename(name, fact.Prefix), edit.Replace{At: name.Expr.Range(), Text: prefix}},
			effects: effects{alters: []argument{{block.Header, fact.Argument}, {block.Header, fact.Prefix}}, ripples: true},
		}
		if i > 0 {
			c.Title += fmt.Sprintf(", cut to %d characters", shortPrefix)
		}
		plain = append(plain, c)
		sparing = append(sparing, s.sparingOthers(*c, block, name, fact.Prefix, prefix))
	}
	if s.hasSurvivors(block) {
		return sparing
	}
	return plain
}

// sparingOthers lets the instances that stay keep their names. Their prefix is ignored, and so goes
// into a terraform_data whose change replaces them, as an edit of the name did.
func (s *stack) sparingOthers(c Candidate, block *config.Resource, name *hclsyntax.Attribute, argument, prefix string) *Candidate {
	ignore := s.ignore(block, plan.Attr(argument), "Existing objects keep their names until they are replaced.")
	ignore.Title, ignore.Cost = "Leave the other instances their names", ""
	if !s.atLeast(hasCarrier) {
		ignore.refusal = fmt.Sprintf("a later edit of %s would never reach the plan", argument)
	}
	c.Ops = []edit.Op{rename(name, argument), edit.Replace{At: name.Expr.Range(), Text: carrierReference(block, argument) + ".input"}}
	return combine(&c, ignore, s.carrier(block, argument, "input", prefix, fmt.Sprintf("Edit the %s of %s here: a change replaces it.", argument, local(block.Addr))))
}

// hasSurvivors reports whether the plan keeps an object of the block, in any call of its module.
func (s *stack) hasSurvivors(block *config.Resource) bool {
	for _, change := range s.Plan.Changes {
		if change.Addr.Type == block.Addr.Type && change.Before != nil && !change.Destroys() {
			if other := s.Config.Resource(change.Addr.Resource); other != nil && other.Header == block.Header {
				return true
			}
		}
	}
	return false
}

// prefixes returns the name as a prefix, whole and short.
func (s *stack) prefixes(name hclsyntax.Expression) []string {
	if constant, problems := name.Value(nil); !problems.HasErrors() {
		if text, ok := value.Text(constant); ok {
			letters := []rune(text)
			return []string{quoted(text + "-"), quoted(strings.TrimRight(string(letters[:min(len(letters), shortPrefix-1)]), "-_.") + "-")}
		}
	}
	written := s.text(name.Range())
	whole := `"${` + written + `}-"`
	switch name.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		if strings.HasPrefix(written, `"`) {
			whole = strings.TrimSuffix(written, `"`) + `-"`
		}
	}
	return []string{whole, fmt.Sprintf("substr(%s, 0, %d)", whole, shortPrefix)}
}
