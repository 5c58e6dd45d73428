package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/value"
)

// passIn has the caller of a module pass what the module looks up.
func (s *stack) passIn(lookups []*config.Resource) *Candidate {
	whole := &Candidate{effects: effects{neutral: true}}
	for _, lookup := range lookups {
		call := lookup.Module.Call
		if call == nil || call.Block == nil {
			return nil
		}
		part := s.passExistingInput(lookup, call)
		if part == nil {
			part = s.addInput(lookup, call, whole.inputs)
		}
		if part == nil {
			return nil
		}
		whole.merge(part)
	}
	return whole
}

// passExistingInput sets an optional input that the module already prefers to its lookup.
func (s *stack) passExistingInput(lookup *config.Resource, call *config.Call) *Candidate {
	if lookup.Count == nil {
		return nil
	}
	for _, u := range usesIn(lookup.Count.Expr, "var") {
		input := firstAttribute(u.rest)
		if input == "" || call.Body.Attributes[input] != nil {
			continue
		}
		if source := s.callerValue(lookup, call, input); source != "" {
			return &Candidate{
				Title: fmt.Sprintf("Pass %s to %s, which then skips its lookup", input, lookup.Module.Addr),
				Cost:  fmt.Sprintf("The module's count depends on %s, so a plan fails while that is unknown, as in a new stack.", input),
				Ops:   []edit.Op{edit.Set{Slot: edit.Slot{Block: call.Block.Range(), Name: input}, Text: source}},
			}
		}
	}
	return nil
}

// addInput gives the module an optional input, and runs the lookup only where that is null. The
// input is an object, since a count must know whether it is null even while its values are unknown.
func (s *stack) addInput(lookup *config.Resource, call *config.Call, taken []string) *Candidate {
	input := freeName(noun(lookup.Addr.Type), func(name string) bool {
		return lookup.Module.Variables[name] != nil || slices.Contains(taken, name)
	})
	guard, index := s.guardLookup(lookup, "var."+input)
	if guard == nil {
		return nil
	}
	ops, sources := []edit.Op{guard}, map[string]string{}
	for _, u := range s.uses(lookup.Module, local(lookup.Addr)) {
		attribute, whole := u.selection()
		if sources[attribute] = s.callerValue(lookup, call, attribute); sources[attribute] == "" || whole != u.expr {
			return nil
		}
		_, after, _ := strings.Cut(s.text(u.expr.Range())[len(s.text(u.head)):], "."+attribute)
		choice := fmt.Sprintf("var.%s != null ? var.%[1]s.%s%s : %s%s%s", input, attribute, after,
			s.text(u.head), index, s.text(u.expr.Range())[len(s.text(u.head)):])
		if !standsAlone(u) {
			choice = "(" + choice + ")"
		}
		ops = append(ops, edit.Replace{At: u.expr.Range(), Text: choice})
	}
	if len(sources) == 0 {
		return nil
	}
	var types, values []string
	for _, attribute := range slices.Sorted(maps.Keys(sources)) {
		types = append(types, attribute+" = "+s.typeOf(lookup, attribute))
		values = append(values, attribute+" = "+sources[attribute])
	}
	variable := fmt.Sprintf("variable %q {\ndescription = %q\ntype = object({ %s })\ndefault = null\n}", input,
		fmt.Sprintf("What %s would look up. If null, it is looked up.", local(lookup.Addr)), strings.Join(types, ", "))
	pass := edit.Set{Slot: edit.Slot{Block: call.Block.Range(), Name: input}, Text: "{ " + strings.Join(values, ", ") + " }"}
	return &Candidate{
		Title:    fmt.Sprintf("Pass %s into %s, and look it up only where none is passed", list(slices.Sorted(maps.Keys(sources))), lookup.Module.Addr),
		Cost:     fmt.Sprintf("The module gains the optional input %s, which its caller must keep in step with the lookup's arguments.", input),
		Ops:      append(ops, edit.After{Block: s.lastVariable(lookup).Range(), Text: variable}, pass),
		optional: []edit.Op{pass},
		inputs:   []string{input},
	}
}

