package fix

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/hazard"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/purpose"
	"github.com/tfblame/tfblame/internal/secret"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/trial"
)

// Analysis is a configuration and what is known of its plan. For findings, Plan is nil.
type Analysis struct {
	Plan    *plan.Plan
	Config  *config.Config
	Facts   *facts.Facts
	Graph   *graph.Graph
	Index   *index.Index
	Causes  []*cause.Cause
	Hazards []hazard.Hazard
	Secrets *secret.Masker
	// Warnings say what the analysis lacks.
	Warnings []string
}

// AnalysisOf takes what a fix needs from an explained plan that has a configuration.
func AnalysisOf(a *explain.Analysis) *Analysis {
	return &Analysis{a.Plan, a.Config, a.Facts, a.Graph, a.Index, a.Causes, a.Hazards, a.Secrets, a.Warnings}
}

// Unplanned returns the analysis of a configuration that has no plan.
func Unplanned(cfg *config.Config, known *facts.Facts) *Analysis {
	return &Analysis{Config: cfg, Facts: known, Graph: graph.New(cfg), Index: index.New(nil, known), Secrets: secret.New(cfg, nil, known)}
}

// A stack is an Analysis with the indexes that candidates are built from.
type stack struct {
	*Analysis
	tracer  *trace.Tracer
	world   *trace.World
	causes  map[*plan.Change][]*cause.Cause
	starts  map[startKey][]cause.Start
	purpose *purpose.Stack
	editor  *edit.Editor

	// These are filled on first use.
	renames     *refactor
	bodies      map[string]*hclsyntax.Body
	moduleFiles map[*config.Module][]*hclsyntax.Body
	references  map[*config.Module]map[string][]use
	parents     map[string]map[nodeKey]hclsyntax.Node
	jobs        map[argumentOf]*config.Resource
	fed         map[hcl.Range][]argumentOf
}

// argumentOf is a top-level argument of an instance.
type argumentOf struct {
	instance addr.Instance
	name     string
}

func newStack(analysis *Analysis) *stack {
	s := &stack{
		Analysis: analysis, editor: edit.NewEditor(analysis.Config.Sources), tracer: trace.New(analysis.Config, analysis.Plan), bodies: map[string]*hclsyntax.Body{},
		causes: map[*plan.Change][]*cause.Cause{}, starts: map[startKey][]cause.Start{},
		parents:     map[string]map[nodeKey]hclsyntax.Node{},
		moduleFiles: map[*config.Module][]*hclsyntax.Body{}, references: map[*config.Module]map[string][]use{}, jobs: map[argumentOf]*config.Resource{},
	}
	if s.Plan == nil {
		s.world = s.tracer.Static()
	} else {
		s.world = s.tracer.Planned()
		s.indexCauses()
	}
	s.purpose = &purpose.Stack{Plan: s.Plan, Config: s.Config, Facts: s.Facts, Graph: s.Graph, Index: s.Index, Tracer: s.tracer, World: s.world}
	return s
}

func (s *stack) indexCauses() {
	for _, c := range s.Causes {
		for _, change := range c.Changes {
			s.causes[change] = append(s.causes[change], c)
		}
		for _, start := range c.Starts {
			key := startKey{c, start.Change.Addr}
			s.starts[key] = append(s.starts[key], start)
		}
	}
}

// fedBy lists the arguments whose value the expression at a range goes into.
func (s *stack) fedBy(at hcl.Range) []argumentOf {
	if s.fed == nil {
		s.fed = map[hcl.Range][]argumentOf{}
		for _, change := range s.Index.Current() {
			instance := change.Addr
			if body := s.world.Body(instance); body != nil {
				for _, key := range body.Keys() {
					name, _ := key.Name()
					s.noteFeeders(body.Member(key), argumentOf{instance, name})
				}
			}
		}
	}
	return s.fed[at]
}

func (s *stack) noteFeeders(node *trace.Node, fed argumentOf) {
	for possible := range node.Possibilities() {
		if possible.Expr != nil {
			at := possible.Expr.Range()
			if known := s.fed[at]; len(known) == 0 || known[len(known)-1] != fed {
				s.fed[at] = append(known, fed)
			}
		}
	}
}

