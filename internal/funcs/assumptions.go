package funcs

import (
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/ctystrings"
	"github.com/zclconf/go-cty/cty/function"
)

var errNotUpheld = errors.New("the assumption does not hold")

// AssumedType returns the type to which one of OpenTofu's assume functions converts its first argument.
func AssumedType(name string) (cty.Type, bool) {
	if !strings.HasPrefix(name, "assume") {
		return cty.NilType, false
	}
	f, ok := pure()[name]
	if !ok {
		return cty.NilType, false
	}
	return f.Params()[0].Type, true
}

// assumptions are the functions by which a module tells OpenTofu more of a value that is known only
// after apply. Each gives a known value back, or an error if the assumption is false.
func assumptions() table {
	all := table{
		"assumeequal":   loose(2, false, assumeEqual),
		"assumenotnull": assumption(cty.DynamicPseudoType, func(v cty.Value, _ []cty.Value) bool { return !v.IsNull() }),
		"assumestringprefix": assumption(cty.String, func(v cty.Value, prefix []cty.Value) bool {
			if v.IsNull() {
				return true
			}
			// OpenTofu leaves out a last character that the next one could combine with.
			text, want := v.AsString(), ctystrings.SafeKnownPrefix(prefix[0].AsString())
			return strings.HasPrefix(text, want) || strings.HasPrefix(want, text)
		}, cty.String),
	}
	for noun, containerOf := range map[string]func(cty.Type) cty.Type{"list": cty.List, "set": cty.Set, "map": cty.Map} {
		name, kind := "assume"+noun+"length", containerOf(cty.DynamicPseudoType)
		all[name+"min"] = assumption(kind, hasAtLeast, cty.Number)
		all[name+"max"] = assumption(kind, hasAtMost, cty.Number)
		all[name] = assumption(kind, func(v cty.Value, bounds []cty.Value) bool {
			return hasAtLeast(v, bounds[:1]) && hasAtMost(v, bounds[1:])
		}, cty.Number, cty.Number)
	}
	return all
}

func assumption(kind cty.Type, holds func(v cty.Value, rest []cty.Value) bool, rest ...cty.Type) function.Function {
	spec := specify(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		if !holds(args[0], args[1:]) {
			return cty.NilVal, errNotUpheld
		}
		return args[0], nil
	}, append([]cty.Type{kind}, rest...)...)
	spec.Params[0].AllowNull, spec.Params[0].AllowDynamicType = true, true
	return function.New(spec)
}

func hasAtLeast(v cty.Value, bound []cty.Value) bool {
	return v.IsNull() || v.Length().GreaterThanOrEqualTo(bound[0]).True()
}

func hasAtMost(v cty.Value, bound []cty.Value) bool {
	return v.IsNull() || v.Length().LessThanOrEqualTo(bound[0]).True()
}

// assumeEqual gives the expected value, even while the actual one is unknown.
func assumeEqual(args []cty.Value) (cty.Value, error) {
	expected := args[1]
	actual, err := convert.Convert(args[0], expected.Type())
	if err != nil || actual.Equals(expected).RawEquals(cty.False) {
		return cty.NilVal, errNotUpheld
	}
	return expected, nil
}
