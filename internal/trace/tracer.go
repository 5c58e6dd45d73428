package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/funcs"
	"github.com/tfblame/tfblame/internal/plan"
)

// Tracer holds what the worlds of one configuration and one plan share. It is not safe for concurrent use.
type Tracer struct {
	config    *config.Config
	plan      *plan.Plan
	functions map[string]function.Function
	objects   *objects
	varFiles  []*config.VarFile
	documents map[documentKey]hclsyntax.Expression
	texts     map[string][]byte
	mentioned map[string]bool
	// These save work that would be done again and again.
	constraints map[hclsyntax.Expression]cty.Type
	listedSets  map[*Node]cty.Value
	giving      map[hclsyntax.Expression]bool
	roots       map[hclsyntax.Expression][]string
	hashes      *checkedHashes
	// present is set in the Tracer of an earlier configuration. It is the planned world of today's.
	present *World
	// planned is the one planned world, which keeps what has been evaluated in it for all who ask.
	planned *World

	steps    int
	limits   []string
	abridged bool
}

// New makes a Tracer. With a nil plan only the Static world has a meaning.
func New(cfg *config.Config, p *plan.Plan) *Tracer {
	if p == nil {
		p = &plan.Plan{Form: plan.Text}
	}
	t := newTracer(cfg, p, newObjects(p))
	t.varFiles = t.usedVarFiles()
	return t
}

func newTracer(cfg *config.Config, p *plan.Plan, held *objects) *Tracer {
	return &Tracer{
		config: cfg, plan: p, functions: funcs.Table(cfg), objects: held,
		documents: map[documentKey]hclsyntax.Expression{}, texts: map[string][]byte{},
		constraints: map[hclsyntax.Expression]cty.Type{}, listedSets: map[*Node]cty.Value{},
		giving: map[hclsyntax.Expression]bool{}, roots: map[hclsyntax.Expression][]string{},
		hashes: &checkedHashes{match: map[[2]string]bool{}},
	}
}

// Earlier makes a Tracer for an earlier version of the configuration, over the same state. The plan
// has only the present inputs, so a variable that a file gives takes the earlier file's value.
// It shares the index of the plan, so its cost is that of the expressions that are then evaluated.
func (t *Tracer) Earlier(cfg *config.Config) *Tracer {
	earlier := newTracer(cfg, t.plan, t.objects)
	earlier.present, earlier.hashes = t.Planned(), t.hashes
	for _, used := range t.varFiles {
		for _, file := range cfg.VarFiles {
			if file.Name == used.Name && !file.Auto {
				earlier.varFiles = append(earlier.varFiles, file)
			}
		}
	}
	// A file that was loaded by default may have been deleted since.
	for _, file := range cfg.VarFiles {
		if file.Auto {
			earlier.varFiles = append(earlier.varFiles, file)
		}
	}
	return earlier
}

// Text returns a template or data file that evaluation has read.
func (t *Tracer) Text(name string) []byte { return t.texts[name] }

// A World evaluates the present configuration over one set of values for resources and data sources.
type World struct {
	tracer  *Tracer
	age     age
	open    bool
	renames map[addr.Instance]addr.Instance
	vacated map[addr.Instance]bool // the old addresses among renames
	modules map[addr.Module]*module
	// counts holds the object behind count for each index, which is the same in every block.
	counts map[addr.Key]*Node
	depth  int
	// rendering holds the templates that are being evaluated, outermost first.
	rendering []hclsyntax.Expression

	assumed      Site
	assumedValue cty.Value
}

type age uint8

const (
	planned age = iota
	applied
	static
)

func (t *Tracer) world(age age) *World {
	return &World{tracer: t, age: age, modules: map[addr.Module]*module{}, counts: map[addr.Key]*Node{}}
}

// Planned is the new world: resources hold what the plan says they will.
func (t *Tracer) Planned() *World {
	if t.planned == nil {
		t.planned = t.world(planned)
	}
	return t.planned
}

// Applied is the old world: resources hold what the last apply left. Each key of renames, a new
// address, holds the object that is stored under its value.
func (t *Tracer) Applied(renames map[addr.Instance]addr.Instance) *World {
	w := t.world(applied)
	w.renames, w.vacated = renames, map[addr.Instance]bool{}
	for _, from := range renames {
		w.vacated[from] = true
	}
	return w
}

// Static is the world with no plan. Resources are unknown, root variables take their values from
// files and defaults, and a block whose instances are unknown has one that stands for them all.
func (t *Tracer) Static() *World { return t.world(static) }

// Body returns an instance's arguments and blocks as an object, or nil if it has no block.
func (w *World) Body(instance addr.Instance) *Node {
	e, block := w.instance(instance)
	if block == nil {
		return nil
	}
	return e.body(block.Body, block.Header)
}

// Eval evaluates an expression that is written in the instance's block.
func (w *World) Eval(instance addr.Instance, expr hclsyntax.Expression) *Node {
	if e, block := w.instance(instance); block != nil {
		return e.eval(expr)
	}
	return nil
}

// EvalIn evaluates an expression that is written in a module, outside any repeated block.
func (w *World) EvalIn(in addr.Module, expr hclsyntax.Expression) *Node {
	if m := w.module(in); m != nil {
		return m.env.eval(expr)
	}
	return nil
}

// Variable returns an input variable of a module instance, or nil.
func (w *World) Variable(in addr.Module, name string) *Node {
	if m := w.module(in); m != nil && m.config.Variables[name] != nil {
		return m.variable(name)
	}
	return nil
}

// ProviderBody returns the provider block that configures the instance, or nil.
func (w *World) ProviderBody(instance addr.Instance) *Node {
	e, block := w.instance(instance)
	if block == nil || block.Provider == nil {
		return nil
	}
	m := e.module
	for m.config != block.Provider.Module && m.parent != nil {
		m = m.parent
	}
	return remember(m, block.Provider, func() *Node {
		inner := m.env
		if each := block.Provider.ForEach; each != nil {
			// Which instance of the provider serves the resource is not followed.
			some := inner.opaque(each.Expr, inner.eval(each.Expr)).marked(unsure)
			inner = inner.with("each", inner.pair(some, some))
		}
		return inner.body(block.Provider.Body, block.Provider.Header)
	})
}

// Merge is merge(maps...), for a provider that adds its own tags to a resource's.
func (w *World) Merge(maps ...*Node) *Node {
	return w.module(addr.Module{}).env.combine(nil, "merge", maps)
}

func (w *World) instance(instance addr.Instance) (*env, *config.Resource) {
	m := w.module(instance.Module)
	if m == nil {
		return nil, nil
	}
	block := m.block(instance.Mode, instance.Type, instance.Name)
	if block == nil {
		return nil, nil
	}
	return m.repeated(&block.Meta, instance.Key), block
}
