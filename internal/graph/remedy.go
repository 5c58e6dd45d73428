package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
)

// remedy is a way to cut one edge of a circle.
type remedy struct {
	cost   cost
	advice string
}

// cost ranks the remedies by how much they ask of the user, the least first.
type cost uint8

const (
	dropEntry cost = iota
	moveOutOfBlock
	narrowToOutput
	moveValidation
	reconfigureProvider
	rewriteResource
	rewriteValue
	nothingWritten
	// downloaded is added to any of those for code that the user cannot edit.
	downloaded
)

func remedyFor(h hop, known *facts.Facts) remedy {
	r := remedy{rewriteValue, fmt.Sprintf("Give %s what it needs without %s: build the value from an input, or from a local that both use", h.from, h.to)}
	at, in := h.place()
	switch {
	case h.reference == nil:
		r.cost = nothingWritten
	case h.kind == Declares:
		r = remedy{dropEntry, fmt.Sprintf("Remove %s from the depends_on of %s, or name only what does not itself wait for %s", h.to, h.from, h.from)}
	case h.kind == UsesModule:
		r = remedy{narrowToOutput, fmt.Sprintf("Refer to one output of %s, with a constant key if it has any: a splat, a computed key or the bare name waits for all in the module", h.to)}
	case h.kind == Validates:
		r = remedy{moveValidation, fmt.Sprintf("Move the rule out of the validation of %s, into a precondition", h.from)}
	case h.from.kind == providerNode:
		r = remedy{reconfigureProvider, fmt.Sprintf("Configure %s without %s, or give what that waits for a provider block of its own, with an alias", h.from, h.to)}
	case h.from.kind == resourceNode:
		r.cost = rewriteResource
		argument := argumentAt(h.from.resource, at)
		if types := standaloneTypes(h.from.resource.Addr, argument, known); len(types) > 0 {
			r = remedy{moveOutOfBlock, fmt.Sprintf("Move all of the %s of %s into resources of their own (%s), which can wait for both sides", argument, h.from, strings.Join(types, " or "))}
		}
	}
	if in.Downloaded {
		r.cost += downloaded
	}
	return r
}

// argumentAt names the top-level argument or nested block that holds a range, or gives "".
func argumentAt(block *config.Resource, at hcl.Range) string {
	for name, attribute := range block.Body.Attributes {
		if attribute.SrcRange.Overlaps(at) {
			return name
		}
	}
	for _, nested := range block.Body.Blocks {
		if nested.Range().Overlaps(at) {
			return config.BlockName(nested)
		}
	}
	return ""
}

// standaloneTypes lists the resource types that can take over from an inline argument.
func standaloneTypes(resource addr.Resource, argument string, known *facts.Facts) (types []string) {
	for _, fact := range known.Ownerships(resource.TypeName()) {
		if fact.Parent == resource.TypeName() && fact.Argument == argument && !slices.Contains(types, fact.Child) {
			types = append(types, fact.Child)
		}
	}
	return types
}
