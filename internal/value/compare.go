package value

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// Same reports whether two values are known and equal, whatever their types.
func Same(a, b cty.Value) bool {
	switch {
	case !a.IsKnown() || !b.IsKnown():
		return false
	case a.IsNull() || b.IsNull():
		return a.IsNull() && b.IsNull()
	case a.Type() == cty.String && b.Type() == cty.String:
		return a.AsString() == b.AsString()
	case a.Type().IsObjectType() && IsMapping(b):
		for name := range a.Type().AttributeTypes() {
			if other, found := Member(b, addr.NameKey(name)); !found || !Same(a.GetAttr(name), other) {
				return false
			}
		}
		return a.LengthInt() == b.LengthInt()
	case IsCollection(a) && IsCollection(b):
		return IsMapping(a) == IsMapping(b) && a.LengthInt() == b.LengthInt() && contained(a, b, Same)
	}
	left, leftOK := Text(a)
	right, rightOK := Text(b)
	if !leftOK || !rightOK || left == right {
		return leftOK && rightOK
	}
	if a.Type() == b.Type() {
		return false
	}
	x, xOK := Number(a)
	y, yOK := Number(b)
	return xOK && yOK && x == y
}

// Alike is Same, less what providers blur: null against a zero value, and the layout of JSON text.
func Alike(a, b cty.Value) bool {
	switch {
	case Empty(a) && Empty(b):
		return a.IsNull() || b.IsNull() || IsCollection(a) || Same(a, b)
	case IsMapping(a) && IsMapping(b):
		return covers(a, b) && onlyEmptyBeyond(b, a)
	case IsSequence(a) && IsSequence(b):
		return a.LengthInt() == b.LengthInt() && contained(a, b, Alike)
	case Same(a, b):
		return true
	}
	left, ok := Document(a)
	if !ok {
		return false
	}
	right, ok := Document(b)
	return ok && Same(left, right)
}

func contained(a, b cty.Value, equal func(a, b cty.Value) bool) bool {
	others := Elements(b)
	for key, member := range Members(a) {
		var other cty.Value
		index, found := key.Index()
		if found {
			other = others[index]
		} else {
			other, found = Member(b, key)
		}
		if !found || !equal(member, other) {
			return false
		}
	}
	return true
}

func covers(a, b cty.Value) bool {
	for key, member := range Members(a) {
		if !Alike(member, At(b, key)) {
			return false
		}
	}
	return true
}

func onlyEmptyBeyond(a, b cty.Value) bool {
	for key, member := range Members(a) {
		if _, shared := Member(b, key); !shared && !Empty(member) {
			return false
		}
	}
	return true
}

// Empty reports whether v is null or a zero value, which providers store for an argument left out.
func Empty(v cty.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case IsCollection(v):
		return v.LengthInt() == 0
	}
	text, _ := Text(v)
	return text == "" || v.Type() != cty.String && (text == "0" || text == "false")
}

// Document decodes a string that holds a JSON object or array.
func Document(v cty.Value) (cty.Value, bool) {
	if v.Type() != cty.String {
		return Null, false
	}
	text, _ := Text(v)
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return Null, false
	}
	return FromJSON(text)
}

// FromJSON decodes JSON text.
func FromJSON(text string) (cty.Value, bool) {
	var decoded any
	if json.Unmarshal([]byte(text), &decoded) != nil {
		return Null, false
	}
	return fromDecoded(decoded), true
}

func fromDecoded(decoded any) cty.Value {
	switch decoded := decoded.(type) {
	case string:
		return cty.StringVal(decoded)
	case float64:
		return cty.NumberFloatVal(decoded)
	case bool:
		return cty.BoolVal(decoded)
	case []any:
		elements := make([]cty.Value, len(decoded))
		for i, element := range decoded {
			elements[i] = fromDecoded(element)
		}
		return cty.TupleVal(elements)
	case map[string]any:
		members := make(map[string]cty.Value, len(decoded))
		for name, member := range decoded {
			members[name] = fromDecoded(member)
		}
		return cty.ObjectVal(members)
	}
	return Null
}

// Resemblance is the share of the longer text that both begin or end with, from 0 to 1.
func Resemblance(a, b string) float64 {
	if a == b {
		return 1
	}
	prefix, suffix := SharedEnds(a, b)
	return float64(prefix+suffix) / float64(max(len(a), len(b)))
}

// SharedEnds returns how many bytes two texts begin with alike, and how many of the rest they end with alike.
func SharedEnds(a, b string) (prefix, suffix int) {
	shorter := min(len(a), len(b))
	for prefix < shorter && a[prefix] == b[prefix] {
		prefix++
	}
	for suffix < shorter-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}
