package identity

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// maxElements bounds the lists whose elements are matched one against another.
const maxElements = 64

// A likeness is how the arguments of a new object compare with what an old one holds. What is
// unknown, ignored or left to the provider counts neither way.
type likeness struct {
	// agreeing counts the values that the configuration sets and the old object has, and agreeingTexts the strings among them.
	agreeing, agreeingTexts int
	forcingAgrees           bool
	// edits are the differences other than those of tags.
	edits    []edit
	tagEdits int
	// added counts the unknown values in whose place the old object has none.
	added int
	// otherName and forced mark a difference in the unique name, and in an argument that forces replacement.
	otherName, forced bool
	// dropsForcing marks a forcing argument that is stored and not set. The provider may have filled it in.
	dropsForcing bool
	// mayForce marks a differing string of a type whose forcing arguments are not all known.
	mayForce bool
	// renamed marks a differing name that need not be unique.
	renamed bool
}

// An edit is one differing value. Its texts are empty for what is not a string.
type edit struct{ stored, wanted string }

func (l *likeness) ruledOut() bool { return l.otherName || l.forced || l.dropsForcing }

func (l *likeness) differences() int { return len(l.edits) + l.tagEdits + l.added }

func (l *likeness) editedTexts() []edit {
	return slices.DeleteFunc(slices.Clone(l.edits), func(e edit) bool { return e.stored == "" || e.wanted == "" })
}

type comparison struct {
	*scene
	candidate
	likeness
}

// likenessOf compares an old object with the given values of a new one.
func (s *scene) likenessOf(c candidate, wanted cty.Value) *likeness {
	k := &comparison{scene: s, candidate: c}
	// Another provider configuration is another account or region, or may be.
	k.otherName = c.old.Provider != c.new.Provider && c.old.Provider != "" && c.new.Provider != ""
	k.mapping(wanted, c.old.Before.Value(), nil)
	return &k.likeness
}

func (k *comparison) values(wanted, stored, holder cty.Value, path plan.Path) {
	switch {
	case !wanted.IsKnown():
		k.added += score(stored.IsNull() && k.new.body != nil && k.new.sets(path.Head()))
	case masked(wanted) || masked(stored) || lifecycle.Ignores(k.new.block, k.Facts, path):
	case value.IsMapping(wanted) && value.IsSequence(stored) && stored.LengthInt() == 1:
		// JSON syntax writes a block as an argument.
		k.mapping(wanted, value.Elements(stored)[0], path)
	case value.IsMapping(wanted) && (value.IsMapping(stored) || value.Empty(stored)):
		k.mapping(wanted, stored, path)
	case value.Empty(wanted):
		if !value.Empty(stored) && !k.leftToProvider(wanted, path) {
			k.differ(wanted, stored, path)
		}
	case value.IsSequence(wanted) && len(value.Elements(stored)) == wanted.LengthInt():
		k.sequence(wanted, stored, holder, path)
	case value.Alike(wanted, stored):
		k.agree(wanted, path)
	default:
		// An alias may stand for the stored value or for another, so it counts neither way.
		if fact := k.respelling(wanted, stored, holder, path); fact == nil {
			k.differ(wanted, stored, path)
		} else if !fact.Assumed {
			k.agree(wanted, path)
		}
	}
}

func (k *comparison) mapping(wanted, stored cty.Value, path plan.Path) {
	for key, member := range value.Members(wanted) {
		k.values(member, value.At(stored, key), stored, path.With(key))
	}
	for key, member := range value.Members(stored) {
		if _, given := value.Member(wanted, key); !given {
			k.values(value.Null, member, stored, path.With(key))
		}
	}
}

// leftToProvider reports whether an empty value is one that the provider may fill in. A plan shows
// a computed argument as unknown, but not a block or what lies in one.
func (k *comparison) leftToProvider(wanted cty.Value, path plan.Path) bool {
	if !wanted.IsNull() && !value.IsCollection(wanted) {
		return !k.new.sets(path.Head()) && k.Plan.Partial()
	}
	typeName := k.new.Addr.Type
	top, known := k.Facts.Argument(typeName, path.Head())
	if !known {
		return !k.isTag(k.new.Addr.Type, path) && (len(path) > 1 || !wanted.IsNull())
	}
	if len(path) == 1 {
		return top.Block || top.OptionalComputed || top.ComputedOnly
	}
	own, known := k.Facts.Argument(typeName, path.Pattern())
	return known && (own.Block || own.OptionalComputed || own.ComputedOnly || !own.ForcesReplacement)
}

