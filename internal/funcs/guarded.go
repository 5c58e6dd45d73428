package funcs

import (
	"errors"
	"regexp"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfblame/tfblame/internal/config"
)

// maxResult bounds the functions with which one short call could fill the memory.
const maxResult = 1_000_000

var errTooLarge = errors.New("the result would be too large")

// IsLimit reports whether a function gave up at one of this package's limits, where Terraform's would have a result.
func IsLimit(err error) bool {
	return errors.Is(err, errTooLarge) || errors.Is(err, errTooDeep) || errors.Is(err, config.ErrTooLarge)
}

var guarded = table{
	"contains":   guard(stdlib.ContainsFunc, refuseNull),
	"setproduct": guard(stdlib.SetProductFunc, limitProduct),
	"indent":     guard(stdlib.IndentFunc, limitIndent),
	"format":     guard(stdlib.FormatFunc, limitWidth),
	"formatlist": guard(stdlib.FormatListFunc, limitWidth),
}

// guard checks a function's arguments before it runs. The check sees unknowns too.
func guard(inner function.Function, check func(args []cty.Value) error) function.Function {
	params := inner.Params()
	for i := range params {
		params[i].AllowNull, params[i].AllowUnknown, params[i].AllowDynamicType = true, true, true
	}
	return function.New(&function.Spec{
		Params: params, VarParam: inner.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if err := check(args); err != nil {
				return cty.NilVal, err
			}
			return inner.Call(args)
		},
	})
}

// refuseNull keeps Terraform's error, on which try and can depend. The library has dropped it.
func refuseNull(args []cty.Value) error {
	if args[1].IsNull() {
		return errors.New("the value must not be null")
	}
	return nil
}

func limitProduct(args []cty.Value) error {
	product := 1.0
	for _, arg := range args {
		if arg.IsKnown() && isSequence(arg) {
			product *= float64(arg.LengthInt())
		}
	}
	if product > maxResult {
		return errTooLarge
	}
	return nil
}

func limitIndent(args []cty.Value) error {
	if !args[0].IsNull() && args[0].GreaterThan(cty.NumberIntVal(maxResult)).RawEquals(cty.True) {
		return errTooLarge
	}
	return nil
}

// hugeWidth finds a verb with a width or precision of seven digits. Its first branch steps over "%%".
var hugeWidth = regexp.MustCompile(`%%|%[-+# 0-9.]*([1-9]\d{6})`)

func limitWidth(args []cty.Value) error {
	if args[0].IsKnown() && !args[0].IsNull() {
		for _, match := range hugeWidth.FindAllStringSubmatch(args[0].AsString(), -1) {
			if match[1] != "" {
				return errTooLarge
			}
		}
	}
	return nil
}
