package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/facts"
)

// sample lists the three answers that the built-in facts give for random types, of any provider.
func sample(count int, seed uint64) string {
	var types []string
	for _, provider := range providers {
		types = append(types, schema.Types(provider.name)...)
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(types), func(i, j int) { types[i], types[j] = types[j], types[i] })
	var text strings.Builder
	for _, typeName := range slices.Sorted(slices.Values(types[:min(count, len(types))])) {
		text.WriteString(answers(facts.Builtin(), typeName) + "\n")
	}
	return text.String()
}

func answers(known *facts.Facts, typeName string) string {
	var data, name string
	if store := known.Store(typeName); store != nil {
		data = store.Holds
	}
	if fact := known.UniqueName(typeName); fact != nil {
		name = fact.Argument
		if len(fact.Scope) > 0 {
			name += " within " + strings.Join(fact.Scope, ", ")
		}
		if fact.Global {
			name += ", global"
		}
		if fact.Overwrites {
			name += ", a second create overwrites"
		}
	}
	var guards []string
	for _, guard := range known.Protections(typeName) {
		guards = append(guards, guard.Argument+" = "+guard.Value)
	}
	return fmt.Sprintf("%s\tholds data: %s\tunique name: %s\tprotection: %s",
		typeName, cmp.Or(data, "no"), cmp.Or(name, "no"), cmp.Or(strings.Join(guards, ", "), "no"))
}