// guardLookup makes the lookup run only where the input is null, and returns the index that
// references to it gain. The op is nil for a lookup that can have several instances.
func (s *stack) guardLookup(lookup *config.Resource, input string) (op edit.Op, index string) {
	if !repeated(&lookup.Meta) && lookup.Enabled == nil {
		return edit.Set{Slot: edit.Slot{Block: lookup.Block.Range(), Name: "count"}, Text: input + " == null ? 1 : 0"}, "[0]"
	}
	if lookup.Count == nil {
		return nil, ""
	}
	choice, ok := lookup.Count.Expr.(*hclsyntax.ConditionalExpr)
	if !ok || s.text(choice.TrueResult.Range()) != "1" || s.text(choice.FalseResult.Range()) != "0" {
		return nil, ""
	}
	return edit.Replace{At: choice.Condition.Range(), Text: input + " == null && " + s.operand(choice.Condition)}, ""
}

// standsAlone reports whether a conditional can take the reference's place without parentheses.
func standsAlone(u use) bool {
	switch u.parent(1).(type) {
	case *hclsyntax.Attribute, *hclsyntax.FunctionCallExpr, *hclsyntax.TupleConsExpr, *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		return true
	}
	return false
}

func (s *stack) typeOf(lookup *config.Resource, attribute string) string {
	if known := value.Attr(s.lookedUpObjects(lookup)[0].object.Before.Value(), attribute); !known.IsNull() && known.Type().IsPrimitiveType() {
		return known.Type().FriendlyName()
	}
	return "any"
}

// lastVariable returns the block after which a new variable belongs.
func (s *stack) lastVariable(lookup *config.Resource) *hclsyntax.Block {
	last := lookup.Block
	for _, body := range s.files(lookup.Module) {
		if variable := edit.Nested(body, "variable"); variable != nil {
			last = variable
		}
	}
	return last
}

// callerValue returns an expression by which the call's module has the attribute of the object that
// is looked up: from the resource itself, or from an output of the module that holds it.
func (s *stack) callerValue(lookup *config.Resource, call *config.Call, attribute string) string {
	objects := s.lookedUpObjects(lookup)
	if len(objects) == 0 || !s.hasAttribute(objects, attribute) {
		return ""
	}
	object := objects[0].object.Addr
	if object.Module.Static() != call.Module.Addr {
		return s.siblingOutput(call, objects, attribute)
	}
	var pairs []pairing
	for _, seen := range objects {
		_, _, key := seen.lookup.Module.Split()
		pairs = append(pairs, pairing{key, seen.object.Addr.Key})
	}
	if index, ok := indexFor(&call.Meta, pairs); ok {
		return local(object.Resource) + index + "." + attribute
	}
	return ""
}

func (s *stack) siblingOutput(call *config.Call, objects []lookedUpObject, attribute string) string {
	for _, name := range slices.Sorted(maps.Keys(call.Module.Calls)) {
		sibling := call.Module.Calls[name]
		if sibling == call || sibling.Child == nil || repeated(&sibling.Meta) || !sibling.Child.Addr.Contains(objects[0].object.Addr.Module.Static()) {
			continue
		}
		for _, output := range slices.Sorted(maps.Keys(sibling.Child.Outputs)) {
			// An output that merely happens to be equal would not follow the object.
			if strings.HasSuffix(output, attribute) && !slices.ContainsFunc(objects, func(seen lookedUpObject) bool {
				caller, _, _ := seen.lookup.Module.Split()
				given := s.world.EvalIn(caller.Child(name, addr.Key{}), sibling.Child.Outputs[output].Value.Expr)
				return given == nil || !value.Same(given.Value(), value.Attr(seen.object.Before.Value(), attribute))
			}) {
				return "module." + name + "." + output
			}
		}
	}
	return ""
}
