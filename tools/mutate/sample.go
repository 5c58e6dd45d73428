package main

import (
	"math/rand/v2"
	"slices"
)

// mix holds each kind of mutation as often as it is to be drawn.
var mix = []kind{
	kindLiteral, kindLiteral, kindLiteral, kindLiteral, kindTfvars, kindTfvars, kindTemplate, kindModule, kindModule,
	kindRemoval, kindRemoval, kindInsertion, kindRename, kindDependsOn, kindRelease, kindBehind, kindDrift, kindRespelled, kindFilledIn,
}

// half returns, by kind, the mutations that belong to the seed's parity. Those that may be applied
// from another branch are drawn from the half's own edits.
func half(all []mutation, seed uint64) map[kind][]mutation {
	byKind := map[kind][]mutation{}
	for _, m := range all {
		byKind[m.Kind] = append(byKind[m.Kind], m)
	}
	for k, list := range byKind {
		// The order is the same for every seed, so that the halves are too.
		rand.New(rand.NewPCG(0, 0)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		byKind[k] = list[len(list)/2:]
		if seed%2 == 0 {
			byKind[k] = list[:len(list)/2]
		}
	}
	byKind[kindBehind] = slices.Concat(byKind[kindLiteral], byKind[kindTfvars], byKind[kindModule])
	return byKind
}

// clashes reports whether two mutations cannot be in one case, or would leave its answers in doubt.
func (m mutation) clashes(other mutation) bool {
	for _, e := range m.Edits {
		if slices.ContainsFunc(other.Edits, e.overlaps) {
			return true
		}
	}
	if m.Kind == other.Kind && (m.Kind == kindInsertion || m.Kind == kindBehind || m.Kind == kindDrift) {
		return true
	}
	return m.storesOver(other) || other.storesOver(m)
}

// storesOver reports whether m puts a value in the state that the other changes too, or whose object it takes away.
func (m mutation) storesOver(other mutation) bool {
	for _, v := range m.Stored {
		if theirs, ok := other.Effects[v.Address]; ok && (theirs.whole() || share(m.Effects[v.Address].paths(), theirs.paths())) {
			return true
		}
	}
	return false
}
