package check

import (
	"fmt"
	"slices"
)

var needsCreateFirst = Rule{
	Name:    "needs-create-first",
	Summary: "A resource that cannot be deleted while in use is destroyed before its user lets go of it.",
	Detail: "Its user is updated in place, and without create_before_destroy that update comes after the delete, " +
		"which the API refuses. Set create_before_destroy, with a name that the provider makes up from a prefix. " +
		"A resource that inherits the setting, or has prevent_destroy, is left alone.",
	latent: true,
	find:   findLateCreates,
}

func findLateCreates(s *checker) []Finding {
	var found []Finding
	for _, h := range s.holds() {
		if h.fact.Attached {
			continue
		}
		block, user := h.held, h.holder
		where, _ := written(user, h.fact.Link)
		f, evidence := at(block, block.Header, where), NeedsCreateFirst{Block: block, User: user, Fact: h.fact}
		f.Summary = fmt.Sprintf("If %s is replaced, it is deleted while %s still uses it, and the delete fails", block.Addr, user.Addr)
		f.Advice = "Add lifecycle { create_before_destroy = true }"
		name := s.facts.UniqueName(block.Addr.Type)
		if name != nil && slices.ContainsFunc(s.usual(block), func(v view) bool { return s.hasFixedName(v, name) }) {
			evidence.Name, f.Advice = name, f.Advice+", and "+freeName(name)
		}
		f.Evidence = evidence
		found = append(found, f)
	}
	return found
}
