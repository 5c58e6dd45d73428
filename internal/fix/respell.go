package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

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
	if c.Respelling != nil && c.Respelling.Refused {
		return []*Candidate{{Title: "Write the value as the API stores it", refusal: "the provider does not accept that spelling"}, s.ignoreGuarded(c)}
	}
	starts := arguments(c.Starts)
	cost := ""
	if !c.Proven {
		cost = "If it was no API that changed the value, but someone outside, this adopts their change."
	}
	stored := s.writeStored(c, starts, "Write %s of %s as the API stores it", cost)
	candidates := slices.Concat([]*Candidate{forAnyCaller(each(found, s.otherAttribute), true)}, stored,
		[]*Candidate{forAnyCaller(each(found, s.convertValue), true), s.ignoreGuarded(c)})
	if len(found) == 0 {
		candidates = append(candidates, s.ignoreNarrowly(starts, "The API fills this in."))
	}
	return candidates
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
		object, block := s.Index.Live(source.Instance), s.Config.Resource(source.Instance.Resource)
		if object.IsNull() || block == nil || len(source.Path) != 1 || !value.Same(value.At(object, source.Path...), m.configured) {
			continue
		}
		better := s.attributeWith(block, object, m.stored)
		at, found := s.selectionIn(block, source.Path.Head(), m)
		if better != "" && found {
			return m.candidate(fmt.Sprintf("Give %s of %s the %s of %s, which is what the API stores", m.path.Pattern(), m.block.Addr, better, block.Addr),
				edit.Replace{At: at, Text: "." + better})
		}
	}
	return nil
}

// attributeWith returns an attribute that has the value. Of several it takes one that the API gives,
// such as a slug, before one that is configured and may be equal by chance.
func (s *stack) attributeWith(block *config.Resource, object, wanted cty.Value) string {
	names := slices.Concat(s.Facts.Identifiers(block.Addr.Type), slices.Sorted(maps.Keys(object.AsValueMap())))
	given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return sets(block.Body, name) })
	for _, name := range slices.Concat(given, names) {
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

// mayBeEdit reports whether only a likeness of the two values speaks for a respelling.
func (s *stack) mayBeEdit(c *cause.Cause) bool {
	if c.Kind != cause.Normalization || c.Proven || c.Refuted || c.Respelling != nil && !c.Respelling.General {
		return false
	}
	// Where the last apply stored the value as it is written, it has not been edited since.
	return slices.ContainsFunc(c.Starts, func(start cause.Start) bool {
		applied := s.Plan.Previous[start.Change.Addr]
		return applied == nil || !value.Alike(start.Configured, value.At(applied.Value(), start.Path...))
	})
}
