package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

type kind string

const (
	kindLiteral   kind = "literal"
	kindTfvars    kind = "tfvars"
	kindTemplate  kind = "template"
	kindModule    kind = "local-module"
	kindRemoval   kind = "removal"
	kindInsertion kind = "insertion"
	kindRename    kind = "rename"
	kindDependsOn kind = "depends-on"
	kindRelease   kind = "release"
	kindBehind    kind = "behind"
	kindDrift     kind = "drift"
	kindRespelled kind = "respelled"
	kindFilledIn  kind = "filled-in"
)

// answer is a right cause: a kind at a place or, where there is none, on a line with one of some beginnings.
type answer struct {
	Kind   string   `json:"kind"`
	At     place    `json:"at,omitzero"`
	Starts []string `json:"starts,omitempty"`
}

// mutation is one change to a root, or to its state.
type mutation struct {
	Kind    kind          `json:"kind"`
	Edits   []edit        `json:"edits,omitempty"`
	Stored  []storedValue `json:"stored,omitempty"`
	Answers []answer      `json:"answers"`
	// Target is the resource that a new depends_on names. The second edit gives it a pending
	// update, and the second answer is right for that update.
	Target string `json:"target,omitempty"`
	// Renamed holds the old and the new address of a block.
	Renamed []string `json:"renamed,omitempty"`
	// Effects are the changes in a plan of this mutation alone.
	Effects effects `json:"effects,omitempty"`
}

func (m mutation) String() string {
	if len(m.Edits) == 0 {
		return fmt.Sprintf("%s %s.%s", m.Kind, m.Stored[0].Address, m.Stored[0].Path)
	}
	e := m.Edits[0]
	return fmt.Sprintf("%s %s %q -> %q", m.Kind, e.File, strings.TrimSpace(e.Old), strings.TrimSpace(e.New))
}

// needsModules reports whether the modules must be installed anew.
func (m mutation) needsModules() bool {
	return m.Kind == kindRelease || m.Kind == kindRename && strings.HasPrefix(m.Renamed[0], "module.")
}

// mutations lists all that can be done to the root, in an order that depends only on its text.
func (r *root) mutations() (all []mutation) {
	var literals []edit
	for _, body := range r.bodies {
		if body.SrcRange.Filename != "providers.tf" {
			literals = append(literals, r.literalEdits(body)...)
		}
	}
	for _, e := range append(literals, r.templateEdits()...) {
		all = append(all, mutation{Kind: kindOfLiteral(e.File), Edits: []edit{e}, Answers: []answer{{Kind: "edit", At: e.place}}})
	}
	for _, block := range r.blocks("resource", "module") {
		all = append(all, r.removals(block)...)
		if inRoot(block.Body) {
			all = append(all, r.rename(block))
		}
	}
	for _, waiter := range r.blocks("module", "data") {
		for _, target := range r.blocks("resource") {
			// A module with no lookup has nothing to wait for, and one that is planned offline has none.
			if m, ok := r.dependsOn(waiter, target); ok && inRoot(target.Body) && (waiter.Type == "data" || !r.madeUp) {
				all = append(all, m)
			}
		}
	}
	return append(all, r.listed()...)
}

func inRoot(body *hclsyntax.Body) bool { return path.Dir(body.SrcRange.Filename) == "." }

func kindOfLiteral(file string) kind {
	switch {
	case path.Ext(file) == ".tfvars":
		return kindTfvars
	case path.Ext(file) == ".tftpl":
		return kindTemplate
	case path.Dir(file) != ".":
		return kindModule
	}
	return kindLiteral
}

// removals take one argument at a time out of a block. Names and references are nearly always required, and stay.
func (r *root) removals(block *hclsyntax.Block) (all []mutation) {
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		attr := block.Body.Attributes[name]
		if name == "source" || name == "name" || len(attr.Expr.Variables()) > 0 && name != "tags" && name != "labels" {
			continue
		}
		lines := attr.Range()
		lines.Start.Byte -= lines.Start.Column - 1
		lines.End.Byte++
		all = append(all, mutation{Kind: kindRemoval, Edits: []edit{r.replace(lines, "")},
			Answers: []answer{{Kind: "edit", At: startOf(block.TypeRange)}}})
	}
	for _, nested := range block.Body.Blocks {
		all = append(all, r.removals(nested)...)
	}
	return all
}

// rename gives a block a new name, in its header and in every reference to it.
func (r *root) rename(block *hclsyntax.Block) mutation {
	last := len(block.Labels) - 1
	prefix, name := block.Type, block.Labels[last]
	if block.Type == "resource" {
		prefix = block.Labels[0]
	}
	renamed := name + "_v2"
	edits := []edit{r.replace(block.LabelRanges[last], `"`+renamed+`"`)}
	for _, body := range r.bodies {
		visit(body, func(node hclsyntax.Node) {
			ref, ok := node.(*hclsyntax.ScopeTraversalExpr)
			if !ok || !inRoot(body) || len(ref.Traversal) < 2 || ref.Traversal.RootName() != prefix {
				return
			}
			if step, ok := ref.Traversal[1].(hcl.TraverseAttr); ok && step.Name == name {
				edits = append(edits, r.replace(step.SrcRange, "."+renamed))
			}
		})
	}
	slices.SortFunc(edits[1:], inSourceOrder)
	return mutation{Kind: kindRename, Edits: edits, Renamed: []string{prefix + "." + name, prefix + "." + renamed},
		Answers: []answer{{Kind: "address", At: edits[0].place}}}
}

// dependsOn makes waiter depend on target, and edits the first of target's tags.
func (r *root) dependsOn(waiter, target *hclsyntax.Block) (mutation, bool) {
	tags := target.Body.Attributes["tags"]
	if tags == nil || waiter.Body.Attributes["depends_on"] != nil {
		return mutation{}, false
	}
	tagEdits := r.expressionEdits(tags.Expr)
	if len(tagEdits) == 0 {
		return mutation{}, false
	}
	address := strings.Join(target.Labels, ".")
	end := waiter.CloseBraceRange
	end.End = end.Start
	added, pending := r.replace(end, "  depends_on = ["+address+"]\n"), slices.MinFunc(tagEdits, inSourceOrder)
	return mutation{Kind: kindDependsOn, Edits: []edit{added, pending}, Target: address,
		Answers: []answer{{Kind: "deferred-read", At: added.place}, {Kind: "edit", At: pending.place}}}, true
}

func visit(node hclsyntax.Node, see func(hclsyntax.Node)) {
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics { // only the callback makes diagnostics
		see(node)
		return nil
	})
}
