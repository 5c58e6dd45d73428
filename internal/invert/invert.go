// Package invert runs an evaluation backward: from the value that the state holds to the edits of the
// configuration that would explain why it gives another today. Package narrow then picks among them.
package invert

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// An inversion can branch at every choice, so its steps are bounded: those for one difference, and those for all in one value.
const (
	maxInversion  = 4000
	maxInversions = 500_000
)

// maxCompared bounds how many members of one collection are tried in turn.
const maxCompared = 300

// An inverter runs a derivation backward from the value that it once gave, to the edits that
// could lie between then and now.
type inverter struct {
	tracer       *trace.Tracer // nil for a value that no expression gave
	steps, total int
	// planned is the new value of the argument, until a JSON document in it is reached.
	planned cty.Value
}

// OfMismatch returns the edits that would explain the mismatch.
func OfMismatch(m trace.Mismatch) []Alternatives {
	if m.Transformed() {
		return OfValue(m.Node, cty.NilVal)
	}
	return (&inverter{tracer: m.Node.Tracer(), planned: m.Planned}).mismatch(m, nil)
}

// OfValue returns the edits by which n once had the value, or with cty.NilVal any other value.
func OfValue(n *trace.Node, old cty.Value) []Alternatives {
	return (&inverter{tracer: n.Tracer()}).was(n, old, nil)
}

func (v *inverter) spent() bool {
	v.steps++
	v.total++
	return v.steps > maxInversion || v.total > maxInversions
}

// abridge records that differences are left without their causes.
func (v *inverter) abridge() {
	if v.tracer != nil {
		v.tracer.Abridge()
	}
}

// each explains several differences of one value. The steps that one takes are not missed by the next.
func (v *inverter) each(mismatches []trace.Mismatch, trail *trace.Trail) []Alternatives {
	var questions []Alternatives
	start := v.steps
	for _, mismatch := range mismatches {
		v.steps = start
		found := v.mismatch(mismatch, trail)
		if len(found) == 0 && v.total > maxInversions {
			v.abridge()
			break
		}
		questions = append(questions, found...)
	}
	return questions
}

func (v *inverter) mismatch(m trace.Mismatch, trail *trace.Trail) []Alternatives {
	switch m.Kind {
	case trace.Extra:
		return either(nil, v.absent(m.Node, trail)...)
	case trace.Lacking:
		return either(nil, v.held(m.Node, loss{value: m.Stored}, trail)...)
	case trace.Renamed:
		return either(v.was(m.Node.Within.Label(m.Node.Key), m.Stored, trail), scaled(factorVague, v.absent(m.Node, trail))...)
	}
	return v.scalar(m.Node, m.Stored, trail)
}

// was finds the edits by which n had the value old.
func (v *inverter) was(n *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	if old == cty.NilVal {
		return either(nil, v.vague(n, trail)...)
	}
	if !n.IsCollection() {
		return v.scalar(n, old, trail)
	}
	return v.each(trace.ExactMismatches(n, old), trail)
}

// scalar does the job of was for a value that is taken as a whole.
func (v *inverter) scalar(n *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	if v.spent() {
		return nil
	}
	var alternatives []Suspect
	n, trail = v.descend(n, nil, old, trail, &alternatives)
	return either(v.atCore(n, old, trail), alternatives...)
}

// descend follows references and branches down to where the value is written or computed.
// On the way it gathers the edits by which another value
// was chosen, one whose part at path was old.
func (v *inverter) descend(n *trace.Node, path addr.Path, old cty.Value, trail *trace.Trail, found *[]Suspect) (*trace.Node, *trace.Trail) {
	for ; n.Op == trace.OpPass; n = n.Inner {
		if next := trail.Through(n); next != trail {
			*found = append(*found, redirected(n, path, old, trail))
			trail = next
		}
		*found = append(*found, v.rechosen(n, path, old, trail)...)
		if n.Within == nil {
			continue
		}
		if len(path) == 0 && n.PickedByRank() {
			*found = append(*found, v.outranked(n, old, trail)...)
		}
		if value.Empty(old) && !n.Missing() {
			*found = append(*found, scaled(absenceFactor(old, path), v.admitted(n, trail))...)
		}
		if !v.spent() {
			_, trail = v.descend(n.Within, append(addr.Path{n.Key}, path...), old, trail, found)
		}
	}
	return n, trail
}

// absenceFactor ranks a new member below a new value of it, and a new parent below a new member.
func absenceFactor(old cty.Value, path addr.Path) float64 {
	factor := 1.0
	if !old.IsNull() {
		factor = factorWasEmpty
	}
	if len(path) > 0 {
		factor *= factorNewParent
	}
	return factor
}

