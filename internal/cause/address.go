package cause

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/invert"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// Address means that the same object has a new address.
const Address Kind = "address"

var addressKind = Definition{
	Name: Address, Verdict: Avoidable, ProvenBy: evidence.SameObject, detect: (*analyzer).readdressed,
	Summary: "The same object has a new address.",
	Detail: "A block was renamed, moved or given other keys, or the instances of a count slid to other indexes. It lies at the new block, or at its count or for_each. " +
		"A rename is likely: a deleted object and a new one with the same arguments may still be meant as two.",
	Example: `resource "random_password" "database" { # was "db", and there is no moved block
  length = 24
}
`,
}

// Readdressing is the evidence of an Address cause.
type Readdressing struct {
	Moves []Move
	// Shifted marks moves that slid within a count.
	Shifted bool
}

// Move is one object's old and new address.
type Move struct{ From, To addr.Instance }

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
	var created []*instanceChange
	gone := newShelf()
	for _, ch := range a.changes {
		switch {
		case ch.Deposed != "" || a.moved[ch.Addr] != nil:
		case ch.Action == plan.Create && a.drift[ch.Addr] == nil:
			created = append(created, ch)
		case ch.Action == plan.Delete:
			gone.add(ch)
		}
	}
	for range maxRounds {
		count := len(a.renames)
		for _, ch := range created {
			if a.moved[ch.Addr] != nil {
				continue
			}
			if old := a.sameObject(ch, gone); old != nil {
				a.renames[ch.Addr] = old.Addr
				a.move(old, ch)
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
func (a *analyzer) pairAlong(created []*instanceChange) {
	formerly := map[string]string{}
	for _, ch := range created {
		if from, renamed := a.renames[ch.Addr]; renamed {
			old, now := steps(from), steps(ch.Addr)
			for len(old) > 1 && len(now) > 1 && old[len(old)-1].name == now[len(now)-1].name && old[len(old)-1].key == now[len(now)-1].key {
				old, now = old[:len(old)-1], now[:len(now)-1]
			}
			formerly[now[len(now)-1].String()] = old[len(old)-1].String()
		}
	}
	for _, ch := range created {
		for _, step := range steps(ch.Addr) {
			prefix, renamed := formerly[step.String()]
			if !renamed || a.moved[ch.Addr] != nil {
				continue
			}
			from, _ := addr.ParseInstance(prefix + strings.TrimPrefix(ch.Addr.String(), step.String()))
			if old := a.byAddr[from]; old != nil && old.Action == plan.Delete && old.block == nil && a.moved[from] == nil {
				a.renames[ch.Addr] = from
				a.move(old, ch)
			}
		}
	}
}

// A shelf finds old objects by the values that they hold.
type shelf struct {
	byType  map[string][]*instanceChange
	byValue map[[3]string][]*instanceChange
}

func newShelf() *shelf {
	return &shelf{map[string][]*instanceChange{}, map[[3]string][]*instanceChange{}}
}

func (f *shelf) add(ch *instanceChange) {
	f.byType[ch.Addr.Type] = append(f.byType[ch.Addr.Type], ch)
	for key, member := range value.Members(ch.Before.Value()) {
		name, _ := key.Name()
		at := [3]string{ch.Addr.Type, name, value.Render(member)}
		f.byValue[at] = append(f.byValue[at], ch)
	}
	at := [3]string{ch.Addr.Type, "", ch.Addr.Key.String() + ch.Addr.Name}
	f.byValue[at] = append(f.byValue[at], ch)
}

// like returns the objects that share the rarest of the new one's values, or its name and key.
func (f *shelf) like(ch *instanceChange) []*instanceChange {
	rarest := f.byType[ch.Addr.Type]
	if len(rarest) <= maxCandidates {
		return rarest
	}
	consider := func(name, text string) {
		if list := f.byValue[[3]string{ch.Addr.Type, name, text}]; len(list) > 0 && len(list) < len(rarest) {
			rarest = list
		}
	}
	consider("", ch.Addr.Key.String()+ch.Addr.Name)
	for key, member := range value.Members(ch.After.Value()) {
		name, _ := key.Name()
		consider(name, value.Render(member))
	}
	return rarest[:min(len(rarest), maxCandidates)]
}

// sameObject returns the deleted object that the new instance's configuration describes, or nil.
func (a *analyzer) sameObject(ch *instanceChange, gone *shelf) *instanceChange {
	var best *instanceChange
	least, nearest := 0, 0.0
	candidates := gone.like(ch)
	for _, old := range candidates {
		if a.moved[old.Addr] != nil {
			continue
		}
		mismatches, ok := a.resembles(ch, old, len(candidates) == 1)
		likeness := value.Resemblance(ch.Addr.String(), old.Addr.String())
		if ok && (best == nil || mismatches < least || mismatches == least && likeness > nearest) {
			best, least, nearest = old, mismatches, likeness
		}
	}
	return best
}

// resembles reports whether a new instance is the old object, and in how many arguments it was also
// edited. An edit is allowed only where no other object is in question and the edit would be an update.
func (a *analyzer) resembles(ch, old *instanceChange, sole bool) (edits int, ok bool) {
	var body *trace.Node
	if a.applied != nil {
		body = a.applied.Body(ch.Addr)
	}
	before, matches := old.Before.Value(), 0
	for key, after := range value.Members(ch.After.Value()) {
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
				unset := m.Kind == trace.Unset && (len(m.Path) > 0 || !a.couldBeSet(ch, path, m)) || leftToProvider(m.Node, value.At(after, m.Path...))
				return !unset && !ch.ignores(path) && !a.blurred(old, path, m)
			})
		}
		switch {
		case a.mergesTags(ch.Addr, name) && !set:
		case same && set && !value.Empty(after):
			matches++
		case !same && (a.Facts.ForcesReplacement(ch.Addr.Type, name) || name == "name"):
			return 0, false
		case !same:
			edits++
		}
	}
	if body == nil && matches == 0 {
		return 0, false
	}
	return edits, edits == 0 || sole && a.Facts.Probed(ch.Addr.Type) && matches >= 2*edits && ch.Addr.Static() != old.Addr.Static()
}

