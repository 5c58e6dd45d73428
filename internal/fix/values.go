package fix

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// maxPaired bounds the search for a pairing of two sets' elements, which takes quadratic time.
const maxPaired = 1000

// A likeness compares values whose sets may be in any order.
type likeness struct {
	// open says that a part of the first value matches anything.
	open func(cty.Value) bool
	// partial lets the second value have members that the first lacks.
	partial bool
}

// agrees reports whether got is what wanted says, as far as wanted is known.
func agrees(wanted, got cty.Value) bool {
	return likeness{open: func(v cty.Value) bool { return !v.IsKnown() }}.match(wanted, got)
}

// configuredLike matches a stored value that has all that the configuration sets.
var configuredLike = likeness{open: cty.Value.IsNull, partial: true}

func satisfies(configured, stored cty.Value) bool { return configuredLike.match(configured, stored) }

func (l likeness) match(a, b cty.Value) bool {
	switch {
	case l.open(a):
		return true
	case value.IsMapping(a) && value.IsMapping(b):
		for key, member := range value.Members(a) {
			if !l.match(member, value.At(b, key)) {
				return false
			}
		}
		for key, member := range value.Members(b) {
			if _, shared := value.Member(a, key); !shared && !l.partial && !value.Empty(member) {
				return false
			}
		}
		return true
	case value.IsSequence(a) && value.IsSequence(b):
		missing, extra := l.unpaired(value.Elements(a), value.Elements(b))
		return len(missing) == 0 && len(extra) == 0
	}
	return value.Alike(a, b)
}

// unpaired returns the elements of each side that match none of the other.
func (l likeness) unpaired(as, bs []cty.Value) (missing, extra []cty.Value) {
	extra = slices.Clone(bs)
	for _, a := range as {
		i := slices.IndexFunc(extra[:min(len(extra), maxPaired)], func(b cty.Value) bool { return l.match(a, b) })
		if i < 0 {
			missing = append(missing, a)
		} else {
			extra = slices.Delete(extra, i, i+1)
		}
	}
	return missing, extra
}

// A leaf is a string, number or bool inside a value.
type leaf struct {
	path  plan.Path
	value cty.Value
}

func leaves(v cty.Value, path plan.Path) []leaf {
	if _, primitive := value.Text(v); primitive {
		return []leaf{{path, v}}
	}
	var found []leaf
	for key, member := range value.Members(v) {
		found = append(found, leaves(member, path.With(key))...)
	}
	return found
}

// configured returns what the configuration gives an instance at a path, or nil.
func (s *stack) configured(instance addr.Instance, path plan.Path) *trace.Node {
	if body := s.world.Body(instance); body != nil {
		return body.At(path...)
	}
	return nil
}

// secret reports whether a value at the path may not be written into the configuration.
func (s *stack) secret(change *plan.Change, path plan.Path) bool {
	node := s.configured(change.Addr, path[:1])
	return node != nil && node.Sensitive() || s.Secrets.Hides(change, path) || s.Secrets.Hides(change, path[:1])
}

// written follows a path through nested blocks. It returns the innermost body on the way, and the
// argument there that holds the path, if any.
func written(body *hclsyntax.Body, path plan.Path) (*hclsyntax.Body, *hclsyntax.Attribute) {
	if attribute := body.Attributes[path.Head()]; attribute != nil || len(path) < 2 {
		return body, attribute
	}
	blocks := config.NestedBlocks(body, path.Head())
	index, indexed := path[1].Index()
	switch {
	case !indexed:
	case len(blocks) == 1 && config.IsDynamic(blocks[0]):
		if content := edit.Nested(blocks[0].Body, "content"); content != nil {
			return written(content.Body, path[2:])
		}
	case index < len(blocks) && !slices.ContainsFunc(blocks[:index+1], config.IsDynamic):
		return written(blocks[index].Body, path[2:])
	}
	return body, nil
}

// arguments keeps the starts that name an argument of an object which stays or is replaced.
func arguments(starts []cause.Start) []cause.Start {
	return slices.DeleteFunc(slices.Clone(starts), func(start cause.Start) bool {
		return len(start.Path) == 0 || start.Change.Addr.Mode != addr.Managed || start.Change.Before == nil || start.Change.After == nil
	})
}
