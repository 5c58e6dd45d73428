package evidence

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/history"
)

// A scope is the files of one revision in which an edit could alter what a block gives. It follows
// every reference that is written, so it may hold too much, but never too little.
type scope struct {
	revision *Revision
	// throughResources is set where the plan lacks unchanged values, so that other blocks must give them.
	throughResources bool
	files            map[string]bool
	siblings         map[string]func(name string) bool
	seen             map[hclsyntax.Node]map[*config.Module]bool

	// own and lacked list the commits that changed the files. They hold while the revision has read no more files.
	own, lacked *commits
	read        int
}

// scopeOf gives the scope of a block, or with the zero address that of all modules.
func (h *History) scopeOf(r *Revision, resource addr.Resource) *scope {
	resource = resource.Static()
	if s := r.scopes[resource]; s != nil {
		return s
	}
	s := &scope{
		revision: r, throughResources: h.plan.Partial(), files: map[string]bool{},
		siblings: map[string]func(string) bool{".": config.AltersSiblings}, seen: map[hclsyntax.Node]map[*config.Module]bool{},
	}
	r.scopes[resource] = s
	block := r.Config.Resource(resource)
	if block != nil {
		s.resource(block)
		if provider := block.Provider; provider != nil {
			s.follow(provider.Module, provider.Header, provider.Body)
		}
	}
	for _, module := range r.Config.Modules() {
		// A block that is gone may have been in any file.
		if block == nil && (resource == addr.Resource{} || module.Addr.Contains(resource.Module)) {
			s.anyFileOf(module)
			s.caller(module)
		}
	}
	// So may a provider block, which can give default tags.
	if block != nil && block.Provider == nil && h.facts.DefaultTags(resource.Type) != nil {
		s.anyFileOf(r.Config.Root)
	}
	return s
}

func (s *scope) anyFileOf(module *config.Module) {
	s.siblings[module.Dir] = func(name string) bool { return config.IsModuleFile(name) || config.AltersSiblings(name) }
}

func (s *scope) resource(block *config.Resource) {
	s.repeated(&block.Meta)
	s.follow(block.Module, block.Header, block.Body)
	s.caller(block.Module)
}

func (s *scope) repeated(meta *config.Meta) {
	s.files[meta.Header.Filename] = true
	for _, attribute := range []*hclsyntax.Attribute{meta.Count, meta.ForEach, meta.Enabled} {
		s.attribute(meta.Module, attribute)
	}
}

func (s *scope) caller(module *config.Module) {
	for ; module.Call != nil; module = module.Call.Module {
		if s.repeated(&module.Call.Meta); s.siblings[module.Dir] == nil {
			s.siblings[module.Dir] = config.AltersSiblings
		}
	}
}

func (s *scope) attribute(in *config.Module, attribute *hclsyntax.Attribute) {
	if attribute != nil {
		s.follow(in, attribute.SrcRange, attribute.Expr)
	}
}

func (s *scope) follow(in *config.Module, at hcl.Range, node hclsyntax.Node) {
	if s.files[at.Filename] = true; s.seen[node][in] {
		return
	}
	if s.seen[node] == nil {
		s.seen[node] = map[*config.Module]bool{}
	}
	s.seen[node][in] = true
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		if expr, refers := node.(*hclsyntax.ScopeTraversalExpr); refers {
			if reference, ok := addr.ParseReference(expr.Traversal); ok {
				s.reference(in, reference)
			}
		}
		return nil
	})
}

func (s *scope) reference(in *config.Module, to addr.Reference) {
	switch to.Kind {
	case addr.ToLocal:
		s.attribute(in, in.Locals[to.Name])
	case addr.ToVariable:
		if variable := in.Variables[to.Name]; variable != nil {
			s.files[variable.Header.Filename] = true
		}
		if in.Call != nil {
			s.attribute(in.Call.Module, in.Call.Body.Attributes[to.Name])
		}
	case addr.ToModule:
		s.outputs(in.Calls[to.Name], to.Attribute())
	case addr.ToResource:
		if block := in.Resources[to.Resource(in.Addr)]; block != nil && (to.Mode != addr.Managed || s.throughResources) {
			s.resource(block)
		}
	}
}

// outputs follows the named output of a call, or with no name all of them.
func (s *scope) outputs(call *config.Call, name string) {
	if call == nil {
		return
	}
	if s.repeated(&call.Meta); call.Child == nil {
		return
	}
	s.caller(call.Child)
	for _, output := range call.Child.Outputs {
		if output.Name == name || call.Child.Outputs[name] == nil {
			s.attribute(call.Child, output.Value)
		}
	}
}

// selection adds the variables files, templates and the like that the revision has read so far.
func (s *scope) selection() history.Scope {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(s.files)), maps.Keys(s.revision.reads.names))
	return history.Scope{Paths: paths, Siblings: s.siblings}
}
