package diff

import (
	_ "embed" // For the names.
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/value"
)

// Field is an argument that helps to tell an element or an object from others.
type Field struct {
	Path  addr.Path
	Value cty.Value
}

//go:embed names.json
var namesFile []byte

// vocabulary holds the arguments that identify something for any provider, the most telling first.
// Names are unique among the elements of a set, details describe an element that has no name, and
// objects are those of a whole resource.
var vocabulary = sync.OnceValue(func() (v struct{ Names, Details, Objects []string }) {
	if err := json.Unmarshal(namesFile, &v); err != nil {
		panic(err) // Every test reads the file.
	}
	return v
})

// fields returns those of the wanted members that an element sets. Documents spell them in any case.
func fields(element cty.Value, wanted []string) []Field {
	if !value.IsMapping(element) {
		return nil
	}
	set := map[string]Field{}
	for key, member := range value.Members(element) {
		name, _ := key.Name()
		if text, _ := value.Text(member); text != "" {
			set[strings.ToLower(name)] = Field{addr.Path{key}, member}
		}
	}
	var found []Field
	for _, name := range wanted {
		if field, ok := set[name]; ok {
			found = append(found, field)
		}
	}
	return found
}

// Name returns the member that names an element, if it has one.
func Name(element cty.Value) (Field, bool) {
	if names := fields(element, vocabulary().Names); len(names) > 0 {
		return names[0], true
	}
	return Field{}, false
}

// Identity returns what tells an element from the others: its name, or else its details.
func Identity(element cty.Value) []Field { return identify(element, element) }

// identify returns what identifies an element on both sides. Either may be null.
func identify(before, after cty.Value) []Field {
	if before.IsNull() {
		before = after
	} else if after.IsNull() {
		after = before
	}
	if name, ok := Name(after); ok && value.Same(name.Value, value.At(before, name.Path...)) {
		return []Field{name}
	}
	var shared []Field
	for _, field := range fields(after, vocabulary().Details) {
		if value.Same(field.Value, value.At(before, field.Path...)) {
			shared = append(shared, field)
		}
	}
	return shared
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^\d{12,}$`)

// Names lists the arguments by which people may know a resource's object, the most telling first.
// own is the argument that the type's facts call its name, or "". A random id tells nobody anything.
func Names(object cty.Value, own string) []Field {
	var found []Field
	for _, pattern := range append([]string{own}, vocabulary().Objects...) {
		if head, _, _ := strings.Cut(pattern, "."); value.IsMapping(object) && value.Attr(object, head).IsNull() {
			continue
		}
		field := Field{Value: object}
		for name := range strings.SplitSeq(pattern, ".") {
			if blocks := value.Elements(field.Value); len(blocks) == 1 {
				field = Field{field.Path.With(addr.IndexKey(0)), blocks[0]}
			}
			field = Field{field.Path.With(addr.NameKey(name)), value.Attr(field.Value, name)}
		}
		if text, _ := value.Text(field.Value); text != "" && !uuid.MatchString(text) {
			found = append(found, field)
		}
	}
	return found
}
