package cause

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

const (
	// maxRounds bounds how long a chain of renamed blocks, each referring to the last, is paired.
	maxRounds = 12
	// maxCandidates bounds how many old objects one new one is compared with.
	maxCandidates = 40
)

// pairAddresses finds the objects that are deleted under one address and created under another.
// Each round's pairs let the next see through references to them.
func (a *analyzer) pairAddresses() {
	a.pairShifts()
	var created []*subject
	gone := newShelf()
	for _, s := range a.subjects {
		switch {
		case s.Deposed != "" || a.moved[s.Addr] != nil:
		case s.Action == plan.Create && a.drift[s.Addr] == nil:
			created = append(created, s)
		case s.Action == plan.Delete:
			gone.add(s)
		}
	}
	for range maxRounds {
		count := len(a.renames)
		for _, s := range created {
			if a.moved[s.Addr] != nil {
				continue
			}
			if old := a.sameObject(s, gone); old != nil {
				a.renames[s.Addr] = old.Addr
				a.move(old, s)
			}
		}
		a.pairAlong(created)
		if len(a.renames) == count || a.Config == nil {
			return
		}
		a.applied = a.Tracer.Applied(maps.Clone(a.renames))
	}
}

// pairAlong pairs the rest of a block or a module whose old name is gone, once some of its objects
// are known to have moved. Their values need not agree.
func (a *analyzer) pairAlong(created []*subject) {
	formerly := map[string]string{}
	for _, s := range created {
		if from, renamed := a.renames[s.Addr]; renamed {
			old, now := steps(from), steps(s.Addr)
			for len(old) > 1 && len(now) > 1 && old[len(old)-1].name == now[len(now)-1].name && old[len(old)-1].key == now[len(now)-1].key {
				old, now = old[:len(old)-1], now[:len(now)-1]
			}
			formerly[now[len(now)-1].String()] = old[len(old)-1].String()
		}
	}
	for _, s := range created {
		for _, step := range steps(s.Addr) {
			prefix, renamed := formerly[step.String()]
			if !renamed || a.moved[s.Addr] != nil {
				continue
			}
			from, _ := addr.ParseInstance(prefix + strings.TrimPrefix(s.Addr.String(), step.String()))
			if old := a.byAddr[from]; old != nil && old.Action == plan.Delete && old.block == nil && a.moved[from] == nil {
				a.renames[s.Addr] = from
				a.move(old, s)
			}
		}
	}
}

// A shelf finds old objects by the values that they hold.
type shelf struct {
	byType  map[string][]*subject
	byValue map[[3]string][]*subject
}

func newShelf() *shelf { return &shelf{map[string][]*subject{}, map[[3]string][]*subject{}} }

func (f *shelf) add(s *subject) {
	f.byType[s.Addr.Type] = append(f.byType[s.Addr.Type], s)
	for key, member := range value.Members(s.Before.Value()) {
		name, _ := key.Name()
		at := [3]string{s.Addr.Type, name, value.Render(member)}
		f.byValue[at] = append(f.byValue[at], s)
	}
	at := [3]string{s.Addr.Type, "", s.Addr.Key.String() + s.Addr.Name}
	f.byValue[at] = append(f.byValue[at], s)
}

// like returns the objects that share the rarest of the new one's values, or its name and key.
func (f *shelf) like(s *subject) []*subject {
	rarest := f.byType[s.Addr.Type]
	if len(rarest) <= maxCandidates {
		return rarest
	}
	consider := func(name, text string) {
		if list := f.byValue[[3]string{s.Addr.Type, name, text}]; len(list) > 0 && len(list) < len(rarest) {
			rarest = list
		}
	}
	consider("", s.Addr.Key.String()+s.Addr.Name)
	for key, member := range value.Members(s.After.Value()) {
		name, _ := key.Name()
		consider(name, value.Render(member))
	}
	return rarest[:min(len(rarest), maxCandidates)]
}

// sameObject returns the deleted object that the new instance's configuration describes, or nil.
func (a *analyzer) sameObject(s *subject, gone *shelf) *subject {
	var best *subject
	least, nearest := 0, 0.0
	candidates := gone.like(s)
	for _, old := range candidates {
		if a.moved[old.Addr] != nil {
			continue
		}
		mismatches, ok := a.resembles(s, old, len(candidates) == 1)
		likeness := value.Resemblance(s.Addr.String(), old.Addr.String())
		if ok && (best == nil || mismatches < least || mismatches == least && likeness > nearest) {
			best, least, nearest = old, mismatches, likeness
		}
	}
	return best
}

