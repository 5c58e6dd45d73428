package hazard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

var nameCollision = Description{
	Name:    NameCollision,
	Summary: "An object is created while its unique name is still taken.",
	Detail: "With create_before_destroy the old object still holds the name, and a resource inherits that " +
		"setting from anything that depends on it. The name may also belong to an object that stays, or to " +
		"one at another address whose delete nothing orders before the create, as after a rename with no " +
		"moved block. Let the name be generated from a prefix, or move the object.",
	find: findNameCollisions,
}

// claim is a name within its scope, such as a VPC.
type claim struct{ typeName, name, scope string }

// claims lists who holds each name before the apply, and who asks for it.
type claims struct {
	held, asked map[claim][]*plan.Change
	indexed     map[string]bool
}

func findNameCollisions(s *predictor) []Hazard {
	var found []Hazard
	c := claims{map[claim][]*plan.Change{}, map[claim][]*plan.Change{}, map[string]bool{}}
	for _, change := range s.Index.Managed() {
		if !change.Creates() {
			continue
		}
		if fact := s.Facts.UniqueName(change.Addr.Type); fact != nil && !s.overwrites(change, fact) {
			if h, collides := s.collision(c, change, fact); collides {
				s.stopsAt(&h, applyOf(change))
				found = append(found, h)
			}
		}
	}
	return found
}

// overwrites reports whether the create takes over an object that has its name, and so cannot fail.
func (s *predictor) overwrites(change *plan.Change, fact *facts.UniqueName) bool {
	for argument, wanted := range fact.OverwritesWhen {
		if first(s.newParts(change, argument)).text() == wanted {
			return true
		}
	}
	return fact.Overwrites
}

func (s *predictor) collision(c claims, change *plan.Change, fact *facts.UniqueName) (Hazard, bool) {
	wanted, sure, ok := s.newClaim(change, fact)
	if !ok {
		return Hazard{}, false
	}
	name := first(s.newParts(change, fact.Argument))
	h := s.hazard(NameCollision, change, plan.Attr(strings.Split(fact.Argument, ".")...))
	h.Name, h.Error, h.Proven = fact, fact.Error, sure && !fact.Inferred
	subject := "its " + fact.Argument
	if !s.hidden(change, fact.Argument) {
		subject += " " + s.show(change, name.path, name.value)
	}
	if change.Before != nil && s.oldClaim(change, fact) == wanted {
		return h, s.collidesWithItself(&h, subject)
	}
	if wanted.name == "" {
		return h, false
	}
	c.index(s, change.Addr.Type, fact)
	for _, holder := range candidates(c.held[wanted]) {
		if s.sharesNames(fact, change, holder, holder.Before) && s.collidesWithHolder(&h, subject, holder) {
			return h, true
		}
	}
	rivals := candidates(c.asked[wanted])
	c.asked[wanted] = append(c.asked[wanted], change)
	for _, rival := range rivals {
		if s.sharesNames(fact, change, rival, rival.After) {
			h.Links = []Link{{Change: rival}}
			h.Proven = h.Proven && s.placesKnown()
			h.Summary = fmt.Sprintf("%s and %s are both created with %s, and the second will fail", change.Addr, rival.Addr, strings.Replace(subject, "its", "the", 1))
			h.Advice = "Give each a name of its own"
			return h, true
		}
	}
	return h, false
}

// candidates bounds the search among objects of one name, which can only be many in as many places.
func candidates(changes []*plan.Change) []*plan.Change { return changes[:min(len(changes), maxListed)] }

func (c claims) index(s *predictor, typeName string, fact *facts.UniqueName) {
	if c.indexed[typeName] {
		return
	}
	c.indexed[typeName] = true
	for _, change := range s.Index.OfType(typeName) {
		if change.Before != nil {
			old := s.oldClaim(change, fact)
			c.held[old] = append(c.held[old], change)
		}
	}
}

func (s *predictor) sharesNames(fact *facts.UniqueName, change, other *plan.Change, object *plan.Object) bool {
	return fact.Global || !s.place(change, change.After).differs(s.place(other, object))
}

// placesKnown reports whether the input tells provider configurations apart.
func (s *predictor) placesKnown() bool { return !s.Plan.Partial() || s.Config != nil }

func (s *predictor) collidesWithItself(h *Hazard, subject string) bool {
	change, fact := h.Change, h.Name
	if !s.sharesNames(fact, change, change, change.Before) {
		return false
	}
	switch {
	case !s.deletes(change):
		h.Summary = fmt.Sprintf("%s is created again while the old object, which is kept, has %s", change.Addr, subject)
		h.Advice = "Change the name, or " + freeName(fact)
	case change.CreateFirst:
		h.Summary = fmt.Sprintf("%s is created before the old one is destroyed, and that still has %s", change.Addr, subject)
		h.Advice = "Change the name with the rest, or " + freeName(fact)
		block := change.Addr.Static()
		if source, has := s.createFirst().SetBy(block); has && source != block {
			h.InheritedFrom = &source
			h.Summary += fmt.Sprintf(". It inherits create_before_destroy from %s, which depends on it", source)
		}
	case s.reserves(change, fact):
		h.Summary = fmt.Sprintf("%s is created again, but %s stays reserved after the delete", change.Addr, subject)
		h.Advice = "Change the name with the rest, or " + freeName(fact)
	default:
		return false
	}
	return true
}

// reserves reports whether the object's name stays taken after it is deleted.
func (s *predictor) reserves(change *plan.Change, fact *facts.UniqueName) bool {
	return fact.Reserved && !s.holdsAny(change, fact.ReservedUnless)
}

