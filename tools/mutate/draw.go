package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

const fewestMutations, mostMutations = 2, 5

// draw picks the mutations of one case, each of which has an effect by itself.
func (r *recorder) draw(ctx context.Context, pool map[kind][]mutation, random *rand.Rand) (truth, error) {
	t := truth{Module: r.root.name, Seed: r.seed}
	size := fewestMutations + random.IntN(mostMutations-fewestMutations+1)
	for tries := 0; len(t.Mutations) < size && tries < maxDraws; tries++ {
		k := mix[random.IntN(len(mix))]
		if len(pool[k]) == 0 {
			continue
		}
		m, err := r.withEffects(ctx, pool[k][random.IntN(len(pool[k]))], k)
		if err != nil {
			return t, err
		}
		same := func(other mutation) bool { return other.key() == m.key() }
		if len(m.Effects) > 0 && !slices.ContainsFunc(t.Mutations, m.clashes) && !slices.ContainsFunc(t.Mutations, same) {
			t.Mutations = append(t.Mutations, m)
		}
	}
	if len(t.Mutations) < fewestMutations {
		return t, fmt.Errorf("%w: too few mutations have an effect", errRefused)
	}
	t.LongAgo = pool[kindLiteral][random.IntN(len(pool[kindLiteral]))].Edits
	return t, nil
}

func (m mutation) key() string {
	if len(m.Edits) == 0 {
		return m.String()
	}
	return fmt.Sprint(m.Kind, m.Edits)
}

// withEffects plans a mutation by itself, once, as one of the given kind.
func (r *recorder) withEffects(ctx context.Context, m mutation, as kind) (mutation, error) {
	drawn := m
	drawn.Kind = as
	if known, ok := r.alone[drawn.key()]; ok {
		return known, nil
	}
	changes, err := r.planAlone(ctx, m)
	if err == nil && as == kindBehind {
		r.alone[m.key()] = m.with(changes)
		applied, ok := behind(m, changes)
		if changes = nil; ok {
			m = applied
			changes, err = r.planAlone(ctx, m)
		}
	}
	if errors.Is(err, errRefused) {
		log.Printf("dropped: %s: %v", m, err)
	} else if err != nil {
		return m, err
	}
	r.alone[drawn.key()] = m.with(changes)
	return r.alone[drawn.key()], nil
}

func (m mutation) with(changes []resourceChange) mutation {
	m.Effects = effectsOf(changes)
	if m.Kind == kindDependsOn && len(changes) == 1 { // only the tag shows
		m.Effects = nil
	}
	if m.Kind == kindDrift { // addDrift reverses an update, all of whose values must be known
		if undoing := m.Effects[m.Stored[0].Address]; undoing.Action != "update" || len(undoing.unknown()) > 0 {
			m.Effects = nil
		}
	}
	return m
}

func (r *recorder) scratch() string { return filepath.Join(r.cache, ".alone-"+r.root.name) }

func (r *recorder) planAlone(ctx context.Context, m mutation) ([]resourceChange, error) {
	if err := r.prepare(ctx, truth{Mutations: []mutation{m}}, r.scratch()); err != nil {
		return nil, err
	}
	return r.tf.changes(ctx, r.scratch())
}
