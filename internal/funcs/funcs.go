// Package funcs provides the built-in functions of Terraform and OpenTofu.
//
// A plan records values without their provider's schema, so a tuple stands for a list or a set, an
// object for a map, and a null may have no type. The functions accept all of these.
package funcs

import (
	"maps"
	"sync"

	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfblame/tfblame/internal/config"
)

type table = map[string]function.Function

// Table gives the functions by name. Those that read files read them from cfg. Those whose result
// depends on the moment or the machine give an unknown. Templates are left to the caller, since
// they need its evaluator.
func Table(cfg *config.Config) map[string]function.Function {
	all := maps.Clone(pure())
	maps.Copy(all, files(cfg))
	return all
}

// pure holds the functions that are the same for every configuration.
var pure = sync.OnceValue(func() table {
	all := table{}
	for _, family := range []table{library, guarded, collections, conversions, texts, encodings, networks, hashes(), assumptions()} {
		maps.Copy(all, family)
	}
	return all
})

var library = table{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
	"signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc,
	"regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc,
	"substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	"upper": stdlib.UpperFunc, "formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,

	"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc,
	"keys": stdlib.KeysFunc, "range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setsubtract":     stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc,
	"sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"distinct": stdlib.DistinctFunc, "merge": stdlib.MergeFunc,

	"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": guard(stdlib.JSONDecodeFunc, limitJSON), "jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": guard(yaml.YAMLDecodeFunc, limitYAML), "yamlencode": yaml.YAMLEncodeFunc,
	"base64encode": encoding.Base64EncodeFunc,
	"urlencode":    encoding.URLEncodeFunc, "rsadecrypt": crypto.RsaDecryptFunc, "uuidv5": uuid.V5Func,

	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "convert": typeexpr.ConvertFunc,

	"timestamp": unknowable(cty.String), "plantimestamp": unknowable(cty.String), "uuid": unknowable(cty.String),
	"bcrypt": unknowable(cty.String),
	// Values carry no marks here, so nothing can be said of these.
	"issensitive": unknowable(cty.Bool),
	"sensitive":   identity, "nonsensitive": identity, "ephemeralasnull": identity,
}

type implementation func(args []cty.Value) (cty.Value, error)

// define makes a function of arguments that are not null, and that gives an unknown unless they
// are wholly known.
func define(result cty.Type, run implementation, params ...cty.Type) function.Function {
	return function.New(specify(result, run, params...))
}

func specify(result cty.Type, run implementation, params ...cty.Type) *function.Spec {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			for _, arg := range args {
				if !arg.IsWhollyKnown() {
					return cty.UnknownVal(result), nil
				}
			}
			return run(args)
		},
	}
	for _, param := range params {
		spec.Params = append(spec.Params, function.Parameter{Name: "value", Type: param})
	}
	return spec
}

// anything is a parameter that takes nulls and unknowns too.
var anything = function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}

// loose makes a function that checks its own arguments, apart from their least number.
func loose(least int, variadic bool, run implementation) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return run(args) },
	}
	for range least {
		spec.Params = append(spec.Params, anything)
	}
	if variadic {
		spec.VarParam = &anything
	}
	return function.New(spec)
}

var identity = loose(1, false, func(args []cty.Value) (cty.Value, error) { return args[0], nil })

func unknowable(result cty.Type) function.Function {
	return loose(0, true, func([]cty.Value) (cty.Value, error) { return cty.UnknownVal(result), nil })
}

// ofText makes a function from one string to another.
func ofText(run func(string) (string, error)) function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		text, err := run(args[0].AsString())
		return cty.StringVal(text), err
	}, cty.String)
}

func listOf(texts []string) cty.Value {
	if len(texts) == 0 {
		return cty.ListValEmpty(cty.String)
	}
	values := make([]cty.Value, len(texts))
	for i, text := range texts {
		values[i] = cty.StringVal(text)
	}
	return cty.ListVal(values)
}
