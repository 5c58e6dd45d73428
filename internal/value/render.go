package value

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// Render writes a value on one line, much as HCL would. It masks nothing.
func Render(v cty.Value) string {
	var out strings.Builder
	render(&out, v)
	return out.String()
}

func render(out *strings.Builder, v cty.Value) {
	switch text, primitive := Text(v); {
	case !v.IsKnown():
		out.WriteString("(known after apply)")
	case v.IsNull():
		out.WriteString("null")
	case primitive && v.Type() == cty.String:
		out.WriteString(strconv.Quote(text))
	case primitive:
		out.WriteString(text)
	case IsSequence(v):
		renderMembers(out, v, "[", "]")
	case Empty(v):
		out.WriteString("{}")
	default:
		renderMembers(out, v, "{ ", " }")
	}
}

func renderMembers(out *strings.Builder, v cty.Value, opening, closing string) {
	out.WriteString(opening)
	separator := ""
	for key, member := range Members(v) {
		out.WriteString(separator)
		separator = ", "
		if name, named := key.Name(); named {
			if !addr.IsIdentifier(name) {
				name = strconv.Quote(name)
			}
			out.WriteString(name + " = ")
		}
		render(out, member)
	}
	out.WriteString(closing)
}
