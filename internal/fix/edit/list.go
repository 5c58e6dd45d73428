package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Include adds an element to a list argument, unless it is there, and adds the argument if need be.
type Include struct {
	Slot
	Comment, Text string
}

func (op Include) apply(d *document) error {
	holder, err := op.holder(d)
	if err != nil {
		return err
	}
	argument := holder.Body.Attributes[op.Name]
	if argument == nil {
		return Set{op.Slot, op.Comment, "[" + op.Text + "]"}.apply(d)
	}
	list, ok := argument.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return fmt.Errorf("%s in %s is not a plain list", op.Name, d.name)
	}
	if slices.ContainsFunc(list.Exprs, func(e hclsyntax.Expression) bool { return string(e.Range().SliceBytes(d.text)) == op.Text }) {
		return nil
	}
	d.appendElement(list, op.Text)
	if comment := commented(op.Comment, ""); !strings.Contains(string(holder.Range().SliceBytes(d.text)), strings.TrimSpace(comment)) {
		at := argument.SrcRange.Start.Byte
		d.insert(d.lineStart(at), d.indentAt(at)+comment)
	}
	return nil
}

func (d *document) appendElement(list *hclsyntax.TupleConsExpr, text string) {
	closing := list.SrcRange.End.Byte - 1
	if len(list.Exprs) == 0 {
		d.insert(closing, text)
		return
	}
	last := list.Exprs[len(list.Exprs)-1].Range()
	if !d.startsLine(closing) {
		d.insert(last.End.Byte, ", "+text)
		return
	}
	d.insert(d.lineStart(closing), d.indentAt(last.Start.Byte)+text+",\n")
	if d.afterComma(last.End.Byte) == last.End.Byte {
		d.insert(last.End.Byte, ",")
	}
}

// afterComma steps over a comma that follows offset on its line.
func (d *document) afterComma(offset int) int {
	if rest := d.text[offset:d.nextLine(offset)]; strings.HasPrefix(strings.TrimLeft(string(rest), indentRune), ",") {
		return offset + slices.Index(rest, ',') + 1
	}
	return offset
}

// Exclude removes an element from a list argument, and the argument with its last element.
type Exclude struct{ Argument, Element hcl.Range }

// Place implements Op.
func (op Exclude) Place() hcl.Range { return op.Argument }

func (op Exclude) apply(d *document) error {
	argument, err := find[*hclsyntax.Attribute](d, op.Argument)
	if err != nil {
		return err
	}
	start, end, err := d.locate(op.Element.Start.Byte, op.Element.End.Byte)
	if err != nil {
		return err
	}
	list, ok := argument.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return fmt.Errorf("%s in %s is not a plain list", argument.Name, d.name)
	}
	switch count := len(list.Exprs); {
	case count == 1:
		d.cut(argument.SrcRange.Start.Byte, argument.SrcRange.End.Byte)
	case list.Exprs[count-1].Range().Start.Byte == start && !d.startsLine(start):
		d.splice(list.Exprs[count-2].Range().End.Byte, end, "")
	default:
		d.cut(start, d.afterComma(end))
	}
	return nil
}

// Put adds an item, written "key = value", to a map argument: inside its braces, or else by merge.
type Put struct {
	Argument hcl.Range
	Item     string
}

// Place implements Op.
func (op Put) Place() hcl.Range { return op.Argument }

func (op Put) apply(d *document) error {
	argument, err := find[*hclsyntax.Attribute](d, op.Argument)
	if err != nil {
		return err
	}
	expr := argument.Expr
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && len(call.Args) > 0 && !call.ExpandFinal {
		expr = call.Args[len(call.Args)-1]
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return Wrap{op.Argument, "merge(", ", { " + op.Item + " })"}.apply(d)
	}
	d.appendItem(object, op.Item)
	return nil
}

func (d *document) appendItem(object *hclsyntax.ObjectConsExpr, item string) {
	closing := object.SrcRange.End.Byte - 1
	if len(object.Items) == 0 {
		d.splice(object.SrcRange.Start.Byte+1, closing, " "+item+" ")
	} else if last := object.Items[len(object.Items)-1]; d.startsLine(closing) {
		d.insert(d.lineStart(closing), d.indentAt(last.KeyExpr.Range().Start.Byte)+item+"\n")
	} else {
		d.insert(last.ValueExpr.Range().End.Byte, ", "+item)
	}
}

// Append adds an element to the list at List, which may lie deep in an expression.
type Append struct {
	List hcl.Range
	Text string
}

// Place implements Op.
func (op Append) Place() hcl.Range { return op.List }

func (op Append) apply(d *document) error {
	list, err := find[*hclsyntax.TupleConsExpr](d, op.List)
	if err == nil {
		d.appendElement(list, op.Text)
	}
	return err
}

// AddItem adds an item, written "key = value", to the object at Object, which may lie deep in an expression.
type AddItem struct {
	Object hcl.Range
	Item   string
}

// Place implements Op.
func (op AddItem) Place() hcl.Range { return op.Object }

func (op AddItem) apply(d *document) error {
	object, err := find[*hclsyntax.ObjectConsExpr](d, op.Object)
	if err == nil {
		d.appendItem(object, op.Item)
	}
	return err
}

// Drop takes an element out of a list, or an item out of an object, with its comma.
type Drop struct{ Member hcl.Range }

// Place implements Op.
func (op Drop) Place() hcl.Range { return op.Member }

func (op Drop) apply(d *document) error {
	start, end, err := d.locate(op.Member.Start.Byte, op.Member.End.Byte)
	if err != nil {
		return err
	}
	if before := bytes.TrimRight(d.text[:start], indentRune); d.afterComma(end) == end && bytes.HasSuffix(before, []byte(",")) {
		d.splice(len(before)-1, end, "")
	} else {
		d.cut(start, d.afterComma(end))
	}
	return nil
}
