package evidence

import (
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/trace"
)

// A Revision is a version of the configuration, evaluated over what the last apply left.
type Revision struct {
	// Name is what the user calls it: a commit, a ref or a directory.
	Name   string
	Config *config.Config
	World  func() *trace.World

	compare func(file string) *history.Diff
	diffs   map[string]*history.Diff
	// git and reads are nil unless it comes from the history.
	git       *history.Revision
	reads     *recorder
	scopes    map[addr.Resource]*scope
	announced bool
}

// NewRevision makes a Revision. compare is asked at most once for each file, and never gives nil.
func NewRevision(name string, cfg *config.Config, compare func(file string) *history.Diff, world func() *trace.World) *Revision {
	return &Revision{
		Name: name, Config: cfg, World: sync.OnceValue(world),
		compare: compare, diffs: map[string]*history.Diff{}, scopes: map[addr.Resource]*scope{},
	}
}

// Diff compares a file with its present text.
func (r *Revision) Diff(file string) *history.Diff {
	if r.diffs[file] == nil {
		r.diffs[file] = r.compare(file)
	}
	return r.diffs[file]
}

// Tracks reports whether the revision holds a file as it was then. Git does not hold one that is ignored or downloaded.
func (r *Revision) Tracks(file string) bool {
	if r.git != nil {
		return r.git.Tracks(file)
	}
	return r.Diff(file).Tracked
}

// Touches reports whether the present lines differ from the revision's. A nil Revision knows of no change.
func (r *Revision) Touches(at hcl.Range) bool {
	if r == nil || at.Filename == "" {
		return false
	}
	last := at.End.Line
	if at.End.Column == 1 {
		last-- // a text that ends with its line's end does not reach into the next
	}
	return r.Diff(at.Filename).Touches(at.Start.Line, max(last, at.Start.Line))
}

// Declaration finds the block of a resource, or else the call around it that the revision lacks.
// loaded is false where a module on the way is called, but its source is not at hand.
func (r *Revision) Declaration(resource addr.Resource) (block *config.Resource, loaded bool) {
	for in := resource.Module; !in.IsRoot(); {
		parent, name, _ := in.Split()
		if caller := r.Config.Module(parent); caller != nil {
			if call := caller.Calls[name]; call != nil && call.Child == nil {
				return nil, false
			}
			break
		}
		in = parent
	}
	return r.Config.Resource(resource), true
}

// Has reports whether the revision gives an instance, if it can tell.
func (r *Revision) Has(instance addr.Instance) (has, known bool) {
	if has, known = r.calls(instance.Module); !has {
		return false, known
	}
	block, loaded := r.Declaration(instance.Resource)
	if block == nil {
		return false, loaded
	}
	return r.repeats(instance.Module, &block.Meta, instance.Key)
}

func (r *Revision) calls(module addr.Module) (has, known bool) {
	if module.IsRoot() {
		return true, true
	}
	parent, name, key := module.Split()
	if has, known = r.calls(parent); !has {
		return false, known
	}
	caller := r.Config.Module(parent)
	if caller == nil || caller.Calls[name] == nil {
		return false, caller != nil
	}
	return r.repeats(parent, &caller.Calls[name].Meta, key)
}

func (r *Revision) repeats(in addr.Module, meta *config.Meta, key addr.Key) (has, known bool) {
	x := r.World().Expansion(in, meta)
	known = x != nil && x.Known
	return known && x.Has(key), known
}
