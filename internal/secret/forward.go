package secret

import (
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// forward finds the arguments of an instance that are made from secrets. Terraform does the same
// for what it knows to be sensitive, but not for what is so by its name, and not in plan text.
func (f *flow) forward(instance addr.Instance) {
	if !f.forwarded || f.followed[instance] {
		return
	}
	block := f.config.Resource(instance.Resource)
	if block == nil || len(f.carryingArguments(block)) == 0 {
		return
	}
	f.followed[instance] = true
	if body := f.evaluated().Body(instance); body != nil {
		change := f.change(instance)
		for _, name := range f.carryingArguments(block) {
			f.forwardTo(addr.Attr(name), body.Attr(name), func(path addr.Path) { f.derive(change, path) })
		}
	}
}

func (f *flow) forwardOutputs() {
	if f.plan == nil {
		return
	}
	for _, change := range f.plan.Outputs {
		output := f.config.Root.Outputs[change.Name]
		if change.Action == plan.NoOp || output == nil || output.Value == nil || !f.carries(f.config.Root, output.Value.Expr) {
			continue
		}
		f.forwardTo(nil, f.evaluated().EvalIn(addr.Module{}, output.Value.Expr), func(path addr.Path) {
			f.learnBothSides(value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...))
		})
	}
}

// forwardTo calls found with the path of each part of a value that is made from a secret.
func (f *flow) forwardTo(path addr.Path, n *trace.Node, found func(addr.Path)) {
	switch {
	case n == nil || n.IsNull():
	case n.IsCollection():
		for _, key := range n.Keys() {
			f.forwardTo(path.With(key), n.Member(key), found)
		}
	case n.Sensitive() || !isBool(n.Value()) && f.madeFromSecret(n):
		f.learn(n.Value())
		found(path)
	}
}

func (f *flow) madeFromSecret(n *trace.Node) (made bool) {
	n.Walk(func(at *trace.Node, deciding bool) {
		switch source := at.Source; {
		case made || deciding:
		case at.Op != trace.OpSource:
			made = at.Op != trace.OpCollection && at.Expr != nil && f.secrets[at.Expr.Range()]
		case source.Kind == trace.Input:
			made = f.HidesVariable(source.Name) || slices.ContainsFunc(source.Path, isSecretKey)
		case source.Kind == trace.Attribute && len(source.Path) > 0:
			names := source.Path.Names()
			made = f.certainlySecret(source.Instance.Resource, source.Path) || slices.ContainsFunc(f.derivedPaths(source.Instance), names.Overlaps)
		case source.Kind == trace.Unloaded:
			made = slices.ContainsFunc(source.Path, isSecretKey)
		}
	})
	return made
}

// derive records that the part of an object at a path is secret, and so any attribute that mirrors it.
func (f *flow) derive(change *plan.Change, path addr.Path) {
	paths := []addr.Path{path}
	for mirror, argument := range f.facts.Traits(change.Addr.TypeName()).Mirrors {
		if argument == path.Head() {
			paths = append(paths, slices.Concat(addr.Attr(mirror), path[1:]))
		}
	}
	for _, path := range paths {
		names := path.Names()
		if !slices.ContainsFunc(f.derived[change.Addr], names.HasPrefix) {
			f.derived[change.Addr] = append(f.derived[change.Addr], names)
		}
		// At an index the old object may hold any other element.
		if len(names) < len(path) {
			continue
		}
		f.learnBothSides(value.At(change.Before.Value(), path...), value.At(change.After.Value(), path...))
		if drift := f.index.Drift(change.Addr); drift != nil {
			f.learn(value.At(drift.Before.Value(), path...))
		}
	}
}
