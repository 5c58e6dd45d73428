// Package value works on loosely typed values. A plan is read without provider schemas, so the
// same thing may arrive as a list or a tuple, a map or an object, a number or its digits.
package value

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
)

// Null is the null of no particular type.
var Null = cty.NullVal(cty.DynamicPseudoType)

// Unknown is the unknown of no particular type.
var Unknown = cty.DynamicVal

// IsSequence reports whether v is a known list, set or tuple.
func IsSequence(v cty.Value) bool {
	kind := v.Type()
	return present(v) && (kind.IsTupleType() || kind.IsListType() || kind.IsSetType())
}

// IsMapping reports whether v is a known map or object.
func IsMapping(v cty.Value) bool {
	return present(v) && (v.Type().IsObjectType() || v.Type().IsMapType())
}

// IsCollection reports whether v has members.
func IsCollection(v cty.Value) bool { return IsSequence(v) || IsMapping(v) }

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// Text returns a string, number or bool as a template would write it.
func Text(v cty.Value) (string, bool) {
	switch kind := v.Type(); {
	case !present(v) || !kind.IsPrimitiveType():
		return "", false
	case kind == cty.String:
		return v.AsString(), true
	case kind == cty.Bool:
		return strconv.FormatBool(v.True()), true
	}
	number := v.AsBigFloat()
	if whole, accuracy := number.Int64(); accuracy == 0 {
		return strconv.FormatInt(whole, 10), true
	}
	if number.IsInt() && number.MantExp(nil) < 512 {
		return number.Text('f', 0), true
	}
	// State holds a float64's digits where HCL holds 512 bits.
	rounded, _ := number.Float64()
	return strconv.FormatFloat(rounded, 'f', -1, 64), true
}

// Number returns a number, or a string that spells one.
func Number(v cty.Value) (float64, bool) {
	text, _ := Text(v)
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && number-number == 0 // not "inf" or "nan"
}

// Bool returns a bool, or a string that spells one.
func Bool(v cty.Value) (truth, ok bool) {
	text, _ := Text(v)
	return text == "true", text == "true" || text == "false"
}

// Members yields a collection's members in order, and nothing for any other value.
func Members(v cty.Value) iter.Seq2[addr.Key, cty.Value] {
	return func(yield func(addr.Key, cty.Value) bool) {
		if !IsCollection(v) {
			return
		}
		if v.Type().IsObjectType() {
			// The library's iterator makes a value of each name, which is most of its cost.
			names := make([]string, 0, 16)
			for name := range v.Type().AttributeTypes() {
				names = append(names, name)
			}
			slices.Sort(names)
			for _, name := range names {
				if !yield(addr.NameKey(name), v.GetAttr(name)) {
					return
				}
			}
			return
		}
		named := IsMapping(v)
		for each, i := v.ElementIterator(), 0; each.Next(); i++ {
			name, member := each.Element()
			key := addr.IndexKey(i)
			if named {
				key = addr.NameKey(name.AsString())
			}
			if !yield(key, member) {
				return
			}
		}
	}
}

// Names lists, in order, the names of the members that any of the values has.
func Names(values ...cty.Value) []string {
	names := make([]string, 0, 16)
	for _, v := range values {
		switch {
		case !IsMapping(v):
		case v.Type().IsObjectType():
			names = slices.AppendSeq(names, maps.Keys(v.Type().AttributeTypes()))
		default:
			names = slices.AppendSeq(names, maps.Keys(v.AsValueMap()))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Elements returns the members of a sequence, and nil for any other value.
func Elements(v cty.Value) []cty.Value {
	if !IsSequence(v) {
		return nil
	}
	return v.AsValueSlice()
}

// Member returns the member of v at key, or null. Every member of an unknown is unknown.
func Member(v cty.Value, key addr.Key) (cty.Value, bool) {
	name, named := key.Name()
	index, _ := key.Index()
	switch kind := v.Type(); {
	case !v.IsKnown():
		return Unknown, true
	case v.IsNull():
	case named && kind.IsObjectType() && kind.AttributeTypes()[name] != cty.NilType:
		return v.GetAttr(name), true
	case named && kind.IsMapType() && v.HasIndex(cty.StringVal(name)).True():
		return v.Index(cty.StringVal(name)), true
	case !named && IsSequence(v) && index >= 0 && index < v.LengthInt():
		if kind.IsSetType() {
			return v.AsValueSlice()[index], true
		}
		return v.Index(cty.NumberIntVal(int64(index))), true
	}
	return Null, false
}

// At returns the part of v at path, or null.
func At(v cty.Value, path ...addr.Key) cty.Value {
	for _, key := range path {
		v, _ = Member(v, key)
	}
	return v
}

// Attr returns the named member of v, or null.
func Attr(v cty.Value, name string) cty.Value { return At(v, addr.NameKey(name)) }

// OfKey returns a key as a value.
func OfKey(key addr.Key) cty.Value {
	if name, ok := key.Name(); ok {
		return cty.StringVal(name)
	}
	index, _ := key.Index()
	return cty.NumberIntVal(int64(index))
}

// With returns v with the part at path set to part. cty.NilVal as part removes it.
func With(v cty.Value, path addr.Path, part cty.Value) cty.Value {
	if len(path) == 0 {
		return part
	}
	part = With(At(v, path[0]), path[1:], part)
	if name, ok := path[0].Name(); ok {
		members := map[string]cty.Value{}
		if IsMapping(v) {
			maps.Copy(members, v.AsValueMap())
		}
		if members[name] = part; part == cty.NilVal {
			delete(members, name)
		}
		return cty.ObjectVal(members)
	}
	index, _ := path[0].Index()
	elements := Elements(v)
	index = min(max(index, 0), len(elements))
	if index < len(elements) {
		elements = slices.Delete(elements, index, index+1)
	}
	if part != cty.NilVal {
		elements = slices.Insert(elements, index, part)
	}
	return cty.TupleVal(elements)
}

// Texts lists the primitive values inside v.
func Texts(v cty.Value) []string {
	if text, ok := Text(v); ok {
		return []string{text}
	}
	var all []string
	for _, member := range Members(v) {
		all = append(all, Texts(member)...)
	}
	return all
}
