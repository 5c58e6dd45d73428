package cause

import (
	"fmt"
	"slices"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/evidence"
	"github.com/tfblame/tfblame/internal/identity"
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
		"Objects are [paired by identity](pairing.md), and where several pairings fit, the cause says so. " +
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
	// Tie is set, and there are no Moves, where the evidence does not say which object is which.
	Tie *identity.Tie
}

// Move is one object's old and new address.
type Move = identity.Pair

// pairAddresses finds the objects that have new addresses, and lets the applied world see through the renames.
func (a *analyzer) pairAddresses() {
	in := identity.Input{Plan: a.Plan, Index: a.Index, Facts: a.Facts, Config: a.Config, Tracer: a.Tracer}
	in.Relabellings = a.relabellings()
	found := identity.Find(in)
	for _, shift := range found.Shifts {
		a.shifted(shift)
	}
	for _, pair := range found.Renames {
		a.renamed(pair)
	}
	for i := range found.Ties {
		a.tied(&found.Ties[i])
	}
	if a.renames = found.OldAddresses(); len(a.renames) > 0 && a.Config != nil {
		a.applied = a.Tracer.Applied(a.renames)
	}
}

var pairedBy = map[identity.Evidence]string{
	identity.UniqueName: "The old object and the new one have the same unique name",
	identity.Users:      "What held a value of the old object now refers to the new address",
	identity.History:    "An earlier revision has the same block under the old address",
	identity.Arguments:  "The arguments fit the old object, and no other as well",
}

func (a *analyzer) renamed(pair Move) {
	c := a.intern("", a.newAddress(pair.From, a.byAddr[pair.To]))
	if why, said := pairedBy[pair.Evidence]; said {
		c.cite(why)
	}
	c.Moves = append(c.Moves, pair)
	a.moved[pair.From], a.moved[pair.To] = c, c
}

// tied says that objects seem to be renamed, and why none is paired.
func (a *analyzer) tied(tie *identity.Tie) {
	first := a.byAddr[tie.New[0]]
	c := a.newAddress(tie.Old[0], first)
	c.Tie, c.uncertain, c.Alternatives = tie, true, nil
	c.Summary = someOf(tie.Old) + " may now be " + someOf(tie.New) + ", but nothing tells which is which"
	c.Advice = "write a moved block for each object that should stay; a wrong pair would hand an object to another's users"
	switch {
	case tie.Contested:
		c.cite("Their users point to different pairs")
	case a.Plan.Partial():
		c.cite("Their arguments fit in more than one way. A saved plan may show which user held which; plan text hides sensitive values")
	default:
		c.cite("Their arguments fit in more than one way, and no unique name, user or earlier revision tells them apart")
	}
	for _, instance := range tie.New {
		if at := a.byAddr[instance].header(); at != first.header() && len(c.Alternatives) < maxCited && !slices.Contains(c.Alternatives, at) {
			c.Alternatives = append(c.Alternatives, at)
		}
	}
	c = a.intern(tie.New[0].String(), c)
	for _, instance := range slices.Concat(tie.Old, tie.New) {
		a.moved[instance] = c
	}
}

// someOf names the first of the instances.
func someOf(instances []addr.Instance) string {
	switch len(instances) {
	case 1:
		return instances[0].String()
	case 2:
		return instances[0].String() + " and " + instances[1].String()
	}
	return fmt.Sprintf("%s and %d more", instances[0], len(instances)-1)
}

// newAddress makes the cause at the outermost step in which an old address and a new one differ.
func (a *analyzer) newAddress(old addr.Instance, ch *instanceChange) *Cause {
	c := &Cause{Kind: Address, At: ch.header(), Advice: "add a moved block (tfblame fix)"}
	from, to := old.Static().String(), ch.Addr.Static().String()
	c.Summary = from + " is now " + to + ", so the same object is destroyed and created again"
	if module := divergingCall(old.Module, ch.Addr.Module); !module.IsRoot() && a.call(module) != nil {
		call := a.call(module)
		switch {
		case old.Module.Static() == ch.Addr.Module.Static():
			c.At, c.Summary = repeater(&call.Meta), "The instances of "+module.Static().String()+" have new keys, so the same objects are destroyed and created again"
		case old.Name == ch.Addr.Name && a.Config.Module(old.Module) == nil && len(old.Steps()) == len(ch.Addr.Steps()):
			c.At = call.Header
			c.Summary = divergingCall(ch.Addr.Module, old.Module).Static().String() + " is now " + module.Static().String() + ", so the same objects are destroyed and created again"
		case old.Name == ch.Addr.Name && a.Config.Module(old.Module) == nil, ch.block != nil && ch.block.Module.Downloaded:
			c.At, c.Summary = call.Header, "Objects have moved into "+module.Static().String()+", so they are destroyed and created again"
		default:
			c.Alternatives = append(c.Alternatives, call.Header)
		}
	} else if from == to && ch.block != nil {
		c.At, c.Summary = repeater(&ch.block.Meta), "The instances of "+to+" have new keys, so the same objects are destroyed and created again"
	}
	if ch.block != nil && a.upgraded(ch.block.Module) && old.Module.Static() == ch.Addr.Module.Static() {
		c.At = upgradePlace(ch.block.Module)
	}
	return c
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
	if from, renamed := a.renames[ch.Addr]; renamed {
		a.editedWithMove(ch, from, func(plan.Path) bool { return true })
	} else if pair := a.slid[ch.Addr]; len(pair.Edited) > 0 {
		a.editedWithMove(ch, pair.From, func(path plan.Path) bool {
			return slices.ContainsFunc(pair.Edited, path.Names().Overlaps)
		})
	}
	return true
}

// editedWithMove asks about each wanted part in which an instance differs from the object that it should have.
func (a *analyzer) editedWithMove(ch *instanceChange, from addr.Instance, wanted func(plan.Path) bool) {
	if ch.block == nil || a.byAddr[from] == nil {
		return
	}
	body := a.applied.Body(ch.Addr)
	for _, key := range body.Keys() {
		stored, after := value.At(a.Index.Live(from), key), value.At(ch.After.Value(), key)
		for _, m := range trace.Mismatches(body.Member(key), stored, after) {
			path := slices.Concat(plan.Path{key}, m.Path)
			if wanted(path) && m.Kind != trace.Unset && !leftToProvider(m.Node, value.At(after, m.Path...)) && !a.ignores(ch, path) && !a.blurred(a.byAddr[from], path, m) {
				name, _ := key.Name()
				d := a.newDifference(ch, &argument{name: name, attribute: name, before: stored, after: after, old: body.Member(key)}, m, stored)
				a.gatherHistory(d)
				a.ask(ch, link{path: path, stored: m.Stored, difference: d, found: &d.found}, nil, invert.OfMismatch(m))
			}
		}
	}
}
