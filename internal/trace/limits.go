package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Limits on evaluation. Past one, a value is unknown, and Limits names it.
const (
	maxDepth     = 20_000
	maxSteps     = 50_000_000
	maxLoopSteps = 6_000_000   // in one loop and those inside it, whose results are all held at once
	maxLoopTurns = 100_000_000 // the sizes of loops inside one another, multiplied
	maxText      = 16 << 20
	maxMembers   = 1_000_000
	maxWeight    = 4_000_000
	maxTemplates = 8
	maxInstances = 200_000
)

// The limits, as a warning names them.
const (
	limitDepth     = "the depth of expressions"
	limitSteps     = "the number of expressions"
	limitLoops     = "the size of nested loops"
	limitText      = "the length of a string"
	limitMembers   = "the size of a collection"
	limitTemplates = "templates inside one another"
	limitInstances = "the instances of a block"
	limitResult    = "the size of a function's input or result"
	limitHashes    = "the bcrypt hashes that are checked"
)

// Exhausted reports whether some evaluation met a limit.
func (t *Tracer) Exhausted() bool { return len(t.limits) > 0 }

// Limits names the limits that evaluation has met, in a few words each.
func (t *Tracer) Limits() []string { return t.limits }

func (t *Tracer) meet(limit string) {
	if !slices.Contains(t.limits, limit) {
		t.limits = append(t.limits, limit)
	}
}

// Abridge records that a search for causes was cut short, so that some may be missing.
func (t *Tracer) Abridge() { t.abridged = true }

// Abridged reports whether Abridge was called.
func (t *Tracer) Abridged() bool { return t.abridged }

// Steps measures the work done in all worlds, in expressions evaluated.
func (t *Tracer) Steps() int { return t.steps }

// tooLarge stands in for a value past a limit.
func (e *env) tooLarge(expr hclsyntax.Expression, limit string, inputs ...*Node) *Node {
	e.world.tracer.meet(limit)
	return e.opaque(expr, inputs...).marked(unsure)
}

// A nest is a loop together with the loops that are running around it.
type nest struct {
	turns    float64 // the sizes of the loops, multiplied
	lastStep int     // the step at which the outermost one has to stop, or 0
	// stopped is shared by all of them, so that they give up together.
	stopped *bool
	// inputs is shared too. It holds the collections that are the same on every turn.
	inputs map[*hclsyntax.ForExpr]loopInput
}

// enterLoop returns the nest of a loop of the given size that runs in e.
func (e *env) enterLoop(size int) *nest {
	inner := nest{turns: 1, stopped: new(bool), inputs: map[*hclsyntax.ForExpr]loopInput{}}
	if e.loops != nil {
		inner = *e.loops
	}
	if inner.lastStep == 0 {
		inner.lastStep = e.world.tracer.steps + maxLoopSteps
	}
	if inner.turns *= float64(size); inner.turns > maxLoopTurns {
		*inner.stopped = true
	}
	return &inner
}

// turn counts one turn of the loop, and reports whether it may run.
func (l *nest) turn(t *Tracer) bool {
	// An element and its key take as much memory as two expressions.
	if t.steps += 2; t.steps > min(l.lastStep, maxSteps) {
		*l.stopped = true
	}
	return !*l.stopped
}
