package config

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// A shape says which properties of a JSON object are blocks, and how to read the strings of the rest.
type shape struct {
	labels     int
	blocks     map[string]*shape
	references []string // arguments whose strings are expressions, not templates
	literals   []string // arguments whose strings are plain text
	literal    bool     // all are
	provided   bool     // a provider defines the body, so it can hold dynamic blocks
}

var (
	literalShape   = &shape{literal: true}
	providedShape  = &shape{provided: true}
	dynamicShape   = &shape{labels: 1, references: []string{"iterator"}, blocks: map[string]*shape{"content": providedShape}}
	lifecycleShape = &shape{
		references: []string{"ignore_changes", "replace_triggered_by"},
		blocks:     map[string]*shape{"precondition": {}, "postcondition": {}},
	}
	resourceShape = &shape{
		labels: 2, provided: true, references: []string{"depends_on", "provider"},
		blocks: map[string]*shape{"lifecycle": lifecycleShape, "provisioner": {labels: 1}, "connection": {}, "_": providedShape},
	}
	refactoringShape = &shape{references: []string{"from", "to", "provider"}, blocks: map[string]*shape{"lifecycle": {}}}
	fileShape        = &shape{blocks: map[string]*shape{
		"resource": resourceShape, "data": resourceShape, "ephemeral": resourceShape,
		"moved": refactoringShape, "removed": refactoringShape, "import": refactoringShape,
		"locals":   {},
		"provider": {labels: 1, provided: true},
		"module":   {labels: 1, references: []string{"depends_on", "providers"}, blocks: map[string]*shape{"lifecycle": {}, "_": {}}},
		"output":   {labels: 1, references: []string{"depends_on"}, literals: []string{"description"}, blocks: map[string]*shape{"precondition": {}}},
		"variable": {labels: 1, references: []string{"type"}, literals: []string{"default", "description"}, blocks: map[string]*shape{"validation": {}}},
		"check":    {labels: 1, blocks: map[string]*shape{"data": resourceShape, "assert": {}}},
		"terraform": {literal: true, blocks: map[string]*shape{
			"required_providers": literalShape, "cloud": literalShape,
			"backend": {labels: 1, literal: true}, "state_store": {labels: 1, literal: true},
		}},
	}}
)

// A jsonFile converts JSON syntax to native trees, and keeps the first problem.
type jsonFile struct {
	source []byte
	err    error
}

func parseJSON(name string, source []byte, layout *shape) (*hclsyntax.Body, error) {
	if err := checkJSONNesting(name, source); err != nil {
		return nil, err
	}
	text := bytes.TrimPrefix(source, byteOrderMark)
	root, problems := hcljson.ParseExpressionWithStartPos(text, name, hcl.Pos{Line: 1, Column: 1, Byte: len(source) - len(text)})
	if problems.HasErrors() {
		return nil, firstError(problems)
	}
	file := &jsonFile{source: source}
	body := file.body(root, layout)
	return body, file.err
}

func (f *jsonFile) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// opener tells the kinds of JSON value apart by their first character.
func (f *jsonFile) opener(value hcl.Expression) byte { return f.source[value.Range().Start.Byte] }

// objects gives an object, or the objects in an array, which JSON syntax treats alike.
func (f *jsonFile) objects(value hcl.Expression) []hcl.Expression {
	switch f.opener(value) {
	case '[':
		elements, _ := hcl.ExprList(value)
		return elements
	case 'n':
		return nil
	}
	return []hcl.Expression{value}
}

func (f *jsonFile) properties(value hcl.Expression) []hcl.KeyValuePair {
	var all []hcl.KeyValuePair
	for _, object := range f.objects(value) {
		pairs, problems := hcl.ExprMap(object)
		if problems.HasErrors() {
			f.fail(errorAt(object.Range(), "a JSON object is needed here"))
		}
		all = append(all, pairs...)
	}
	return all
}

func (f *jsonFile) body(value hcl.Expression, layout *shape) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: value.Range(), EndRange: lastByte(value.Range())}
	for _, property := range f.properties(value) {
		name, at := f.text(property.Key), property.Key.Range()
		inner := layout.blocks[name]
		switch {
		case name == "//":
			continue
		case layout.provided && name == dynamicKeyword:
			inner = dynamicShape
		case inner == nil && layout.provided && f.holdsDynamic(property.Value):
			inner = providedShape
		}
		if inner != nil {
			body.Blocks = append(body.Blocks, f.blocks(hclsyntax.Block{Type: name, TypeRange: at}, property.Value, inner)...)
			continue
		}
		mode := asTemplate
		if layout.literal || slices.Contains(layout.literals, name) {
			mode = asText
		} else if slices.Contains(layout.references, name) {
			mode = asExpression
		}
		body.Attributes[name] = &hclsyntax.Attribute{
			Name: name, Expr: f.expression(property.Value, mode),
			NameRange: at, EqualsRange: lastByte(at), SrcRange: hcl.RangeBetween(at, property.Value.Range()),
		}
	}
	return body
}

func (f *jsonFile) blocks(header hclsyntax.Block, value hcl.Expression, layout *shape) (blocks hclsyntax.Blocks) {
	if len(header.Labels) == layout.labels {
		for _, object := range f.objects(value) {
			block := header
			block.Body, block.OpenBraceRange, block.CloseBraceRange = f.body(object, layout), object.StartRange(), lastByte(object.Range())
			blocks = append(blocks, &block)
		}
		return blocks
	}
	for _, property := range f.properties(value) {
		label, at := f.text(property.Key), property.Key.Range()
		if label == "//" {
			continue
		}
		// Blocks share the line of their type, so only the last label tells where one starts.
		labelled := header
		labelled.TypeRange, labelled.Labels = at, append(slices.Clip(header.Labels), label)
		labelled.LabelRanges = slices.Repeat([]hcl.Range{at}, len(labelled.Labels))
		blocks = append(blocks, f.blocks(labelled, property.Value, layout)...)
	}
	return blocks
}

// holdsDynamic reports whether a dynamic block lies in the value, which makes the value a block.
func (f *jsonFile) holdsDynamic(value hcl.Expression) bool {
	text := value.Range().SliceBytes(f.source)
	if !bytes.Contains(text, []byte(`"`+dynamicKeyword+`"`)) {
		return false
	}
	for _, object := range f.objects(value) {
		pairs, _ := hcl.ExprMap(object)
		for _, pair := range pairs {
			isDynamic := f.text(pair.Key) == dynamicKeyword && bytes.Contains(pair.Value.Range().SliceBytes(f.source), []byte(`"for_each"`))
			if isDynamic && f.opener(pair.Value) != '"' || f.holdsDynamic(pair.Value) {
				return true
			}
		}
	}
	return false
}

func lastByte(at hcl.Range) hcl.Range {
	at.Start = hcl.Pos{Line: at.End.Line, Column: at.End.Column - 1, Byte: at.End.Byte - 1}
	return at
}
