package fix_test

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/casefile"
	"github.com/tfblame/tfblame/internal/cause"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/explain"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/fix"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
	"github.com/tfblame/tfblame/internal/plan/read"
	"github.com/tfblame/tfblame/internal/trace"
	"github.com/tfblame/tfblame/internal/trial"
	"github.com/tfblame/tfblame/internal/value"
)

// A fakeCloud plans as a provider would that stores each argument as it is given and updates in place.
// It stands in for Terraform where a test needs objects that differ from their configuration.
type fakeCloud struct {
	t     *testing.T
	files map[string]string
	// applied is what the last apply left, and live what a refresh finds.
	applied, live map[addr.Instance]cty.Value
	configs       map[*plan.Plan]*config.Config
}

// newFakeCloud applies the files. Each key of outside is an address, and its value is JSON with the
// arguments that then change.
func newFakeCloud(t *testing.T, text string, outside map[string]string) *fakeCloud {
	t.Helper()
	c := casefile.Parse("", text)
	f := &fakeCloud{t: t, files: c.Files(casefile.Before), configs: map[*plan.Plan]*config.Config{}, live: map[addr.Instance]cty.Value{}}
	// The second round resolves the references to what the first has made.
	for range 2 {
		cfg, state := f.load(nil), f.planOf(f.live)
		state.Variables = variables(cfg, nil)
		f.live = f.configured(cfg, state)
	}
	f.applied, f.files = maps.Clone(f.live), c.Files(casefile.After)
	for address, arguments := range outside {
		instance, _ := addr.ParseInstance(address)
		changed, ok := value.FromJSON(arguments)
		if _, exists := f.live[instance]; !ok || !exists {
			t.Fatalf("cannot give %s the arguments %s", address, arguments)
		}
		for key, member := range value.Members(changed) {
			f.live[instance] = value.With(f.live[instance], plan.Path{key}, member)
		}
	}
	return f
}

func (f *fakeCloud) load(edited trial.Files) *config.Config {
	dir := f.t.TempDir()
	for name, text := range f.files {
		if edited[name] != nil {
			text = string(edited[name])
		}
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			f.t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			f.t.Fatal(err)
		}
	}
	cfg, err := config.Load(dir, config.Options{})
	if err != nil {
		f.t.Fatal(err)
	}
	return cfg
}

// configured gives the objects that an apply of the configuration would leave.
func (f *fakeCloud) configured(cfg *config.Config, state *plan.Plan) map[addr.Instance]cty.Value {
	objects, world := map[addr.Instance]cty.Value{}, trace.New(cfg, state).Planned()
	for _, block := range cfg.Resources() {
		for _, instance := range world.Instances(block) {
			object := cty.UnknownAsNull(world.Body(instance).Value())
			object = value.With(object, plan.Attr("id"), cty.StringVal("id-"+instance.Name))
			for _, ignored := range lifecycle.IgnoredPaths(block, facts.Builtin()) {
				object = value.With(object, ignored.Path, value.At(f.live[instance], ignored.Path...))
			}
			objects[instance] = object
		}
	}
	return objects
}

// planOf is the plan that takes the live objects to these.
func (f *fakeCloud) planOf(wanted map[addr.Instance]cty.Value) *plan.Plan {
	entry := func(instance addr.Instance, before, after cty.Value) map[string]any {
		action := "update"
		if value.Alike(before, after) {
			action, after = "no-op", before
		}
		return map[string]any{"address": instance.String(), "change": map[string]any{"actions": []string{action}, "before": plain(before), "after": plain(after)}}
	}
	changes, drift := []any{}, []any{}
	for _, instance := range slices.SortedFunc(maps.Keys(f.live), addr.Instance.Compare) {
		changes = append(changes, entry(instance, f.live[instance], wanted[instance]))
		if applied, ok := f.applied[instance]; ok && !value.Alike(applied, f.live[instance]) {
			drift = append(drift, entry(instance, applied, f.live[instance]))
		}
	}
	text, _ := json.Marshal(map[string]any{"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": map[string]any{}, "resource_changes": changes, "resource_drift": drift})
	plans, err := read.Plans(bytes.NewReader(text))
	if err != nil {
		f.t.Fatal(err)
	}
	return plans[0]
}

// variables are those of the files, with the edited ones in their place, as a trial gets them.
func variables(cfg *config.Config, edited map[string]cty.Value) map[string]cty.Value {
	values := map[string]cty.Value{}
	for _, file := range cfg.VarFiles {
		for name, attribute := range file.Values {
			values[name], _ = attribute.Expr.Value(nil)
		}
	}
	maps.Copy(values, edited)
	return values
}

func plain(v cty.Value) ctyjson.SimpleJSONValue {
	typed, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.IsNull() {
			return cty.NullVal(cty.String), nil
		}
		return part, nil
	})
	return ctyjson.SimpleJSONValue{Value: typed}
}

func (f *fakeCloud) Plan(_ context.Context, attempt trial.Attempt) (*plan.Plan, error) {
	cfg, state := f.load(attempt.Files), f.planOf(f.live)
	state.Variables = variables(f.load(nil), attempt.Variables)
	planned := f.planOf(f.configured(cfg, state))
	planned.Variables, f.configs[planned] = state.Variables, cfg
	return planned, nil
}

// fix runs with the fake for trials. If kind is not "", each cause is taken for a proven one of that
// kind, since which kind the evidence gives is not what these tests are about.
func (f *fakeCloud) fix(opts fix.Options, kind cause.Kind) (account *fix.Account, text string) {
	f.t.Helper()
	analyze := func(p *plan.Plan) *fix.Analysis {
		analysis := fix.AnalysisOf(explain.Run(explain.Input{Plan: p, Config: f.configs[p], Facts: facts.Builtin()}))
		for _, c := range analysis.Causes {
			if kind != "" {
				c.Kind, c.Verdict, c.Proven, c.Respelling, c.Advice = kind, cause.Avoidable, true, nil, ""
			}
		}
		return analysis
	}
	opts.Progress = func(string) {}
	opts.Open = func(context.Context) (fix.Planner, error) { return f, nil }
	opts.Analyze = func(p *plan.Plan) (*fix.Analysis, error) {
		for planned, cfg := range f.configs {
			if len(planned.Changes) > 0 && planned.Changes[0] == p.Changes[0] {
				f.configs[p] = cfg
			}
		}
		return analyze(p), nil
	}
	first, _ := f.Plan(f.t.Context(), trial.Attempt{})
	account, err := fix.Plan(f.t.Context(), analyze(first), opts)
	if err != nil {
		f.t.Fatal(err)
	}
	return account, textOf(f.t, account)
}

func textOf(t *testing.T, account *fix.Account) string {
	t.Helper()
	var text strings.Builder
	if err := account.Settle(false); err != nil {
		t.Fatal(err)
	}
	if err := account.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}
