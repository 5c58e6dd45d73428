package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/history"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Base is an earlier version of the configuration. Nothing says that it is the one that was
// applied, so it proves an edit only where it gives the stored value.
type Base struct {
	// Name is what the user calls it: a revision or a directory.
	Name   string
	Config *config.Config
	// Diff compares a file with its present text. It is never nil, and is asked once for each file.
	Diff func(file string) *history.Diff
	// Guessed is set where the user did not name it.
	Guessed bool
	// Plan, if set, was made from Config, and gives its inputs.
	Plan *plan.Plan
}

// BaseOf makes a Base of a configuration whose files are at hand.
func BaseOf(name string, old, present *config.Config) *Base {
	return &Base{Name: name, Config: old, Diff: func(file string) *history.Diff {
		return history.Compare(old.Sources[file], present.Sources[file])
	}}
}

// past answers questions about the Base. A nil past knows nothing.
type past struct {
	*Base
	a         *analyzer
	tracer    *trace.Tracer
	diffs     map[string]*history.Diff
	then, now Versions
}

func (a *analyzer) newPast() *past {
	if a.Base == nil {
		return nil
	}
	p := &past{Base: a.Base, a: a, diffs: map[string]*history.Diff{}}
	if p.Plan == nil {
		p.tracer = a.Tracer.Earlier(p.Config)
	} else {
		inputs := *a.Plan
		inputs.Variables = p.Plan.Variables
		p.tracer = trace.New(p.Config, &inputs)
	}
	p.then, p.now = p.versions(), VersionsOf(a.Config, nil)
	return p
}

// world is the base over what the last apply left.
func (p *past) world() *trace.World { return p.tracer.Applied(nil) }

func (p *past) diff(file string) *history.Diff {
	if p.diffs[file] == nil {
		p.diffs[file] = p.Diff(file)
	}
	return p.diffs[file]
}

func (p *past) touches(at hcl.Range) bool {
	return p != nil && at.Filename != "" && p.diff(at.Filename).Touches(at.Start.Line, max(at.End.Line, at.Start.Line))
}

// touched reports whether the suspect's place differs from the base's.
func (p *past) touched(s *invert.Suspect) bool {
	switch {
	case p == nil || s.Kind == invert.Answer:
		return false
	case s.Kind == invert.Removed:
		return p.removal(s) != history.Place{}
	}
	return p.touches(s.At)
}

// removal finds the line of the base that held what a suspect says is gone. It is zero if none did.
func (p *past) removal(s *invert.Suspect) history.Place {
	word, span := s.Name, extent(s)
	if span.Filename == "" {
		return history.Place{}
	}
	var first history.Place
	if text, _ := value.Text(orNull(s.Old)); word == "" {
		word = text
	}
	diff := p.diff(span.Filename)
	for _, removed := range diff.Removed {
		// A line that was edited counts as removed from just before its new form.
		if removed.After >= span.End.Line || removed.After < span.Start.Line && (removed.After+1 != span.Start.Line || !diff.Changed(span.Start.Line)) {
			continue
		}
		place := history.Place{File: span.Filename, Line: removed.Line}
		if strings.Contains(p.Config.Line(span.Filename, removed.Line), word) {
			return place
		}
		first = cmp.Or(first, place)
	}
	if s.Name != "" {
		return history.Place{}
	}
	return first // an element may have been written as any expression
}

// extent is the collection or block from which a suspect is gone.
func extent(s *invert.Suspect) hcl.Range {
	at := s.At
	if holder := s.Node.Range(); holder.Filename == at.Filename && holder.End.Line > at.Start.Line && holder.Start.Line <= at.Start.Line {
		at.End = holder.End
		return at
	}
	if at.End.Line > at.Start.Line {
		return at
	}
	var blocks hclsyntax.Blocks
	for _, call := range s.Module.Calls {
		blocks = append(blocks, call.Block)
	}
	for _, resource := range s.Module.Resources {
		blocks = append(blocks, resource.Block)
	}
	for _, block := range blocks {
		if block != nil && block.TypeRange.Filename == at.Filename && block.Range().ContainsOffset(at.Start.Byte) {
			at.End = block.Range().End
		}
	}
	return at
}

// at evaluates, in a world, the part of an argument that a link is about. It is nil without a block.
func (a *analyzer) at(w *trace.World, ch *instanceChange, path plan.Path) *trace.Node {
	arg := &argument{name: path.Head(), attribute: path.Head()}
	if a.mergesTags(ch.Addr, arg.name) {
		arg.attribute = a.Facts.DefaultTags(ch.Addr.Type).Merged[0]
	}
	if n := a.evaluate(w, ch.Addr, arg); n != nil {
		return n.At(path[1:]...)
	}
	return nil
}

