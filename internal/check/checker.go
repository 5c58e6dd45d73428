package check

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/trace"
)

// checker holds a configuration, with the indexes that rules share. Its lists are in the
// order of the source, so that findings come out the same on every run.
type checker struct {
	config *config.Config
	facts  *facts.Facts
	graph  *graph.Graph
	tracer *trace.Tracer
	// static takes the root's inputs from its files and defaults; open leaves them unknown.
	static, open *trace.World

	modules       []*config.Module
	managed, data []*config.Resource
	blocks        map[addr.Resource]*config.Resource
	byType        map[string][]*config.Resource

	views  map[blockInWorld][]view
	bodies map[instanceInWorld]*trace.Node
	inputs map[*config.Resource][]input
	names  map[attributeInWorld]map[string][]view
	holds  func() []hold

	createFirst func() lifecycle.CreateFirst
}

func newChecker(cfg *config.Config, known *facts.Facts, g *graph.Graph, tracer *trace.Tracer) *checker {
	s := &checker{
		config: cfg, facts: known, graph: g, tracer: tracer, static: tracer.Static(), open: tracer.Open(),
		blocks: map[addr.Resource]*config.Resource{}, byType: map[string][]*config.Resource{},
		views: map[blockInWorld][]view{}, bodies: map[instanceInWorld]*trace.Node{}, inputs: map[*config.Resource][]input{},
		names: map[attributeInWorld]map[string][]view{},
	}
	s.holds = sync.OnceValue(s.findHolds)
	s.createFirst = sync.OnceValue(func() lifecycle.CreateFirst { return lifecycle.SpreadCreateFirst(cfg, s.graph.Upstream) })
	s.add(cfg.Root)
	return s
}

func (s *checker) add(module *config.Module) {
	s.modules = append(s.modules, module)
	for _, block := range resources(module) {
		s.blocks[block.Addr] = block
		switch block.Addr.Mode {
		case addr.Managed:
			s.managed, s.byType[block.Addr.Type] = append(s.managed, block), append(s.byType[block.Addr.Type], block)
		case addr.Data:
			s.data = append(s.data, block)
		case addr.Ephemeral:
		}
	}
	for _, call := range sorted(module.Calls) {
		if call.Child != nil {
			s.add(call.Child)
		}
	}
}

func resources(module *config.Module) []*config.Resource {
	return slices.SortedFunc(maps.Values(module.Resources), func(a, b *config.Resource) int { return compareRanges(a.Header, b.Header) })
}

// sorted returns a map's values in the order of their names.
func sorted[V any](byName map[string]V) []V {
	values := make([]V, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}

func callAddress(call *config.Call) string {
	return call.Module.Addr.Child(call.Name, addr.Key{}).String()
}

// at starts a finding in a resource block.
func at(block *config.Resource, where hcl.Range, related ...hcl.Range) Finding {
	return Finding{Address: block.Addr.String(), Module: block.Module, Range: where, Related: related}
}

// argument is an argument as written in a block, at any depth.
type argument struct {
	*hclsyntax.Attribute
	names []string
}

func (a argument) pattern() string { return joined(a.names) }

// holds reports whether this is the argument at pattern, or one that it lies in.
func (a argument) holds(pattern string) bool { return strings.HasPrefix(pattern+".", a.pattern()+".") }

// arguments lists a body's arguments and those of its nested blocks.
func arguments(body *hclsyntax.Body, outer ...string) []argument {
	var found []argument
	for _, attribute := range sorted(body.Attributes) {
		found = append(found, argument{attribute, append(slices.Clip(outer), attribute.Name)})
	}
	for _, block := range body.Blocks {
		for _, inner := range config.Contents(block) {
			found = append(found, arguments(inner, append(slices.Clip(outer), config.BlockName(block))...)...)
		}
	}
	return found
}

// written returns where the block sets the argument or nested block at pattern, or what holds it.
func written(block *config.Resource, pattern string) (hcl.Range, bool) {
	for _, nested := range block.Body.Blocks {
		if config.BlockName(nested) == pattern {
			return nested.DefRange(), true
		}
	}
	if attribute := attributeAt(block, pattern); attribute != nil {
		return attribute.SrcRange, true
	}
	return block.Header, false
}

// attributeAt returns the first argument that is, or holds, the one at pattern.
func attributeAt(block *config.Resource, pattern string) *hclsyntax.Attribute {
	if !strings.Contains(pattern, ".") {
		return block.Body.Attributes[pattern]
	}
	for _, a := range arguments(block.Body) {
		if a.holds(pattern) {
			return a.Attribute
		}
	}
	return nil
}

func split(pattern string) []string { return strings.Split(pattern, ".") }

func joined(names []string) string { return strings.Join(names, ".") }

// addressed is a resource, a data source or a module call.
type addressed struct {
	*config.Meta
	address string
}

func (s *checker) metas() []addressed {
	var found []addressed
	for _, module := range s.modules {
		for _, block := range resources(module) {
			found = append(found, addressed{&block.Meta, block.Addr.String()})
		}
		for _, call := range sorted(module.Calls) {
			found = append(found, addressed{&call.Meta, callAddress(call)})
		}
	}
	return found
}

// text returns what is written in a range.
func (s *checker) text(where hcl.Range) string {
	return string(where.SliceBytes(s.config.Sources[where.Filename]))
}
