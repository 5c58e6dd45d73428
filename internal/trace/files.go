package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/value"
)

// A documentKey names one reading of a file. Each is parsed once, so its literals are the same
// sites in every world.
type documentKey struct{ name, reading string }

// reader evaluates the functions that read files, so that a value is traced to its line in the file.
func (e *env) reader(expr *hclsyntax.FunctionCallExpr, name string, args []*Node) *Node {
	switch name {
	case "file", "templatefile":
		file, content, ok := e.read(args[0])
		if !ok || name == "templatefile" && (len(args) != 2 || !args[1].IsMapping()) {
			return e.computed(expr, name, value.Unknown, args...).marked(unsure)
		}
		if name == "file" {
			return e.fromFile(expr, args[0], e.eval(e.document(file, name, content, wholeFile)))
		}
		return e.fromFile(expr, args[0], e.rendered(e.document(file, name, content, parseTemplate), args[1]))
	case "templatestring":
		if text, ok := args[0].Text(); ok && len(args) == 2 && args[1].IsMapping() {
			rendered := e.rendered(parseTemplate("", text), args[1])
			return e.computed(expr, name, rendered.Value(), args...)
		}
		return e.opaque(expr, args...)
	case "jsondecode", "yamldecode":
		return e.decoded(expr, name, args[0])
	}
	return nil
}

func (e *env) read(name *Node) (file, content string, ok bool) {
	if file, ok = name.Text(); !ok {
		return "", "", false
	}
	t := e.world.tracer
	file = path.Clean(file)
	if _, seen := t.texts[file]; !seen {
		t.texts[file] = nil
		if read, _ := t.compute("file", []cty.Value{cty.StringVal(file)}); read.IsKnown() {
			t.texts[file] = append([]byte{}, read.AsString()...)
		}
	}
	return file, string(t.texts[file]), t.texts[file] != nil
}

func (e *env) fromFile(expr hclsyntax.Expression, name, content *Node) *Node {
	return e.choose(expr, content, &Choice{Selector: name})
}

func (e *env) document(file, reading, content string, parse func(file, content string) hclsyntax.Expression) hclsyntax.Expression {
	documents, key := e.world.tracer.documents, documentKey{file, reading}
	if documents[key] == nil {
		documents[key] = parse(file, content)
	}
	return documents[key]
}

func (e *env) rendered(template hclsyntax.Expression, variables *Node) *Node {
	// A template that includes itself could branch without end.
	w := e.world
	if slices.Contains(w.rendering, template) || len(w.rendering) >= maxTemplates {
		return e.tooLarge(template, limitTemplates)
	}
	w.rendering = append(w.rendering, template)
	defer func() { w.rendering = w.rendering[:len(w.rendering)-1] }()
	inner := e.env
	for _, member := range variables.Members() {
		name, _ := member.Key.Name()
		inner = inner.with(name, member)
	}
	return inner.eval(template)
}

func wholeFile(file, content string) hclsyntax.Expression {
	end := hcl.Pos{Line: 1 + strings.Count(content, "\n"), Column: 1, Byte: len(content)}
	return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(content), SrcRange: hcl.Range{Filename: file, Start: hcl.InitialPos, End: end}}
}

func parseTemplate(file, content string) hclsyntax.Expression {
	template, err := config.ParseTemplate(file, []byte(content))
	if err != nil {
		return &hclsyntax.ExprSyntaxError{Placeholder: value.Unknown}
	}
	return template
}

// decoded turns a data file into literals. The values are the decoding function's own; the YAML
// parser, which reads JSON too, gives only their lines.
func (e *env) decoded(expr hclsyntax.Expression, name string, text *Node) *Node {
	literal := text.Core
	if literal.Op != OpLiteral {
		return nil
	}
	t, file := e.world.tracer, literal.Expr.Range().Filename
	if t.documents[documentKey{file, "file"}] != literal.Expr {
		return nil
	}
	document := e.document(file, name, string(t.texts[file]), func(file, content string) hclsyntax.Expression {
		decoded, _ := t.compute(name, []cty.Value{literal.value})
		var outline yaml.Node
		if decoded.IsKnown() {
			_ = yaml.Unmarshal([]byte(content), &outline) // with no outline, every value is on line 1
		}
		return asLiterals(decoded, &outline, hcl.Range{Filename: file, Start: hcl.InitialPos, End: hcl.InitialPos})
	})
	return e.pass(expr, e.eval(document)).marked(text.marks())
}

func asLiterals(v cty.Value, outline *yaml.Node, at hcl.Range) hclsyntax.Expression {
	if outline.Kind == yaml.DocumentNode && len(outline.Content) == 1 {
		outline = outline.Content[0]
	}
	if outline.Alias != nil {
		outline = outline.Alias
	}
	at = placed(at, outline)
	if !value.IsCollection(v) {
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
	}
	tuple, object := &hclsyntax.TupleConsExpr{SrcRange: at}, &hclsyntax.ObjectConsExpr{SrcRange: at}
	entries := map[string]int{}
	for i := 0; outline.Kind == yaml.MappingNode && i+1 < len(outline.Content); i += 2 {
		entries[outline.Content[i].Value] = i + 1
	}
	for key, member := range value.Members(v) {
		name, named := key.Name()
		position, _ := key.Index()
		label, inner := &yaml.Node{}, &yaml.Node{}
		if position = max(position, entries[name]); named && position > 0 {
			label, inner = outline.Content[position-1], outline.Content[position]
		} else if !named && position < len(outline.Content) {
			inner = outline.Content[position]
		}
		literal := asLiterals(member, inner, at)
		tuple.Exprs = append(tuple.Exprs, literal)
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: asLiterals(cty.StringVal(name), label, at), ValueExpr: literal})
	}
	if value.IsSequence(v) {
		return tuple
	}
	return object
}

func placed(at hcl.Range, outline *yaml.Node) hcl.Range {
	if outline.Line > 0 {
		at.Start = hcl.Pos{Line: outline.Line, Column: outline.Column}
		at.End = at.Start
	}
	return at
}
