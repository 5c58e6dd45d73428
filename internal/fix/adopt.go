package fix

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trial"
	"github.com/tfblame/tfblame/internal/value"
)

// adoptDrift offers to copy an outside change into the configuration: at the literal that gives the
// value, wherever that is, else in the resource's own block, and else for that one instance.
func (s *stack) adoptDrift(c *cause.Cause) []*Candidate {
	ways := []struct {
		where string
		ops   func(*config.Resource, cause.Start) []edit.Op
	}{{"where its value is set", s.adoptAtSource}, {"in its block", s.adoptInBlock}, {"for that instance alone", s.adoptForInstance}}
	var candidates []*Candidate
	for first := range ways {
		candidates = append(candidates, each(arguments(c.Starts), func(start cause.Start) *Candidate {
			block := s.block(start.Change.Addr.Resource)
			if block == nil {
				return nil
			}
			title := fmt.Sprintf("Adopt the live %s of %s", start.Path.Pattern(), start.Change.Addr)
			if s.secret(start.Change, start.Path) {
				return &Candidate{Title: title, refusal: "the value is sensitive, and is not copied into the source"}
			}
			for _, way := range ways[first:] {
				if ops := way.ops(block, start); len(ops) > 0 {
					return &Candidate{
						Title: title + " " + way.where, Cost: "The next outside change is reverted as before.", Ops: ops,
						effects: effects{alters: []argument{{block.Header, start.Path.Head()}}},
					}
				}
			}
			return nil
		}))
	}
	return candidates
}

func (s *stack) adoptAtSource(_ *config.Resource, start cause.Start) []edit.Op {
	if at, found := s.literalOf(start.Change.Addr, start.Path); found && !start.Stored.IsNull() {
		return []edit.Op{edit.Replace{At: at, Text: literal(start.Stored)}}
	}
	return nil
}

func (s *stack) adoptInBlock(block *config.Resource, start cause.Start) []edit.Op {
	name := start.Path.Head()
	stored := value.Attr(start.Change.Before.Value(), name)
	schema, _ := s.Facts.Argument(block.Addr.Type, name)
	_, attribute := written(block.Body, start.Path)
	own := block.Body.Attributes[name]
	switch {
	case attribute != nil && own == nil && !value.IsCollection(start.Stored):
		return []edit.Op{edit.Replace{At: attribute.Expr.Range(), Text: literal(start.Stored)}}
	case own == nil && (schema.Block || len(config.NestedBlocks(block.Body, name)) > 0):
		return s.adoptBlocks(block, start.Change, name)
	case own != nil && len(start.Path) == 2 && value.IsMapping(stored):
		key, _ := start.Path[1].Name()
		return s.adoptKey(own, key, start.Stored)
	case own != nil && value.IsCollection(stored) && len(own.Expr.Variables()) > 0:
		return s.adoptElements(own, start.Change)
	case own == nil && len(start.Path) == 2 && value.IsMapping(stored):
		// The live map may hold the provider's default tags too.
		stored = value.With(value.Null, start.Path[1:], start.Stored)
	}
	return []edit.Op{edit.Set{Slot: edit.Slot{Block: block.Block.Range(), Name: name}, Text: literal(stored)}}
}

// adoptKey sets one key of a map argument, or takes it out.
func (s *stack) adoptKey(attribute *hclsyntax.Attribute, key string, stored cty.Value) []edit.Op {
	if object, ok := attribute.Expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if written, _ := item.KeyExpr.Value(nil); !value.Same(written, cty.StringVal(key)) {
				continue
			}
			if stored.IsNull() {
				return []edit.Op{edit.Replace{At: item.ValueExpr.Range(), Text: "null"}}
			}
			return []edit.Op{edit.Replace{At: item.ValueExpr.Range(), Text: literal(stored)}}
		}
	}
	if !hclsyntax.ValidIdentifier(key) || key == "for" {
		key = quoted(key)
	}
	return []edit.Op{edit.Put{Argument: attribute.SrcRange, Item: key + " = " + literal(stored)}}
}

