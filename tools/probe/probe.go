package main

import (
	"cmp"
	"errors"

	"github.com/zclconf/go-cty/cty"
)

// seed says how an old object is made up: every string in it is text, or all but its id is null.
type seed struct {
	text  string
	blank bool
}

// Providers check values while they plan, so no one seed suits every type.
var (
	firstSeeds = []seed{{text: "1"}, {text: "1", blank: true}}
	otherSeeds = []seed{{text: "2020-01-01T00:00:00Z"}, {text: "arn:aws:iam::123456789012:role/a", blank: true}}
)

// maxCrashes is how often one type may crash its provider, which takes seconds to start again.
const maxCrashes = 10

// probe marks the arguments that force a replacement when they become unknown. Where the provider
// refuses to plan them all at once, it tries each alone.
func probe(p *provider, typeName string, root *argument) error {
	crashes := 0
	try := func(seeds []seed, chosen func(*argument) bool) error {
		var failures []error
		for _, old := range seeds {
			if err := attempt(p, typeName, root, old, chosen); err != nil {
				failures = append(failures, err)
				if errors.Is(err, errStopped) {
					crashes++
				}
			}
		}
		if len(failures) < len(seeds) {
			return nil
		}
		return failures[len(failures)-1]
	}
	every := func(*argument) bool { return true }
	if try(firstSeeds, every) == nil || crashes == 0 && try(otherSeeds, every) == nil {
		return nil
	}
	var failure error
	turn := 1
	for _, child := range root.children {
		if crashes >= maxCrashes {
			return errStopped
		}
		only := func(a *argument) bool { return a == child }
		if !child.settable {
			continue
		}
		err := try(firstSeeds[turn:turn+1], only)
		if errors.Is(err, errStopped) {
			turn = 1 - turn // the other seed may not crash it
			err = try(firstSeeds[turn:turn+1], only)
		}
		failure = cmp.Or(err, failure)
	}
	return failure
}

// attempt plans one change: the chosen arguments go from their old values to unknown.
func attempt(p *provider, typeName string, root *argument, old seed, chosen func(*argument) bool) error {
	version := func(leaf func(leaf *argument, changes bool) cty.Value) []byte {
		return encodeValue(root.object(func(top *argument) cty.Value {
			if top.name == "id" && top.kind == cty.String && top.computed {
				return leaf(&argument{name: "id", kind: cty.String}, false)
			}
			if (old.blank || top.block) && !chosen(top) {
				return top.absent()
			}
			return top.build(1, func(a *argument) cty.Value { return leaf(a, a.settable && chosen(top)) })
		}))
	}
	prior := func(a *argument, _ bool) cty.Value {
		if a.writeOnly || old.blank && a.name != "id" {
			return a.absent()
		}
		if a.name == "immutable" && a.kind == cty.Bool {
			return cty.False // it would make every argument force a replacement, which few objects' do
		}
		return old.sample(a.kind)
	}
	proposed := func(a *argument, changes bool) cty.Value {
		if changes && !a.writeOnly {
			return cty.UnknownVal(a.kind)
		}
		return prior(a, false)
	}
	configured := func(a *argument, changes bool) cty.Value {
		if !a.settable {
			return a.absent()
		}
		return proposed(a, changes)
	}
	paths, err := p.plan(typeName, version(prior), version(proposed), version(configured))
	for _, path := range paths {
		root.markForces(path)
	}
	return err
}

func (a *argument) markForces(path []string) {
	if len(path) == 0 {
		// The plugin SDK adds the id to every replacement.
		a.forces = a.settable && (a.name != "id" || !a.computed)
		return
	}
	for _, child := range a.children {
		if child.name == path[0] {
			child.markForces(path[1:])
		}
	}
}

// build makes a value with one element in every nested collection.
func (a *argument) build(depth int, leaf func(*argument) cty.Value) cty.Value {
	switch {
	case a.name == "timeouts" || a.block && (depth >= maxDepth || a.kind.HasDynamicTypes()):
		return a.absent()
	case !a.block && (len(a.children) == 0 || !a.settable || a.kind.HasDynamicTypes()):
		return leaf(a)
	}
	element, _ := a.object(func(child *argument) cty.Value { return child.build(depth+1, leaf) })
	return collection(a.kind, element)
}

// object makes one of the objects that the argument holds.
func (a *argument) object(valueOf func(*argument) cty.Value) (cty.Value, cty.Type) {
	values := map[string]cty.Value{}
	for _, child := range a.children {
		values[child.name] = valueOf(child)
	}
	return cty.ObjectVal(values), objectType(a.children)
}

// absent is the value of an argument that is not written.
func (a *argument) absent() cty.Value {
	switch {
	case a.block && a.kind.IsListType():
		return cty.ListValEmpty(a.kind.ElementType())
	case a.block && a.kind.IsSetType():
		return cty.SetValEmpty(a.kind.ElementType())
	}
	return cty.NullVal(a.kind)
}

func collection(kind cty.Type, element cty.Value) cty.Value {
	switch {
	case kind.IsListType():
		return cty.ListVal([]cty.Value{element})
	case kind.IsSetType():
		return cty.SetVal([]cty.Value{element})
	case kind.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": element})
	}
	return element
}

func (s seed) sample(kind cty.Type) cty.Value {
	switch {
	case kind == cty.String:
		return cty.StringVal(s.text)
	case kind == cty.Number:
		return cty.NumberIntVal(1)
	case kind == cty.Bool:
		return cty.True
	case kind.IsCollectionType() && kind.ElementType().IsPrimitiveType():
		return collection(kind, s.sample(kind.ElementType()))
	}
	return cty.NullVal(kind)
}
