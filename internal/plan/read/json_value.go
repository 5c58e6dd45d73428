package read

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/plan"
)

// rawValue is a JSON value that is checked but not yet decoded.
type rawValue []byte

// UnmarshalJSON keeps the value without its layout, which is half of a state file.
func (v *rawValue) UnmarshalJSON(data []byte) error {
	compact := make([]byte, 0, 4096)
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			compact = append(compact, c)
			i++
		case quoted:
		case c <= ' ':
			continue
		case c == '[', c == '{':
			if depth++; depth > maxDepth {
				return errTooDeep
			}
		case c == ']', c == '}':
			depth--
		}
		compact = append(compact, data[i])
	}
	*v = bytes.Clone(compact)
	return nil
}

func (v rawValue) isNull() bool { return len(v) == 0 || string(v) == "null" }

// flags decodes a tree such as after_unknown, which mirrors a value with true at chosen places.
func (v rawValue) flags() (tree any) {
	if bytes.Contains(v, []byte("true")) {
		_ = json.Unmarshal(v, &tree) // checked when it was read
	}
	return tree
}

// flaggedPaths lists the places where a tree of flags is true.
func (v rawValue) flaggedPaths() (paths []plan.Path) {
	var walk func(tree any, at plan.Path)
	walk = func(tree any, at plan.Path) {
		switch tree := tree.(type) {
		case bool:
			if tree {
				paths = append(paths, at)
			}
		case []any:
			for index, element := range tree {
				walk(element, at.With(addr.IndexKey(index)))
			}
		case map[string]any:
			for name, attribute := range tree {
				walk(attribute, at.With(addr.NameKey(name)))
			}
		}
	}
	walk(v.flags(), plan.Path{})
	return tidyPaths(paths)
}

// decode gives the value, unknown wherever the flags in unknown say so.
func (v rawValue) decode(unknown rawValue) cty.Value {
	return (&valueDecoder{rest: v}).value(unknown.flags())
}

// decodeStored gives a value of a state file, where a dynamically typed value carries its type.
func (v rawValue) decodeStored() cty.Value { return (&valueDecoder{rest: v, stored: true}).value(nil) }

// A valueDecoder reads a rawValue, which is valid and has no white space. It is several times
// as fast as the tokens of encoding/json, and a large plan has many thousands of values.
type valueDecoder struct {
	rest   []byte
	stored bool
}

// take consumes the next byte if it is c.
func (d *valueDecoder) take(c byte) bool {
	if len(d.rest) == 0 || d.rest[0] != c {
		return false
	}
	d.rest = d.rest[1:]
	return true
}

// more reports whether a member follows, and consumes the comma before it or else the closing bracket.
func (d *valueDecoder) more(closing byte) bool {
	d.take(',')
	return len(d.rest) > 0 && !d.take(closing)
}

func (d *valueDecoder) value(unknown any) cty.Value {
	var value cty.Value
	switch {
	case d.take('['):
		value = d.tuple(unknown)
	case d.take('{'):
		value = d.object(unknown)
	case bytes.HasPrefix(d.rest, []byte(`"`)):
		value = cty.StringVal(d.text())
	default:
		value = d.word()
	}
	if flag, _ := unknown.(bool); flag {
		return cty.DynamicVal
	}
	return value
}

func (d *valueDecoder) text() string {
	end, plain := 1, true
	for ; d.rest[end] != '"'; end++ {
		if d.rest[end] == '\\' {
			end, plain = end+1, false
		}
	}
	quoted := d.rest[:end+1]
	if d.rest = d.rest[end+1:]; plain && utf8.Valid(quoted) {
		return string(quoted[1:end])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // checked when it was read
	return text
}

// word reads a number, a bool or null.
func (d *valueDecoder) word() cty.Value {
	end := bytes.IndexAny(d.rest, ",]}")
	if end < 0 {
		end = len(d.rest)
	}
	word := d.rest[:end]
	switch d.rest = d.rest[end:]; string(word) {
	case "", "null":
		return null
	case "true", "false":
		return cty.BoolVal(word[0] == 't')
	}
	return numberValue(string(word))
}

func (d *valueDecoder) tuple(unknown any) cty.Value {
	flags, _ := unknown.([]any)
	var elements []cty.Value
	for d.more(']') {
		var flag any
		if len(elements) < len(flags) {
			flag = flags[len(elements)]
		}
		elements = append(elements, d.value(flag))
	}
	return cty.TupleVal(elements)
}

func (d *valueDecoder) object(unknown any) cty.Value {
	flags, _ := unknown.(map[string]any)
	attributes, last := map[string]cty.Value{}, ""
	for d.more('}') {
		last = d.text()
		d.take(':')
		attributes[last] = d.value(flags[last])
	}
	// An object's own keys are sorted, so only the wrapper of a typed value has "type" after "value".
	if value, ok := attributes["value"]; ok && d.stored && len(attributes) == 2 && last == "type" {
		return value
	}
	for name, flag := range flags {
		if flag, _ := flag.(bool); flag {
			attributes[name] = cty.DynamicVal
		}
	}
	return cty.ObjectVal(attributes)
}

// numberValue keeps as text a number so long or so large that arithmetic on it would not end.
func numberValue(text string) cty.Value {
	if integer, err := strconv.ParseInt(text, 10, 64); err == nil {
		return cty.NumberIntVal(integer)
	}
	float, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) > 400 {
		return cty.StringVal(text)
	}
	if number, err := cty.ParseNumberVal(text); err == nil && float != 0 {
		return number
	}
	return cty.Zero
}
