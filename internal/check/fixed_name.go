package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

var fixedName = Rule{
	Name:    "fixed-name",
	Summary: "create_before_destroy meets a unique name that stays the same.",
	Detail: "The new object is created while the old one still has the name, and the API refuses it. A resource " +
		"also inherits the setting from anything that depends on it. A name counts as free if it holds a hash, " +
		"a generated value such as a random suffix, or an argument that forces the replacement.",
	latent: true,
	find:   findFixedNames,
}

func findFixedNames(s *checker) []Finding {
	var found []Finding
	for _, block := range s.managed {
		fact, setter := s.facts.UniqueName(block.Addr.Type), s.createsFirst(block)
		if fact == nil || fact.Overwrites || setter == nil || lifecycle.PreventsDestroy(block) {
			continue
		}
		// Whoever sets it expects replacements. An heir needs a way to be replaced under the same name.
		collides := func(v view) bool {
			required := func(a argument) bool { return !v.mayOmit(a.pattern()) }
			return s.hasFixedName(v, fact) &&
				(setter == block || len(block.ReplaceTriggeredBy) > 0 || slices.ContainsFunc(s.replacers(v, fact), required))
		}
		if !slices.ContainsFunc(s.usual(block), collides) {
			continue
		}
		where, _ := written(block, fact.Argument)
		f := at(block, where, setter.CreateBeforeDestroy.SrcRange)
		f.Summary = fmt.Sprintf("If %s is replaced, the new one is created while the old one still has its %s", block.Addr, fact.Argument)
		if setter != block {
			f.Summary += fmt.Sprintf(". It inherits create_before_destroy from %s, which depends on it", setter.Addr)
		}
		f.Advice = "Free the name: " + freeName(fact)
		f.Evidence = FixedName{Block: block, Setter: setter, Fact: fact}
		found = append(found, f)
	}
	return found
}

func freeName(fact *facts.UniqueName) string {
	if fact.Prefix != "" {
		return fmt.Sprintf("use %s in place of %s", fact.Prefix, fact.Argument)
	}
	return fmt.Sprintf("give %s a suffix that changes with each replacement", fact.Argument)
}

// replacers returns the arguments that are set and would replace the object within the name's scope.
func (s *checker) replacers(v view, fact *facts.UniqueName) []argument {
	return slices.DeleteFunc(arguments(v.block.Body), func(a argument) bool {
		pattern := a.pattern()
		naming := pattern == fact.Argument || pattern == fact.Prefix || pattern == regionArgument || slices.Contains(fact.Scope, pattern)
		return naming || !s.forces(v.block, a.names) || !v.sets(pattern)
	})
}

func (s *checker) hasFixedName(v view, fact *facts.UniqueName) bool {
	name := v.body.At(plan.Attr(split(fact.Argument)...)...)
	if !v.sets(fact.Argument) || !name.Value().IsKnown() && fact.Prefix != "" && v.sets(fact.Prefix) {
		return false
	}
	generated := func(o feed) bool {
		return o.role != trace.Deciding && (o.Kind == trace.Unstable || o.Kind == trace.Unloaded || o.managed() && !o.configured())
	}
	if slices.ContainsFunc(s.feedsAt(v, fact.Argument), generated) {
		return false
	}
	parts := map[string]bool{}
	for p := range v.body.Possibilities(split(fact.Argument)...) {
		if isHash(p.Expr) {
			return false
		}
		if p.Role == trace.Operand && spelled(p.Expr) != "" {
			parts[s.text(p.Expr.Range())] = true
		}
	}
	return !slices.ContainsFunc(s.replacers(v, fact), func(a argument) bool { return parts[s.text(a.Expr.Range())] })
}

func isHash(expr hclsyntax.Expression) bool {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	return ok && slices.ContainsFunc([]string{"md5", "sha1", "sha256", "sha512", "uuidv5"}, func(hash string) bool {
		return strings.HasSuffix(call.Name, hash)
	})
}