// block returns the block of a resource, or nil if there is none in Terraform's own syntax.
func (s *stack) block(resource addr.Resource) *config.Resource {
	if block := s.Config.Resource(resource); block != nil && block.Block != nil {
		return block
	}
	return nil
}

// text is the source of a range.
func (s *stack) text(at hcl.Range) string {
	return string(at.SliceBytes(s.Config.Sources[at.Filename]))
}

// files returns the parsed files of a module, by name.
func (s *stack) files(module *config.Module) []*hclsyntax.Body {
	if bodies, known := s.moduleFiles[module]; known {
		return bodies
	}
	var names []string
	for name := range s.Config.Sources {
		if isNative(name) && s.runName(module, name) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var bodies []*hclsyntax.Body
	for _, name := range names {
		if body := s.file(name); body != nil {
			bodies = append(bodies, body)
		}
	}
	s.moduleFiles[module] = bodies
	return bodies
}

// isNative reports whether the file is part of a module, in Terraform's own syntax.
func isNative(name string) bool { return path.Ext(name) == ".tf" || path.Ext(name) == ".tofu" }

func isVarFile(name string) bool { return path.Ext(name) == ".tfvars" }

// file returns a parsed source file, or nil if it is no HCL.
func (s *stack) file(name string) *hclsyntax.Body {
	if _, parsed := s.bodies[name]; !parsed {
		s.bodies[name], _ = config.Parse(name, s.Config.Sources[name])
	}
	return s.bodies[name]
}

// downloaded reports whether the file belongs to a module that init or Terragrunt fetched.
func (s *stack) downloaded(file string) bool {
	return config.InSource(file) || slices.ContainsFunc(s.Config.Modules(), func(m *config.Module) bool {
		return m.Downloaded && s.runName(m, file) != ""
	})
}

// runName returns the name by which Terraform knows a file of the module, or "" for any other file.
// Under Terragrunt it runs on copies, and the configuration names the originals.
func (s *stack) runName(module *config.Module, file string) string {
	if name := path.Join(module.Dir, path.Base(file)); s.Config.FileName(name) == file {
		return name
	}
	return ""
}

// asRun gives edited files the names by which Terraform knows them.
func (s *stack) asRun(files trial.Files) trial.Files {
	renamed := trial.Files{}
	for file, text := range files {
		for _, module := range s.Config.Modules() {
			if name := s.runName(module, file); name != "" {
				renamed[name] = text
			}
		}
	}
	return renamed
}

// anchor returns a top-level block of the module after which new blocks about the instance can go.
func (s *stack) anchor(module *config.Module, about addr.Resource) (hcl.Range, bool) {
	if block := s.block(about); block != nil && block.Module == module {
		return block.Block.Range(), true
	}
	for at := s.Config.Module(about.Module); at != nil && at.Call != nil; at = at.Call.Module {
		if at.Call.Module == module && at.Call.Block != nil {
			return at.Call.Block.Range(), true
		}
	}
	for _, body := range s.files(module) {
		if len(body.Blocks) > 0 {
			return body.Blocks[len(body.Blocks)-1].Range(), true
		}
	}
	return hcl.Range{}, false
}

// atLeast reports whether the plan was made by version 1.minor or later.
func (s *stack) atLeast(minor int) bool {
	return s.Plan.Version == "" || s.Plan.AtLeast(fmt.Sprintf("1.%d", minor))
}

// freeName returns the name, with a number added if need be.
func freeName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// freeResourceName returns a name that no resource of the type has in the module.
func freeResourceName(module *config.Module, typeName, name string) string {
	return freeName(name, func(name string) bool {
		return module.Resources[addr.Resource{Module: module.Addr, Type: typeName, Name: name}] != nil
	})
}

// noun is a type without its provider: "subnet".
func noun(typeName string) string {
	if _, rest, found := strings.Cut(typeName, "_"); found {
		return rest
	}
	return typeName
}

// local is how a resource is named inside its own module.
func local(resource addr.Resource) string {
	resource.Module = addr.Module{}
	return resource.String()
}

func repeated(meta *config.Meta) bool { return meta.Count != nil || meta.ForEach != nil }

// acts reports whether the change does something to a managed object.
func acts(change *plan.Change) bool {
	return change != nil && change.Addr.Mode == addr.Managed && change.Action != plan.NoOp
}
