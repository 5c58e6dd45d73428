package check

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/lifecycle"
)

var ineffectiveIgnore = Rule{
	Name:    "ineffective-ignore",
	Summary: "An entry of ignore_changes does nothing.",
	Detail: "A map's key written with a dot passes validation and never matches: it needs brackets. An attribute " +
		"that only the provider sets has no configured value to ignore. The rule needs the provider's schema, " +
		"so it covers the providers that tfblame knows.",
	latent: true,
	find:   findIneffectiveIgnores,
}

func findIneffectiveIgnores(s *checker) []Finding {
	var found []Finding
	for _, block := range s.managed {
		for _, ignore := range lifecycle.Entries(block, s.facts) {
			f, evidence := at(block, ignore.Entry.Expr.Range()), IneffectiveIgnore{Block: block, Entry: ignore.Entry}
			switch ignore.Flaw {
			case lifecycle.ComputedOnly:
				f.Summary = fmt.Sprintf("Only the provider sets the %s of %s, so ignoring it does nothing", ignore.Path.Head(), block.Addr)
				f.Advice = "Remove the entry, or name the argument that really changes"
			case lifecycle.DottedKey:
				evidence.Corrected = withBrackets(ignore.Entry.Traversal, len(ignore.Path))
				f.Summary = fmt.Sprintf("The %s of %s is a map, and a key after a dot never matches", ignore.Path.Pattern(), block.Addr)
				f.Advice = "Write " + evidence.Corrected
			default:
				continue
			}
			f.Evidence = evidence
			found = append(found, f)
		}
	}
	return found
}

// withBrackets writes the entry with one key in place of its steps from the given one on, since a
// key may hold dots.
func withBrackets(steps hcl.Traversal, from int) string {
	steps = append(steps[:from:from], hcl.TraverseIndex{Key: cty.StringVal(dotted(steps[from:]))})
	return string(hclwrite.TokensForTraversal(steps).Bytes())
}