// reproduces reports whether the base gives what was applied, where the present configuration does not.
func (p *past) reproduces(ch *instanceChange, l *link) bool {
	if p == nil {
		return false
	}
	if l.path == nil {
		has, known := p.has(ch)
		return known && has == (ch.Action != plan.Create)
	}
	whole, part := p.a.at(p.world(), ch, l.path[:1]), p.a.at(p.world(), ch, l.path)
	if whole == nil || !part.Value().IsWhollyKnown() || part.Failed() {
		return false
	}
	if observation := l.question.Observation; observation != nil && whole.Value().IsWhollyKnown() && !value.Same(whole.Value(), p.a.at(p.a.applied, ch, l.path[:1]).Value()) {
		if distance := observation.Measure(p.world()); !distance.Unknown && distance.Hard == 0 && (distance.Soft == 0 || !part.Value().IsNull()) {
			return true
		}
	}
	// Another part of the argument may have been pending in the base already.
	return l.stored != cty.NilVal && value.Alike(part.Value(), l.stored) && !value.Same(part.Value(), p.a.at(p.a.applied, ch, l.path).Value())
}

// agrees reports whether the base gives what the present configuration does, where a link is about.
func (p *past) agrees(ch *instanceChange, l *link) bool {
	if p == nil {
		return false
	}
	if l.path == nil {
		has, known := p.has(ch)
		return known && (ch.Action == plan.Create && has || ch.Action == plan.Delete && !has)
	}
	then, now := p.a.at(p.world(), ch, l.path), p.a.at(p.a.applied, ch, l.path)
	return then != nil && now != nil && then.Value().IsWhollyKnown() && value.Same(then.Value(), now.Value()) && p.knows(now)
}

// has reports whether the base gives an instance, if it can tell.
func (p *past) has(ch *instanceChange) (has, known bool) {
	for _, l := range steps(ch.Addr) {
		meta, loaded := p.meta(l)
		if !loaded || meta == nil {
			return false, loaded
		}
		x := p.world().Expansion(l.in, meta)
		if x == nil || !x.Known || !x.Has(l.key) {
			return false, x != nil && x.Known
		}
	}
	return true, true
}

// meta finds a step's block in the base. loaded is false where its module is not at hand.
func (p *past) meta(l level) (meta *config.Meta, loaded bool) {
	module := p.Config.Module(l.in)
	if module == nil {
		return nil, false
	}
	for name, call := range module.Calls {
		if "module."+name == l.name {
			return &call.Meta, true
		}
	}
	for resource, block := range module.Resources {
		if localName(resource) == l.name {
			return &block.Meta, true
		}
	}
	return nil, true
}

// confirms reports whether the base gives what was applied, and the suspect's line is what changed since.
func (p *past) confirms(ch *instanceChange, l *link, best *invert.Suspect) bool {
	return p.touched(best) && !slices.ContainsFunc(l.question.Rivals, p.touched) && p.reproduces(ch, l)
}

// knows reports whether the base holds the old text of all that a value is made from. Git does not
// hold an ignored file, a downloaded module or a value from the command line.
func (p *past) knows(n *trace.Node) bool {
	for _, literal := range n.Literals() {
		if file := literal.Range().Filename; file != "" && !p.diff(file).Tracked && !p.pinnedFile(file) {
			return false
		}
	}
	return p.Plan != nil || !slices.ContainsFunc(n.Sources(), func(source *trace.Source) bool { return source.Kind == trace.Input })
}

// unedited reports whether the base gives an argument the value that it has now.
func (p *past) unedited(ch *instanceChange, arg *argument) bool {
	if p == nil || p.Guessed || p.Plan != nil {
		return false
	}
	n := p.a.evaluate(p.world(), ch.Addr, arg)
	return n != nil && value.Same(n.Value(), arg.old.Value()) && p.knows(arg.old)
}

// edited reports whether the base gives an argument another value than it has now.
func (p *past) edited(ch *instanceChange, arg *argument) bool {
	if p == nil {
		return false
	}
	n := p.a.evaluate(p.world(), ch.Addr, arg)
	return n != nil && n.Value().IsWhollyKnown() && !value.Same(n.Value(), arg.old.Value())
}
