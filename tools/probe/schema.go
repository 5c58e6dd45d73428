package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// maxDepth bounds how deep arguments are probed and listed. A few types unroll a recursive
// structure into hundreds of thousands of them.
const maxDepth = 5

type schemas struct{ resources, dataSources map[string]*argument }

// argument is an attribute, a nested block, or the body of a type.
type argument struct {
	name     string
	kind     cty.Type
	children []*argument // of its objects, if it holds any

	block, settable, computed, sensitive, writeOnly, forces bool
}

func decodeSchemas(entries []message) map[string]*argument {
	roots := map[string]*argument{}
	for _, entry := range entries {
		roots[string(entry.one(1))] = decodeBlock(entry.one(2).one(2))
	}
	return roots
}

// listIdentities writes a line for each type: its name, then the attributes of its resource identity.
func listIdentities(entries []message) string {
	var lines []string
	for _, entry := range entries {
		line := string(entry.one(1))
		for _, attribute := range entry.one(2).all(2) {
			line += " " + string(attribute.one(1))
		}
		lines = append(lines, line+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func decodeBlock(block message) *argument {
	children := decodeAttributes(block.all(2))
	for _, nested := range block.all(3) {
		child := decodeBlock(nested.one(2))
		child.name, child.kind = string(nested.one(1)), nest(child.kind, nested.number(3))
		children = append(children, child)
	}
	return &argument{kind: objectType(children), children: children, block: true, settable: true}
}

func decodeAttributes(attributes []message) []*argument {
	var arguments []*argument
	for _, attribute := range attributes {
		a := &argument{
			name:      string(attribute.one(1)),
			settable:  attribute.number(4)+attribute.number(5) > 0,
			computed:  attribute.number(6) > 0,
			sensitive: attribute.number(7) > 0,
			writeOnly: attribute.number(10)+attribute.number(11) > 0, // in protocols 5 and 6
		}
		if nested := attribute.one(10); nested != nil {
			a.children = decodeAttributes(nested.all(1))
			a.kind = nest(objectType(a.children), nested.number(3))
		} else {
			if err := a.kind.UnmarshalJSON(attribute.one(2)); err != nil {
				panic(err) // Terraform could not load this provider either
			}
			a.addFields()
		}
		arguments = append(arguments, a)
	}
	return arguments
}

// addFields lists the fields of an attribute's objects, which users often write as blocks.
func (a *argument) addFields() {
	element := a.kind
	if element.IsCollectionType() {
		element = element.ElementType()
	}
	if !element.IsObjectType() {
		return
	}
	for name, kind := range element.AttributeTypes() {
		field := &argument{name: name, kind: kind, settable: a.settable, computed: !a.settable}
		field.addFields()
		a.children = append(a.children, field)
	}
}

func objectType(children []*argument) cty.Type {
	kinds := map[string]cty.Type{}
	for _, child := range children {
		kinds[child.name] = child.kind
	}
	return cty.Object(kinds)
}

func nest(object cty.Type, mode uint64) cty.Type {
	switch mode {
	case 2:
		return cty.List(object)
	case 3:
		return cty.Set(object)
	case 4:
		return cty.Map(object)
	default:
		return object
	}
}

func (a *argument) holdsSensitive() bool {
	return a.sensitive || slices.ContainsFunc(a.children, (*argument).holdsSensitive)
}

// encode writes the children in the format that internal/facts/schema.go describes.
func (a *argument) encode(depth int) string {
	slices.SortFunc(a.children, func(x, y *argument) int { return cmp.Compare(x.name, y.name) })
	var words []string
	for _, child := range a.children {
		if depth > maxDepth && !child.holdsSensitive() {
			continue
		}
		word := strings.TrimSuffix(child.name+":"+child.flags(), ":")
		if nested := child.encode(depth + 1); nested != "" {
			word += " { " + nested + " }"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (a *argument) flags() string {
	var flags []byte
	for i, set := range []bool{
		a.block, a.kind.IsListType(), a.kind.IsSetType(), a.kind.IsMapType(),
		a.computed && !a.settable, a.computed && a.settable, a.sensitive, a.forces,
	} {
		if set {
			flags = append(flags, "blsmcoxF"[i])
		}
	}
	return string(flags)
}
