package trace

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// A module is one module instance in one world.
type module struct {
	world  *World
	config *config.Module
	addr   addr.Module
	parent *module
	env    *env
	// memo is keyed by the declaration that was evaluated.
	memo       map[any]*Node
	expansions map[*config.Meta]*Expansion
	unused     map[addr.ReferenceKind][]*Node
}

func (w *World) module(at addr.Module) *module {
	if m, ok := w.modules[at]; ok {
		return m
	}
	m := &module{world: w, config: w.tracer.config.Root, addr: at, memo: map[any]*Node{}}
	m.env = &env{module: m}
	if !at.IsRoot() {
		outer, name, _ := at.Split()
		if m.parent = w.module(outer); m.parent == nil {
			return nil
		}
		call := m.parent.config.Calls[name]
		if call == nil || call.Child == nil {
			return nil
		}
		m.config = call.Child
	}
	w.modules[at] = m
	return m
}

// remember evaluates a declaration once. One that needs its own value meets an error.
func remember[D comparable](m *module, declaration D, evaluate func() *Node) *Node {
	n, started := m.memo[declaration]
	switch {
	case started && n == nil:
		return m.env.failure(nil)
	case !started:
		m.memo[declaration] = nil
		n = evaluate()
		m.memo[declaration] = n
	}
	return n
}

func (m *module) block(mode addr.Mode, kind, name string) *config.Resource {
	return m.config.Block(mode, kind, name)
}

func (e *env) reference(expr *hclsyntax.ScopeTraversalExpr) *Node {
	root := expr.Traversal.RootName()
	for at := e; at != nil; at = at.outer {
		if at.symbol == root {
			return e.traverse(expr, at.bound, expr.Traversal[1:])
		}
	}
	reference, _ := addr.ParseReference(expr.Traversal)
	named := e.named(expr, reference)
	if named == nil {
		return e.failure(expr)
	}
	return e.traverse(expr, named, reference.Rest)
}

// named evaluates what a reference names, or gives nil if there is no such thing.
func (e *env) named(expr hclsyntax.Expression, reference addr.Reference) *Node {
	switch name := reference.Name; reference.Kind {
	case addr.ToVariable:
		return e.variable(name)
	case addr.ToLocal:
		return e.local(name)
	case addr.ToModule:
		return e.called(name)
	case addr.ToPath:
		return e.path(expr, name)
	case addr.ToTerraform:
		if workspace := e.world.tracer.plan.Workspace; name == "workspace" && workspace != "" {
			return Fixed(cty.StringVal(workspace))
		}
		return e.opaque(expr).marked(unsure)
	case addr.ToResource:
		if reference.Mode == addr.Ephemeral {
			return e.opaque(expr).marked(unsure | sensitive)
		}
		return e.resource(reference.Mode, reference.Type, name)
	}
	return nil
}

func (e *env) path(expr hclsyntax.Expression, name string) *Node {
	switch name {
	case "module":
		return Fixed(cty.StringVal(cmp.Or(e.config.Dir, ".")))
	case "root":
		return Fixed(cty.StringVal("."))
	}
	return e.external(expr, &Source{Kind: Environment, Name: "path." + name}, value.Unknown).marked(unsure)
}

func (m *module) local(name string) *Node {
	attribute := m.config.Locals[name]
	if attribute == nil {
		return nil
	}
	return remember(m, attribute, func() *Node { return m.env.eval(attribute.Expr) })
}

func (m *module) called(name string) *Node {
	call := m.config.Calls[name]
	if call == nil {
		return nil
	}
	return remember(m, call, func() *Node {
		expansion := m.expansion(&call.Meta)
		outputs := func(key addr.Key) *Node { return m.outputs(call, key) }
		return m.collect(&call.Meta, expansion.Keys, expansion, outputs)
	})
}

// outputs are lazy, since one output of a module may feed one of its inputs.
func (m *module) outputs(call *config.Call, key addr.Key) *Node {
	child := m.world.module(m.addr.Child(call.Name, key))
	if child == nil {
		source := &Source{Kind: Unloaded, Name: "module." + call.Name, At: call.Header}
		return m.env.external(nil, source, value.Unknown).marked(unsure)
	}
	b := &Collection{Named: true}
	for name, output := range child.config.Outputs {
		b.Entries = append(b.Entries, Entry{Name: name, lazy: func() *Node { return child.output(output) }})
	}
	return m.env.collection(nil, b)
}

func (m *module) output(output *config.Output) *Node {
	return remember(m, output, func() *Node {
		if output.Value == nil {
			return m.env.failure(nil)
		}
		n := m.env.eval(output.Value.Expr)
		if output.Sensitive {
			return m.env.pass(nil, n).marked(sensitive)
		}
		return n
	})
}

// collect gives a block's instances as a reference to it sees them. The expansion may be nil.
func (m *module) collect(meta *config.Meta, keys []addr.Key, expansion *Expansion, instance func(addr.Key) *Node) *Node {
	if meta.Count == nil && meta.ForEach == nil {
		if meta.Enabled != nil && len(keys) == 0 {
			return m.env.choose(nil, Fixed(value.Null), &Choice{Condition: m.env.eval(meta.Enabled.Expr)})
		}
		return instance(addr.Key{})
	}
	b := &Collection{Named: meta.ForEach != nil}
	for _, key := range keys {
		name, _ := key.Name()
		b.Entries = append(b.Entries, Entry{Name: name, lazy: func() *Node { return instance(key) }})
	}
	switch {
	case expansion == nil:
	case !expansion.Known:
		b.uniform, b.Inputs = true, []*Node{expansion.Node}
	case b.Named:
		b.Bases, b.Rekeyed = []*Node{expansion.Node}, !expansion.Node.IsMapping()
		for i := range b.Entries {
			b.Entries[i].From = expansion.Element(keys[i])
			b.Entries[i].Label = expansion.Node.Label(b.Entries[i].From.Key)
		}
	default:
		b.Inputs, b.Counted = []*Node{expansion.Node}, true
	}
	return m.env.collection(nil, b)
}
