package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/fix/edit"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// argument sets, edits or removes an argument or the nested blocks of a name.
func (r *rewriter) argument(node *trace.Node, path plan.Path, stored cty.Value) bool {
	body, attribute := written(r.block.Body, path)
	switch {
	case attribute != nil && stored.IsNull() && len(attribute.Expr.Variables()) == 0 && r.editable(attribute.Expr):
		return r.add(edit.Remove{At: attribute.SrcRange})
	case !node.Missing():
		return r.value(node, path, stored)
	case stored.IsNull():
		return true
	}
	holder, ok := r.blockAround(path, body)
	name, _ := path[len(path)-1].Name()
	switch {
	case !ok:
		return false
	case r.isBlock(path, stored):
		return r.addBlocks(holder, path, value.Elements(stored))
	case len(path) == 1 && r.mergesTags(name):
		stored = r.lostKeys(path)
	}
	return r.add(edit.Set{Slot: edit.Slot{Block: holder, Name: name}, Text: literal(stored)})
}

func (r *rewriter) mergesTags(name string) bool {
	tags := r.Facts.DefaultTags(r.block.Addr.Type)
	return tags != nil && tags.Own == name
}

// lostKeys are the members of a stored map that the plan takes away. It may hold the provider's default tags too.
func (r *rewriter) lostKeys(path plan.Path) cty.Value {
	lost := cty.EmptyObjectVal
	for key, member := range value.Members(value.At(r.change.Before.Value(), path...)) {
		if !value.Same(member, value.At(r.change.After.Value(), addr.NameKey(r.Facts.DefaultTags(r.block.Addr.Type).Merged[0]), key)) {
			lost = value.With(lost, plan.Path{key}, member)
		}
	}
	return lost
}

// blockAround returns the block in which the last step of the path would be written, if every
// instance that the block makes is a target.
func (r *rewriter) blockAround(path plan.Path, body *hclsyntax.Body) (hcl.Range, bool) {
	for _, other := range r.Config.Modules() {
		block := r.block.Addr
		block.Module = other.Addr
		if other.Dir == r.block.Module.Dir && slices.ContainsFunc(r.Index.Instances(block), func(sibling *plan.Change) bool {
			return sibling.After != nil && sibling.Before != nil && !r.targets[argumentOf{sibling.Addr, path.Head()}] &&
				!value.Alike(value.At(sibling.Before.Value(), path...), value.At(r.change.Before.Value(), path...))
		}) {
			return hcl.Range{}, false
		}
	}
	if len(path) == 1 {
		return r.block.Block.Range(), true
	}
	nested, ok := r.parent(body).(*hclsyntax.Block)
	if !ok || body == r.block.Body {
		return hcl.Range{}, false
	}
	return nested.Range(), true
}

// isBlock guesses by the shape of the value where there is no schema.
func (r *rewriter) isBlock(path plan.Path, stored cty.Value) bool {
	if schema, known := r.Facts.Argument(r.block.Addr.Type, path.Pattern()); known {
		return schema.Block
	}
	return len(value.Elements(stored)) > 0 && value.IsMapping(value.Elements(stored)[0])
}

func (r *rewriter) addBlocks(holder hcl.Range, path plan.Path, elements []cty.Value) bool {
	name, _ := path[len(path)-1].Name()
	for _, element := range elements {
		r.add(edit.Nest{Block: holder, Type: name, Body: r.blockBody(path, element)})
	}
	return true
}

// blockBody writes a stored element as the inside of a block, without what only the provider sets.
func (r *rewriter) blockBody(path plan.Path, element cty.Value) string {
	var arguments, blocks strings.Builder
	for key, member := range value.Members(element) {
		name, _ := key.Name()
		switch schema, _ := r.Facts.Argument(r.block.Addr.Type, path.With(key).Pattern()); {
		case schema.ComputedOnly, member.IsNull(), value.Empty(member) && member.Type() != cty.Number && member.Type() != cty.Bool:
		case r.isBlock(path.With(key), member):
			for _, nested := range value.Elements(member) {
				fmt.Fprintf(&blocks, "\n%s {\n%s}\n", name, r.blockBody(path.With(key), nested))
			}
		default:
			fmt.Fprintf(&arguments, "%s = %s\n", name, literal(member))
		}
	}
	return arguments.String() + blocks.String()
}

// sequence keeps the elements that are stored, edits those that are nearly so, and adds and drops the rest.
func (r *rewriter) sequence(node *trace.Node, path plan.Path, stored []cty.Value) bool {
	extra, order := slices.Clone(stored), make([]int, len(stored))
	var missing []int
	taken := make([]bool, len(stored))
	for i, element := range node.Members() {
		at := -1
		for j := 0; j < min(len(stored), maxPaired) && at < 0; j++ {
			if !taken[j] && (value.Alike(element.Value(), stored[j]) || isBody(element) && satisfies(element.Value(), stored[j]) || sameSet(element.Value(), stored[j])) {
				at = j
			}
		}
		if at < 0 {
			missing = append(missing, i)
		} else {
			taken[at], order[at], extra[at] = true, i, cty.NilVal
		}
	}
	extra = slices.DeleteFunc(extra, func(v cty.Value) bool { return v == cty.NilVal })
	if len(missing)+len(extra) == 0 {
		return r.reorder(node, path, order, stored)
	}
	for _, i := range missing {
		element, at := path.With(addr.IndexKey(i)), closest(node.Members()[i].Value(), extra)
		if at >= 0 && r.try(func() bool { return r.value(node.Members()[i], element, extra[at]) }) {
			extra = slices.Delete(extra, at, at+1)
		} else if r.respelling || !r.dropElement(node, element) {
			return false
		}
	}
	return len(extra) == 0 || r.addElements(node, path, extra)
}

