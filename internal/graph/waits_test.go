package graph

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/live"
)

func waitsFixture(t *testing.T) (*config.Config, *Graph) {
	t.Helper()
	cfg, err := config.Load("testdata/waits", config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cfg, New(cfg)
}

func TestWaits(t *testing.T) {
	want := map[string]string{
		"on_resource":        "own terraform_data.middle [middle]",
		"on_module":          "own module.network [base middle first second]",
		"on_output":          "own module.network[0].first [first]",
		"on_local":           "own local.middle [base middle]",
		"direct":             "reference terraform_data.middle.input [middle]",
		"by_count":           "reference terraform_data.apart.input [apart]",
		"condition":          `condition self.backend == "local" [first]`,
		"condition_on_splat": `condition self.backend == "local" [base middle first second]`,
		"inside":             "module data.terraform_remote_state.through_local [base middle]",
		"nested":             "module terraform_data.middle [base middle]; module terraform_data.own [base middle own]",
	}
	cfg, g := waitsFixture(t)
	for _, block := range cfg.Resources() {
		var got []string
		for _, wait := range g.Waits(block.Addr) {
			kind := [...]string{"module", "own", "reference", "condition"}[wait.Kind]
			got = append(got, fmt.Sprintf("%s %s %s", kind, wait.At.SliceBytes(cfg.Sources[wait.At.Filename]), names(wait.Resources)))
		}
		if got := strings.Join(got, "; "); got != want[block.Addr.Name] {
			t.Errorf("%s waits by %q, want %q", block.Addr, got, want[block.Addr.Name])
		}
	}
}

func TestWaitCoversABlockThatAModuleNoLongerDeclares(t *testing.T) {
	_, g := waitsFixture(t)
	wait := g.Waits(addr.Resource{Mode: addr.Data, Type: "terraform_remote_state", Name: "on_module"})[0]
	gone := addr.Resource{Type: "terraform_data", Name: "gone"}
	outside := wait.Covers(gone)
	gone.Module = gone.Module.Child("network", addr.IndexKey(0))
	if outside || !wait.Covers(gone) {
		t.Errorf("Covers = %v outside the module and %v inside", outside, wait.Covers(gone))
	}
}

// TestLiveWaits replaces each resource in turn, and compares the deferred reads with the graph's.
func TestLiveWaits(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Terraform and OpenTofu")
	}
	cfg, g := waitsFixture(t)
	unkeyed := strings.NewReplacer("[0]", "")
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			run := applied(t, tool)
			for instance := range strings.FieldsSeq(run("state", "list")) {
				i := slices.IndexFunc(cfg.Resources(), func(r *config.Resource) bool { return r.Addr.String() == unkeyed.Replace(instance) })
				pending := cfg.Resources()[i].Addr
				if pending.Mode != addr.Managed {
					continue
				}
				var got, want []string
				for _, block := range cfg.Resources() {
					if slices.ContainsFunc(g.Waits(block.Addr), func(w Wait) bool { return w.Covers(pending) && (!w.Keyed || tool != "tofu") }) {
						got = append(got, block.Addr.String())
					}
				}
				for line := range strings.Lines(run("plan", "-json", "-replace="+instance)) {
					var event struct {
						Change struct {
							Action   string
							Resource struct{ Addr string }
						}
					}
					if json.Unmarshal([]byte(line), &event) == nil && event.Change.Action == "read" {
						want = append(want, unkeyed.Replace(event.Change.Resource.Addr))
					}
				}
				slices.Sort(got)
				slices.Sort(want)
				if len(want) == 0 || !slices.Equal(got, want) {
					t.Errorf("%s defers %v, and the graph says %v", instance, want, got)
				}
			}
		})
	}
}

func applied(t *testing.T, tool string) (run func(args ...string) string) {
	t.Helper()
	live.NeedRelease(t, tool, "1.9") // see Wait.Keyed
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/waits")); err != nil {
		t.Fatal(err)
	}
	run = func(args ...string) string {
		command := exec.CommandContext(t.Context(), tool, args...)
		command.Dir = dir
		command.Stderr = t.Output()
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", tool, args, err, output)
		}
		return string(output)
	}
	run("init")
	run("apply", "-auto-approve")
	return run
}
