package trace_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/funcs"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

var seeds = flag.Uint64("seeds", 3000, "random expressions to compare with HCL's evaluation")

func parse(t testing.TB, text string) hclsyntax.Expression {
	t.Helper()
	expr, problems := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatal(text, problems)
	}
	return expr
}

// TestRecordedConsoleResults holds the tracer to what the consoles of Terraform and OpenTofu answered.
func TestRecordedConsoleResults(t *testing.T) {
	cfg, err := config.Load("../funcs/testdata", config.Options{})
	recording, readErr := os.ReadFile("../funcs/testdata/calls.txt")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for line := range strings.Lines(string(recording)) {
		call, want, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "tofu: "), " => ")
		n := trace.New(cfg, nil).Planned().EvalIn(addr.Module{}, parse(t, `try(jsonencode(`+call+`), "error")`))
		if strings.HasPrefix(call, "file") && want == "error" && n.Unsure() {
			continue // a file that cannot be read here may have been there for the plan
		}
		if got, _ := n.Text(); got != want {
			t.Errorf("%s = %s, want %s", call, value.Render(n.Value()), want)
		}
	}
}

const typedVariables = `
variable "names" {
  type    = list(string)
  default = ["b", 1, "a", "b"]
}
variable "none" {
  type    = list(object({ a = number }))
  default = []
}
variable "ports" {
  type    = set(number)
  default = [80, "9", 443]
}
variable "pools" {
  type    = set(object({ a = string, b = optional(number, 3), c = optional(list(string)) }))
  default = [{ a = "web", extra = 1 }, { a = "api", b = 10 }, { a = "api", b = 9, c = [1] }]
}
variable "tags" {
  type    = map(any)
  default = { a = 1, b = "x" }
}
variable "pair" {
  type    = tuple([string, number])
  default = [1, "2"]
}
variable "absent" {
  type    = string
  default = null
}
`

// TestEvaluationEqualsHCLs compares values, types and errors on random expressions.
func TestEvaluationEqualsHCLs(t *testing.T) {
	cfg := load(t, typedVariables)
	variables := map[string]cty.Value{}
	for name, variable := range cfg.Root.Variables {
		v, _ := variable.Default.Expr.Value(nil)
		if variable.Defaults != nil {
			v = variable.Defaults.Apply(v)
		}
		var err error
		if variables[name], err = convert.Convert(v, variable.Type); err != nil {
			t.Fatal(err)
		}
	}
	scope := &hcl.EvalContext{Functions: funcs.Table(cfg), Variables: map[string]cty.Value{"var": cty.ObjectVal(variables)}}
	world := trace.New(cfg, nil).Planned()
	valid := uint64(0)
	for seed := range *seeds {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		text := g.expression('?', 1+g.IntN(3))
		want, problems := parse(t, text).Value(scope)
		if !problems.HasErrors() && !want.IsWhollyKnown() || strings.Contains(problems.Error(), "panic") {
			continue // the libraries' own faults: nothing here is unknown
		}
		// The type that HCL gives a failed branch is an accident, which the tracer does not copy.
		accidental := hasFailingBranch(parse(t, text), scope)
		if accidental && strings.Contains(problems.Error(), "Inconsistent conditional") {
			continue
		}
		if got := world.EvalIn(addr.Module{}, parse(t, "can("+text+")")).Value(); got.RawEquals(cty.BoolVal(problems.HasErrors())) {
			t.Errorf("seed %d: can(%s) = %#v, but HCL gives %#v %v", seed, text, got, want, problems.Errs())
		} else if !problems.HasErrors() {
			valid++
			n := world.EvalIn(addr.Module{}, parse(t, text))
			if err := agrees(n, want); err != nil && (!accidental || !value.Same(n.Value(), want)) {
				t.Errorf("seed %d: %s: %v", seed, text, err)
			}
		}
	}
	if valid < *seeds/2 {
		t.Errorf("only %d of %d expressions were valid", valid, *seeds)
	}
}

func hasFailingBranch(expr hclsyntax.Expression, scope *hcl.EvalContext) bool {
	return hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		conditional, ok := node.(*hclsyntax.ConditionalExpr)
		if !ok {
			return nil
		}
		_, first := conditional.TrueResult.Value(scope)
		_, second := conditional.FalseResult.Value(scope)
		return append(first, second...)
	}).HasErrors()
}

// agrees checks the value, and that each member on its own has the value that it has in the whole.
func agrees(n *trace.Node, want cty.Value) error {
	if got := n.Value(); !got.RawEquals(want) {
		return fmt.Errorf("got %#v, want %#v", got, want)
	}
	for key, member := range value.Members(want) {
		if err := agrees(n.Member(key), member); err != nil {
			return fmt.Errorf("at %v: %w", key, err)
		}
	}
	return nil
}

// A generator writes expressions from the forms below. It now and then takes an operand of the wrong
// sort, which tests conversions and errors.
type generator struct {
	*rand.Rand
	inLoop bool
}

