package funcs

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/live"
)

var update = flag.Bool("update", false, "record the results in testdata/calls.txt from terraform console")

const recording = "testdata/calls.txt"

// A call is a line of the recording: an expression, and its result as JSON.
type call struct{ tool, expr, want string }

// probe turns an error into a value, so that one run of the console answers every call.
func (c call) probe() string { return fmt.Sprintf(`try(jsonencode(%s), "error")`, c.expr) }

func recorded(t *testing.T) (calls []call) {
	t.Helper()
	text, err := os.ReadFile(recording)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		expr, want, _ := strings.Cut(line, " => ")
		c := call{"terraform", expr, strings.TrimSpace(want)}
		if expr, ok := strings.CutPrefix(expr, "tofu: "); ok {
			c.tool, c.expr = "tofu", expr
		}
		calls = append(calls, c)
	}
	return calls
}

func evaluate(t *testing.T, text string) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	cfg, err := config.Load("testdata", config.Options{})
	expr, problems := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
	if err != nil || problems.HasErrors() {
		t.Fatal(err, problems)
	}
	return expr.Value(&hcl.EvalContext{Functions: Table(cfg), Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
}

func TestRecordedCalls(t *testing.T) {
	for _, c := range recorded(t) {
		if got, problems := evaluate(t, c.probe()); !got.RawEquals(cty.StringVal(c.want)) {
			t.Errorf("%s = %#v, want %s %v", c.expr, got, c.want, problems.Errs())
		}
	}
}

// recordedWith are the releases that made the recording. Older ones lack some of its functions.
var recordedWith = map[string]string{"terraform": "1.15", "tofu": "1.11"}

func console(t *testing.T, tool string, calls []call) (results []string) {
	t.Helper()
	live.NeedRelease(t, tool, recordedWith[tool])
	var probes []string
	for _, c := range calls {
		if c.tool == tool {
			probes = append(probes, c.probe())
		}
	}
	command := exec.CommandContext(t.Context(), tool, "console")
	command.Dir = t.TempDir()
	if err := os.CopyFS(command.Dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	command.Env = append(command.Environ(), "TF_CLI_CONFIG_FILE="+os.DevNull, "CHECKPOINT_DISABLE=1")
	command.Stdin = strings.NewReader("base64encode(jsonencode([" + strings.Join(probes, ", ") + "]))\n")
	output, err := command.CombinedOutput()
	var encoded []byte
	if err != nil || json.Unmarshal(output, &encoded) != nil || json.Unmarshal(encoded, &results) != nil {
		t.Fatalf("%s console: %v\n%s", tool, err, output)
	}
	return results
}

func TestLiveRecordingMatchesTheConsole(t *testing.T) {
	calls := recorded(t)
	results := map[string][]string{"terraform": console(t, "terraform", calls), "tofu": console(t, "tofu", calls)}
	var text strings.Builder
	for _, c := range calls {
		got := results[c.tool][0]
		results[c.tool] = results[c.tool][1:]
		fmt.Fprintf(&text, "%s => %s\n", strings.TrimPrefix(c.tool+": "+c.expr, "terraform: "), got)
		if got != c.want && !*update {
			t.Errorf("%s gives %s for %s, and the recording has %s", c.tool, got, c.expr, c.want)
		}
	}
	if *update {
		if err := os.WriteFile(recording, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestUnknownResults(t *testing.T) {
	for _, expr := range []string{
		`timestamp()`, `plantimestamp()`, `uuid()`, `bcrypt("a", 4)`, `abspath("a")`, `pathexpand("~/a")`, `file("~/a")`,
		`length(unknown)`, `lookup(unknown, "a", 1)`, `lookup({a = 1}, unknown, 1)`, `coalesce("", unknown, "a")`,
		`one(unknown)`, `one(toset([unknown, "a"]))`, `sum([1, unknown])`, `index([unknown, "a"], "a")`,
		`alltrue([true, unknown])`, `anytrue([false, unknown])`, `cidrsubnet(unknown, 1, 1)`, `md5(unknown)`,
		`transpose({a = [unknown]})`, `replace("a", unknown, "b")`, `contains([unknown], "a")`,
	} {
		if got, problems := evaluate(t, expr); got.IsKnown() || problems.HasErrors() {
			t.Errorf("%s = %#v, %v", expr, got, problems)
		}
	}
}

func TestKnownDespiteAnUnknown(t *testing.T) {
	for _, expr := range []string{
		`length([unknown]) == 1`, `coalesce("a", unknown) == "a"`, `anytrue([unknown, true])`,
		`lookup({a = 1, b = unknown}, "a", 2) == 1`, `merge({a = unknown}, {b = true}).b`,
	} {
		if got, problems := evaluate(t, expr); !got.RawEquals(cty.True) {
			t.Errorf("%s = %#v, %v", expr, got, problems)
		}
	}
}

func TestHugeResultsAreRefused(t *testing.T) {
	for _, expr := range []string{
		`setproduct(range(1000), range(1000), range(1000))`, `indent(9000000000, "a\nb")`, `format("%9000000000s", "a")`,
	} {
		if _, problems := evaluate(t, expr); !strings.Contains(problems.Error(), errTooLarge.Error()) {
			t.Errorf("%s: %v", expr, problems)
		}
	}
}

// The releases that made the recording lack these functions. The results follow OpenTofu's source.
func TestAssumptions(t *testing.T) {
	for expr, want := range map[string]string{
		`assumenotnull("a")`: `"a"`, `assumenotnull(null)`: "error",
		`assumestringprefix("vpc-1", "vpc-")`: `"vpc-1"`, `assumestringprefix("sg-1", "vpc-")`: "error", `assumestringprefix(12, "1")`: `"12"`,
		`assumelistlength([1, "a"], 1, 2)`: `["1","a"]`, `assumelistlengthmin([], 1)`: "error",
		`assumesetlengthmax(["b", "a", "b"], 2)`: `["a","b"]`, `assumemaplengthmax({ a = 1 }, 0)`: "error",
		`assumeequal(unknown, "a")`: `"a"`, `assumeequal("1", 1)`: "1", `assumeequal("a", "b")`: "error",
	} {
		if got, problems := evaluate(t, call{expr: expr}.probe()); !got.RawEquals(cty.StringVal(want)) {
			t.Errorf("%s = %#v, want %s %v", expr, got, want, problems.Errs())
		}
	}
}
