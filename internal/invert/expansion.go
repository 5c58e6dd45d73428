package invert

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Gained returns the edits by which the block had no instance with this key. stored is how many it had.
func Gained(x *trace.Expansion, key addr.Key, stored int) []Alternatives {
	v := &inverter{tracer: x.Node.Tracer()}
	if _, named := key.Name(); named {
		return either(nil, v.absent(x.Element(key), nil)...)
	}
	return recounted(x, v, stored)
}

// Lost returns the edits by which the block had an instance with this key.
func Lost(x *trace.Expansion, key addr.Key, stored int) []Alternatives {
	v := &inverter{tracer: x.Node.Tracer()}
	name, named := key.Name()
	if !named {
		return recounted(x, v, stored)
	}
	lost := loss{key: key}
	if x.Node.IsSequence() {
		lost = loss{value: cty.StringVal(name)}
	}
	found := v.held(x.Node, lost, nil)
	favourNeighbours(x, found, name)
	return either(nil, found...)
}

// Rekeyed returns the edits by which the instance with this key had the old one.
func Rekeyed(x *trace.Expansion, key, old addr.Key) []Alternatives {
	return (&inverter{tracer: x.Node.Tracer()}).was(x.Label(key), value.OfKey(old), nil)
}

func recounted(x *trace.Expansion, v *inverter, stored int) []Alternatives {
	if _, isBool := x.Node.Truth(); isBool {
		return v.was(x.Node, cty.BoolVal(stored > 0), nil)
	}
	return v.was(x.Node, cty.NumberIntVal(int64(stored)), nil)
}

// favourNeighbours picks among nested lists that could each have lost the element. The key most
// like the lost one differs from it in some literal, and the lost element stood beside that.
func favourNeighbours(x *trace.Expansion, suspects []Suspect, lost string) {
	nearest, best := addr.Key{}, 0.0
	for _, key := range x.Keys[:min(len(x.Keys), maxCompared)] {
		name, _ := key.Name()
		if resemblance := value.Resemblance(name, lost); resemblance > best {
			nearest, best = key, resemblance
		}
	}
	if best == 0 {
		return
	}
	for _, neighbour := range slices.Concat(Rekeyed(x, nearest, addr.NameKey(lost))...) {
		var innermost *Suspect
		for i := range suspects {
			s := &suspects[i]
			if neighbour.Kind == Changed && neighbour.Exact && s.Kind == Removed && s.Node.Expr != nil && encloses(s.Node.Range(), neighbour.At) &&
				(innermost == nil || encloses(innermost.Node.Range(), s.At)) {
				innermost = s
			}
		}
		if innermost != nil {
			innermost.Weight *= factorNeighbour
		}
	}
}