// In a form, § and a letter stand for an operand: a string, a number, a bool, a primitive, a list, a map or anything.
// § and a capital is an operand that may use the loop's k and v.
var (
	leaves = map[byte][]string{
		's': {`"a"`, `"b"`, `""`, `"1"`, `"true"`, `"10"`, `"é,b"`, `var.tags.a`, `var.pair[0]`},
		'n': {`0`, `1`, `2`, `10`, `-1`, `0.5`, `var.pair[1]`},
		'b': {`true`, `false`},
		'l': {`[]`, `["b", "a"]`, `[10, 9]`, `[1, "a"]`, `[{ a = "z" }, { a = "y" }]`, `[[2], []]`, `var.names`, `var.none`, `var.ports`, `var.pools`, `var.pair`},
		'm': {`{}`, `{ a = 1 }`, `{ a = "x", b = 2 }`, `{ b = [1] }`, `{ 1 = true }`, `var.tags`},
		'0': {`null`, `var.absent`},
	}
	forms = map[byte][]string{
		's': {
			`"${§p}-${§p}"`, `"%{if §b}x${§p}%{else}y%{endif}"`, `"%{for k, v in §l}${§P},%{endfor}"`, `tostring(§p)`, `jsonencode(§?)`,
			`join(",", §l)`, `upper(§s)`, `format("%v", §?)`, `(§b ? §s : §p)`, `coalesce(§s, §p)`,
		},
		'n': {`(§n + §n)`, `(§n - §n)`, `(§n * §n)`, `(§n / 3)`, `(§n % 2)`, `(-§n)`, `length(§l)`, `length(§m)`, `tonumber(§p)`, `max(§l...)`},
		'b': {
			`(§? == §?)`, `(§p == §p)`, `(§l != §l)`, `(§m == §m)`, `(§n < §n)`, `(§n >= §n)`, `(§n <= §n)`, `(§n > §n)`,
			`(§b && §b)`, `(§b || §b)`, `(!§b)`, `contains(§l, §p)`, `can(§?)`, `tobool(§b)`,
		},
		'l': {
			`[§?]`, `[§p, §p]`, `[§m, §m]`, `[for k, v in §l : §X]`, `[for k, v in §m : [k, v] if §B]`, `§l[*]`, `§l[*].a`, `§?[*]`, `(§b ? §l : §l)`, `(§b ? §l : [])`,
			`tolist(§l)`, `toset(§l)`, `concat(§l, §l)`, `flatten([§l, §?])`, `sort(§l)`, `compact(§l)`, `distinct(§l)`, `reverse(§l)`,
			`slice(§l, 0, §n)`, `keys(§m)`, `values(§m)`, `setunion(§l, §l)`, `setsubtract(§l, §l)`, `setintersection(§l, §l)`,
			`setproduct(§l, §l)`, `coalescelist(§l, §l)`, `coalesce(§l, §l)`, `split(",", §s)`, `range(§n)`, `convert(§l, list(string))`,
			`convert(§l, set(any))`, `assumelistlengthmax(§l, §n)`, `assumesetlength(§l, 1, 3)`,
		},
		'm': {
			`{ a = §?, b = §? }`, `{ (§p) = §? }`, `{ for k, v in §m : k => §X }`, `{ for k, v in §l : §P => v if §B }`, `{ for k, v in §l : §P => k... }`,
			`(§b ? §m : §m)`, `merge(§m, §m)`, `merge([§m, §m]...)`, `tomap(§m)`, `zipmap(§l, §l)`, `convert(§m, map(string))`, `assumemaplengthmin(§m, 1)`,
		},
		'?': {
			`§l[§n]`, `§m[§s]`, `§m.a`, `lookup(§m, §s, §p)`, `element(§l, §n)`, `one(§l)`, `try(§?, §?)`, `(§b ? §? : null)`, `(§b ? §? : §?)`,
			`assumenotnull(§?)`, `assumeequal(§p, §p)`, `assumestringprefix(§p, "a")`,
		},
	}
)

func (g *generator) of(options []string) string { return options[g.IntN(len(options))] }

func (g *generator) expression(sort byte, depth int) string {
	switch {
	case g.inLoop && strings.IndexByte("p?s", sort) >= 0 && g.IntN(2) == 0:
		return g.of([]string{"k", "v"})
	case g.IntN(40) == 0:
		sort = "snblm0"[g.IntN(6)]
	case sort == 'p':
		sort = "ssnnb"[g.IntN(5)]
	case sort == '?' && (depth == 0 || g.IntN(5) > 0):
		sort = "snblllmm"[g.IntN(8)]
	}
	if depth == 0 || sort == '0' {
		return g.of(leaves[sort])
	}
	parts := strings.Split(g.of(forms[sort]), "§")
	for i, part := range parts[1:] {
		inner := *g
		if at := strings.IndexByte("PBX", part[0]); at >= 0 {
			inner.inLoop, part = true, "pb?"[at:at+1]+part[1:]
		}
		parts[i+1] = "(" + inner.expression(part[0], g.IntN(depth)) + ")" + part[1:]
	}
	return strings.Join(parts, "")
}
