// Package trace evaluates a configuration and remembers where each value came from.
//
// Evaluation is lazy and gives Nodes. A Node is a value with its derivation, member by member, so a
// backward slice by value path and by instance is a walk over Nodes. The same configuration is
// evaluated in several Worlds, which differ in what resources and data sources are taken to hold.
package trace

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// Node is a value with its derivation.
type Node struct {
	Op     Op
	own    marks // true of the value as a whole, and so of each member
	all    marks // own, and those of any member; valid once summed
	summed bool
	isSet  bool
	// isLabel marks an unknown that stands for any key of Inputs[0].
	isLabel bool
	// retyped marks a collection that was converted on its way from Core, so that its members have other types than there.
	retyped bool
	// steady marks a date or a comparison that is made from the time of the plan.
	steady bool
	// indexed marks a member that an expression asks for by its key, as opposed to one that a loop comes to.
	indexed bool

	value cty.Value // in a collection or a pass, cty.NilVal until it is asked for
	Expr  hclsyntax.Expression
	in    *module
	Core  *Node // the first Node along Inner that is not a pass

	Inner  *Node // of a pass: the value that it hands on
	Within *Node // of a pass or a missing member: the collection that Key was looked up in
	Key    addr.Key
	Choice *Choice

	Function   string // of a call: the function or operator
	Inputs     []*Node
	Collection *Collection
	Source     *Source
}

// Op says how a Node gets its value.
type Op uint8

// The ways to get a value.
const (
	OpLiteral    Op = iota // written at Expr
	OpFixed                // not open to an edit: an instance key, path.module, an assumption
	OpPass                 // a reference, a lookup or a branch
	OpCollection           // a collection whose members have derivations of their own
	OpSource               // comes from outside the configuration
	OpCall                 // computed from Inputs
	OpPart                 // the member at Key of the computed Inputs[0]
	OpMissing              // a member or a module argument that is not there
)

type marks uint8

const (
	failed    marks = 1 << iota // evaluation is an error here, which try and can catch
	varies                      // derives from a source that differs between the old and the new world
	sensitive                   // Terraform would mark it
	unstable                    // derives from a function that answers differently each run
	unsure                      // derives from a value that the plan does not record
	untyped                     // derives from a value whose type is not known for sure, as a plan has no schemas
	dated                       // derives from plantimestamp()
)

// inherited are the marks that a value takes from whatever merely chose it.
const inherited = varies | sensitive | unstable | unsure | dated

// A Choice records why a pass hands on one value and not another.
type Choice struct {
	Condition *Node
	Selector  *Node        // the computed key of a lookup
	Skipped   []*Node      // earlier options that were null, empty, missing or errors
	Other     func() *Node // the branch not taken, or the next option
	Wraps     bool         // the index ran past the end, so the length matters too
}

// Value returns the value. What is unknown, or an error, is cty.DynamicVal.
func (n *Node) Value() cty.Value {
	if n.value == cty.NilVal {
		if n.Op == OpCollection {
			n.value = n.Collection.value()
		} else {
			n.value = n.Inner.Value()
		}
	}
	return n.value
}

// Range is where the expression that last handed on the value is written.
func (n *Node) Range() hcl.Range {
	for at := n; at != nil; at = at.Inner {
		switch {
		case at.Expr != nil:
			return at.Expr.Range()
		case at.Collection != nil:
			return at.Collection.header
		}
	}
	return hcl.Range{}
}

// Failed reports whether evaluation met an error.
func (n *Node) Failed() bool { return n.marks()&failed != 0 }

// Sensitive reports whether any part derives from a sensitive value.
func (n *Node) Sensitive() bool { return n.marks()&sensitive != 0 }

// Unstable reports whether any part derives from a function such as timestamp.
func (n *Node) Unstable() bool { return n.marks()&unstable != 0 }

// Varies reports whether any part derives from a source that differs between the two worlds.
func (n *Node) Varies() bool { return n.marks()&varies != 0 }

func (n *Node) marks() marks {
	if n.summed {
		return n.all
	}
	n.summed, n.all = true, n.own
	switch n.Op {
	case OpPass:
		n.all |= n.Inner.marks()
	case OpCollection:
		for i := range n.Collection.Entries {
			n.all |= n.Collection.Member(i).marks()
		}
	case OpSource:
		n.all |= n.Source.marksBelow()
	}
	return n.all
}

