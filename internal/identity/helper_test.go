package identity_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/identity"
	"github.com/tfblame/tfblame/internal/index"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/value"
)

// A story is a plan written out, with its configuration.
type story struct {
	// main is the root module, and child the one in ./child. Without main there is no configuration.
	main, child string
	// earlier is the root module of an earlier revision.
	earlier string
	// changes has a line for each: -, +, ~, ! (replace) or = (no-op), the address, and an object with
	// some of before, after, identity, provider and uses. "unknown" is known after apply.
	changes string
	form    plan.Form
	// want has a line for each pair, shift and tie.
	want string
}

func load(t testing.TB, main, child string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"main.tf": main, "child/main.tf": child} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		// A semicolon stands for a line break, to keep the stories short.
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, ";", "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

var actions = map[string]plan.Action{"-": plan.Delete, "+": plan.Create, "~": plan.Update, "!": plan.Replace, "=": plan.NoOp}

func parseChange(t testing.TB, line string) (address string, change *plan.Change) {
	t.Helper()
	parts := strings.SplitN(line, " ", 3)
	expr, diags := hclsyntax.ParseExpression([]byte(parts[2]), "change", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", line, diags)
	}
	given, diags := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": value.Unknown}})
	if diags.HasErrors() {
		t.Fatalf("%s: %v", line, diags)
	}
	object := func(name string) *plan.Object {
		if value.Attr(given, name).IsNull() {
			return nil
		}
		return plan.NewObject(value.Attr(given, name))
	}
	change = &plan.Change{Action: actions[parts[0]], Before: object("before"), After: object("after"), Identity: object("identity")}
	change.Provider, _ = value.Text(value.Attr(given, "provider"))
	if change.Action == plan.NoOp {
		change.After = change.Before
	}
	for _, used := range value.Texts(value.Attr(given, "uses")) {
		change.Before.Dependencies = append(change.Before.Dependencies, instance(t, used).Resource)
	}
	return parts[1], change
}

func instance(t testing.TB, address string) addr.Instance {
	t.Helper()
	parsed, err := addr.ParseInstance(address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func lines(text string) []string {
	var all []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}

func (s story) input(t testing.TB) identity.Input {
	t.Helper()
	p := &plan.Plan{Form: s.form}
	for _, line := range lines(s.changes) {
		address, change := parseChange(t, line)
		if name, isOutput := strings.CutPrefix(address, "output."); isOutput {
			p.Outputs = append(p.Outputs, &plan.Output{Name: name, Action: change.Action, Before: change.Before, After: change.After})
			continue
		}
		change.Addr = instance(t, address)
		p.Changes = append(p.Changes, change)
	}
	in := identity.Input{Plan: p, Facts: facts.Builtin(), Index: index.New(p, facts.Builtin())}
	if s.main != "" {
		in.Config = load(t, s.main, s.child)
		in.Tracer = trace.New(in.Config, p)
	}
	if s.earlier != "" {
		in.Relabellings = identity.Relabelled(load(t, s.earlier, s.child), in.Config)
	}
	return in
}

func describe(r *identity.Result) []string {
	var said []string
	pair := func(p identity.Pair, how string) {
		text := fmt.Sprintf("%s > %s %s", p.From, p.To, how)
		if p.MayBeReplaced {
			text += ", replaced"
		}
		said = append(said, text)
	}
	for _, shift := range r.Shifts {
		for _, p := range shift.Pairs {
			pair(p, "slides")
		}
	}
	for _, p := range r.Renames {
		pair(p, "by "+[]string{"name", "users", "history", "siblings", "arguments"}[p.Evidence])
	}
	for _, tie := range r.Ties {
		said = append(said, fmt.Sprint(map[bool]string{false: "tie ", true: "contested "}[tie.Contested], tie.Old, tie.New))
	}
	return said
}

func tell(t *testing.T, stories map[string]story) {
	t.Helper()
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			got, want := strings.Join(describe(identity.Find(s.input(t))), "\n"), strings.Join(lines(s.want), "\n")
			if got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}
