package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/config"
)

var quotedReference = Rule{
	Name:    "quoted-reference",
	Summary: "An entry of ignore_changes or depends_on is in quotes, as before Terraform 0.12.",
	Detail: "The quoted form still works, with a deprecation warning, but a flat path that went with it, such " +
		"as \"tags.Name\", no longer means what it did. Write the bare reference. JSON files are left alone.",
	latent: true,
	find:   findQuotedReferences,
}

func findQuotedReferences(s *checker) []Finding {
	var found []Finding
	add := func(module *config.Module, address string, entries []config.Entry) {
		for _, entry := range entries {
			where := entry.Expr.Range()
			if !entry.Quoted || strings.HasSuffix(where.Filename, ".json") {
				continue
			}
			found = append(found, Finding{
				Address: address, Module: module, Range: where, Advice: "Remove the quotes", Evidence: QuotedReference{entry},
				Summary: fmt.Sprintf("The %s of %s has an entry in the deprecated quoted form", entry.List.Name, address),
			})
		}
	}
	for _, block := range s.metas() {
		add(block.Module, block.address, block.DependsOn)
	}
	for _, block := range s.managed {
		add(block.Module, block.Addr.String(), slices.Concat(block.IgnoreChanges, block.ReplaceTriggeredBy))
	}
	for _, module := range s.modules {
		for _, output := range sorted(module.Outputs) {
			add(module, strings.TrimPrefix(module.Addr.String()+".output."+output.Name, "."), output.DependsOn)
		}
	}
	return found
}