// IsBlocks reports whether the value is the list of a body's nested blocks of one type.
func (n *Node) IsBlocks() bool {
	return n.Core.Collection != nil && n.Core.Collection.Block && !n.Core.Collection.Named
}

// IsArgument reports whether the value is an argument that was taken straight from a block's body.
func (n *Node) IsArgument() bool {
	return n.Op == OpPass && n.Expr == nil && n.Within != nil && n.Within.Op == OpCollection && n.Within.Collection.Block && n.Within.Collection.Named
}

// IsKey reports whether the value is written as the key of an object.
func (n *Node) IsKey() bool {
	_, isKey := n.Expr.(*hclsyntax.ObjectConsKeyExpr)
	return isKey
}

// Known reports whether the value is known, though a member of it may not be.
func (n *Node) Known() bool { return n.Core.Op == OpCollection || n.Core.value.IsKnown() }

// IsNull reports whether the value is known to be null.
func (n *Node) IsNull() bool { return n.Core.Op != OpCollection && n.Core.value.IsNull() }

// Text returns a string, a number or a bool as a template writes it.
func (n *Node) Text() (string, bool) {
	if n.Core.Op == OpCollection {
		return "", false
	}
	v := n.Value()
	if v.Type() == cty.Number && v.IsKnown() && !v.IsNull() {
		// Package value rounds a fraction as the state does. A template has all of its digits.
		if number := v.AsBigFloat(); number.Sign() == 0 || !number.IsInt() && number.MantExp(nil) > -512 {
			return number.Text('f', -1), true
		}
	}
	return value.Text(v)
}

// Truth returns a bool, or a string that spells one.
func (n *Node) Truth() (truth, ok bool) {
	text, _ := n.Text()
	return text == "true", text == "true" || text == "false"
}

func rooted(n *Node) *Node {
	n.Core = n
	return n
}

// Fixed is a value that no edit can be behind.
func Fixed(v cty.Value) *Node {
	return rooted(&Node{Op: OpFixed, value: v, isSet: v.Type().IsSetType()})
}

func (e *env) literal(expr hclsyntax.Expression, v cty.Value) *Node {
	return rooted(&Node{Op: OpLiteral, Expr: expr, in: e.module, value: v})
}

// pass hands inner on through expr.
func (e *env) pass(expr hclsyntax.Expression, inner *Node) *Node {
	return &Node{Op: OpPass, Expr: expr, in: e.module, Inner: inner, Core: inner.Core, own: inner.own, retyped: inner.retyped}
}

func (e *env) choose(expr hclsyntax.Expression, taken *Node, why *Choice) *Node {
	n := e.pass(expr, taken)
	n.Choice = why
	for _, control := range why.controls() {
		n.own |= control.marks() & inherited
	}
	return n
}

func (c *Choice) controls() []*Node {
	switch {
	case c == nil:
		return nil
	case c.Condition != nil:
		return []*Node{c.Condition}
	case c.Selector != nil:
		return append([]*Node{c.Selector}, c.Skipped...)
	}
	return c.Skipped
}

// computed is the result of an operation on inputs. It takes on all their marks.
func (e *env) computed(expr hclsyntax.Expression, name string, v cty.Value, inputs ...*Node) *Node {
	n := rooted(&Node{Op: OpCall, Expr: expr, in: e.module, Function: name, value: v, Inputs: inputs})
	n.isSet = v.Type().IsSetType()
	for _, input := range inputs {
		n.own |= input.marks()
	}
	return n
}

// opaque is an unknown that may depend on any of the inputs.
func (e *env) opaque(expr hclsyntax.Expression, inputs ...*Node) *Node {
	return e.computed(expr, "", value.Unknown, inputs...)
}

func (e *env) failure(expr hclsyntax.Expression, inputs ...*Node) *Node {
	return e.opaque(expr, inputs...).marked(failed)
}

// marked is for a Node that was just made: others may be shared.
func (n *Node) marked(with marks) *Node {
	n.own |= with
	n.all |= with
	return n
}
