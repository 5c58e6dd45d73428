package edit

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
)

// at is the range of the first occurrence of part.
func at(text, part string) hcl.Range {
	start := strings.Index(text, part)
	return hcl.Range{Filename: "main.tf", Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: start + len(part)}}
}

func ignore(text, entry, comment string) Op {
	return Include{Slot{at(text, "resource"), "lifecycle", "ignore_changes"}, comment, entry}
}

func exclude(text, element string) Op { return Exclude{at(text, "depends_on"), at(text, element)} }

var editCases = []struct {
	name, before, after string
	ops                 func(text string) []Op
}{
	{
		"two fixes share a new lifecycle block",
		"resource \"a\" \"b\" {\n  name = \"x\" # kept\n}\n",
		"resource \"a\" \"b\" {\n  name = \"x\" # kept\n\n  lifecycle {\n    # Why.\n    ignore_changes        = [tags, size]\n    create_before_destroy = true\n  }\n}\n",
		func(s string) []Op {
			return []Op{
				ignore(s, "tags", "Why."), ignore(s, "size", "Why."), ignore(s, "tags", ""),
				Set{Slot: Slot{at(s, "resource"), "lifecycle", "create_before_destroy"}, Text: "true"},
			}
		},
	},
	{
		"an empty one-line block",
		"resource \"a\" \"b\" {}\n",
		"resource \"a\" \"b\" {\n  lifecycle {\n    ignore_changes = [tags]\n  }\n}\n",
		func(s string) []Op { return []Op{ignore(s, "tags", "")} },
	},
	{
		"a one-line lifecycle block",
		"resource \"a\" \"b\" {\n  lifecycle { prevent_destroy = true }\n}\n",
		"resource \"a\" \"b\" {\n  lifecycle {\n    prevent_destroy = true\n    ignore_changes  = [tags]\n  }\n}\n",
		func(s string) []Op { return []Op{ignore(s, "tags", "")} },
	},
	{
		"a list of many lines with no last comma",
		"resource \"a\" \"b\" {\n  lifecycle {\n    ignore_changes = [\n      size # kept\n    ]\n  }\n}\n",
		"resource \"a\" \"b\" {\n  lifecycle {\n    ignore_changes = [\n      size, # kept\n      tags,\n    ]\n  }\n}\n",
		func(s string) []Op { return []Op{ignore(s, "tags", "")} },
	},
	{
		"an unformatted block keeps its own style",
		"resource \"a\" \"b\" {\n\tname=\"x\"\n}\n",
		"resource \"a\" \"b\" {\n\tname=\"x\"\n\n\tlifecycle {\n\t\tignore_changes = [tags]\n\t}\n}\n",
		func(s string) []Op { return []Op{ignore(s, "tags", "")} },
	},
	{
		"only the touched block is aligned",
		"locals {\n a=1\n}\nresource \"a\" \"b\" {\n  name = \"x\"\n  port = 1\n}\n",
		"locals {\n a=1\n}\nresource \"a\" \"b\" {\n  name_prefix = \"x\"\n  port        = 1\n}\n",
		func(s string) []Op { return []Op{Replace{at(s, "name"), "name_prefix"}} },
	},
	{
		"the last element takes its argument and the blank line along",
		"module \"a\" {\n  source = \"./a\"\n\n  depends_on = [x.y, x.z]\n}\n",
		"module \"a\" {\n  source = \"./a\"\n}\n",
		func(s string) []Op { return []Op{exclude(s, "x.z"), exclude(s, "x.y")} },
	},
	{
		"an element of a one-line list",
		"module \"a\" {\n  depends_on = [x.y, x.z]\n}\n",
		"module \"a\" {\n  depends_on = [x.z]\n}\n",
		func(s string) []Op { return []Op{exclude(s, "x.y")} },
	},
	{
		"an element on a line of its own",
		"module \"a\" {\n  depends_on = [\n    x.y,\n    x.z, # kept\n  ]\n}\n",
		"module \"a\" {\n  depends_on = [\n    x.z, # kept\n  ]\n}\n",
		func(s string) []Op { return []Op{exclude(s, "x.y")} },
	},
	{
		"count goes first, and a block after a file with no last line end",
		"data \"a\" \"b\" { id = 1 }",
		"data \"a\" \"b\" {\n  count = 1\n\n  id = 1\n}\n\n# One line.\nmoved {\n  from = a.b\n  to   = a.c\n}\n",
		func(s string) []Op {
			return []Op{
				Set{Slot: Slot{Block: at(s, "data"), Name: "count"}, Text: "1"},
				After{at(s, "data"), "One\nline.", "moved {\nfrom = a.b\nto = a.c\n}"},
			}
		},
	},
	{
		"a nested block follows its like, and a heredoc stays",
		"resource \"a\" \"b\" {\n  rule {\n    a = 1\n  }\n\n  text = <<EOT\n x  = 1\nEOT\n}\n\nresource \"c\" \"d\" {}\n",
		"resource \"a\" \"b\" {\n  rule {\n    a = 1\n  }\n\n  rule {\n    a = 2\n  }\n\n  text = <<EOT\n x  = 1\nEOT\n}\n",
		func(s string) []Op {
			return []Op{Nest{at(s, "resource"), "rule", "a = 2\n"}, Remove{at(s, `resource "c" "d" {}`)}}
		},
	},
}

func TestEdits(t *testing.T) {
	variants := map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") },
	}
	for _, c := range editCases {
		for name, saved := range variants {
			if name != "plain" && !strings.Contains(c.before, "\n") {
				continue // nothing tells its line ends
			}
			t.Run(c.name+"/"+name, func(t *testing.T) {
				before := saved(c.before)
				files, err := NewEditor(map[string][]byte{"main.tf": []byte(before)}).Apply(c.ops(before))
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(saved(c.after), string(files["main.tf"])); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestRefusals(t *testing.T) {
	const text = "resource \"a\" \"b\" {\n  name = \"x\"\n}\n"
	sources := map[string][]byte{"main.tf": []byte(text), "main.tf.json": []byte("{}")}
	if _, err := NewEditor(sources).Apply([]Op{Replace{at(text, `"x"`), "1"}, Remove{at(text, `name = "x"`)}}); !errors.Is(err, ErrOverlap) {
		t.Errorf("overlapping edits gave %v", err)
	}
	if _, err := NewEditor(sources).Apply([]Op{Replace{at(text, `"x"`), `"x`}}); err == nil {
		t.Error("an edit that breaks the syntax was made")
	}
	if _, err := NewEditor(sources).Apply([]Op{Remove{hcl.Range{Filename: "main.tf.json"}}}); err == nil {
		t.Error("a JSON file was edited")
	}
}