// adoptElements adds what only the live list has, and keeps the references that are there.
func (s *stack) adoptElements(attribute *hclsyntax.Attribute, change *plan.Change) []edit.Op {
	extra := s.liveOnly(change, attribute.Name)
	if len(extra) == 0 {
		return nil
	}
	return []edit.Op{edit.Replace{At: attribute.Expr.Range(), Text: s.extended(attribute.Expr, strings.Trim(literal(cty.TupleVal(extra)), "[]"))}}
}

// extended is a list expression with more elements.
func (s *stack) extended(expr hclsyntax.Expression, elements string) string {
	text := s.text(expr.Range())
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) > 0 {
		end := tuple.Exprs[len(tuple.Exprs)-1].Range().End.Byte - expr.Range().Start.Byte
		return text[:end] + ", " + elements + text[end:]
	}
	return fmt.Sprintf("flatten([%s, %s])", text, elements)
}

// liveOnly returns the elements that the stored object has and its configuration lacks.
func (s *stack) liveOnly(change *plan.Change, name string) []cty.Value {
	configured := s.configured(change.Addr, plan.Attr(name))
	if configured == nil {
		return nil
	}
	_, extra := configuredLike.unpaired(value.Elements(configured.Value()), value.Elements(value.Attr(change.Before.Value(), name)))
	return extra
}

// adoptBlocks adds a nested block for each element that only the live object has.
func (s *stack) adoptBlocks(block *config.Resource, change *plan.Change, name string) []edit.Op {
	var ops []edit.Op
	for _, element := range s.liveOnly(change, name) {
		ops = append(ops, edit.Nest{Block: block.Block.Range(), Type: name, Body: s.blockBody(block.Addr.Type, plan.Attr(name), element)})
	}
	return ops
}

// blockBody writes a stored element as the inside of a block, without what the provider fills in.
func (s *stack) blockBody(typeName string, path plan.Path, element cty.Value) string {
	var arguments, blocks strings.Builder
	for key, member := range value.Members(element) {
		name, _ := key.Name()
		switch schema, _ := s.Facts.Argument(typeName, path.With(key).Pattern()); {
		case schema.ComputedOnly, member.IsNull(), value.Empty(member) && member.Type() != cty.Number && member.Type() != cty.Bool:
		case schema.Block:
			for _, nested := range value.Elements(member) {
				fmt.Fprintf(&blocks, "\n%s {\n%s}\n", name, s.blockBody(typeName, path.With(key), nested))
			}
		default:
			fmt.Fprintf(&arguments, "%s = %s\n", name, literal(member))
		}
	}
	return arguments.String() + blocks.String()
}

// editedVariables returns the values that edited files of variables now give. A trial takes its
// inputs from the plan, and not from those files.
func (s *stack) editedVariables(files trial.Files) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, text := range files {
		edited, err := config.Parse(name, text)
		if !isVarFile(name) || err != nil {
			continue
		}
		for variable, attribute := range edited.Attributes {
			before, _ := s.file(name).Attributes[variable].Expr.Value(nil)
			if now, _ := attribute.Expr.Value(nil); !now.RawEquals(before) {
				values[variable] = now
			}
		}
	}
	return values
}

// adoptForInstance gives the live value to one instance of a repeated block, and leaves the others theirs.
func (s *stack) adoptForInstance(block *config.Resource, start cause.Start) []edit.Op {
	key := strings.Trim(ownKey(&block.Meta), "[]")
	own := block.Body.Attributes[start.Path.Head()]
	if key == "" || own == nil || value.IsCollection(start.Stored) || start.Stored.IsNull() {
		return nil
	}
	test := key + " == " + literal(value.OfKey(start.Change.Addr.Key))
	if len(start.Path) == 1 {
		return []edit.Op{edit.Wrap{Argument: own.SrcRange, Before: test + " ? " + literal(start.Stored) + " : "}}
	}
	if len(start.Path) > 2 || !value.IsMapping(value.At(start.Change.Before.Value(), start.Path[0])) {
		return nil
	}
	entry := literal(value.OfKey(start.Path[1])) + " = " + literal(start.Stored)
	return []edit.Op{edit.Wrap{Argument: own.SrcRange, Before: "merge(", After: ", " + test + " ? { " + entry + " } : {})"}}
}
