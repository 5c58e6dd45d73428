package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/value"
)

// A misspelling is one configured value that reads back as another. stored is null where it reads
// back in another argument.
type misspelling struct {
	change             *plan.Change
	block              *config.Resource
	path               plan.Path
	configured, stored cty.Value
}

// respell offers the ways to make a value that the API respells converge.
func (s *stack) respell(c *cause.Cause) []*Candidate {
	found := s.misspellings(c)
	if c.Respelling != nil && c.Respelling.MoveTo != "" {
		move := each(found, func(m misspelling) *Candidate { return s.moveArgument(m, c.Respelling.MoveTo) })
		return []*Candidate{move, s.ignoreGuarded(c)}
	}
	ways := []func(misspelling) *Candidate{s.otherAttribute, s.storedLiteral, s.convertValue}
	var candidates []*Candidate
	for _, way := range ways {
		candidates = append(candidates, each(found, way))
	}
	if c.Respelling != nil && c.Respelling.Refused {
		candidates = []*Candidate{{Title: "Write the value as the API stores it", refusal: "the provider does not accept that spelling"}}
	}
	return append(candidates, s.ignoreGuarded(c))
}

// misspellings narrows the cause's starts to single values.
func (s *stack) misspellings(c *cause.Cause) []misspelling {
	var found []misspelling
	for _, start := range arguments(c.Starts) {
		block := s.block(start.Change.Addr.Resource)
		if block == nil {
			return nil
		}
		stored := leaves(start.Stored, start.Path)
		configured := leaves(start.Configured, start.Path)
		for _, own := range configured {
			pattern := own.path.Pattern()
			equal := func(l leaf) bool { return l.path.Pattern() == pattern && value.Same(l.value, own.value) }
			if slices.ContainsFunc(stored, equal) {
				continue
			}
			m, best := misspelling{start.Change, block, own.path, own.value, value.Null}, -1.0
			for _, other := range stored {
				taken := slices.ContainsFunc(configured, func(l leaf) bool { return l.path.Pattern() == pattern && value.Same(l.value, other.value) })
				if score := resemblance(own.value, other.value); other.path.Pattern() == pattern && !taken && score > best {
					m.stored, best = other.value, score
				}
			}
			// A collection may hold a real edit beside the respelled value.
			if len(own.path) == len(start.Path) || c.Respelling == nil || c.Respelling.Argument == "" || strings.HasPrefix(pattern, c.Respelling.Argument) {
				found = append(found, m)
			}
		}
	}
	return found
}

func resemblance(a, b cty.Value) float64 {
	left, _ := value.Text(a)
	right, _ := value.Text(b)
	return value.Resemblance(strings.ToLower(left), strings.ToLower(right))
}

func (m misspelling) candidate(title string, ops ...edit.Op) *Candidate {
	return &Candidate{Title: title, Ops: ops, effects: effects{alters: []argument{{m.block.Header, m.path.Head()}}}}
}

// moveArgument writes the value in the argument in which it reads back.
func (s *stack) moveArgument(m misspelling, to string) *Candidate {
	body, attribute := written(m.block.Body, m.path)
	if attribute == nil {
		return nil
	}
	c := m.candidate(fmt.Sprintf("Write %s as %s in %s", attribute.Name, to, m.block.Addr), rename(attribute, to))
	c.alters = append(c.alters, argument{m.block.Header, to})
	if body.Attributes[to] != nil {
		c.Ops = []edit.Op{edit.Remove{At: attribute.SrcRange}}
		c.Title = fmt.Sprintf("Remove %s from %s, and keep %s", attribute.Name, m.block.Addr, to)
	}
	return c
}

// otherAttribute takes the attribute that has the stored spelling, of the object that the value comes from.
func (s *stack) otherAttribute(m misspelling) *Candidate {
	node := s.configured(m.change.Addr, m.path)
	if node == nil || value.Empty(m.stored) {
		return nil
	}
	for _, source := range node.Sources() {
		object, block := s.Plan.Prior[source.Instance], s.Config.Resource(source.Instance.Resource)
		if object == nil || block == nil || len(source.Path) != 1 || !value.Same(value.At(object.Value(), source.Path...), m.configured) {
			continue
		}
		better := attributeWith(object.Value(), m.stored, s.Facts.Identifiers(block.Addr.Type))
		at, found := s.selectionIn(block, source.Path.Head(), m)
		if better != "" && found {
			return m.candidate(fmt.Sprintf("Give %s of %s the %s of %s, which is what the API stores", m.path.Pattern(), m.block.Addr, better, block.Addr),
				edit.Replace{At: at, Text: "." + better})
		}
	}
	return nil
}

// attributeWith returns an attribute that has the value, and one that names the object if there are several.
func attributeWith(object, wanted cty.Value, identifiers []string) string {
	for _, name := range slices.Concat(identifiers, slices.Sorted(maps.Keys(object.AsValueMap()))) {
		if value.Same(value.Attr(object, name), wanted) {
			return name
		}
	}
	return ""
}

