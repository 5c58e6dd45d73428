package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfblame/tfblame/internal/config"
	"github.com/tfblame/tfblame/internal/facts"
)

const (
	stamped = "resource \"terraform_data\" \"a\" { input = timestamp() }\n"
	caller  = "module \"m\" { source = \"../../modules/shared\" }\n"
	fleet   = "-- envs/dev/main.tf --\n" + caller + "-- envs/prod/main.tf --\n" + caller + stamped +
		"-- envs/broken/main.tf --\nresource {\n" + "-- envs/cycle/main.tf --\nlocals {\n a = local.b\n b = local.a\n}\n" +
		"-- modules/shared/main.tf --\n" + stamped + "-- modules/alone/main.tf --\n" + stamped +
		"-- envs/dev/.terraform/modules/x/main.tf --\n" + stamped + "-- docs/README.md --\n"
)

func outline(t *testing.T, top string, dirs ...string) []string {
	t.Helper()
	t.Chdir(top)
	roots, err := Tree(dirs, facts.Builtin(), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, root := range roots {
		lines = append(lines, fmt.Sprint(filepath.ToSlash(root.Dir), " ", root.Err != nil, " ", places(root.Findings)))
	}
	return lines
}

func TestTree(t *testing.T) {
	top := unpack(t, fleet)
	want := []string{
		"envs/broken true []", "envs/cycle false [main.tf:2 cycle]",
		"envs/dev false [../../modules/shared/main.tf:1 unstable-value]",
		"envs/prod false [main.tf:2 unstable-value]",
		"modules/alone false [main.tf:1 unstable-value]",
	}
	if got := outline(t, top, ".", "envs/dev"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	want = []string{want[2], "modules/shared false []"}
	if got := outline(t, top, "modules/shared", "envs/dev"); !slices.Equal(got, want) {
		t.Errorf("a module that is named and called: %q", got)
	}
}

func TestTreeWithNothingToCheck(t *testing.T) {
	t.Chdir(unpack(t, fleet))
	if _, err := Tree([]string{"docs"}, facts.Builtin(), config.Options{}); !errors.Is(err, config.ErrNoConfiguration) {
		t.Errorf("no configuration: %v", err)
	}
	for _, name := range []string{"missing", "docs/README.md"} {
		if _, err := Tree([]string{name}, facts.Builtin(), config.Options{}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSilencing(t *testing.T) {
	const text = `-- main.tf --
resource "terraform_data" "a" {
  input = timestamp() # tfblame:ignore unstable-value runs on every apply
  triggers_replace = uuid()
}
resource "terraform_data" "b" {
  // tfblame:ignore unstable-value runs on every apply
  # and another remark
  input = timestamp()
  triggers_replace = uuid() # tfblame:ignore fixed-name another rule
}
resource "terraform_data" "c" {
  input = timestamp() # tfblame:ignore unstable-value
  triggers_replace = uuid() # tfblame:ignore unstable misspelt
}
resource "terraform_data" "d" { input = "${uuid()} # tfblame:ignore unstable-value in a string" }
`
	findings, warnings := find(t, unpack(t, text))
	var lines []int
	for _, f := range findings {
		lines = append(lines, f.Range.Start.Line)
	}
	if !slices.Equal(lines, []int{3, 9, 12, 13, 15}) {
		t.Errorf("findings at %v", lines)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "main.tf:12: tfblame:ignore needs a reason") || !strings.Contains(warnings[1], "no rule") {
		t.Errorf("warnings: %q", warnings)
	}
}

// BenchmarkFind has 200 calls of a module, with 25 instances in each.
func BenchmarkFind(b *testing.B) {
	var text strings.Builder
	text.WriteString("-- main.tf --\nresource \"aws_vpc\" \"v\" {}\n")
	for i := range 200 {
		fmt.Fprintf(&text, "module \"m%d\" {\n source = \"./m\"\n depends_on = [aws_vpc.v]\n}\n", i)
	}
	text.WriteString(`-- m/main.tf --
data "aws_subnet" "s" {}
resource "aws_security_group" "g" { vpc_id = data.aws_subnet.s.vpc_id }
resource "aws_instance" "i" {
  count = 25
  vpc_security_group_ids = [aws_security_group.g.id]
  tags = { Name = "i-${count.index}" }
}
`)
	dir := unpack(b, text.String())
	for b.Loop() {
		find(b, dir)
	}
}
