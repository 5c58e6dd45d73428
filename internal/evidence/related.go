package evidence

import (
	"slices"
	"strconv"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/value"
)

// A Likeness is a way in which a stored value may be an API's own form of the configured one.
type Likeness struct {
	// How says it in a sentence that holds neither value.
	How string
	// Telling is set where an edit from the one to the other is the less probable reading.
	Telling bool
	// Added is set where the stored value has parts that mean something, and that the configured one lacks.
	Added bool
}

// Related finds a likeness that holds for any provider, or gives nil.
func Related(configured, stored cty.Value) *Likeness {
	if !configured.IsWhollyKnown() || !stored.IsWhollyKnown() || configured.IsNull() || stored.IsNull() || value.Same(configured, stored) {
		return nil
	}
	if value.IsCollection(configured) || value.IsCollection(stored) {
		return collections(configured, stored)
	}
	written, _ := value.Text(configured)
	held, _ := value.Text(stored)
	if own, isDocument := document(written); isDocument {
		if other, isDocument := document(held); isDocument {
			return documents(own, other)
		}
	}
	switch {
	case configured.Type() != cty.String && stored.Type() != cty.String:
		return nil
	case slices.Equal(strings.Fields(written), strings.Fields(held)):
		return &Likeness{How: "The values differ only in white space", Telling: true}
	case strings.EqualFold(written, held):
		return &Likeness{How: "The values differ only in letter case"}
	case extends(held, written):
		return &Likeness{How: "The stored value is the configured one with a prefix or a suffix", Telling: true}
	case extends(written, held):
		return &Likeness{How: "The stored value is the configured one without its prefix or its suffix"}
	case strings.Contains(written, ",") && slices.Equal(sortedItems(written), sortedItems(held)):
		return Reordered()
	}
	return nil
}

var reordered = Likeness{How: "The stored value has the same elements in another order", Telling: true}

// Reordered is the likeness of two lists with the same elements.
func Reordered() *Likeness { return &reordered }

const separators = "./:"

// extends reports whether long is short with more before or after it, joined at a separator.
func extends(long, short string) bool {
	long, short = strings.ToLower(long), strings.ToLower(short)
	before, after, found := strings.Cut(long, short)
	if strings.HasSuffix(long, short) {
		before, after = strings.TrimSuffix(long, short), ""
	}
	joins := func(left, right string) bool {
		return left == "" || right == "" || strings.ContainsAny(left[len(left)-1:]+right[:1], separators)
	}
	return found && strings.Trim(short, separators) != "" && !strings.Contains(long, "\n") && joins(before, short) && joins(short, after)
}

func sortedItems(text string) []string {
	items := strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' })
	slices.Sort(items)
	return items
}

// document decodes a JSON or YAML text that holds a collection.
func document(text string) (cty.Value, bool) {
	if decoded, ok := value.Document(cty.StringVal(text)); ok || !strings.Contains(text, ":") || !strings.Contains(text, "\n") {
		return decoded, ok
	}
	decoded, err := ctyyaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType)
	return decoded, err == nil && value.IsCollection(decoded)
}

func documents(configured, stored cty.Value) *Likeness {
	if value.Same(configured, stored) {
		return &Likeness{How: "The documents differ only in their layout", Telling: true}
	}
	return collections(configured, stored)
}

func collections(configured, stored cty.Value) *Likeness {
	switch {
	case canonical(configured, true) == canonical(stored, true):
		return &Likeness{How: "The values differ only in parts that are empty", Telling: true}
	case canonical(configured, false) == canonical(stored, false):
		return Reordered()
	case within(configured, stored):
		return &Likeness{How: "The stored value is the configured one with more keys, which may be defaults", Added: true}
	}
	return nil
}

// canonical writes a value without its empty members, and unless ordered with its lists sorted.
func canonical(v cty.Value, ordered bool) string {
	if text, plain := value.Text(v); plain {
		return strconv.Quote(text)
	}
	var members []string
	for key, member := range value.Members(v) {
		if name, named := key.Name(); !named {
			members = append(members, canonical(member, ordered))
		} else if !Blank(member) {
			members = append(members, strconv.Quote(name)+canonical(member, ordered))
		}
	}
	if !ordered {
		slices.Sort(members)
	}
	return "(" + strings.Join(members, "") + ")"
}

// within reports whether stored is configured with more keys in its objects.
func within(configured, stored cty.Value) bool {
	if !value.IsCollection(configured) || !value.IsCollection(stored) {
		return value.Alike(configured, stored)
	}
	if value.IsSequence(configured) && configured.LengthInt() != stored.LengthInt() {
		return false
	}
	for key, member := range value.Members(configured) {
		if !within(member, value.At(stored, key)) {
			return false
		}
	}
	return true
}

// Blank reports whether a value holds nothing but zero values.
func Blank(v cty.Value) bool {
	for _, member := range value.Members(v) {
		if !Blank(member) {
			return false
		}
	}
	return value.IsCollection(v) || value.Empty(v)
}