// sequence matches elements in any order, since a sequence may be a set.
func (k *comparison) sequence(wanted, stored, holder cty.Value, path plan.Path) {
	members, elements := value.Elements(wanted), value.Elements(stored)
	if len(members) == 1 {
		k.values(members[0], elements[0], holder, path)
		return
	}
	if len(members) > maxElements && wanted.IsWhollyKnown() && value.Alike(wanted, stored) {
		k.agree(wanted, path)
		return
	}
	whole := k.likeness
	for _, member := range members[:min(len(members), maxElements)] {
		at := slices.IndexFunc(elements, func(element cty.Value) bool {
			trial := comparison{scene: k.scene, candidate: k.candidate}
			trial.values(member, element, holder, path)
			return trial.differences() == 0
		})
		if at < 0 {
			k.likeness = whole
			k.differ(wanted, stored, path)
			return
		}
		// A member that is partly unknown fits several elements, and must not take another's.
		if k.values(member, elements[at], holder, path); member.IsWhollyKnown() {
			elements = slices.Delete(elements, at, at+1)
		}
	}
}

func (k *comparison) respelling(wanted, stored, holder cty.Value, path plan.Path) *facts.Respelling {
	typeName := k.new.Addr.Type
	_, isDocument := value.Document(stored)
	if !isDocument && !k.Facts.HasRespellings(typeName) {
		return nil
	}
	fact := k.Facts.Respelled(facts.Spelling{
		Type: typeName, Argument: path.Pattern(), Configured: wanted, Stored: stored, Holder: holder, Object: k.old.Before.Value(),
	})
	if fact != nil && fact.General && !isDocument {
		return nil
	}
	return fact
}

func (k *comparison) agree(wanted cty.Value, path plan.Path) {
	if !k.new.sets(path.Head()) {
		return
	}
	k.agreeing++
	if k.isTag(k.new.Addr.Type, path) {
		return
	}
	if textOf(wanted) != "" {
		k.agreeingTexts++
	}
	k.forcingAgrees = k.forcingAgrees || k.Facts.ForcesReplacement(k.new.Addr.Type, path.Pattern())
}

func (k *comparison) differ(wanted, stored cty.Value, path plan.Path) {
	typeName, pattern := k.new.Addr.Type, path.Pattern()
	forces := k.Facts.ForcesReplacement(typeName, pattern)
	if k.isTag(k.new.Addr.Type, path) && !forces {
		k.tagEdits++
		return
	}
	e := edit{textOf(stored), textOf(wanted)}
	k.edits = append(k.edits, e)
	if wanted.IsNull() && len(path) == 1 {
		k.dropsForcing = k.dropsForcing || forces
		return
	}
	k.forced = k.forced || forces
	k.otherName = k.otherName || k.namingOf(k.old.Change).covers(pattern) || k.setByProvider(path)
	if e.stored == "" || e.wanted == "" {
		return
	}
	argument, _ := k.Facts.Argument(typeName, path.Head())
	names := !argument.Block && slices.Contains(k.Facts.Identifiers(typeName), path[len(path)-1:].Head())
	k.renamed = k.renamed || names
	if !k.Facts.Probed(typeName) {
		k.mayForce, k.otherName = true, k.otherName || names && len(path) == 1
	}
}

// setByProvider reports whether the provider's block has an argument of the same name, such as a
// region or a project. It then says where the object lives.
func (k *comparison) setByProvider(path plan.Path) bool {
	return len(path) == 1 && k.new.block != nil && k.new.block.Provider != nil && k.new.block.Provider.Body.Attributes[path.Head()] != nil
}

func (s *scene) isTag(typeName string, path plan.Path) bool {
	return slices.ContainsFunc(s.Facts.Tags(typeName), func(tags facts.Tags) bool { return tags.Argument == path.Head() })
}

// textOf gives a string's text, and "" for any other value.
func textOf(v cty.Value) string {
	if text, _ := value.Text(v); v.Type() == cty.String {
		return text
	}
	return ""
}

// masked reports whether plan text has hidden the value, or a part of the string.
func masked(v cty.Value) bool { return maskedText(textOf(v)) }

func maskedText(text string) bool {
	return strings.Contains(text, plan.Masked) || strings.Contains(text, plan.MaskedChanged)
}

// A leaf is a plain value inside an object, with the pattern of its path.
type leaf struct{ pattern, text string }

// eachLeaf visits the known values in v that are not empty. Their paths leave indexes out.
func eachLeaf(v cty.Value, path plan.Path, visit func(plan.Path, cty.Value)) {
	if !value.IsCollection(v) && v.IsKnown() && !value.Empty(v) && !masked(v) {
		visit(path, v)
	}
	for key, member := range value.Members(v) {
		if _, named := key.Name(); named {
			eachLeaf(member, path.With(key), visit)
		} else {
			eachLeaf(member, path, visit)
		}
	}
}

func leafAt(path plan.Path, v cty.Value) leaf {
	text, _ := value.Text(v)
	return leaf{path.Pattern(), text}
}
