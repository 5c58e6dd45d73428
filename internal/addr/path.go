package addr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Path leads into a value. Attribute names and map keys are alike, as in plan JSON. A path
// into a set ends at the set, since its elements have no stable position.
type Path []Key

// Attr is the path through the given names.
func Attr(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = NameKey(name)
	}
	return path
}

// PathOf is the path that a traversal spells. It ends before a splat or a key that is not known.
func PathOf(traversal hcl.Traversal) Path {
	var path Path
	for _, step := range traversal {
		key, ok := keyOf(step)
		if !ok {
			break
		}
		path = append(path, key)
	}
	return path
}

func keyOf(step hcl.Traverser) (Key, bool) {
	index, isIndex := step.(hcl.TraverseIndex)
	switch {
	case !isIndex:
		return NameKey(StepName(step)), StepName(step) != ""
	case !index.Key.IsKnown() || index.Key.IsNull():
	case index.Key.Type() == cty.String:
		return NameKey(index.Key.AsString()), true
	case index.Key.Type() == cty.Bool:
		return NameKey(strconv.FormatBool(index.Key.True())), true
	case index.Key.Type() == cty.Number:
		number, _ := index.Key.AsBigFloat().Int64()
		return IndexKey(int(number)), true
	}
	return Key{}, false
}

// With returns a copy of p that goes one step further.
func (p Path) With(step Key) Path { return append(slices.Clip(p), step) }

// Head is the top-level attribute that p lies in.
func (p Path) Head() string {
	if len(p) == 0 {
		return ""
	}
	name, _ := p[0].Name()
	return name
}

// HasPrefix reports whether p is prefix or lies inside it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Overlaps reports whether either path lies inside the other.
func (p Path) Overlaps(other Path) bool { return p.HasPrefix(other) || other.HasPrefix(p) }

// Pattern names the attribute without list indexes, as provider facts do: "port_info.protocol".
func (p Path) Pattern() string {
	var names []string
	for _, step := range p {
		if name, ok := step.Name(); ok {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}

func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		name, named := step.Name()
		switch {
		case !named:
			text.WriteString(step.String())
		case !IsIdentifier(name):
			text.WriteString("[" + strconv.Quote(name) + "]")
		case text.Len() > 0:
			text.WriteString("." + name)
		default:
			text.WriteString(name)
		}
	}
	return text.String()
}

// Names is the path without its list indexes.
func (p Path) Names() Path {
	return slices.DeleteFunc(slices.Clone(p), func(step Key) bool {
		_, isIndex := step.Index()
		return isIndex
	})
}

// IsIdentifier is hclsyntax.ValidIdentifier, without running the scanner on a name in ASCII.
func IsIdentifier(name string) bool {
	for i, c := range []byte(name) {
		switch {
		case c > '~':
			return hclsyntax.ValidIdentifier(name)
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', i > 0 && (c == '-' || '0' <= c && c <= '9'):
		default:
			return false
		}
	}
	return name != ""
}
