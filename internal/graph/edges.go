package graph

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
)

// StepKind is a reason for which one thing waits for another.
type StepKind uint8

// The kinds.
const (
	Refers      StepKind = iota // a reference in an expression
	Declares                    // an entry of depends_on
	UsesModule                  // a reference to a module as a whole, which waits for all in it
	Validates                   // a reference in a variable's validation
	Configured                  // a resource waits for its provider block
	Inside                      // all in a module waits for the call's count, for_each and depends_on
	Contains                    // a module is complete when all in it is
	ApplyOrder                  // the order of a create and a destroy
	maybeRefers                 // an output of a module that is not at hand, which may come from any input
)

// edge is a dependency with its reason. Only the search for cycles needs the reasons.
type edge struct {
	to        *node
	kind      StepKind
	reference hcl.Traversal // nil where nothing is written
}

func (n *node) String() string {
	switch n.kind {
	case resourceNode:
		return n.resource.Addr.String()
	case startNode, endNode:
		return n.call.Module.Addr.Child(n.call.Name, addr.Key{}).String()
	case providerNode:
		return qualified(n.provider.Module, strings.TrimSuffix("provider."+n.provider.Name+"."+n.provider.Alias, "."))
	}
	return qualified(n.module, valuePrefixes[n.kind]+n.name)
}

var valuePrefixes = map[kind]string{localNode: "local.", variableNode: "var.", outputNode: "output."}

func qualified(in *config.Module, name string) string {
	return strings.TrimPrefix(in.Addr.String()+"."+name, ".")
}

// declaration gives where the node is declared, and in which module.
func (n *node) declaration() (hcl.Range, *config.Module) {
	switch n.kind {
	case resourceNode:
		return n.resource.Header, n.resource.Module
	case startNode, endNode:
		return n.call.Header, n.call.Module
	case providerNode:
		return n.provider.Header, n.provider.Module
	case variableNode:
		return n.module.Variables[n.name].Header, n.module
	case outputNode:
		return n.module.Outputs[n.name].Header, n.module
	default:
		return n.module.Locals[n.name].NameRange, n.module
	}
}