// resembles reports whether a new instance is the old object, and in how many arguments it was also
// edited. An edit is allowed only where no other object is in question and the edit would be an update.
func (a *analyzer) resembles(s, old *subject, sole bool) (edits int, ok bool) {
	var body *trace.Node
	if a.applied != nil {
		body = a.applied.Body(s.Addr)
	}
	before, matches := old.Before.Value(), 0
	for key, after := range value.Members(s.After.Value()) {
		name, _ := key.Name()
		stored := value.At(before, key)
		same := value.Alike(stored, after) || !after.IsWhollyKnown() && body == nil
		set := body == nil || !body.Attr(name).Value().IsNull()
		if body != nil && !same {
			n := body.Attr(name)
			if n.Failed() {
				return 0, false
			}
			same = !slices.ContainsFunc(trace.Mismatches(n, stored, after), func(m trace.Mismatch) bool {
				path := slices.Concat(plan.Path{key}, m.Path)
				unset := m.Kind == trace.Unset && (len(m.Path) > 0 || !a.couldBeSet(s, path, m)) || leftToProvider(m.Node, value.At(after, m.Path...))
				return !unset && !s.ignores(path) && !a.blurred(old, path, m)
			})
		}
		switch {
		case a.mergesTags(s.Addr, name) && !set:
		case same && set && !value.Empty(after):
			matches++
		case !same && (a.Facts.ForcesReplacement(s.Addr.Type, name) || name == "name"):
			return 0, false
		case !same:
			edits++
		}
	}
	if body == nil && matches == 0 {
		return 0, false
	}
	return edits, edits == 0 || sole && a.Facts.Probed(s.Addr.Type) && matches >= 2*edits && s.Addr.Static() != old.Addr.Static()
}

// move files a pair under the cause at the outermost step in which the two addresses differ.
func (a *analyzer) move(old, s *subject) {
	c := &Cause{Kind: Address, At: s.header(), Advice: "add a moved block (tfblame fix)"}
	from, to := old.Addr.Resource.Static().String(), s.Addr.Resource.Static().String()
	c.Summary = from + " is now " + to + ", so the same object is destroyed and created again"
	if module := divergingCall(old.Addr.Module, s.Addr.Module); !module.IsRoot() && a.call(module) != nil {
		call := a.call(module)
		switch {
		case old.Addr.Module.Static() == s.Addr.Module.Static():
			c.At, c.Summary = repeater(&call.Meta), "The instances of "+module.Static().String()+" have new keys, so the same objects are destroyed and created again"
		case old.Addr.Name == s.Addr.Name && a.Config.Module(old.Addr.Module) == nil, s.block != nil && s.block.Module.Downloaded:
			c.At, c.Summary = call.Header, "Objects have moved into "+module.Static().String()+", so they are destroyed and created again"
		default:
			c.Alternatives = append(c.Alternatives, call.Header)
		}
	} else if from == to && s.block != nil {
		c.At, c.Summary = repeater(&s.block.Meta), "The instances of "+to+" have new keys, so the same objects are destroyed and created again"
	}
	if s.block != nil && a.upgraded(s.block.Module) && old.Addr.Module.Static() == s.Addr.Module.Static() {
		c.At = upgradePlace(s.block.Module)
	}
	c = a.intern("", c)
	c.Moves = append(c.Moves, Move{old.Addr, s.Addr})
	a.moved[old.Addr], a.moved[s.Addr] = c, c
}

// divergingCall is the outermost module of to that from does not lie in, or the root.
func divergingCall(from, to addr.Module) addr.Module {
	var outermost addr.Module
	for in := to; !in.Contains(from); in, _, _ = in.Split() {
		outermost = in
	}
	return outermost
}

// readdressed links a moved object to its address, and to any edit made along with the move.
func (a *analyzer) readdressed(s *subject) {
	s.add(&link{cause: a.moved[s.Addr], forces: true})
	from, renamed := a.renames[s.Addr]
	if !renamed || s.block == nil {
		return
	}
	body := a.applied.Body(s.Addr)
	for _, key := range body.Keys() {
		stored, after := value.At(a.live(from), key), value.At(s.After.Value(), key)
		for _, m := range trace.Mismatches(body.Member(key), stored, after) {
			path := slices.Concat(plan.Path{key}, m.Path)
			if m.Kind != trace.Unset && !leftToProvider(m.Node, value.At(after, m.Path...)) && !s.ignores(path) && !a.blurred(a.byAddr[from], path, m) {
				a.ask(s, link{path: path, stored: m.Stored}, nil, invert.OfMismatch(m))
			}
		}
	}
}
