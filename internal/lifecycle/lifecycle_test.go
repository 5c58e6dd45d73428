package lifecycle_test

import (
	"fmt"
	"testing"

	"github.com/tfblame/tfblame/internal/addr"
	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
	"github.com/tfblame/tfblame/internal/graph"
	"github.com/tfblame/tfblame/internal/lifecycle"
	"github.com/tfblame/tfblame/internal/plan"
)

func load(t *testing.T, source string) *config.Config {
	t.Helper()
	snapshot := &plan.Snapshot{Modules: []plan.SnapshotModule{{Files: map[string][]byte{"main.tf": []byte(source)}}}}
	cfg, err := config.Load(t.TempDir(), config.Options{Snapshot: snapshot})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func ignoring(t *testing.T, typeName, entries string) *config.Resource {
	t.Helper()
	return load(t, fmt.Sprintf("resource %q \"it\" {\n ami = 1\n lifecycle { ignore_changes = %s }\n}", typeName, entries)).Resources()[0]
}

func TestIgnores(t *testing.T) {
	name, size := addr.Attr("tags", "Name"), func(i int) addr.Path {
		return addr.Path{addr.NameKey("root_block_device"), addr.IndexKey(i), addr.NameKey("volume_size")}
	}
	for _, test := range []struct {
		typeName, entries string
		path              addr.Path
		want              bool
	}{
		{"aws_instance", `[tags]`, name, true},
		{"aws_instance", `[tags["Name"]]`, name, true},
		{"aws_instance", `[tags.Name]`, name, false},
		{"aws_instance", `[tags["Name"]]`, addr.Attr("tags"), false},
		{"aws_instance", `[tags]`, addr.Attr("tags_all"), false},
		{"aws_instance", `["ami"]`, addr.Attr("ami"), true},
		{"aws_instance", `all`, name, true},
		{"aws_instance", `[root_block_device[0].volume_size]`, size(0), true},
		{"aws_instance", `[root_block_device[0].volume_size]`, size(1), false},
		{"aws_instance", `[root_block_device[0].volume_size]`, addr.Attr("root_block_device", "volume_size"), true},
		{"terraform_data", `[input.Name]`, addr.Attr("input", "Name"), true}, // an object has attributes
	} {
		if got := lifecycle.Ignores(ignoring(t, test.typeName, test.entries), facts.Builtin(), test.path); got != test.want {
			t.Errorf("%s covers %s: %v", test.entries, test.path, got)
		}
	}
}

func TestIgnoredPathsLeaveOutEntriesThatDoNothing(t *testing.T) {
	for entries, want := range map[string]string{`[tags.Name, arn, tags["Team"]]`: "tags.Team", "all": "ami"} {
		paths := lifecycle.IgnoredPaths(ignoring(t, "aws_instance", entries), facts.Builtin())
		if len(paths) != 1 || paths[0].Path.String() != want || paths[0].At.Start.Line != 3 {
			t.Errorf("%s gives %v", entries, paths)
		}
	}
}

func TestCreateBeforeDestroySpreadsUpstream(t *testing.T) {
	cfg := load(t, `
		resource "a_b" "far" {
			lifecycle { create_before_destroy = false }
		}
		data "a_b" "between" { x = a_b.far.id }
		resource "a_b" "sets" {
			x = data.a_b.between.id
			lifecycle { create_before_destroy = true }
		}
		resource "a_b" "user" { x = a_b.sets.id }`)
	spread := lifecycle.SpreadCreateFirst(cfg, graph.New(cfg).Upstream)
	for name, want := range map[string]string{"far": "sets", "sets": "sets", "user": ""} {
		if setter, holds := spread.SetBy(addr.Resource{Type: "a_b", Name: name}); setter.Name != want || holds != (want != "") {
			t.Errorf("%s has it from %v: %v", name, setter, holds)
		}
	}
}