func (s *predictor) collidesWithHolder(h *Hazard, subject string, holder *plan.Change) bool {
	change, order := h.Change, s.order()
	release := destroyOf(holder)
	start := fmt.Sprintf("%s is created while %s has %s", change.Addr, holder.Addr, subject)
	renamed := holder.Action == plan.Update && !s.renews(holder, h.Name.Argument)
	if renamed {
		release = applyOf(holder)
	}
	switch {
	case holder.Destroys() && !s.deletes(holder):
		h.Summary = start + ", and is set to outlive its delete"
	case !holder.Destroys() && !renamed:
		h.Summary, h.Advice = start+", and keeps it", "Choose another name, or manage the object in one place"
	case !renamed && s.reserves(holder, h.Name):
		h.Summary = start + ", and it stays reserved after the delete"
	case order.precedes(release, applyOf(change)):
		return false
	case order.precedes(applyOf(change), release):
		h.Summary = start + ", and gives it up only afterwards"
	default:
		h.Summary, h.Proven = start+", and nothing makes the create wait for it to be free", false
	}
	if h.Advice == "" && shiftsWithinCount(holder, change) {
		h.Advice = "The names have shifted within the count. Key the instances with for_each (tfblame fix), so that each keeps its object"
	}
	if h.Advice == "" {
		h.Advice = fmt.Sprintf("If they are one object, add a moved block from %s to %s. Otherwise free the name in an apply of its own first", holder.Addr, change.Addr)
	}
	h.Links, h.Proven = []Link{{Change: holder}}, h.Proven && s.placesKnown()
	return true
}

// shiftsWithinCount reports whether two objects are of one block, at other indexes of a count, and no moved
// block can join them. Terraform refuses a move from an index that is still declared, or to one that is taken.
func shiftsWithinCount(holder, change *plan.Change) bool {
	if holder.Addr.Static() != change.Addr.Static() || holder.Action == plan.Delete && change.Before == nil {
		return false
	}
	from, to := holder.Addr.Steps(), change.Addr.Steps()
	for i := range from {
		if from[i].Key != to[i].Key {
			_, counted := from[i].Key.Index()
			return counted
		}
	}
	return false
}

func freeName(fact *facts.UniqueName) string {
	if fact.Prefix != "" {
		return fmt.Sprintf("use %s in place of %s", fact.Prefix, fact.Argument)
	}
	return fmt.Sprintf("give %s a suffix that changes with each replacement", fact.Argument)
}

func (s *predictor) oldClaim(change *plan.Change, fact *facts.UniqueName) claim {
	old := claim{typeName: change.Addr.Type, name: first(s.oldParts(change, fact.Argument)).text()}
	for _, scope := range fact.Scope {
		old.scope += identity(first(s.oldParts(change, scope))) + "\n"
	}
	return old
}

// newClaim returns the name that the new object asks for, if that can be told, and whether it is sure.
// What plan text hides is unchanged, so even an empty name is the old one there.
func (s *predictor) newClaim(change *plan.Change, fact *facts.UniqueName) (wanted claim, sure, ok bool) {
	wanted = claim{typeName: change.Addr.Type, name: first(s.newParts(change, fact.Argument)).text()}
	head, _, _ := strings.Cut(fact.Argument, ".")
	if wanted.name == "" && (!s.hidden(change, fact.Argument) || s.leavesOut(change, head)) {
		return wanted, false, false
	}
	sure = true
	for _, pattern := range fact.Scope {
		scope := first(s.newParts(change, pattern))
		if !scope.value.IsKnown() {
			same, certain := s.staysInScope(change, scope.path, pattern)
			if !same {
				return wanted, false, false
			}
			scope, sure = first(s.oldParts(change, pattern)), sure && certain
		}
		wanted.scope += identity(scope) + "\n"
	}
	return wanted, sure, true
}

// leavesOut reports whether an argument has no value: the block does not set it, and the provider fills none in.
func (s *predictor) leavesOut(change *plan.Change, name string) bool {
	argument, known := s.Facts.Argument(change.Addr.Type, name)
	return known && !argument.OptionalComputed && s.Values != nil && s.Values.Argument(change.Addr, name).IsNull()
}

// staysInScope judges whether an unknown scope of a replacement will turn out to be the old one.
func (s *predictor) staysInScope(change *plan.Change, path plan.Path, pattern string) (same, certain bool) {
	if change.Before == nil {
		return false, false
	}
	if owner := s.owner(first(s.oldParts(change, pattern)).value); owner != nil && owner.Destroys() {
		return false, false
	}
	if len(change.ReplacePaths) > 0 && !slices.ContainsFunc(change.ReplacePaths, path.Overlaps) {
		return true, true // the provider fills it in
	}
	// A lookup that merely waits gives its old answer, unless something new lies upstream.
	upstream, waits := s.dependencies(change.Addr.Static()), change.Reason == plan.Tainted
	for _, block := range upstream {
		for _, other := range candidates(s.Index.OfBlock(block)) {
			if other.Creates() || block.Mode == addr.Data && !s.readsAsBefore(other) {
				return false, false
			}
			waits = waits || other.Action == plan.Read
		}
	}
	return waits, false
}

// readsAsBefore reports whether nothing shows that a data source is asked another question.
func (s *predictor) readsAsBefore(read *plan.Change) bool {
	old := s.Plan.Previous[read.Addr]
	for key, argument := range value.Members(read.After.Value()) {
		if old != nil && argument.IsWhollyKnown() && !value.Empty(argument) && !value.Alike(argument, value.At(old.Value(), key)) {
			return false
		}
	}
	return read.Reason != plan.ConfigUnknown
}