// move files a pair under the cause at the outermost step in which the two addresses differ.
func (a *analyzer) move(old, ch *instanceChange) {
	c := &Cause{Kind: Address, At: ch.header(), Advice: "add a moved block (tfblame fix)"}
	from, to := old.Addr.Resource.Static().String(), ch.Addr.Resource.Static().String()
	c.Summary = from + " is now " + to + ", so the same object is destroyed and created again"
	if module := divergingCall(old.Addr.Module, ch.Addr.Module); !module.IsRoot() && a.call(module) != nil {
		call := a.call(module)
		switch {
		case old.Addr.Module.Static() == ch.Addr.Module.Static():
			c.At, c.Summary = repeater(&call.Meta), "The instances of "+module.Static().String()+" have new keys, so the same objects are destroyed and created again"
		case old.Addr.Name == ch.Addr.Name && a.Config.Module(old.Addr.Module) == nil, ch.block != nil && ch.block.Module.Downloaded:
			c.At, c.Summary = call.Header, "Objects have moved into "+module.Static().String()+", so they are destroyed and created again"
		default:
			c.Alternatives = append(c.Alternatives, call.Header)
		}
	} else if from == to && ch.block != nil {
		c.At, c.Summary = repeater(&ch.block.Meta), "The instances of "+to+" have new keys, so the same objects are destroyed and created again"
	}
	if ch.block != nil && a.upgraded(ch.block.Module) && old.Addr.Module.Static() == ch.Addr.Module.Static() {
		c.At = upgradePlace(ch.block.Module)
	}
	c = a.intern("", c)
	c.Moves = append(c.Moves, Move{old.Addr, ch.Addr})
	a.moved[old.Addr], a.moved[ch.Addr] = c, c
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
func (a *analyzer) readdressed(ch *instanceChange) bool {
	if a.moved[ch.Addr] == nil {
		return false
	}
	ch.add(&link{cause: a.moved[ch.Addr], forces: true})
	from, renamed := a.renames[ch.Addr]
	if !renamed || ch.block == nil {
		return true
	}
	body := a.applied.Body(ch.Addr)
	for _, key := range body.Keys() {
		stored, after := value.At(a.live(from), key), value.At(ch.After.Value(), key)
		for _, m := range trace.Mismatches(body.Member(key), stored, after) {
			path := slices.Concat(plan.Path{key}, m.Path)
			if m.Kind != trace.Unset && !leftToProvider(m.Node, value.At(after, m.Path...)) && !ch.ignores(path) && !a.blurred(a.byAddr[from], path, m) {
				a.ask(ch, link{path: path, stored: m.Stored}, nil, invert.OfMismatch(m))
			}
		}
	}
	return true
}