// closest returns the index of the value that shares most texts with the first, or -1 if there is none.
func closest(v cty.Value, others []cty.Value) int {
	best, most := -1, -1.0
	for i, other := range others {
		shared := resemblance(v, other)
		if value.IsCollection(v) {
			shared = float64(len(slices.DeleteFunc(value.Texts(other), func(text string) bool { return !slices.Contains(value.Texts(v), text) })))
		}
		if shared > most {
			best, most = i, shared
		}
	}
	return best
}

// reorder writes the elements in the stored order. order gives the written position of each stored one.
func (r *rewriter) reorder(node *trace.Node, path plan.Path, order []int, stored []cty.Value) bool {
	if slices.IsSorted(order) {
		// The elements may still differ in the order of their own lists, or in what is not set.
		for i, element := range node.Members() {
			if !r.value(element, path.With(addr.IndexKey(i)), stored[i]) {
				return false
			}
		}
		return true
	}
	if schema, _ := r.Facts.Argument(r.block.Addr.Type, path.Pattern()); schema.Set || !r.respelling && r.inDocument {
		return true
	}
	places := r.elementPlaces(node, path)
	for i, from := range order {
		if places != nil && i != from {
			r.add(edit.Replace{At: places[i], Text: r.text(places[from])})
		}
	}
	return places != nil
}

// elementPlaces returns where each element of a list or each nested block is written, or nil.
func (r *rewriter) elementPlaces(node *trace.Node, path plan.Path) []hcl.Range {
	var places []hcl.Range
	if list, ok := node.Core.Expr.(*hclsyntax.TupleConsExpr); ok && r.editable(list) {
		for _, element := range list.Exprs {
			places = append(places, element.Range())
		}
	} else if body, _ := written(r.block.Body, path); node.IsBlocks() {
		name, _ := path[len(path)-1].Name()
		blocks := config.NestedBlocks(body, name)
		if _, ok := r.blockAround(path, body); !ok || slices.ContainsFunc(blocks, config.IsDynamic) {
			return nil
		}
		for _, block := range blocks {
			places = append(places, block.Range())
		}
	}
	if len(places) != node.Len() {
		return nil
	}
	return places
}

// dropElement removes the element at the end of the path from the sequence.
func (r *rewriter) dropElement(node *trace.Node, path plan.Path) bool {
	index, _ := path[len(path)-1].Index()
	places := r.elementPlaces(node, path[:len(path)-1])
	switch {
	case index >= len(places):
		return false
	case node.IsBlocks():
		return r.add(edit.Remove{At: places[index]})
	}
	return r.add(edit.Drop{Member: places[index]})
}

func (r *rewriter) addElements(node *trace.Node, path plan.Path, extra []cty.Value) bool {
	if node.IsBlocks() {
		body, _ := written(r.block.Body, path)
		holder, ok := r.blockAround(path, body)
		return ok && r.addBlocks(holder, path, extra)
	}
	switch expr := r.origin(node).(type) {
	case nil:
		return false
	case *hclsyntax.TupleConsExpr:
		for _, element := range extra {
			r.add(edit.Append{List: expr.Range(), Text: literal(element)})
		}
		return true
	default:
		return r.add(edit.Replace{At: expr.Range(), Text: fmt.Sprintf("flatten([%s, %s])", r.text(expr.Range()), literal(cty.TupleVal(extra)))})
	}
}

// intoList makes a list of a single value, which stays as it is written if the stored list has it.
func (r *rewriter) intoList(node *trace.Node, stored []cty.Value) bool {
	if len(stored) == 1 && r.inDocument && !r.respelling {
		return r.value(node, nil, stored[0])
	}
	expr := r.origin(node)
	if expr == nil {
		return false
	}
	var elements []string
	for _, element := range stored {
		if value.Same(element, node.Value()) {
			elements = append(elements, r.text(expr.Range()))
		} else {
			elements = append(elements, literal(element))
		}
	}
	return r.add(edit.Replace{At: expr.Range(), Text: "[" + strings.Join(elements, ", ") + "]"})
}

// dropItem removes the item of an object that gives the value.
func (r *rewriter) dropItem(node *trace.Node) bool {
	for at := node; at != nil; at = at.Inner {
		if at.Expr == nil {
			continue
		}
		object, ok := r.parent(at.Expr).(*hclsyntax.ObjectConsExpr)
		if !ok || !r.editable(at.Expr) {
			return false
		}
		for _, item := range object.Items {
			if item.ValueExpr.Range() == at.Expr.Range() {
				return r.add(edit.Drop{Member: hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())})
			}
		}
	}
	return false
}

// addItem gives a map a key, or another value for one that comes from where it may not be edited.
func (r *rewriter) addItem(holder *trace.Node, key string, stored cty.Value) bool {
	expr, shadows := r.origin(holder), !holder.Attr(key).Missing()
	if expr == nil {
		return false
	}
	if !hclsyntax.ValidIdentifier(key) || key == "for" {
		key = quoted(key)
	}
	item := key + " = " + literal(stored)
	object, isObject := expr.(*hclsyntax.ObjectConsExpr)
	attribute, isWhole := r.parent(expr).(*hclsyntax.Attribute)
	switch {
	case isObject:
		return !shadows && r.add(edit.AddItem{Object: object.Range(), Item: item})
	case isWhole:
		return r.add(edit.Put{Argument: attribute.SrcRange, Item: item})
	}
	return r.add(edit.Replace{At: expr.Range(), Text: fmt.Sprintf("merge(%s, { %s })", r.text(expr.Range()), item)})
}