// atCore finds the edits at the place where a value is written or computed.
func (v *inverter) atCore(n *trace.Node, old cty.Value, trail *trace.Trail) []Alternatives {
	switch n.Op {
	case trace.OpLiteral, trace.OpCollection:
		if n.Op == trace.OpCollection && (!n.Collection.Written || n.Expr == nil) {
			return either(nil, v.vague(n, trail)...)
		}
		if value.Same(n.Value(), old) && !lostDigits(n, old) {
			return nil
		}
		return literalEdits(n, old, trail)
	case trace.OpMissing:
		if n.Source != nil {
			return either(nil, unpassed(n, old, trail))
		}
		return either(nil, v.held(n.Within, loss{key: n.Key, value: old}, trail)...)
	case trace.OpSource:
		return either(nil, fromOutside(n, old, trail)...)
	case trace.OpPart:
		return v.scalar(n.Inputs[0], value.With(n.Inputs[0].Value(), addr.Path{n.Key}, old), trail)
	case trace.OpCall:
		return v.call(n, old, trail)
	}
	return nil
}

// lostDigits reports whether n is a number that was a string which spells it otherwise, as "1.10" does 1.1.
func lostDigits(n *trace.Node, old cty.Value) bool {
	if n.IsCollection() || n.Value().Type() != cty.Number || old.Type() != cty.String || old.IsNull() {
		return false
	}
	written, _ := n.Text()
	rounded, _ := value.Text(n.Value())
	return written != old.AsString() && rounded != old.AsString()
}

func changed(n *trace.Node, old cty.Value, trail *trace.Trail) Suspect {
	s := Suspect{
		Kind: Changed, Site: trace.Site{Place: n.Place()}, Assumption: old, Exact: old != cty.NilVal, Old: old,
		At: n.Expr.Range(), Module: n.Module(), Node: n, Trail: trail, Weight: weightLiteral,
	}
	if !s.Exact {
		s.Assumption = probe(n.Value())
	}
	return s
}

// unpassed is a module input that the call no longer gives.
func unpassed(n *trace.Node, old cty.Value, trail *trace.Trail) Suspect {
	s := Suspect{
		Kind: Removed, Site: trace.Site{Place: n.Place()}, Assumption: old, Exact: old != cty.NilVal, Old: old,
		At: n.Source.At, Module: n.Module(), Name: n.Source.Name, Node: n, Trail: trail, Weight: weightUnpassed,
	}
	if !s.Exact {
		s.Site = trace.Site{}
	}
	return s
}

func fromOutside(n *trace.Node, old cty.Value, trail *trace.Trail) []Suspect {
	source, t := n.Source, n.Tracer()
	s := Suspect{Exact: old != cty.NilVal, Old: old, At: source.At, Module: n.Module(), Name: source.Name, Node: n, Source: source, Trail: trail}
	whole, assumed := source.AssumedAnswer()
	switch {
	case source.Kind == trace.Unstable && source.Name == "plantimestamp":
		s.Kind, s.Weight, s.Exact = Clock, weightClockUnseen, false
	case source.Kind == trace.Input:
		s.Kind, s.Weight, whole = Given, weightLiteral, t.Given(source.Name)
	case assumed, source.Kind == trace.Attribute && source.Instance.Mode == addr.Data && !source.InPlan():
		s.Kind, s.Weight = Answer, weightAnswer
	default:
		return nil
	}
	if whole != cty.NilVal {
		part := old
		if !s.Exact {
			part = probe(n.Value())
		}
		s.Site, s.Assumption = trace.Site{Place: n.Place()}, value.With(whole, source.Path, part)
	}
	return []Suspect{s}
}

// probe is some other value of the same kind.
func probe(v cty.Value) cty.Value {
	text, _ := value.Text(v)
	number, isNumber := value.Number(v)
	truth, isBool := value.Bool(v)
	switch {
	case isBool:
		return cty.BoolVal(!truth)
	case isNumber:
		return cty.NumberFloatVal(number + 1)
	case value.IsCollection(v):
		return v
	}
	if other, ok := otherNetwork(text); ok {
		return cty.StringVal(other)
	}
	return cty.StringVal(text + "x")
}

// vague suspects every literal and input that feeds the value, where nothing is known of the old one.
func (v *inverter) vague(n *trace.Node, trail *trace.Trail) []Suspect {
	if v.spent() {
		return nil
	}
	var found []Suspect
	for at := n; at.Op == trace.OpPass; at = at.Inner {
		if next := trail.Through(at); next != trail {
			found, trail = append(found, redirected(at, nil, cty.NilVal, trail)), next
		}
	}
	n.Walk(func(at *trace.Node, control bool) {
		var suspects []Suspect
		switch {
		case at.Op == trace.OpLiteral:
			suspects = []Suspect{changed(at, cty.NilVal, trail)}
		case at.Op == trace.OpSource:
			suspects = fromOutside(at, cty.NilVal, trail)
		case at.Op == trace.OpMissing && at.Source != nil:
			suspects = []Suspect{unpassed(at, cty.NilVal, trail)}
		}
		factor := 1.0
		if control {
			factor = factorDeciding
		}
		if at.IsKey() {
			factor *= factorKey
		}
		if len(found) < maxInversion {
			found = append(found, anyOf(factor, []Alternatives{suspects})...)
		}
	})
	return slices.Clip(found)
}

// startOf is the first line of a range.
func startOf(at hcl.Range) hcl.Range {
	at.End = at.Start
	return at
}
