package hazard

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

type typedArgument struct{ typeName, pattern string }

// pointer is an argument of an old object that holds another object's id or name.
type pointer struct {
	from *plan.Change
	part
}

// identity is the form in which ids are compared.
func identity(p part) string { return index.CanonicalID(p.text()) }

// pointersTo returns the old objects of a type whose argument holds the target's attribute.
func (s *predictor) pointersTo(target *plan.Change, attribute string, from typedArgument) []pointer {
	byID, done := s.pointers[from]
	if !done {
		byID = map[string][]pointer{}
		for _, change := range s.Index.OfType(from.typeName) {
			for _, held := range s.oldParts(change, from.pattern) {
				if id := identity(held); id != "" {
					byID[id] = append(byID[id], pointer{change, held})
				}
			}
		}
		s.pointers[from] = byID
	}
	if len(byID) == 0 {
		return nil
	}
	found := slices.Clone(byID[identity(first(s.oldParts(target, attribute)))])
	return slices.DeleteFunc(found, func(p pointer) bool { return p.from == target || s.elsewhere(p.from, target) })
}

// elsewhere reports whether two objects that hold one name may still mean different things by it:
// they are in different regions or accounts, and the one does not depend on the other.
func (s *predictor) elsewhere(from, target *plan.Change) bool {
	apart := s.place(from, from.Before).differs(s.place(target, target.Before))
	return apart && !slices.Contains(s.recordedDependencies(from), target.Addr.Static())
}

// place is where an object lives. An empty field is not known.
type place struct{ provider, region string }

func (s *predictor) place(change *plan.Change, object *plan.Object) place {
	region, _ := value.Text(value.Attr(object.Value(), "region"))
	where := place{change.Provider, region}
	if block := s.block(change.Addr.Resource); block != nil && block.Provider != nil && s.Plan.Partial() {
		where.provider = block.Provider.Header.String()
	}
	return where
}

func (p place) differs(other place) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(p.provider, other.provider) || differ(p.region, other.region)
}

// keeps reports whether the object will still hold the id once the plan is applied.
func (s *predictor) keeps(p pointer, pattern string) bool {
	if p.from.Action == plan.Update {
		return slices.ContainsFunc(s.newParts(p.from, pattern), func(held part) bool { return identity(held) == identity(p.part) })
	}
	return !p.from.Destroys()
}

// renews reports whether the replacement will have the same value of the attribute as the old object.
func (s *predictor) renews(change *plan.Change, attribute string) bool {
	return value.Same(first(s.oldParts(change, attribute)).value, first(s.newParts(change, attribute)).value)
}

// owner returns the object whose id the value is, or nil.
func (s *predictor) owner(id cty.Value) *plan.Change {
	if id.Type() != cty.String {
		return nil
	}
	return s.Index.Owner(part{value: id}.text())
}