// selectionIn finds where the attribute is taken from the source: in the argument itself, or else
// at the only such place in the source's module.
func (s *stack) selectionIn(source *config.Resource, attribute string, m misspelling) (hcl.Range, bool) {
	var uses []use
	if _, argument := written(m.block.Body, m.path); argument != nil && source.Module == m.block.Module {
		uses = usesIn(argument, local(source.Addr))
	}
	if len(uses) == 0 {
		uses = s.uses(source.Module, local(source.Addr))
	}
	var places []hcl.Range
	for _, u := range uses {
		name, whole := u.selection()
		if at := whole.Range(); name == attribute && strings.HasSuffix(s.text(at), "."+attribute) {
			at.Start.Byte = at.End.Byte - len("."+attribute)
			places = append(places, at)
		}
	}
	if len(places) != 1 {
		return hcl.Range{}, false
	}
	return places[0], true
}

// storedLiteral puts the stored spelling in place of the literal that gives the value.
func (s *stack) storedLiteral(m misspelling) *Candidate {
	if m.stored.IsNull() || s.secret(m.change, m.path) {
		return nil
	}
	if _, document := value.Document(m.stored); document {
		return s.storedDocument(m)
	}
	at, found := s.literalOf(m.change.Addr, m.path)
	if !found {
		return nil
	}
	return m.candidate(fmt.Sprintf("Write %s of %s as the API stores it", m.path.Pattern(), m.block.Addr), edit.Replace{At: at, Text: literal(m.stored)})
}

// storedDocument rewrites a JSON document that is made of constants alone.
func (s *stack) storedDocument(m misspelling) *Candidate {
	_, attribute := written(m.block.Body, m.path)
	if attribute == nil || len(attribute.Expr.Variables()) > 0 || strings.Contains(s.text(attribute.Expr.Range()), "file(") {
		return nil
	}
	document, _ := value.Document(m.stored)
	return m.candidate(fmt.Sprintf("Write %s of %s as the API stores it", m.path.Pattern(), m.block.Addr),
		edit.Replace{At: attribute.Expr.Range(), Text: "jsonencode(" + literal(document) + ")"})
}

// literalOf returns the constant in a module or a file of variables that is the whole value at the path.
func (s *stack) literalOf(instance addr.Instance, path plan.Path) (hcl.Range, bool) {
	node := s.configured(instance, path)
	if node == nil {
		return hcl.Range{}, false
	}
	literals := node.Literals()
	if len(literals) != 1 || !value.Same(literals[0].Value(), node.Value()) {
		return hcl.Range{}, false
	}
	inner := literals[0].Range()
	body := s.file(inner.Filename)
	if body == nil || !isNative(inner.Filename) && !isVarFile(inner.Filename) {
		return hcl.Range{}, false
	}
	var found hcl.Range
	_ = hclsyntax.VisitAll(body, func(n hclsyntax.Node) hcl.Diagnostics {
		// The first match is the outermost, which has the quotes.
		if expr, ok := n.(hclsyntax.Expression); ok && found.Empty() && expr.Range().ContainsOffset(inner.Start.Byte) {
			if constant, problems := expr.Value(nil); !problems.HasErrors() && value.Same(constant, node.Value()) {
				found = expr.Range()
			}
		}
		return nil
	})
	return found, !found.Empty()
}

// conversions turn a configured string into a spelling that APIs prefer.
var conversions = []struct {
	form  string
	apply func(string) string
}{
	{"lower(%s)", strings.ToLower},
	{"upper(%s)", strings.ToUpper},
	{"trimspace(%s)", strings.TrimSpace},
	{`trimsuffix(%s, ".")`, func(text string) string { return strings.TrimSuffix(text, ".") }},
	{`lower(trimsuffix(%s, "."))`, func(text string) string { return strings.ToLower(strings.TrimSuffix(text, ".")) }},
	{`"${trimsuffix(%s, ".")}."`, func(text string) string { return strings.TrimSuffix(text, ".") + "." }},
	{`trimsuffix(%s, "/")`, func(text string) string { return strings.TrimSuffix(text, "/") }},
}

// convertValue wraps the argument in the function that the API applies.
func (s *stack) convertValue(m misspelling) *Candidate {
	_, attribute := written(m.block.Body, m.path)
	configured, _ := value.Text(m.configured)
	stored, isText := value.Text(m.stored)
	if attribute == nil || !isText || strings.HasPrefix(s.text(attribute.Expr.Range()), "<<") {
		return nil
	}
	for _, conversion := range conversions {
		if conversion.apply(configured) != stored {
			continue
		}
		text := fmt.Sprintf(conversion.form, s.text(attribute.Expr.Range()))
		if _, element := m.path[len(m.path)-1].Index(); element {
			text = fmt.Sprintf("[for item in %s : "+conversion.form+"]", s.text(attribute.Expr.Range()), "item")
		}
		return m.candidate(fmt.Sprintf("Convert %s of %s as the API does", m.path.Pattern(), m.block.Addr), edit.Replace{At: attribute.Expr.Range(), Text: text})
	}
	return nil
}
