package secret

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
)

// maxSampled is how many instances of a module, or unchanged instances of a block, are searched ahead.
const maxSampled = 200

// flow follows secrets through a configuration: back from where one is needed to the literals that
// give it, and then forward to the arguments that are made from it. It evaluates only what the source
// shows to be near a secret, so a configuration with none costs one pass over its syntax.
type flow struct {
	*Masker
	index *index.Index
	world *trace.World // nil until it is needed

	read map[hclsyntax.Expression]bool
	// holders are the arguments of each block that are secret, or have a secret inside.
	holders map[*config.Resource][]string
	// secrets are the expressions whose whole value is secret, and lines the lines on which they start.
	secrets map[hcl.Range]bool
	lines   map[string][]int

	searched map[*trace.Node]bool

	attributes map[attributeOf]bool
	carriers   map[carrier]bool
	carrying   map[*config.Resource][]string
	followed   map[addr.Instance]bool
	// forwarded is set once all that is secret by itself is known, so that it can be followed forward.
	forwarded bool
}

func newFlow(m *Masker, objects *index.Index) *flow {
	return &flow{
		Masker: m, index: objects, read: map[hclsyntax.Expression]bool{}, holders: map[*config.Resource][]string{},
		secrets: map[hcl.Range]bool{}, lines: map[string][]int{}, searched: map[*trace.Node]bool{}, attributes: map[attributeOf]bool{},
		carriers: map[carrier]bool{}, carrying: map[*config.Resource][]string{}, followed: map[addr.Instance]bool{},
	}
}

func (f *flow) run() {
	for name, variable := range f.config.Root.Variables {
		if variable.Sensitive {
			f.variables[name] = true
		}
	}
	for _, file := range f.config.VarFiles {
		for name, attribute := range file.Values {
			f.readAssignment(attribute, f.HidesVariable(name))
		}
	}
	for _, module := range f.config.Modules() {
		f.readModule(module)
	}
	blocks := f.config.Resources()
	for _, block := range blocks {
		f.readResource(block)
	}
	f.forwarded = true
	for _, block := range blocks {
		if len(f.carryingArguments(block)) > 0 {
			for _, change := range f.instances(block) {
				f.forward(change.Addr)
			}
		}
	}
	f.forwardOutputs()
}

func (f *flow) evaluated() *trace.World {
	if f.world == nil {
		tracer := trace.New(f.config, f.plan)
		if f.world = tracer.Static(); f.plan != nil {
			f.world = tracer.Planned()
		}
	}
	return f.world
}

func (f *flow) modules(module *config.Module) []addr.Module {
	all := f.evaluated().Modules(module)
	return all[:min(len(all), maxSampled)]
}

