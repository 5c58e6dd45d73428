package check

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

var broadTrigger = Rule{
	Name:    "broad-trigger",
	Summary: "replace_triggered_by names a whole resource where its id is meant.",
	Detail: "A whole resource fires the trigger on every update in place, even of a tag. Its id fires it only on " +
		"a replacement. A resource whose purpose is to trigger, such as terraform_data, is left alone, and so is " +
		"one that is never updated in place.",
	latent: true,
	find:   findBroadTriggers,
}

func findBroadTriggers(s *checker) []Finding {
	var found []Finding
	for _, block := range s.managed {
		for _, entry := range block.ReplaceTriggeredBy {
			target, reference := block.Module.Referenced(entry.Traversal)
			keyed, whole := wholeResource(entry.Expr, reference)
			if target == nil || !whole || s.facts.Traits(target.Addr.Type).Signal || !s.updatable(target) {
				continue
			}
			f, needsKey := at(block, entry.Expr.Range(), target.Header), !keyed && (target.Count != nil || target.ForEach != nil)
			f.Summary = fmt.Sprintf("Any update of %s, however small, replaces %s", target.Addr, block.Addr)
			f.Advice = "Add .id to the entry, or the attribute that matters"
			if needsKey {
				f.Advice = "Name the instance and its id in the entry, or the attribute that matters"
			}
			if job := s.purpose().Triggered(block); job != nil {
				f.Advice = fmt.Sprintf("Leave it if %s should run on each update. If not, name the attribute that matters", job.Addr)
			}
			f.Evidence = BroadTrigger{Block: block, Target: target, Entry: entry, NeedsKey: needsKey}
			found = append(found, f)
		}
	}
	return found
}

// wholeResource reports whether the entry ends at a resource or one of its instances, and at which.
func wholeResource(entry hclsyntax.Expression, reference addr.Reference) (keyed, whole bool) {
	switch entry := entry.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return true, false
	case *hclsyntax.IndexExpr:
		return true, len(reference.Rest) == 0 && spelled(entry.Collection) != ""
	default:
		return len(reference.Rest) > 0, reference.Attribute() == ""
	}
}

// updatable reports whether the block has tags, or an argument that can change in place.
func (s *checker) updatable(block *config.Resource) bool {
	typeName := block.Addr.Type
	inPlace := func(a argument) bool { return !s.facts.ForcesReplacement(typeName, a.pattern()) }
	return !s.facts.Probed(typeName) || len(s.facts.Tags(typeName)) > 0 || slices.ContainsFunc(arguments(block.Body), inPlace)
}
