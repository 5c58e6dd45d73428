package trace

import (
	"iter"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// Module is the module in which the Node's expression is written.
func (n *Node) Module() *config.Module { return n.in.config }

// Tracer is the Tracer that evaluated the Node, or nil for a Fixed value.
func (n *Node) Tracer() *Tracer {
	for ; n != nil; n = n.Inner {
		if n.in != nil {
			return n.in.world.tracer
		}
	}
	return nil
}

// FirstLine is the line on which a literal's text begins: below the marker of a heredoc, and past the
// line breaks that a template's ~} strips.
func (n *Node) FirstLine() int {
	at := n.Expr.Range()
	if template, ok := n.Expr.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
		at = template.Parts[0].Range()
	}
	source := n.Tracer().config.Sources[at.Filename]
	if text := n.Tracer().texts[at.Filename]; text != nil {
		source = text
	}
	leadingBreaks := func(text string) int {
		return strings.Count(text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))], "\n")
	}
	text, _ := n.Text()
	return at.Start.Line + max(0, leadingBreaks(string(at.SliceBytes(source)))-leadingBreaks(text))
}

// Call gives what a function or an operator makes of the arguments. An error gives an unknown.
func (t *Tracer) Call(name string, args ...cty.Value) cty.Value {
	result, _ := t.compute(name, args)
	return result
}

// Given returns the value that the plan records for a root variable, or cty.NilVal.
func (t *Tracer) Given(variable string) cty.Value { return t.plan.Variables[variable] }

// StoredOfType yields the objects of a resource type as the last apply left them. It is for hints
// only, and yields nothing where there are too many to compare each with each.
func (t *Tracer) StoredOfType(name string) iter.Seq2[addr.Instance, cty.Value] {
	return func(yield func(addr.Instance, cty.Value) bool) {
		for _, r := range t.objects.ofType(name) {
			if r.old != nil && !yield(r.addr, r.old.Value()) {
				return
			}
		}
	}
}

// InPlan reports whether the plan holds the object that the source is an attribute of.
func (s *Source) InPlan() bool { return s.record != nil }

// StoredObject is the source's whole object as the last apply left it, or null.
func (s *Source) StoredObject() cty.Value {
	if s.record == nil || s.record.assumed {
		return value.Null
	}
	return s.record.old.Value()
}

// AssumedAnswer returns a data source's whole new answer, where it stands in for an old one that the plan lacks.
func (s *Source) AssumedAnswer() (cty.Value, bool) {
	if s.record == nil || !s.record.assumed {
		return cty.NilVal, false
	}
	return s.record.new.Value(), true
}

// UnusedBeside returns the variables or the locals of the Node's module that no file refers to.
func (n *Node) UnusedBeside(kind addr.ReferenceKind) []*Node {
	m := n.in
	if unused, ok := m.unused[kind]; ok {
		return unused
	}
	var unused []*Node
	if kind == addr.ToVariable {
		for name := range m.config.Variables {
			if !m.mentions("var." + name) {
				unused = append(unused, m.variable(name))
			}
		}
	} else {
		for name := range m.config.Locals {
			if !m.mentions("local." + name) {
				unused = append(unused, m.local(name))
			}
		}
	}
	if m.unused == nil {
		m.unused = map[addr.ReferenceKind][]*Node{}
	}
	m.unused[kind] = unused
	return unused
}

var referencePattern = regexp.MustCompile(`\b(?:var|local)\.[\pL\pN_-]+`)

// mentions reports whether any loaded file holds the reference.
func (m *module) mentions(reference string) bool {
	t := m.world.tracer
	if t.mentioned == nil {
		t.mentioned = map[string]bool{}
		for _, text := range t.config.Sources {
			for _, found := range referencePattern.FindAll(text, -1) {
				t.mentioned[string(found)] = true
			}
		}
	}
	return t.mentioned[reference]
}