// instances gives every instance of a block that changes, and a sample of the rest.
func (f *flow) instances(block *config.Resource) (changes []*plan.Change) {
	unchanged := 0
	for _, instance := range f.evaluated().Instances(block) {
		change := f.change(instance)
		if change.Action == plan.NoOp && f.index.Drift(instance) == nil {
			if unchanged++; unchanged > maxSampled {
				continue
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// change gives the plan's entry for an instance, or else a no-op.
func (f *flow) change(instance addr.Instance) *plan.Change {
	if change := f.index.Change(instance); change != nil {
		return change
	}
	change := &plan.Change{Addr: instance, Action: plan.NoOp}
	if f.plan != nil {
		change.Before, change.After = f.plan.Previous[instance], f.plan.Prior[instance]
	}
	return change
}

// isSecret records an expression whose whole value is secret.
func (f *flow) isSecret(at hcl.Range) {
	if !f.secrets[at] && at.Filename != "" {
		f.secrets[at] = true
		if i, has := slices.BinarySearch(f.lines[at.Filename], at.Start.Line); !has {
			f.lines[at.Filename] = slices.Insert(f.lines[at.Filename], i, at.Start.Line)
		}
	}
}

// readValue reads what a variable, a local or an output is given, and reports whether it has a secret in it.
func (f *flow) readValue(attribute *hclsyntax.Attribute, secret bool) bool {
	if attribute == nil {
		return secret
	}
	if secret {
		f.hideWritten(attribute.Expr, true)
	}
	return f.readExpression(attribute.Expr) || secret || callsAny(attribute.Expr, decodes)
}

// readAssignment is readValue for a default or a line of a variables file, which are hidden whole.
func (f *flow) readAssignment(attribute *hclsyntax.Attribute, secret bool) bool {
	if attribute != nil && secret {
		if v, _ := attribute.Expr.Value(nil); !v.IsNull() && !isBool(v) {
			f.hide(attribute.Expr.Range())
		}
	}
	return f.readValue(attribute, secret)
}

func (f *flow) readModule(module *config.Module) {
	// A downloaded module's names are not the user's word on what is secret, but its arguments are.
	named := func(name string) bool { return !module.Downloaded && isSecretName(name) }
	follow := func(secret secrecy, evaluate func(in addr.Module) *trace.Node) {
		for _, in := range f.modules(module) {
			f.backward(evaluate(in), secret)
		}
	}
	for name, variable := range module.Variables {
		secret, given := variable.Sensitive || named(name), false
		if module.Call == nil {
			secret = f.HidesVariable(name)
			given = slices.ContainsFunc(f.config.VarFiles, func(file *config.VarFile) bool { return f.readValue(file.Values[name], false) })
		} else if argument := module.Call.Body.Attributes[name]; argument != nil {
			secret = secret || !module.Call.Module.Downloaded && isSecretName(name)
			given = f.readValue(argument, secret)
		}
		if f.readAssignment(variable.Default, secret) || given {
			follow(secrecyOf(secret, secret && isSecretVariable(name)), func(in addr.Module) *trace.Node { return f.evaluated().Variable(in, name) })
		}
	}
	for name, local := range module.Locals {
		if secret := named(name); f.readValue(local, secret) {
			follow(secrecyOf(false, secret), func(in addr.Module) *trace.Node { return f.evaluated().EvalIn(in, local.Expr) })
		}
	}
	for name, output := range module.Outputs {
		// An output is often sensitive only because a part of it is, so its literals are not searched for.
		if secret := named(name); output.Value != nil && (f.readValue(output.Value, secret) || output.Sensitive) {
			for _, in := range f.modules(module) {
				n := f.evaluated().EvalIn(in, output.Value.Expr)
				if f.backward(n, secrecyOf(false, secret)); n != nil && output.Sensitive {
					f.hideLiterals(n)
				}
			}
		}
	}
	f.readSettings(module)
}

// readSettings reads the blocks whose values no plan holds.
func (f *flow) readSettings(module *config.Module) {
	var bodies []*hclsyntax.Body
	for _, provider := range module.Providers {
		bodies = append(bodies, provider.Body)
	}
	for _, call := range module.Calls {
		if call.Source != nil {
			f.readExpression(call.Source.Expr)
		}
		if call.Child == nil {
			bodies = append(bodies, call.Body)
		}
	}
	if module.Backend != nil {
		bodies = append(bodies, module.Backend.Body)
	}
	for _, block := range module.Resources {
		for _, provisioner := range block.Provisioners {
			bodies = append(bodies, provisioner.Body)
		}
	}
	for _, body := range bodies {
		for _, name := range f.readBody(addr.Resource{}, nil, body) {
			if attribute := body.Attributes[name]; attribute != nil {
				for _, in := range f.modules(module) {
					f.backward(f.evaluated().EvalIn(in, attribute.Expr), secrecyOf(false, isSecretName(name)))
				}
			}
		}
	}
}

func (f *flow) readResource(block *config.Resource) {
	holders := f.readBody(block.Addr, nil, block.Body)
	if block.ForEach != nil {
		f.readExpression(block.ForEach.Expr)
	}
	for _, change := range f.index.OfBlock(block.Addr) {
		for _, mark := range marks(change) {
			if name := mark.Head(); !slices.Contains(holders, name) && slices.Contains(config.Names(block.Body), name) {
				holders = append(holders, name)
			}
		}
	}
	if f.holders[block] = holders; len(holders) == 0 {
		return
	}
	for _, change := range f.instances(block) {
		if body := f.evaluated().Body(change.Addr); body != nil {
			for _, name := range holders {
				f.backwardFromArgument(change, addr.Attr(name), body.Attr(name))
			}
		}
	}
}
