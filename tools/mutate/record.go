package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

const (
	truthFile = "truth.json"
	planFile  = "plan.tfplan"
	jsonFile  = "plan.json"
	textFile  = "plan.txt"
	stateFile = "terraform.tfstate"
	lockFile  = ".terraform.lock.hcl"

	maxDraws = 40 // for one case
)

// truth is what a recorded case's directory says about it.
type truth struct {
	Module    string     `json:"module"`
	Seed      uint64     `json:"seed"`
	Mutations []mutation `json:"mutations"`
	// LongAgo is an edit that was undone before the last apply. It explains nothing.
	LongAgo []edit `json:"long_ago,omitempty"`
}

// edits returns those that the planned checkout has.
func (t truth) edits() (all []edit) {
	for _, m := range t.Mutations {
		if m.Kind != kindBehind {
			all = append(all, m.Edits...)
		}
	}
	return all
}

// recorder records the cases of one root.
type recorder struct {
	options
	tf   *terraform
	root *root
	base string // the directory that has the root's state
	// alone holds each mutation that was planned by itself. One with no effects is of no use.
	alone map[string]mutation
}

// eachRoot calls do for each root, with its provider running.
func eachRoot(ctx context.Context, o options, do func(*recorder, context.Context) error) error {
	for _, name := range o.modules {
		root, err := loadRoot(name)
		if err != nil {
			return err
		}
		if !root.madeUp && !onLoopback(o.endpoint) {
			return fmt.Errorf("for %s, -endpoint must be the URL of a mock AWS on loopback, such as http://127.0.0.1:5000", name)
		}
		r := &recorder{options: o, tf: newTerraform(o), root: root, base: filepath.Join(o.applied, name), alone: map[string]mutation{}}
		if err := r.install(ctx); err != nil {
			return err
		}
		stop, err := r.startProvider(ctx)
		if err != nil {
			return err
		}
		err = do(r, ctx)
		stop()
		if err != nil {
			return err
		}
	}
	return nil
}

func record(ctx context.Context, o options) error { return eachRoot(ctx, o, (*recorder).record) }

func (r *recorder) install(ctx context.Context) error {
	if err := writeFiles(r.base, r.root.files); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(r.base, lockFile)); err == nil {
		return r.tf.run(ctx, r.base, "get")
	}
	return r.tf.run(ctx, r.base, "init")
}

// record goes on after the cases that the cache holds. Each depends only on the seed and its number.
func (r *recorder) record(ctx context.Context) error {
	if err := r.settle(ctx); err != nil {
		return err
	}
	pool := half(r.root.mutations(), r.seed)
	for number := 1; number <= r.count; number++ {
		dir := filepath.Join(r.cache, fmt.Sprintf("%s-%03d", r.root.name, number))
		if old, err := readTruth(dir); err == nil {
			if old.Seed != r.seed {
				return fmt.Errorf("%s is from another seed: use another -cache", dir)
			}
			for _, m := range old.Mutations {
				r.alone[m.key()] = m
			}
			continue
		}
		random := rand.New(rand.NewPCG(r.seed, uint64(number)))
		err := errRefused
		for tries := 0; errors.Is(err, errRefused) && tries < maxDraws; tries++ {
			var t truth
			if t, err = r.draw(ctx, pool, random); err == nil {
				err = r.recordCase(ctx, t, dir)
			}
			log.Printf("%s: %v: %v", filepath.Base(dir), t.Mutations, cmp.Or(err, errors.New("kept")))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle gives the root a state unless it has one, and insists on an empty plan: only then does every
// change come from a mutation.
func (r *recorder) settle(ctx context.Context) error {
	if changes, err := r.tf.changes(ctx, r.base); err == nil && len(changes) == 0 {
		return nil
	}
	if r.root.madeUp {
		return r.makeUpState(ctx)
	}
	if err := r.tf.run(ctx, r.base, "apply", "-auto-approve"); err != nil {
		return err
	}
	// Afterwards, a plan without a refresh starts from the same state as one with it.
	if err := r.tf.run(ctx, r.base, "apply", "-auto-approve", "-refresh-only"); err != nil {
		return err
	}
	if err := correctState(filepath.Join(r.base, stateFile)); err != nil {
		return err
	}
	changes, err := r.tf.changes(ctx, r.base)
	if len(changes) > 0 {
		return fmt.Errorf("%s has changes with no mutation: %v", r.base, effectsOf(changes))
	}
	return err
}

func (r *recorder) recordCase(ctx context.Context, t truth, dir string) error {
	if err := r.prepare(ctx, t, dir); err != nil {
		return err
	}
	if err := r.tf.plan(ctx, dir); err != nil {
		return err
	}
	if err := r.refresh(ctx, t, dir); err != nil {
		return err
	}
	shown, jsonErr := r.tf.output(ctx, dir, "show", "-json", planFile)
	text, textErr := r.tf.output(ctx, dir, "show", "-no-color", planFile)
	known, err := json.Marshal(t)
	if err := errors.Join(jsonErr, textErr, err); err != nil {
		return err
	}
	return cmp.Or(writeFiles(dir, map[string][]byte{jsonFile: shown, textFile: text}), writeFiles(dir, map[string][]byte{truthFile: known}))
}

// refresh turns the case's drift, if it has any, from a stored value into one that the refresh found.
func (r *recorder) refresh(ctx context.Context, t truth, dir string) error {
	at := slices.IndexFunc(t.Mutations, func(m mutation) bool { return m.Kind == kindDrift })
	if at < 0 {
		return nil
	}
	previous, err := r.state(slices.Concat(t.Mutations[:at], t.Mutations[at+1:]))
	if err != nil {
		return err
	}
	if _, err := r.planAlone(ctx, t.Mutations[at]); err != nil {
		return err
	}
	return addDrift(filepath.Join(dir, planFile), previous, filepath.Join(r.scratch(), planFile), t.Mutations[at].Stored[0].Address)
}

func (r *recorder) state(mutations []mutation) ([]byte, error) {
	text, err := os.ReadFile(filepath.Join(r.base, stateFile))
	if err != nil {
		return nil, err
	}
	var values []storedValue
	for _, m := range mutations {
		values = append(values, m.Stored...)
	}
	return store(text, values)
}

// prepare writes the mutated root and state, with links to what the root installed.
func (r *recorder) prepare(ctx context.Context, t truth, dir string) (err error) {
	files := r.root.edited(t.edits())
	if files[stateFile], err = r.state(t.Mutations); err != nil {
		return err
	}
	if files[lockFile], err = os.ReadFile(filepath.Join(r.base, lockFile)); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, ".terraform"), 0o750), writeFiles(dir, files)); err != nil {
		return err
	}
	link := func(name string) error { return os.Symlink(filepath.Join(r.base, name), filepath.Join(dir, name)) }
	if slices.ContainsFunc(t.Mutations, mutation.needsModules) {
		return errors.Join(link(".terraform/providers"), r.tf.run(ctx, dir, "get"))
	}
	return errors.Join(link(".terraform/providers"), link(".terraform/modules"))
}

func readTruth(dir string) (t truth, err error) {
	text, err := os.ReadFile(filepath.Join(dir, truthFile))
	if err != nil {
		return t, err
	}
	if err := decode(text, &t); err != nil || len(t.Mutations) == 0 {
		return t, fmt.Errorf("%s holds no valid %s", dir, truthFile)
	}
	return t, nil
}
