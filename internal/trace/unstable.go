package trace

import (
	"cmp"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// unstableCall evaluates a function that answers differently on each run.
func (e *env) unstableCall(expr hclsyntax.Expression, name string, args []*Node) *Node {
	n := e.external(expr, &Source{Kind: Unstable, Name: name}, value.Unknown).marked(varies | unstable)
	switch planned := e.world.age == planned; name {
	case "bcrypt":
		// Only its salt is new each time. The password is an input like any other.
		return e.computed(expr, name, value.Unknown, append([]*Node{n}, args[:min(len(args), 1)]...)...)
	case "plantimestamp":
		if moment := e.world.tracer.plan.Timestamp; planned && moment != "" {
			n.value = cty.StringVal(moment)
		}
		n.marked(dated)
	}
	return n
}

// BesideUnstable returns the largest parts that feed a value and do not come from a call such as
// timestamp(): the text around the call, references, conditions, bcrypt's password. A literal that only
// shapes the call's own answer, such as the layout of a date, is not among them.
func (n *Node) BesideUnstable() []*Node {
	var parts []*Node
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if n == nil || seen[n] || n.Core.Op == OpFixed && n.Choice == nil {
			return
		}
		if seen[n] = true; !n.Unstable() {
			parts = append(parts, n)
			return
		}
		for _, feed := range n.feeds() {
			visit(feed)
		}
	}
	visit(n)
	return parts
}

// feeds are the Nodes that n is directly made of or chosen by.
func (n *Node) feeds() []*Node {
	switch n.Op {
	case OpPass:
		return append(append(n.choosers(), n.Choice.controls()...), n.Inner)
	case OpCollection:
		// A base that holds the call gives its members through the entries.
		feeds := slices.Concat(slices.DeleteFunc(slices.Clone(n.Collection.Bases), (*Node).Unstable), n.Collection.Inputs)
		for i, entry := range n.Collection.Entries {
			if feeds = append(feeds, n.Collection.Member(i), entry.Guard); entry.Label != nil && !entry.Label.IsKey() {
				feeds = append(feeds, entry.Label)
			}
		}
		return feeds
	}
	switch n.Function {
	case "formatdate", "timeadd", "substr", "replace":
		return slices.DeleteFunc(slices.Clone(n.Inputs), func(input *Node) bool { return input.Op == OpLiteral })
	}
	return n.Inputs
}

// choosers are the conditions and keys that picked the collections from which a member was taken.
func (n *Node) choosers() []*Node {
	var choosers []*Node
	for at := n.Within; at != nil && at.Op == OpPass; at = at.Inner {
		choosers = slices.Concat(choosers, at.Choice.controls(), at.choosers())
	}
	return choosers
}

// maxDateDepth bounds the calls between plantimestamp() and a date or a comparison that is made from it.
const maxDateDepth = 6

// steadied settles a call on the time of the plan whose result outlasts the run: a date, or a
// comparison. Such a value is taken to have been the same at the last apply, so that it is the cause of
// a change only where the state shows another. Any other Node is returned as it is.
func (e *env) steadied(n *Node) *Node {
	t := e.world.tracer
	moment, own := t.plan.Timestamp, dated
	switch n.Function {
	case "timecmp", "<", "<=", ">", ">=":
		if moment = t.planTime(); n.Known() && !n.Varies() {
			return n // it compares what is steady already
		}
	case "formatdate", "substr":
		within := func(a, b string) bool { return value.Same(n.valueAt(a, 0), n.valueAt(b, 0)) }
		if !within("2001-03-11T05:00:00Z", "2001-03-11T05:11:11Z") {
			return n
		}
		if !within("2001-03-11T05:00:00Z", "2001-03-15T18:00:00Z") {
			own |= unstable // it is new every day, which is as good as every run
		}
	default:
		return n
	}
	source, others := n.dateInputs(0)
	if source == nil {
		return n
	}
	for _, other := range others {
		own |= other.marks()
	}
	if n.own, n.all, n.steady = own, own, true; moment == "" || e.world.age == static {
		n.value = value.Unknown
		return n.marked(unsure)
	}
	n.value = n.valueAt(moment, 0)
	return n
}

// dateInputs splits what a value is computed from into a call of plantimestamp() and the rest. The
// source is nil if the time comes in by any other way than through functions.
func (n *Node) dateInputs(depth int) (source *Source, others []*Node) {
	for ; n.Op == OpPass && n.Choice == nil; n = n.Inner {
	}
	if n.Op == OpSource {
		return n.Source, nil
	}
	if n.Op != OpCall || depth > maxDateDepth {
		return nil, nil
	}
	for _, input := range n.Inputs {
		if !input.Dated() {
			others = append(others, input)
			continue
		}
		inner, more := input.dateInputs(depth + 1)
		if inner == nil {
			return nil, nil
		}
		source, others = inner, append(others, more...)
	}
	return source, others
}

// valueAt computes a value anew, for a plan that is made at another moment.
func (n *Node) valueAt(moment string, depth int) cty.Value {
	switch core := n.Core; {
	case !n.Dated():
		return n.Value()
	case core.Op == OpSource && core.own&dated != 0:
		return cty.StringVal(moment)
	case core.Op != OpCall || depth > maxDateDepth:
		return value.Unknown
	}
	args := make([]cty.Value, len(n.Core.Inputs))
	for i, input := range n.Core.Inputs {
		args[i] = input.valueAt(moment, depth+1)
	}
	return n.Core.Tracer().Call(n.Core.Function, args...)
}

// Clock returns the call of plantimestamp() behind a date or a comparison that is taken as steady, and
// the value that this had in 1999. For any other Node it returns nil.
func (n *Node) Clock() (source *Source, longAgo cty.Value) {
	if !n.steady {
		return nil, cty.NilVal
	}
	source, _ = n.dateInputs(0)
	return source, n.valueAt("1999-11-11T03:11:11Z", 0)
}

// AtPlanTime is a value that is made from plantimestamp(), as it is in this plan, whichever world it is of.
func (n *Node) AtPlanTime() cty.Value {
	if n.Core.in == nil {
		return n.Value()
	}
	return n.valueAt(n.Core.Tracer().planTime(), 0)
}

// planTime is when the plan was made. Plan text does not say, and a deadline seldom passes between then and now.
func (t *Tracer) planTime() string {
	return cmp.Or(t.plan.Timestamp, time.Now().UTC().Format(time.RFC3339))
}

// Dated reports whether any part derives from plantimestamp().
func (n *Node) Dated() bool { return n.marks()&dated != 0 }
